"""The analysis of one sensor, as the window, the command and the library all run it."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from damqc_desktop.analysis import grouping
from damqc_desktop.analysis.baseline.expectation import Expectation, expect
from damqc_desktop.analysis.baseline.load_model import LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.limits import limit_events
from damqc_desktop.analysis.movement.departures import departure_events, with_later_ones
from damqc_desktop.analysis.movement.spike_or_step import SETTLING, Shapes
from damqc_desktop.analysis.movement.steps import pair_off, survey
from damqc_desktop.analysis.movement.steps_against_loads import add_unexplained, clear_explained
from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.series import Series, levels
from damqc_desktop.analysis.settings import GeneralSettings
from damqc_desktop.model import words
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag, is_flagged, worst
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import AMBIENT_KINDS, ROLES
from damqc_desktop.model.records import Limit
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import Period, show_date, to_days
from damqc_desktop.numerics import robust

_HIGHEST_SCORE = 1e9  # on a record with no scatter at all, a score has no bound


def _guarded(detector: Detector, series: Series, shapes: Shapes, settings: Any, job: Job) -> Detection:
    """Runs a detector so that it can neither flag a movement nor smooth one away."""
    taken_out = levels(shapes.steps, len(series))
    series = replace(series, spike_flags=shapes.flags, spike_scores=shapes.scores)
    if taken_out is not None:
        series = replace(series, values=series.values - taken_out)
    detection = detector.detect(series, settings, job)
    if taken_out is not None:
        detection.denoised = detection.denoised + taken_out
    detection.flags = np.where(shapes.moving & (shapes.flags == Flag.GOOD), np.uint8(Flag.GOOD), detection.flags)
    # Failing a reading drops it from the cleaned record, so the survey must agree that it is a spike.
    doubtful = shapes.flags == Flag.GOOD
    doubtful[-SETTLING:] = True
    # A curve can follow its last reading anywhere, and a jump there may be the start of a movement.
    detection.flags[-SETTLING:] = worst(detection.flags[-SETTLING:], shapes.flags[-SETTLING:])
    detection.scores[-SETTLING:] = np.maximum(detection.scores[-SETTLING:], shapes.scores[-SETTLING:])
    detection.flags[doubtful & (detection.flags == Flag.FAIL)] = Flag.SUSPECT
    return detection


def _check_evaluable(series: Series, detector: Detector) -> None:
    if len(series) < detector.least_readings:
        raise NotEvaluated(
            f"{words.count(len(series), 'usable reading')}, where {detector.label} needs {detector.least_readings}"
        )
    if series.values.min() == series.values.max():
        raise NotEvaluated(f"every reading is {words.reading(series.values[0], series.unit)}")
    if series.days[0] == series.days[-1]:
        raise NotEvaluated("every reading has the same time")


def with_digests(events: list[Event], sensor: Sensor, loads: Loads | None = None) -> list[Event]:
    """In time order, each with the digest of its readings and whether the loads moved at the time."""
    finished, events = [], sorted(events, key=lambda event: event.start)
    starts = sensor.times.searchsorted(np.array([event.start for event in events], sensor.times.dtype)).tolist()
    stops = sensor.times.searchsorted(np.array([event.end for event in events], sensor.times.dtype), "right").tolist()
    for event, start, stop in zip(events, starts, stops, strict=True):
        moved = None
        if loads and event.kind not in ("gap", "stuck", "range"):
            moved = loads.moved(to_days(sensor.times[max(start - 1, 0)]), to_days(event.end))
        finished.append(
            replace(
                event,
                score=min(event.score, _HIGHEST_SCORE),
                loads_moved=moved,
                digest=zlib.crc32(sensor.raw[start:stop].tobytes()),
            )
        )
    return finished


def load_readings(role: str, sensor: Sensor) -> Sensor:
    """A load with its faults set to NaN, so that they do not echo in every sensor's expected values."""
    result = analyse_with(sensor, {"load_model": "none"}, Job())
    bad = is_flagged(result.flags) if role in ("level", "tailwater") else result.flags == Flag.FAIL
    for event in result.events:
        if event.kind == "stuck" or event.returned is None:  # a reservoir may be held; a new jump may be real
            rows = Period(event.start, event.end).rows(sensor.times)
            bad[rows] &= result.flags[rows] == Flag.FAIL
    return replace(sensor, values=np.where(bad, np.nan, sensor.values))


def _with_the_loads_left(
    depart: Callable[[Expectation], list[Event]],
    expect: Callable[..., Expectation],
    expectation: Expectation,
    loads: Loads | None,
    times: np.ndarray,
) -> tuple[list[Event], str]:
    """The departures up to the last of `times`, and what could not be checked.

    A dead rain gauge must not blind every sensor, so from its last reading the other loads take over."""
    events, expected = depart(expectation), expectation.values[: len(times)]
    if not (loads and expectation.is_useful and np.isnan(expected[-1])):
        return events, expectation.unchecked
    silent, since = loads.silent_at(to_days(times[-1])), times[(robust.known_ends(expected) or (0, 0))[1]]
    events = with_later_ones(events, depart(expect(loads.without(silent))), since)
    return events, f"there is no {words.listed([ROLES[role].lower() for role in silent])} after {show_date(since)}"


def analyse_with(
    sensor: Sensor,
    chosen: Mapping[str, Any],
    job: Job,
    loads: Loads | None = None,
    limits: Sequence[Limit] = (),
    rejected: np.ndarray | None = None,
) -> Result:
    """`rejected` marks readings that a reviewer threw out: they keep their flags, but teach no model."""
    general = build(GeneralSettings, chosen)
    detector = DETECTORS[general.method]
    days = to_days(sensor.times)
    screening = screen(sensor, days)
    result = Result.blank(screening.flags)
    result.method = general.method
    events = screening.events + limit_events(sensor, limits)
    rows = np.flatnonzero(screening.flags == Flag.NOT_EVALUATED)
    values, times = robust.picked(sensor.values, rows), robust.picked(sensor.times, rows)
    series = Series(
        robust.picked(days, rows),
        values,
        general.resolution or robust.resolution(values),
        sensor.unit,
        sensor.kind,
        general.resolution,
    )
    try:
        if sensor.kind == "rain":
            result.flags[rows] = Flag.GOOD
            raise NotEvaluated("rain comes in spikes, so only its range and its gaps are checked")
        _check_evaluable(series, detector)
        untrusted = screening.flags != Flag.NOT_EVALUATED
        trusted = robust.blanked(sensor.values, untrusted if rejected is None else untrusted | rejected)
        modelled = LoadSettings(load_model="none") if sensor.kind in AMBIENT_KINDS else build(LoadSettings, chosen)
        expect_by = partial(expect, days, trusted, settings=modelled, unit=sensor.unit)
        expectation = expect_by(loads)
        result.model_note = expectation.note
        if model := expectation.model:
            result.expected, result.band, result.extrapolated = expectation.values, model.band, model.terms.extrapolated

        settings: Any = build(detector.settings, chosen)
        if general.published and detector.from_paper:
            steps, detection = [], detector.detect(series, settings, job)
        else:
            shapes = survey(series, general.sensitivity, job)
            if expectation.is_useful:
                from_loads = expectation.from_loads(rows)
                clear_explained(values, from_loads, shapes)
                add_unexplained(series.days, values, from_loads, result.band, shapes)
            steps, detection = shapes.steps, _guarded(detector, series, shapes, settings, job)
        judged = rows if len(rows) < len(sensor) else slice(None)
        result.flags[judged], result.denoised[judged] = detection.flags, detection.denoised
        result.pattern, result.evidence = detection.pattern, detection.evidence
        events += grouping.spike_events(series, times, detection)
        events += [grouping.step_event(series, times, step) for step in pair_off(steps)]
        sound = replace(series, values=robust.blanked(trusted[judged], is_flagged(detection.flags)))
        newest = trusted[judged][len(rows) - int(is_flagged(detection.flags[::-1][:SETTLING]).argmin()) :]
        depart = partial(departure_events, sound, times, rows, steps, settings=modelled, newest=newest)
        slow, result.unchecked = _with_the_loads_left(
            depart, expect_by, expectation, loads, sensor.times[: rows[-1] + 1]
        )
        events = grouping.without_repeats(events, slow) + slow
    except NotEvaluated as cause:
        result.note = f"Not evaluated: {cause}."
    result.events = with_digests(grouping.in_spells(events, sensor), sensor, loads)
    return result
