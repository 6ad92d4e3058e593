"""Decisions on events, and on readings chosen by hand."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import (
    FAULT_KINDS,
    KEPT,
    MOVEMENT_KINDS,
    REJECTED,
    UNDECIDED,
    Event,
    Verdict,
)
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.times import Period, show_time, ticks
from damqc_desktop.project import journal
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.queue import Item, Review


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
