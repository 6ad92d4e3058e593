"""Reduces a line to what a plot can show, without losing a spike or bridging a gap."""

import numpy as np


class Line:
    """`x` rises. NaN values are skipped, and the line breaks after each index in `breaks`."""

    def __init__(self, x: np.ndarray, y: np.ndarray, breaks: np.ndarray | None = None) -> None:
        known = ~np.isnan(y)
        self.x: np.ndarray = x if known.all() else x[known]
        self.y: np.ndarray = y if known.all() else y[known]
        starts = self.x.searchsorted(x[breaks], "right") if breaks is not None else np.empty(0, int)
        self.starts = np.unique(starts[(starts > 0) & (starts < len(self.x))])

    def rows(self, left: float, right: float) -> slice:
        """With one point beyond each edge, so that the line runs off the plot."""
        return slice(
            max(int(self.x.searchsorted(left)) - 1, 0), min(int(self.x.searchsorted(right, "right")) + 1, len(self.x))
        )

    def thinned(self, left: float, right: float, bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """x, y, and whether each point joins the next: the lowest and highest value in each bin of time."""
        rows = self.rows(left, right)
        x, y = self.x[rows], self.y[rows]
        starts = self.starts[slice(*self.starts.searchsorted([rows.start + 1, rows.stop]))] - rows.start
        if len(x) <= 2 * bins:
            joins = np.ones(len(x), bool)
            joins[starts - 1] = joins[-1:] = False
            return x, y, joins
        # A gap narrower than a bin cannot be seen, and thousands of them would undo the thinning.
        starts = starts[x[starts] - x[starts - 1] > (right - left) / bins]
        first = np.unique(np.concatenate([[0], x.searchsorted(np.linspace(left, right, bins + 1)), starts]))
        first = first[first < len(x)]
        last = np.append(first[1:], len(x)) - 1
        low, high = np.minimum.reduceat(y, first), np.maximum.reduceat(y, first)
        rising = y[last] >= y[first]
        joins = np.ones(2 * len(first), bool)
        joins[2 * first.searchsorted(starts) - 1] = joins[-1] = False
        return (
            np.column_stack([x[first], x[last]]).ravel(),
            np.column_stack([np.where(rising, low, high), np.where(rising, high, low)]).ravel(),
            joins,
        )


def distinct_points(
    x: np.ndarray, y: np.ndarray, box: tuple[float, float, float, float], cells: tuple[int, int], most: int = 600
) -> np.ndarray:
    """The points between left and right of `box` (left, right, bottom, top); if they are many, one for each cell."""
    left, right, bottom, top = box
    inside = np.flatnonzero((x >= left) & (x <= right) & ~np.isnan(y))
    if len(inside) <= most:
        return inside
    across = ((x[inside] - left) / ((right - left) or 1) * cells[0]).astype(np.int64)
    up = np.clip((y[inside] - bottom) / ((top - bottom) or 1) * cells[1], -1, cells[1] + 1).astype(np.int64) + 1
    owner = np.full((cells[0] + 1) * (cells[1] + 3), -1)
    owner[across * (cells[1] + 3) + up] = inside
    return np.sort(owner[owner >= 0])
