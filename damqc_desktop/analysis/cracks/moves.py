"""A crack's movements as events, each told once and by what the crack itself did; and the latest of them."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.baseline.constants import BACK, OWN_EVENT
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.model.crack_advice import motion_message
from damqc_desktop.model.crack_answer import ACCELERATING, CLOSING, OPENING, STILL, UNKNOWN, CrackAnswer
from damqc_desktop.model.crack_settings import WIDTH
from damqc_desktop.model.events import DEPARTURE_KINDS, GROWTH_RULE, JUMP_RULE, Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import DAY, YEAR_DAYS, Period, from_ticks, ticks, to_days
from damqc_desktop.model.visits import DECIDED, MEASURED, REPAIRED

_ONE_JUMP = np.timedelta64(3, "D")  # a movement that is over this soon is the jump that it holds
_DISAGREE = 0.075  # mm, between a gauge and a width measured by eye
_STAIRS = 3  # steps one way in a year, from which a crack is not called still


def told_once(events: Sequence[Event], jumps: Sequence[Event], crack: Crack) -> list[Event]:
    """Without the model's account of a jump that the rule tells, nor of work that was recorded."""
    works = [each.span for each in crack.works if each.what not in (MEASURED, DECIDED) and not crack.by_visit]

    def is_told(event: Event) -> bool:
        if event.kind not in DEPARTURE_KINDS and (event.kind != "spike" or event.returned is not None):
            return False
        is_brief = event.kind in ("shift", "spike") or event.end - event.start <= _ONE_JUMP
        spans = (*works, *(Period(each.start, each.end) for each in jumps))
        return bool(is_brief) and any(span.overlaps(event.start, event.end) for span in spans)

    return [*(each for each in events if not is_told(each)), *jumps]


def _own_change(net: Net, events: Sequence[Event], start: np.datetime64, end: np.datetime64) -> float:
    """In mm, less the steps in that time."""
    steps = (each for each in events if start < each.start and each.end <= end and not net.crack.is_gauges(each))
    return net.between(to_days(start), to_days(end)) - sum(each.lasting_step or 0 for each in steps) * net.millimetres


def without_changes_of_pace(events: Sequence[Event], net: Net) -> list[Event]:
    """A crack that stops opening drifts below its trend, but has not closed."""
    crack = net.crack

    def has_moved(event: Event) -> bool:
        before = crack.times[max(int(crack.times.searchsorted(event.start)) - 1, 0)] - np.timedelta64(1, "D") * (
            not crack.by_visit
        )
        return _own_change(net, events, before, event.end) / (event.size * net.millimetres) > BACK

    return [
        each for each in events if each.kind != "drift" or not each.motion or each.rule == "trend" or has_moved(each)
    ]


def with_its_growth(events: list[Event], answer: CrackAnswer, net: Net, start: np.datetime64) -> list[Event]:
    """Opening or closing that goes on is one event, with the answer's own rate, unless it is speeding up. One that
    has stopped since the baseline's `start` is one event too."""
    if answer.rate is None or answer.since is None or answer.motion == ACCELERATING:
        return events
    crack, rate = net.crack, answer.rate
    first, since = (
        crack.times[min(int(crack.times.searchsorted(each)), len(crack.times) - 1)]
        for each in (start, from_ticks(answer.since))
    )
    slow = [each for each in events if each.kind in ("drift", "acceleration")]
    if answer.motion not in (OPENING, CLOSING):
        size = _own_change(net, events, first, since) if since > first else 0.0
        if abs(size) < max(crack.settings.least_movement, OWN_EVENT * net.noise) or any(
            each.rule != "trend" and each.start < since for each in slow
        ):
            return events
        reason = message("crack.last_moved", start=ticks(first), end=ticks(since), size=size, unit="mm")
        stopped = Event(
            "drift",
            first,
            since,
            size / net.millimetres,
            abs(size) / crack.settings.least_movement,
            reason,
            False,
            rule="model",
        )
        return [stopped, *(each for each in events if each.rule != "trend")]
    parts = [each for each in slow if each.end > since and each.size * rate > 0]
    if any(each.kind == "acceleration" for each in parts):
        return events
    reason = message("sentences", parts=[motion_message(answer), *[message("crack.young")] * answer.is_young])
    score = 1 + rate if rate > 0 else -rate / (1 - rate)
    began = min([since, *(each.start for each in parts if each.rule != "trend")])
    growth = Event("crack", began, crack.times[-1], rate, score, reason, False, rule=GROWTH_RULE)
    return [growth, *(each for each in events if each not in parts)]


def _add_last_move(answer: CrackAnswer, crack: Crack, events: Sequence[Event], millimetres: float) -> None:
    """With those of the year before it that went the same way. Those before a repair no longer count."""
    is_moving = answer.motion in (OPENING, CLOSING, ACCELERATING)

    def is_a_move(event: Event) -> bool:
        if event.kind == "drift":
            return event.rule != "trend" and not (is_moving and ticks(event.end) > (answer.since or 0))
        is_pending = event.kind == "spike" and event.returned is None
        return is_pending or (bool(event.lasting_step) and not crack.is_gauges(event))

    moves = sorted(
        (each for each in events if is_a_move(each) and ticks(each.start) > (answer.repaired or -np.inf)),
        key=lambda each: each.end,
    )
    for last in reversed(moves):
        run = [each for each in moves[: moves.index(last) + 1] if ticks(each.end) > ticks(last.end) - YEAR_DAYS * DAY]
        run = run[max((at + 1 for at, each in enumerate(run) if each.size * last.size < 0), default=0) :]
        sizes = [(each.lasting_step or each.size) * millimetres for each in run]
        if abs(sum(sizes)) >= crack.settings.least_movement:
            is_gradual = last.kind == "drift" or (last.kind == "shift" and last.end - last.start > _ONE_JUMP)
            answer.last_move = {
                "start": ticks(last.start), "end": ticks(last.end), "size": sizes[-1],
                "is_sudden": not is_gradual, "is_new": last.returned is None,
                "count": len(run), "total": sum(sizes), "since": ticks(run[0].start),
            }  # fmt: skip
            is_lately = ticks(last.end) > (answer.last_reading or 0) - YEAR_DAYS * DAY / 2
            if answer.motion == STILL and is_lately and (len(run) >= _STAIRS or last.repeats > 1):
                answer.motion = UNKNOWN
            return


def _add_fall(answer: CrackAnswer, crack: Crack, events: Sequence[Event]) -> None:
    """A width that is measured afresh each time has no zero to lose."""
    if not (crack.by_visit and crack.gauge_reads == WIDTH):
        fixed = [
            each.span.end
            for each in crack.works
            if each.what == REPAIRED or (each.width is not None and each.what != MEASURED)
        ]
        jumps = (each for each in events if each.rule == JUMP_RULE and each.lasting_step and not crack.is_gauges(each))
        answer.fall = max(
            (ticks(each.start) for each in jumps if each.size < 0 and (not fixed or each.start > max(fixed))),
            default=None,
        )


def _add_measured(answer: CrackAnswer, crack: Crack) -> None:
    """The latest width that was measured by hand, where the gauge does not bear it out."""
    work = next((each for each in reversed(crack.works) if each.width is not None or each.what == REPAIRED), None)
    if not work or work.what != MEASURED or work.width is None:
        return
    row = crack.beside(work)
    gauge = float(crack.width[row]) if len(crack.times) and crack.width_known[row] else None
    is_over = work.width > answer.allowable and not answer.is_over
    if gauge is None or abs(work.width - gauge) > _DISAGREE or is_over:
        read = None if gauge is None else {"gauge": gauge, "read": ticks(crack.times[row])}
        answer.measured = {"at": ticks(work.span.start), "width": work.width, **(read or {})}
    elif answer.last_move and ticks(work.span.start) > answer.last_move["end"]:
        answer.last_move["is_new"] = False


def add_moves(answer: CrackAnswer, net: Net, events: Sequence[Event]) -> None:
    _add_last_move(answer, net.crack, events, net.millimetres)
    _add_fall(answer, net.crack, events)
    _add_measured(answer, net.crack)
