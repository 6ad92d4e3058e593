"""Features from linear regression, wavelet energy, the FFT, peak shape and STL.

None changes when the values are rescaled, shifted or negated.
"""

from dataclasses import dataclass

import numpy as np
import pywt
from scipy import fft, ndimage
from statsmodels.tsa.seasonal import STL

from damqc_desktop.numerics import robust

LABELS = (
    "Linear trend R²",
    "Wavelet energy, fine scales",
    "Wavelet energy, middle scales",
    "Wavelet energy, coarse scales",
    "Cycles in the record (log10)",
    "Share of variance in the main cycle",
    "Harmonic 2 over harmonic 1",
    "Harmonic 3 over harmonic 1",
    "Harmonics 4 and 5 over harmonic 1",
    "Peak sharpness",
    "Skew of the cycle",
    "Kurtosis of the cycle",
    "STL seasonal strength",
    "STL trend strength",
)
_POINTS = 4096
_PER_CYCLE = 12
_STL_CYCLES = 40


@dataclass(frozen=True)
class Features:
    values: np.ndarray
    period_days: float
    trend: np.ndarray  # at each reading, in the sensor's unit
    cycle: np.ndarray


def _on_grid(position: np.ndarray, values: np.ndarray, points: int) -> np.ndarray:
    """Means in equal bins from 0 to 1; empty bins are bridged."""
    bins = np.minimum((position * points).astype(int), points - 1)
    starts = robust.group_starts(bins)
    return np.interp(
        (np.arange(points) + 0.5) / points, robust.group_means(position, starts), robust.group_means(values, starts)
    )


def _main_cycle(grid: np.ndarray) -> float:
    """In cycles a record, at least one and a half."""
    padding = 32
    power = np.abs(fft.rfft(grid * np.hanning(len(grid)) ** 0.5, padding * len(grid))) ** 2
    first = int(1.5 * padding)
    return float(first + power[first : max(len(power) // 2, first + 1)].argmax()) / padding


def _fit_cycle(position: np.ndarray, values: np.ndarray, cycles: float) -> tuple[np.ndarray, np.ndarray, float]:
    design = np.column_stack([np.ones(len(position)), position, robust.harmonics(position, 1 / cycles, 5)])
    sizes = np.linalg.solve(design.T @ design + 1e-6 * len(values) * np.eye(12), design.T @ values)
    return design, sizes, float(np.mean((values - design @ sizes) ** 2))


def _stl_strengths(position: np.ndarray, values: np.ndarray, cycles: float) -> tuple[float, float]:
    if cycles < 2:
        return 0.0, 1.0
    points = int(cycles * _PER_CYCLE)
    whole = position <= points / (cycles * _PER_CYCLE)
    grid = _on_grid(position[whole] * cycles * _PER_CYCLE / points, values[whole], points)
    parts = STL(grid[: _STL_CYCLES * _PER_CYCLE], period=_PER_CYCLE, seasonal=13, seasonal_deg=0).fit()
    rest = parts.resid.var()
    return max(0.0, 1 - rest / ((parts.seasonal + parts.resid).var() + 1e-12)), float(
        parts.trend.var() / (grid.var() + 1e-12)
    )


def extract(days: np.ndarray, readings: np.ndarray) -> Features:
    span = float(days[-1] - days[0]) or 1.0
    position = (days - days[0]) / span
    median = ndimage.median_filter(readings, 5, mode="mirror")
    wild = np.abs(readings - median) > 5 * robust.robust_sd(np.diff(readings))
    values = np.where(wild, median, readings)
    datum, scale = values.mean(), values.std() or 1.0
    values = (values - datum) / scale
    line = np.polyval(np.polyfit(position, values, 1), position)
    grid = _on_grid(position, values - line, min(len(values), _POINTS))

    energies = np.array([np.sum(band**2) for band in pywt.wavedec(grid, "db2", mode="periodization")[::-1]])
    bands = [part.sum() / (energies.sum() + 1e-12) for part in np.array_split(energies, 3)]

    # With few cycles the FFT's peak is off by enough to blur the harmonics.
    peak = _main_cycle(grid)
    sample = slice(None, None, len(values) // _POINTS | 1)
    cycles = min(
        peak + np.linspace(-0.2, 0.2, 21), key=lambda tried: _fit_cycle(position[sample], values[sample], tried)[2]
    )
    design, sizes, _ = _fit_cycle(position, values, cycles)
    cycle = design[:, 2:] @ sizes[2:]
    waves = sizes[3::2] - 1j * sizes[2::2]
    power = np.abs(waves) ** 2 + 1e-12
    # A triangle's third harmonic peaks with its first; a flattened wave's opposes it.
    sharpness = (waves[2] * np.conj(waves[0]) ** 3).real / power[0] ** 2
    shape = robust.harmonics(np.arange(64.0), 64, 5) @ sizes[2:]
    shape /= shape.std() + 1e-12
    measures = [
        line.var(), *bands, np.log10(cycles), cycle.var(),
        power[1] / power[0], power[2] / power[0], power[3:].sum() / power[0],
        sharpness, abs(np.mean(shape**3)), np.mean(shape**4), *_stl_strengths(position, values, cycles),
    ]  # fmt: skip
    return Features(np.array(measures), span / cycles, design[:, :2] @ sizes[:2] * scale + datum, cycle * scale)
