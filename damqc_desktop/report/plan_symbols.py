"""The symbols of a plan, and where each and its name go so that none hides another."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from damqc_desktop.report.surface import Shape

_CELL = 2.0  # points
_COLUMNS = 4096  # of the cells that are kept apart; the plan wraps round beyond them
LABEL_HEIGHT = 8.0


def _polygon(corners: int, first: float, size: float = 1.0) -> np.ndarray:
    return size * np.exp(2j * np.pi * (np.arange(corners) / corners + first))


_SHAPES = {
    "Standpipe": _polygon(20, 0),
    "Piezometer": _polygon(4, 0, 1.25),
    "Weir": _polygon(3, -1 / 4, 1.35),
    "Inclinometer": _polygon(4, 1 / 8, 1.25),
    "Survey point": _polygon(3, 1 / 4, 1.35),
    "Crack gauge": np.array([-1.2 - 0.6j, 1.2 - 0.6j, 1.2 + 0.6j, -1.2 + 0.6j]),
    "Extensometer": np.array([-0.6 - 1.2j, 0.6 - 1.2j, 0.6 + 1.2j, -0.6 + 1.2j]),
    "Pendulum": _polygon(10, 1 / 4) * np.tile([1.4, 0.7], 5),
    "Other instrument": _polygon(6, 0, 1.1),
}
# In diameters. Along the dam comes first, which keeps an instrument's offset true.
_NUDGES = (0, 1, -1, 1j, -1j, 2, -2, 1 + 1j, -1 - 1j, 1 - 1j, -1 + 1j)


@cache
def shape_of(symbol: str, radius: float) -> Shape:
    return tuple(radius * _SHAPES[symbol])


class Spread(NamedTuple):
    """Each in points, from the instrument's true place."""

    symbols: np.ndarray
    labels: np.ndarray  # the start of its baseline; NaN where there is no room


class _Taken:
    def __init__(self) -> None:
        self._rows: dict[int, int] = {}  # a bit for each cell

    def take(self, x: float, y: float, width: float, height: float) -> bool:
        """If it is free."""
        bits = ((1 << round(width / _CELL)) - 1) << round(x / _CELL) % _COLUMNS
        rows, taken = range(round(y / _CELL), round((y + height) / _CELL)), self._rows
        for row in rows:
            if taken.get(row, 0) & bits:
                return False
        for row in rows:
            taken[row] = taken.get(row, 0) | bits
        return True


def spread(points: np.ndarray, widths: Sequence[float], urgency: np.ndarray, radius: float) -> Spread:
    """The most urgent have the first choice of room for their names."""
    taken, size = _Taken(), 2 * radius + 2
    symbols, labels = np.zeros(len(points), complex), np.full(len(points), np.nan, complex)
    placed, places = np.flatnonzero(~np.isnan(points)), points.tolist()
    for at in placed.tolist():
        for nudge in _NUDGES:
            spot = places[at] + nudge * (size + _CELL)
            if taken.take(spot.real - size / 2, spot.imag - size / 2, size, size):
                symbols[at] = spot - places[at]
                break
    spots, gap = (points + symbols).tolist(), size / 2 + _CELL / 2
    for at in placed[np.argsort(-urgency[placed].astype(int), kind="stable")].tolist():
        width, level = widths[at] + 2, -1j * LABEL_HEIGHT / 2
        sides = [gap + level, -gap - width + level][:: -1 if symbols[at].real < 0 else 1]
        for corner in (*sides, -width / 2 + 1j * gap, -width / 2 - 1j * (gap + LABEL_HEIGHT)):
            if taken.take((spots[at] + corner).real, (spots[at] + corner).imag, width, LABEL_HEIGHT):
                labels[at] = symbols[at] + corner + 1 + 1.6j
                break
    return Spread(symbols, labels)
