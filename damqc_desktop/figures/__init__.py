"""Plots as plain data, which the screen and the report each draw."""
