"""What a file's observations mean for the flags and the events."""

from dataclasses import replace

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.messages import message
from damqc_desktop.model.observations import BOUND, DOUBTED, DRY, OVERFLOWING, STATE
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import YEAR_DAYS, Period, ticks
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


def unreadable_spells(sensor: Sensor, days: np.ndarray) -> list[Event]:
    """A pipe that stays blocked is no gap, and yet tells nothing of the dam."""
    if not sensor.observations:
        return []
    rows, events = np.flatnonzero(sensor.heard), []
    unread = sensor.observations.meaning(STATE) & np.isnan(sensor.values)
    for start, stop in zip(*robust.runs(unread[rows]), strict=True):
        first, last, count = rows[start], rows[stop - 1], int(stop - start)
        if count > 1:
            reason = message(
                "not_readable", count=count, days=days[last] - days[first], text=sensor.observations[last].text
            )
            events.append(
                Event("range", sensor.times[first], sensor.times[last], 0.0, float(count), reason, rule="unread")
            )
    return events


def saying_bounds(sensor: Sensor, events: list[Event]) -> list[Event]:
    bounds = np.flatnonzero(sensor.observations.meaning(BOUND)) if sensor.observations else np.empty(0, int)

    def told(event: Event) -> Event:
        own = bounds[Period(event.start, event.end).rows(sensor.times[bounds])]
        if not len(own) or event.kind not in ("spike", "limit"):
            return event
        return replace(
            event, message=event.message | {"bound": message("bound", text=sensor.observations[own[0]].text)}
        )

    return list(map(told, events)) if len(bounds) else events
