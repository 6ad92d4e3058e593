"""The engineer's own warning and action levels, checked on every reading whatever its flag."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import Event
from damqc_desktop.model.records import Limit
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import parse_since, to_days
from damqc_desktop.numerics import robust

_SAME_EVENT_DAYS = 7.0


@dataclass(frozen=True)
class Check:
    """One side of one measure. Levels are NaN where none holds."""

    measure: np.ndarray
    warning: np.ndarray
    action: np.ndarray
    side: str  # high, low or rate

    @property
    def sign(self) -> int:
        return -1 if self.side == "low" else 1

    def beyond(self, level: np.ndarray) -> np.ndarray:
        return self.sign * self.measure > self.sign * level

    @property
    def crossed(self) -> np.ndarray:
        return self.beyond(self.warning) | self.beyond(self.action)


def level_at(times: np.ndarray, limits: Sequence[Limit], name: str) -> np.ndarray:
    levels = np.full(len(times), np.nan)
    dated = [(parse_since(limit.since), getattr(limit, name)) for limit in limits]
    for since, level in sorted(dated, key=lambda pair: pair[0]):
        levels[times.searchsorted(since) :] = np.nan if level is None else level
    return levels


def _daily_rate(days: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The change since the last reading at least a day before; over minutes, noise would swamp it."""
    before = np.maximum(days.searchsorted(days - 1 + 1e-6, "right") - 1, 0)
    return np.abs(values - values[before]) / np.maximum(days - days[before], 1)


def checks(times: np.ndarray, values: np.ndarray, limits: Sequence[Limit]) -> Iterator[Check]:
    for side in ("high", "low", "rate"):
        names = f"warning_{side}", f"action_{side}"
        if any(getattr(limit, name) is not None for limit in limits for name in names):
            measure = _daily_rate(to_days(times), values) if side == "rate" else values
            yield Check(measure, level_at(times, limits, names[0]), level_at(times, limits, names[1]), side)


def crossing(sensor: Sensor, limits: Sequence[Limit]) -> np.ndarray:
    """For each reading, whether it is beyond any limit."""
    known = ~np.isnan(sensor.values)
    crossed = np.zeros(len(sensor), bool)
    for check in checks(sensor.times[known], sensor.values[known], limits):
        crossed[known] |= check.crossed
    return crossed


def limit_events(sensor: Sensor, limits: Sequence[Limit]) -> list[Event]:
    if not limits:
        return []
    known = ~np.isnan(sensor.values)
    times = sensor.times[known]
    events = []
    for check in checks(times, sensor.values[known], limits):
        crossed, acted = check.crossed, check.beyond(check.action)
        unit = f"{sensor.unit} a day".strip() if check.side == "rate" else sensor.unit
        for start, stop in robust.joined_runs(crossed, to_days(times), _SAME_EVENT_DAYS):
            action = bool(acted[start:stop].any())
            levels = (check.action if action else check.warning)[start:stop]
            peak = int(np.nanargmax(check.sign * (check.measure[start:stop] - levels)))
            value, level = float(check.measure[start + peak]), float(levels[peak])
            reason = (
                f"The {'rate of change' if check.side == 'rate' else 'reading'} reaches "
                f"{words.amount(value, unit, 6)}, "
                f"{'above' if check.sign > 0 else 'below'} the {'action' if action else 'warning'} level of "
                f"{words.reading(level, unit)} ({words.count(int(crossed[start:stop].sum()), 'reading')} "
                "beyond a level)."
            )
            events.append(
                Event(
                    "limit",
                    times[start],
                    times[stop - 1],
                    value - level,
                    1.0 + action,
                    reason,
                    stop < len(times),
                    rule=check.side,
                )
            )
    return events
