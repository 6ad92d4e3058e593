"""Gives the events of format 1 their ids, and its decisions their events.

Format 1 deleted its events at each run, and matched a decision to whichever new one lay at the same dates.
"""

from collections import defaultdict
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

import orjson

from damqc_desktop.model.events import (
    DEPARTURE_KINDS,
    ENDED,
    Event,
    Revision,
    Seen,
    StoredEvent,
    new_event_id,
    state_of,
)
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import from_ticks, ticks
from damqc_desktop.project.journal import Record
from damqc_desktop.project.readings import Identity

_CRACK_RULES = {"major": "width", "medium": "width", "accumulated": "accumulated"}


def as_written(text: str) -> Message | None:
    """Format 1 stored sentences."""
    return message("text", text=text) if text else None


class OldEvents:
    def __init__(self, connection: Connection, sensors: Mapping[int, int], identities: Mapping[int, Identity]) -> None:
        self.connection, self.sensors = connection, sensors
        self.identities = {sensors[number]: identity for number, identity in identities.items()}
        self.stored: dict[int, list[StoredEvent]] = defaultdict(list)
        self.restored = 0
        self._taken: set[str] = set()
        self._last_values = {
            sensors[sensor]: orjson.loads(summary)["last_value"]
            for sensor, summary in connection.execute(
                "SELECT sensor, summary FROM results WHERE current AND stage = 'readings'"
            )
        }
        for sensor, at, _, kind, start, end, size, score, reason, *answers, digest, rule in connection.execute(
            "SELECT sensor, at, events.* FROM events JOIN results ON results.id = result "
            "JOIN runs ON runs.id = run WHERE current ORDER BY sensor, stage, events.rowid"
        ).fetchall():
            returned, moved = (None if answer is None else bool(answer) for answer in answers)
            text, dates = message("text", text=reason), (from_ticks(start), from_ticks(end))
            event = Event(
                kind, dates[0], dates[1], size, score, text, returned, moved, digest, _CRACK_RULES.get(rule, rule)
            )
            self._add(sensors[sensor], event, at, found=True)

    def _add(self, sensor: int, event: Event, at: str, found: bool) -> StoredEvent:
        through = self._last_values.get(sensor) or ticks(event.end)
        state, why = (state_of(event, through), "event.upgraded") if found else (ENDED, "event.restored")
        key = new_event_id(self.identities[sensor].name, event, self._taken)
        self.stored[sensor].append(
            StoredEvent(key, event, (Revision.of(event, at, through, state, message(why)),), found)
        )
        return self.stored[sensor][-1]

    def _overlapping(self, sensor: int, kind: str, rule: str, start: int, end: int) -> list[StoredEvent]:
        span = from_ticks(start), from_ticks(end)
        return [
            each
            for each in self.stored[sensor]
            if (each.event.kind, each.event.rule) == (kind, rule)
            and each.event.start <= span[1]
            and each.event.end >= span[0]
        ]

    def decision(self, sensor: int, old: dict[str, Any], at: str) -> dict[str, Any]:
        """The body of its record. Where its event has gone, that is made again from what the decision kept of it."""
        kind, rule, size = old["kind"], _CRACK_RULES.get(old["rule"], old["rule"]), old["size"]
        in_millimetres = kind == "crack" or old["rule"] in _CRACK_RULES
        own = self._overlapping(sensor, kind, rule, old["start"], old["end"])
        # A rise and a fall are two movements, though one followed the other at the same dates.
        own = [each for each in own if kind not in DEPARTURE_KINDS or each.event.size * size >= 0]
        if not own:
            unit = "days" if kind == "gap" else "mm" if in_millimetres else self.identities[sensor].unit
            text, dates = (
                message("restored", kind=kind, size=size, unit=unit),
                (from_ticks(old["start"]), from_ticks(old["end"])),
            )
            event = Event(kind, dates[0], dates[1], size, old["score"], text, False, None, old["digest"], rule)
            own = [self._add(sensor, event, at, found=False)]
            self.restored += 1
        seen = Seen(kind, rule, old["start"], old["end"], size, old["score"], old["digest"], None, None, None, 1)
        return {"verdict": old["verdict"], "events": [[each.id, seen._asdict()] for each in own]}

    def alarms(self) -> list[Record]:
        """Those that `watch` has raised, so that it does not raise them again."""
        records = []
        for number, rule, time, reason in self.connection.execute(
            "SELECT sensor, rule, time, reason FROM alarms"
        ).fetchall():
            rule, _, level = rule.partition(" ")
            kind, sensor = "crack" if rule == "jump" else "limit", self.sensors[number]
            for each in self._overlapping(sensor, kind, _CRACK_RULES.get(rule, rule), time, time):
                key = [float(level or each.event.repeats), None]
                records.append(Record("alarm", sensor, {"event": each.id, "key": key, "message": as_written(reason)}))
        return records
