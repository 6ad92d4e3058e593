"""Scales and summaries that a few wild readings cannot move."""

import numpy as np

# With fewer changes than this, the smallest may be a fault rather than the last digit.
_CHANGES_TO_SHOW_RESOLUTION = 8


def thinned(values: np.ndarray, most: int = 8192) -> np.ndarray:
    """A sample that is enough for a quantile. The stride is odd, to stay out of step with daily cycles."""
    return values[:: len(values) // most | 1]


def quantile(values: np.ndarray, share: float) -> float:
    """The nearest value at or below, without np.quantile's overhead, which is most of its time here."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])


def robust_sd(values: np.ndarray) -> float:
    return float(1.4826 * np.median(np.abs(values - np.median(values))))


def resolution(values: np.ndarray) -> float:
    """The smallest change that the sensor shows; for a sensor that hardly ever changes, much less."""
    changes = np.abs(np.diff(values))
    changes = changes[changes > 4e-15 * np.abs(values[1:])]
    if len(changes) < _CHANGES_TO_SHOW_RESOLUTION:
        return float(changes.min()) / 50 if len(changes) else 0.0
    return quantile(thinned(changes), 0.05)


def local_quantile(values: np.ndarray, window: int, share: float) -> np.ndarray:
    """A centred rolling quantile, worked out every quarter window and interpolated between."""
    window = min(window, len(values))
    starts = np.append(np.arange(0, len(values) - window, max(1, window // 4)), len(values) - window)
    windows = np.lib.stride_tricks.as_strided(values, (len(values) - window + 1, window), values.strides * 2)[starts]
    windows.sort(axis=1)
    return np.interp(np.arange(len(values)), starts + (window - 1) / 2, windows[:, round(share * (window - 1))])


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Start and stop (one past the end) of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def joined_runs(mask: np.ndarray, position: np.ndarray, within: float) -> list[tuple[int, int]]:
    """Runs of True, with those no further than `within` apart in `position` taken as one."""
    starts, stops = runs(mask)
    if not len(starts):
        return []
    apart = position[starts[1:]] - position[stops[:-1] - 1] > within
    return list(zip(starts[np.append(True, apart)].tolist(), stops[np.append(apart, True)].tolist(), strict=True))


def group_starts(keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))


def group_means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))


def daily_means(days: np.ndarray, *series: np.ndarray) -> list[np.ndarray]:
    """The mean time, and the mean of each series, for each calendar day that has readings."""
    starts = group_starts(np.floor(days))
    return [group_means(values, starts) for values in (days, *series)]


def harmonics(days: np.ndarray, period: float, count: int) -> np.ndarray:
    """Columns sin, cos, sin 2×, cos 2×, ... of a cycle."""
    turns = days / period
    angle = 2 * np.pi * (turns - np.floor(turns))
    sine, cosine = np.sin(angle), np.cos(angle)
    columns = [sine, cosine]
    for _ in range(count - 1):
        columns += [columns[-2] * cosine + columns[-1] * sine, columns[-1] * cosine - columns[-2] * sine]
    return np.column_stack(columns)


def huber_fit(design: np.ndarray, target: np.ndarray, least_scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Huber regression by reweighting: the coefficients and each row's final weight."""
    weights = np.ones(len(target))
    for _ in range(8):
        weighted = design.T * weights
        coefficients = np.linalg.lstsq(weighted @ design, weighted @ target, rcond=1e-12)[0]
        residuals = np.abs(target - design @ coefficients)
        knee = 1.345 * max(1.4826 * float(np.median(residuals)), least_scale)
        weights = knee / np.maximum(residuals, knee)
    return coefficients, weights
