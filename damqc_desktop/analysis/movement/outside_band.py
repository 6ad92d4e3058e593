"""Events for readings that leave what the load model expects. They flag nothing."""

import numpy as np

from damqc_desktop.analysis.baseline.past_movement import Change
from damqc_desktop.analysis.movement.drifts import BEYOND_BAND
from damqc_desktop.model.events import Event
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, SECOND, from_ticks, ticks, to_days
from damqc_desktop.numerics import robust

_SHORTEST_RUN = 3  # readings
_SHORTEST_RUN_DAYS = 0.5
_RUNNING_AWAY = 2.0  # bands


def change_event(times: np.ndarray, change: Change, unit: str, basis: Message) -> Event:
    rows = times.searchsorted(np.array([from_ticks(day * DAY - SECOND) for day in change[:2]])).clip(max=len(times) - 1)
    start, end = times[rows]
    code = "change" if change.lasting else "change.back"
    reason = message(code, start=ticks(start), end=ticks(end), size=change.size, unit=unit, basis=basis)
    kind = "drift" if change.lasting else "behaviour"
    return Event(kind, start, end, change.size, change.scatters / 3, reason, not change.lasting, rule="model")


def runs_outside(
    times: np.ndarray, residuals: np.ndarray, bands: np.ndarray, extrapolated: np.ndarray, unit: str, basis: Message
) -> list[Event]:
    events = []
    for sign in (1, -1):
        far = sign * residuals > BEYOND_BAND * bands
        if not far.any():
            continue
        days, outside = to_days(times), sign * residuals > bands
        within = max(3.0, 2.5 * robust.usual_step(days)) if len(days) > 1 else 0.0
        for start, stop in robust.joined_runs(outside, days, within):
            if days[stop - 1] - days[start] < _SHORTEST_RUN_DAYS:
                continue
            starts, stops = robust.runs(far[start:stop])
            lasts = days[start + stops - 1] - days[start + starts] >= _SHORTEST_RUN_DAYS
            # Where readings come monthly, a third would be a long wait for one that is running away.
            running_away = stop == len(days) and outside[-2:].all() and sign * residuals[-1] > _RUNNING_AWAY * bands[-1]
            if not running_away and not (lasts & (stops - starts >= _SHORTEST_RUN)).any():
                continue
            size, band = float((sign * residuals[start:stop]).max()), float(bands[start])
            reason = message(
                "outside",
                days=days[stop - 1] - days[start],
                size=sign * size,
                unit=unit,
                basis=basis,
                band=band,
                extrapolated=extrapolated[start:stop].mean() > 0.5,
            )
            returned = stop <= len(days) - _SHORTEST_RUN
            events.append(
                Event(
                    "behaviour", times[start], times[stop - 1], sign * size, size / band, reason, returned, rule="model"
                )
            )
    return events
