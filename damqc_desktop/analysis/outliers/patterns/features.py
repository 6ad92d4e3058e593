"""Features from linear regression, wavelet energy, the FFT, peak shape and STL.

None changes when the values are rescaled, shifted or negated.
"""

from dataclasses import dataclass

import numpy as np
import pywt
from scipy import ndimage

from damqc_desktop.analysis.outliers.patterns.main_cycle import fit_cycle, main_cycle, on_grid
from damqc_desktop.numerics import metrics, robust
from damqc_desktop.numerics.stl import stl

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
    "Share of the cycle that repeats",
    "Rank correlation with time, squared",
    "Share left by the cycle and trend",
)
_POINTS = 4096
_PER_CYCLE = 12
_STL_CYCLES, _STL_SMOOTHING = 40, 13


@dataclass(frozen=True)
class Features:
    values: np.ndarray
    period_days: float
    has_a_cycle: bool
    trend: np.ndarray  # at each reading, in the sensor's unit
    cycle: np.ndarray


def _stl_strengths(
    position: np.ndarray, values: np.ndarray, cycles: float, by_statsmodels: bool
) -> tuple[float, float]:
    if (whole := min(int(cycles), _STL_CYCLES)) < 2:
        return 0.0, 1.0
    within = position <= whole / cycles
    grid = on_grid(position[within] * cycles / whole, values[within], whole * _PER_CYCLE)
    if by_statsmodels:
        from statsmodels.tsa.seasonal import STL

        parts = STL(grid, period=_PER_CYCLE, seasonal=_STL_SMOOTHING, seasonal_deg=0).fit()
        trend, season = parts.trend, parts.seasonal
    else:
        trend, season = stl(grid, _PER_CYCLE, _STL_SMOOTHING)
    seasonal = 1 - (grid - trend - season).var() / ((grid - trend).var() + 1e-12)
    return max(0.0, float(seasonal)), float(trend.var() / (grid.var() + 1e-12))


def extract(days: np.ndarray, readings: np.ndarray, by_statsmodels: bool = False) -> Features:
    span = float(days[-1] - days[0]) or 1.0
    position = (days - days[0]) / span
    median = ndimage.median_filter(readings, 5, mode="mirror")
    wild = np.abs(readings - median) > 5 * robust.robust_sd(np.diff(readings))
    values = np.where(wild, median, readings)
    datum, scale = values.mean(), values.std() or 1.0
    values = (values - datum) / scale
    line = np.polyval(np.polyfit(position, values, 1), position)
    grid = on_grid(position, values - line, min(len(values), _POINTS))

    energies = np.array([np.sum(band**2) for band in pywt.wavedec(grid, "db2", mode="periodization")[::-1]])
    bands = [part.sum() / (energies.sum() + 1e-12) for part in np.array_split(energies, 3)]

    main = main_cycle(days, position, values - line)
    cycles = main.turns
    design, sizes, _ = fit_cycle(position, values, cycles, 5 if cycles >= 2 else 3)
    design, sizes = np.pad(design, ((0, 0), (0, 12 - len(sizes)))), np.pad(sizes, (0, 12 - len(sizes)))
    cycle = design[:, 2:] @ sizes[2:]
    waves = sizes[3::2] - 1j * sizes[2::2]
    power = np.abs(waves) ** 2 + 1e-12
    # A triangle's third harmonic peaks with its first; a flattened wave's opposes it.
    sharpness = (waves[2] * np.conj(waves[0]) ** 3).real / power[0] ** 2
    shape = robust.harmonics(np.arange(64.0), 64, 5) @ sizes[2:]
    shape /= shape.std() + 1e-12
    rest = on_grid(position, values - cycle, min(len(values), 256))
    order = np.linspace(0, 1, len(rest))
    trend = np.polynomial.Polynomial.fit(order, rest, 3)(position)
    measures = [
        line.var(), *bands, np.log10(cycles), cycle.var(),
        power[1] / power[0], power[2] / power[0], power[3:].sum() / power[0],
        sharpness, abs(np.mean(shape**3)), np.mean(shape**4), *_stl_strengths(position, values, cycles, by_statsmodels),
        main.repeats * main.is_clear, metrics.pcc(order, rest.argsort().argsort()) ** 2, np.var(values - cycle - trend),
    ]  # fmt: skip
    return Features(np.array(measures), span / cycles, main.is_clear, trend * scale + datum, cycle * scale)
