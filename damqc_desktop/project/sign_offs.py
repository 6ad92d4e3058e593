"""Sign-offs. Each keeps what was signed, so that any later difference can be told."""

import zlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from sqlite3 import Connection
from typing import Any

import numpy as np
import xxhash

from damqc_desktop.model.events import StoredEvent, is_unexplained
from damqc_desktop.model.times import Period, parse_since, ticks
from damqc_desktop.project.blobs import KEPT_BLOBS, key_of, to_json
from damqc_desktop.project.edits import notes_on
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.journal import Action, Record
from damqc_desktop.project.snapshot import Project


@dataclass(frozen=True)
class SignOff:
    site: str
    period: Period
    action: Action
    signed: str  # the key of what was signed


def sign_offs(project: Project) -> list[SignOff]:
    return [
        SignOff(site, Period.of(body), project.actions[action], body["signed"])
        for _, site, body, action in project.records["sign-off"]
    ]


def digest_of(*arrays: np.ndarray) -> str:
    # NaN has many bit patterns, and arithmetic does not say which it gives.
    plain = [np.where(np.isnan(each), np.nan, each) if each.dtype.kind == "f" else each for each in arrays]
    return xxhash.xxh3_128_hexdigest(b"".join(each.tobytes() for each in plain))


def marks_of(history: History, rows: slice) -> bytes:
    """Each reading's flag and decision, packed."""
    return zlib.compress(np.stack([history.result.flags[rows], history.decisions[rows]]).tobytes(), 1)


def signed_marks(connection: Connection, key: str) -> np.ndarray:
    """A row of flags, and one of decisions."""
    return np.frombuffer(zlib.decompress(KEPT_BLOBS.get(connection, key)), np.uint8).reshape(2, -1)


def _event_facts(stored: StoredEvent, decided: dict[str, Any], reopened: bool) -> dict[str, Any]:
    event = stored.event
    dates = {"start": ticks(event.start), "end": ticks(event.end)}
    return (
        dates
        | decided
        | {
            "kind": event.kind,
            "size": event.size,
            "message": event.message,
            "state": stored.state,
            "reopened": reopened,
        }
    )


def facts_of(
    project: Project, history: History, period: Period, reopened: Collection[str] = (), moving: Collection[str] = ()
) -> dict[str, Any]:
    """All that a report says of one sensor in a period.

    `reopened` are the events that have asked again, and `moving` the open ones that a later report carries."""
    info, key, rows = history.info, history.info.id, period.rows(history.sensor.times)
    decisions, rating = project.decisions(key), project.rating(key)

    def in_force(dated: Any) -> list[dict[str, Any]]:
        return [each for each in dated or () if parse_since(each["since"]) <= period.end]

    def decided(stored: StoredEvent) -> dict[str, Any]:
        last = decisions[stored.id][-1] if stored.id in decisions else None
        return {"verdict": last.verdict.value if last else "", "comment": last.comment if last else ""}

    def carried(stored: StoredEvent) -> bool:
        return bool(stored.event.end < period.start) and (
            stored.id in moving or is_unexplained(decisions.get(stored.id, ()))
        )

    cycles = zip(rating.cycles, rating.statuses, rating.edges, rating.edges[1:], strict=False) if rating else ()
    return {
        "about": {"name": info.name, "unit": info.unit, "kind": info.kind},
        "count": rows.stop - rows.start,
        "readings": digest_of(history.sensor.times[rows], *([] if project.inputs(key) else [history.sensor.raw[rows]])),
        "values": digest_of(history.sensor.values[rows]),
        "marks": key_of(marks_of(history, rows)),
        "settings": project.settings(info.scopes),
        "loads": project.loads(key),
        "limits": in_force(project.latest("limits", key)),
        "rezeroes": in_force(map(asdict, project.offsets(key))),
        "conversions": in_force(
            {name: each[name] for name in ("since", "formula")}
            for each in (project.latest("conversions", key) or {}).get("list", ())
        ),
        "notes": [action.comment for span, action in notes_on(project, key) if period.overlaps(span.start, span.end)],
        "cycles": {
            cycle.rstrip("+"): status
            for cycle, status, start, end in cycles
            if ticks(period.start) <= start and end <= ticks(period.end) + 1
        },
        "events": {
            each.id: _event_facts(each, decided(each), each.id in reopened)
            for each in project.stored_events(key)
            if period.overlaps(each.event.start, each.event.end) or carried(each)
        },
    }


def take(
    project: Project, site: str, period: Period, reopened: Collection[str] = (), moving: Collection[str] = ()
) -> tuple[Record, list[bytes]]:
    """A sign-off's record, and the blobs that must be kept with it."""
    sensors, blobs = {}, set()
    for key, info in project.sensors.items():
        if info.site == site:
            history = read_history(project, key)
            sensors[key] = facts_of(project, history, period, reopened, moving)
            blobs.add(marks_of(history, period.rows(history.sensor.times)))
    signed = to_json({"sources": [source.id for source in project.sources], "sensors": sensors})
    body = {"start": ticks(period.start), "end": ticks(period.end), "signed": key_of(signed)}
    return Record("sign-off", site, body), [signed, *blobs]
