"""The analysis of one crack gauge: that of any sensor, then the real-time rules and the plain answer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.analysis import grouping
from damqc_desktop.analysis.cracks import moves, rules
from damqc_desktop.analysis.cracks.answer import answer_for
from damqc_desktop.analysis.cracks.crack import Crack, crack_of, resolution_of
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.analysis.pipeline import Context, result_and_periods
from damqc_desktop.model.crack_answer import CrackAnswer
from damqc_desktop.model.crack_settings import CrackSettings, millimetres_in
from damqc_desktop.model.events import FAULT_KINDS, Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.observations import BOUND, DOUBTED
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import Period, to_days
from damqc_desktop.model.units import stated_unit
from damqc_desktop.model.visits import GAUGE_REPLACED
from damqc_desktop.numerics import schedule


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


def _as_one_gauge(sensor: Sensor, settings: CrackSettings, resolution: float, context: Context) -> np.ndarray:
    """What to take off each reading, so that the model runs on through a change of gauge."""
    millimetres = millimetres_in(sensor.unit, sensor.channel, settings)
    if not millimetres or not any(each.what == GAUGE_REPLACED for each in context.works):
        return np.zeros(1)
    crack = crack_of(
        sensor, replace(settings, preset="default"), resolution, np.isnan(sensor.values), works=context.works
    )
    steps = np.append(0, crack.steps_made([GAUGE_REPLACED]))
    return steps[crack.rows.searchsorted(np.arange(len(sensor)), "right")] / millimetres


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
    taken_off = _as_one_gauge(sensor, settings, chosen["resolution"], context)
    result, periods = result_and_periods(
        replace(sensor, values=sensor.values - taken_off) if taken_off.any() else sensor, chosen, job, context
    )
    result.denoised, result.expected = result.denoised + taken_off, result.expected + taken_off
    millimetres = millimetres_in(sensor.unit, sensor.channel, settings)
    crack = ruled = sound_crack(sensor, result, {**chosen, "preset": "default"}, context)
    net = ruled_net = Net(crack, periods, millimetres or 1.0)
    if not millimetres:
        result.crack = CrackAnswer(fault=message("crack.unknown_unit", unit=stated_unit(sensor.unit, sensor.channel)))
        return Analysed(result, crack, net)
    if settings.published:
        ruled_net = Net(ruled := sound_crack(sensor, result, chosen, context), periods, millimetres)
    events = [*result.events, *_typing_errors(sensor, result, crack, context)]
    events = moves.told_once(events, rules.jump_events(ruled, ruled_net), crack)
    events = moves.without_changes_of_pace(events, net) + rules.limit_events(ruled, ruled_net)
    answer = result.crack = answer_for(crack, net, since := context.baselines[-1].since, events)
    events = moves.with_its_growth(events, answer, net, since)
    moves.add_moves(answer, net, events)
    answer.fault = _fault(sensor, result, crack, context.rejected)
    result.events = grouping.with_digests(events, sensor, context.loads)
    return Analysed(result, ruled, ruled_net)
