"""A change in how strongly a sensor answers its loads.

It takes the reading above the expected value in one season and below it in the next. Told apart from other movement,
it is one event and not two a year, and it can be taken out so that it hides nothing later.
"""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import daily_means

_TAKES_DAYS = (1e-6, 30.0, 60.0, 120.0)  # to reach its full strength
_UNSEEN_DAYS = 120  # for which it may have gone on before the reading left the band
_LEAST_DAYS = 8  # with readings
_LEAST_BANDS = 3.0  # between its effect at the lowest loads and at the highest
_ONSETS, _MOST_TRIES = 40, 8


@dataclass(frozen=True)
class ResponseChange:
    onset: float  # days; the first reading that shows it
    takes: float
    offset: float
    gain: float  # 1 where the sensor moves twice as far as it did

    def at(self, days: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return _strength(days, self.onset, self.takes) * (self.offset + self.gain * expected)


def _strength(days: np.ndarray, onset: float, takes: float) -> np.ndarray:
    return np.clip((days - onset + 1e-3) / takes, 0, 1)


def _fit(design: np.ndarray, residuals: np.ndarray) -> tuple[float, np.ndarray]:
    sizes = np.linalg.lstsq(design, residuals, rcond=None)[0]
    return float(np.sum((residuals - design @ sizes) ** 2)), sizes


def _best(
    days: np.ndarray, residuals: np.ndarray, expected: np.ndarray, onsets: np.ndarray
) -> tuple[float, ResponseChange]:
    datum, fits = expected.mean(), []
    terms = np.column_stack([np.ones(len(days)), expected - datum])
    for onset in onsets.tolist():
        for takes in _TAKES_DAYS:
            misfit, (offset, gain) = _fit(terms * _strength(days, onset, takes)[:, None], residuals)
            fits.append((misfit, ResponseChange(onset, takes, float(offset - gain * datum), float(gain))))
    return min(fits, key=lambda fit: fit[0])


def _from(
    first: float, days: np.ndarray, residuals: np.ndarray, expected: np.ndarray, band: float
) -> ResponseChange | None:
    """Judged on the year after `first` alone, so that what happens later can neither bend it nor be lost in it."""
    year = slice(*days.searchsorted([first - _UNSEEN_DAYS, first + YEAR_DAYS]))
    days, residuals, expected = days[year], residuals[year], expected[year]
    onsets = days[: days.searchsorted(first) + 1]
    misfit, change = _best(days, residuals, expected, onsets[:: -(len(onsets) // _ONSETS + 1)])
    after = days >= change.onset
    if after.sum() < _LEAST_DAYS or abs(change.gain) * np.ptp(expected[after]) < _LEAST_BANDS * band:
        return None
    # It must leave no more than the model's usual error, and do far better than any smooth curve in time.
    curve = np.vander((days - change.onset) / YEAR_DAYS, 4) * after[:, None]
    fits_well = misfit < len(days) * (max(1, abs(1 + change.gain)) * band / 2) ** 2
    return change if fits_well and misfit < 0.5 * _fit(curve, residuals)[0] else None


def response_change(
    clock: np.ndarray, residuals: np.ndarray, expected: np.ndarray, band: float
) -> ResponseChange | None:
    """The earliest. `residuals` are the readings less `expected`, and may be NaN."""
    days, means = daily_means(clock, residuals)
    departures = robust.joined_runs(np.abs(means) > 2 * band, days, 30.0)
    if not departures:
        return None
    levels = daily_means(clock, expected + 0 * residuals)[1]
    tries = (_from(days[start], days, means, levels, band) for start, _ in departures[:_MOST_TRIES])
    return next(filter(None, tries), None)
