"""The analysis of one crack gauge: that of any sensor, then the real-time rules and the plain answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.analysis import grouping
from damqc_desktop.analysis.cracks import rules
from damqc_desktop.analysis.cracks.answer import answer_for
from damqc_desktop.analysis.cracks.crack import Crack, crack_of, resolution_of
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.analysis.pipeline import Context, result_and_periods
from damqc_desktop.model.crack_advice import motion_message
from damqc_desktop.model.crack_answer import CLOSING, OPENING, CrackAnswer
from damqc_desktop.model.crack_settings import CrackSettings, millimetres_in
from damqc_desktop.model.events import DEPARTURE_KINDS, FAULT_KINDS, GROWTH_RULE, Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.observations import BOUND, DOUBTED
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import Period, from_ticks, to_days
from damqc_desktop.model.units import stated_unit
from damqc_desktop.model.visits import DECIDED, MEASURED
from damqc_desktop.numerics import schedule

_ONE_JUMP = np.timedelta64(3, "D")  # a movement that is over this soon is the jump that it holds


class Analysed(NamedTuple):
    result: Result
    crack: Crack  # as the rules saw it
    net: Net


def sound_crack(sensor: Sensor, result: Result, chosen: Mapping[str, Any], context: Context) -> Crack:
    """As published, the paper's own cleaning stands in for the search for spikes."""
    settings = build(CrackSettings, chosen)
    faulty = grouping.faulty_readings(sensor, result.flags, result.events)
    if sensor.observations:  # "over 0.5 mm" is no reason to pass over a reading
        faulty &= ~sensor.observations.meaning(BOUND, DOUBTED)
    for event in (each for each in result.events if each.kind in ("spike", "stuck") and settings.published):
        faulty[Period(event.start, event.end).rows(sensor.times)] = False
    faulty = faulty if context.rejected is None else faulty | context.rejected
    resolution = resolution_of(sensor, settings, chosen.get("resolution", 0.0))
    return crack_of(sensor, settings, resolution, faulty, context.kept, context.works)


def _typing_errors(sensor: Sensor, result: Result, crack: Crack, context: Context) -> list[Event]:
    """Among too few readings for the search for spikes, those that the crack has left out for jumping back."""
    unjudged = result.flags == Flag.NOT_EVALUATED
    unjudged[crack.rows] = False
    rows = np.flatnonzero(unjudged if context.rejected is None else unjudged & ~context.rejected)
    events = []
    for row in rows.tolist() if len(crack.rows) else ():
        size = sensor.values[row] - np.interp(row, crack.rows, sensor.values[crack.rows])
        reason = message("spike.one", size=size, unit=sensor.unit, newest=False)
        events.append(Event("spike", sensor.times[row], sensor.times[row], size, 1.0, reason, True))
        result.flags[row] = Flag.SUSPECT
    return events


def _told_once(events: Sequence[Event], jumps: Sequence[Event], crack: Crack) -> list[Event]:
    """Without the model's account of a jump that the rule tells, nor of work that was recorded."""
    works = [each.span for each in crack.works if each.what not in (MEASURED, DECIDED) and not crack.by_visit]

    def is_told(event: Event) -> bool:
        if event.kind not in DEPARTURE_KINDS and (event.kind != "spike" or event.returned is not None):
            return False
        is_brief = event.kind in ("shift", "spike") or event.end - event.start <= _ONE_JUMP
        spans = (*works, *(Period(each.start, each.end) for each in jumps))
        return bool(is_brief) and any(span.overlaps(event.start, event.end) for span in spans)

    return [*(each for each in events if not is_told(each)), *jumps]


def _with_its_growth(events: list[Event], answer: CrackAnswer, crack: Crack) -> list[Event]:
    """Opening or closing that goes on is one event, with the answer's own rate, unless it is speeding up."""
    if answer.motion not in (OPENING, CLOSING) or answer.rate is None or answer.since is None:
        return events
    since, rate = from_ticks(answer.since), answer.rate
    parts = [
        each for each in events if each.kind in ("drift", "acceleration") and each.end > since and each.size * rate > 0
    ]
    if any(each.kind == "acceleration" for each in parts):
        return events
    start = crack.times[min(int(crack.times.searchsorted(since)), len(crack.times) - 1)]
    reason = message("sentences", parts=[motion_message(answer), *[message("crack.young")] * answer.is_young])
    score = 1 + rate if rate > 0 else -rate / (1 - rate)
    growth = Event("crack", start, crack.times[-1], rate, score, reason, False, rule=GROWTH_RULE)
    # A drift that set in at an earlier rate is the same movement.
    return [
        replace(growth, start=min([start, *(each.start for each in parts)])),
        *(each for each in events if each not in parts),
    ]


def _fault(sensor: Sensor, result: Result, crack: Crack, rejected: np.ndarray | None) -> Message | None:
    """Where values still come, and none has been sound for as long as would make a silence."""
    days = to_days(sensor.times[~np.isnan(sensor.values)])
    if not len(days) or (
        len(crack.days) and not schedule.is_overdue(days[-1] - crack.days[-1], schedule.latest_step(days))
    ):
        return None
    faults = [each for each in result.events if each.kind in FAULT_KINDS and each.kind != "spike"]
    is_rejected = rejected is not None and rejected[~np.isnan(sensor.values)][-1]
    return (
        max(faults, key=lambda each: (each.end, each.score)).message
        if faults and not is_rejected
        else message("crack.no_sound_reading")
    )


def analyse_crack(sensor: Sensor, chosen: Mapping[str, Any], job: Job, context: Context) -> Analysed:
    settings = build(CrackSettings, chosen)
    chosen = {**chosen, "resolution": resolution_of(sensor, settings, chosen.get("resolution", 0.0))}
    result, periods = result_and_periods(sensor, chosen, job, context)
    millimetres = millimetres_in(sensor.unit, sensor.channel, settings)
    crack = ruled = sound_crack(sensor, result, {**chosen, "preset": "default"}, context)
    net = ruled_net = Net(crack, periods, millimetres or 1.0)
    if not millimetres:
        result.crack = CrackAnswer(fault=message("crack.unknown_unit", unit=stated_unit(sensor.unit, sensor.channel)))
        return Analysed(result, crack, net)
    if settings.published:
        ruled_net = Net(ruled := sound_crack(sensor, result, chosen, context), periods, millimetres)
    events = [*result.events, *_typing_errors(sensor, result, crack, context)]
    events = _told_once(events, rules.jump_events(ruled, ruled_net), crack) + rules.limit_events(ruled, ruled_net)
    result.crack = answer_for(crack, net, context.baselines[-1].since, events)
    result.crack.fault = _fault(sensor, result, crack, context.rejected)
    result.events = grouping.with_digests(_with_its_growth(events, result.crack, crack), sensor, context.loads)
    return Analysed(result, ruled, ruled_net)
