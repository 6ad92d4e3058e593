"""A sensor's own reading schedule, which may change over the years."""

import numpy as np

from damqc_desktop.numerics.robust import local_quantile

_GAP_STEPS = 3.5
_WINDOW = 31


def usual_steps(steps: np.ndarray) -> np.ndarray:
    """For each interval between readings, the interval that is usual around it."""
    if not len(steps) or steps.max() <= 1.01 * steps.min():
        return steps
    # Repeated times say nothing of the schedule.
    usual = np.zeros(len(steps))
    real = steps > 0
    usual[real] = local_quantile(steps[real], _WINDOW, 0.7)
    return usual


def gaps(clock: np.ndarray) -> np.ndarray:
    """The index of each reading that a gap follows."""
    steps = np.diff(clock)
    if not len(steps) or steps.max() <= _GAP_STEPS * steps.min():
        return np.empty(0, int)
    return np.flatnonzero(steps > _GAP_STEPS * usual_steps(steps))


def missed(clock: np.ndarray) -> np.ndarray:
    """How many scheduled readings are absent after each reading but the last."""
    steps = np.diff(clock)
    usual = usual_steps(steps)
    return np.where(steps > 1.75 * usual, np.round(steps / np.maximum(usual, 1e-12)) - 1, 0)
