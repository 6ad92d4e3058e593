"""One general reader that finds the table, the time and the values in a file."""
