"""How far each change in a series goes beyond all that the series did before it."""

import numpy as np

from damqc_desktop.numerics.jit import kernel

# A season that starts from its peak, or a random walk, seldom reaches twice either of these.
_TIMES_THE_RANGE, _TIMES_THE_FASTEST = 2.5, 3.0
_WANDER = 0.8  # of the usual weight; less misses ramps, more flags the start of every season


@kernel
def beyond_precedent(
    days: np.ndarray, values: np.ndarray, lag: int, longest: float, least: float, sensitivity: float
) -> np.ndarray:
    """For the change from each value to the one `lag` later: over 1 if it is far beyond the whole
    range before it or, where the record is long, beyond the fastest. A change that takes over
    `longest` days scores 0, and one under `least` scores under 1."""
    out = np.zeros(len(values) - lag)
    low = high = values[0]
    fastest = total = squares = moves = 0.0
    for i in range(len(out)):
        low, high = min(low, values[i]), max(high, values[i])
        if i >= lag:
            fastest = max(fastest, abs(values[i] - values[i - lag]))
        weight = 1.0
        if i < max(6 * lag, 90):
            # A short history says less about what is usual if it wanders than if it is noise about one value.
            offset, move = values[i] - values[0], values[i] - values[max(i - 1, 0)]
            total, squares, moves = total + offset, squares + offset * offset, moves + move * move
            weight = 1.0 if moves >= 0.6 * (squares - total * total / (i + 1)) else _WANDER
        if i >= max(3 * lag, 12) and days[i + lag] - days[i] <= longest:
            usual = min(_TIMES_THE_RANGE * (high - low), _TIMES_THE_FASTEST * fastest if i >= 16 * lag else np.inf)
            out[i] = weight * abs(values[i + lag] - values[i]) / max(usual / sensitivity, least)
    return out
