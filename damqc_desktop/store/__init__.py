"""The project file: one SQLite database that is whole after every change."""
