"""The analysis of one sensor, as the window, the command and the library all run it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis import grouping
from damqc_desktop.analysis.baseline.load_model import LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.limits import limit_events
from damqc_desktop.analysis.movement.against_baseline import BaselinePeriod, baseline_periods
from damqc_desktop.analysis.movement.steps import find_steps, pair_off
from damqc_desktop.analysis.outliers.guard import check_evaluable, guarded
from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.series import Series
from damqc_desktop.analysis.settings import GeneralSettings
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Limit
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import ticks, to_days
from damqc_desktop.numerics import robust


def _enter_expected(result: Result, periods: list[BaselinePeriod]) -> None:
    for period in periods:
        if period is not periods[0]:
            result.earlier_bands.append((ticks(period.times[0]), result.band))
        model = period.expectation.model
        result.about_model, result.band = period.expectation.note, model.band if model else np.nan
        if model:
            result.expected[period.rows] = period.expectation.values
            result.extrapolated[period.rows] = model.terms.extrapolated


def _judge(
    sensor: Sensor, days: np.ndarray, periods: list[BaselinePeriod], chosen: Mapping[str, Any], result: Result, job: Job
) -> list[Event]:
    """Flags the readings that passed the screening, and returns their spikes and movement."""
    general = build(GeneralSettings, chosen)
    detector, rows = DETECTORS[general.method], np.flatnonzero(result.flags == Flag.NOT_EVALUATED)
    if sensor.kind == "rain":
        result.flags[rows] = Flag.GOOD
        raise NotEvaluated(message("why.rain"))
    values, times = robust.picked(sensor.values, rows), robust.picked(sensor.times, rows)
    resolution = general.resolution or robust.resolution(values)
    series = Series(robust.picked(days, rows), values, resolution, sensor.unit, sensor.kind, general.resolution)
    check_evaluable(series, detector)
    _enter_expected(result, periods)

    settings: Any = build(detector.settings, chosen)
    if general.published and detector.from_paper:
        steps, detection = [], detector.detect(series, settings, job)
    else:
        shapes = find_steps(series, general.sensitivity, job)
        for period in periods:
            period.revise_steps(series, rows, shapes)
        steps, detection = shapes.steps, guarded(detector, series, shapes, settings, job)
    judged = rows if len(rows) < len(sensor) else slice(None)
    result.flags[judged], result.denoised[judged] = detection.flags, detection.denoised
    result.pattern, result.evidence = detection.pattern, detection.evidence

    events = grouping.spike_events(series, times, detection)
    accepted = rows.searchsorted([period.rows.start for period in periods[1:]])  # the jump to a new normal is no news
    news = [step for step in pair_off(steps) if not any(step.start <= row <= step.end for row in accepted)]
    events += [grouping.step_event(series, times, step) for step in news]
    for period in periods:
        slow, result.why_unchecked = period.departures(series, rows, is_flagged(detection.flags), steps)
        events = grouping.without_repeats(events, slow) + slow
    return events


def load_settings(sensor: Sensor, chosen: Mapping[str, Any]) -> LoadSettings:
    return LoadSettings(load_model="none") if sensor.kind in AMBIENT_KINDS else build(LoadSettings, chosen)


def analyse_with(
    sensor: Sensor,
    chosen: Mapping[str, Any],
    job: Job,
    loads: Loads | None = None,
    limits: Sequence[Limit] = (),
    rejected: np.ndarray | None = None,
    baselines: Sequence[Baseline] = (Baseline(),),
    withheld: np.ndarray | None = None,
) -> Result:
    """Readings that a reviewer has `rejected` keep their flags, but teach no model and cross no limit.

    A derived sensor's `withheld` values, which come from failed readings, are checked against its limits alone."""
    rejected = np.zeros(len(sensor), bool) if rejected is None else rejected
    days = to_days(sensor.times)
    screening = screen(sensor, days)
    result, events = Result.blank(screening.flags), screening.events
    result.method = build(GeneralSettings, chosen).method
    trusted = robust.blanked(sensor.values, (screening.flags != Flag.NOT_EVALUATED) | rejected)
    periods = baseline_periods(sensor, trusted, baselines, loads, load_settings(sensor, chosen))
    try:
        events = events + _judge(sensor, days, periods, chosen, result, job)
    except NotEvaluated as refusal:
        result.why_not_evaluated = message("not_evaluated", cause=refusal.cause)
    events = grouping.in_spells(events, sensor)
    if limits:
        absent, faulty = np.isnan(sensor.values), grouping.faulty_readings(sensor, result.flags, events)
        values = sensor.values if withheld is None else np.where(absent, withheld, sensor.values)
        faults = np.select([absent, faulty], [Flag.FAIL, result.flags], Flag.GOOD)
        events = events + limit_events(sensor.times, values, sensor.unit, limits, rejected, faults)
    result.events = grouping.with_digests(events, sensor, loads)
    return result
