"""Finds pulses and steps in a series whose changes follow an autoregression.

A step is one wild change and a pulse is two that cancel. At each reading the likelihood ratio
of each shape is worked out; the strongest is taken out, and the search goes on.
"""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.numerics.jit import kernel, vector_kernel
from damqc_desktop.numerics.robust import local_quantile, median, quantile

ORDER = 12
WIDEST = 6
WINDOW = 61
_Q80_OF_NORMAL = 1.2816  # the 80% quantile of |x|, for a standard normal x
_WIDTH_PENALTY = 1.0  # in z²: of two shapes that fit alike, the narrower wins


@dataclass(frozen=True)
class Scan:
    """One entry a shape found, in the order of `start`. A step has width 0."""

    start: np.ndarray
    width: np.ndarray
    size: np.ndarray
    z: np.ndarray
    scatter: np.ndarray  # for each reading: the standard deviation of white noise with such changes
    tail: float  # how much heavier than Gaussian the tails of the ordinary z are


@vector_kernel
def _whitening_filter(changes: np.ndarray, order: int) -> np.ndarray:
    """Burg's method, which stays accurate on very smooth series."""
    taps = np.zeros(order + 1)
    taps[0] = 1.0
    forward, backward = changes.copy(), changes.copy()
    for m in range(1, order + 1):
        ahead, behind = forward[m:], backward[: len(changes) - m]
        cross, power = 0.0, 1e-12
        for i in range(len(ahead)):
            cross += ahead[i] * behind[i]
            power += ahead[i] * ahead[i] + behind[i] * behind[i]
        reflection = -2 * cross / power
        for i in range(len(ahead)):
            old = ahead[i]
            ahead[i] = old + reflection * behind[i]
            behind[i] += reflection * old
        before = taps.copy()
        for k in range(1, m + 1):
            taps[k] += reflection * before[m - k]
    return taps


@kernel
def _best_shape(
    pull: np.ndarray, coupling: np.ndarray, trust: np.ndarray, noise: np.ndarray, i: int
) -> tuple[float, int, float]:
    """(z², width, size) of the shape that best explains a wild change at i."""
    best = pull[i] ** 2 / (coupling[0] * noise[i] ** 2) - _WIDTH_PENALTY
    best_width, best_size = 0, pull[i] / (coupling[0] * trust[i])
    for width in range(1, min(WIDEST, len(pull) - 1 - i) + 1):
        up, down = trust[i], trust[i + width]
        match = up * pull[i] - down * pull[i + width]
        energy = coupling[0] * (up * up + down * down) - 2 * coupling[width] * up * down
        score = match * match / (energy * noise[i] ** 2) - _WIDTH_PENALTY * (width - 1)
        if score > best:
            best, best_width, best_size = score, width, match / energy
    return best, best_width, best_size


@kernel
def _alter(pull: np.ndarray, coupling: np.ndarray, at: int, amount: float) -> None:
    for j in range(max(0, at - ORDER), min(len(pull), at + ORDER + 1)):
        pull[j] -= amount * coupling[abs(j - at)]


@kernel
def _take_shapes(
    pull: np.ndarray, coupling: np.ndarray, trust: np.ndarray, noise: np.ndarray, least_z: float
) -> np.ndarray:
    """Rows of (change index, width, size, z). Takes the shapes out of `pull`."""
    n = len(pull)
    scores = np.empty(n)
    for i in range(n):
        scores[i] = _best_shape(pull, coupling, trust, noise, i)[0]
    found = np.empty((n // 4 + 1, 4))
    count = 0
    reach = ORDER + WIDEST
    while count < len(found):
        before = count
        for i in range(n):
            if scores[i] < least_z**2 or count == len(found):
                continue
            strongest = True
            for j in range(max(0, i - reach), min(n, i + reach + 1)):
                strongest &= scores[j] <= scores[i]
            if not strongest:
                continue
            score, width, size = _best_shape(pull, coupling, trust, noise, i)
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = i, width, size, score**0.5
            count += 1
            _alter(pull, coupling, i, size * trust[i])
            if width:
                _alter(pull, coupling, i + width, -size * trust[i + width])
            for j in range(max(0, i - reach), min(n, i + reach + 1)):
                scores[j] = _best_shape(pull, coupling, trust, noise, j)[0]
        if count == before:
            break
    return found[:count]


@vector_kernel
def _filtered(values: np.ndarray, coupling: np.ndarray) -> np.ndarray:
    """Each change's disagreement with what its neighbours on both sides predict."""
    out = np.zeros(len(values))
    for lag in range(min(ORDER + 1, len(values))):
        weight = coupling[lag] if lag else coupling[0] / 2
        early, late, early_out, late_out = values[: len(values) - lag], values[lag:], out[: len(out) - lag], out[lag:]
        for i in range(len(early)):
            early_out[i] += weight * late[i]
        for i in range(len(early)):
            late_out[i] += weight * early[i]
    return out


@kernel
def _fit(
    changes: np.ndarray, trust: np.ndarray, spread: np.ndarray, found: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The autoregression of the changes without the large shapes `found`, clipped to `reach` spreads:
    its coupling at each lag, the pull on each change, and the size of the ordinary pull there."""
    calm, scaled = changes.copy(), np.empty(len(changes))
    for row in range(len(found)):
        at, width, size = int(found[row, 0]), int(found[row, 1]), found[row, 2]
        if abs(size) > 3 * spread[at]:
            calm[at] -= size * trust[at]
            calm[at + width] += size * trust[at + width] if width else 0.0
    for i in range(len(calm)):
        calm[i] = min(max(calm[i], -reach * spread[i]), reach * spread[i])
        scaled[i] = calm[i] / spread[i]
    taps, coupling = _whitening_filter(scaled, min(ORDER, len(changes) // 12)), np.zeros(ORDER + 1)
    for lag in range(len(taps)):
        for k in range(lag, len(taps)):
            coupling[lag] += taps[k] * taps[k - lag]
    ordinary, norm = _filtered(calm, coupling), coupling[0] ** -0.5
    for i in range(len(ordinary)):
        ordinary[i] = abs(ordinary[i]) * norm
    return coupling, _filtered(changes, coupling), ordinary


def _local_sd(sizes: np.ndarray, floor: float) -> np.ndarray:
    """Never below the usual level: a calm spell does not make the sensor more exact."""
    local = local_quantile(sizes, WINDOW, 0.8) / _Q80_OF_NORMAL
    return np.maximum(local, max(quantile(local[::8], 0.5), floor))


def scan(changes: np.ndarray, trust: np.ndarray, resolution: float, least_z: float) -> Scan:
    """`changes[i]` leads from reading i to reading i + 1. `trust[i]`, at most 1, scales down a
    change over a longer interval than usual to what it would be over the usual one."""
    changes = (changes - median(changes)) * trust
    spread, found = _local_sd(np.abs(changes), resolution * 0.7), np.empty((0, 4))
    for reach in (3.0, 4.0):  # the second fit no longer sees the faults that the first found
        coupling, pull, ordinary = _fit(changes, trust, spread, found, reach)
        noise = _local_sd(ordinary, resolution * 0.3)
        found = _take_shapes(pull, coupling, trust, noise, least_z)
    found = found[np.argsort(found[:, 0], kind="stable")]
    tail = quantile(ordinary / noise, 0.99) / 2.576
    scatter = np.concatenate([spread[:1], spread]) / np.sqrt(2)
    return Scan(found[:, 0].astype(int) + 1, found[:, 1].astype(int), found[:, 2], found[:, 3], scatter, max(tail, 1.0))
