"""What an export says of one sensor's readings in its period."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.limits import crossing, limit_events
from damqc_desktop.model.cracks import NOT_CHECKED, CrackRating
from damqc_desktop.model.events import REJECTED, Event
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.messages import say
from damqc_desktop.model.observations import DRY, Observation
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import FIRST_TIME, LAST_TIME, Period, parse_since
from damqc_desktop.numerics import robust
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import Project, SensorInfo
from damqc_desktop.review.overview import completeness
from damqc_desktop.review.queue import Item
from damqc_desktop.review.selection import Selection
from damqc_desktop.review.silence import SiteClocks, silence


class Reading(NamedTuple):
    value: float  # NaN for a dry pipe
    time: np.datetime64


@dataclass(frozen=True)
class Exclusion:
    """Readings in a row that were left out by one decision, or for one reason."""

    span: Period
    count: int
    by: str
    why: str
    hides_limit: bool


@dataclass(frozen=True)
class SensorFacts:
    info: SensorInfo
    readings: int
    span: Period | None
    completeness: float
    flags: dict[Flag, int]
    lowest: Reading | None
    highest: Reading | None
    method: str
    pattern: str
    note: str
    exclusions: list[Exclusion]
    has_limits: bool  # on a value in the period
    rejected_beyond: int  # readings beyond a limit that make no event
    silent_days: float  # at the period's end; 0 if it is not silent
    beyond_in_no_event: int  # readings beyond a limit that no run has seen
    lacking: list[tuple[str, int]]  # for a derived sensor: why it has no value, and how often
    observed: list[tuple[Observation, int, Period]]  # what its files say besides numbers: how often, and when
    lowest_ever: Reading | None  # up to the period's end
    highest_ever: Reading | None
    latest: Reading | None
    before: Reading | None  # the last before the period
    crossings_then: dict[str, Event]  # by id: those that went on after the period, as they stood at its end


def _observed(sensor: Sensor) -> list[tuple[Observation, int, Period]]:
    """Each spell of one observation."""
    index, table = sensor.observations.index, sensor.observations.table
    starts = robust.group_starts(index) if len(index) else np.empty(0, int)
    stops = np.append(starts[1:], len(index))
    said = np.array([bool(each.shown) for each in table])[index[starts]]
    return [
        (table[index[start]], stop - start, Period(sensor.times[start], sensor.times[stop - 1]))
        for start, stop in zip(starts[said].tolist(), stops[said].tolist(), strict=True)
    ]


def _extremes(history: History, rows: slice) -> tuple[Reading | None, Reading | None]:
    times, values = history.sensor.times[rows], history.accepted[rows]
    if np.isnan(values).all():
        return None, None
    low, high = np.nanargmin(values), np.nanargmax(values)
    return Reading(float(values[low]), times[low]), Reading(float(values[high]), times[high])


def _last(history: History, rows: slice) -> Reading | None:
    known = np.flatnonzero((~np.isnan(history.accepted) | history.sensor.observations.meaning(DRY))[rows])[-1:]
    return next((Reading(float(history.accepted[at]), history.sensor.times[at]) for at in known), None)


class Gathering:
    def __init__(self, project: Project, selection: Selection, period: Period) -> None:
        self.project, self.selection, self.period = project, selection, period

    def _exclusions(self, history: History, rows: slice) -> list[Exclusion]:
        excluded = np.flatnonzero(history.excluded[rows]) + rows.start
        if not len(excluded):
            return []
        crossed = crossing(history.sensor.times, history.sensor.values, self.project.limits(history.info.id))
        if history.allowable is not None:
            crossed |= history.sensor.values > history.allowable
        reasons, texts = history.reasons
        rejected = history.decisions[excluded] == REJECTED
        starts = robust.group_starts(np.where(rejected, -history.decided_by[excluded], reasons[excluded]))
        found = []
        for group, by_hand in zip(np.split(excluded, starts[1:]), rejected[starts], strict=True):
            by, why = "automatic", texts[reasons[group[0]]]
            if by_hand:
                action = self.project.actions[int(history.decided_by[group[0]])]
                by, why = (
                    f"{action.reviewer}, {action.at[:10]}",
                    self.selection.comment(action) or why or "Rejected by hand.",
                )
            found.append(
                Exclusion(
                    Period(*history.sensor.times[group[[0, -1]]]),
                    len(group),
                    by,
                    why,
                    bool(crossed[group].any()),
                )
            )
        return found

    def _beyond_in_no_event(self, history: History, rows: slice, items: Sequence[Item]) -> int:
        key, times = history.info.id, history.sensor.times
        if self.project.is_current(key):
            return 0
        beyond = crossing(times, np.where(history.rejected, np.nan, history.for_limits), self.project.limits(key))
        for item in items:
            if item.event.kind == "limit" and not item.is_withdrawn:
                beyond[item.span.rows(times)] = False
        return int(beyond[rows].sum())

    @cached_property
    def _clocks(self) -> SiteClocks:
        return SiteClocks(self.project)

    def _listened_until(self, key: int) -> np.datetime64:
        """Where the period has an end, a site whose loggers have all stopped is silent too."""
        if self.period.end == LAST_TIME:
            return self._clocks.awaited_until(key)
        return min(self.period.end, max(self._clocks.awaited_until(key), np.datetime64("today", "us")))

    def _crossings_then(self, history: History, rows: slice, items: Sequence[Item]) -> dict[str, Event]:
        later = [each for each in items if each.event.kind == "limit" and each.event.end > self.period.end]
        if not later:
            return {}
        sensor, limits = history.sensor, self.project.limits(history.info.id)
        found = limit_events(
            sensor.times[rows],
            history.for_limits[rows],
            sensor.unit,
            limits,
            history.rejected[rows],
            history.result.flags[rows],
        )
        return {
            each.id: own
            for each in later
            for own in found
            if (own.rule, own.start) == (each.event.rule, each.event.start)
        }

    def facts(self, history: History, items: Sequence[Item], rating: CrackRating | None) -> SensorFacts:
        sensor, result = history.sensor, history.result
        rows = self.period.rows(sensor.times)
        times, so_far = sensor.times[rows], slice(rows.stop)
        info, valued, limits = history.info, times[~np.isnan(sensor.values[rows])], self.project.limits(history.info.id)
        beyond = crossing(sensor.times, history.for_limits, limits) & history.rejected
        if history.allowable is not None:  # a crack's alarms pass over its faults too
            beyond |= (sensor.values > history.allowable) & (history.excluded | is_flagged(result.flags))
        until = self._listened_until(info.id)
        is_awaited = self.project.is_in_service(info.id) and not self.project.is_node(info.id)
        silent = (
            silence(sensor.times[: rows.stop][sensor.heard[: rows.stop]], until, self.project.interval(info.id))
            * is_awaited
        )
        edges = np.array([self.period.start, self.period.end + np.timedelta64(1, "us")])
        counts = np.bincount(result.flags[rows], minlength=10)
        return SensorFacts(
            history.info,
            len(times),
            Period(times[0], times[-1]) if len(times) else None,
            float(completeness(sensor, edges, until if silent else FIRST_TIME)[0]),
            {flag: int(counts[flag]) for flag in Flag},
            *_extremes(history, rows),
            result.method,
            result.pattern,
            history.reasons[1][2] if counts[Flag.NOT_EVALUATED] else "",
            self._exclusions(history, rows),
            bool(len(valued))
            and (
                (rating is not None and rating.limit != NOT_CHECKED)
                or any(parse_since(limit.since) <= valued[-1] for limit in limits)
            ),
            int(beyond[rows].sum()),
            silent,
            self._beyond_in_no_event(history, rows, items),
            [(say(cause), count) for cause, where in history.lacks() if (count := int(where[rows].sum()))],
            _observed(sensor.only(rows)) if sensor.observations else [],
            *_extremes(history, so_far),
            _last(history, so_far),
            _last(history, slice(rows.start)),
            self._crossings_then(history, so_far, items),
        )
