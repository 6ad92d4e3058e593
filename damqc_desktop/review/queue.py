"""The queue of events."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np

from damqc_desktop.model.events import (
    EVENT_KINDS,
    FAULT_KINDS,
    MOVEMENT_KINDS,
    Decision,
    Event,
    Verdict,
)
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.times import Period, ticks
from damqc_desktop.project import journal
from damqc_desktop.project.snapshot import Project

_GROWN = 1.5  # a movement that has grown this much since its decision is a new matter
_LEAST_SCORES = {"shift": 7, "spike": 7, "drift": 1, "behaviour": 1.3}  # from which each kind is an event
_URGENCY = {kind: place for place, kind in enumerate(EVENT_KINDS)}


class Item:
    """An event in the queue. What filters and sorts ask is worked out once, as there may be 100,000."""

    __slots__ = ("decision", "event", "is_open", "may_be_movement", "rank", "sensor")

    def __init__(self, sensor: int, event: Event, decision: Decision | None, structural: bool) -> None:
        self.sensor, self.event, self.decision = sensor, event, decision
        self.is_open = decision is None or decision.verdict == Verdict.REREAD
        # A jump in the newest readings may be the start of a step.
        moves = event.kind in MOVEMENT_KINDS or (event.kind == "spike" and event.returned is None)
        self.may_be_movement = (moves and structural) or event.kind == "limit"
        # One number, by urgency and then by score, since floats sort several times faster than tuples.
        urgency, score = _URGENCY[event.kind], max(event.score, 0)
        if self.may_be_movement and event.kind in _LEAST_SCORES:  # the largest movement first, whatever its shape
            urgency, score = _URGENCY["drift" if event.rule == "trend" else "shift"], score / _LEAST_SCORES[event.kind]
        self.rank = 100 * (not self.may_be_movement) + urgency + 1 / (2 + score)

    @property
    def is_unsettled(self) -> bool:
        return self.is_open or self.verdict == Verdict.UNEXPLAINED

    @property
    def span(self) -> Period:
        return Period(self.event.start, self.event.end)

    @property
    def verdict(self) -> str:
        return self.decision.verdict.value if self.decision else ""


def _still_holds(body: dict, event: Event) -> bool:
    """Whether a decision made on an event covers this one, from a later run."""
    start, end = ticks(event.start), ticks(event.end)
    if (start, end) == (body["start"], body["end"]):
        return bool(body["digest"] == event.digest) and (event.kind != "limit" or event.score <= body["score"])
    if event.kind in FAULT_KINDS or event.rule == "jump":  # readings that nobody has judged have joined it
        return bool(start >= body["start"] and end <= body["end"])
    worse = abs(event.size) > _GROWN * abs(body["size"]) or event.size * body["size"] < 0
    return not worse and (event.kind != "limit" or event.score <= body["score"])


def _sensor_items(project: Project, sensor: int, records: Sequence[journal.Record]) -> list[Item]:
    events = project.events(sensor)
    structural = project.sensors[sensor].kind not in AMBIENT_KINDS and not project.sensors[sensor].role
    if not records:
        return [Item(sensor, event, None, structural) for event in events]
    starts, ends = (np.array([ticks(getattr(event, edge)) for event in events], np.int64) for edge in ("start", "end"))
    decisions: list[Decision | None] = [None] * len(events)
    for record in records:
        body, action = record.body, project.actions[record.action]
        for index in np.flatnonzero((starts <= body["end"]) & (ends >= body["start"])):
            event = events[index]
            if (event.kind, event.rule) == (body["kind"], body["rule"]) and _still_holds(body, event):
                decisions[index] = Decision(
                    Verdict(body["verdict"]), action.reviewer, action.at, action.comment, action.id
                )
    return [Item(sensor, event, decision, structural) for event, decision in zip(events, decisions, strict=True)]


class Review:
    """All events of a project with their decisions. Given the `earlier` one, only changes are worked out."""

    def __init__(self, project: Project, earlier: "Review | None" = None) -> None:
        self.project = project
        decided = defaultdict(list)
        for record in project.records["event"]:
            decided[int(record.subject)].append(record)
        self._versions = {
            key: (
                info.kind,
                info.role,
                [found.stored.id for stage in ("readings", "crack") if (found := project.analysed.get((key, stage)))],
                [record.action for record in decided[key]],
            )
            for key, info in project.sensors.items()
        }
        self.by_sensor: dict[int, list[Item]] = {}
        self.open_counts: dict[int, int] = {}
        for key, version in self._versions.items():
            if earlier and earlier._versions.get(key) == version:
                self.by_sensor[key], self.open_counts[key] = earlier.by_sensor[key], earlier.open_counts[key]
            else:
                self.by_sensor[key] = _sensor_items(project, key, decided[key])
                self.open_counts[key] = sum(item.is_open for item in self.by_sensor[key])

    def items(self) -> list[Item]:
        return [item for items in self.by_sensor.values() for item in items]

    @cached_property
    def ranked(self) -> list[Item]:
        """Possible movement first."""
        return sorted(self.items(), key=attrgetter("rank"))

    def in_order(self) -> "Review":
        """Ranks the events now, on the calling thread."""
        _ = self.ranked
        return self

    def with_twins(self, items: Sequence[Item]) -> list[Item]:
        """A crack's jump is a shift in its readings too, and one decision serves both."""
        moments = {
            (item.sensor, item.event.start)
            for item in items
            if item.event.kind in ("crack", "shift") and item.event.rule != "growth"
        }
        others = (other for sensor in {sensor for sensor, _ in moments} for other in self.by_sensor[sensor])
        twins = [
            other
            for other in others
            if other.is_open and other.event.kind in ("crack", "shift") and (other.sensor, other.event.start) in moments
        ]
        return list(dict.fromkeys([*items, *twins]))

    def similar(self, item: Item) -> list[Item]:
        """Open events of its kind on its sensor, and on other sensors at the same moment."""
        return [
            other
            for other in self.items()
            if other.is_open and other.event.kind == item.event.kind and other.may_be_movement == item.may_be_movement
            and (other.sensor == item.sensor or other.event.start == item.event.start)
        ]  # fmt: skip
