"""The real-time rules. What breaks one is rated Ao."""

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.limits import episodes
from damqc_desktop.model.events import Crossing, Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import ticks
from damqc_desktop.numerics import robust

_RETURNS_WITHIN = 3  # readings
_JUMPS_APART_DAYS = 3.0  # closer ones are one event
_ROUNDING = 1e-9  # 0.3 - 0.2 is a jump of 0.10


def returning(readings: np.ndarray, jump: float) -> np.ndarray:
    """Readings that jump away and are back within a few more: faults, not movement."""
    faults = np.zeros(len(readings), bool)
    for at in np.flatnonzero(np.abs(np.diff(readings)) >= jump - _ROUNDING) + 1:
        if not faults[at - 1]:
            away = np.abs(readings[at : at + _RETURNS_WITHIN + 1] - readings[at - 1])
            back = away < min(0.3 * away[0], jump)
            faults[at : at + back.argmax()] = True
    return faults


def _jumps(crack: Crack) -> np.ndarray:
    sizes = np.abs(np.diff(crack.readings, prepend=crack.readings[:1]))
    if not crack.settings.published and (sizes >= crack.settings.jump - _ROUNDING).any():
        # Half is allowed for error in the compensation, which must not excuse a real jump.
        sizes = np.minimum(sizes, 2 * np.abs(np.diff(crack.compensated, prepend=0)))
        # On a gauge whose ordinary changes are this large, the rule would sound all day.
        sizes *= sizes > 3 * robust.local_quantile(sizes, 97, 0.8) * (len(sizes) >= 30)
    return sizes >= crack.settings.jump - _ROUNDING


def _beyond(crack: Crack) -> tuple[np.ndarray, np.ndarray]:
    """Where it is too wide, and where it has changed too much. A change that is only the day's heat does not count."""
    allowable = crack.settings.allowable_width + _ROUNDING
    too_wide, changed = crack.width > allowable, np.abs(crack.change) > allowable
    if changed.any() and not crack.settings.published:
        changed &= np.abs(crack.compensated) > 0.8 * allowable
        too_wide &= changed | crack.width_known
    return too_wide, changed & ~too_wide


def over_limit(crack: Crack) -> np.ndarray:
    """For each reading, whether it breaks any rule."""
    return _jumps(crack) | np.logical_or(*_beyond(crack))


def _limit_event(crack: Crack, rule: str, rows: slice, beyond: np.ndarray, measure: np.ndarray) -> Event:
    settings, times = crack.settings, crack.times[rows]
    at = int(np.abs(measure[rows] * beyond[rows]).argmax())
    peak = float(measure[rows][at])
    major = rule == "width" and peak >= settings.major_width - _ROUNDING
    code = "crack.accumulated" if rule != "width" else "crack.width" if crack.width_known else "crack.opened"
    return Event(
        "limit",
        times[0],
        times[-1],
        peak - settings.allowable_width * (rule == "width"),
        1.0 + major,
        message(code, peak=peak, level=settings.allowable_width, unit="mm", major=major),
        rows.stop < len(crack.times),
        rule=rule,
        repeats=len(robust.runs(beyond[rows])[0]),
        crossing=Crossing("major" if major else "medium", peak, ticks(times[at]), int(beyond[rows].sum())),
    )


def alarms(crack: Crack) -> list[Event]:
    times, found = crack.times, []
    for rule, beyond, measure in zip(
        ("width", "accumulated"), _beyond(crack), (crack.width, crack.change), strict=True
    ):
        spells = episodes(crack.days, beyond, np.abs(measure) - crack.settings.allowable_width)
        found += [_limit_event(crack, rule, slice(*spell), beyond, measure) for spell in spells]
    jumps, steps = _jumps(crack), np.diff(crack.change, prepend=0)
    for start, stop in robust.joined_runs(jumps, crack.days, _JUMPS_APART_DAYS):
        size, count = float(steps[start:stop][np.abs(steps[start:stop]).argmax()]), int(jumps[start:stop].sum())
        reason = message("crack.jumps" if count > 1 else "crack.jump", size=size, unit="mm", count=count)
        score, returned = 1 + abs(size) / crack.settings.jump, None if stop > len(times) - _RETURNS_WITHIN else False
        found.append(
            Event("crack", times[start], times[stop - 1], size, score, reason, returned, rule="jump", repeats=count)
        )
    return found
