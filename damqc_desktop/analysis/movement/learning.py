"""Learns a sensor's model without learning its movement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    GROSS_Z,
    LEAST_MEANS,
    MEANS_TO_AN_OCTAVE,
    MOST_TRIALS,
    NOISIER,
    PROOF,
    TRIAL_Z,
    WATCHED_DAYS,
)
from damqc_desktop.analysis.baseline.means import means_of, span_for
from damqc_desktop.analysis.baseline.sensor_model import Model, Record
from damqc_desktop.analysis.baseline.terms import Terms
from damqc_desktop.analysis.movement.search import Search
from damqc_desktop.analysis.movement.shapes import Shape, as_columns
from damqc_desktop.analysis.series import Step


@dataclass(frozen=True, eq=False)
class Learned:
    record: Record
    model: Model
    shapes: list[Shape]  # the movement that the model was fitted around
    dominates: bool = False  # that movement would have multiplied the noise


def _around(record: Record, shapes: list[Shape]) -> Model:
    return record.learn(as_columns(shapes, record.means.days, record.columns))


@dataclass(frozen=True, eq=False)
class Readings:
    """Those that one baseline judges. Each set of rows lies within the one before."""

    terms: Terms
    values: np.ndarray
    usable: np.ndarray  # passed the screening, and not rejected
    unflagged: np.ndarray
    sound: np.ndarray  # no part of a sudden step or peak, which have events of their own
    teaching: np.ndarray  # not left out of the baseline
    steps: Sequence[Step]  # sudden and lasting

    def as_record(self, rows: np.ndarray, newest_apart: bool = False, forecasts: bool = False) -> Record | None:
        if len(rows) < LEAST_MEANS:
            return None
        days = self.terms.days
        span = span_for(days[self.usable[-1]] - days[self.usable[0]])
        means = means_of(days, rows, span, MEANS_TO_AN_OCTAVE[bool(self.terms.loads)], newest_apart)
        return Record(self.terms, self.values, means, self.steps, forecasts) if len(means) >= LEAST_MEANS else None

    def taught_until(self, day: float, forecasts: bool = False) -> Record | None:
        return self.as_record(
            self.teaching[: self.teaching.searchsorted(self.terms.days.searchsorted(day, "right"))], forecasts=forecasts
        )


def learn(record: Record) -> Learned:
    """Movement inflates the noise that it is set against, so a faint sign of it earns a fit without it."""

    proof = PROOF * np.log(len(record.means))

    def cost(each: Learned) -> float:
        return each.model.deviance + proof * each.model.tail * np.sqrt(len(each.shapes))

    faint = min(TRIAL_Z, np.sqrt(len(record.means)) / 2)  # among few means, no z can be large
    best = latest = plain = Learned(record, _around(record, []), [])
    for _ in range(MOST_TRIALS):
        if not (sign := Search(record, latest.model).best(latest.shapes, faint)):
            break
        shapes = [*latest.shapes, sign]
        tried = [Learned(record, _around(record, shapes), shapes)]
        again = Search(record, tried[0].model).run(shapes)
        if again and {each.key for each in again} != {each.key for each in shapes}:
            tried.append(Learned(record, _around(record, again), again))
        latest = min(tried, key=cost)
        if cost(latest) > cost(best) + proof / 3:
            break
        best = min(best, latest, key=cost)
    return replace(best, dominates=plain.model.noise > NOISIER * best.model.noise)


def watch(learned: Learned, search_with: Callable[[Model, list[Shape]], Search]) -> tuple[Search, list[Shape]]:
    """The search of the whole record, and what it finds.

    A sensor that has strayed a little before will do so again, so only gross movement stays out of its noise."""
    search, record = search_with(learned.model, learned.shapes), learned.record
    shapes = search.run(learned.shapes)
    learnable = (each for each in shapes if each.start < record.means.days[-1])
    gross = [each for each in learnable if max(each.z, search.sized([each])[0][0].z) >= GROSS_Z]
    if learned.dominates or all(
        any(one.start <= each.end and one.end >= each.start for one in gross) for each in learned.shapes
    ):
        return search, shapes
    proven = [each for each in shapes if each in gross or each.end < search.days[-1] - WATCHED_DAYS]
    search = search_with(_around(record, gross), proven)
    return search, search.run(proven)
