"""Decisions on events, on readings chosen by hand, and on a whole period."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.limits import SIDES, crossing
from damqc_desktop.model import words
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import (
    DEPARTURE_KINDS,
    FAULT_KINDS,
    KEPT,
    MOVEMENT_KINDS,
    REJECTED,
    UNDECIDED,
    WHOLE_RECORD_RULES,
    Event,
    Seen,
    Verdict,
)
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.times import Period, from_ticks, show_date, ticks
from damqc_desktop.project import journal, sign_offs
from damqc_desktop.project.blobs import KEPT_BLOBS
from damqc_desktop.project.edits import baseline_record
from damqc_desktop.project.history import History, read_history, readings_record
from damqc_desktop.project.journal import Record
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.queue import Item, Review


def _decision_record(items: Sequence[Item], verdict: Verdict) -> Record:
    """For events of one sensor. It keeps each as it was seen, to tell when it has become worse."""

    def seen(item: Item) -> Seen:
        event, beyond = item.event, item.event.crossing.readings if item.event.crossing else None
        about = event.size, event.score, event.digest, event.returned, event.repeats, beyond
        return Seen(event.kind, event.rule, ticks(event.start), ticks(event.end), *about, len(item.stored.revisions))

    events = [[item.id, seen(item)._asdict()] for item in items]
    return Record("decision", items[0].sensor, {"verdict": verdict.value, "events": events})


def readings_of(project: Project, history: History, event: Event) -> np.ndarray:
    """The rows that a verdict on the event bears on."""
    sensor, flags = history.sensor, history.result.flags
    span = Period(event.start, event.end).rows(sensor.times)
    if event.kind in FAULT_KINDS:
        chosen = is_flagged(flags[span])
    elif event.kind == "limit" and event.rule in SIDES:
        # Only those at the event's own level, and only of its own sort: flagged readings have events of their own.
        faulty = is_flagged(flags) | np.isnan(sensor.values)
        values, limits = np.where(history.rejected, np.nan, history.for_limits), project.limits(history.info.id)
        chosen = crossing(sensor.times, values, limits, event.rule, action_only=event.score > 1)[span]
        chosen &= faulty[span] | (not event.message.get("flagged"))
    else:
        chosen = ~np.isnan(sensor.values[span]) & (event.kind != "gap")
        chosen[-1:] &= event.message["code"] != "step.back"  # which ends on the first reading that is back
    return np.flatnonzero(chosen) + span.start


def _by_sensor(items: Sequence[Item]) -> dict[int, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[item.sensor].append(item)
    return found


def movement_readings(project: Project, items: Sequence[Item]) -> int:
    """How many readings of possible movements `bad reading` would reject."""
    total = 0
    for sensor, own in _by_sensor([item for item in items if item.event.kind in MOVEMENT_KINDS]).items():
        history = read_history(project, sensor)
        total += sum(len(readings_of(project, history, item.event)) for item in own)
    return total


def _marks(project: Project, history: History, items: Sequence[Item], verdict: Verdict) -> dict[int, np.ndarray]:
    """The rows that the verdict rejects, keeps or leaves undecided again."""
    state = {Verdict.BAD: REJECTED, Verdict.INSTRUMENT: UNDECIDED, Verdict.REREAD: UNDECIDED}.get(verdict, KEPT)
    marks = defaultdict(list)
    for item in items:
        if item.stored.part_of and verdict == Verdict.BAD and len(items) > 1:  # its readings are its host's now
            continue
        if verdict != Verdict.BAD:
            # Calling a drift real says nothing of a spike inside it. It only takes back its own rejections.
            for each in item.decisions:
                span = Period.of(each.seen._asdict()).rows(history.sensor.times)
                marks[UNDECIDED].append(np.flatnonzero(history.decided_by[span] == each.action) + span.start)
        if verdict == Verdict.BAD or item.event.kind in FAULT_KINDS:
            marks[state].append(readings_of(project, history, item.event))
    rows = {mark: np.unique(np.concatenate(parts)) for mark, parts in marks.items()}
    return {mark: own for mark, own in sorted(rows.items()) if len(own)}


def _bears_on_readings(item: Item, verdict: Verdict) -> bool:
    return item.event.kind != "gap" and (
        verdict == Verdict.BAD or item.event.kind in FAULT_KINDS or bool(item.decisions)
    )


def can_be_a_new_normal(item: Item) -> bool:
    event = item.event
    return event.kind in (*DEPARTURE_KINDS, "crack") and event.rule not in WHOLE_RECORD_RULES and not event.returned


def settled_at(event: Event) -> np.datetime64:
    """From when the reading is at its new level, or at its new rate. Sooner, a baseline would hold old and new."""
    return from_ticks(event.message["end"]) if event.message["code"] in ("drift.stayed", "drift.eased") else event.start


def _new_normal(project: Project, item: Item, since: np.datetime64 | None) -> Record:
    if not can_be_a_new_normal(item) or item.sensor not in project.sensors:
        raise DamQCError(f"{item.id} is no lasting shift, drift or change of behaviour, so it cannot be a new normal.")
    span = project.sensors[item.sensor].span
    since = min(settled_at(item.event), span.end) if since is None else since
    if not span.start < since <= span.end:
        raise DamQCError(f"A new normal must start within the record, which ends on {show_date(span.end)}.")
    return baseline_record(item.sensor, Baseline(since, span.end), "accepted")


def decide(
    project: Project,
    items: Sequence[Item],
    verdict: Verdict,
    comment: str = "",
    new_normal: bool = False,
    since: np.datetime64 | None = None,
) -> None:
    """`bad reading` rejects the event's readings. A verdict that a flagged reading is real keeps it.

    With `new_normal`, a new baseline starts where each sensor's first event has settled, or at `since`."""
    if new_normal and verdict not in (Verdict.EXPLAINED, Verdict.INSTRUMENT, Verdict.VALID):
        raise DamQCError("Only what is explained, valid or an instrument change can be accepted as the new normal.")
    project, records, marks = project.reloaded(), [], []
    for sensor, own in _by_sensor(items).items():
        records.append(_decision_record(own, verdict))
        records += [_new_normal(project, own[0], since)] if new_normal else []
        if bearing := [item for item in own if _bears_on_readings(item, verdict)]:
            history = read_history(project, sensor)
            marks += [(history, rows, mark) for mark, rows in _marks(project, history, bearing, verdict).items()]
    with project.database.writing() as connection:
        records += [readings_record(connection, *each, by_hand=False) for each in marks]
        journal.add_action(connection, project.author, records, comment)


def check(project: Project, items: Sequence[Item], confirms: bool, comment: str = "") -> None:
    """Confirms or queries the decisions on these events. A query opens the event, and leaves its verdict standing."""
    if not (decided := [item for item in items if item.decision]):
        raise DamQCError(f"{items[0].id} has no decision to check. It needs deciding first.")
    if own := next((item for item in decided if item.decisions[-1].reviewer == project.reviewer), None):
        raise DamQCError(f"{own.id} was decided by {project.reviewer}. Someone else must check it.")
    if not confirms and not comment.strip():
        raise DamQCError("A query needs a comment that says what is in doubt.")
    bodies = {key: [[item.id, item.decisions[-1].action] for item in each] for key, each in _by_sensor(decided).items()}
    project.record(
        [("check", key, {"confirms": confirms, "events": events}) for key, events in bodies.items()], comment
    )


def decide_readings(review: Review, history: History, rows: np.ndarray, reject: bool, comment: str = "") -> None:
    """Rejects or restores any readings. An event whose flagged readings are all among them is decided too."""
    project, sensor = review.project, history.sensor
    rows = np.sort(rows[~np.isnan(sensor.values[rows])])
    if not len(rows):
        return
    span = Period(sensor.times[rows[0]], sensor.times[rows[-1]])
    covered = [
        item
        for item in review.by_sensor[history.info.id]
        if item.event.kind in FAULT_KINDS
        and not item.is_withdrawn
        and span.overlaps(item.event.start, item.event.end)
        and np.isin(readings_of(project, history, item.event), rows).all()
    ]
    decided = [_decision_record(covered, Verdict.BAD if reject else Verdict.VALID)] if covered else []
    with project.database.writing() as connection:
        marked = readings_record(connection, history, rows, REJECTED if reject else KEPT, by_hand=True)
        journal.add_action(connection, project.author, [marked, *decided], comment)


def open_in(review: Review, sites: Sequence[str], period: Period) -> list[Item]:
    """Those that the period's report counts as open."""
    sensors = review.project.every_sensor
    return [item for item in review.open if sensors[item.sensor].site in sites and item.is_reported_in(period)]


def still_open(waiting: Sequence[Item], period: Period) -> str:
    earlier = sum(bool(item.event.end < period.start) for item in waiting)
    return words.count(len(waiting), "open event") + f" ({earlier:,} carried over from before it)" * bool(earlier)


def sign_off(project: Project, sites: Sequence[str], period: Period, comment: str = "") -> None:
    """Keeps these sites' readings, flags, events, decisions and set-up in the period as they now stand."""
    waiting = Review(project).open
    reopened, moving = (
        {item.id for item in waiting if getattr(item, name)} for name in ("asks_again", "may_be_movement")
    )
    taken = [sign_offs.take(project, site, period, reopened, moving) for site in sites]
    with project.database.writing() as connection:
        for blob in (blob for _, blobs in taken for blob in blobs):
            KEPT_BLOBS.put(connection, blob)
        journal.add_action(connection, project.author, [record for record, _ in taken], comment)
