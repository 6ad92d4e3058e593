"""Names a series' pattern: its features, the forest, and the series that the forest learns from."""

PATTERNS = ("sinusoidal", "triangular", "seasonal", "weakly cyclical growth")
