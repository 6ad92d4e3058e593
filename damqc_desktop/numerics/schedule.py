"""A sensor's own reading schedule, which may change over the years."""

import numpy as np

from damqc_desktop.numerics.robust import local_quantile

GAP_STEPS = 3.5
_WINDOW = 31


def long_steps(clock: np.ndarray, factor: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Intervals over `factor` times those around: the reading that each follows, its length and the usual one."""
    steps = clock[1:] - clock[:-1]
    if not len(steps) or steps.max() <= factor * (shortest := steps.min()):
        return np.empty(0, int), np.empty(0), np.empty(0)
    real = None if shortest > 0 else np.flatnonzero(steps)  # repeated times say nothing of the schedule
    steps = steps if real is None else steps[real]
    at = np.flatnonzero(steps > factor * steps.min())
    usual = local_quantile(steps, _WINDOW, 0.7, at) if len(at) else np.empty(0)
    long = steps[at] > factor * usual
    return at[long] if real is None else real[at[long]], steps[at[long]], usual[long]


def gaps(clock: np.ndarray) -> np.ndarray:
    """The index of each reading that a gap follows."""
    return long_steps(clock, GAP_STEPS)[0]


def missed(clock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The readings after which scheduled ones are absent, and how many."""
    after, lengths, usual = long_steps(clock, 1.75)
    return after, np.round(lengths / usual) - 1


def is_overdue(days: float, step_days: float) -> bool:
    """Whether so long with no reading is a silence."""
    return days > max(2.0, 4 * step_days)


def latest_step(days: np.ndarray) -> float:
    """The interval that the latest readings keep."""
    return float(np.quantile(np.diff(days[-50:]), 0.7)) if len(days) > 1 else 1.0
