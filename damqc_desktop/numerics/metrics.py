"""How close a denoised series is to a reference."""

import numpy as np


def snr(reference: np.ndarray, denoised: np.ndarray) -> float:
    """Signal-to-noise ratio in dB."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(10 * np.log10(np.sum(reference**2) / np.sum((reference - denoised) ** 2)))


def pcc(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's correlation; 0 where a series is constant."""
    first, second = first - first.mean(), second - second.mean()
    norm = np.sqrt(np.sum(first**2) * np.sum(second**2))
    return float(np.sum(first * second) / norm) if norm else 0.0


def ser(reference: np.ndarray, denoised: np.ndarray) -> float:
    """Signal energy ratio."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.sqrt(np.sum(denoised**2) / np.sum(reference**2)))
