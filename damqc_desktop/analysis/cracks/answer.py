"""The plain answer for one crack: its width, its recent changes, and whether it moves of itself."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.baseline.constants import SEASONS_KNOWN
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.analysis.movement.findings import Findings
from damqc_desktop.analysis.movement.rate import Rate, present_rate, rate_of_few
from damqc_desktop.model.crack_answer import ACCELERATING, CHANGE_DAYS, CLOSING, OPENING, STILL, UNKNOWN, CrackAnswer
from damqc_desktop.model.events import Event
from damqc_desktop.model.times import DAY, YEAR_DAYS, from_ticks, show_date, ticks, to_days
from damqc_desktop.model.visits import REPAIRED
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


def _motion(answer: CrackAnswer, years: float, least: float, going: Sequence[Event], has_bent: bool) -> str:
    """`going` are the slow movements that the search has found to be going on."""
    assert answer.rate is not None and answer.margin is not None
    rate, margin, swing = abs(answer.rate), answer.margin, answer.swing * answer.is_young
    matters, lately = max(least, _OF_THE_SWING * swing), min(years, 1)
    is_long_enough = years * YEAR_DAYS >= _SHORTEST_DAYS
    is_found = any(each.size * answer.rate > 0 for each in going) and rate > margin and abs(answer.moved) > least
    if rate > _SLOWEST and (is_found or (is_long_enough and rate > _SURE * margin and abs(answer.moved) > matters)):
        return OPENING if answer.rate > 0 else CLOSING
    is_bounded = rate * lately <= matters and (rate + margin) * lately <= max(_UNSEEN, swing)
    # A trend through the whole record says nothing of today once the rate has changed, or has had years to ease.
    is_over = has_bent or not answer.is_young
    return (
        STILL if is_long_enough and is_bounded and all(each.rule == "trend" and is_over for each in going) else UNKNOWN
    )


def _without_a_model(answer: CrackAnswer, crack: Crack, first: int, jumps: np.ndarray) -> Rate | None:
    days, change = crack.days[first:], crack.change[first:]
    if len(days) - len(jumps) < _LEAST_VISITS or days[-1] == days[0]:
        return None
    rate = rate_of_few(
        days, change, jumps - first, max(crack.resolution / 2, 0.002), _USUAL_SEASON, crack.settings.least_movement
    )
    if not answer.is_young:
        answer.net_of, answer.swing = "seasons", float(np.ptp(robust.annual_cycle(days, rate.season.tolist())))
    return rate


def _by_the_model(answer: CrackAnswer, found: Findings, jumps: np.ndarray, net: Net, is_moving: bool) -> Rate:
    terms, millimetres = found.record.terms, net.millimetres
    loads, answer.lacks_a_load = (
        terms.loads.keys(),
        any(terms.silent(role, found.readings.usable[-1:])[0] for role in terms.loads),
    )
    answer.net_of = (
        "temperature" if loads == {"temperature"} else "loads" if loads else "seasons" * (not found.is_young)
    )
    answer.swing = found.swing * millimetres
    rate = present_rate(
        found, jumps, _USUAL_SEASON / millimetres, net.crack.settings.least_movement / millimetres, is_moving
    )
    return rate._replace(size=rate.size * millimetres, margin=rate.margin * millimetres, moved=rate.moved * millimetres)


def _add_motion(answer: CrackAnswer, crack: Crack, net: Net, since: np.datetime64, events: Sequence[Event]) -> None:
    """From the readings of the newest baseline."""
    first, period = int(crack.times.searchsorted(since)), net.periods[-1] if net.periods else None
    if first >= len(crack.times):
        return
    years = (crack.days[-1] - crack.days[first]) / YEAR_DAYS
    answer.is_young = bool(years < SEASONS_KNOWN)
    events = [each for each in events if each.start >= crack.times[first]]
    times = {time for each in events if each.lasting_step for time in (each.start, each.end)}
    jumps = crack.times.searchsorted(np.array(sorted(times), crack.times.dtype))
    jumps = jumps[(jumps > first) & (jumps < len(crack.times))]
    found = period.findings if period and period.times[0] >= since else None
    lately = crack.days[-1] - max(answer.step_days, found.record.means.span if found else 0) * 2
    going = [each for each in events if each.kind in ("drift", "acceleration") and to_days(each.end) >= lately]
    if period and found:
        rate: Rate | None = _by_the_model(answer, found, crack.rows[jumps] - period.rows.start, net, bool(going))
    else:
        rate = _without_a_model(answer, crack, first, jumps)
    stepped = sum(each.lasting_step or 0 for each in events if not crack.is_gauges(each)) * net.millimetres
    so_far = (
        net.between(crack.days[first], crack.days[-1]) - stepped
        if years * YEAR_DAYS < _SHORTEST_DAYS or not rate
        else 0.0
    )
    if not rate or not np.isfinite(rate.size + rate.margin):
        answer.moved = so_far
        return
    answer.rate, answer.margin = float(rate.size * YEAR_DAYS), float(rate.margin * YEAR_DAYS)
    answer.since, answer.moved = int(rate.since * DAY), float(rate.moved)
    answer.motion = _motion(
        answer, years, crack.settings.least_movement, going, rate.since > crack.days[first] + _SHORTEST_DAYS / 2
    )
    for event in (each for each in going if each.kind == "acceleration"):
        assert event.motion and found
        now, fitted = (
            each * net.millimetres * YEAR_DAYS for each in (event.motion.rate_now, found.rate(len(found.days) - 1))
        )
        answer.motion = ACCELERATING if event.size > 0 else CLOSING
        answer.rate, answer.margin = now, float(np.hypot(answer.margin, now - fitted))
        answer.since, answer.moved = ticks(event.start), event.size * net.millimetres
    if answer.motion == UNKNOWN and years * YEAR_DAYS < _SHORTEST_DAYS:
        answer.rate, answer.margin, answer.moved = None, None, so_far


def _limit_date(answer: CrackAnswer, crack: Crack, crossings: Sequence[Event], first: int) -> str:
    if answer.is_over:
        return show_date(
            max(min(each.start for each in crossings if each.end >= crack.times[first]), crack.times[first])
        )
    if not answer.width_known or answer.motion not in (OPENING, ACCELERATING) or not answer.rate:
        return ""
    years = (answer.allowable - crack.width[-1]) / answer.rate
    return show_date(from_ticks((crack.days[-1] + years * YEAR_DAYS) * DAY)) if 0 <= years < _FORESEEABLE_YEARS else ""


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
    answer.limit_date = _limit_date(answer, crack, crossings, first)
    return answer
