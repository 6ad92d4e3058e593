"""Events, the decisions on them, and sign-off."""
