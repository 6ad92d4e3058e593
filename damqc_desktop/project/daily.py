"""One reading a day from each of many sensors, so that all of them can be looked up at once for any date."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.observations import DRY
from damqc_desktop.model.times import DAY, TIME, ticks
from damqc_desktop.project.history import History

_APART = 1 << 24  # days, between one sensor's and the next's when they are laid end to end
_HOLDS_STEPS, _HOLDS_DAYS = 2, 2  # how far from its own day a reading stands for its sensor


def day_of(time: np.datetime64) -> int:
    return ticks(time) // DAY


def date_of(day: int) -> str:
    return str(np.datetime64(int(day), "D"))


class Days(NamedTuple):
    days: np.ndarray
    values: np.ndarray  # NaN where it was dry

    @classmethod
    def of(cls, history: History, peak: np.datetime64 | None = None) -> "Days":
        """Each day's last sound reading; on the day of the `peak`, the one nearest to that."""
        rows = np.flatnonzero(~np.isnan(history.accepted) | history.sensor.observations.meaning(DRY))
        clock = history.sensor.times[rows].astype(TIME).view(np.int64)
        days = clock // DAY
        last = np.flatnonzero(np.diff(days, append=days[-1:] + 1))
        if peak is not None and len(then := np.flatnonzero(days == day_of(peak))):
            last[days[last].searchsorted(day_of(peak))] = then[np.abs(clock[then] - ticks(peak)).argmin()]
        return cls(days[last], history.accepted[rows[last]])


class OnADay(NamedTuple):
    """For each sensor, its reading nearest to the day."""

    values: np.ndarray  # NaN where it has none near enough, or was dry
    days: np.ndarray
    found: np.ndarray
    begun: np.ndarray  # its record had


class Daily:
    def __init__(self, series: Mapping[int, Days], silent: Collection[int]) -> None:
        """The newest reading of a sensor that is not `silent` stands until the next comes."""
        self.series, self.place = dict(series), {key: at for at, key in enumerate(series)}
        own = list(series.values())
        counts = np.array([len(each.days) for each in own], int)
        self._first, self._last = np.cumsum(counts) - counts, np.cumsum(counts) - 1
        self._days = np.concatenate([*(each.days for each in own), [0]])  # one more, for a sensor that has none
        self._values = np.concatenate([*(each.values for each in own), [np.nan]])
        self._order = np.repeat(np.arange(len(own)), counts) * _APART + self._days[:-1]
        steps = np.diff(self._order, prepend=-_APART * 2.0, append=_APART * (len(own) + 1.0))
        steps = np.minimum(steps[1:], steps[:-1])
        self._holds = np.append(np.maximum(_HOLDS_STEPS * steps * (steps < _APART / 2), _HOLDS_DAYS), 0)
        self._heard = np.array([key not in silent for key in series], bool)
        self.first_day, self.last_day = (int(end(self._days[:-1])) if counts.any() else 0 for end in (np.min, np.max))

    def on(self, day: int, until: int | None = None) -> OnADay:
        """With no reading later than `until`."""
        after = self._order.searchsorted(np.arange(len(self._first)) * _APART + day, "right")
        before, begun = after - 1, after > self._first
        has_next = (after <= self._last) & (until is None or self._days[after] <= until)
        rows = np.where(has_next & (self._days[after] - day < day - self._days[before]), after, before)
        stands = (np.abs(self._days[rows] - day) <= self._holds[rows]) | ((rows == self._last) & self._heard)
        return OnADay(np.where(begun & stands, self._values[rows], np.nan), self._days[rows], begun & stands, begun)
