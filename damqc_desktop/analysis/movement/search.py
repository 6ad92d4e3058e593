"""The one search for movement. Shapes compete for the model's residual, and the best are taken one at a time."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    CLIP,
    LEAST_NOISES,
    MOST_SHAPES,
    MOST_TRIALS,
    NEAR_PROVEN_DAYS,
    OTHER_Z,
    PROOF,
    PROVEN_Z,
    SEASONS_KNOWN,
    SHARP_Z,
    SLOW_Z,
    TRIAL_Z,
    WATCHED_DAYS,
)
from damqc_desktop.analysis.baseline.sensor_model import Model, Record
from damqc_desktop.analysis.movement.shapes import Driver, Shape, as_columns, candidates, neighbours
from damqc_desktop.model.caching import cached_property
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import gaussian_process, matched_filter
from damqc_desktop.numerics.matched_filter import BUMP, RAMP

_RAMPS, _SHAPES_IN_TIME, _ALL = range(3)  # the shapes that may compete


class _Family:
    """Candidates that follow one driver, or none."""

    def __init__(
        self, days: np.ndarray, table: np.ndarray, weights: np.ndarray, driver: Driver | None, grid: np.ndarray
    ) -> None:
        self.days, self.table, self.weights, self.driver, self.grid = days, table, weights, driver, grid
        kinds, firsts, lasts = grid
        self._shapes = matched_filter.increments(days, kinds, firsts, lasts), firsts, lasts
        self.information = matched_filter.information(table, *self._shapes)
        self.slow = slow = (lasts == len(days) - 1) & (kinds != BUMP) & (driver is None)
        self.needs = np.where(slow, SLOW_Z, OTHER_Z)
        # Of two shapes that fit alike, the one with fewer dates to choose wins.
        self.penalties = self.needs**2 - (OTHER_Z**2 - SLOW_Z**2) * ((lasts == firsts + 1) & ~slow & (driver is None))

    def products(self, vector: np.ndarray) -> np.ndarray:
        return matched_filter.products(vector * self.weights, *self._shapes)

    def around(self, index: int) -> "_Family":
        kind, first, last = self.grid[:, index].tolist()
        grid = neighbours(kind, first, last, len(self.days))
        return _Family(self.days, self.table, self.weights, self.driver, grid)


def _drivers(record: Record, model: Model) -> list[Driver]:
    terms, found = record.terms, []
    level = 1.0 * (np.cumsum(terms.named("level")) * terms.named("level") == 1)
    for name, coefficients in (("level", level), ("all", model.coefficients * (terms.components != "time"))):
        followed = record.columns[record.means.days <= terms.end] @ coefficients
        if len(followed) and (spread := float(followed.std())) > (0 if name == "level" else model.noise):
            pivots = [followed.mean()]
            if name == "all" and "level" in terms.loads:  # or the sensor reads as it did when the reservoir is low
                pivots.append(followed[record.columns[: len(followed)].dot(level).argmin()])
            found += [Driver(name, coefficients, float(pivot), spread) for pivot in pivots]
    return found


class Search:
    """Without `proven`, the search is part of the learning: it looks anywhere, and by the unclipped test alone.

    Else it looks in the newest days, and where the learning has proven movement. Were the rest searched as keenly
    each month, sooner or later something would be found there."""

    def __init__(
        self,
        record: Record,
        model: Model,
        proven: list[Shape] | None = None,
        smallest: float = 0.0,
        sensitivity: float = 1.0,
        resolution: float = 0.0,
    ) -> None:
        self.record, self.model, self.days = record, model, record.means.days
        self.is_learning, self.strictness, self.resolution = proven is None, sensitivity**-0.5, resolution
        self.sharp_z = self.strictness * SHARP_Z * model.tail
        self.smallest = 0.0 if self.is_learning else max(smallest, LEAST_NOISES * model.noise / sensitivity)
        self.proven, self.near_proven = len(proven or ()), np.zeros(len(self.days), bool)
        for shape in proven or ():
            slack = NEAR_PROVEN_DAYS + (shape.end - shape.start) / 2
            self.near_proven |= (self.days > shape.start - slack) & (self.days < shape.end + slack)
        self.factor = gaussian_process.cholesky(record.covariance(model, resolution))
        self.precision = gaussian_process.precision(self.factor)

    @cached_property
    def _families(self) -> list[_Family]:
        families, days = [], self.days
        for driver in (None, *_drivers(self.record, self.model)):
            weights = driver.at(self.record.columns) if driver else np.ones(len(days))
            table = matched_filter.step_table(self.precision, weights)
            families.append(_Family(days, table, weights, driver, candidates(len(days), driver is not None)))
        return families

    def _fit(self, shapes: list[Shape]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The shapes through the precision, the covariance of their sizes, and the residual that they leave."""
        columns = as_columns(shapes, self.days, self.record.columns)
        pulls = self.precision @ columns
        covariance = np.linalg.pinv(columns.T @ pulls, 1e-13, hermitian=True) if shapes else np.empty((0, 0))
        return pulls, covariance, self.record.values - columns @ (covariance @ (pulls.T @ self.record.values))

    def sized(self, shapes: list[Shape]) -> tuple[list[Shape], np.ndarray, np.ndarray]:
        """The shapes fitted together, the covariance of their sizes, and what they leave, through the precision."""
        pulls, covariance, residual = self._fit(shapes)
        sizes, errors = covariance @ (pulls.T @ self.record.values), np.sqrt(covariance.diagonal()) + 1e-300
        fitted = [
            replace(each, size=size, z=abs(size) / error)
            for each, size, error in zip(shapes, sizes, errors, strict=True)
        ]
        return fitted, covariance, self.precision @ residual

    def best(self, others: list[Shape], least_z: float = PROVEN_Z, kinds: int = _ALL) -> Shape | None:
        """The shape that adds most to these, among those that pass a test."""
        pulls, covariance, residual = self._fit(others)
        clipped = gaussian_process.whitened(self.factor, residual).clip(-CLIP, CLIP)
        gentle = gaussian_process.whitened(self.factor, clipped, transposed=True)
        gentle -= pulls @ (covariance @ (as_columns(others, self.days, self.record.columns).T @ gentle))
        pull, model = self.precision @ residual, self.model

        def merits(family: _Family) -> np.ndarray:
            shared = np.array([family.products(each) for each in pulls.T]).reshape(
                len(others), -1 if others else len(family.needs)
            )
            information = family.information - ((covariance @ shared) * shared).sum(0)
            distinct = information > np.maximum(1e-7 * family.information, 1e-13 * family.table.diagonal().max())
            errors = np.where(distinct, information, np.inf) ** -0.5
            z, clipped_z = (np.abs(family.products(each)) * errors for each in (pull, gentle))
            onsets = family.grid[1] + 1
            if self.is_learning:
                passes = z >= least_z * np.sqrt(model.tail)
            else:
                # In a young record, what looks like a change of rate is as likely to be a season.
                needs = OTHER_Z if self.record.years < SEASONS_KNOWN else family.needs
                passes = (z >= self.sharp_z) | (clipped_z >= self.strictness * model.wander * needs)
                lately = self.days[onsets] > self.days[-1] - WATCHED_DAYS
                passes &= (
                    lately | self.near_proven[onsets] | (family.slow & (self.days[onsets] > self.record.terms.end))
                )
                passes |= self.near_proven[onsets] & (z >= TRIAL_Z * self.strictness) & (len(others) < self.proven)
            if family.driver:  # a response can change only once it has been seen
                passes &= self.days[family.grid[1]] > min(self.record.terms.end, self.days[0] + YEAR_DAYS)
            passes &= (family.grid[0] == RAMP) | (kinds > _RAMPS)
            return np.where(passes & (z * errors >= self.smallest), z**2 - family.penalties, -np.inf)

        family, scores = max(
            ((each, merits(each)) for each in self._families[: None if kinds == _ALL else 1]),
            key=lambda pair: pair[1].max(initial=-np.inf),
        )
        if not np.isfinite(scores.max(initial=-np.inf)):
            return None
        for _ in range(2):
            family = family.around(int(scores.argmax()))
            scores = merits(family)
        kind, first, last = family.grid[:, scores.argmax()].tolist()
        return Shape(kind if last > first + 1 else RAMP, self.days[first], self.days[last], family.driver)

    def _cost(self, shapes: list[Shape]) -> float:
        residual = self._fit(shapes)[2]
        return float(residual @ self.precision @ residual) + len(shapes) * PROOF * np.log(len(self.days))

    def _settled(self, shapes: list[Shape], loose: list[Shape], kinds: int) -> list[Shape]:
        """Each loose shape is chosen again beside the others, or dropped, until that no longer helps."""
        fixed, cost = [each for each in shapes if each not in loose], self._cost(shapes)
        for _ in range(MOST_TRIALS):
            for _ in range(len(loose)):
                loose = [*loose[1:], *filter(None, [self.best([*fixed, *loose[1:]], kinds=kinds)])]
            cost, before = self._cost([*fixed, *loose]), cost
            if cost > before - 1:
                break
        return [*fixed, *loose]

    def _greedy(self, shapes: list[Shape], kinds: int) -> list[Shape]:
        for _ in range(MOST_SHAPES):
            if not (new := self.best(shapes, kinds=kinds)):
                break
            touched = [each for each in shapes if each.end >= new.start and each.start <= new.end][-2:]
            shapes = self._settled([*shapes, new], [*touched, new], kinds) if touched else [*shapes, new]
        return shapes

    def run(self, start: list[Shape] | None = None) -> list[Shape]:
        """A poor first choice needs many shapes to mend it, so simpler accounts are tried beside a complex one."""
        shapes = self._greedy(self._settled(start, start, _ALL) if start else [], _ALL)
        if len(shapes) > 1:
            others = [self._greedy([], _RAMPS)]
            others += [self._greedy([], _SHAPES_IN_TIME)] if any(each.driver for each in shapes) else []
            shapes = min([*(self._greedy(each, _ALL) for each in others), shapes], key=self._cost)
        return sorted(self.sized(shapes)[0], key=lambda shape: shape.start)
