"""A record's main cycle: the largest that really comes round again."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from damqc_desktop.model.times import WHOLE_YEAR, YEAR_DAYS
from damqc_desktop.numerics import robust

_POINTS, _PADDING = 4096, 16
_PHASES = 12
_REPEATS = 0.25  # the share of a cycle's variance that the other cycles must foretell
_BY_CHANCE = 1.5  # over the number of cycles: that share for a period that was chosen to fit
_NATURAL = 1.15  # how much better another period must do than the day or the year


class Cycle(NamedTuple):
    turns: float  # in the record
    size: float  # the variance that comes round again
    repeats: float
    is_clear: bool


def on_grid(position: np.ndarray, values: np.ndarray, points: int) -> np.ndarray:
    """Means in equal bins from 0 to 1; empty bins are bridged."""
    starts = robust.group_starts(np.minimum((position * points).astype(int), points - 1))
    return np.interp(
        (np.arange(points) + 0.5) / points, robust.group_means(position, starts), robust.group_means(values, starts)
    )


def fit_cycle(
    position: np.ndarray, values: np.ndarray, cycles: float, harmonics: int = 5
) -> tuple[np.ndarray, np.ndarray, float]:
    """A line and harmonics: their columns, their sizes, and the variance that they leave."""
    design = np.column_stack([np.ones(len(position)), position, robust.harmonics(position, 1 / cycles, harmonics)])
    sizes = np.linalg.solve(design.T @ design + 1e-6 * len(values) * np.eye(design.shape[1]), design.T @ values)
    return design, sizes, float(np.mean((values - design @ sizes) ** 2))


def _peaks(position: np.ndarray, values: np.ndarray) -> set[float]:
    """In cycles a record: the spectrum's highest, and its highest once the slow wandering is discounted."""
    grid = on_grid(position, values, min(len(values), _POINTS))
    power = np.abs(fft.rfft(grid * np.hanning(len(grid)) ** 0.5, _PADDING * len(grid))) ** 2
    counts = np.arange(2 * _PADDING, max(len(power) // 2, 2 * _PADDING + 1))
    peaks = {float(counts[(power[counts] * counts**exponent).argmax()]) / _PADDING for exponent in (0, 1)}
    position, values = robust.thinned(position, 1024), robust.thinned(values, 1024)
    # With few cycles the FFT's peak is off by enough to blur the harmonics.
    return {
        float(min(peak + np.linspace(-0.2, 0.2, 11), key=lambda tried: fit_cycle(position, values, tried)[2]))
        if peak < 50
        else peak
        for peak in peaks
    }


def _tried(position: np.ndarray, values: np.ndarray, count: float, is_natural: bool) -> Cycle:
    if count < 2 and is_natural:  # a year is known to come round, so it need only fit
        design, sizes, left = fit_cycle(position, values, count, 1)
        size = float((design[:, 2:] @ sizes[2:]).var())
        return Cycle(count, size, size / (size + left + 1e-12), size > 2 * left)
    bins = (position * count * _PHASES).astype(int)
    starts = robust.group_starts(bins)
    bins, means = bins[starts], robust.group_means(values, starts)
    whole = np.interp(np.arange(bins[-1] + 1), bins, means)
    running = np.convolve(whole, np.ones(_PHASES) / _PHASES, "valid")
    swings = means - np.interp(bins, np.arange(len(running)) + (_PHASES - 1) / 2, running)
    phases = bins % _PHASES
    others = (np.bincount(phases, swings)[phases] - swings) / np.maximum(np.bincount(phases)[phases] - 1, 1)
    repeats = max(1 - float(np.sum((swings - others) ** 2) / (swings @ swings + 1e-12)), 0.0)
    needed = _REPEATS if is_natural else max(_REPEATS, _BY_CHANCE / count)
    return Cycle(count, repeats * float(np.mean(swings**2)), repeats, repeats >= needed)


def main_cycle(days: np.ndarray, position: np.ndarray, values: np.ndarray) -> Cycle:
    """Of values that have no linear trend. Where none is clear, the one that comes nearest."""
    span = float(days[-1] - days[0])
    natural = [span / YEAR_DAYS] * (span >= WHOLE_YEAR * YEAR_DAYS) + [span] * (
        span >= 3 and robust.usual_step(days) < 0.3
    )
    tried = [(_tried(position, values, count, True), _NATURAL) for count in natural]
    tried += [(_tried(position, values, count, False), 1.0) for count in sorted(_peaks(position, values))]
    return max(tried, key=lambda pair: (pair[0].is_clear, pair[0].size * pair[1]))[0]
