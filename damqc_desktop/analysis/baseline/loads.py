"""Reservoir level, tailwater, air temperature and rain, brought onto any sensor's times."""

import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xxhash

from damqc_desktop.model.events import KEPT, REJECTED
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.lags import lagged

# The memories, in days, of the delayed copies of each load.
MEMORIES = {"level": (3, 10, 30, 90), "tailwater": (10,), "temperature": (3, 10, 30, 90), "rain": (3, 10, 30)}
_BRIDGED_DAYS = 15.0
_REMEMBERED = 4


@dataclass(frozen=True)
class _Load:
    days: np.ndarray
    columns: list[np.ndarray]  # the load, then its delayed copies
    step: float
    usual: dict[int, float] = field(default_factory=dict)  # the change that it seldom passes, by lag

    def at(self, days: np.ndarray) -> np.ndarray:
        """NaN in a long gap, and beyond a step or two past either end."""
        if np.array_equal(days, self.days):
            return np.array(self.columns).T
        out = np.array([np.interp(days, self.days, column) for column in self.columns]).T
        after = self.days.searchsorted(days).clip(1, len(self.days) - 1)
        since, until = days - self.days[after - 1], self.days[after] - days
        in_gap = (since + until > max(_BRIDGED_DAYS, 4 * self.step)) & (np.minimum(since, until) > self.step)
        out[in_gap | (np.minimum(since, until) < -max(2 * self.step, 1.0))] = np.nan
        return out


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
                copies = [lagged(days, values, float(memory)) for memory in MEMORIES[role]]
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

    def at(self, days: np.ndarray) -> dict[str, np.ndarray]:
        """For each role, the load and its delayed copies as columns."""
        return self.shared(days, "aligned", lambda: {role: load.at(days) for role, load in self._loads.items()})

    def silent_at(self, day: float) -> list[str]:
        """The roles that have no value on this day."""
        return [role for role, load in self._loads.items() if np.isnan(load.at(np.array([day]))[0, 0])]

    def without(self, roles: list[str]) -> "Loads":
        return self.shared(
            np.empty(0),
            tuple(roles),
            lambda: Loads({role: self.sensors[role] for role in self._loads if role not in roles}),
        )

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
        if event.kind == "stuck" or (event.kind == "spike" and event.returned is None):
            rows = Period(event.start, event.end).rows(sensor.times)  # a reservoir may be held; a new jump may be real
            bad[rows] &= result.flags[rows] == Flag.FAIL
    if decisions is not None:
        bad = (bad & (decisions != KEPT)) | (decisions == REJECTED)
    return replace(sensor, values=np.where(bad, np.nan, sensor.values))
