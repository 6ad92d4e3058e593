"""The tables of a project file. docs/project-format.md describes them."""

APPLICATION_ID = 0x44514331  # "DQC1"
FORMAT_VERSION = 2

STATEMENTS = (
    "CREATE TABLE journal (number INTEGER PRIMARY KEY, body TEXT NOT NULL, seal TEXT NOT NULL)",
    "CREATE TABLE head (seal TEXT NOT NULL, contents TEXT NOT NULL)",
    *(f"CREATE TABLE {table} (hash BLOB NOT NULL UNIQUE, data BLOB NOT NULL)" for table in ("kept", "latest")),
    *(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for table in ("journal", "kept")
        for verb in ("update", "delete")
    ),
)
