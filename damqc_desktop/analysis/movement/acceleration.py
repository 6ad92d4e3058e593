"""Movement that speeds up, and the time of failure that its inverse velocity points to."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    CLEAR_CHANGE,
    FAILURE_MARGIN,
    FAILURE_REACH,
    LEAST_FOR_ACCELERATION,
    PAUSE_WINDOWS,
    SPEEDING_FACTOR,
    SPEEDING_Z,
    WINDOW_RATIO,
)

_POINTS = 48  # readings that stand for a window


class Acceleration(NamedTuple):
    first: int  # the row from which it speeds up
    size: float
    margin: float
    rate_before: float  # a day
    rate_now: float
    days_left: tuple[float, float, float] | None  # the middle, least and most


class _Window(NamedTuple):
    first: int
    days: np.ndarray  # counted from the last reading
    values: np.ndarray


def _windows(days: np.ndarray, rows: np.ndarray, departure: Callable[[np.ndarray], np.ndarray]) -> Iterator[_Window]:
    """Shorter and shorter ones, each up to the last of these rows."""
    clock = days[rows] - days[rows[-1]]
    length, count = -clock[0], 0
    while length > 0:
        picked = rows[np.unique(clock.searchsorted(np.linspace(-length, 0, _POINTS)))]
        if len(picked) < LEAST_FOR_ACCELERATION or days[picked[0]] == days[picked[-1]]:
            return
        if len(picked) != count or count > _POINTS / 2:
            yield _Window(int(picked[0]), days[picked] - days[rows[-1]], departure(picked))
        length, count = WINDOW_RATIO * length, len(picked)


def _misfit(columns: np.ndarray, values: np.ndarray) -> float:
    return float(np.sum((values - columns @ np.linalg.lstsq(columns, values, rcond=None)[0]) ** 2))


def _speeding(window: _Window, noise: float) -> Acceleration | None:
    """The velocity must rise from each quarter of the window to the next, and must not have fallen since."""
    _, days, values = window
    scatter = np.sqrt(_misfit(np.vander(days / days[0], 5), values) / (len(days) - 5))
    when, heights = (np.array([part.mean() for part in np.array_split(each, 4)]) for each in (days, values))
    if np.diff(when).min() <= 0:
        return None
    sign, error = np.sign(heights[-1] - heights[0]), max(scatter / 2, noise)
    speeds, doubts = sign * np.diff(heights) / np.diff(when), error / np.diff(when)
    last = max(2, len(days) // 8)
    now = (
        sign
        * (values[-last:].mean() - values[-2 * last : -last].mean())
        / (days[-last:].mean() - days[-2 * last : -last].mean())
    )
    if (
        abs(values[-1] - values[-2]) > CLEAR_CHANGE * error and days[-1] > days[-2]
    ):  # the last two readings alone can say
        now = sign * (values[-1] - values[-2]) / (days[-1] - days[-2])
    rising = (np.diff(speeds) > SPEEDING_Z * np.sqrt(3) * np.hypot(doubts[1:], doubts[:-1])).all()
    if not (rising and 0 < SPEEDING_FACTOR * speeds[0] < speeds[-1] and now > 0.9 * speeds[-1]):
        return None
    return Acceleration(
        window.first, values[-1] - values[0], 2 * np.hypot(scatter, error), sign * speeds[0], sign * now, None
    )


def _time_left(window: _Window) -> float | None:
    """Where inverse velocity falls along a line, the reading is a + b log(time left), which needs no differencing."""
    _, days, values = window
    tried = -days[0] * np.geomspace(*FAILURE_REACH, 120)
    curves = np.log(tried[:, None] - days)
    curves, centred = curves - curves.mean(1, keepdims=True), values - values.mean()
    misfits = centred @ centred - (curves @ centred) ** 2 / (curves**2).sum(1)
    best = int(misfits.argmin())
    # A parabola speeds up too, but never runs away.
    supported = 0 < best < len(tried) - 1 and misfits[best] < _misfit(np.vander(days / days[0], 3), values)
    return float(tried[best]) if supported else None


def find_acceleration(
    days: np.ndarray, rows: np.ndarray, departure: Callable[[np.ndarray], np.ndarray], noise: float
) -> Acceleration | None:
    """Over these rows, or their latest part. `departure` gives the readings of any rows, net of the loads."""
    windows = list(_windows(days, rows, departure))
    tested = [(place, each) for place, window in enumerate(windows) if (each := _speeding(window, noise))]
    # A much longer window that also passes holds some earlier movement, with a pause between.
    breaks = [
        at + 1 for at, ((longer, _), (shorter, _)) in enumerate(pairwise(tested)) if shorter - longer > PAUSE_WINDOWS
    ]
    found = [each for _, each in tested[max(breaks, default=0) :]]
    if not found or found[0].size * found[-1].size < 0:
        return None
    longest = found[0]._replace(rate_now=found[-1].rate_now)
    # Only a window that shows the acceleration can date its end, and the shorter ones know best how things stand.
    firsts = {each.first for each in found}
    left = [days_left for window in windows if window.first in firsts and (days_left := _time_left(window))][-6:]
    if len(left) < 2:
        return longest
    return longest._replace(days_left=(float(np.median(left)), min(left) / FAILURE_MARGIN, max(left) * FAILURE_MARGIN))
