"""Groups flagged readings and steps into events, each with its sentence."""

from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.outliers.detector import Detection
from damqc_desktop.analysis.series import Series
from damqc_desktop.analysis.spikes.steps import STEADY
from damqc_desktop.model.events import PEAK_RULE, Event
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.messages import message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period, to_days
from damqc_desktop.numerics import robust

_SPELLS = ("spike", "gap", "shift")
_SPELL_READINGS = 24
_HIGHEST_SCORE = 1e9  # on a record with no scatter at all, a score has no bound


def spike_events(series: Series, times: np.ndarray, detection: Detection) -> list[Event]:
    flagged = is_flagged(detection.flags)
    if not flagged.any():
        return []
    sound = np.flatnonzero(~flagged)
    events = []
    for start, stop in np.transpose(robust.runs(flagged)).tolist():
        # Set against the nearest sound readings, which is what a reviewer sees on the plot.
        after = int(sound.searchsorted(start))
        beside = sound[max(after - 1, 0) : after + 1]
        around = series.values[beside].tolist() or detection.denoised[start:stop].tolist()
        size = max((value - fmean(around) for value in series.values[start:stop].tolist()), key=abs)
        score = max(detection.scores[start:stop].tolist())
        newest = stop == len(series)
        scale = message("scale.scatter", score=score) if score < STEADY else message("scale.steady")
        code = "spike.one" if stop - start == 1 else "spike.several"
        reason = message(code, count=stop - start, size=size, unit=series.unit, scale=scale, newest=newest)
        rule = PEAK_RULE if series.kind == "seepage" and size > 0 else ""
        events.append(
            Event("spike", times[start], times[stop - 1], size, score, reason, None if newest else True, rule=rule)
        )
    return events


def in_spells(events: list[Event], sensor: Sensor) -> list[Event]:
    """Three or more spikes, gaps or shifts in quick succession are one matter to review."""
    if len(events) < 3:
        return events
    times = sensor.times[~np.isnan(sensor.values)]
    kept = [event for event in events if event.kind not in _SPELLS or (event.returned is None and event.kind != "gap")]
    for kind in _SPELLS:
        own = sorted(
            (event for event in events if event.kind == kind and (event.returned is not None or kind == "gap")),
            key=lambda event: event.start,
        )
        starts, ends = (
            times.searchsorted(np.array([getattr(event, edge) for event in own], times.dtype))
            for edge in ("start", "end")
        )
        edges = [0, *(np.flatnonzero(starts[1:] - ends[:-1] > _SPELL_READINGS) + 1), len(own)]
        for spell in (own[first:last] for first, last in pairwise(edges)):
            # Shifts that leave the reading on a new level each keep an event of their own.
            lasting = sum(event.size for event in spell if not event.returned and kind == "shift")
            if len(spell) < 3 or abs(lasting) > 0.3 * max(abs(event.size) for event in spell):
                kept += spell
                continue
            largest = max(spell, key=lambda event: abs(event.size))
            lasted = (spell[-1].end - spell[0].start) / np.timedelta64(1, "D")
            reason = message(f"spell.{kind}", count=len(spell), days=lasted, largest=largest.message)
            kept.append(replace(largest, start=spell[0].start, end=spell[-1].end, message=reason, repeats=len(spell)))
    return kept


def with_digests(events: list[Event], sensor: Sensor, loads: Loads | None = None) -> list[Event]:
    """In time order, each with the digest of its readings and whether the loads moved at the time."""
    finished, events = [], sorted(events, key=lambda event: event.start)
    starts = sensor.times.searchsorted(np.array([event.start for event in events], sensor.times.dtype)).tolist()
    stops = sensor.times.searchsorted(np.array([event.end for event in events], sensor.times.dtype), "right").tolist()
    for event, start, stop in zip(events, starts, stops, strict=True):
        moved = None
        if loads and event.kind not in ("gap", "stuck", "range"):
            moved = loads.moved(to_days(sensor.times[max(start - 1, 0)]), to_days(event.end))
        finished.append(
            replace(
                event,
                size=float(event.size),
                score=float(min(event.score, _HIGHEST_SCORE)),
                returned=None if event.returned is None else bool(event.returned),
                loads_moved=moved,
                digest=sensor.digest(slice(start, stop)),
            )
        )
    return finished


def faulty_readings(sensor: Sensor, flags: np.ndarray, events: list[Event]) -> np.ndarray:
    """The flagged readings, but for a jump that is too new to tell from a step."""
    faulty = is_flagged(flags)
    for event in events:
        if event.kind in ("spike", "crack") and event.returned is None:
            faulty[Period(event.start, event.end).rows(sensor.times)] = False
    return faulty
