"""Movement inside a load model's baseline.

Left in, it would be learned as normal: it would go unreported, and widen the band until nothing later showed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.times import WHOLE_YEAR, YEAR_DAYS
from damqc_desktop.numerics import robust

_BINS, _LEAST_BINS = 200, 40
_LONGEST_DAYS = YEAR_DAYS  # anything slower is ageing, which the model's own terms follow
_BUMP_BINS = np.array([2, 3, 5, 8, 12, 18])  # half widths
_MOST = 4
_RIDGE = 1e-4
_WORTH_A_LOOK, _SCATTERS = 4.0, 6.0  # in scatters about a model that has the change in it
_LEAST_Z = 8.0


class Change(NamedTuple):
    start: float  # days
    end: float
    size: float
    lasting: bool  # False: it came and went
    scatters: float


def offsets(days: np.ndarray, changes: Sequence[Change]) -> np.ndarray | float:
    """What the lasting changes have added by each day."""
    return sum((np.interp(days, each[:2], (0, each.size)) for each in changes if each.lasting), 0.0)


def settled(days: np.ndarray, changes: Sequence[Change]) -> np.ndarray:
    """Whether each day lies outside every change."""
    outside = np.ones(len(days), bool)
    for each in changes:
        outside &= (days <= each.start) | (days >= each.end)
    return outside


class _Shape(NamedTuple):
    first: int  # bins
    last: int
    lasting: bool


class _Search:
    """Least squares of binned readings on the loads, a cubic in time and some shapes, all at once."""

    def __init__(self, days: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
        self.days, self.values, self.loads = days, values - values.mean(), columns
        self.curve = np.vander((days - days[0]) / (days[-1] - days[0]) * 2 - 1, 4)

    def _column(self, shape: _Shape) -> np.ndarray:
        first, last = self.days[shape.first], self.days[shape.last]
        if shape.lasting:
            return np.interp(self.days, (first, last), (0, 1))
        return np.interp(self.days, (first, self.days[(shape.first + shape.last) // 2], last), (0, 1, 0))

    def _solver(self, shapes: list[_Shape]) -> tuple[np.ndarray, np.ndarray]:
        design = np.column_stack([self.loads, self.curve, *map(self._column, shapes)])
        penalties = np.full(design.shape[1], 1e-9)
        penalties[: self.loads.shape[1]] = _RIDGE * len(design)
        return design, np.linalg.inv(design.T @ design + np.diag(penalties))

    def fit(self, shapes: list[_Shape]) -> tuple[np.ndarray, np.ndarray, float]:
        """Each shape's size, that size over its standard error, and the scatter of the bins outside the shapes."""
        design, inverse = self._solver(shapes)
        sizes = inverse @ (design.T @ self.values)
        outside = np.ones(len(design), bool)
        for shape in shapes:
            outside[shape.first + 1 : shape.last] = False
        spare = 1 - np.sum(design @ inverse * design, 1)[outside].mean()
        scatter = float(np.sqrt(np.mean((self.values - design @ sizes)[outside] ** 2) / max(spare, 1e-3))) + 1e-300
        own = slice(len(sizes) - len(shapes), None)
        return sizes[own], np.abs(sizes[own]) / (scatter * np.sqrt(np.diag(inverse)[own])), scatter

    def best(self, shapes: list[_Shape]) -> _Shape:
        """The next shape that explains most. Each is a sum of hinges, so one table of their products serves all."""
        days, (design, inverse) = self.days, self._solver(shapes)
        hinges = np.maximum(days[:, None] - days, 0)
        left = hinges - design @ (inverse @ (design.T @ hinges))
        match, products = left.T @ self.values, left.T @ hinges
        reach = np.arange(1, int(days.searchsorted(days[0] + _LONGEST_DAYS)) + 2)
        # Three bins come first, to show the level that it leaves. A bump, unlike a ramp, needs three after it too.
        first, last = self._pairs(reach, len(days) - 1)
        ramps = np.stack([first, last, last]), np.broadcast_to([[1.0], [-1.0], [0.0]], (3, len(first)))
        first, last = self._pairs(2 * _BUMP_BINS, len(days) - 4)
        rise, fall = 1 / (days[(first + last) // 2] - days[first]), 1 / (days[last] - days[(first + last) // 2])
        bumps = np.stack([first, (first + last) // 2, last]), np.stack([rise, -rise - fall, fall])
        knots, weights = (np.hstack(parts) for parts in zip(ramps, bumps, strict=True))
        energy = sum(weights[i] * weights[j] * products[knots[i], knots[j]] for i in range(3) for j in range(3))
        gains = (weights * match[knots]).sum(0) ** 2 / np.maximum(energy, 1e-6)
        for shape in shapes:
            gains[(knots[0] < shape.last) & (knots[2] > shape.first)] = 0
        at = int(gains.argmax())
        return _Shape(int(knots[0, at]), int(knots[2, at]), at < ramps[0].shape[1])

    def _pairs(self, lengths: np.ndarray, latest: int) -> tuple[np.ndarray, np.ndarray]:
        first = np.repeat(np.arange(3, len(self.days)), len(lengths))
        last = first + np.tile(lengths, len(self.days) - 3)
        brief = self.days[last.clip(max=latest)] - self.days[first] <= _LONGEST_DAYS
        keep = (last <= latest) & (brief | (last == first + 1))
        return first[keep], last[keep]


def find_changes(days: np.ndarray, columns: np.ndarray, values: np.ndarray, least: float) -> list[Change]:
    """Ramps and bumps, of `least` or more, that the load `columns` do not seem to explain."""
    span = days[-1] - days[0]
    starts = robust.group_starts(np.minimum((days - days[0]) // (span / _BINS), _BINS - 1))
    if span < WHOLE_YEAR * YEAR_DAYS or len(starts) < _LEAST_BINS:
        return []
    counts = np.diff(starts, append=len(days))
    binned = np.add.reduceat(columns, starts) / counts[:, None]
    binned = (binned - binned.mean(0)) / np.maximum(columns.std(0), 1e-3)
    search = _Search(robust.group_means(days, starts), binned, robust.group_means(values, starts))
    # One change hides another, so several are taken on trial, and those that then do not stand out are let go.
    shapes = list[_Shape]()
    while len(shapes) < _MOST:
        shape = search.best(shapes)
        sizes, _, scatter = search.fit([*shapes, shape])
        if abs(sizes[-1]) < max(_WORTH_A_LOOK * scatter, least):
            break
        shapes.append(shape)
    while shapes:
        sizes, z, scatter = search.fit(shapes)
        merits = np.minimum(np.abs(sizes) / max(_SCATTERS * scatter, least), z / _LEAST_Z)
        if merits.min() >= 1:
            break
        del shapes[int(merits.argmin())]
    found = []
    for number, shape in enumerate(shapes):
        # The true ends lie anywhere in the bins that hold them.
        first, last = days[starts[shape.first]], days[starts[shape.last] + counts[shape.last] - 1]
        size = float(sizes[number])
        found.append(Change(float(first), float(last), size, bool(shape.lasting), min(abs(size) / scatter, 999.0)))
    return sorted(found)
