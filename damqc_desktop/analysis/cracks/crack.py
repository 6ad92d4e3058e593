"""One crack's sound readings in millimetres, its width through repairs and changes of gauge, and its variation."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from damqc_desktop.analysis.cracks.weather import Weather
from damqc_desktop.model.crack_settings import (
    WIDTH,
    CrackSettings,
    is_read_by_visit,
    millimetres_in,
    scale_division,
    what_it_reads,
)
from damqc_desktop.model.events import Event
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days
from damqc_desktop.model.visits import DECIDED, GAUGE_REPLACED, MEASURED, REPAIRED, Work
from damqc_desktop.numerics import robust

MEASURES = ("Long-term variation", "Instantaneous variation", "Short-term variation")
ROUNDING = 1e-9  # 0.3 - 0.2 is a jump of 0.10
_MISREAD = 2.5  # divisions of its scale, which two readings by eye can differ by
_NEAR_DAYS = 14.0  # between a measurement and the reading that it stands for
_RETURNS_WITHIN = 3  # readings


@dataclass(frozen=True, eq=False)
class Crack:
    rows: np.ndarray  # of its sensor
    times: np.ndarray
    readings: np.ndarray  # as the gauge gives them
    resolution: float
    settings: CrackSettings
    gauge_reads: str = ""
    by_visit: bool = False
    works: Sequence[Work] = ()  # oldest first
    read_weather: Callable[[], Weather] = Weather  # few cracks need it

    @cached_property
    def days(self) -> np.ndarray:
        return to_days(self.times)

    @property
    def least_jump(self) -> float:
        return max(self.settings.jump, _MISREAD * self.resolution * self.by_visit) - ROUNDING

    def only(self, rows: np.ndarray) -> "Crack":
        return replace(self, rows=self.rows[rows], times=self.times[rows], readings=self.readings[rows])

    def disturbed(self, work: Work) -> tuple[int, int]:
        """The first reading that the work may have moved, and the first after it. A hand reading comes before it."""
        after = int(self.times.searchsorted(work.span.end, "right"))
        return after if self.by_visit else min(int(self.times.searchsorted(work.span.start)), after), after

    def steps_made(self, kinds: Collection[str]) -> np.ndarray:
        """At each reading, the sum of the steps that such work has made so far."""
        steps, least = np.zeros(len(self.times)), max(self.settings.least_movement, _MISREAD * self.resolution)
        for first, after in (self.disturbed(each) for each in self.works if each.what in kinds):
            own = np.diff(self.readings[max(first, 1) - 1 : after + 1])
            steps[max(first, 1) : after + 1] = own * (np.abs(own) > least)
        return np.cumsum(steps)

    @cached_property
    def change(self) -> np.ndarray:
        """Since the first reading, less the steps that work on the gauge or the crack has made."""
        return self.readings - self.readings[:1] - self.steps_made((REPAIRED, GAUGE_REPLACED, DECIDED))

    def is_gauges(self, event: Event) -> bool:
        """Whether a reviewer has put this step down to the instrument."""
        return any(each.what == DECIDED and each.span.start == event.start for each in self.works)

    def beside(self, work: Work) -> int:
        """The reading of that visit, or the last before it."""
        return max(self.disturbed(work)[1] - 1, 0)

    @cached_property
    def repairs(self) -> list[int]:
        """The first reading after each."""
        return [self.disturbed(each)[1] for each in self.works if each.what == REPAIRED]

    @cached_property
    def _widths(self) -> tuple[np.ndarray, np.ndarray]:
        reads_width, count = self.gauge_reads == WIDTH, len(self.times)
        width = self.change + (self.readings[:1] if reads_width else self.settings.initial_width)
        known = np.full(count, reads_width or self.settings.initial_width > 0)
        for work in self.works:
            row, measured = self.disturbed(work)[1], work.width
            if work.what == MEASURED:
                # It gives a position its width. Beside a width that is known, it is a second opinion.
                row = self.beside(work)
                if not count or known[row] or abs(to_days(work.span.start) - self.days[row]) > _NEAR_DAYS:
                    continue
            elif work.what == REPAIRED and measured is None and row < count:
                measured = self.readings[row] if reads_width and self.by_visit else 0.0
            if measured is not None and row < count:
                start = row if known[row] or work.what == REPAIRED else 0
                width[start:] += measured - width[row]
                known[start:] = True
        return width, known

    @property
    def width(self) -> np.ndarray:
        """Where that is not known, the opening since the first reading."""
        return self._widths[0]

    @property
    def width_known(self) -> np.ndarray:
        return self._widths[1]

    def returning(self) -> np.ndarray:
        """Readings that jump away and are back within a few more: faults, not movement."""
        readings, faults = self.readings, np.zeros(len(self.readings), bool)
        for at in np.flatnonzero(np.abs(np.diff(readings)) >= self.least_jump) + 1:
            if not faults[at - 1]:
                # Over several visits a crack can open and close with the seasons.
                away = np.abs(readings[at : at + (1 if self.by_visit else _RETURNS_WITHIN) + 1] - readings[at - 1])
                faults[at : at + (away < min(0.3 * away[0], self.least_jump)).argmax()] = True
        return faults

    def measures(self) -> np.ndarray:
        """Columns: change since the first reading, since the last, and since midnight."""
        change = self.change
        step = np.diff(change, prepend=change[:1])
        starts = robust.group_starts(np.floor(self.days)) if len(change) else np.empty(0, int)
        at_midnight = np.repeat((change - step)[starts], np.diff(starts, append=len(change)))
        return np.column_stack([change, step, change - at_midnight])

    @cached_property
    def weather(self) -> np.ndarray:
        return self.read_weather().at(self.days)

    def scaled_measures(self, with_weather: bool = False) -> np.ndarray:
        """By the median and the interquartile range."""
        measures, published = self.measures(), self.settings.published
        if with_weather:
            measures = np.hstack([measures, np.nan_to_num(self.weather[:, 2:])])
        if not len(measures):
            return measures
        low, middle, high = np.quantile(measures if published else robust.thinned(measures, 2000), [0.25, 0.5, 0.75], 0)
        spread = high - low
        if not published:  # most cracks rest on one value, so the interquartile range is often zero
            spread[:3] = np.maximum(spread[:3], max(self.resolution, 0.002))
        return (measures - middle) / np.where(spread > 0, spread, 1)


def resolution_of(sensor: Sensor, settings: CrackSettings, stated: float) -> float:
    """In the sensor's unit: as stated, or a hand gauge's scale. 0 leaves it to be estimated."""
    valued, millimetres = ~np.isnan(sensor.values), millimetres_in(sensor.unit, sensor.channel, settings)
    if stated or not millimetres or not is_read_by_visit(sensor.times[valued]):
        return stated
    return scale_division(sensor.raw[valued] * millimetres) / millimetres


def crack_of(
    sensor: Sensor,
    settings: CrackSettings,
    resolution: float,
    faulty: np.ndarray,
    kept: np.ndarray | None = None,
    works: Sequence[Work] = (),
) -> Crack:
    """Without the `faulty` readings, nor those that jump away and return, unless a reviewer has `kept` them."""
    millimetres = millimetres_in(sensor.unit, sensor.channel, settings) or 0.0
    kept = np.zeros(len(sensor), bool) if kept is None else kept
    valued = ~np.isnan(sensor.values)
    rows = np.flatnonzero(valued & (kept | ~faulty) & bool(millimetres))
    readings = robust.picked(sensor.values, rows) * millimetres
    crack = Crack(
        rows,
        robust.picked(sensor.times, rows),
        readings,
        resolution * millimetres or robust.resolution(readings),
        settings,
        what_it_reads(sensor, settings),
        is_read_by_visit(sensor.times[valued]),
        sorted(works, key=lambda work: work.span.end),
    )
    if settings.published:
        change, step, _ = crack.measures().T
        return crack.only((np.abs(step) <= 1) & (change >= -0.62) & (change <= 0.53))
    return crack.only(~faults) if (faults := crack.returning() & ~kept[rows]).any() else crack
