"""The events of a sensor that departs from its loads, from its seasons, or steadily from where it was."""

import numpy as np

from damqc_desktop.analysis.baseline import load_model
from damqc_desktop.analysis.baseline.expectation import Expectation, learning_end, teaching
from damqc_desktop.analysis.baseline.load_model import LoadModel, LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.movement import outside_band
from damqc_desktop.analysis.movement.drifts import drift_events
from damqc_desktop.analysis.movement.extremes import record_events
from damqc_desktop.analysis.movement.response import ResponseChange, response_change
from damqc_desktop.analysis.movement.steps_against_loads import sized_by
from damqc_desktop.analysis.movement.trend import steady_trend
from damqc_desktop.analysis.series import Series, Step, levelled
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import RESPONSE_RULE, Event
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import WHOLE_YEAR, YEAR_DAYS, Period, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned, daily_means

_FEW_STEPS = 3
_SAME_ONSET_DAYS = 30


def _lasting(values: np.ndarray, steps: list[Step]) -> list[Step]:
    """None of them, where they are many and ebb away, as after rain: without those, the record would seem to sink."""
    if sum(step.is_jump for step in steps) <= _FEW_STEPS:
        return steps
    spreads = [np.nanstd(robust.thinned(each, 2000)) for each in (levelled(values, steps), values)]
    return steps if spreads[0] < spreads[1] else []


def _later_steps(days: np.ndarray, residuals: np.ndarray, steps: list[Step], until: float) -> list[Step]:
    """A step has its own event. Left in, it would hold the residuals outside the band and hide what comes next."""
    return _lasting(residuals, sized_by(residuals, [step for step in steps if days[step.start] > until]))


def _bands(residuals: np.ndarray, steps: list[Step], band: float) -> np.ndarray:
    """A leak that has begun is noisier than the weir was, and its new level is known no better than that."""
    bands = np.full(len(residuals), band)
    for step in steps:
        after = residuals[step.end : step.end + 100]
        if len(moves := np.diff(after[~np.isnan(after)])) >= 4:
            bands[step.start :] = max(band, 2.5 * robust.robust_sd(moves))
    return bands


def _has_only_slowed(drift: Event, model: LoadModel) -> bool:
    """Settlement dies away, so a model that carries it on runs ahead of it."""
    first, last = model.ageing(to_days(np.array([drift.start, drift.end])))
    return bool(drift.size * (last - first) < 0 and abs(drift.size) < abs(last - first))


def _response_event(
    series: Series, times: np.ndarray, expected: np.ndarray, steps: list[Step], change: ResponseChange
) -> Event:
    """A jump at about its onset is part of it, and dates it better than any fit."""
    jumps = [step for step in steps if abs(series.days[step.start] - change.onset) <= _SAME_ONSET_DAYS][:1]
    start = times[jumps[0].start if jumps else min(int(series.days.searchsorted(change.onset)), len(times) - 1)]
    effect = change.at(series.days, expected) + sum(step.size for step in jumps)
    size = float(np.nanmax(np.abs(effect[times >= start])) * np.sign(change.gain))
    reason = message("response", start=ticks(start), factor=1 + change.gain, size=size, unit=series.unit)
    return Event("behaviour", start, times[-1], size, 10 * abs(change.gain), reason, False, rule=RESPONSE_RULE)


def _against_model(
    series: Series, times: np.ndarray, rows: np.ndarray, steps: list[Step], expectation: Expectation, newest: np.ndarray
) -> list[Event]:
    model, expected = expectation.model, robust.picked(expectation.values, rows)
    assert model
    residuals = series.values - expected
    later = _later_steps(series.days, residuals, steps, model.until)
    basis, bands = message("basis.loads_steps" if later else "basis.loads"), _bands(residuals, later, model.band)
    unseen, slow_band, changed = slice(series.days.searchsorted(model.until, "right"), None), model.slow_band, []
    if change := response_change(series.days[unseen], levelled(residuals, later)[unseen], expected[unseen], model.band):
        changed = [_response_event(series, times, expected, later, change)]
        # From here on the sensor is judged by its new response, whose errors have grown with it.
        expected = expected + change.at(series.days, expected)
        residuals, basis, wider = series.values - expected, message("basis.response"), max(1, abs(1 + change.gain))
        bands, slow_band = np.where(series.days >= change.onset, wider * bands, bands), wider * slow_band
    drifts = drift_events(times[unseen], levelled(residuals, later)[unseen], slow_band, series.unit, basis)
    # Readings too new to judge can end a run, though they cannot make one.
    residuals[len(residuals) - len(newest) :] = newest - expected[len(residuals) - len(newest) :]
    known = np.flatnonzero(~np.isnan(residuals[unseen]))
    columns = times, levelled(residuals, later), bands, robust.picked(model.terms.extrapolated, rows)
    when, offsets, bands, extrapolated = (robust.picked(each[unseen], known) for each in columns)
    runs = outside_band.runs_outside(when, offsets, bands, extrapolated, series.unit, basis)
    runs = [run for run in runs if run.start <= times[len(times) - len(newest) - 1]]
    for drift in drifts:  # runs that are the drift itself are not reported twice
        beyond = 2 * abs(drift.size) + model.band
        runs = [run for run in runs if run.end < drift.start or run.size * drift.size < 0 or abs(run.size) > beyond]
    return [*changed, *(drift for drift in drifts if not _has_only_slowed(drift, model)), *runs]


def _against_seasons(
    series: Series, times: np.ndarray, steps: list[Step], baseline: Baseline, settings: LoadSettings
) -> list[Event] | None:
    """With no loads to go by, a sensor is set against its own earlier years. None where they are too few."""
    clock = series.days
    days, means = daily_means(clock, levelled(series.values, steps))
    if len(days) > 2000:  # the seasons need no more
        days, means = binned(days, means, 7)[2:]
    if not len(days):
        return None
    until = learning_end(days, baseline, settings)
    if until - days[0] < 2 * YEAR_DAYS - 14:
        return None
    if until >= days[-1]:
        return []
    try:
        model = load_model.fit(days, teaching(days, means, baseline), Loads({}), until, False)
    except NotEvaluated:
        return None
    earlier = [step for step in steps if clock[step.start] <= until]
    residuals = levelled(series.values, earlier) - np.interp(clock, days, model.expected())
    later, unseen = _later_steps(clock, residuals, steps, until), slice(clock.searchsorted(until), None)
    basis, band = message("basis.seasons_steps" if later else "basis.seasons"), load_model.WEATHER * model.slow_band
    band = max(band, _bands(residuals, later, band)[-1])
    drifts = drift_events(times[unseen], levelled(residuals, later)[unseen], band, series.unit, basis)
    changes = [outside_band.change_event(times, each, series.unit, message("basis.seasons")) for each in model.changes]
    return changes + [drift for drift in drifts if not _has_only_slowed(drift, model)]


def _is_a_step(change: Event, times: np.ndarray, steps: list[Step]) -> bool:
    """Whether sudden steps, which have events of their own, make up most of a change."""
    rows = Period(change.start, change.end).rows(times)
    inside = [step for step in steps if not step.gradual and step.end >= rows.start and step.start <= rows.stop]
    sizes = [step.size for step in inside] if change.returned else [sum(step.size for step in inside if step.lasting)]
    return any(size / change.size > 0.6 for size in sizes)


def _beyond_all_before(
    series: Series,
    times: np.ndarray,
    rows: np.ndarray,
    steps: list[Step],
    expectation: Expectation,
    told: list[Event],
    newest: np.ndarray,
) -> list[Event]:
    """New extremes that neither the loads nor the other events account for."""
    found, judged = [], len(series) - len(newest)
    values = np.append(series.values[:judged], newest) if len(newest) else series.values
    for event, span in record_events(times, series.days, values, series.resolution, series.unit, expectation.is_useful):
        sizes = [step.size for step in steps if step.end >= span.start and step.start <= span.stop]
        sizes += [
            np.copysign(each.size, event.size) if each.rule == RESPONSE_RULE else each.size
            for each in told
            if each.end >= event.start and each.start <= event.end
        ]
        if expectation.is_useful:
            expected = expectation.from_loads(rows)[span]
            sizes += list(np.diff(expected[list(ends)]) if (ends := robust.known_ends(expected)) else ())
        if sum(max(size / event.size, 0) for size in sizes) < 0.7 and event.start <= times[judged - 1]:
            found.append(event)
    return found


def departure_events(
    series: Series,
    times: np.ndarray,
    rows: np.ndarray,
    steps: list[Step],
    expectation: Expectation,
    baseline: Baseline,
    settings: LoadSettings,
    newest: np.ndarray,
) -> tuple[list[Event], Message | None]:
    """The events, and what could not be checked.

    For the expectation's `rows`. The series' values are NaN where flagged or rejected, as its `newest` ones are."""
    if settings.load_model == "none":
        return [], None
    values, ageing, unchecked = series.values, None, expectation.unchecked
    if expectation.is_useful and (model := expectation.model):
        changes = [
            outside_band.change_event(times, each, series.unit, message("basis.loads")) for each in model.changes
        ]
        events = [change for change in changes if not _is_a_step(change, times, steps)]
        if expectation.may_raise_events:
            events += _against_model(series, times, rows, steps, expectation, newest)
        if model.years_seen >= 2 * WHOLE_YEAR:  # with less, ageing cannot be told from the loads
            values, ageing = values - expectation.from_loads(rows), model.ageing
        lasting = _lasting(values, steps)
    else:
        lasting = _lasting(values, steps)
        seasonal = _against_seasons(series, times, lasting, baseline, settings)
        events, unchecked = seasonal or [], unchecked or (message("unchecked.seasons") if seasonal is None else None)
    trend = steady_trend(times, series.days, levelled(values, lasting), series.unit, ageing)
    events += _beyond_all_before(series, times, rows, steps, expectation, events, newest)
    told = [event.size for event in events if event.kind == "drift"]
    told += [step.size for step in steps if step.gradual and step.lasting]
    return [*events, trend] if trend and sum(told) / trend.size < 0.5 else events, unchecked


def with_later_ones(events: list[Event], by_fewer_loads: list[Event], since: np.datetime64) -> list[Event]:
    """Adds what a poorer model finds after `since`. It overrules the full one before then only by a wide margin."""
    later = [
        each
        for each in by_fewer_loads
        if each.rule != "trend" and each.end > since and (each.start > since or each.score > load_model.WEATHER)
    ]
    carried_on = {(each.kind, each.size > 0) for each in later if each.start <= since}
    return [each for each in events if each.end < since or (each.kind, each.size > 0) not in carried_on] + later
