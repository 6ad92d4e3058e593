"""The plan's own coordinates: metres, as complex numbers, turned so that the dam runs from left to right."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.model.site import Axis, Place
from damqc_desktop.numerics import polyline

NOWHERE = complex(np.nan, np.nan)


def bearing_direction(degrees: float) -> complex:
    return complex(np.sin(np.radians(degrees)), np.cos(np.radians(degrees)))


def axis_through(site: str, key: int, both: Sequence[tuple[complex, complex]], bearing: float | None) -> Axis | None:
    """The straight axis that best fits places known both ways: as chainage + offset i, and on the grid."""
    if not both:
        return None
    stations, grid = np.array(both).T
    fits = []
    for side, own in (("right", np.conj(stations)), ("left", stations)):
        turn = np.vdot(own - own.mean(), grid - grid.mean()) if np.ptp(own.real) > 1 else 0
        turn = turn or (0 if bearing is None else bearing_direction(bearing))
        if turn:
            turn /= abs(turn)
            origin = (grid - turn * own).mean()
            fits.append((round(float(np.abs(origin + turn * own - grid).max())), side == "left", side, origin, turn))
    if not fits:
        return None
    *_, side, origin, turn = min(fits, key=lambda fit: fit[:2])
    start = float(np.floor(stations.real.min()))
    ends = (origin + turn * along for along in (start, max(stations.real.max(), start + 100)))
    return Axis(key, site, tuple((round(end.real, 3), round(end.imag, 3)) for end in ends), start, side)


class Frame:
    """With no axis to tie chainages to the grid, it can hold places of only one sort."""

    def __init__(self, axis: Axis | None, on_grid: bool) -> None:
        self.axis, self.start = axis, axis.start if axis else 0.0
        self.side = -1 if axis and axis.downstream == "left" else 1
        self.line: np.ndarray | None = None if on_grid else np.array([0j, 1 + 0j])
        self.turn: complex | None = 1 + 0j if on_grid else None  # the grid's direction of the plan's x
        self._origin = 0j
        if axis:
            points = np.array([complex(*each) for each in axis.points])
            self.turn, self._origin = (points[-1] - points[0]) / abs(points[-1] - points[0]), points[0]
            self.line = self.from_grid(points)

    def from_grid(self, points: np.ndarray) -> np.ndarray:
        return points * NOWHERE if self.turn is None else (points - self._origin) / self.turn + self.start

    def to_grid(self, point: complex) -> complex:
        return NOWHERE if self.turn is None else (point - self.start) * self.turn + self._origin

    def from_stations(self, chainages: np.ndarray, offsets: np.ndarray | float) -> np.ndarray:
        if self.line is None:
            return chainages * NOWHERE
        return polyline.point_at(self.line, chainages - self.start, self.side * offsets)

    def to_stations(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.line is None:
            return np.full(len(points), np.nan), np.full(len(points), np.nan)
        along, right = polyline.along_and_right(self.line, points)
        return along + self.start, self.side * right

    def downstream(self, chainages: np.ndarray) -> np.ndarray:
        return self.from_stations(chainages, 1.0) - self.from_stations(chainages, 0.0)

    def at(self, place: Place) -> complex:
        if place.on_grid:
            return complex(self.from_grid(np.array([complex(place.first, place.second)]))[0])
        return complex(self.from_stations(np.array([place.first]), place.second)[0])
