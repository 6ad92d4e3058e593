"""Methods that find bad readings. Each is one file, and one line in `registry`."""
