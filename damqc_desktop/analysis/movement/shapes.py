"""The shapes that movement can take."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from damqc_desktop.analysis.baseline.constants import RESPONSE_MEANS
from damqc_desktop.numerics.matched_filter import BUMP, PARABOLA, QUARTIC, RAMP, profile


@dataclass(frozen=True, eq=False)
class Driver:
    """What a changed response follows: a sum of the model's columns, with unit scatter."""

    name: str  # level, or all that the sensor followed
    coefficients: np.ndarray
    pivot: float  # where a changed response changes nothing
    spread: float

    def at(self, columns: np.ndarray) -> np.ndarray:
        return (columns @ self.coefficients - self.pivot) / self.spread


@dataclass(frozen=True, eq=False)
class Shape:
    """A step is a ramp between two neighbouring means, and a change of rate is one that runs to the last."""

    kind: int
    start: float  # days
    end: float
    driver: Driver | None = None
    size: float = 1.0
    z: float = 0.0  # unclipped

    @property
    def key(self) -> tuple[int, float, float, bool]:
        return self.kind, self.start, self.end, bool(self.driver)

    def unit(self, days: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """At a size of 1, on days that have these columns of the model."""
        heights = profile(self.kind, (days - self.start) / (self.end - self.start))
        return heights * self.driver.at(columns) if self.driver else heights


def as_columns(shapes: list[Shape], days: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.array([shape.unit(days, columns) for shape in shapes]).reshape(len(shapes), len(days)).T


@lru_cache(maxsize=16)
def candidates(count: int, of_a_response: bool) -> np.ndarray:
    """Rows of kind, first mean and last mean. The longer a shape, the fewer onsets it needs."""
    found, lengths = [], np.unique(np.round(1.5 ** np.arange(np.log(count) / np.log(1.5))).astype(int))
    for length in RESPONSE_MEANS if of_a_response else lengths.tolist():
        firsts = np.arange(count - 1 - length, -1, -max(1, length // 4))
        for kind in (RAMP, BUMP) if length > 1 and not of_a_response else (RAMP,):
            found.append(np.array([0 * firsts + kind, firsts, firsts + length]))
    if not of_a_response:
        firsts = count - 1 - np.unique(np.round(np.geomspace(2, count - 1, 60)).astype(int))
        found += [np.array([0 * firsts + kind, firsts, 0 * firsts + count - 1]) for kind in (RAMP, PARABOLA, QUARTIC)]
    return np.ascontiguousarray(np.hstack(found))


def neighbours(kind: int, first: int, last: int, count: int) -> np.ndarray:
    """The same shape, starting and ending a little earlier or later."""
    reach = max(2, (last - first) // 4)
    shifts = np.unique(np.append(np.round(np.linspace(-1, 1, 9) ** 3 * reach).astype(int), [-1, 1]))
    firsts, lasts = (
        each.ravel() for each in np.meshgrid(first + shifts, np.unique((last + shifts).clip(0, count - 1)))
    )
    possible = (firsts >= 0) & (lasts > firsts + (kind != RAMP))
    return np.array([np.full(np.count_nonzero(possible), kind), firsts[possible], lasts[possible]])
