"""Cracks: the real-time rules and plain answer of each, and the periodic risk trends of all."""
