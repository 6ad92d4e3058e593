"""An evenly spaced stand-in for a series, for methods that need one."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.series import Series
from damqc_desktop.numerics import robust, schedule


@dataclass(frozen=True)
class EvenSeries:
    """Every reading has a slot of its own. Results are read back from those slots alone."""

    values: np.ndarray  # less the datum, over the scale
    slots: np.ndarray
    datum: float
    scale: float
    step_days: float


def evenly_spaced(series: Series, seed: int) -> EvenSeries:
    absent = np.zeros(len(series) - 1)
    np.put(absent, *schedule.missed(series.days))
    if absent.sum() > 2 * len(series):  # keep the size linear by shortening the longest gaps
        ordered = np.sort(absent)
        totals = np.cumsum(ordered) + ordered * np.arange(len(ordered))[::-1]
        absent = np.minimum(absent, max(ordered[totals <= 2 * len(series)].max(initial=0), 2))
    slots = np.append(0, np.cumsum(absent + 1)).astype(int)
    datum, scale = float(series.values.mean()), float(series.values.std()) or 1.0
    known = (series.values - datum) / scale
    values = np.interp(np.arange(slots[-1] + 1), slots, known)
    if len(values) > len(known):
        # A filling with no noise in it would pass for signal, and the search would fit the noise.
        values += np.random.default_rng(seed).normal(0, robust.robust_sd(np.diff(known, 2)) / 6**0.5, len(values))
        values[slots] = known
    return EvenSeries(values, slots, datum, scale, float(series.days[-1] - series.days[0]) / slots[-1])
