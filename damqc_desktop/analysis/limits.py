"""The engineer's own warning and action levels, checked on every reading that nobody has rejected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from damqc_desktop.model.events import Crossing, Event
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import Period, parse_since, ticks, to_days
from damqc_desktop.numerics import robust

SIDES = ("high", "low", "rate")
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

    @cached_property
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
    for side in SIDES:
        names = f"warning_{side}", f"action_{side}"
        if any(getattr(limit, name) is not None for limit in limits for name in names):
            measure = _daily_rate(to_days(times), values) if side == "rate" else values
            yield Check(measure, level_at(times, limits, names[0]), level_at(times, limits, names[1]), side)


def crossing(
    times: np.ndarray, values: np.ndarray, limits: Sequence[Limit], side: str = "", action_only: bool = False
) -> np.ndarray:
    """For each reading, whether it is beyond a limit: on one side, or on any."""
    known = ~np.isnan(values)
    crossed = np.zeros(len(values), bool)
    for check in checks(times[known], values[known], limits):
        if side in ("", check.side):
            crossed[known] |= check.beyond(check.action) if action_only else check.crossed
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


def _spells(check: Check, times: np.ndarray, at_action: np.ndarray) -> list[tuple[int, int]]:
    """The episodes beyond either level. One ends early where the action level is crossed for a second time in it.

    `at_action` are the times of all readings beyond that level, the flagged and the rejected too."""
    days, first_level = to_days(times), np.where(np.isnan(check.warning), check.action, check.warning)
    actions = episodes(days, check.beyond(check.action), check.sign * (check.measure - check.action))
    starts, spells = np.array([start for start, _ in actions], int), []
    for start, stop in episodes(days, check.crossed, check.sign * (check.measure - first_level)):
        inside = starts[slice(*starts.searchsorted([start + 1, stop]))]
        cuts = inside[at_action.searchsorted(times[inside]) > at_action.searchsorted(times[start])].tolist()
        for first, last in pairwise([start, *cuts, stop]):
            spells.append((first, first + int(np.flatnonzero(check.crossed[first:last])[-1]) + 1))
    return spells


def _events(
    check: Check, times: np.ndarray, crossed: np.ndarray, spells: list[tuple[int, int]], unit: str, flagged: bool
) -> Iterator[Event]:
    acted = check.beyond(check.action) & crossed
    for start, stop in spells:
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


def _milder(check: Check, times: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """The readings that lie on the safe side of their sound neighbours."""
    if check.side == "rate" or not sound.any():
        return np.zeros_like(sound)
    days = to_days(times)
    return check.sign * (check.measure - np.interp(days, days[sound], check.measure[sound])) < 0


def limit_events(
    times: np.ndarray, values: np.ndarray, unit: str, limits: Sequence[Limit], rejected: np.ndarray, faults: np.ndarray
) -> list[Event]:
    """Flagged readings make episodes of their own, so that no fault hides a real crossing or sets its peak.

    A suspect reading may be real, so one that dips back inside a level still parts two crossings."""
    standing, events = ~np.isnan(values) & ~rejected, []
    own, levels, faults = times[standing], values[standing], faults[standing]
    for of_all in checks(own, levels, limits):
        sound, side = ~is_flagged(faults), of_all.side
        sound |= (faults == Flag.SUSPECT) & _milder(of_all, own, sound)
        [of_sound] = (check for check in checks(own[sound], levels[sound], limits) if check.side == side)
        spells = _spells(of_sound, own[sound], times[crossing(times, values, limits, side, action_only=True)])
        found = list(_events(of_sound, own[sound], of_sound.crossed, spells, unit, False))
        untold, acted = of_all.crossed & ~sound, of_all.beyond(of_all.action)
        for event in found:
            rows = Period(event.start, event.end).rows(own)
            untold[rows] &= acted[rows] & (event.score < 2)
        spells = robust.joined_runs(untold, to_days(own), _BREATHING_DAYS)
        events += [*found, *_events(of_all, own, untold, spells, unit, True)]
    return events
