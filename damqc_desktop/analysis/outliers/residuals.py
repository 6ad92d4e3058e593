"""What 3σ, K-medoids and Isolation Forest look at: residuals from a robust baseline."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.series import Series
from damqc_desktop.model.flags import Flag
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.smoothing import denoise


@dataclass(frozen=True)
class Residuals:
    baseline: np.ndarray
    z: np.ndarray  # in standard deviations
    scale: float  # the usual one of those


def residuals(series: Series, published: bool, local: bool = False) -> Residuals:
    """As published there is no baseline: each raw value is set against the mean of all."""
    values = series.values
    sound = np.ones(len(values), bool) if published else series.spike_flags == Flag.GOOD
    baseline = denoise(series.days, values, sound, series.resolution, keep_peaks=False)
    if published:
        return Residuals(baseline, (values - values.mean()) / values.std(), float(values.std()))
    rest = values - baseline
    # A baseline that follows every reading leaves residuals smaller than any real error.
    bends = np.abs(np.diff(values, 2, prepend=values[0], append=values[-1]))
    floor = max(robust.robust_sd(rest), float(np.quantile(bends, 0.8)) / 1.2816 / 6**0.5, 0.8 * series.resolution)
    scale = np.maximum(robust.local_quantile(np.abs(rest), 101, 0.8) / 1.2816 / 1.1, floor) if local else floor
    return Residuals(baseline, rest / scale, floor)
