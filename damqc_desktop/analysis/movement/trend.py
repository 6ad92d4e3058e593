"""Movement one way throughout a record."""

from collections.abc import Callable

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import daily_means

_LONGER_THAN_A_SEASON = 270  # days: no annual cycle goes one way for this long


_LEAST_FOR_TREND = 12  # days with readings


_TREND_SCATTERS = 10


def steady_trend(
    times: np.ndarray,
    clock: np.ndarray,
    values: np.ndarray,
    unit: str,
    ageing: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Event | None:
    """Movement one way throughout the record, which a model fitted to that record would take for normal.

    `clock` is `times` in days, and `values` may be NaN. `ageing` puts back what a model took out of them."""
    first, last = robust.known_ends(values) or (0, 0)
    if (span := float(clock[last] - clock[first])) < _LONGER_THAN_A_SEASON:
        return None
    days, means = daily_means(clock, values)
    means = means + ageing(days) if ageing else means
    curve = np.vander((days - days[0]) / span * 2 - 1, 4)
    design = np.hstack([curve, robust.harmonics(days, YEAR_DAYS, 2)]) if span > 1.25 * YEAR_DAYS else curve
    if len(days) < max(2 * design.shape[1], _LEAST_FOR_TREND):
        return None
    sizes = np.linalg.lstsq(design.T @ design, design.T @ (means - means.mean()), rcond=1e-13)[0]
    path, scatter = curve @ sizes[:4], float(np.std(means - design @ sizes)) + 1e-9 * float(np.ptp(means)) + 1e-300
    size = float(path[-1] - path[0])
    if abs(size) <= max(_TREND_SCATTERS * scatter, 0.85 * np.ptp(path)):
        return None
    if abs(size) <= robust.LEAST_DIGITS * robust.resolution(values[~np.isnan(values)]):
        return None
    lately = float(path[-1] - np.interp(days[-1] - span / 4, days, path)) / (span / 4) * YEAR_DAYS
    reason = message("trend", size=size, unit=unit, days=span, rate=lately)
    return Event(
        "drift",
        times[first],
        times[last],
        size,
        min(abs(size) / scatter / _TREND_SCATTERS, 99),
        reason,
        returned=False,
        rule="trend",
    )
