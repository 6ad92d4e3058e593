"""Completeness and state of every sensor, month by month."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from damqc_desktop.model.flags import Flag
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.states import State
from damqc_desktop.model.times import FIRST_TIME, ONE_MONTH, TIME, ticks, to_days
from damqc_desktop.numerics import schedule
from damqc_desktop.project.history import SUMMARISED
from damqc_desktop.review.incidents import of_kinds
from damqc_desktop.review.queue import Review
from damqc_desktop.review.silence import SiteClocks, silent_sensors

_MOST_MONTHS = 2400


def completeness(sensor: Sensor, edges: np.ndarray, awaited_until: np.datetime64 = FIRST_TIME) -> np.ndarray:
    """Readings with a value or a state, over those that the sensor's own schedule promised, between each two edges."""
    clock, marks = sensor.times.view(np.int64), edges.view(np.int64)
    clock = clock if (heard := sensor.heard).all() else clock[heard]
    reached = clock.searchsorted(marks)
    if len(clock) < 2:
        return np.diff(reached).astype(float)
    clock = np.append(clock, ticks(max(sensor.times[-1], awaited_until)) + clock[-1] - clock[-2])
    after, absent = schedule.missed(clock)
    # The running count of readings due is needed only either side of each edge.
    rows = np.unique((clock.searchsorted(marks, "right") + np.array([[-1], [0]])).clip(0, len(clock) - 1))
    due = rows + np.append(0, np.cumsum(absent))[after.searchsorted(rows)]
    present, promised = np.diff(reached), np.diff(np.ceil(np.interp(marks, clock[rows], due) - 1e-3))
    return present / np.maximum(np.maximum(promised, present), 1)


def summarise(sensor: Sensor, result: Result) -> dict[str, Any]:
    months = np.arange(sensor.times[0].astype("M8[M]"), sensor.times[-1].astype("M8[M]") + 2 * ONE_MONTH)[
        -_MOST_MONTHS:
    ]
    edges = months.astype(TIME)
    bounds = sensor.times.searchsorted(edges)
    unjudged = np.flatnonzero((result.flags == Flag.MISSING) | (result.flags == Flag.NOT_EVALUATED))
    known = sensor.times[np.flatnonzero(result.flags != Flag.MISSING)[-1:]]
    heard = sensor.times[np.flatnonzero(sensor.heard)[-50:]]
    return {name: getattr(result, name) for name in SUMMARISED} | {
        "first_month": int(months[0].astype(int)),
        "complete": np.round(100 * completeness(sensor, edges)).astype(int),
        "judged": np.diff(bounds - unjudged.searchsorted(bounds)) > 0,
        "first_value": float(np.median(first)) if len(first := sensor.values[~np.isnan(sensor.values)][:5]) else None,
        "last_value": ticks(known[-1]) if len(known) else None,
        "last_heard": ticks(heard[-1]) if len(heard) else None,
        "step_days": schedule.latest_step(to_days(heard)),
        "steps": np.array(result.steps, np.int64),
        **({"crack": asdict(result.crack)} if result.crack else {}),
    }


@dataclass(frozen=True)
class Overview:
    sensors: list[int]  # the most urgent first
    months: np.ndarray
    states: np.ndarray
    complete: np.ndarray  # per cent
    silent: dict[int, float]


def _event_months(events: dict[str, np.ndarray]) -> set[tuple[int, int, int]]:
    """The first month, last month and state of each event but the gaps, without repeats."""
    shown = ~of_kinds(events["kind"], ["gap"]) & (events["is_unsettled"] | ~events["is_withdrawn"])
    if not shown.any():
        return set()
    starts = np.where(events["whole_record"], events["end"], events["start"])
    first, last = (times[shown].astype("M8[M]").astype(int).tolist() for times in (starts, events["end"]))
    return set(zip(first, last, events["state"][shown].tolist(), strict=True))


def _share_heard(last: np.datetime64, newest: np.datetime64) -> float:
    """Of the month in which a sensor fell silent, as far as its site has got."""
    month = last.astype("M8[M]")
    start, stop = ticks(month.astype(TIME)), min(ticks((month + ONE_MONTH).astype(TIME)), ticks(newest))
    return min((ticks(last) - start + 1) / max(stop - start + 1, 1), 1)


def overview(review: Review) -> Overview:
    project = review.project
    keys, silent, clocks = project.listed, silent_sensors(project), SiteClocks(project)
    spans = (
        np.array([[info.span.start, info.span.end] for info in project.sensors.values()], TIME)
        .astype("M8[M]")
        .astype(int)
        .reshape(-1, 2)
    )
    last = int(spans.max()) if keys else 0
    first = max(int(spans.min()), last - _MOST_MONTHS) if keys else 1
    states, complete = (np.zeros((len(keys), last + 1 - first), np.uint8) for _ in range(2))
    for row, key in enumerate(keys):
        own = slice(max(spans[row, 0] - first, 0), max(spans[row, 1] + 1 - first, 0))
        states[row, own], complete[row, own] = State.NOT_EVALUATED, 100
        if summary := project.summary(key):
            columns = summary["first_month"] - first + np.arange(len(summary["complete"]))
            inside = (columns >= own.start) & (columns < own.stop)
            shares, judged = np.array(summary["complete"])[inside], np.array(summary["judged"], bool)[inside]
            complete[row, columns[inside]] = shares
            states[row, columns[inside]] = np.where(
                judged, State.GOOD, np.where(shares, State.NOT_EVALUATED, State.NO_DATA)
            )
        for start, end, state in _event_months(review.columns[key]):
            cells = states[row, max(start - first, 0) : max(end + 1 - first, 0)]
            np.maximum(cells, np.uint8(state), out=cells)
    for row, key in enumerate(keys):
        if key in silent and spans[row, 1] >= first:
            month = int(spans[row, 1] - first)
            info = project.sensors[key]
            complete[row, month] = complete[row, month] * _share_heard(info.span.end, clocks.newest(info.site))
    worst = states.max(1, initial=0).tolist()
    order = sorted(
        range(len(keys)),
        key=lambda row: (
            -worst[row] * (worst[row] >= State.WARNING),
            keys[row] not in silent,
            -max(worst[row], State.REVIEWED),
        ),
    )
    return Overview(
        [keys[row] for row in order], np.arange(first, last + 1).astype("M8[M]"), states[order], complete[order], silent
    )
