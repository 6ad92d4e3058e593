"""The real-time rules. What breaks one is rated Ao."""

import numpy as np

from damqc_desktop.analysis.baseline.constants import BACK, OWN_EVENT
from damqc_desktop.analysis.cracks.crack import ROUNDING, Crack
from damqc_desktop.analysis.cracks.net import Net
from damqc_desktop.analysis.limits import episodes
from damqc_desktop.analysis.spikes.spike_or_step import SETTLING
from damqc_desktop.model.events import JUMP_RULE, Crossing, Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import ticks
from damqc_desktop.model.visits import DECIDED, MEASURED
from damqc_desktop.numerics import robust

_JUMPS_APART_DAYS = 3.0  # closer ones are one event
_LEAST_FOR_USUAL = 30  # readings


def _is_growth(crack: Crack, steps: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Between readings days apart, a crack that goes on as it was going has not jumped. By visit, that takes three."""
    days, share = crack.days, steps[rows] / OWN_EVENT
    if crack.by_visit:
        alike = np.pad(steps, 2)[rows[:, None] + np.arange(5)] / share[:, None] >= 1
        return (alike[:, :-2] & alike[:, 1:-1] & alike[:, 2:]).any(1)
    apart = days[rows] - days[rows - 1]
    earlier = np.maximum(days[rows - 1] - apart, days[0])
    pace = (crack.readings[rows - 1] - np.interp(earlier, days, crack.readings)) / np.maximum(
        days[rows - 1] - earlier, 1
    )
    return (apart > 1) & (pace * apart / share >= 1)


def _jumps(crack: Crack, net: Net, steps: np.ndarray) -> np.ndarray:
    """For each reading, whether it has jumped from the one before."""
    jumps = np.abs(steps) >= crack.least_jump
    for first, after in (crack.disturbed(each) for each in crack.works if each.what not in (MEASURED, DECIDED)):
        jumps[first : after + 1] = False
    if crack.settings.published or not len(rows := np.flatnonzero(jumps)):
        return jumps
    # Half is allowed for error in the model, which must not excuse a real jump.
    sizes = np.minimum(np.abs(steps[rows]), 2 * np.abs(steps[rows] - net.thermal(rows) + net.thermal(rows - 1)))
    # On a gauge whose ordinary changes or scatter are this large, the rule would sound all day.
    usual = np.maximum(robust.local_quantile(np.abs(steps), 97, 0.8, rows), net.noise)
    usual *= len(steps) >= _LEAST_FOR_USUAL and not crack.by_visit
    jumps[rows] = (sizes >= crack.least_jump) & (sizes > OWN_EVENT * usual) & ~_is_growth(crack, steps, rows)
    return jumps


def jump_events(crack: Crack, net: Net) -> list[Event]:
    times, steps, found = crack.times, np.diff(crack.readings, prepend=crack.readings[:1]), []
    jumps = _jumps(crack, net, steps)
    decided = [crack.disturbed(each) for each in crack.works if each.what == DECIDED]
    for start, stop in robust.joined_runs(jumps, crack.days, _JUMPS_APART_DAYS):
        own = steps[start:stop][jumps[start:stop]]
        largest, total = float(own[np.abs(own).argmax()]), float(crack.readings[stop - 1] - crack.readings[start - 1])
        is_back = abs(total) < BACK * abs(largest)
        size = largest if is_back else total
        is_decided = any(first <= start and stop - 1 <= after for first, after in decided)
        code = "crack.rezeroed" if is_decided else "crack.jumps" if len(own) > 1 else "crack.jump"
        reason = message(code, size=size, unit="mm", count=len(own), is_back=is_back, as_read=size / net.millimetres)
        returned = True if is_back else None if start > len(times) - (2 if crack.by_visit else SETTLING) else False
        score = 1 + abs(size) / crack.settings.jump
        found.append(
            Event(
                "crack", times[start], times[stop - 1], size, score, reason, returned, rule=JUMP_RULE, repeats=len(own)
            )
        )
    return found


def _is_real(crack: Crack, net: Net, rows: slice) -> bool:
    """A crack of unknown width is too wide once it has opened by the allowable, beyond heat and noise."""
    if crack.settings.published or crack.width_known[rows].any():
        return True
    opened = net.change(robust.thinned(np.arange(rows.start, rows.stop))) - net.at_first
    return bool(opened.max() > 0.8 * crack.settings.allowable_width + OWN_EVENT * net.noise)


def _limit_event(crack: Crack, rule: str, rows: slice, beyond: np.ndarray, measure: np.ndarray) -> Event:
    settings, times = crack.settings, crack.times[rows]
    at = int(np.abs(measure[rows] * beyond[rows]).argmax())
    peak = float(measure[rows][at])
    major = rule == "width" and peak >= settings.major_width - ROUNDING
    code = (
        "crack.accumulated" if rule != "width" else "crack.width" if crack.width_known[rows.start] else "crack.opened"
    )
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


def limit_events(crack: Crack, net: Net) -> list[Event]:
    """As published, a change either way beyond the allowable width is an alarm too."""
    allowable = crack.settings.allowable_width
    wide = crack.width > allowable + ROUNDING
    checks = [("width", wide, crack.width)]
    if crack.settings.published:
        checks.append(("accumulated", (np.abs(crack.change) > allowable + ROUNDING) & ~wide, crack.change))
    return [
        _limit_event(crack, rule, slice(*spell), beyond, measure)
        for rule, beyond, measure in checks
        for spell in episodes(crack.days, beyond, np.abs(measure) - allowable)
        if _is_real(crack, net, slice(*spell))
    ]
