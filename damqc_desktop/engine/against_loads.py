"""Sets a sensor against its loads: clears what they explain, and reports what they do not."""

from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.behaviour import departures, load_model
from damqc_desktop.behaviour.load_model import LoadModel, LoadSettings
from damqc_desktop.behaviour.loads import Loads
from damqc_desktop.detectors.base import Step
from damqc_desktop.detectors.shapes import Shapes
from damqc_desktop.detectors.survey import levels
from damqc_desktop.model import words
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import DAY, YEAR_DAYS, from_ticks, show_date
from damqc_desktop.numerics import robust

_USEFUL = 0.3  # of the variance, on readings that the model had not seen
_EXPLAINED = 0.6  # of a jump, which the loads must account for


@dataclass(frozen=True)
class Expectation:
    """With no loads, `model` knows only the seasons, and serves only to notice drift."""

    model: LoadModel | None
    values: np.ndarray
    from_loads: bool
    note: str


def expect(days: np.ndarray, values: np.ndarray, loads: Loads | None, settings: LoadSettings) -> Expectation:
    nothing = np.full(len(days), np.nan)
    known = days[~np.isnan(values)]
    if settings.load_model == "none" or not len(known):
        return Expectation(None, nothing, False, "")
    until = load_model.reference_end(known, settings.fit_until)
    note = ""
    if loads:
        try:
            model = load_model.fit(days, values, loads.at(days), until, settings.load_model == "hst")
            if model.terms.loads:
                note = (
                    f"Fitted to {show_date(from_ticks(min(until, known[-1]) * DAY))}, the model explains "
                    f"{max(model.explained, 0):.0%} of the variance of readings that it had not seen"
                )
                note += "." if model.explained >= _USEFUL else ", too little to be used."
                return Expectation(model, model.expected(), True, note)
            note = "The loads cover too little of this sensor's reference period."
        except NotEvaluated as cause:
            note = f"There is no load model: {cause}."
    if until - known[0] < 2 * YEAR_DAYS - 7 or until >= known[-1]:
        return Expectation(None, nothing, False, note)
    # Only the seasons are left to go by, and daily means hold all of those.
    mean_days, means = robust.daily_means(known, values[~np.isnan(values)])
    try:
        model = load_model.fit(mean_days, means, {}, until, hst=False)
    except NotEvaluated:
        return Expectation(None, nothing, False, note)
    return Expectation(model, np.interp(days, mean_days, model.expected()), False, note)


def is_useful(expectation: Expectation) -> bool:
    return expectation.from_loads and expectation.model is not None and expectation.model.explained >= _USEFUL


def clear_explained(values: np.ndarray, expected: np.ndarray, shapes: Shapes) -> None:
    """Unflags spikes, and drops steps, that the expected values share."""
    last = len(values) - 1
    for start, stop in zip(*robust.runs(shapes.flags != Flag.GOOD), strict=True):
        beside = [row for row in (start - 1, stop) if 0 <= row <= last]
        seen, foreseen = (series[start:stop].mean() - series[beside].mean() for series in (values, expected))
        if abs(seen - foreseen) < (1 - _EXPLAINED) * abs(seen):
            shapes.flags[start:stop], shapes.scores[start:stop], shapes.moving[start:stop] = Flag.GOOD, 0, True

    def explained(step: Step) -> bool:
        # The dam may answer a reading or two before or after the model does.
        moved = (expected[step.start : min(step.end + 2, last + 1)] - expected[max(step.start - 2, 0)]) / step.size
        return bool((moved.max() if not step.lasting else moved[-2:].max()) > _EXPLAINED)

    shapes.steps = [step for step in shapes.steps if not explained(step)]


def departure_events(
    times: np.ndarray,
    days: np.ndarray,
    residuals: np.ndarray,
    extrapolated: np.ndarray,
    steps: list[Step],
    expectation: Expectation,
    unit: str,
) -> list[Event]:
    """`residuals` is NaN at flagged readings."""
    model = expectation.model
    if model is None:
        return []
    # A step has its own event. Left in, it would hold the residuals outside the band and hide what comes next.
    later = []
    for step in steps:
        before, after = residuals[max(step.start - 12, 0) : step.start], residuals[step.end : step.end + 12]
        if days[step.start] > model.until and np.isfinite(before).any() and np.isfinite(after).any():
            later.append(replace(step, size=float(np.nanmedian(after) - np.nanmedian(before))))
    residuals = residuals - levels(later, len(residuals))
    rows = np.flatnonzero((days > model.until) & ~np.isnan(residuals))
    basis = "the loads" if is_useful(expectation) else "its seasons"
    # Weather moves a sensor from its seasons for months on end, so that band is doubled.
    slow_band = model.slow_band * (1 if is_useful(expectation) else 2)
    drift = departures.drift(times[rows], residuals[rows], slow_band, unit, basis)
    events = (
        departures.runs_outside(times[rows], residuals[rows], model.band, extrapolated[rows], unit)
        if is_useful(expectation)
        else []
    )
    if drift:
        events = [
            event
            for event in events
            if event.end < drift.start
            or event.size * drift.size < 0
            or abs(event.size) > 2 * abs(drift.size) + model.band
        ]
        events.append(drift)
    return events


def band_note(expectation: Expectation, unit: str) -> str:
    if not expectation.from_loads or expectation.model is None:
        return expectation.note
    return f"{expectation.note} The band is ±{words.amount(expectation.model.band, unit)}."
