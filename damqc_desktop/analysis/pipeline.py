"""The analysis of one sensor, as the window, the command and the library all run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from damqc_desktop.analysis import grouping, observed
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.limits import limit_events
from damqc_desktop.analysis.movement.against_baseline import BaselinePeriod, Judged, baseline_periods
from damqc_desktop.analysis.movement.expectation import LoadSettings
from damqc_desktop.analysis.outliers.auto import AUTO, SPIKES_ALONE
from damqc_desktop.analysis.outliers.guard import check_evaluable, guarded
from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.series import Series
from damqc_desktop.analysis.settings import GeneralSettings
from damqc_desktop.analysis.spikes.against_loads import clear_explained
from damqc_desktop.analysis.spikes.cycles import outlasts_the_day
from damqc_desktop.analysis.spikes.spike_or_step import Shapes
from damqc_desktop.analysis.spikes.steps import find_steps, pair_off, step_event
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import AMBIENT_KINDS, smallest_movement
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Limit
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import ticks, to_days
from damqc_desktop.model.visits import Work
from damqc_desktop.numerics import robust


@dataclass(frozen=True)
class Context:
    """What a project knows of a sensor besides its readings and settings."""

    loads: Loads | None = None
    limits: Sequence[Limit] = ()
    rejected: np.ndarray | None = None  # such readings keep their flags, but teach no model and cross no limit
    baselines: Sequence[Baseline] = (Baseline(),)
    withheld: np.ndarray | None = None  # a derived sensor's values from failed readings; checked against limits alone
    can_move: bool = True  # False for a load, and for a channel that only repeats another
    thermometer: Sensor | None = None  # the gauge's own
    keeps_house: bool = False  # a battery, or a gauge's own thermometer
    with_curves: bool = True  # False leaves out the denoised and expected values, where nothing else rests on them
    kept: np.ndarray | None = None  # for a crack: the readings that a reviewer has vouched for
    works: Sequence[Work] = ()  # and what was done to it or its gauge


def _series(sensor: Sensor, days: np.ndarray, rows: np.ndarray, general: GeneralSettings) -> Series:
    values = robust.picked(sensor.values, rows)
    resolution = general.resolution or robust.resolution(values)
    return Series(robust.picked(days, rows), values, resolution, sensor.unit, sensor.kind, general.resolution)


def _periods(
    sensor: Sensor,
    days: np.ndarray,
    rows: np.ndarray,
    series: Series,
    shapes: Shapes,
    chosen: Mapping[str, Any],
    context: Context,
) -> list[BaselinePeriod]:
    rejected = np.zeros(len(sensor), bool) if context.rejected is None else context.rejected
    judged = Judged(sensor.times, days, sensor.values, rows, rejected, series, shapes, shapes.moving.copy())
    loads = None if sensor.kind in AMBIENT_KINDS else context.loads
    return baseline_periods(judged, context.baselines, loads, build(LoadSettings, chosen))


def newest_period(sensor: Sensor, chosen: Mapping[str, Any], context: Context, job: Job) -> BaselinePeriod | None:
    """As a run sets it up, for the views of its model."""
    days, general = to_days(sensor.times), build(GeneralSettings, chosen)
    rows = np.flatnonzero(screen(sensor, days, context.thermometer).flags == Flag.NOT_EVALUATED)
    try:
        check_evaluable(series := _series(sensor, days, rows, general), AUTO)
    except NotEvaluated:
        return None
    return _periods(sensor, days, rows, series, find_steps(series, general.sensitivity, job), chosen, context)[-1]


def _set_against_loads(periods: list[BaselinePeriod], series: Series, shapes: Shapes, result: Result) -> None:
    """Enters the expected values, and clears the spikes and steps that they share."""
    from_loads = np.full(len(series), np.nan)
    for period in periods:
        if period is not periods[0]:
            result.earlier_bands.append((ticks(period.times[0]), result.band))
        expectation = period.expectation
        result.about_model, result.band = period.note, expectation.band if expectation else np.nan
        if expectation:
            result.expected[period.rows] = expectation.values
            result.extrapolated[period.rows] = expectation.terms.extrapolated
            if expectation.is_useful:
                from_loads[period.part] = robust.picked(expectation.from_loads, period.own)
    if not np.isnan(from_loads).all():
        clear_explained(series.values, from_loads, shapes)


def _judge(
    sensor: Sensor, days: np.ndarray, chosen: Mapping[str, Any], context: Context, result: Result, job: Job
) -> tuple[list[Event], list[BaselinePeriod]]:
    """Flags the readings that passed the screening, and returns their spikes and movement."""
    general = build(GeneralSettings, chosen)
    detector, rows = DETECTORS[general.method], np.flatnonzero(result.flags == Flag.NOT_EVALUATED)
    if sensor.kind == "rain":
        result.flags[rows] = Flag.GOOD
        raise NotEvaluated(message("why.rain"))
    series, times = _series(sensor, days, rows, general), robust.picked(sensor.times, rows)
    check_evaluable(series, detector)

    settings: Any = build(detector.settings, chosen)
    shapes = find_steps(series, general.sensitivity, job)
    periods = _periods(sensor, days, rows, series, shapes, chosen, context)
    if context.with_curves or shapes.steps or (shapes.flags != Flag.GOOD).any():
        _set_against_loads(periods, series, shapes, result)
    detector = SPIKES_ALONE if detector is AUTO and not context.with_curves else detector
    as_published = general.published and detector.from_paper
    detection = (
        detector.detect(series, settings, job) if as_published else guarded(detector, series, shapes, settings, job)
    )

    if context.loads and not as_published and (failed := np.flatnonzero(detection.flags == Flag.FAIL)).size:
        detection.flags[failed[context.loads.jumped(series.days[failed])]] = Flag.SUSPECT

    events = []
    if context.can_move and sensor.kind not in AMBIENT_KINDS:
        smallest = general.smallest_movement or smallest_movement(sensor.kind, sensor.unit)
        # As published, a method's flags are its own.
        marks = [each.copy() if as_published else each for each in (detection.flags, detection.scores)]
        too_new = np.flatnonzero(detection.flags == Flag.SUSPECT)
        events = [
            event for period in periods for event in period.movement(marks[0], marks[1], smallest, general.sensitivity)
        ]
        carried_on = too_new[detection.flags[too_new] == Flag.GOOD]
        detection.denoised[carried_on] = series.values[carried_on]
        result.why_unchecked = periods[-1].unchecked
    elif sensor.kind in AMBIENT_KINDS:
        result.steps = [ticks(times[step.start]) for step in shapes.steps]
        lasting = (
            step
            for step in pair_off(shapes.steps)
            if step.lasting and not context.keeps_house and outlasts_the_day(series, step)
        )
        events = [step_event(series.days, times, step, series.unit) for step in lasting]  # faults, and not movement
    judged = rows if len(rows) < len(sensor) else slice(None)
    result.flags[judged], result.denoised[judged] = detection.flags, detection.denoised
    result.pattern, result.evidence, result.flags_from = detection.pattern, detection.evidence, detection.flags_from
    spikes = {(event.start, event.end): event for event in grouping.spike_events(series, times, detection)}
    # The model knows better than the neighbours how far off its own spikes are.
    spikes |= {
        (each.start, each.end): each
        for each in events
        if each.kind == "spike" and (as_published or (each.start, each.end) in spikes)
    }
    return [*spikes.values(), *(event for event in events if event.kind != "spike")], periods


def analyse_with(sensor: Sensor, chosen: Mapping[str, Any], job: Job, context: Context | None = None) -> Result:
    return result_and_periods(sensor, chosen, job, context or Context())[0]


def result_and_periods(
    sensor: Sensor, chosen: Mapping[str, Any], job: Job, context: Context
) -> tuple[Result, list[BaselinePeriod]]:
    """The periods hold the model, for an analysis that goes on from it."""
    days, periods = to_days(sensor.times), list[BaselinePeriod]()
    screening = screen(sensor, days, context.thermometer)
    result, events = Result.blank(screening.flags), screening.events
    result.method = build(GeneralSettings, chosen).method
    try:
        found, periods = _judge(sensor, days, chosen, context, result, job)
        events = events + found
    except NotEvaluated as refusal:
        result.why_not_evaluated = message("not_evaluated", cause=refusal.cause)
    if any(event.message["code"] == "follows_thermometer" for event in events):
        result.why_unchecked = message("unchecked.thermometer")
    events = grouping.in_spells(events, sensor)
    rejected = np.zeros(len(sensor), bool) if context.rejected is None else context.rejected
    if context.can_move and sensor.kind not in AMBIENT_KINDS:
        events = events + observed.changes_of_state(sensor, days, rejected)
    if context.limits:
        absent, faulty = np.isnan(sensor.values), grouping.faulty_readings(sensor, result.flags, events)
        values = sensor.values if context.withheld is None else np.where(absent, context.withheld, sensor.values)
        faults = np.select([absent, faulty], [Flag.FAIL, result.flags], Flag.GOOD)
        events = events + limit_events(sensor.times, values, sensor.unit, context.limits, rejected, faults)
    events = observed.saying_bounds(sensor, events) + observed.unreadable_spells(sensor, days)
    observed.mark_inexact(sensor, result.flags)
    result.events = grouping.with_digests(events, sensor, context.loads)
    return result, periods
