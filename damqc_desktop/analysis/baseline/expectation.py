"""What the loads lead one to expect of a sensor."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.baseline import load_model
from damqc_desktop.analysis.baseline.load_model import LoadModel, LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.baseline.past_movement import offsets
from damqc_desktop.model.baseline import Baseline, history_end
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, FIRST_TIME, WHOLE_YEAR, YEAR_DAYS, parse_time, to_days
from damqc_desktop.numerics import robust

_USEFUL = 0.3  # of the variance, on readings that the model had not seen


@dataclass(frozen=True)
class Expectation:
    model: LoadModel | None
    values: np.ndarray
    note: Message | None = None
    unchecked: Message | None = None  # where the sensor should have been set against its loads and was not, why
    may_raise_events: bool = False

    @property
    def is_useful(self) -> bool:
        return self.model is not None and self.model.explained >= _USEFUL

    def from_loads(self, rows: np.ndarray) -> np.ndarray:
        """The expected values without the changes that the model was told of, which the loads do not explain."""
        values = robust.picked(self.values, rows)
        if self.model and self.model.changes:
            return values - offsets(robust.picked(self.model.terms.days, rows), self.model.changes)
        return values


def learning_end(days: np.ndarray, baseline: Baseline, settings: LoadSettings) -> float:
    """The last day to learn from, for a record on these days. The engineer's own date comes first."""
    stated = parse_time(settings.fit_until, end=True) if settings.fit_until else FIRST_TIME
    until = stated if stated > baseline.since else baseline.until
    return history_end(days[0], days[-1]) if until is None else float(to_days(until))


def teaching(days: np.ndarray, values: np.ndarray, baseline: Baseline) -> np.ndarray:
    """The values, with NaN in the periods that the baseline leaves out."""
    for period in baseline.left_out:
        values = robust.blanked(values, (days >= to_days(period.start)) & (days <= to_days(period.end)))
    return values


def expect(
    days: np.ndarray, values: np.ndarray, loads: Loads | None, baseline: Baseline, settings: LoadSettings, unit: str
) -> Expectation:
    """For the readings that this baseline judges. `values` is NaN where a reading must not teach the model."""
    ends = robust.known_ends(values)
    if not loads or settings.load_model == "none" or not ends:
        return Expectation(None, np.full(len(days), np.nan))
    until = learning_end(days[list(ends)], baseline, settings)
    try:
        model = load_model.fit(days, teaching(days, values, baseline), loads, until, settings.load_model == "hst")
        if not model.terms.loads:
            raise NotEvaluated(message("why.loads_cover"))
    except NotEvaluated as refusal:
        notes = message("model.none", cause=refusal.cause), message("unchecked", cause=refusal.cause)
        return Expectation(None, np.full(len(days), np.nan), *notes)
    useful, percent = model.explained >= _USEFUL, np.floor(100 * max(model.explained, 0))
    fitted_to = int(min(until, days[ends[1]]) * DAY)
    parts = [message("model", until=fitted_to, percent=percent, useful=useful, band=model.band, unit=unit)]
    parts += [message("model.changes", count=len(model.changes))] * bool(model.changes)
    # With less than a year it errs in the seasons to come. That is borne only where someone chose so short a baseline,
    # or where unexplained movement has cut it short.
    on_purpose = settings.fit_until or (baseline.until is not None and until - days[ends[0]] < WHOLE_YEAR * YEAR_DAYS)
    ready = model.years_seen >= WHOLE_YEAR or bool(on_purpose)
    unchecked = None if ready else message("unchecked", cause=message("why.young"))
    return Expectation(model, model.expected(), message("sentences", parts=parts), unchecked, ready)
