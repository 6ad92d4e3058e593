"""What a sensor should read, learned from its loads over its baseline period."""
