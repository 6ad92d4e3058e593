"""Names a series' pattern: its features, the forest, and the series that the forest learns from."""

# The paper's four classes, and the disordered series that its section 3.4 sets apart from the last of them.
PATTERNS = ("sinusoidal", "triangular", "seasonal", "weakly cyclical growth", "disordered")
