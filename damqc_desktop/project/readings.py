"""Sensors, the files that they came from, and their raw readings, which are only ever added to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model.sensor import Sensor, without_codes
from damqc_desktop.model.times import TIME, ticks
from damqc_desktop.project.blobs import KEPT_BLOBS
from damqc_desktop.project.journal import Record, id_from, new_id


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

    source: int
    codes: Sequence[float]  # that file's missing-value codes
    first: int
    last: int
    size: int
    times: str
    raw: str


@dataclass(frozen=True)
class StoredSource:
    """An imported file, or a reading entered by hand."""

    id: int
    action: int
    path: str
    sha256: str
    utc_offset: int | None
    report: dict[str, Any]


def sensor_id(identity: Identity, taken: Collection[int]) -> int:
    """Two copies of a project that import the same file give its sensors the same ids."""
    return next(key for copy in count() if (key := id_from(list(identity), copy)) not in taken)


def sensor_record(key: int, identity: Identity) -> Record:
    return Record("new sensor", key, identity._asdict())


def put_batch(connection: Connection, sensor: int, times: np.ndarray, raw: np.ndarray) -> list[Any]:
    """Stores the readings, and returns their line in the source's record."""
    keys = KEPT_BLOBS.put(connection, times), KEPT_BLOBS.put(connection, raw)
    return [sensor, ticks(times[0]), ticks(times[-1]), len(times), *keys]


def source_record(
    batches: list[list[Any]],
    report: dict[str, Any],
    path: str = "",
    sha256: str = "",
    utc_offset: int | None = None,
    codes: Sequence[float] = (),
) -> Record:
    about = {"path": path, "sha256": sha256, "utc_offset": utc_offset, "codes": codes, "report": report}
    return Record("import", new_id(), about | {"batches": batches})


def load(connection: Connection, batches: Sequence[Batch]) -> Sensor:
    """The readings of these batches, in time order, with no name yet."""
    times = KEPT_BLOBS.array(connection, [batch.times for batch in batches], TIME)
    values = raw = KEPT_BLOBS.array(connection, [batch.raw for batch in batches], float)
    if any(batch.codes for batch in batches):
        parts = np.split(raw, np.cumsum([batch.size for batch in batches[:-1]], dtype=int))
        values = np.concatenate([without_codes(part, batch.codes) for part, batch in zip(parts, batches, strict=True)])
    sensor = Sensor("", times, values, raw=raw)
    clock = sensor.times.view(np.int64)
    if not (shared := clock[1:] == clock[:-1]).any():
        return sensor
    # A later download may fill in a reading that an earlier one lacked, and a redone import may repeat one.
    rows = np.flatnonzero(np.append(shared, False) | np.append(False, shared))
    rows = rows[np.lexsort((sensor.raw[rows], clock[rows]))]
    later, earlier = rows[1:], rows[:-1]
    repeats = (sensor.raw[later] == sensor.raw[earlier]) | np.isnan(sensor.raw[later])
    kept = np.delete(np.arange(len(clock)), later[repeats & (clock[later] == clock[earlier])])
    return Sensor("", sensor.times[kept], sensor.values[kept], raw=sensor.raw[kept])


def batches_of(imports: Sequence[Record]) -> dict[int, list[Batch]]:
    """By sensor."""
    found: dict[int, list[Batch]] = {}
    for _, source, body, _ in imports:
        for sensor, *batch in body["batches"]:
            found.setdefault(sensor, []).append(Batch(source, body["codes"], *batch))
    return found
