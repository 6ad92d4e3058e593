"""A crack's growth rate, net of temperature and season."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import daily_means
from damqc_desktop.numerics.lags import lagged

GROWING = 0.02  # mm a year, which the lower end of the interval must pass
_SEASONS_FROM_DAYS = 450
_WITH_TEMPERATURE_DAYS = 350
_RECENT_DAYS = 2 * YEAR_DAYS  # quiet years long ago must not dilute growth now
_SHORTEST_GROWTH_DAYS = 20
_LEAST_READINGS = 24


@dataclass(frozen=True)
class Growth:
    rate: float  # mm a year
    margin: float
    width_now: float  # on the trend line

    @property
    def growing(self) -> bool:
        return self.rate - self.margin > GROWING


def shortest_record(crack: Crack) -> int:
    """Days needed to tell growth from the seasons."""
    return _SEASONS_FROM_DAYS if crack.temperature is None else _WITH_TEMPERATURE_DAYS


def _fitted(design: np.ndarray, width: np.ndarray, crack: Crack) -> tuple[Growth, np.ndarray]:
    sizes, weights = robust.huber_fit(design, width, crack.resolution / 4 + 1e-9)
    residuals = width - design @ sizes
    variance = (weights * residuals**2).sum() / (len(width) - design.shape[1])
    memory = float(np.clip(residuals[1:] @ residuals[:-1] / (residuals @ residuals + 1e-300), 0, 0.98))
    error = np.sqrt(variance * np.linalg.pinv((design.T * weights) @ design)[1, 1] * (1 + memory) / (1 - memory))
    # Doubled: even corrected for the residuals' memory, the plain 95% interval is too narrow.
    return Growth(float(sizes[1]), float(2 * 1.96 * error), float(sizes[0])), residuals


def _recent_onset(days: np.ndarray, design: np.ndarray, residuals: np.ndarray, least: float) -> float | None:
    """The day on which the crack began to open steadily, if in the last year it has. A jump or two is not that."""
    onsets = days[(days > days[-1] - YEAR_DAYS) & (days < days[-1] - _SHORTEST_GROWTH_DAYS)][:-3]
    if not len(onsets) or np.median(residuals[-3:]) < least / 8:
        return None
    onsets = onsets[:: len(onsets) // 60 + 1]
    since = days[:, None] - np.append(onsets, days[-30:-1])
    shapes = np.column_stack([np.maximum(since[:, : len(onsets)], 0), since > 0, residuals])
    shapes -= design @ np.linalg.lstsq(design, shapes, rcond=None)[0]
    shapes, left = shapes[:, :-1], shapes[:, -1]
    match, energy = left @ shapes, (shapes**2).sum(0) + 1e-12
    best = int((match**2 / energy).argmax())
    if best >= len(onsets):
        return None
    rate = match[best] / energy[best]
    scatter = float(np.std(left - rate * shapes[:, best]))
    opening, moves = rate * (days[-1] - onsets[best]), np.sort(np.diff(residuals[days >= onsets[best]]))
    by_jumps = len(moves) > 6 and moves[-2:].sum() > 0.6 * opening
    return float(onsets[best]) if opening >= max(least, 8 * scatter) and not by_jumps else None


def growth(crack: Crack) -> Growth | None:
    """None where the record is too short."""
    if len(crack.times) < _LEAST_READINGS or crack.days[-1] - crack.days[0] < shortest_record(crack):
        return None
    days, width = daily_means(crack.days, crack.width)
    warmth = [] if crack.temperature is None else [daily_means(crack.days, crack.temperature)[1]]
    columns = [column for mean in warmth for column in (mean, lagged(days, mean, 7.0), lagged(days, mean, 30.0))]
    if days[-1] - days[0] >= _SEASONS_FROM_DAYS - 1:
        columns += list(robust.harmonics(days, YEAR_DAYS, 2).T)
    recent = slice(max(min(int(days.searchsorted(days[-1] - _RECENT_DAYS)), len(days) - _LEAST_READINGS), 0), None)
    days, width = days[recent], width[recent]
    if len(days) < _LEAST_READINGS:
        return None
    design = np.column_stack(
        [
            np.ones(len(days)),
            (days - days[-1]) / YEAR_DAYS,
            *(column[recent] - column[recent].mean() for column in columns),
        ]
    )
    steady, residuals = _fitted(design, width, crack)
    onset = _recent_onset(days, design, residuals, crack.settings.least_movement)
    if onset is None:
        return steady
    # The added column is zero from the onset on, so the slope is the rate since then.
    recent_growth, _ = _fitted(np.column_stack([design, np.minimum(days - onset, 0) / YEAR_DAYS]), width, crack)
    return recent_growth if recent_growth.growing and recent_growth.rate > steady.rate else steady
