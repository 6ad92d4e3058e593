"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014).

Mirroring a series and taking its FFT is a type-II DCT, and VMD's filters are real, so the
iteration runs on N real coefficients. Alpha follows vmdpy: the filter is 1 / (1 + α (f - ω)²).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.numerics.jit import vector_kernel

# Spectra are scaled to this peak, so that in single precision no square overflows or goes subnormal.
_PEAK = 1e12
_LANES = 32


@dataclass(frozen=True)
class Decomposition:
    modes: np.ndarray  # one row a mode, lowest centre frequency first
    frequencies: np.ndarray  # cycles a sample
    iterations: int


@vector_kernel
def _update(
    mode: np.ndarray, residual: np.ndarray, positions: np.ndarray, centre: float, with_change: bool
) -> tuple[float, float, float]:
    """`positions` and `centre` are frequencies times √α. The moment is about the centre."""
    real = mode.dtype.type
    one, middle = real(1), real(centre)
    power = moment = change = real(0)
    for j in range(len(mode)):
        offset = positions[j] - middle
        target = residual[j] + mode[j]
        new = target / (one + offset * offset)
        if with_change:
            change += (new - mode[j]) * (new - mode[j])
        mode[j] = new
        residual[j] = target - new
        power += new * new
        moment += new * new * offset
    return power, moment, change


@vector_kernel
def _sweep(
    modes: np.ndarray, residual: np.ndarray, positions: np.ndarray, centres: np.ndarray, with_change: bool
) -> float:
    """One iteration over all modes. Returns their summed relative squared change, if that is wanted."""
    relative_change = 0.0
    for k in range(len(centres)):
        power, moment, change = _update(modes[k], residual, positions, centres[k], with_change)
        if power > 0:
            centres[k] += moment / power
            relative_change += change / power
    return relative_change


@vector_kernel
def _iterate(
    modes: np.ndarray,
    residual: np.ndarray,
    half_multiplier: np.ndarray,
    positions: np.ndarray,
    centres: np.ndarray,
    tau: float,
    tol: float,
    most: int,
) -> int:
    """`residual` is the spectrum, less the modes, plus half the Lagrange multiplier."""
    for iteration in range(most):
        change = _sweep(modes, residual, positions, centres, tol > 0)
        if tau:
            for j in range(len(residual)):
                ascent = tau / 2 * (residual[j] - half_multiplier[j])
                half_multiplier[j] += ascent
                residual[j] += ascent
        if change < tol:
            return iteration + 1
    return most


def _aligned_zeros(rows: int, length: int) -> np.ndarray:
    """Each row starts on a cache line and fills whole vectors. A store across two lines costs as much as two."""
    length = -(-length // _LANES) * _LANES
    room = np.zeros(rows * length + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + rows * length].reshape(rows, length)


def solve(
    spectrum: np.ndarray,
    frequencies: np.ndarray,
    centres: np.ndarray,
    alpha: float,
    tau: float,
    tol: float,
    max_iterations: int,
) -> tuple[np.ndarray, np.ndarray, int]:
    """The modes' spectra and centres, lowest first, and the iterations used.

    All iterations but the last run in single precision, which is twice as fast. The last starts
    from the exact residual, so that the modes keep the digits of a datum of millions."""
    scale = _PEAK / (np.abs(spectrum).max() or 1.0)
    root, count = np.sqrt(alpha), len(spectrum)
    centres, work = centres * root, _aligned_zeros(len(centres) + 3, count)
    coarse, (residual, half_multiplier, positions) = work[:-3], work[-3:]
    residual[:count], positions[:count] = spectrum * scale, frequencies * root
    used = _iterate(
        coarse, residual, half_multiplier, positions, centres, float(tau), float(tol), int(max_iterations) - 1
    )
    modes = np.divide(coarse[:, :count], scale, dtype=float)
    _sweep(modes, spectrum - modes.sum(0) + half_multiplier[:count] / scale, frequencies * root, centres, False)
    centres /= root
    order = np.argsort(centres, kind="stable")
    moved = np.flatnonzero(order != np.arange(len(order)))
    modes[moved] = modes[order[moved]]  # fresh memory for all of them costs a twentieth of the whole
    return modes, centres[order], used + 1


def to_spectrum(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and their frequencies. White noise keeps its variance in each coefficient."""
    spectrum = scipy.fft.dct(values, norm="ortho")
    # The orthonormal transform scales the mean down, where the mirrored FFT does not.
    spectrum[0] *= np.sqrt(2)
    return spectrum, np.arange(len(values)) / (2 * len(values))


def to_series(spectra: np.ndarray) -> np.ndarray:
    """The inverse of `to_spectrum`, along the last axis. Overwrites its input."""
    spectra[..., 0] /= np.sqrt(2)
    return scipy.fft.idct(spectra, norm="ortho", overwrite_x=True)


def starting_centres(init: str, modes: int, spectrum: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    centres = np.arange(modes) * 0.5 / modes
    if init == "zero":
        centres[:] = 0
    elif init == "peak":
        # One mode for the trend and one on the strongest cycle; evenly spaced starts merge the two.
        # Weighting by frequency stops the trend's own leakage from counting as that cycle.
        slow = slice(len(spectrum) - int(np.count_nonzero(frequencies > 0.25)))
        centres[1:2] = frequencies[np.argmax(spectrum[slow] ** 2 * frequencies[slow])]
    elif init != "uniform":
        raise DamQCError(f"init must be 'uniform', 'zero', 'peak' or a list of frequencies, not '{init}'.")
    return centres


def vmd(
    values: np.ndarray | Sequence[float],
    modes: int = 7,
    alpha: float = 2000.0,
    *,
    init: str | Sequence[float] | np.ndarray = "peak",
    tau: float = 0.0,
    tol: float = 1e-6,
    max_iterations: int = 498,
) -> Decomposition:
    """Splits evenly spaced values into narrow-band modes.

    Stops when the modes' summed relative squared change falls below `tol`."""
    series = np.asarray(values, float)
    if series.ndim != 1 or len(series) < 2 or not np.isfinite(series).all():
        raise DamQCError("VMD needs one series of at least two values, none missing. `analyse` handles gaps.")
    if modes < 1 or not alpha > 0 or max_iterations < 1:
        raise DamQCError("VMD needs at least one mode, one iteration and an alpha above zero.")
    spectrum, frequencies = to_spectrum(series)
    centres = starting_centres(init, modes, spectrum, frequencies) if isinstance(init, str) else np.array(init, float)
    if centres.shape != (modes,):
        raise DamQCError(f"init must hold one frequency for each of the {modes} modes.")
    spectra, centres, used = solve(spectrum, frequencies, centres, alpha, tau, tol, max_iterations)
    return Decomposition(to_series(spectra), centres, used)
