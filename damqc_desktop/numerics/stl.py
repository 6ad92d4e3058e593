"""Seasonal-trend decomposition by loess (Cleveland and others, 1990), for whole cycles with no gaps.

It gives what statsmodels' STL does with `seasonal_deg=0`, without the time that importing that takes.
"""

from functools import lru_cache

import numpy as np

_ROUNDS = 5


@lru_cache(maxsize=12)
def _loess(count: int, span: int, linear: bool, beyond: int = 0) -> np.ndarray:
    """The weights that smooth `count` values, at each of them and at `beyond` more on either side."""
    at, places = np.arange(-beyond, count + beyond)[:, None], np.arange(count)
    first = np.clip(at - span // 2, 0, max(count - span, 0))
    reach = np.maximum(at - first, np.minimum(first + span, count) - 1 - at) + max(span - count, 0) // 2
    weights = (1 - (np.abs(places - at) / reach) ** 3).clip(0) ** 3
    weights /= weights.sum(1, keepdims=True)
    if linear:
        offsets = places - (weights * places).sum(1, keepdims=True)
        weights *= 1 + offsets * (at - places + offsets) / (weights * offsets**2).sum(1, keepdims=True)
    return weights


def _odd_above(value: float) -> int:
    return int(np.ceil(value)) | 1


def stl(values: np.ndarray, period: int, seasonal: int) -> tuple[np.ndarray, np.ndarray]:
    """The trend and the seasonal part."""
    count, trend = len(values), np.zeros(len(values))
    box = np.convolve(np.convolve(np.ones(period), np.ones(period)), np.ones(3)) / (3 * period**2)
    for _ in range(_ROUNDS):
        cycles = (_loess(count // period, seasonal, False, 1) @ (values - trend).reshape(-1, period)).ravel()
        season = cycles[period:-period] - _loess(count, _odd_above(period + 1), True) @ np.convolve(
            cycles, box, "valid"
        )
        trend = _loess(count, _odd_above(1.5 * period / (1 - 1.5 / seasonal)), True) @ (values - season)
    return trend, season
