"""Carries a sensor's events from one run to the next. Each is added, revised, ended or withdrawn; none is deleted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from damqc_desktop.model.events import (
    ACTIVE,
    DEPARTURE_KINDS,
    ENDED,
    GROWTH_RULE,
    RESPONSE_RULE,
    SHEAR_RULE,
    WHOLE_RECORD_RULES,
    WITHDRAWN,
    Event,
    Revision,
    StoredEvent,
    new_event_id,
    state_of,
)
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, FIRST_TIME, YEAR_DAYS, Period, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.project.history import History

_ONSET_DAYS, _ONSET_READINGS = 14.0, 5  # by which the dates of a movement may shift from run to run
_SHARED = 1 / 3  # of its span, which a movement must still cover to be the same one
_BEYOND_DOUBT = 12.0  # times the margin of a size
_NOTABLE = 0.1  # of its size or its length: a smaller change is not worth a line in its history


@dataclass(frozen=True, eq=False)
class Occasion:
    """One run on one sensor."""

    history: History
    at: str
    before: int  # the newest reading at the run before
    changed: Collection[str]  # the parts of the result's basis that differ from that run's
    normal_since: np.datetime64  # where the newest baseline starts
    unsettled: Collection[str]  # the events that are open or unexplained
    only_extends: bool = False  # the run before saw the same readings, up to its newest, in the same way
    is_converted: bool = False  # a result now speaks for this raw channel

    @cached_property
    def through(self) -> int:
        sensor = self.history.sensor
        return ticks(sensor.times[(robust.known_ends(sensor.values) or (0, -1))[1]])

    @cached_property
    def slack(self) -> float:
        times = self.history.sensor.times[-200:]
        return DAY * max(_ONSET_DAYS, _ONSET_READINGS * robust.usual_step(to_days(times)) if len(times) > 1 else 0)


def _is_movement(event: Event) -> bool:
    return event.kind in DEPARTURE_KINDS or event.kind == "crack"


def _family(event: Event) -> str:
    if event.kind == "limit" or event.rule in WHOLE_RECORD_RULES:
        return event.rule
    return "departure" if _is_movement(event) else event.kind


def _carries_on(was: Event, new: Event) -> bool:
    """A slow movement may speed up; and a crack's is told as its growth while it goes on."""
    if GROWTH_RULE in (was.rule, new.rule):
        return all(each.rule == GROWTH_RULE or each.kind in ("drift", "acceleration") for each in (was, new))
    return "acceleration" in (was.kind, new.kind) and {was.kind, new.kind} <= set(DEPARTURE_KINDS)


def _likeness(old: StoredEvent, new: Event, occasion: Occasion) -> float:
    """From 0, where they cannot be one event, to 1."""
    was = old.event
    start, end, first, last = ticks(was.start), ticks(was.end), ticks(new.start), ticks(new.end)
    if was.rule == new.rule == SHEAR_RULE and (
        was.message["top"] > new.message["bottom"] or new.message["top"] > was.message["bottom"]
    ):
        return 0.0
    same_way = was.size * new.size >= 0 or RESPONSE_RULE in (was.rule, new.rule)
    if _family(was) != _family(new) and not _carries_on(was, new):
        # What was taken for a spike may turn out to be the start of a movement, and the other way round.
        turned = {_family(was), _family(new)} == {"spike", "departure"} and same_way
        return 0.01 * (turned and (start == first or (was.returned is None and first <= end and last >= start)))
    slack = 0.0
    if _is_movement(new):
        # What begins in readings that came after an event was last seen is never that event.
        seen = occasion.before if old.found else old.revisions[-1].through
        if not same_way or first > max(seen, end):
            return 0.0
        slack, last = occasion.slack, min(last, max(seen, end))
    shared = min(end, last) - max(start, first) + 2 * slack + 1
    # A drift may turn out to have been a step of the same size.
    sharpened = was.returned is False and new.returned is False and abs(new.size - was.size) < _SHARED * abs(was.size)
    sharpened |= GROWTH_RULE in (was.rule, new.rule)
    if shared <= 0 or (slack and not sharpened and shared < _SHARED * (end - start + 2 * slack)):
        return 0.0
    return shared / (max(end, last) - min(start, first) + 2 * slack + 1)


def _pairs(
    known: Sequence[StoredEvent], found: Sequence[Event], occasion: Occasion
) -> Iterator[tuple[float, int, int]]:
    """Each new event with the old ones that it could be: likeness, then both their places."""
    starts, ends = (
        np.array([ticks(getattr(each.event, edge)) for each in known], np.int64) for edge in ("start", "end")
    )
    for new, event in enumerate(found):
        slack = 2 * occasion.slack * _is_movement(event)
        for old in np.flatnonzero((starts <= ticks(event.end) + slack) & (ends >= ticks(event.start) - slack)).tolist():
            if likeness := _likeness(known[old], event, occasion):
                was = known[old].event
                unmoved = (was.kind, was.rule, was.start) == (event.kind, event.rule, event.start)
                yield likeness + unmoved + (known[old].state != WITHDRAWN), old, new


def _is_where_it_began(old: StoredEvent, new: Event, occasion: Occasion) -> bool:
    """Revised a little at each run, an event could else wander off to other readings, and take its decisions along."""
    first = old.revisions[0]
    return not _is_movement(new) or (
        ticks(new.start) <= first.end + occasion.slack and ticks(new.end) >= first.start - occasion.slack
    )


def _noted(old: StoredEvent, occasion: Occasion, state: str, why: Message) -> StoredEvent:
    return replace(old, revisions=(*old.revisions, Revision.of(old.event, occasion.at, occasion.through, state, why)))


def _changed_set_up(event: Event, occasion: Occasion) -> str:
    causes = ("limits", "corrections", "settings") if event.kind == "limit" else ("corrections", "loads", "settings")
    return next((cause for cause in causes if cause in occasion.changed), "")


def _revised(old: StoredEvent, event: Event, occasion: Occasion) -> StoredEvent:
    last, state = old.revisions[-1], state_of(event, occasion.through)
    if not old.found:
        why = "event.found_again"
    elif state != last.state:
        why = "event.resumed" if state == ACTIVE else "event.over"
    elif (
        event.kind != last.kind
        or abs(event.size - last.size) > _NOTABLE * abs(last.size)
        or abs(ticks(event.start) - last.start) > _NOTABLE * (last.end - last.start)
        or (event.kind == "limit" and event.score != old.event.score)
    ):
        why = "event.revised"
    else:
        return replace(old, event=event)
    told = message(why)
    if old.found and (cause := _changed_set_up(event, occasion)):
        told = message("event.revised_as", cause=message(f"event.{cause}"))
    return _noted(StoredEvent(old.id, event, old.revisions), occasion, state, told)


def _why_withdrawn(old: StoredEvent, occasion: Occasion) -> str:
    """What a person has done that takes the ground from under an event that is no longer found; or nothing."""
    event, history = old.event, occasion.history
    rows = Period(event.start, event.end).rows(history.sensor.times)
    rejected = history.rejected[rows]
    if rejected.any() and (rejected.mean() > 0.5 or event.kind == "limit"):
        return "rejected"
    if not len(rejected):
        return "readings"
    if occasion.is_converted and _is_movement(event):
        return "converted"
    if not old.found:
        return ""
    return _changed_set_up(event, occasion) or "readings" * (history.sensor.digest(rows) != event.digest)


def _gone(old: StoredEvent, host: StoredEvent | None, occasion: Occasion) -> StoredEvent:
    """A possible movement leaves the queue only by a person's doing, or into another event that is still in it."""
    if old.state == WITHDRAWN:
        return old
    stays = _is_movement(old.event) and old.event.returned is not None
    lost = replace(old, found=False)
    cause = _why_withdrawn(old, occasion)
    if (
        host
        and cause != "rejected"
        and (not stays or old.id not in occasion.unsettled or host.id in occasion.unsettled)
    ):
        return _noted(replace(lost, part_of=host.id), occasion, WITHDRAWN, message("event.part_of", event=host.id))
    if cause:
        return _noted(lost, occasion, WITHDRAWN, message(f"event.{cause}"))
    accepted = "baseline" in occasion.changed and FIRST_TIME < occasion.normal_since <= old.event.end
    why = message("event.new_normal" if accepted else "event.not_found")
    return _noted(lost, occasion, ENDED if stays else WITHDRAWN, why) if old.found else old


def _is_hindsight(event: Event, occasion: Occasion) -> bool:
    """Were readings that have passed a year of reviews tested afresh each month, chance would find something there."""
    if not (occasion.only_extends and event.motion):
        return False
    happened = ticks(event.start if event.rule in (RESPONSE_RULE, *WHOLE_RECORD_RULES) else event.end)
    return happened < occasion.before - YEAR_DAYS * DAY and abs(event.size) < _BEYOND_DOUBT * event.motion.margin


def track(
    known: Sequence[StoredEvent], found: Sequence[Event], occasion: Occasion, taken: set[str]
) -> list[StoredEvent]:
    """All the sensor's events after a run that has `found` these. `taken` holds every id in the project."""
    heirs: dict[int, int] = {}  # for an old event, the new one that it has become
    hosts: dict[int, int] = {}  # or the one that it is most like
    current: dict[int, StoredEvent] = {}
    for _, old, new in sorted(_pairs(known, found, occasion), key=lambda pair: (-pair[0], *pair[1:])):
        hosts.setdefault(old, new)
        if old not in heirs and new not in current and _is_where_it_began(known[old], found[new], occasion):
            heirs[old], current[new] = new, _revised(known[old], found[new], occasion)
    taking_in = {new for old, new in hosts.items() if old not in heirs}
    added = [
        new
        for new in range(len(found))
        if new not in current and (new in taking_in or not _is_hindsight(found[new], occasion))
    ]
    for new in added:
        event = found[new]
        first = Revision.of(
            event, occasion.at, occasion.through, state_of(event, occasion.through), message("event.found")
        )
        current[new] = StoredEvent(new_event_id(occasion.history.info.identity.name, event, taken), event, (first,))
    occasion = replace(occasion, unsettled={*occasion.unsettled, *(current[new].id for new in added)})
    carried = [
        current[heirs[old]] if old in heirs else _gone(stored, current.get(hosts.get(old, -1)), occasion)
        for old, stored in enumerate(known)
    ]
    return carried + [current[new] for new in added]
