"""The baseline: the readings from which a sensor's normal behaviour is learned."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.times import FIRST_TIME, YEAR_DAYS, Period


@dataclass(frozen=True)
class Baseline:
    """It judges the readings from `since` until the next baseline's, and learns from those up to `until`."""

    since: np.datetime64 = FIRST_TIME  # later where the engineer has accepted a new normal
    until: np.datetime64 | None = None  # None: not set yet, so `history_end` stands in
    left_out: tuple[Period, ...] = ()  # movement that came and went, and was not explained


def history_end(first: float, last: float) -> float:
    """Where the baseline of a record between these days ends: after about 70% of it, in whole years or months."""
    share = 0.7 * (last - first)
    if share >= 2 * YEAR_DAYS:
        return float(first + (share + 7) // YEAR_DAYS * YEAR_DAYS)  # a week short of a year counts as one
    unit = 30.0 if share >= 90 else 1.0
    return float(first + share // unit * unit)
