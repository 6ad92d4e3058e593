"""Files into sensors."""
