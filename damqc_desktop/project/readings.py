"""Sensors, the files that they came from, and their raw readings, which are only ever added to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model.observations import Observation, Observations
from damqc_desktop.model.sensor import Device, Sensor, without_codes
from damqc_desktop.model.times import TIME, ticks
from damqc_desktop.project.blobs import KEPT_BLOBS, to_json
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
    device: Sequence[str] = Device()


class Batch(NamedTuple):
    """The readings of one sensor that one file added."""

    source: int
    codes: Sequence[float]  # that file's missing-value codes
    first: int
    last: int
    size: int
    times: str
    raw: str
    values: str = ""  # where they are not the raw ones: converted, or marked as no reading
    observations: Sequence[str] = ()  # the index and the table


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
    return next(key for copy in count() if (key := id_from([*identity[:-1], *identity.device], copy)) not in taken)


def identity_body(identity: Identity) -> dict[str, Any]:
    return identity._asdict() | {"device": list(identity.device)}


def sensor_record(key: int, identity: Identity) -> Record:
    return Record("new sensor", key, identity_body(identity))


def put_batch(connection: Connection, key: int, sensor: Sensor, codes: Sequence[float] = ()) -> list[Any]:
    """Stores the readings, and returns their line in the source's record."""
    times, observed = sensor.times, sensor.observations
    line = [key, ticks(times[0]), ticks(times[-1]), len(times)]
    stored: list[Any] = [KEPT_BLOBS.put(connection, times), KEPT_BLOBS.put(connection, sensor.raw)]
    if observed:
        plain = np.array_equal(sensor.values, without_codes(sensor.raw, codes), equal_nan=True)
        table = KEPT_BLOBS.put(connection, to_json([list(each) for each in observed.table]))
        stored += [
            "" if plain else KEPT_BLOBS.put(connection, sensor.values),
            [KEPT_BLOBS.put(connection, observed.index), table],
        ]
    return line + stored


def source_record(
    batches: list[list[Any]],
    report: dict[str, Any],
    path: str = "",
    sha256: str = "",
    utc_offset: int | None = None,
    codes: Sequence[float] = (),
    other_names: Sequence[tuple[int, Identity]] = (),
) -> Record:
    """`other_names` are those by which this file knew the project's sensors."""
    about = {"path": path, "sha256": sha256, "utc_offset": utc_offset, "codes": codes, "report": report}
    named = [[key, identity_body(identity)] for key, identity in other_names]
    return Record("import", new_id(), about | {"batches": batches} | ({"other_names": named} if named else {}))


def _observations(connection: Connection, batch: Batch) -> Observations:
    if not batch.observations:
        return Observations.all(batch.size)
    index, table = batch.observations
    return Observations(
        KEPT_BLOBS.array(connection, [index], np.int32),
        [Observation(*each) for each in KEPT_BLOBS.document(connection, table)],
    )


def without_repeats(sensor: Sensor) -> Sensor:
    """A later download may fill in a reading that an earlier one lacked, add a remark to it, or repeat it."""
    clock, raw = sensor.times.view(np.int64), sensor.raw
    if not (shared := clock[1:] == clock[:-1]).any():
        return sensor
    rows = np.flatnonzero(np.append(shared, False) | np.append(False, shared))
    rows = rows[np.lexsort((np.isnan(sensor.values[rows]), raw[rows], clock[rows]))]
    later, earlier = rows[1:], rows[:-1]
    repeats = np.append(False, ((raw[later] == raw[earlier]) | np.isnan(raw[later])) & (clock[later] == clock[earlier]))
    if observed := sensor.observations:
        stays = rows[np.maximum.accumulate(np.where(repeats, 0, np.arange(len(rows))))]
        index, places = observed.index.copy(), {each: at for at, each in enumerate(observed.table)}
        table = list(observed.table)
        differs = repeats & (index[rows] != index[stays])
        for row, kept in zip(rows[differs].tolist(), stays[differs].tolist(), strict=True):
            other = observed[row] if np.isnan(sensor.values[kept]) else observed[row].beside_a_value
            if (both := table[index[kept]].together_with(other)) not in places:
                places[both] = len(table)
                table.append(both)
            index[kept] = places[both]
        sensor = replace(sensor, observations=Observations(index, table))
    return sensor.only(np.delete(np.arange(len(clock)), rows[repeats]))


def load(connection: Connection, batches: Sequence[Batch]) -> Sensor:
    """The readings of these batches, in time order, with no name yet."""
    times = KEPT_BLOBS.array(connection, [batch.times for batch in batches], TIME)
    values = raw = KEPT_BLOBS.array(connection, [batch.raw for batch in batches], float)
    if any(batch.codes or batch.values for batch in batches):
        parts = np.split(raw, np.cumsum([batch.size for batch in batches[:-1]], dtype=int))
        values = np.concatenate(
            [
                KEPT_BLOBS.array(connection, [batch.values], float)
                if batch.values
                else without_codes(part, batch.codes)
                for part, batch in zip(parts, batches, strict=True)
            ]
        )
    observed = batches if any(batch.observations for batch in batches) else ()
    observations = Observations.end_to_end([_observations(connection, batch) for batch in observed])
    return without_repeats(Sensor("", times, values, raw=raw, observations=observations))


def batches_of(imports: Sequence[Record]) -> dict[int, list[Batch]]:
    """By sensor. What two copies of the project have each imported counts once."""
    found: dict[int, dict[tuple[str, ...], Batch]] = {}
    for _, source, body, _ in imports:
        for sensor, *batch in body["batches"]:
            own = Batch(source, body["codes"], *batch)
            found.setdefault(sensor, {}).setdefault(
                (own.times, own.raw, own.values, *own.observations, str(own.codes)), own
            )
    return {sensor: list(own.values()) for sensor, own in found.items()}
