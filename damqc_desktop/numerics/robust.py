"""Scales and summaries that a few wild readings cannot move."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.model.times import YEAR_DAYS

# With fewer changes than this, the smallest may be a fault rather than the last digit.
_CHANGES_TO_SHOW_RESOLUTION = 8
LEAST_DIGITS = 3.5  # in units of the resolution: a flickering last digit is no fault, and no movement


def thinned(values: np.ndarray, most: int = 8192) -> np.ndarray:
    """A sample that is enough for a quantile. The stride is odd, to stay out of step with daily cycles."""
    return values[:: len(values) // most | 1]


def quantile(values: np.ndarray, share: float) -> float:
    """The nearest value at or below, without np.quantile's overhead, which is most of its time here."""
    place = int(share * (len(values) - 1))
    return float(np.partition(values, place)[place])


def median(values: np.ndarray) -> float:
    """Of values with no NaN among them, in a third of np.median's time."""
    half = len(values) // 2
    parted = np.partition(values, half)
    return float(parted[half] if len(values) % 2 else (parted[:half].max() + parted[half]) / 2)


def robust_sd(values: np.ndarray) -> float:
    return 1.4826 * median(np.abs(values - median(values)))


def usual_step(clock: np.ndarray) -> float:
    """The median interval between readings."""
    return median(thinned(clock[1:]) - thinned(clock[:-1]))


def resolution(values: np.ndarray) -> float:
    """The smallest change that the sensor shows; for a sensor that hardly ever changes, much less."""
    changes = np.abs(np.diff(values))
    changes = changes[changes > 4e-15 * np.abs(values[1:])]
    if len(changes) < _CHANGES_TO_SHOW_RESOLUTION:
        return float(changes.min()) / 50 if len(changes) else 0.0
    return quantile(thinned(changes), 0.05)


def local_resolution(values: np.ndarray, row: int) -> float:
    """The last digit on either side of a row where the readings often repeat, as after a change of logger; else 0."""
    sides = values[max(row - 400, 0) : row], values[row : row + 400]
    repeating = [side for side in sides if np.count_nonzero(side[1:] == side[:-1]) > 0.3 * len(side)]
    return max(map(resolution, repeating), default=0.0)


def local_quantile(values: np.ndarray, window: int, share: float, at: np.ndarray | None = None) -> np.ndarray:
    """A centred rolling quantile, worked out every quarter window and interpolated: at all rows, or at some."""
    window = min(window, len(values))
    stride, last, middle = max(1, window // 4), len(values) - window, (window - 1) / 2
    starts = np.minimum(np.arange(0, last + stride, stride), last)
    if at is not None and 2 * len(at) < len(starts):
        before = ((at - middle) // stride).astype(int)
        starts = starts[np.unique(np.append(before, before + 1).clip(0, len(starts) - 1))]
    windows = np.lib.stride_tricks.as_strided(values, (last + 1, window), values.strides * 2)[starts]
    windows.sort(axis=1)
    return np.interp(
        np.arange(len(values)) if at is None else at, starts + middle, windows[:, round(share * (window - 1))]
    )


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Start and stop (one past the end) of each run of True."""
    closed = np.zeros(len(mask) + 2, bool)
    closed[1:-1] = mask
    edges = (closed[1:] != closed[:-1]).nonzero()[0]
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


def picked(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]` for distinct, rising rows; with no copy where they are all the rows."""
    return values if len(rows) == len(values) else values[rows]


def blanked(values: np.ndarray, where: np.ndarray) -> np.ndarray:
    """With NaN there; with no copy where that is nowhere."""
    return np.where(where, np.nan, values) if where.any() else values


def known_ends(values: np.ndarray) -> tuple[int, int] | None:
    """The first and last rows that are not NaN."""
    if len(values) and not np.isnan(values[0] + values[-1]):
        return 0, len(values) - 1
    known = np.flatnonzero(~np.isnan(values))
    return (int(known[0]), int(known[-1])) if len(known) else None


def harmonics(days: np.ndarray, period: float, count: int) -> np.ndarray:
    """Columns sin, cos, sin 2×, cos 2×, ... of a cycle."""
    turns = days / period
    angle = 2 * np.pi * (turns - np.floor(turns))
    sine, cosine = np.sin(angle), np.cos(angle)
    columns = [sine, cosine]
    for _ in range(count - 1):
        columns += [columns[-2] * cosine + columns[-1] * sine, columns[-1] * cosine - columns[-2] * sine]
    return np.column_stack(columns)


def annual_cycle(days: np.ndarray, sizes: Sequence[float]) -> np.ndarray:
    """Harmonics of the year times their sizes, worked out once a day."""
    grid = np.arange(days[0], days[-1] + 1)
    return np.interp(days, grid, harmonics(grid, YEAR_DAYS, len(sizes) // 2) @ sizes)


def huber_fit(design: np.ndarray, target: np.ndarray, least_scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Huber regression by reweighting: the coefficients and each row's final weight."""
    weights = np.ones(len(target))
    for _ in range(8):
        weighted = design.T * weights
        coefficients = np.linalg.lstsq(weighted @ design, weighted @ target, rcond=1e-12)[0]
        residuals = np.abs(target - design @ coefficients)
        knee = 1.345 * max(1.4826 * median(residuals), least_scale)
        weights = knee / np.maximum(residuals, knee)
    return coefficients, weights


def pieces(count: int, length: int) -> list[slice]:
    """Rows in pieces of this length. A short remainder joins the last piece."""
    starts = list(range(0, max(count - length // 4, 1), length))
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], count], strict=True)]
