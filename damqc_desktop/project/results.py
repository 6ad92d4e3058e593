"""Runs and their results.

A run is written in small transactions, so that a reviewer can go on working, but none of it is
current until the last: killed or cancelled, it changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
import orjson

from damqc_desktop.model.about import VERSION
from damqc_desktop.model.events import Event
from damqc_desktop.model.result import Result
from damqc_desktop.model.times import TIME, ticks
from damqc_desktop.project.database import array_key, get_arrays, now, put_arrays, to_json

READINGS, CRACK = "readings", "crack"  # the stages: a crack has a result of each
_CHUNK = 8192  # readings; the chunks that a rerun leaves alike are not written again
_ARRAYS = {"flags": np.uint8, "denoised": float, "expected": float, "extrapolated": bool}


class Chunk(NamedTuple):
    name: str
    key: bytes
    data: np.ndarray


@dataclass
class NewResult:
    sensor: int
    stage: str
    fingerprint: str
    settings: dict[str, Any]
    summary: dict[str, Any]
    events: Sequence[Event]
    chunks: Sequence[Chunk] = ()


@dataclass(frozen=True)
class StoredResult:
    id: int
    fingerprint: str
    settings: dict[str, Any]
    summary: dict[str, Any]
    at: str
    version: str


def start_run(connection: Connection) -> int:
    return connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, 0)", (now(), VERSION)).lastrowid or 0


def in_chunks(outcome: Result) -> list[Chunk]:
    parts = [
        (name, getattr(outcome, name)[start : start + _CHUNK])
        for name in _ARRAYS
        for start in range(0, len(outcome.flags), _CHUNK)
    ]
    return [Chunk(name, array_key(data), data) for name, data in parts]


def add_result(connection: Connection, run: int, new: NewResult) -> None:
    row = (run, new.sensor, new.stage, new.fingerprint, to_json(new.settings), to_json(new.summary), None)
    result = connection.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, 0, ?, ?, ?, ?)", row).lastrowid
    put_arrays(connection, {chunk.key: chunk.data for chunk in new.chunks})
    connection.executemany("INSERT INTO chunks VALUES (?, ?, ?)", [(result, *chunk[:2]) for chunk in new.chunks])
    connection.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                result,
                each.kind,
                ticks(each.start),
                ticks(each.end),
                float(each.size),
                float(each.score),
                each.reason,
                *tuple(None if answer is None else int(answer) for answer in (each.returned, each.loads_moved)),
                each.digest,
                each.rule,
            )
            for each in new.events
        ],
    )


def finish_run(connection: Connection, run: int) -> None:
    """Makes the run current. Earlier results keep their settings, and give up their arrays and events."""
    complete = "run = :run AND summary IS NOT NULL"
    spent = "SELECT id FROM results WHERE NOT current AND run < :run AND summary IS NOT NULL"
    for statement in (
        "UPDATE results SET current = 0 WHERE current AND (sensor, stage) IN (SELECT sensor, "
        f"stage FROM results WHERE {complete})",
        f"UPDATE results SET current = 1 WHERE {complete}",
        "UPDATE runs SET finished = 1 WHERE id = :run",
        f"DELETE FROM chunks WHERE result IN ({spent})",
        f"DELETE FROM events WHERE result IN ({spent})",
        f"UPDATE results SET summary = NULL, memo = NULL WHERE id IN ({spent})",
        "DELETE FROM blobs WHERE rowid IN (SELECT rowid FROM blobs INDEXED BY sqlite_autoindex_blobs_1 "
        "WHERE hash NOT IN "
        "(SELECT hash FROM chunks UNION SELECT times FROM batches UNION SELECT raw FROM batches))",
    ):
        connection.execute(statement, {"run": run})


def current_ids(connection: Connection) -> dict[tuple[int, str], int]:
    return {
        (sensor, stage): result
        for sensor, stage, result in connection.execute("SELECT sensor, stage, id FROM results WHERE current")
    }


def result(connection: Connection, result_id: int) -> StoredResult:
    query = (
        "SELECT fingerprint, settings, summary, at, "
        "version FROM results JOIN runs ON runs.id = run WHERE results.id = ?"
    )
    fingerprint, settings, summary, at, version = connection.execute(query, (result_id,)).fetchone()
    return StoredResult(result_id, fingerprint, orjson.loads(settings), orjson.loads(summary), at, version)


def arrays(connection: Connection, result_id: int) -> dict[str, np.ndarray]:
    rows = connection.execute("SELECT name, hash FROM chunks WHERE result = ? ORDER BY rowid", (result_id,)).fetchall()
    keys = {name: [key for owner, key in rows if owner == name] for name in _ARRAYS}
    return {name: get_arrays(connection, keys[name], dtype) for name, dtype in _ARRAYS.items()}


def events(connection: Connection, result_id: int) -> list[Event]:
    rows = connection.execute("SELECT * FROM events WHERE result = ? ORDER BY rowid", (result_id,)).fetchall()
    starts, ends = (np.array([row[column] for row in rows], np.int64).view(TIME) for column in (2, 3))
    answers = {None: None, 0: False, 1: True}
    return [
        Event(row[1], start, end, row[4], row[5], row[6], answers[row[7]], answers[row[8]], row[9], row[10])
        for row, start, end in zip(rows, starts, ends, strict=True)
    ]


def raise_alarm(connection: Connection, sensor: int, event: Event) -> bool:
    """False if this alarm has been raised before, by this program or an earlier one."""
    row = (
        sensor,
        f"{event.rule} {event.score:g}" if event.kind == "limit" else event.rule,
        ticks(event.start),
        now(),
        event.reason,
    )
    return connection.execute("INSERT OR IGNORE INTO alarms VALUES (?, ?, ?, ?, ?)", row).rowcount == 1
