"""A crack's movement net of temperature, by its sensor's model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.movement.against_baseline import BaselinePeriod
from damqc_desktop.model.caching import cached_property
from damqc_desktop.numerics import robust

_ROWS_AT_ONCE = 8192
_TO_A_LEVEL = 24


class Net:
    """Worked out only for the readings that are asked about."""

    def __init__(self, crack: Crack, periods: Sequence[BaselinePeriod], millimetres: float) -> None:
        self.crack, self.periods, self.millimetres = crack, periods, millimetres
        # Each baseline has a model of its own, which takes over where the last left off.
        self._offsets = [0.0] * bool(periods)
        for earlier, later in pairwise(periods):
            ends = self._own(earlier, np.array([earlier.rows.stop - 1])), self._own(later, np.array([later.rows.start]))
            self._offsets.append(self._offsets[-1] + float(ends[0][0] - ends[1][0]))

    def _own(self, period: BaselinePeriod, rows: np.ndarray) -> np.ndarray:
        if not (found := period.findings):
            return np.zeros(len(rows))
        pieces = robust.pieces(len(rows), _ROWS_AT_ONCE)
        return np.concatenate([found.followed(rows[piece] - period.rows.start) for piece in pieces]) * self.millimetres

    def thermal(self, rows: np.ndarray) -> np.ndarray:
        """What temperature, or any other load or season, adds to these readings of the crack."""
        rows, total = self.crack.rows[rows], np.zeros(len(rows))
        for period, offset in zip(self.periods, self._offsets, strict=True):
            if (own := (rows >= period.rows.start) & (rows < period.rows.stop)).any():
                total[own] = self._own(period, rows[own]) + offset
        return total

    def change(self, rows: np.ndarray) -> np.ndarray:
        return self.crack.change[rows] - self.thermal(rows)

    def _levels(self, ends: Sequence[float], reaches: Sequence[float]) -> list[float | None]:
        """Over the day up to each of these; else between the readings either side, if they are within reach."""
        days, rows = self.crack.days, []
        for day, reach in zip(ends, reaches, strict=True):
            first, stop = days.searchsorted([day - 1 + 1e-6, day + 1e-6])
            is_bridged = stop == first and stop > 0 and days[stop] - days[stop - 1] <= reach
            rows.append(robust.thinned(np.arange(first - is_bridged, stop + is_bridged), _TO_A_LEVEL))
        changes = np.split(self.change(np.concatenate(rows)), np.cumsum([len(each) for each in rows]))
        return [
            None
            if not len(own)
            else float(np.interp(day, days[own], net))
            if days[own[-1]] > day + 1e-6
            else robust.median(net)
            for day, own, net in zip(ends, rows, changes, strict=False)
        ]

    def between(self, start: float, end: float) -> float:
        """The change from one day to another, each taken over a day."""
        days = self.crack.days
        first, last = self._levels(
            np.clip([start + (1 - 1e-5) * (not self.crack.by_visit), end], days[0], days[-1]).tolist(), [np.inf] * 2
        )
        return (last or 0.0) - (first or 0.0)

    @cached_property
    def at_first(self) -> float:
        return self._levels([min(self.crack.days[0] + 1 - 1e-5, self.crack.days[-1])], [0])[0] or 0.0

    @property
    def noise(self) -> float:
        """Of a reading about the model."""
        return (
            max((each.findings.search.model.noise for each in self.periods if each.findings), default=0)
            * self.millimetres
        )

    def over_the_last(self, spans: Sequence[float], first: int) -> tuple[float | None, ...]:
        """For each number of days. None where the readings from `first` on do not show it."""
        ends = [self.crack.days[-1] - span for span in (0, *spans)]
        now, *then = self._levels(ends, (0, *spans))
        return tuple(
            None if level is None or now is None or day < self.crack.days[first] else round(now - level, 4) + 0.0
            for day, level in zip(ends[1:], then, strict=True)
        )
