"""Sets a sensor against its loads: clears what they explain, and reports what they do not."""

from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.behaviour import departures, load_model
from damqc_desktop.behaviour.changes import offsets
from damqc_desktop.behaviour.load_model import LoadModel, LoadSettings
from damqc_desktop.behaviour.loads import Loads
from damqc_desktop.detectors.base import Series, Step, levelled
from damqc_desktop.detectors.shapes import Shapes
from damqc_desktop.model import words
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import DAY, YEAR_DAYS, Period, from_ticks, show_date
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned, daily_means
from damqc_desktop.numerics.memo import Memo

_USEFUL = 0.3  # of the variance, on readings that the model had not seen
_WHOLE_YEAR = 0.95
_EXPLAINED = 0.6  # of a jump, which the loads must account for


@dataclass(frozen=True)
class Expectation:
    model: LoadModel | None
    values: np.ndarray
    note: str

    @property
    def is_useful(self) -> bool:
        return self.model is not None and self.model.explained >= _USEFUL

    def from_loads(self, rows: np.ndarray) -> np.ndarray:
        """The expected values without the changes that the model was told of, which the loads do not explain."""
        values = robust.picked(self.values, rows)
        if self.model and self.model.changes:
            return values - offsets(robust.picked(self.model.terms.days, rows), self.model.changes)
        return values


def _years_seen(model: LoadModel) -> float:
    return (model.terms.end - model.terms.start) / YEAR_DAYS


def _may_raise_events(model: LoadModel, settings: LoadSettings) -> bool:
    """With less than a year it errs in the seasons to come, unless the engineer vouches for its period."""
    return _years_seen(model) >= _WHOLE_YEAR or bool(settings.fit_until)


def expect(
    days: np.ndarray, values: np.ndarray, loads: Loads | None, settings: LoadSettings, unit: str, memo: Memo
) -> Expectation:
    """`values` is NaN where a reading must not teach the model."""
    ends = robust.known_ends(values)
    try:
        if not loads or settings.load_model == "none" or not ends:
            return Expectation(None, np.full(len(days), np.nan), "")
        until = load_model.reference_end(days[ends[0]], days[ends[1]], settings.fit_until)
        model = load_model.fit(days, values, loads, until, settings.load_model == "hst", memo)
        if not model.terms.loads:
            raise NotEvaluated("the loads cover too little of this sensor's reference period")
    except NotEvaluated as cause:
        return Expectation(None, np.full(len(days), np.nan), f"There is no load model: {cause}.")
    note = (
        f"Fitted to {show_date(from_ticks(min(until, days[ends[1]]) * DAY))}, the model explains "
        f"{np.floor(100 * max(model.explained, 0)):.0f}% of the variance of readings that it had not seen"
        f"{'' if model.explained >= _USEFUL else ', too little to be used'}. "
        f"The band is ±{words.amount(model.band, unit)}."
    )
    if model.changes:
        note += f" It allows for {words.count(len(model.changes), 'movement')} in that period."
    if not _may_raise_events(model, settings):
        note += " It has not seen a whole year, so leaving the band raises no event until a date to fit until is set."
    return Expectation(model, model.expected(memo), note)


def clear_explained(values: np.ndarray, expected: np.ndarray, shapes: Shapes) -> None:
    """Unflags spikes, and drops steps, that the expected values share."""
    last = len(values) - 1
    for start, stop in zip(*robust.runs(shapes.flags != Flag.GOOD), strict=True):
        beside = [row for row in (start - 1, stop) if 0 <= row <= last]
        seen, foreseen = (series[start:stop].mean() - series[beside].mean() for series in (values, expected))
        if abs(seen - foreseen) < (1 - _EXPLAINED) * abs(seen):
            shapes.flags[start:stop], shapes.scores[start:stop], shapes.moving[start:stop] = Flag.GOOD, 0, True

    def explained(step: Step) -> bool:
        rows = [step.start - 1, step.end]
        seen, foreseen = (float(np.diff(series[rows])[0]) for series in (values, expected))
        if step.lasting and abs(seen - foreseen) < (1 - _EXPLAINED) * abs(step.size) < abs(foreseen):
            return True
        # The dam may answer a reading or two before or after the model does.
        moved = (expected[step.start : min(step.end + 2, last + 1)] - expected[max(step.start - 2, 0)]) / step.size
        return bool((moved.max() if not step.lasting else moved[-2:].max()) > _EXPLAINED)

    shapes.steps = [step for step in shapes.steps if not explained(step)]


def _against_model(
    times: np.ndarray,
    days: np.ndarray,
    residuals: np.ndarray,
    extrapolated: np.ndarray,
    steps: list[Step],
    model: LoadModel,
    unit: str,
) -> list[Event]:
    # A step has its own event. Left in, it would hold the residuals outside the band and hide what comes next.
    later = []
    for step in steps:
        before, after = residuals[max(step.start - 12, 0) : step.start], residuals[step.end : step.end + 12]
        if days[step.start] > model.until and np.isfinite(before).any() and np.isfinite(after).any():
            later.append(replace(step, size=float(np.nanmedian(after) - np.nanmedian(before))))
    unseen = slice(days.searchsorted(model.until, "right"), None)
    rows = np.flatnonzero(~np.isnan(residuals[unseen]))
    times, residuals, extrapolated = (
        robust.picked(each[unseen], rows) for each in (times, levelled(residuals, later), extrapolated)
    )
    runs = departures.runs_outside(times, residuals, model.band, extrapolated, unit)
    drift = departures.drift(times, residuals, model.slow_band, unit, "the loads")
    if not drift:
        return runs
    # Runs that are the drift itself are not reported twice.
    beyond = 2 * abs(drift.size) + model.band
    return [
        drift,
        *(run for run in runs if run.end < drift.start or run.size * drift.size < 0 or abs(run.size) > beyond),
    ]


def _against_seasons(
    times: np.ndarray, clock: np.ndarray, values: np.ndarray, settings: LoadSettings, unit: str, memo: Memo
) -> list[Event]:
    """With no loads to go by, a sensor is set against its own earlier years."""
    days, means = daily_means(clock, values)
    if len(days) > 2000:  # the seasons need no more
        days, means = binned(days, means, 7)[2:]
    if not len(days):
        return []
    until = load_model.reference_end(days[0], days[-1], settings.fit_until)
    if until - days[0] < 2 * YEAR_DAYS - 7 or until >= days[-1]:
        return []
    try:
        model = load_model.fit(days, means, Loads({}), until, False, memo)
    except NotEvaluated:
        return []
    later = np.flatnonzero((clock >= until) & ~np.isnan(values))
    residuals = np.interp(clock[later], days, means - model.expected(Memo()))
    drift = departures.drift(times[later], residuals, load_model.WEATHER * model.slow_band, unit, "its seasons")
    changes = [departures.change_event(times, each, unit, "its seasons") for each in model.changes]
    return [*changes, drift] if drift else changes


def _is_a_step(change: Event, times: np.ndarray, steps: list[Step]) -> bool:
    """Whether sudden steps, which have events of their own, make up most of a change."""
    rows = Period(change.start, change.end).rows(times)
    inside = [step for step in steps if not step.gradual and step.end >= rows.start and step.start <= rows.stop]
    sizes = [step.size for step in inside] if change.returned else [sum(step.size for step in inside if step.lasting)]
    return any(size / change.size > 0.6 for size in sizes)


def departure_events(
    series: Series,
    times: np.ndarray,
    rows: np.ndarray,
    steps: list[Step],
    expectation: Expectation,
    settings: LoadSettings,
) -> list[Event]:
    """For the sensor's `rows`. The series' values are NaN where flagged or rejected."""
    if settings.load_model == "none":
        return []
    days, values, unit = series.days, series.values, series.unit
    events, ageing = [], None
    if expectation.is_useful and (model := expectation.model):
        residuals = values - robust.picked(expectation.values, rows)
        if _may_raise_events(model, settings):
            extrapolated = robust.picked(model.terms.extrapolated, rows)
            events = _against_model(times, days, residuals, extrapolated, steps, model, unit)
        changes = [departures.change_event(times, each, unit, "the loads") for each in model.changes]
        events += [change for change in changes if not _is_a_step(change, times, steps)]
        if _years_seen(model) >= 2 * _WHOLE_YEAR:  # with less, ageing cannot be told from the loads
            values, ageing = values - expectation.from_loads(rows), model.ageing
    values = levelled(values, steps)
    if not expectation.is_useful:
        events = _against_seasons(times, days, values, settings, unit, series.memo)
    trend = departures.trend(times, days, values, unit, ageing)
    told = [event.size for event in events if event.kind == "drift"] + [
        step.size for step in steps if step.gradual and step.lasting
    ]
    return [*events, trend] if trend and sum(told) / trend.size < 0.5 else events
