"""The tables of a project file. docs/project-format.md describes them."""

APPLICATION_ID = 0x44514331  # "DQC1"
FORMAT_VERSION = 1

_APPEND_ONLY = ("actions", "records", "decisions", "sources", "batches")

SCHEMA = """
CREATE TABLE blobs (hash BLOB NOT NULL UNIQUE, data BLOB NOT NULL);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, reviewer TEXT NOT NULL,
    verb TEXT NOT NULL CHECK (verb IN ('do', 'undo', 'redo')), target INTEGER REFERENCES actions,
    label TEXT NOT NULL, comment TEXT NOT NULL, first INTEGER, last INTEGER
);
CREATE INDEX actions_by_target ON actions (target);
CREATE VIEW live AS SELECT * FROM actions AS done WHERE verb = 'do'
    AND (SELECT verb FROM actions WHERE target = done.id ORDER BY id DESC LIMIT 1) IS NOT 'undo';
CREATE TABLE records (
    action INTEGER NOT NULL REFERENCES actions, topic TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL
);
CREATE TABLE decisions (
    action INTEGER NOT NULL REFERENCES actions, sensor INTEGER NOT NULL REFERENCES sensors,
    decision INTEGER NOT NULL, times BLOB NOT NULL, raw BLOB NOT NULL
);
CREATE INDEX decisions_by_sensor ON decisions (sensor);

CREATE TABLE sensors (
    id INTEGER PRIMARY KEY, site TEXT NOT NULL, logger TEXT NOT NULL, name TEXT NOT NULL, channel TEXT NOT NULL,
    origin TEXT NOT NULL, folder TEXT NOT NULL, kind TEXT NOT NULL, unit TEXT NOT NULL
);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, action INTEGER NOT NULL REFERENCES actions, path TEXT NOT NULL, sha256 TEXT NOT NULL,
    utc_offset INTEGER, codes TEXT NOT NULL, report TEXT NOT NULL
);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY, sensor INTEGER NOT NULL REFERENCES sensors, source INTEGER NOT NULL REFERENCES sources,
    first INTEGER NOT NULL, last INTEGER NOT NULL, count INTEGER NOT NULL, times BLOB NOT NULL, raw BLOB NOT NULL
);
CREATE TABLE profiles (shape TEXT PRIMARY KEY, choices TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, version TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, sensor INTEGER NOT NULL REFERENCES sensors,
    stage TEXT NOT NULL, current INTEGER NOT NULL DEFAULT 0, fingerprint TEXT NOT NULL, settings TEXT NOT NULL,
    summary TEXT, memo TEXT
);
CREATE INDEX results_by_state ON results (current, sensor);
CREATE TABLE chunks (result INTEGER NOT NULL REFERENCES results, name TEXT NOT NULL, hash BLOB NOT NULL);
CREATE INDEX chunks_by_result ON chunks (result);
CREATE TABLE events (
    result INTEGER NOT NULL REFERENCES results, kind TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
    size REAL NOT NULL, score REAL NOT NULL, reason TEXT NOT NULL, returned INTEGER, loads_moved INTEGER,
    digest INTEGER NOT NULL, rule TEXT NOT NULL
);
CREATE INDEX events_by_result ON events (result);
CREATE TABLE alarms (
    sensor INTEGER NOT NULL REFERENCES sensors, rule TEXT NOT NULL, time INTEGER NOT NULL, raised TEXT NOT NULL,
    reason TEXT NOT NULL, PRIMARY KEY (sensor, rule, time)
);
""" + "".join(
    (
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} BEGIN SELECT RAISE(ABORT, "
        f"'{table} are append-only'); END;\n"
    )
    for table in _APPEND_ONLY
    for verb in ("update", "delete")
)
