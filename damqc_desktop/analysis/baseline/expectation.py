"""What the loads lead one to expect of a sensor."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.baseline import load_model
from damqc_desktop.analysis.baseline.load_model import LoadModel, LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.baseline.past_movement import offsets
from damqc_desktop.model import words
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.times import DAY, WHOLE_YEAR, from_ticks, show_date
from damqc_desktop.numerics import robust

_USEFUL = 0.3  # of the variance, on readings that the model had not seen


@dataclass(frozen=True)
class Expectation:
    model: LoadModel | None
    values: np.ndarray
    note: str
    unchecked: str = ""  # where the sensor should have been set against its loads and was not, why

    @property
    def is_useful(self) -> bool:
        return self.model is not None and self.model.explained >= _USEFUL

    def from_loads(self, rows: np.ndarray) -> np.ndarray:
        """The expected values without the changes that the model was told of, which the loads do not explain."""
        values = robust.picked(self.values, rows)
        if self.model and self.model.changes:
            return values - offsets(robust.picked(self.model.terms.days, rows), self.model.changes)
        return values


def may_raise_events(model: LoadModel, settings: LoadSettings) -> bool:
    """With less than a year it errs in the seasons to come, unless the engineer vouches for its period."""
    return model.years_seen >= WHOLE_YEAR or bool(settings.fit_until)


def expect(days: np.ndarray, values: np.ndarray, loads: Loads | None, settings: LoadSettings, unit: str) -> Expectation:
    """`values` is NaN where a reading must not teach the model."""
    ends = robust.known_ends(values)
    try:
        if not loads or settings.load_model == "none" or not ends:
            return Expectation(None, np.full(len(days), np.nan), "")
        until = load_model.reference_end(days[ends[0]], days[ends[1]], settings.fit_until)
        model = load_model.fit(days, values, loads, until, settings.load_model == "hst")
        if not model.terms.loads:
            raise NotEvaluated("the loads cover too little of this sensor's reference period")
    except NotEvaluated as cause:
        return Expectation(None, np.full(len(days), np.nan), f"There is no load model: {cause}.", str(cause))
    note = (
        f"Fitted to {show_date(from_ticks(min(until, days[ends[1]]) * DAY))}, the model explains "
        f"{np.floor(100 * max(model.explained, 0)):.0f}% of the variance of readings that it had not seen"
        f"{'' if model.explained >= _USEFUL else ', too little to be used'}. "
        f"The band is ±{words.amount(model.band, unit)}."
    )
    if model.changes:
        note += f" It allows for {words.count(len(model.changes), 'movement')} in that period."
    if not may_raise_events(model, settings):
        note += " It has not seen a whole year, so leaving the band raises no event until a date to fit until is set."
    return Expectation(model, model.expected(), note)
