"""Delayed responses to a load."""

import numpy as np

from damqc_desktop.numerics.jit import kernel


@kernel
def lagged(days: np.ndarray, values: np.ndarray, memory: float) -> np.ndarray:
    """An exponential moving average over `memory` days, on uneven times. It never looks ahead."""
    out = np.empty(len(values))
    mean = weight = 0.0
    for i in range(len(values)):
        elapsed = days[i] - days[i - 1] if i else (days[1] - days[0] if len(days) > 1 else 1.0)
        fresh = 1 - np.exp(-max(elapsed, 1e-9) / memory)
        weight += fresh * (1 - weight)
        mean += fresh / weight * (values[i] - mean)
        out[i] = mean
    return out
