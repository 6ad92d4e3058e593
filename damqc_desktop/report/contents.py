"""The rows of every table in an export. CSV, workbook and PDF all take them from here, and so agree."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from damqc_desktop.analysis.limits import crossing
from damqc_desktop.model import words
from damqc_desktop.model.cracks import NOT_CHECKED
from damqc_desktop.model.events import READING_DECISIONS, REJECTED
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.messages import say
from damqc_desktop.model.observations import STATES, Observation
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import FIRST_TIME, LAST_TIME, Period, from_ticks, parse_since, show_date, ticks
from damqc_desktop.numerics import robust
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.report import cracks
from damqc_desktop.report.csv_files import Table, Texts
from damqc_desktop.report.instruments import profile_table, register_table
from damqc_desktop.review.amendments import Amendments
from damqc_desktop.review.audit import AuditRow, audit_log
from damqc_desktop.review.cracks import crack_ratings, portfolio
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.life import Step, state_reason, steps_of
from damqc_desktop.review.overview import completeness
from damqc_desktop.review.queue import Item, Review
from damqc_desktop.review.selection import Selection
from damqc_desktop.review.silence import SiteClocks, silence

READING_COLUMNS = (
    "sensor",
    "time",
    "raw",
    "flag",
    "reason",
    "decision",
    "cleaned",
    "denoised",
    "expected",
    "band",
    "extrapolated",
    "correction",
    "unit",
    "observation",
)

EVENT_COLUMNS = (
    "id", "incident", "state", "first_seen", "sensor", "kind", "start", "end", "size", "score", "reason", "decision",
    "failure_time", "failure_earliest", "failure_latest", "reviewer", "decided_at", "comment", "amendment", "evidence",
    "open", "unexplained", "asks_again", "state_reason", "found_at", "level", "peak", "peak_time",
    "size_margin", "daily_rate_before", "daily_rate_now", "check", "checked_by", "check_comment",
)  # fmt: skip
AMENDMENT_COLUMNS = (
    "site", "start", "end", "signed_by", "signed_at", "sensor", "event", "change", "changed_by", "changed_at",
    "signed_again_at",
)  # fmt: skip


def reading_columns(history: History, rows: slice) -> list[Any]:
    """In the order of READING_COLUMNS."""
    sensor, result = history.sensor, history.result
    expected, correction = result.expected[rows], (sensor.values[rows] - history.as_read[rows]).round(12)
    same = np.zeros(len(expected), np.uint8)
    return [
        Texts(same, [sensor.name]),
        sensor.times[rows],
        sensor.raw[rows],
        result.flags[rows],
        Texts(history.reasons[0][rows], history.reasons[1]),
        Texts(history.decisions[rows], READING_DECISIONS),
        history.cleaned[rows],
        result.denoised[rows],
        expected,
        result.bands(sensor.times[rows]) + 0 * expected,
        Texts(result.extrapolated[rows].view(np.uint8), ["", "true"]),
        np.where(correction == 0, np.nan, correction),
        Texts(same, [sensor.unit]),
        Texts(sensor.observations.index[rows], [each.shown for each in sensor.observations.table]),
    ]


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
    lowest: tuple[float, np.datetime64] | None
    highest: tuple[float, np.datetime64] | None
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


def _states(facts: SensorFacts) -> list[str]:
    counts = Counter[str]()
    for each, count, _ in facts.observed:
        counts[each.text] += count * (each.meaning in STATES)
    return [f"Observed {words.count(count, 'time')}: {text}." for text, count in (+counts).items()]


class Contents:
    """For a period and some sensors. `add` each sensor's history before asking for the tables."""

    def __init__(self, review: Review, selection: Selection, period: Period) -> None:
        self.review, self.project, self.selection, self.period = review, review.project, selection, period
        self.witnesses, self.amendments = Witnesses(review), Amendments(review, selection, period)
        self.items: dict[int, list[Item]] = {
            key: sorted(
                (self._discreet(item) for item in review.by_sensor[key] if item.is_reported_in(period)),
                key=lambda item: item.event.start,
            )
            for key in (*selection.shown, *selection.removed)
        }
        self.facts: dict[int, SensorFacts] = {}
        self.ratings = {
            key: rating.until(ticks(period.end)) for key, rating in crack_ratings(review, selection).items()
        }
        self.crack_sites = portfolio(self.project, self.ratings)

    def _discreet(self, item: Item) -> Item:
        if item.decisions and not self.selection.is_everything:
            item, actions = copy(item), self.project.actions

            def told(each: Any) -> str:
                return self.selection.comment(actions[each.action])

            item.decisions = [
                replace(each, comment=told(each), checks=tuple(one._replace(comment=told(one)) for one in each.checks))
                for each in item.decisions
            ]
        return item

    @property
    def later_than_the_period(self) -> list[str]:
        """A crack's answer is of today, whatever period is reported."""
        newest = max((each.answer.last_reading or 0 for each in self.ratings.values()), default=0)
        told = f"The answers for the cracks are as of {show_date(from_ticks(newest))}, which is after this period."
        return [told] * (bool(self.ratings) and newest > ticks(self.period.end))

    def is_earlier(self, item: Item) -> bool:
        return bool(item.event.end < self.period.start)

    def name(self, key: int) -> str:
        return self.project.every_sensor[key].name

    @cached_property
    def stale(self) -> list[int]:
        return [
            key for key in self.selection.shown if not self.project.is_current(key) or self.project.lacks_a_rating(key)
        ]

    @cached_property
    def withdrawn(self) -> list[Item]:
        """But for those that are still open or unexplained, which stand with the rest."""
        return [item for items in self.items.values() for item in items if item.is_withdrawn and not item.is_unsettled]

    @cached_property
    def amended(self) -> set[str]:
        """The events that differ from what was signed."""
        return {each.event for each in self.amendments.found}

    @property
    def open_events(self) -> int:
        return sum(item.is_open for items in self.items.values() for item in items)

    @property
    def span(self) -> Period | None:
        spans = [facts.span for facts in self.facts.values() if facts.span]
        return Period(min(span.start for span in spans), max(span.end for span in spans)) if spans else None

    def unchecked(self, key: int) -> str:
        return say(self.project.summary(key).get("why_unchecked"))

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

    def _beyond_in_no_event(self, history: History, rows: slice) -> int:
        key, times = history.info.id, history.sensor.times
        if self.project.is_current(key):
            return 0
        beyond = crossing(times, np.where(history.rejected, np.nan, history.for_limits), self.project.limits(key))
        for item in self.items[key]:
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

    def add(self, history: History) -> None:
        self.amendments.add(history)
        sensor, result = history.sensor, history.result
        rows = self.period.rows(sensor.times)
        times, accepted = sensor.times[rows], history.accepted[rows]
        extremes = (
            [None, None]
            if np.isnan(accepted).all()
            else [(float(accepted[at]), times[at]) for at in (np.nanargmin(accepted), np.nanargmax(accepted))]
        )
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
        self.facts[history.info.id] = SensorFacts(
            history.info,
            len(times),
            Period(times[0], times[-1]) if len(times) else None,
            float(completeness(sensor, edges, until if silent else FIRST_TIME)[0]),
            {flag: int(counts[flag]) for flag in Flag},
            extremes[0],
            extremes[1],
            result.method,
            result.pattern,
            history.reasons[1][2] if counts[Flag.NOT_EVALUATED] else "",
            self._exclusions(history, rows),
            bool(len(valued))
            and (
                (info.id in self.ratings and self.ratings[info.id].limit != NOT_CHECKED)
                or any(parse_since(limit.since) <= valued[-1] for limit in limits)
            ),
            int(beyond[rows].sum()),
            silent,
            self._beyond_in_no_event(history, rows),
            [(say(cause), count) for cause, where in history.lacks() if (count := int(where[rows].sum()))],
            _observed(sensor.only(rows)) if sensor.observations else [],
        )

    def _event_row(self, item: Item) -> Sequence[Any]:
        event, made, first, crossed = item.event, item.decision, item.stored.revisions[0], item.event.crossing
        last = item.decisions[-1] if item.decisions else None  # its comment still helps when the event asks again
        checked = next(iter(made.queries or made.checks[-1:]), None) if made else None
        amended = True if item.id in self.amended else False if made else None
        return (
            *(item.id, item.incident, item.stored.state, from_ticks(first.through), self.name(item.sensor)),
            *(event.kind, event.start, event.end, event.size, round(event.score, 2), event.reason, item.verdict),
            *(each and from_ticks(each) for each in (event.motion[3:] if event.motion else (None, None, None))),
            *((last.reviewer, last.at, last.comment) if last else ("", "", "")),
            amended,
            self.witnesses.about(item.sensor, event).conclusion,
            *(item.is_open, item.is_unexplained, item.asks_again, state_reason(item), first.at),
            *((crossed.level, crossed.peak, from_ticks(crossed.peak_time)) if crossed else ("", None, None)),
            *(event.motion[:3] if event.motion else (None, None, None)),
            *(
                ("confirmed" if checked.confirms else "queried", checked.reviewer, checked.comment)
                if checked
                else ("", "", "")
            ),
        )

    def events(self) -> Table:
        return [EVENT_COLUMNS, *(self._event_row(item) for items in self.items.values() for item in items)]

    def event_history(self) -> Table:
        rows = (
            (item.id, self.name(key), *step)
            for key, items in self.items.items()
            for item in items
            for step in steps_of(item)
        )
        return [("id", "sensor", *Step._fields), *rows]

    def amendment_table(self) -> Table:
        table: Table = [AMENDMENT_COLUMNS]
        for each in self.amendments.found:
            signed, cause, again = (
                each.sign_off,
                each.causes[-1] if each.causes else None,
                self.amendments.signed_again(each.sign_off),
            )
            table.append(
                (
                    *(signed.site, signed.period.start, signed.period.end, signed.action.reviewer, signed.action.at),
                    *(each.sensor, each.event, each.text),
                    *((cause.reviewer, cause.at) if cause else ("automatic", "")),
                    again.action.at if again else "",
                )
            )
        return table

    def sensors(self) -> Table:
        table: Table = [
            (
                "sensor",
                "unit",
                "readings",
                "first",
                "last",
                "completeness",
                "pattern",
                "method",
                "open_events",
                "suspect",
                "failed",
                "missing",
                "not_evaluated",
                "excluded",
                "site",
                "group",
                "kind",
                "note",
                "instrument",
            )
        ]
        for key, facts in self.facts.items():
            info, span = facts.info, facts.span
            table.append(
                (
                    info.name,
                    info.unit,
                    facts.readings,
                    span.start if span else None,
                    span.end if span else None,
                    round(facts.completeness, 4),
                    facts.pattern,
                    facts.method,
                    sum(item.is_open for item in self.items[key]),
                    *(facts.flags[flag] for flag in (Flag.SUSPECT, Flag.FAIL, Flag.MISSING, Flag.NOT_EVALUATED)),
                    sum(each.count for each in facts.exclusions),
                    info.site,
                    info.group,
                    info.kind,
                    " ".join(
                        filter(
                            None,
                            [
                                facts.note,
                                *(
                                    f"It lacks {words.count(count, 'value')}, because {why}."
                                    for why, count in facts.lacking
                                ),
                                *_states(facts),
                                say(self.project.summary(key).get("about_model")),
                                self.unchecked(key),
                            ],
                        )
                    ),
                    entry.instrument.name if (entry := self.project.entry_of(key)) else "",
                )
            )
        return table

    def _tables(self) -> dict[str, Callable[[], Table]]:
        of_cracks = {
            "crack_trends": lambda: cracks.trend_table(self.ratings.values()),
            "crack_anomalies": lambda: cracks.anomaly_table(self.ratings.values()),
            "crack_sites": lambda: cracks.site_table(self.crack_sites),
        }
        return {
            "sensors": self.sensors,
            "events": self.events,
            **(
                {"instruments": lambda: register_table(self.selection)}
                if any(map(self.project.entry_of, self.selection.shown))
                or any(map(self.project.inputs, self.selection.shown))
                else {}
            ),
            **(
                {"profiles": lambda: profile_table(self.selection, self.period)}
                if any(map(self.project.has_profile, self.selection.shown))
                else {}
            ),
            **(of_cracks if self.ratings else {}),
            **(
                {"visits": lambda: cracks.visit_table(self.selection, self.period)}
                if cracks.visits_in(self.selection, self.period)
                else {}
            ),
            **({"amendments": self.amendment_table} if self.amendments.sign_offs else {}),
            **({"event_history": self.event_history} if self._has_histories else {}),
            "audit": lambda: [AuditRow._fields, *audit_log(self.amendments)],
        }

    @property
    def _has_histories(self) -> bool:
        return any(item.decisions or len(item.stored.revisions) > 1 for items in self.items.values() for item in items)

    @property
    def table_names(self) -> list[str]:
        return list(self._tables())

    def tables(self) -> dict[str, Table]:
        return {name: make() for name, make in self._tables().items()}
