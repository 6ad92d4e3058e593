"""What a sensor did at a known happening, set against what it usually does over as long a time."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.numerics import robust

WATCHED_DAYS = 30.0  # after the happening
_AT_ONCE_DAYS = 2.0
_USUAL_DAYS, _RATE_DAYS = 1100.0, 90.0  # before it, from which the usual change and the present rate are taken
_FEWEST = 6  # readings before it
CLEAR = 5.0  # times the usual change


class Change(NamedTuple):
    before: int  # rows
    peak: int
    latest: int
    at_once: float
    remaining: float
    times_usual: float  # NaN where the earlier record is too short to say
    lasts: bool


def _changes_over(days: np.ndarray, values: np.ndarray, lag: float) -> tuple[np.ndarray, np.ndarray]:
    """From each reading to the one about so much later, and the days between."""
    first = robust.thinned(np.arange(len(days) - 1))
    later = np.maximum(days.searchsorted(days[first] + 0.8 * lag), first + 1)
    first, later = first[later < len(days)], later[later < len(days)]
    return values[later] - values[first], days[later] - days[first]


def change_across(
    days: np.ndarray, net: np.ndarray, doubt: np.ndarray, start: float, end: float, stop: float, least: float
) -> Change | None:
    """`net` has no NaN. Readings from `stop` on belong to the next happening. A change under `least` is none.
    `doubt` is how far the model of the loads may be out at each reading, for what they have done since before it.

    A movement that was already going on is carried forward, and not put down to the happening."""
    first, after = int(days.searchsorted(start)), int(days.searchsorted(end, "right"))
    after = min(after, len(days) - 1)
    if not first or after < first:
        return None
    latest = max(int(days.searchsorted(min(end + WATCHED_DAYS, stop))) - 1, after)
    past = slice(min(int(days.searchsorted(start - _USUAL_DAYS)), max(first - 4 * _FEWEST, 0)), first)
    recent = slice(min(int(days.searchsorted(start - _RATE_DAYS)), max(first - _FEWEST, 0)), first)
    rate = 0.0
    if first >= _FEWEST:
        moved, elapsed = _changes_over(days[recent], net[recent], np.ptp(days[recent]) / 2)
        rate = robust.median(moved / np.maximum(elapsed, 1e-9))
    moved = net[first : latest + 1] - net[first - 1] - rate * (days[first : latest + 1] - days[first - 1])
    soon = max(int(days.searchsorted(end + _AT_ONCE_DAYS)), after + 1) - first
    peak = int(np.abs(moved[:soon]).argmax())

    def times_usual(at: int) -> float:
        if first < _FEWEST:
            return np.nan
        lag = min(days[first + at] - days[first - 1], np.ptp(days[past]) / 2)
        earlier = _changes_over(days[past], net[past], max(lag, min(_AT_ONCE_DAYS, np.ptp(days[past]) / 2)))[0]
        usual = robust.quantile(np.abs(earlier - robust.median(earlier)), 0.9) / 1.645
        return abs(moved[at]) / max(np.hypot(usual, doubt[first + at]), least / CLEAR, 1e-12)

    then, now = times_usual(peak), times_usual(len(moved) - 1)
    lasts = bool(abs(moved[-1]) > abs(moved[peak]) / 4 and (now >= CLEAR or moved[-1] * moved[peak] > 0))
    return Change(first - 1, first + peak, latest, float(moved[peak]), float(moved[-1]), max(then, now), lasts)
