"""The engineer's own warning and action levels, checked on every reading that nobody has rejected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.events import Crossing, Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Limit
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period, parse_since, ticks, to_days
from damqc_desktop.numerics import robust

# A reading that breathes across a level each day, or hovers at it, is one episode and not hundreds.
_BREATHING_DAYS, _HOVERING_DAYS = 1.0, 7.0
_CLEARLY_INSIDE = 2.0  # standard deviations of the change between readings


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


def crossing(times: np.ndarray, values: np.ndarray, limits: Sequence[Limit], side: str = "") -> np.ndarray:
    """For each reading, whether it is beyond a limit: on one side, or on any."""
    known = ~np.isnan(values)
    crossed = np.zeros(len(values), bool)
    for check in checks(times[known], values[known], limits):
        if side in ("", check.side):
            crossed[known] |= check.crossed
    return crossed


def episodes(days: np.ndarray, beyond: np.ndarray, excess: np.ndarray) -> list[tuple[int, int]]:
    """Start and stop of each spell beyond a level. `excess` is how far past it each reading is; negative inside."""
    starts, stops = robust.runs(beyond)
    if len(starts) < 2:
        return list(zip(starts.tolist(), stops.tolist(), strict=True))
    noise = robust.robust_sd(np.nan_to_num(np.diff(excess)))
    deepest = np.minimum.reduceat(
        np.nan_to_num(excess, nan=-np.inf), np.column_stack([stops[:-1], starts[1:]]).ravel()
    )[::2]
    away = days[starts[1:]] - days[stops[:-1] - 1]
    apart = away > np.where(deepest > -_CLEARLY_INSIDE * noise, _HOVERING_DAYS, _BREATHING_DAYS) + 1e-6
    return list(zip(starts[np.append(True, apart)].tolist(), stops[np.append(apart, True)].tolist(), strict=True))


def _events(check: Check, times: np.ndarray, crossed: np.ndarray, unit: str, flagged: bool) -> Iterator[Event]:
    acted = check.beyond(check.action) & crossed
    first_level = np.where(np.isnan(check.warning), check.action, check.warning)
    excess = check.sign * (check.measure - first_level)
    # Flagged readings are no part of one another's story, however close to the level the rest lie.
    for start, stop in episodes(to_days(times), crossed, np.where(crossed | (not flagged), excess, np.nan)):
        action, own = bool(acted[start:stop].any()), crossed[start:stop]
        levels = (check.action if action else check.warning)[start:stop]
        peak = int(np.nanargmax(np.where(own, check.sign * (check.measure[start:stop] - levels), np.nan)))
        value, level, count = float(check.measure[start + peak]), float(levels[peak]), int(own.sum())
        at = ticks(times[start + peak])
        reason = message(
            "limit.rate" if check.side == "rate" else "limit",
            peak=value,
            at=at,
            unit=unit,
            high=check.sign,
            action=action,
            level=level,
            count=count,
            flagged=flagged,
        )
        yield Event(
            "limit",
            times[start],
            times[stop - 1],
            value - level,
            1.0 + action,
            reason,
            stop < len(times),
            rule=check.side,
            repeats=len(robust.runs(own)[0]),
            crossing=Crossing("action" if action else "warning", value, at, count),
        )


def limit_events(sensor: Sensor, limits: Sequence[Limit], rejected: np.ndarray, flagged: np.ndarray) -> list[Event]:
    """Flagged readings make episodes of their own, so that no fault hides a real crossing or sets its peak."""
    if not limits:
        return []
    standing = ~np.isnan(sensor.values) & ~rejected
    sound, times = standing & ~flagged, sensor.times[standing]
    values = sensor.values
    events = []
    for of_sound, of_all in zip(
        checks(sensor.times[sound], values[sound], limits), checks(times, values[standing], limits), strict=True
    ):
        found = list(_events(of_sound, sensor.times[sound], of_sound.crossed, sensor.unit, False))
        untold, acted = of_all.crossed, of_all.beyond(of_all.action)
        for event in found:
            rows = Period(event.start, event.end).rows(times)
            untold[rows] &= acted[rows] & (event.score < 2)
        events += [*found, *_events(of_all, times, untold, sensor.unit, True)]
    return events
