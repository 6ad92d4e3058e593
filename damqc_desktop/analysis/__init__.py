"""The science: from one sensor's readings to its flags and events. It knows no project and no SQL."""
