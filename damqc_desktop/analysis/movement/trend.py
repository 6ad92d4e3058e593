"""Movement one way throughout a record, which a model fitted to that record takes for normal."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.constants import LONGER_THAN_A_SEASON, TREND_SCATTERS, YOUNG_TREND_SCATTERS


class Trend(NamedTuple):
    size: float
    scatter: float
    rate_at_first: float  # a day
    rate_now: float


def steady_trend(days: np.ndarray, means: np.ndarray, weights: np.ndarray, net_of_warmth: bool) -> Trend | None:
    """Of means from which loads, seasons and all other movement have been taken."""
    span = float(days[-1] - days[0])
    young = span < LONGER_THAN_A_SEASON
    curve = np.polynomial.Polynomial.fit(days, means, 2 if young else 3, w=np.sqrt(weights))
    path, rates = curve(days), curve.deriv()(days)
    size, scatter = float(path[-1] - path[0]), float(np.sqrt(np.average((means - path) ** 2, weights=weights)))
    if abs(size) <= max(
        (YOUNG_TREND_SCATTERS if young and not net_of_warmth else TREND_SCATTERS) * scatter, 0.85 * np.ptp(path)
    ):
        return None
    lately = days[-1] - span / 4
    return Trend(size, scatter, float(rates[0]), float(path[-1] - curve(lately)) / (span / 4))
