"""Groups flagged readings and steps into events, each with its sentence."""

from dataclasses import replace
from itertools import pairwise
from statistics import fmean

import numpy as np

from damqc_desktop.analysis.movement.spike_or_step import SETTLING
from damqc_desktop.analysis.outliers.detector import Detection
from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.model import words
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import show_duration
from damqc_desktop.numerics import robust

_SPELLS = {"spike": "spikes", "gap": "gaps", "shift": "shifts"}
_SPELL_READINGS = 24
_SUDDEN_READINGS = 6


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
        subject = "The reading is" if stop - start == 1 else f"{stop - start:,} readings are up to"
        reason = (
            f"{subject} {words.amount(abs(size), series.unit)} {'above' if size > 0 else 'below'} the readings around"
        )
        reason += f", {score:.0f} times the usual scatter" if score < 1000 else ", on an otherwise steady record"
        newest = stop == len(series)
        reason += "; it is too new to tell from a step." if newest else "."
        events.append(Event("spike", times[start], times[stop - 1], size, score, reason, None if newest else True))
    return events


def without_repeats(events: list[Event], fuller: list[Event]) -> list[Event]:
    """Leaves out the ramps that an event from a model tells better, with its onset and rate."""

    def repeats(event: Event, other: Event) -> bool:
        return bool(
            other.start <= event.end
            and other.end >= event.start
            and other.size / event.size > 0.7
            and other.rule in ("model", "turn")
        )

    return [
        event
        for event in events
        if event.kind not in ("drift", "behaviour") or not any(repeats(event, other) for other in fuller)
    ]


def in_spells(events: list[Event], sensor: Sensor) -> list[Event]:
    """Three or more spikes, gaps or shifts in quick succession are one matter to review."""
    if len(events) < 3:
        return events
    times = sensor.times[~np.isnan(sensor.values)]
    kept = [event for event in events if event.kind not in _SPELLS or (event.returned is None and event.kind != "gap")]
    for kind, plural in _SPELLS.items():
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
            lasted = show_duration((spell[-1].end - spell[0].start) / np.timedelta64(1, "D"))
            reason = (
                f"{len(spell):,} {plural} within {lasted}; at the largest, "
                f"{largest.reason[0].lower()}{largest.reason[1:]}"
            )
            kept.append(replace(largest, start=spell[0].start, end=spell[-1].end, reason=reason))
    return kept


def step_event(series: Series, times: np.ndarray, step: Step) -> Event:
    moves = f"{'rises' if step.size > 0 else 'falls'} by {words.amount(abs(step.size), series.unit)}"
    lasted = show_duration(series.days[step.end] - series.days[step.start - 1])
    settled = step.end <= len(series) - SETTLING
    if not step.lasting:
        reason = f"The reading {moves} and is back within {lasted}, which is too long or too gradual for a spike."
    elif step.gradual or step.end - step.start > _SUDDEN_READINGS:
        reason = f"The reading {moves} within {lasted}, far faster than it usually moves."
    else:
        reason = f"The reading {moves} and stays there"
        reason += f", a step of {step.score:.0f} times the usual scatter." if step.score < 1000 else "."
    kind = "drift" if step.gradual and step.lasting else "behaviour" if step.gradual else "shift"
    returned = not step.lasting if settled or not step.lasting else None
    return Event(kind, times[step.start], times[step.end], step.size, step.score, reason, returned)
