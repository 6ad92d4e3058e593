"""Envelope entropy and sample entropy."""

import numpy as np
import scipy

from damqc_desktop.numerics.jit import vector_kernel
from damqc_desktop.numerics.vmd import to_series

# Sample entropy is exact up to this many templates; a longer series gives an evenly spread sample.
MOST_TEMPLATES = 2048
_GOLDEN = (5**0.5 - 1) / 2


def envelope_entropy(spectra: np.ndarray, weighted: bool = True) -> np.ndarray:
    """-Σ p log₂ p of each mode's Hilbert envelope, from the modes' cosine spectra; or else -Σ log₂ p."""
    # The Hilbert transform of a cosine series is the sine series with the same coefficients.
    shifted = np.zeros_like(spectra)
    shifted[..., :-1] = spectra[..., 1:]
    envelope = np.sqrt(to_series(spectra.copy()) ** 2 + scipy.fft.idst(shifted, norm="ortho") ** 2) + 1e-150
    share = envelope / envelope.sum(-1, keepdims=True)
    return -(np.log2(share) * (share if weighted else 1)).sum(-1)


@vector_kernel
def _count_matches(first: np.ndarray, second: np.ndarray, third: np.ndarray, tolerance: float) -> tuple[int, int]:
    """`first` is sorted, so each template is compared only with those close enough to match."""
    pairs = triples = stop = 0
    for i in range(len(first)):
        while stop < len(first) and first[stop] - first[i] < tolerance:
            stop += 1
        for j in range(i + 1, stop):
            close = abs(second[j] - second[i]) < tolerance
            pairs += close
            triples += close & (abs(third[j] - third[i]) < tolerance)
    return pairs, triples


def sample_entropy(values: np.ndarray) -> float:
    """With m = 2 and r = 0.2 standard deviations."""
    starts = np.arange(len(values) - 2)
    if len(starts) > MOST_TEMPLATES:
        # Golden-ratio spacing cannot fall into step with a cycle, as a fixed stride can.
        starts = np.unique((np.arange(MOST_TEMPLATES) * _GOLDEN % 1 * len(starts)).astype(int))
    starts = starts[np.argsort(values[starts])]
    pairs, triples = _count_matches(values[starts], values[starts + 1], values[starts + 2], 0.2 * values.std())
    return float(np.log(max(pairs, 1) / max(triples, 1)))
