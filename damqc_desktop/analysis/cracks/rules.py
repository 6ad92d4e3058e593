"""The real-time rules. What breaks one is rated Ao."""

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.model import words
from damqc_desktop.model.events import Event
from damqc_desktop.numerics import robust

_RETURNS_WITHIN = 3  # readings
_SAME_EXCURSION_DAYS = 14.0  # a crack that breathes across its limit each day alarms once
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


def alarms(crack: Crack, jumps_apart_days: float = 0.0) -> list[Event]:
    """Jumps no further apart than `jumps_apart_days` come as one alarm."""
    settings, times, width, change = crack.settings, crack.times, crack.width, crack.change
    allowable = words.amount(settings.allowable_width, "mm")
    found = []

    def raise_alarm(rule: str, kind: str, start: int, stop: int, size: float, score: float, reason: str) -> None:
        returned = None if kind == "crack" and stop == len(times) else kind == "limit" and stop < len(times)
        found.append(
            Event(kind, times[start], times[stop - 1], size, score, f"Alarm (Ao): {reason}", returned, rule=rule)
        )

    too_wide, accumulated = _beyond(crack)
    for start, stop in robust.joined_runs(too_wide, crack.days, _SAME_EXCURSION_DAYS):
        peak = float(width[start:stop].max())
        grade = "major" if peak >= settings.major_width - _ROUNDING else "medium"
        verb = "is up to {} wide" if crack.width_known else "has opened by up to {}"
        reason = f"the crack {verb.format(words.amount(peak, 'mm'))}, over the allowable {allowable} ({grade})."
        raise_alarm(grade, "limit", start, stop, peak - settings.allowable_width, 1.0 + (grade == "major"), reason)

    for start, stop in robust.joined_runs(accumulated, crack.days, _SAME_EXCURSION_DAYS):
        peak = float(change[start:stop][np.abs(change[start:stop]).argmax()])
        reason = (
            f"the change since the first reading reaches {words.amount(peak, 'mm')}, beyond the allowable {allowable}."
        )
        raise_alarm("accumulated", "limit", start, stop, peak, 1.0, reason)

    jumps, steps = _jumps(crack), np.diff(change, prepend=0)
    spans = (
        robust.joined_runs(jumps, crack.days, jumps_apart_days)
        if jumps_apart_days
        else [(at, at + 1) for at in np.flatnonzero(jumps).tolist()]
    )
    for start, stop in spans:
        size, count = float(steps[start:stop][np.abs(steps[start:stop]).argmax()]), int(jumps[start:stop].sum())
        reason = (
            f"the crack {'opens' if size > 0 else 'closes'} by {words.amount(abs(size), 'mm')} between two readings"
        )
        reason += f", the largest of {count:,} such jumps." if count > 1 else "."
        raise_alarm("jump", "crack", start, stop, size, 1 + abs(size) / settings.jump, reason)
    return found
