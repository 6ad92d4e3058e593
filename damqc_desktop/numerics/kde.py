"""Gaussian kernel density on a grid, in linear time."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.numerics.robust import robust_sd

_BINS_PER_BANDWIDTH = 8
_REACH = 2000  # bandwidths either side of the median; anything further has no density to speak of


@dataclass(frozen=True)
class Density:
    grid: np.ndarray
    density: np.ndarray

    def relative(self, values: np.ndarray) -> np.ndarray:
        """The density at each value, as a share of the peak."""
        return np.interp(values, self.grid, self.density, 0, 0) / self.density.max()

    def bounds(self, share: float) -> tuple[float, float]:
        """Where the density, going outward from its peak, first falls below this share of the peak."""
        peak = int(self.density.argmax())
        thin = np.flatnonzero(self.density < share * self.density[peak])
        return float(self.grid[thin[thin < peak].max(initial=0)]), float(
            self.grid[thin[thin > peak].min(initial=len(self.grid) - 1)]
        )


def silverman(values: np.ndarray) -> float:
    return 1.06 * (min(robust_sd(values), values.std()) or values.std() or 1.0) * len(values) ** -0.2


def estimate(values: np.ndarray, bandwidth: float) -> Density:
    middle = np.median(values)
    step = bandwidth / _BINS_PER_BANDWIDTH
    offsets = (values - middle) / step
    offsets = offsets[np.abs(offsets) < _REACH * _BINS_PER_BANDWIDTH]
    margin = 6 * _BINS_PER_BANDWIDTH
    first = int(np.floor(offsets.min(initial=0))) - margin
    size = int(np.ceil(offsets.max(initial=0))) - first + margin + 1
    whole, part = np.divmod(offsets - first, 1)
    bins = whole.astype(int)
    counts = np.bincount(bins, 1 - part, size) + np.bincount(bins + 1, part, size)
    bell = np.exp(-0.5 * (np.arange(-margin, margin + 1) / _BINS_PER_BANDWIDTH) ** 2)
    density = np.convolve(counts, bell, "same") / (len(values) * bandwidth * np.sqrt(2 * np.pi))
    return Density(middle + (first + np.arange(size)) * step, density)
