"""Whether a decision still covers its event."""

from itertools import takewhile

from damqc_desktop.model.events import (
    FAULT_KINDS,
    GROWTH_RULE,
    JUMP_RULE,
    MOVEMENT_KINDS,
    RESPONSE_RULE,
    WITHDRAWN,
    Decision,
    StoredEvent,
    Verdict,
)
from damqc_desktop.model.times import ticks

_GROWN = 1.5  # times the size at which it was decided

# Why an event asks again.
WORSE_LEVEL = "it has passed a higher level"
AGAIN = "it has happened again"
GOES_ON = "more readings are beyond the level"
REMAINS = "readings beyond the warning level remain"
NOW_MOVEMENT = "it now looks like movement"
CHANGED = "its readings have changed"
MOVED = "it covers other readings than it did"
SPREAD = "it has spread to more readings"
GROWN = "it has grown by half or more"
SPEEDS_UP = "it is now speeding up"
STILL_SPEEDS_UP = "it is still speeding up"
TURNED = "it now goes the other way"
STILL_MOVING = "it is still moving"
STAYS = "it has not come back after all"


def asks_again(stored: StoredEvent, decision: Decision) -> str:
    """Why the event needs a new decision, or an empty text."""
    event, seen = stored.event, decision.seen
    if decision.rival and not stored.part_of:
        return f"two copies of the project disagree: {decision.rival}"
    if stored.state == WITHDRAWN:
        return ""
    start, end = ticks(event.start), ticks(event.end)
    same_span = (start, end) == (seen.start, seen.end)
    if event.kind == "limit" and event.score > seen.score:
        return WORSE_LEVEL
    if seen.kind in FAULT_KINDS and event.kind in MOVEMENT_KINDS:
        return NOW_MOVEMENT
    if event.kind == "acceleration" and seen.kind != event.kind:
        return SPEEDS_UP
    if event.kind == "acceleration" and end > seen.end and stored.found:
        return STILL_SPEEDS_UP
    if same_span and event.digest != seen.digest:
        return CHANGED
    if seen.repeats is not None and event.repeats > seen.repeats:
        return AGAIN
    if event.kind == "limit":  # no reading beyond a level passes unseen
        if event.score < seen.score and decision.verdict == Verdict.BAD:
            return REMAINS
        if start != seen.start or end < seen.end:
            return MOVED
        if event.score == seen.score and abs(event.size) > _GROWN * abs(seen.size):
            return GROWN
        if end > seen.end or (event.crossing and seen.readings is not None and event.crossing.readings > seen.readings):
            return GOES_ON if decision.verdict != Verdict.BAD else AGAIN
    of_readings = event.kind in FAULT_KINDS or event.rule == JUMP_RULE or decision.verdict == Verdict.BAD
    if of_readings and (start < seen.start or end > seen.end):
        return SPREAD
    if event.kind in (*FAULT_KINDS, "limit"):
        return ""
    if (event.rule == GROWTH_RULE) != (seen.rule == GROWTH_RULE):  # one size is a rate, and the other a length
        return STILL_MOVING * (event.rule == GROWTH_RULE and seen.kind != "acceleration" and seen.rule != "trend")
    # At its worst since then, as it may have eased again before anyone looked; but not under a set-up since replaced.
    since = takewhile(lambda each: each.why["code"] != "event.revised_as", stored.revisions[seen.revisions :][::-1])
    if max(map(abs, [event.size, *(each.size for each in since)])) > _GROWN * abs(seen.size):
        return GROWN
    if event.size * seen.size < 0 and RESPONSE_RULE not in (event.rule, seen.rule):
        return TURNED
    return STAYS if seen.returned and event.returned is False else ""
