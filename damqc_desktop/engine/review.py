"""The queue of events, and the decisions on them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np

from damqc_desktop.engine.history import History, read_history
from damqc_desktop.engine.project import Project
from damqc_desktop.model import words
from damqc_desktop.model.events import (
    EVENT_KINDS,
    FAULT_KINDS,
    KEPT,
    MOVEMENT_KINDS,
    REJECTED,
    UNDECIDED,
    Decision,
    Event,
    Verdict,
)
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.times import Period, show_time, ticks
from damqc_desktop.store import journal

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


def _event_record(item: Item, verdict: Verdict) -> tuple[str, int, dict]:
    event = item.event
    body = {
        "kind": event.kind,
        "start": ticks(event.start),
        "end": ticks(event.end),
        "size": event.size,
        "score": event.score,
    }
    return "event", item.sensor, body | {"digest": event.digest, "rule": event.rule, "verdict": verdict.value}


def readings_of(history: History, event: Event) -> np.ndarray:
    """The rows that a verdict on the event bears on."""
    span = Period(event.start, event.end).rows(history.sensor.times)
    rows = np.arange(span.start, span.stop)
    if event.kind in FAULT_KINDS:
        return rows[is_flagged(history.result.flags[rows])]
    return rows[:0] if event.kind == "gap" else rows[~np.isnan(history.sensor.values[rows])]


def movement_readings(project: Project, items: Sequence[Item]) -> int:
    """How many readings of possible movements `bad reading` would reject."""
    moving = [item for item in items if item.event.kind in MOVEMENT_KINDS]
    histories = {sensor: read_history(project, sensor) for sensor in {item.sensor for item in moving}}
    return sum(len(readings_of(histories[item.sensor], item.event)) for item in moving)


def decide(project: Project, items: Sequence[Item], verdict: Verdict, comment: str = "") -> None:
    """`bad reading` rejects the event's readings. A verdict that a flagged reading is real keeps it."""
    state = {Verdict.BAD: REJECTED, Verdict.INSTRUMENT: UNDECIDED, Verdict.REREAD: UNDECIDED}.get(verdict, KEPT)
    by_sensor = defaultdict(list)
    for item in items:
        by_sensor[item.sensor].append(item)
    marks = []
    for sensor, own in by_sensor.items():
        history = read_history(project, sensor)
        for item in own:
            rows, mark = readings_of(history, item.event), state
            if item.event.kind not in FAULT_KINDS and verdict != Verdict.BAD:
                # Calling a drift real says nothing of a spike inside it. It only takes back its own rejection.
                rows, mark = (
                    rows[history.decided_by[rows] == (item.decision.action if item.decision else -1)],
                    UNDECIDED,
                )
            if len(rows):
                marks.append((sensor, mark, history.sensor.times[rows], history.sensor.raw[rows]))
    first = items[0]
    what = f"{first.event.kind} of {project.sensors[first.sensor].name} at {show_time(first.event.start)}"
    label = f"{verdict.value.capitalize()}: {what}" + (
        f" and {words.count(len(items) - 1, 'other event')}" if len(items) > 1 else ""
    )
    span = Period(min(item.event.start for item in items), max(item.event.end for item in items))
    with project.database.writing() as connection:
        action = journal.add_action(connection, project.reviewer, label, comment, span)
        journal.add_records(connection, action, [_event_record(item, verdict) for item in items])
        for each in marks:
            journal.add_decision(connection, action, *each)


def decide_readings(review: Review, history: History, rows: np.ndarray, reject: bool, comment: str = "") -> None:
    """Rejects or restores any readings. An event whose flagged readings are all among them is decided too."""
    project, sensor = review.project, history.sensor
    rows = np.sort(rows[~np.isnan(sensor.values[rows])])
    if not len(rows):
        return
    span = Period(sensor.times[rows[0]], sensor.times[rows[-1]])
    faults = [
        item
        for item in review.by_sensor[history.info.id]
        if item.event.kind in FAULT_KINDS and span.overlaps(item.event.start, item.event.end)
    ]
    covered = [item for item in faults if np.isin(readings_of(history, item.event), rows).all()]
    when = f"at {show_time(span.start)}" if len(rows) == 1 else f"from {show_time(span.start)} to {show_time(span.end)}"
    label = f"{'Reject' if reject else 'Restore'} {words.count(len(rows), 'reading')} of {sensor.name} {when}"
    with project.database.writing() as connection:
        action = journal.add_action(connection, project.reviewer, label, comment, span)
        journal.add_decision(
            connection, action, history.info.id, REJECTED if reject else KEPT, sensor.times[rows], sensor.raw[rows]
        )
        journal.add_records(
            connection, action, [_event_record(item, Verdict.BAD if reject else Verdict.VALID) for item in covered]
        )
