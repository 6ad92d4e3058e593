"""Puts the rules, the periodic detections and the growth rate together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from damqc_desktop.analysis.cracks import periodic, rules
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.cycles import cycles
from damqc_desktop.analysis.cracks.growth import Growth, growth, shortest_record
from damqc_desktop.model.cracks import NO_DATA, CrackRating
from damqc_desktop.model.events import Event
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import DAY, YEAR_DAYS, Period, from_ticks, show_date, ticks

_FORESEEABLE_YEARS = 100


def _limit_date(crack: Crack, grown: Growth | None) -> str:
    """When the width passed the limit, or when its trend line will."""
    allowable = crack.settings.allowable_width
    over = crack.width > allowable
    if over[-1:].any():
        return show_date(crack.times[over.argmax()])
    if not grown or not grown.growing:
        return ""
    years = max(allowable - grown.width_now, 0) / grown.rate
    return show_date(from_ticks((crack.days[-1] + years * YEAR_DAYS) * DAY)) if years < _FORESEEABLE_YEARS else ""


def _events(crack: Crack, detections: list[periodic.Detection], grown: Growth | None, limit_date: str) -> list[Event]:
    events = rules.alarms(crack)
    jumps = [event for event in events if event.kind == "crack"]
    for found in {found.row: found for found in detections}.values():
        time = crack.times[found.row]
        if not any(jump.start <= time <= jump.end for jump in jumps):
            reason = message(
                "crack.unusual",
                status=found.status,
                size=found.size,
                unit="mm",
                alone=found.alone,
                with_history=found.with_history,
            )
            events.append(Event("crack", time, time, found.size, max(found.alone, found.with_history), reason, False))
    if grown and grown.growing:
        limit = message("crack.limit_date", date=limit_date) if limit_date else None
        reason = message(
            "crack.growth",
            rate=grown.rate,
            margin=grown.margin,
            unit="mm",
            thermometer=crack.temperature is not None,
            limit=limit,
        )
        events.append(Event("crack", crack.times[0], crack.times[-1], grown.rate, 1.0, reason, False, rule="growth"))
    return events


def _rate(
    crack: Crack, detections: list[periodic.Detection], edges: np.ndarray, labels: list[str]
) -> tuple[CrackRating, list[Event]]:
    bounds = crack.times.searchsorted(edges)
    sizes = np.diff(bounds)
    broken, summed = (np.diff(np.append(0, np.cumsum(each))[bounds]) for each in (rules.over_limit(crack), crack.width))
    statuses = ["X" if size else NO_DATA for size in sizes]
    counts, scores = [0] * len(labels), list[float | None]([None] * len(labels))
    for found in sorted(detections, key=lambda found: found.status):
        statuses[found.cycle] = found.status
        counts[found.cycle] += 1
        scores[found.cycle] = round(max(scores[found.cycle] or 0, found.alone, found.with_history), 3)
    settings = crack.settings
    rating = CrackRating(
        crack.site,
        crack.name,
        labels,
        edges.view(np.int64).tolist(),
        ["Ao" if alarms else status for status, alarms in zip(statuses, broken, strict=True)],
        counts,
        scores,
        [round(float(total / size), 4) if size else None for total, size in zip(summed, sizes, strict=True)],
        settings.allowable_width,
        crack.width_known,
        detections=[
            [
                ticks(crack.times[found.row]),
                found.size,
                found.alone,
                found.with_history,
                found.status,
                list(found.persistence),
            ]
            for found in detections
        ],
    )
    if len(sizes) >= 3 and sizes[-3:].all():
        levels = [crack.compensated[start:stop].mean() for start, stop in pairwise(bounds[-4:])]
        if min(np.diff(levels)) >= settings.least_movement * 0.75:
            rating.opening = round(float(levels[2] - levels[0]), 4)
    if crack.unknown_unit:
        rating.notes.append(message("crack.unknown_unit", unit=crack.unknown_unit))
        return rating, []
    grown = growth(crack)
    if grown:
        rating.growth, rating.growth_margin, rating.growing = grown.rate, grown.margin, grown.growing
    else:
        rating.notes.append(message("crack.too_short", days=shortest_record(crack)))
    if not crack.width_known:
        rating.notes.append(message("crack.no_width"))
    rating.limit_date = _limit_date(crack, grown)
    return rating, _events(crack, detections, grown, rating.limit_date)


def rate(
    cracks: Sequence[Crack], history: Sequence[Crack], span: Period, job: Job
) -> list[tuple[CrackRating, list[Event]]]:
    """All cracks share one set of cycles, so that one that has fallen silent shows."""
    settings = cracks[0].settings
    edges, labels = cycles(span.start, span.end, settings.cycle)
    if settings.published:
        cracks, history = ([periodic.cleaned_as_published(crack) for crack in group] for group in (cracks, history))
    else:
        for crack in cracks:
            crack.movements = periodic.cycle_by_cycle(crack, edges)
    detections = (periodic.detect_as_published if settings.published else periodic.detect)(cracks, history, edges, job)
    rated: list[tuple[CrackRating, list[Event]]] = []
    for crack, found in zip(cracks, detections, strict=True):
        job.step(len(rated) / len(cracks), "Rating cracks")
        rated.append(_rate(crack, found, edges, labels))
    return rated
