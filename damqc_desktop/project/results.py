"""Each sensor's latest result and its events.

A run stores these in small transactions, so that a reviewer can go on working, but none of it counts until the last,
which replaces the table of contents: killed or cancelled, it changes nothing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from sqlite3 import Connection
from typing import Any

import numpy as np

from damqc_desktop.model.about import VERSION
from damqc_desktop.model.events import Crossing, Event, Motion, Revision, StoredEvent
from damqc_desktop.model.result import Result
from damqc_desktop.model.times import TIME, ticks
from damqc_desktop.project.blobs import LATEST_BLOBS, Damaged, key_of, to_json
from damqc_desktop.project.journal import now

READINGS, CRACK = STAGES = "readings", "crack"  # a crack has a result of each
ARRAYS = {"flags": np.uint8, "denoised": float, "expected": float, "extrapolated": bool}
_CHUNK = 8192  # readings; the chunks that a rerun leaves alike are not written again
_AS_THEY_ARE = ("kind", "size", "score", "message", "returned", "loads_moved", "digest", "rule", "repeats")

Chunks = dict[str, list[tuple[str, np.ndarray]]]  # for each array, its parts with their keys


@dataclass(frozen=True)
class StoredResult:
    basis: dict[str, str]  # a digest of each thing that it rests on
    settings: dict[str, Any]
    summary: dict[str, Any]
    arrays: dict[str, list[str]] = field(default_factory=dict)
    sources: str = ""  # the key of the list of imports that stood at the time
    at: str = field(default_factory=now)
    version: str = VERSION


@dataclass(frozen=True)
class Analysed:
    result_key: str
    events_key: str
    stored: StoredResult = field(repr=False)
    events: Sequence[StoredEvent] = field(repr=False)

    @cached_property
    def jumps(self) -> np.ndarray:
        """When its spikes and shifts began."""
        sudden = (each.event for each in self.events if each.found and each.event.kind in ("spike", "shift"))
        return np.array([event.start for event in sudden], TIME).view(np.int64)


Contents = dict[tuple[int, str], Analysed]  # by sensor and stage


def in_chunks(outcome: Result) -> Chunks:
    starts = range(0, len(outcome.flags), _CHUNK)
    parts = {name: [getattr(outcome, name)[start : start + _CHUNK] for start in starts] for name in ARRAYS}
    return {name: [(key_of(part), part) for part in own] for name, own in parts.items()}


def put_chunks(connection: Connection, chunks: Chunks) -> dict[str, list[str]]:
    return {name: [LATEST_BLOBS.put(connection, part, key) for key, part in own] for name, own in chunks.items()}


def arrays(connection: Connection, stored: StoredResult) -> dict[str, np.ndarray]:
    return {name: LATEST_BLOBS.array(connection, stored.arrays[name], dtype) for name, dtype in ARRAYS.items()}


def written(stored: StoredEvent) -> dict[str, Any]:
    event = stored.event
    return {
        "id": stored.id,
        "found": stored.found,
        "part_of": stored.part_of,
        "start": ticks(event.start),
        "end": ticks(event.end),
        "crossing": event.crossing and list(event.crossing),
        "motion": event.motion and list(event.motion),
        "revisions": [list(revision) for revision in stored.revisions],
        "event": {name: getattr(event, name) for name in _AS_THEY_ARE},
    }


def _read_events(connection: Connection, key: str) -> list[StoredEvent]:
    rows = LATEST_BLOBS.document(connection, key)
    starts, ends = (np.array([row[edge] for row in rows], np.int64).view(TIME) for edge in ("start", "end"))
    return [
        StoredEvent(
            row["id"],
            Event(
                start=start,
                end=end,
                crossing=row["crossing"] and Crossing(*row["crossing"]),
                motion=row["motion"] and Motion(*row["motion"]),
                **row["event"],
            ),
            tuple(map(Revision._make, row["revisions"])),
            row["found"],
            row["part_of"],
        )
        for row, start, end in zip(rows, starts, ends, strict=True)
    ]


def put(connection: Connection, stored: StoredResult, events: Sequence[StoredEvent]) -> Analysed:
    result_key = LATEST_BLOBS.put(connection, to_json(stored))
    events_key = LATEST_BLOBS.put(connection, to_json([written(each) for each in events]))
    # Read back, so that a result is the same whether it was just made or is opened tomorrow.
    return Analysed(result_key, events_key, StoredResult(**LATEST_BLOBS.document(connection, result_key)), events)


def contents_key(connection: Connection) -> str:
    (key,) = connection.execute("SELECT contents FROM head").fetchone()
    if not isinstance(key, str) or not re.fullmatch("[0-9a-f]{32}", key):
        raise Damaged
    return key


def read_contents(connection: Connection, key: str, earlier: Contents) -> Contents:
    """What has not changed since `earlier` is not read again."""
    events = {each.events_key: each.events for each in earlier.values()}
    found = {}
    for sensor, stage, result_key, events_key in LATEST_BLOBS.document(connection, key):
        known = earlier.get((sensor, stage))
        if not known or (known.result_key, known.events_key) != (result_key, events_key):
            stored = StoredResult(**LATEST_BLOBS.document(connection, result_key))
            own = events[events_key] if events_key in events else _read_events(connection, events_key)
            known = Analysed(result_key, events_key, stored, own)
        found[sensor, stage] = known
    return found


def set_contents(connection: Connection, contents: Mapping[tuple[int, str], Analysed]) -> None:
    """Makes these results the project's, and lets go of the arrays that they replace."""
    table = to_json([[*place, each.result_key, each.events_key] for place, each in contents.items()])
    used = {key := LATEST_BLOBS.put(connection, table)}
    connection.execute("UPDATE head SET contents = ?", (key,))
    for each in contents.values():
        used.update(
            [each.result_key, each.events_key], *each.stored.arrays.values(), filter(None, [each.stored.sources])
        )
    LATEST_BLOBS.keep_only(connection, used)
