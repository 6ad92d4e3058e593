"""What a file's observations mean for the flags and the events."""

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.messages import message
from damqc_desktop.model.observations import BOUND, DOUBTED, DRY, OVERFLOWING
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import YEAR_DAYS, ticks
from damqc_desktop.numerics import robust

_FEWEST_DRY = 3  # visits
_SEASONAL_DAYS = 1.1 * YEAR_DAYS  # what was seen within this time may be the seasons


def mark_inexact(sensor: Sensor, flags: np.ndarray) -> None:
    """A bound, or a reading that its file doubts, is never good. A bound is never a fault either."""
    if sensor.observations:
        flags[sensor.observations.meaning(BOUND) & (flags != Flag.MISSING)] = Flag.SUSPECT
        flags[sensor.observations.meaning(DOUBTED) & (flags < Flag.SUSPECT)] = Flag.SUSPECT


def changes_of_state(sensor: Sensor, days: np.ndarray, rejected: np.ndarray) -> list[Event]:
    """Water in a pipe that has been dry, and water over its top. No search of the values can find either."""
    if not sensor.observations:
        return []
    dry, over = (sensor.observations.meaning(each) & np.isnan(sensor.values) for each in (DRY, OVERFLOWING))
    rows = np.flatnonzero((dry | over | ~np.isnan(sensor.values)) & ~rejected)
    events = []
    for code, present, fewest_before in (("wet", ~dry[rows], _FEWEST_DRY), ("overflowing", over[rows], 0)):
        starts, stops = robust.runs(present)
        for start, stop, since in zip(starts, stops, [0, *stops], strict=False):
            first, last = rows[start], rows[stop - 1]
            if start - since >= fewest_before and (not since or days[first] - days[rows[since - 1]] > _SEASONAL_DAYS):
                reason = message(code, at=ticks(sensor.times[first]), days=days[first] - days[rows[since]])
                ended = bool(stop < len(rows))
                events.append(
                    Event("behaviour", sensor.times[first], sensor.times[last], 0.0, 10.0, reason, ended, rule=code)
                )
    return events
