"""Plain data shared by every layer. Needs numpy and nothing heavier."""
