"""Tells spikes from sudden steps, reading by reading."""
