"""What the loads lead one to expect of a sensor. Nothing after the baseline informs it."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.baseline.constants import COVERAGE, USEFUL
from damqc_desktop.analysis.baseline.terms import HST_TERMS, Terms
from damqc_desktop.analysis.movement.learning import Learned
from damqc_desktop.analysis.movement.shapes import as_columns
from damqc_desktop.model.caching import cached_property
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import DAY
from damqc_desktop.numerics import robust


@dataclass(frozen=True)
class LoadSettings:
    load_model: str = setting(
        "lagged",
        "Load model",
        "'lagged' allows for a delayed response; 'hst' is the classic hydrostatic-season-time model; 'none' "
        "uses no loads.",
        choices=("lagged", "hst", "none"),
    )
    fit_until: str = setting(
        "",
        "Baseline ends on",
        "Normal behaviour is learned up to this day, such as 2009-12-31. Leave it empty, and DamQC chooses.",
    )


class Expectation:
    """HST is fitted as the textbooks have it: by least squares, to the baseline's readings as they are."""

    def __init__(self, learned: Learned, values: np.ndarray, teaching: np.ndarray) -> None:
        record, model = learned.record, learned.model
        self.terms: Terms = record.terms
        self.constant, self.coefficients = model.constant, model.coefficients
        self._shapes, self._sizes = learned.shapes, model.shape_sizes
        self._steps = [step.end for step in record.steps], np.cumsum([0.0, *model.step_sizes])
        if self.terms.hst:
            rows = teaching[(self.terms.days[teaching] <= self.terms.end) & ~self.terms.silent("level", teaching)]
            fitted = np.linalg.lstsq(
                np.column_stack([np.ones(len(rows)), self.terms.columns(rows)]), values[rows], rcond=None
            )[0]
            self.constant, self.coefficients, self._shapes, self._steps = fitted[0], fitted[1:], [], ([], np.zeros(1))
        rows = record.means.rows[~np.isnan(self.values[record.means.rows])]
        errors, moved = values[rows] - self.values[rows], values[rows] - self._movement[rows]
        floor = 2 * robust.resolution(values[rows]) * (len(np.unique(values[rows])) < len(rows) / 2)
        # A model misses readings that it has not seen by more than those that it has.
        unseen = np.sqrt((len(record.means) + 40) / len(record.means))
        self.band = max(unseen * float(np.quantile(np.abs(errors), COVERAGE)), 2.58 * model.noise, floor)
        if (wanders := self.terms.named("wandering")).any():  # and the response goes on wandering, here for a year
            widest = np.abs(record.columns[:, wanders]).max()
            year = 2 * model.variances[self.terms.part_of[wanders][0]] * (widest / 2) ** 2
            self.band = float(np.hypot(self.band, 2.58 * np.sqrt(year)))
        self.explained = 1 - float(unseen**2 * np.mean(errors**2) / (moved.var() + 1e-300))

    @property
    def is_useful(self) -> bool:
        return self.explained >= USEFUL

    def _sum(self, coefficients: np.ndarray) -> np.ndarray:
        total = np.concatenate([columns @ coefficients for columns in self.terms.in_pieces()])
        return robust.blanked(total, np.any([self.terms.silent(role) for role in self.terms.loads], 0))

    @cached_property
    def _movement(self) -> np.ndarray:
        """In the baseline, which the model was fitted around."""
        days, (rows, levels) = self.terms.days, self._steps
        total = np.repeat(levels, np.diff([0, *rows, len(days)]))
        at = 0
        for columns in self.terms.in_pieces() if self._shapes else ():
            own = slice(at, at := at + len(columns))
            total[own] += as_columns(self._shapes, days[own], columns) @ self._sizes
        return total

    @cached_property
    def from_loads(self) -> np.ndarray:
        return self._sum(self.coefficients) + self.constant

    @cached_property
    def values(self) -> np.ndarray:
        return self.from_loads + self._movement

    def component(self, name: str) -> np.ndarray:
        return self._sum(self.coefficients * (self.terms.components == name)) + (
            self._movement if name == "time" else 0
        )

    def hst_coefficients(self) -> dict[str, float]:
        return dict(zip(HST_TERMS, [self.constant, *self.coefficients.tolist()], strict=True))

    def note(self, unit: str) -> Message:
        percent, count = np.floor(100 * max(self.explained, 0)), len(self._shapes) + len(self._steps[0])
        fitted = message(
            "model", until=int(self.terms.end * DAY), percent=percent, useful=self.is_useful, band=self.band, unit=unit
        )
        return message("sentences", parts=[fitted, *[message("model.changes", count=count)] * bool(count)])
