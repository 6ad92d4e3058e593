"""Reservoir level, tailwater, air temperature and rain, brought onto any sensor's times."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import xxhash

from damqc_desktop.analysis.baseline.constants import BRIDGED_DAYS, LOAD_MEMORIES
from damqc_desktop.model.events import KEPT, REJECTED
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period, to_days
from damqc_desktop.numerics import alignment, robust
from damqc_desktop.numerics.lags import lagged

_REMEMBERED = 4


class Aligned(NamedTuple):
    """A load on a sensor's days."""

    columns: np.ndarray  # the load, then its delayed copies; where it is silent they are a guess
    silent: np.ndarray
    silences: np.ndarray  # rows of a first and a last day


@dataclass(frozen=True)
class _Load:
    days: np.ndarray
    columns: list[np.ndarray]  # the load, then its delayed copies
    step: float
    usual: dict[int, float] = field(default_factory=dict)  # the change that it seldom passes, by lag

    def at(self, days: np.ndarray) -> Aligned:
        """It is silent in a long gap, and beyond a step or two past either end."""
        silences = alignment.silences(self.days, BRIDGED_DAYS, max(2 * self.step, 1.0))
        columns = np.array([alignment.between(days, self.days, column) for column in self.columns]).T
        return Aligned(columns, alignment.is_silent(days, silences), silences)


class Loads:
    """Give it readings with the bad ones set to NaN. Safe to share between threads."""

    def __init__(self, sensors: Mapping[str, Sensor]) -> None:
        self.sensors = dict(sensors)
        self._loads = {}
        self._recent: dict[Hashable, Any] = {}
        self._lock = threading.Lock()
        for role, sensor in sensors.items():
            known = ~np.isnan(sensor.values)
            days, values = to_days(sensor.times[known]), sensor.values[known]
            if len(days) >= 2:
                copies = [lagged(days, values, float(memory)) for memory in LOAD_MEMORIES[role]]
                self._loads[role] = _Load(days, [values, *copies], robust.median(np.diff(days)))

    def __bool__(self) -> bool:
        return bool(self._loads)

    def shared(self, days: np.ndarray, what: Hashable, make: Callable[[], Any]) -> Any:
        """The channels of one logger share their times, and so all that is worked out from times and loads."""
        key = xxhash.xxh3_64_intdigest(np.ascontiguousarray(days).data), what
        with self._lock:
            value = self._recent.pop(key) if key in self._recent else make()
            self._recent[key] = value
            if len(self._recent) > _REMEMBERED:
                del self._recent[next(iter(self._recent))]
            return value

    def at(self, days: np.ndarray) -> dict[str, Aligned]:
        return self.shared(days, "aligned", lambda: {role: load.at(days) for role, load in self._loads.items()})

    def jumped(self, days: np.ndarray) -> np.ndarray:
        """For each of these days, whether the water level had a spike then. Seen twice, it may have been a flood."""
        found = np.zeros(len(days), bool)
        for role in self._loads.keys() & {"level", "tailwater"}:
            sensor, reach = self.sensors[role], self._loads[role].step
            spikes = to_days(sensor.times[np.isnan(sensor.values) & ~np.isnan(sensor.raw)])
            found |= spikes.searchsorted(days + reach / 2) > spikes.searchsorted(days - 1.5 * reach)
        return found

    def moved(self, start: float, end: float) -> bool | None:
        """Whether any load changed more over these days than it does 19 times in 20 over as many."""
        answers = []
        for role, load in self._loads.items():
            first = int(load.days.searchsorted(start, "right")) - 1
            last = int(load.days.searchsorted(end))
            if first < 0 or last >= len(load.days):
                continue
            values, lag = load.columns[role == "rain"], max(last - first, 1)
            if lag not in load.usual:
                stride = len(values) // 1000 | 1
                load.usual[lag] = np.quantile(np.abs(values[lag::stride] - values[:-lag:stride]), 0.95)
            answers.append(bool(abs(values[last] - values[first]) > load.usual[lag]))
        return any(answers) if answers else None


def as_load(role: str, sensor: Sensor, result: Result, decisions: np.ndarray | None = None) -> Sensor:
    """With its faults set to NaN, so that they do not echo in every sensor's expected values."""
    bad = is_flagged(result.flags) if role in ("level", "tailwater") else result.flags == Flag.FAIL
    for event in result.events:
        if event.kind == "stuck" and role == "temperature":
            bad[Period(event.start, event.end).rows(sensor.times)] = True
        elif event.kind == "stuck" or (event.kind == "spike" and event.returned is None):
            rows = Period(event.start, event.end).rows(sensor.times)  # a reservoir may be held; a new jump may be real
            bad[rows] &= result.flags[rows] == Flag.FAIL
    if decisions is not None:
        bad = (bad & (decisions != KEPT)) | (decisions == REJECTED)
    return replace(sensor, values=np.where(bad, np.nan, sensor.values))
