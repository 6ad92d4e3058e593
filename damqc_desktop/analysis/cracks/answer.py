"""The plain answer for one crack: its width, its recent changes, and whether it moves of itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.baseline.constants import SEASONS_KNOWN
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.analysis.movement.findings import Findings
from damqc_desktop.analysis.movement.rate import Rate, present_rate, rate_of_few
from damqc_desktop.model.crack_answer import ACCELERATING, CHANGE_DAYS, CLOSING, OPENING, STILL, UNKNOWN, CrackAnswer
from damqc_desktop.model.crack_settings import WIDTH
from damqc_desktop.model.events import JUMP_RULE, Event
from damqc_desktop.model.times import DAY, YEAR_DAYS, from_ticks, show_date, ticks, to_days
from damqc_desktop.model.visits import DECIDED, REPAIRED
from damqc_desktop.numerics import robust, schedule

# Lengths are in mm.
_SLOWEST = 0.02  # a year; anything slower is still
_SURE = 1.5  # times its 95% margin, since a rate is tested afresh at every import
_SHORTEST_DAYS = 45.0  # in less, a spell of weather passes for a trend
_LEAST_VISITS = 3
_USUAL_SEASON = 0.07  # the standard deviation of a crack's annual cycle, where nothing shows it
_OF_THE_SWING = 0.2  # a young record's own movement is lost in its thermal movement below this share
_UNSEEN = 0.1  # a crack is still only if it cannot have moved by more than this, or than its thermal movement
_FORESEEABLE_YEARS = 100


def is_gauges(event: Event, crack: Crack) -> bool:
    """Whether a reviewer has put this step down to the instrument."""
    return any(each.what == DECIDED and each.span.start == event.start for each in crack.works)


def _motion(answer: CrackAnswer, years: float, least: float, going: Sequence[Event]) -> str:
    """`going` are the slow movements that the search has found to be going on."""
    assert answer.rate is not None and answer.margin is not None
    rate, margin, swing = abs(answer.rate), answer.margin, answer.swing * answer.is_young
    matters, lately = max(least, _OF_THE_SWING * swing), min(years, 1)
    is_long_enough = years * YEAR_DAYS >= _SHORTEST_DAYS
    is_found = any(each.size * answer.rate > 0 for each in going) and 2 * rate > margin and abs(answer.moved) > least
    if rate > _SLOWEST and (is_found or (is_long_enough and rate > _SURE * margin and abs(answer.moved) > matters)):
        return OPENING if answer.rate > 0 else CLOSING
    is_bounded = rate * lately <= matters and (rate + margin) * lately <= max(_UNSEEN, swing)
    return STILL if is_long_enough and is_bounded and all(each.rule == "trend" for each in going) else UNKNOWN


def _without_a_model(answer: CrackAnswer, crack: Crack, first: int, jumps: np.ndarray) -> Rate | None:
    days, change = crack.days[first:], crack.change[first:]
    if len(days) - len(jumps) < _LEAST_VISITS or days[-1] == days[0]:
        return None
    rate = rate_of_few(days, change, jumps - first, max(crack.resolution / 2, 0.002), _USUAL_SEASON)
    if not answer.is_young:
        answer.net_of, answer.swing = "seasons", float(np.ptp(robust.annual_cycle(days, rate.season.tolist())))
    return rate


def _by_the_model(answer: CrackAnswer, found: Findings, jumps: np.ndarray, millimetres: float, is_moving: bool) -> Rate:
    loads = found.record.terms.loads.keys()
    answer.net_of = (
        "temperature" if loads == {"temperature"} else "loads" if loads else "seasons" * (not found.is_young)
    )
    answer.swing = found.swing * millimetres
    rate = present_rate(found, jumps, _USUAL_SEASON / millimetres, is_moving)
    return rate._replace(size=rate.size * millimetres, margin=rate.margin * millimetres)


def _add_motion(answer: CrackAnswer, crack: Crack, net: Net, since: np.datetime64, events: Sequence[Event]) -> None:
    """From the readings of the newest baseline."""
    first, period = int(crack.times.searchsorted(since)), net.periods[-1] if net.periods else None
    if first >= len(crack.times):
        return
    years = (crack.days[-1] - crack.days[first]) / YEAR_DAYS
    answer.is_young = bool(years < SEASONS_KNOWN)
    events = [each for each in events if each.start >= crack.times[first]]
    jumps = crack.times.searchsorted(np.array([each.end for each in events if each.lasting_step], crack.times.dtype))
    jumps = jumps[(jumps > first) & (jumps < len(crack.times))]
    found = period.findings if period and period.times[0] >= since else None
    lately = crack.days[-1] - max(answer.step_days, found.record.means.span if found else 0) * 2
    going = [each for each in events if each.kind in ("drift", "acceleration") and to_days(each.end) >= lately]
    if period and found:
        rate: Rate | None = _by_the_model(
            answer, found, crack.rows[jumps] - period.rows.start, net.millimetres, bool(going)
        )
    else:
        rate = _without_a_model(answer, crack, first, jumps)
    if not rate or not np.isfinite(rate.size + rate.margin):
        return
    answer.rate, answer.margin = rate.size * YEAR_DAYS, rate.margin * YEAR_DAYS
    answer.since, answer.moved = int(rate.since * DAY), rate.size * (crack.days[-1] - rate.since)
    answer.motion = _motion(answer, years, crack.settings.least_movement, going)
    for event in (each for each in going if each.kind == "acceleration"):
        assert event.motion and found
        now, fitted = (
            each * net.millimetres * YEAR_DAYS for each in (event.motion.rate_now, found.rate(len(found.days) - 1))
        )
        answer.motion = ACCELERATING if event.size > 0 else CLOSING
        answer.rate, answer.margin = now, float(np.hypot(answer.margin, now - fitted))
        answer.since, answer.moved = ticks(event.start), event.size * net.millimetres
    if answer.motion == UNKNOWN and years * YEAR_DAYS < _SHORTEST_DAYS:
        answer.rate = answer.margin = None


def _limit_date(answer: CrackAnswer, crack: Crack, crossings: Sequence[Event], first: int) -> str:
    if answer.is_over:
        return show_date(
            max(min(each.start for each in crossings if each.end >= crack.times[first]), crack.times[first])
        )
    if not answer.width_known or answer.motion not in (OPENING, ACCELERATING) or not answer.rate:
        return ""
    years = (answer.allowable - crack.width[-1]) / answer.rate
    return show_date(from_ticks((crack.days[-1] + years * YEAR_DAYS) * DAY)) if 0 <= years < _FORESEEABLE_YEARS else ""


def _add_moves(answer: CrackAnswer, crack: Crack, events: Sequence[Event], millimetres: float) -> None:
    """The lasting movements that are over. Those before a repair no longer count."""
    steps = [each for each in events if each.lasting_step and not is_gauges(each, crack)]
    is_moving = answer.motion in (OPENING, CLOSING, ACCELERATING)
    drifts = [
        each
        for each in events
        if each.kind == "drift" and each.rule != "trend" and not (is_moving and ticks(each.end) > (answer.since or 0))
    ]
    for event in sorted([*steps, *drifts], key=lambda each: each.end):
        size = (event.lasting_step or event.size) * millimetres
        if abs(size) >= crack.settings.least_movement and ticks(event.start) > (answer.repaired or -np.inf):
            span = {"start": ticks(event.start), "end": ticks(event.end), "size": size}
            answer.last_move = span | {"is_sudden": event in steps, "is_new": event.returned is None}
    # A width that is measured afresh each time has no zero to lose.
    if not (crack.by_visit and crack.gauge_reads == WIDTH):
        fixed = [each.span.end for each in crack.works if each.what == REPAIRED or each.width is not None]
        falls = [each.start for each in steps if each.rule == JUMP_RULE and each.size < 0]
        answer.fall = max((ticks(each) for each in falls if not fixed or each > max(fixed)), default=None)


def answer_for(crack: Crack, net: Net, since: np.datetime64, events: Sequence[Event]) -> CrackAnswer:
    """`since` is the start of its newest baseline. `events` are those of the model and the rules, each told once."""
    answer = CrackAnswer(
        by_visit=crack.by_visit, gauge_reads=crack.gauge_reads, allowable=crack.settings.allowable_width
    )
    answer.repaired = max((ticks(each.span.end) for each in crack.works if each.what == REPAIRED), default=None)
    if not len(crack.times):
        return answer
    last, first = len(crack.times) - 1, max(crack.repairs, default=0)
    answer.last_reading, answer.step_days = ticks(crack.times[-1]), schedule.latest_step(crack.days)
    if first > last:
        return answer
    answer.width, answer.width_known = round(float(crack.width[-1]), 4), bool(crack.width_known[-1])
    answer.allowable_reading = float(crack.readings[-1] + answer.allowable - crack.width[-1]) / net.millimetres
    crossings = [each for each in events if each.rule == "width"]
    # One that passes the limit in the heat or cold of each day is over it, whatever the hour of its last reading.
    answer.is_over = any(
        to_days(each.end) > crack.days[-1] - 1 and each.end >= crack.times[first] for each in crossings
    )
    answer.is_constant = last > first and not np.ptp(crack.readings[first:])
    answer.changes = net.over_the_last(CHANGE_DAYS, first)
    if crack.by_visit and last > first:
        answer.last_change = round(float(crack.change[-1] - crack.change[-2]), 4)
    _add_motion(answer, crack, net, since, events)
    _add_moves(answer, crack, events, net.millimetres)
    return replace(answer, limit_date=_limit_date(answer, crack, crossings, first))
