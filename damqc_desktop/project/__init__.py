"""The stored project: one SQLite file that is whole after every change."""
