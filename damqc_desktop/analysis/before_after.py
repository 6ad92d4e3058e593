"""What a sensor did at a known happening, set against what it usually does over as long a time."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.numerics import robust

WATCHED_DAYS = 30.0  # after the happening
_AT_ONCE_DAYS = 2.0
_USUAL_DAYS, _RATE_DAYS = 1830.0, 90.0  # before it, from which the usual change and the present rate are taken
_FEWEST = 6  # readings before it
CLEAR = 5.0  # times the usual change


class Change(NamedTuple):
    before: int  # rows
    peak: int
    latest: int
    largest: float
    remaining: float
    times_usual: float  # NaN where the earlier record is too short to say
    lasts: bool


def _changes_over(days: np.ndarray, values: np.ndarray, lag: float) -> tuple[np.ndarray, np.ndarray]:
    """From each reading to the one about so much later, and the days between."""
    first = robust.thinned(np.arange(len(days) - 1))
    later = np.maximum(days.searchsorted(days[first] + 0.8 * lag), first + 1)
    first, later = first[later < len(days)], later[later < len(days)]
    return values[later] - values[first], days[later] - days[first]


def strays(days: np.ndarray, values: np.ndarray, lag: float, *shares: float) -> list[float]:
    """How far the values go in so many days, besides any steady rate: what each share of their changes stays within."""
    changes = _changes_over(days, values, min(lag, np.ptp(days) / 2))[0]
    return np.quantile(np.abs(changes - robust.median(changes)), shares).tolist()


def change_across(
    days: np.ndarray, net: np.ndarray, doubt: float, start: float, end: float, stop: float, least: float
) -> Change:
    """`net` has no NaN, and has readings either side of the start. Those from `stop` on belong to the next happening.

    A movement that was already going on is carried forward, and not put down to the happening. A change under `least`
    is none. `doubt` is how far the model of the loads may be out."""
    first, after = int(days.searchsorted(start)), min(int(days.searchsorted(end, "right")), len(days) - 1)
    latest = max(int(days.searchsorted(min(end + WATCHED_DAYS, stop))) - 1, after)
    past = slice(min(int(days.searchsorted(start - _USUAL_DAYS)), max(first - 4 * _FEWEST, 0)), first)
    recent = slice(min(int(days.searchsorted(start - _RATE_DAYS)), max(first - _FEWEST, 0)), first)
    rate = 0.0
    if first >= _FEWEST:
        moved, elapsed = _changes_over(days[recent], net[recent], np.ptp(days[recent]) / 2)
        rate = robust.median(moved / np.maximum(elapsed, 1e-9))
    moved = net[first : latest + 1] - net[first - 1] - rate * (days[first : latest + 1] - days[first - 1])

    def times_usual(at: int) -> float:
        if first < _FEWEST:
            return np.nan
        often, seldom = strays(days[past], net[past], max(days[first + at] - days[first - 1], _AT_ONCE_DAYS), 0.9, 0.99)
        # A real sensor has wild days, and what it has done before by itself is no sign of the happening.
        usual = max(often / 1.645, 1.5 * seldom / CLEAR)
        return abs(moved[at]) / max(np.hypot(usual, doubt), least / CLEAR, 1e-12)

    # Pore pressure may take weeks to answer, but the sooner a change comes, the less it must be to stand out.
    soon = max(int(days.searchsorted(end + _AT_ONCE_DAYS)), after + 1) - first
    at_once, peak, last = int(np.abs(moved[:soon]).argmax()), int(np.abs(moved).argmax()), len(moved) - 1
    scores = {at: times_usual(at) for at in (at_once, peak, last)}
    peak = at_once if scores[at_once] >= CLEAR and not scores[peak] >= CLEAR else peak
    lasts = abs(moved[last]) > abs(moved[peak]) / 4 and (scores[last] >= CLEAR or moved[last] * moved[peak] > 0)
    return Change(
        first - 1, first + peak, latest, float(moved[peak]), float(moved[last]), max(scores.values()), bool(lasts)
    )
