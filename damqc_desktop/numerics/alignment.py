"""The one rule by which a record is brought onto another's times: straight lines, and nothing in a gap."""

import numpy as np

from damqc_desktop.numerics import schedule


def silences(days: np.ndarray, bridged: float, reach: float = 0.0, longest: float = np.inf) -> np.ndarray:
    """Rows of a first and a last day between which the record says nothing.

    Those are its gaps of over `bridged` days, any step of over `longest`, and all that lies `reach` past its ends."""
    steps = np.diff(days)
    gaps = schedule.gaps(days)
    gaps = np.union1d(gaps[steps[gaps] > max(bridged, 2 * reach)], np.flatnonzero(steps > longest))
    firsts = np.concatenate([[-np.inf], days[gaps] + reach, days[-1:] + reach])
    lasts = np.concatenate([days[:1] - reach, days[gaps + 1] - reach, [np.inf]])
    return np.column_stack([firsts, lasts])


def is_silent(days: np.ndarray, silent: np.ndarray) -> np.ndarray:
    """`silent` is what `silences` gave."""
    return days < silent[silent[:, 0].searchsorted(days) - 1, 1]


def between(days: np.ndarray, own_days: np.ndarray, values: np.ndarray) -> np.ndarray:
    """NaN on either side of a NaN, which is never bridged."""
    if np.array_equal(days, own_days):
        return values
    at = own_days.searchsorted(days).clip(max=len(own_days) - 1)
    return np.where(own_days[at] == days, values[at], np.interp(days, own_days, values))
