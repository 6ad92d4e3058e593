"""Rates all cracks together, cycle by cycle, from the events that each one's own analysis has found."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.cracks import periodic
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.cycles import cycles
from damqc_desktop.analysis.cracks.periodic import Detection, Movement
from damqc_desktop.model.crack_answer import CrackAnswer
from damqc_desktop.model.crack_settings import millimetres_in
from damqc_desktop.model.crack_trends import NO_DATA
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.events import GROWTH_RULE, JUMP_RULE, Event
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import DAY, TIME, YEAR_DAYS, show_date, ticks, to_days
from damqc_desktop.numerics import robust, schedule

_BEHIND_DAYS = 14.0  # sites are downloaded on different days, so a whole one is silent only after this


class Gauge(NamedTuple):
    sensor: Sensor
    crack: Crack
    events: Sequence[Event]
    answer: CrackAnswer

    @property
    def name(self) -> str:
        sensor = self.sensor
        return sensor.logger if sensor.logger and sensor.name.endswith(sensor.logger) else sensor.name


def _visits(crack: Crack) -> tuple[np.ndarray, list[str]]:
    days = np.unique(crack.times.astype("M8[D]"))
    return np.append(days, days[-1] + np.timedelta64(1, "D")).astype(TIME), list(map(show_date, days))


def _rows(crack: Crack, event: Event) -> tuple[int, int]:
    first, last = crack.times.searchsorted([event.start, event.end]).clip(1, len(crack.times) - 1).tolist()
    return first, last


def _in_each_cycle(crack: Crack, event: Event, size: float, bounds: np.ndarray, cycle_days: float) -> list[Movement]:
    """A slow movement counts in each cycle in which it is fast enough."""
    first, last = _rows(crack, event)
    start, lasted, power = crack.days[first - 1], crack.days[last] - crack.days[first - 1], 1.0
    if event.kind == "acceleration" and event.motion and event.size:
        power = max(event.motion.rate_now * lasted / event.size, 1)
    parts = []
    for row, stop in pairwise([first, *np.unique(bounds[(bounds > first) & (bounds <= last)]).tolist(), last + 1]):
        span = crack.days[[row - 1, stop - 1]] - start
        part = size * float(np.diff((span / max(lasted, 1e-9)) ** power)[0])
        if abs(part) >= crack.settings.least_movement * min((span[1] - span[0]) / cycle_days, 1):
            parts.append(Movement(row, stop - 1, part))
    return parts


def _movements(gauge: Gauge, edges: np.ndarray) -> Iterator[Movement]:
    crack, sensor = gauge.crack, gauge.sensor
    millimetres = millimetres_in(sensor.unit, sensor.channel, crack.settings) or 0.0
    for event in gauge.events if len(crack.times) > 1 else ():
        if event.kind not in ("crack", "shift", "drift", "acceleration") or event.returned or crack.is_gauges(event):
            continue
        years = float(to_days(event.end) - to_days(event.start)) / YEAR_DAYS
        size = event.size * (years if event.rule == GROWTH_RULE else 1 if event.kind == "crack" else millimetres)
        doubt = event.motion.margin * millimetres if event.motion and not event.lasting_step else 0
        if abs(size) - doubt < crack.settings.least_movement:
            continue
        whole = Movement(*_rows(crack, event), size)
        if event.lasting_step:
            yield whole
        else:
            cycle_days = robust.median(np.diff(to_days(edges)))
            parts = _in_each_cycle(crack, event, size, crack.times.searchsorted(edges), cycle_days)
            yield from parts or [whole] * (event.rule not in (GROWTH_RULE, "trend"))


def _silent_days(gauges: Sequence[Gauge]) -> list[float]:
    """How long each has given no value, where that is overdue: at its own site, or with the whole site among others."""
    heard = [each.sensor.times[(robust.known_ends(each.sensor.values) or (0, 0))[1]] for each in gauges]
    newest: dict[str, np.datetime64] = {}
    for gauge in gauges:
        newest[gauge.sensor.site] = max(newest.get(gauge.sensor.site, gauge.sensor.times[-1]), gauge.sensor.times[-1])
    anywhere, found = max(newest.values()), []
    for gauge, last in zip(gauges, heard, strict=True):
        at_site = newest[gauge.sensor.site]
        until = anywhere if ticks(anywhere) - ticks(at_site) > _BEHIND_DAYS * DAY else at_site
        days, step = (ticks(until) - ticks(last)) / DAY, schedule.latest_step(to_days(gauge.sensor.times))
        found.append(days * (schedule.is_overdue(days, step) and len(gauge.sensor) > 1))
    return found


def _rating(
    gauge: Gauge, detections: list[Detection], edges: np.ndarray, labels: list[str], silent: float
) -> CrackRating:
    crack = gauge.crack
    bounds = crack.times.searchsorted(edges)
    sizes, summed = np.diff(bounds), np.diff(np.append(0, np.cumsum(crack.width))[bounds])
    statuses = ["X" if size else NO_DATA for size in sizes]
    if (silent or gauge.answer.fault) and not crack.by_visit and bounds[-1] > bounds[0]:
        statuses[np.flatnonzero(sizes)[-1]] = NO_DATA  # nothing is known of the rest of the cycle in which it failed
    counts, scores = [0] * len(labels), list[float | None]([None] * len(labels))
    for found in sorted(detections, key=lambda found: found.status):
        statuses[found.cycle] = found.status
        counts[found.cycle] += 1
        scores[found.cycle] = round(max(scores[found.cycle] or 0, found.alone, found.with_history), 3)
    for event in gauge.events:
        if event.rule in (JUMP_RULE, "width", "accumulated") and not (
            event.rule == JUMP_RULE and crack.is_gauges(event)
        ):
            for cycle in np.flatnonzero((edges[:-1] <= event.end) & (edges[1:] > event.start) & (sizes > 0)):
                statuses[cycle] = "Ao"
    return CrackRating(
        gauge.sensor.site,
        gauge.name,
        labels,
        edges.view(np.int64).tolist(),
        statuses,
        counts,
        scores,
        [round(float(total / size), 4) if size else None for total, size in zip(summed, sizes, strict=True)],
        [
            [ticks(crack.times[row]), each.size, each.alone, each.with_history, each.status, list(each.persistence)]
            + [None if np.isnan(value) else round(value, 4) for value in crack.weather[row].tolist()]
            for row, each in sorted({each.row: each for each in detections}.items())
        ],
        silent,
        gauge.answer,
    )


def _published_events(gauge: Gauge, detections: list[Detection]) -> Iterator[Event]:
    """Only as published is a detection anything but an event that the crack has already."""
    jumps = [event for event in gauge.events if event.rule == JUMP_RULE]
    for found in {found.row: found for found in detections}.values() if gauge.crack.settings.published else ():
        time, scores = gauge.crack.times[found.row], {"alone": found.alone, "with_history": found.with_history}
        if not any(jump.start <= time <= jump.end for jump in jumps):
            code = "crack.unusual" if found.with_history else "crack.unusual_alone"
            reason = message(code, status=found.status, size=found.size, unit="mm", **scores)
            yield Event("crack", time, time, found.size, max(scores.values()), reason, False)


def rate(gauges: Sequence[Gauge], history: Sequence[Crack], job: Job) -> list[tuple[CrackRating, list[Event]]]:
    """All logged cracks share one set of cycles, so that one that has fallen silent shows."""
    cracks, settings = [each.crack for each in gauges], gauges[0].crack.settings
    first, last = min(each.sensor.times[0] for each in gauges), max(each.sensor.times[-1] for each in gauges)
    shared = cycles(first, last, settings.cycle)
    own = [_visits(each) if each.by_visit and len(each.times) and not settings.published else shared for each in cracks]
    if settings.published:
        detections = periodic.detect_as_published(cracks, history, shared[0], job)
    else:
        movements = [list(_movements(gauge, edges)) for gauge, (edges, _) in zip(gauges, own, strict=True)]
        detections = periodic.detect(cracks, movements, history, [edges for edges, _ in own], job)
    return [
        (_rating(gauge, found, *columns, silent), list(_published_events(gauge, found)))
        for gauge, found, columns, silent in zip(gauges, detections, own, _silent_days(gauges), strict=True)
    ]
