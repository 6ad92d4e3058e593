"""Denoising: daily and annual harmonics plus a Whittaker trend, as stiff as cross-validation allows."""

from functools import cache
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics.jit import kernel
from damqc_desktop.numerics.robust import harmonics, median, pieces, thinned, usual_step

# Plain generalised cross-validation now and then picks a curve that follows the noise.
_COST_OF_FREEDOM = 1.4
_PIECE = 8192  # readings; the stiffness is as sure on these as on ten times as many
_LOG_STIFFNESS = np.arange(-1.0, 11.5, 1.0)


@kernel
def roughness(
    spacing: np.ndarray, weights: np.ndarray, columns: np.ndarray, stiffness: float
) -> tuple[np.ndarray, float]:
    """What a second-order Whittaker smoother leaves of each column, and its degrees of freedom."""
    n, width = columns.shape
    diagonal, first, second = np.zeros(n + 2), np.zeros(n + 2), np.zeros(n + 2)
    for i in range(n - 2):
        left, right = 1 / spacing[i], 1 / spacing[i + 1]
        middle = -left - right
        penalty = 2 * stiffness / (spacing[i] + spacing[i + 1])
        diagonal[i] += penalty * left * left
        diagonal[i + 1] += penalty * middle * middle
        diagonal[i + 2] += penalty * right * right
        first[i] += penalty * left * middle
        first[i + 1] += penalty * middle * right
        second[i] += penalty * left * right
    out = np.zeros((n + 2, width))
    for i in range(n):  # LDLᵀ of the five-banded system, with the forward substitution
        inverse = 1 / (diagonal[i] + weights[i])
        near, far = first[i] * inverse, second[i] * inverse
        diagonal[i + 1] -= near * first[i]
        first[i + 1] -= near * second[i]
        diagonal[i + 2] -= far * second[i]
        diagonal[i], first[i], second[i] = inverse, near, far
        for c in range(width):
            value = out[i, c] + weights[i] * columns[i, c]
            out[i + 1, c] -= near * value
            out[i + 2, c] -= far * value
            out[i, c] = value * inverse
    freedom = next_own = next_cross = after_own = 0.0
    for i in range(n - 1, -1, -1):  # back substitution, and the inverse's diagonal by Takahashi's recursion
        near, far = first[i], second[i]
        for c in range(width):
            out[i, c] -= near * out[i + 1, c] + far * out[i + 2, c]
        cross = -near * next_own - far * next_cross
        own = diagonal[i] - near * cross + far * (near * next_cross + far * after_own)
        freedom += weights[i] * own
        after_own, next_own, next_cross = next_own, own, cross
    for i in range(n):
        for c in range(width):
            out[i, c] = columns[i, c] - out[i, c]
    return out[:n], freedom


class _Tuning(NamedTuple):
    step: float  # days
    period: float  # of the shortest natural cycle that the record both resolves and repeats
    used: int  # columns of its harmonics
    stiffness: float


def _system(
    days: np.ndarray, values: np.ndarray, usable: np.ndarray, step: float, period: float, used: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Spacing, weights and columns for `roughness`, and the datum that the first column is counted from."""
    datum = values[usable].mean()
    columns = np.empty((len(days), used + 1))
    columns[:, 0] = np.where(usable, values - datum, 0)
    if used:
        columns[:, 1:] = harmonics(days, period, used // 2)
    return np.clip(np.diff(days) / step, 0.2, 1e4), np.where(usable, 1.0, 1e-9), columns, datum


def _with_peaks(residuals: np.ndarray, curve: np.ndarray, least_noise: float) -> np.ndarray:
    """Puts back what a stiff curve rounded off: local means of the residuals that noise cannot explain."""
    noise = max(1.4826 * median(np.abs(thinned(residuals))), least_noise)
    for width in (1, 3, 9):
        if len(curve) > width:
            local = np.convolve(residuals, np.ones(width) / width, "same")
            local[np.abs(local) < 4.5 * noise / np.sqrt(width)] = 0
            curve, residuals = curve + local, residuals - local
    return curve


def _stiffness(spacing: np.ndarray, weights: np.ndarray, columns: np.ndarray) -> tuple[float, int]:
    """The stiffness, and the number of cycle columns, with the least cross-validated error."""
    weighted, count = columns.T * weights, weights.sum()

    @cache
    def error(index: int) -> tuple[float, int]:
        rough, freedom = roughness(spacing, weights, columns, 10 ** _LOG_STIFFNESS[index])
        cross, squares = weighted @ rough, (rough.T * weights) @ rough
        options = []
        for used in range(0, columns.shape[1], 2):  # no cycle, its fundamental, and with its overtone
            mix = _mix(cross[: used + 1, : used + 1])
            spare = max(count - _COST_OF_FREEDOM * (freedom + used), 1e-3)
            options.append((float(mix @ squares[: used + 1, : used + 1] @ mix) / spare**2, used))
        return min(options)

    # A coarse look finds the right valley, and a walk downhill its floor.
    best = min((1, 5, 9), key=error)
    while (better := min((best, max(best - 1, 0), min(best + 1, len(_LOG_STIFFNESS) - 1)), key=error)) != best:
        best = better
    return 10 ** _LOG_STIFFNESS[best], error(best)[1]


def _mix(cross: np.ndarray) -> np.ndarray:
    """Weights that take the fitted cycle columns away from the first column."""
    return np.append(1, -np.linalg.solve(cross[1:, 1:] + 1e-9 * np.eye(len(cross) - 1), cross[1:, 0]))


def _tune(days: np.ndarray, values: np.ndarray, usable: np.ndarray, repeated: list[float]) -> _Tuning:
    step = usual_step(days) or float(np.diff(days).max()) or 1.0
    period = next((period for period in repeated if step <= period / 6), 0.0)
    stiffness, used = _stiffness(*_system(days, values, usable, step, period, 4 * bool(period))[:3])
    return _Tuning(step, period, used, float(stiffness))


def _curve(
    days: np.ndarray, values: np.ndarray, usable: np.ndarray, tuning: _Tuning, least_noise: float | None, rows: slice
) -> np.ndarray:
    if usable.sum() < 5:
        return np.full(len(values), median(values))[rows]
    spacing, weights, columns, datum = _system(days, values, usable, *tuning[:3])
    rough, _ = roughness(spacing, weights, columns, tuning.stiffness)
    residuals = rough @ _mix((columns.T * weights) @ rough)
    curve = columns[:, 0] - residuals + datum
    return (curve if least_noise is None else _with_peaks(residuals * usable, curve, least_noise))[rows]


def denoise(
    days: np.ndarray,
    values: np.ndarray,
    usable: np.ndarray,
    resolution: float,
    keep_peaks: bool = True,
) -> np.ndarray:
    """The smooth signal at every time, fitted to the usable readings. Take steps out first."""
    if usable.sum() < 5:
        return np.full(len(values), median(values))
    out = np.empty(len(values))
    repeated = [period for period in (1.0, YEAR_DAYS) if days[-1] - days[0] >= 2 * period]
    least_noise = resolution / 2 if keep_peaks else None
    tuning, tuned_pace = _Tuning(1.0, 0.0, 0, 1.0), np.nan
    for own in pieces(len(values), _PIECE):
        pace = (days[own.stop - 1] - days[own.start]) / (own.stop - own.start)
        # A new reading schedule is tuned anew.
        if not tuned_pace / 2 <= pace <= 2 * tuned_pace and usable[own].sum() >= 5:
            tuning, tuned_pace = _tune(days[own], values[own], usable[own], repeated), pace
        # By here a reading's pull on the curve has died away, so the pieces meet.
        context = min(64 + int(12 * tuning.stiffness**0.25), _PIECE // 2)
        wide = slice(max(own.start - context, 0), own.stop + context)
        inner = slice(own.start - wide.start, own.stop - wide.start)
        out[own] = _curve(days[wide], values[wide], usable[wide], tuning, least_noise, inner)
    return out
