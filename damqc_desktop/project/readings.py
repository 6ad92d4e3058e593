"""Sensors, the files that they came from, and their raw readings, which are only ever added to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
import orjson

from damqc_desktop.model.sensor import Sensor, without_codes
from damqc_desktop.model.times import TIME, ticks
from damqc_desktop.project.database import array_key, get_arrays, put_arrays, to_json


class Identity(NamedTuple):
    """A sensor as its first file described it. The user's own edits are records beside it."""

    site: str
    logger: str
    name: str
    channel: str
    origin: str  # that file's name, which tells apart loggers that do not name themselves
    group: str
    kind: str
    unit: str


class Batch(NamedTuple):
    """The readings of one sensor that one file added."""

    id: int
    source: int
    first: int
    last: int
    size: int


@dataclass(frozen=True)
class StoredSource:
    id: int
    action: int
    path: str
    sha256: str
    utc_offset: int | None
    report: dict[str, Any]


def add_sensor(connection: Connection, identity: Identity) -> int:
    return connection.execute("INSERT INTO sensors VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", identity).lastrowid or 0


def add_source(
    connection: Connection,
    action: int,
    path: str,
    sha256: str,
    utc_offset: int | None,
    codes: Sequence[float],
    report: dict[str, Any],
) -> int:
    row = (action, path, sha256, utc_offset, to_json(codes), to_json(report))
    return connection.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def add_batch(connection: Connection, sensor: int, source: int, times: np.ndarray, raw: np.ndarray) -> None:
    keys = array_key(times), array_key(raw)
    put_arrays(connection, dict(zip(keys, (times, raw), strict=True)))
    row = (sensor, source, ticks(times[0]), ticks(times[-1]), len(times), *keys)
    connection.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)


def identities(connection: Connection) -> dict[int, Identity]:
    return {row[0]: Identity(*row[1:]) for row in connection.execute("SELECT * FROM sensors ORDER BY id")}


def sources(connection: Connection) -> list[StoredSource]:
    query = (
        "SELECT sources.id, action, path, sha256, utc_offset, "
        "report FROM sources JOIN live ON live.id = action ORDER BY sources.id"
    )
    return [StoredSource(*row[:5], orjson.loads(row[5])) for row in connection.execute(query)]  # type: ignore[call-arg]


def batches(connection: Connection, live_sources: set[int]) -> dict[int, list[Batch]]:
    found = defaultdict(list)
    for row in connection.execute("SELECT sensor, id, source, first, last, count FROM batches ORDER BY id"):
        if row[2] in live_sources:
            found[row[0]].append(Batch(*row[1:]))
    return found


def load(connection: Connection, batch_ids: Sequence[int]) -> Sensor:
    """The readings of these batches, in time order, with no name yet."""
    query = "SELECT times, raw, count, codes FROM batches JOIN sources ON sources.id = source WHERE batches.id = ?"
    rows = [connection.execute(query, (batch,)).fetchone() for batch in batch_ids]
    times, raw = (
        get_arrays(connection, [row[0] for row in rows], TIME),
        get_arrays(connection, [row[1] for row in rows], float),
    )
    values = raw
    if any(row[3] != "[]" for row in rows):
        parts = np.split(raw, np.cumsum([row[2] for row in rows[:-1]], dtype=int))
        values = np.concatenate(
            [without_codes(part, orjson.loads(row[3])) for part, row in zip(parts, rows, strict=True)]
        )
    sensor = Sensor("", times, values, raw=raw)
    # A later download may fill in a reading that an earlier one lacked.
    clock = sensor.times.view(np.int64)
    filled = np.append(clock[1:] == clock[:-1], False) & np.isnan(sensor.raw)
    return (
        Sensor("", sensor.times[~filled], sensor.values[~filled], raw=sensor.raw[~filled]) if filled.any() else sensor
    )


def profiles(connection: Connection) -> dict[str, dict[str, Any]]:
    return {shape: orjson.loads(choices) for shape, choices in connection.execute("SELECT * FROM profiles")}


def remember_profile(connection: Connection, shape: str, choices: dict[str, Any]) -> None:
    connection.execute("INSERT OR REPLACE INTO profiles VALUES (?, ?)", (shape, to_json(choices)))
