"""Means over equal spans of time."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.numerics.jit import kernel


class Bins(NamedTuple):
    """One entry for each span that holds a value."""

    starts: np.ndarray  # the row of its first value
    counts: np.ndarray
    days: np.ndarray  # the mean time
    means: np.ndarray


@kernel
def _fill(days: np.ndarray, values: np.ndarray, span: float, rows: np.ndarray, means: np.ndarray) -> int:
    filled = at = 0
    while at < len(days):
        # A reading on the hour must not fall into the hour before by a rounding error.
        end = max((np.floor(days[at] / span + 1e-6) + 1 - 1e-6) * span, np.nextafter(days[at], np.inf))
        first, count, times, total = at, 0, 0.0, 0.0
        while at < len(days) and days[at] < end:
            if values[at] == values[at]:
                count, times, total = count + 1, times + days[at], total + values[at]
            elif not count:
                first += 1
            at += 1
        if count:
            rows[0, filled], rows[1, filled] = first, count
            means[0, filled], means[1, filled] = times / count, total / count
            filled += 1
    return filled


def binned(days: np.ndarray, values: np.ndarray, span: float) -> Bins:
    """`days` rise, and NaN values are skipped. Spans count from 1970, so a span of 1 is a calendar day."""
    most = min(len(days), int((days[-1] - days[0]) / span) + 3) if len(days) else 0
    rows, means = np.empty((2, most), np.int64), np.empty((2, most))
    filled = _fill(np.ascontiguousarray(days), np.ascontiguousarray(values), float(span), rows, means)
    return Bins(rows[0, :filled], rows[1, :filled], means[0, :filled], means[1, :filled])
