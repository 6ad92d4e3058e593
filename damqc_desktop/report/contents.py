"""The rows of every table in an export. CSV, workbook and PDF all take them from here, and so agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from damqc_desktop.analysis.limits import crossing
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.events import READING_DECISIONS, REJECTED
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.result import unchecked_note
from damqc_desktop.model.times import Period, ticks
from damqc_desktop.numerics import robust
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.review.audit import AUDIT_COLUMNS, amendments, audit_log
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.overview import completeness
from damqc_desktop.review.queue import Item, Review

Table = list[Sequence[Any]]  # the first row is the heading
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
)


@dataclass(frozen=True)
class Texts:
    """A column of a few texts, repeated."""

    index: np.ndarray
    texts: Sequence[str]


def reading_columns(history: History, rows: slice) -> list[Any]:
    """In the order of READING_COLUMNS."""
    sensor, result = history.sensor, history.result
    expected, correction = result.expected[rows], (sensor.values[rows] - sensor.raw[rows]).round(12)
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
        result.band + 0 * expected,
        Texts(result.extrapolated[rows].view(np.uint8), ["", "true"]),
        np.where(correction == 0, np.nan, correction),
        Texts(same, [sensor.unit]),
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


class Contents:
    """For a period and some sensors. `add` each sensor's history before asking for the tables."""

    def __init__(self, review: Review, sensors: Sequence[int], period: Period) -> None:
        self.review, self.project, self.period = review, review.project, period
        self.witnesses = Witnesses(self.project)
        self.items: dict[int, list[Item]] = {
            key: sorted(
                (item for item in review.by_sensor[key] if period.overlaps(item.event.start, item.event.end)),
                key=lambda item: item.event.start,
            )
            for key in sensors
        }
        self.facts: dict[int, SensorFacts] = {}
        rated = [(key, rating.until(ticks(period.end))) for key in sensors if (rating := self.project.rating(key))]
        self.ratings: dict[int, CrackRating] = dict(sorted(rated, key=lambda pair: pair[1].rank))

    @property
    def open_events(self) -> int:
        return sum(item.is_open for items in self.items.values() for item in items)

    @property
    def span(self) -> Period | None:
        spans = [facts.span for facts in self.facts.values() if facts.span]
        return Period(min(span.start for span in spans), max(span.end for span in spans)) if spans else None

    def unchecked(self, key: int) -> str:
        return unchecked_note(self.project.summary(key).get("unchecked", ""))

    def carried_over(self, key: int) -> list[Item]:
        """Possible movements from before the period that are still open or unexplained."""
        earlier = (item for item in self.review.by_sensor[key] if item.event.end < self.period.start)
        return [item for item in earlier if item.may_be_movement and item.is_unsettled]

    def _exclusions(self, history: History, rows: slice) -> list[Exclusion]:
        excluded = np.flatnonzero(history.excluded[rows]) + rows.start
        if not len(excluded):
            return []
        crossed = crossing(history.sensor, self.project.limits(history.info.id))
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
                by, why = f"{action.reviewer}, {action.at[:10]}", action.comment or why or "Rejected by hand."
            found.append(
                Exclusion(
                    Period(*history.sensor.times[group[[0, -1]]]), len(group), by, why, bool(crossed[group].any())
                )
            )
        return found

    def add(self, history: History) -> None:
        sensor, result = history.sensor, history.result
        rows = self.period.rows(sensor.times)
        times, accepted = sensor.times[rows], history.accepted[rows]
        extremes = (
            [None, None]
            if np.isnan(accepted).all()
            else [(float(accepted[at]), times[at]) for at in (np.nanargmin(accepted), np.nanargmax(accepted))]
        )
        counts = np.bincount(result.flags[rows], minlength=10)
        self.facts[history.info.id] = SensorFacts(
            history.info,
            len(times),
            Period(times[0], times[-1]) if len(times) else None,
            float(completeness(sensor, np.array([self.period.start, self.period.end + np.timedelta64(1, "us")]))[0]),
            {flag: int(counts[flag]) for flag in Flag},
            extremes[0],
            extremes[1],
            result.method,
            result.pattern,
            history.reasons[1][2] if counts[Flag.NOT_EVALUATED] else "",
            self._exclusions(history, rows),
        )

    def events(self) -> Table:
        amended = amendments(self.project)
        table: Table = [
            (
                "sensor",
                "kind",
                "start",
                "end",
                "size",
                "score",
                "reason",
                "decision",
                "reviewer",
                "decided_at",
                "comment",
                "amendment",
                "evidence",
            )
        ]
        for key, items in self.items.items():
            for item in items:
                event, made = item.event, item.decision
                decided = (made.reviewer, made.at, made.comment, made.action in amended) if made else ("", "", "", None)
                advice = self.witnesses.about(key, event).conclusion
                table.append(
                    (
                        self.project.sensors[key].name,
                        event.kind,
                        event.start,
                        event.end,
                        event.size,
                        round(event.score, 2),
                        event.reason,
                        item.verdict,
                        *decided,
                        advice,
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
                        filter(None, [facts.note, self.project.summary(key).get("model_note"), self.unchecked(key)])
                    ),
                )
            )
        return table

    def crack_trends(self) -> Table:
        table: Table = [
            (
                "site",
                "crack",
                "status_1",
                "status_2",
                "status_3",
                "trend",
                "growth_per_year",
                "growing",
                "limit_date",
                "category",
                "growth_margin",
                "last_cycle",
                "count",
                "score",
                "persistence",
                "advice",
                "note",
            )
        ]
        for each in self.ratings.values():
            last = [values[-1] if values else None for values in (each.cycles, each.counts, each.scores)]
            table.append(
                (
                    each.site,
                    each.crack,
                    *each.last_three,
                    each.trend,
                    each.growth,
                    each.growing,
                    each.limit_date,
                    each.category,
                    each.growth_margin,
                    *last,
                    each.persistence,
                    each.advice,
                    each.note,
                )
            )
        return table

    def tables(self) -> dict[str, Table]:
        tables: dict[str, Table] = {
            "events": self.events(),
            "sensors": self.sensors(),
            "audit": [AUDIT_COLUMNS, *audit_log(self.project)],
        }
        return tables | ({"crack_trends": self.crack_trends()} if self.ratings else {})
