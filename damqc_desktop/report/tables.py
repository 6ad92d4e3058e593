"""The rows of the CSV files and of the workbook."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from damqc_desktop.model import site_changes, words
from damqc_desktop.model.events import READING_DECISIONS
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import say
from damqc_desktop.model.observations import STATES
from damqc_desktop.model.times import from_ticks
from damqc_desktop.project.history import History
from damqc_desktop.report import cracks
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.csv_files import Table, Texts
from damqc_desktop.report.instruments import profile_table, register_table
from damqc_desktop.report.sensor_facts import SensorFacts
from damqc_desktop.review.assessing import tasks_in
from damqc_desktop.review.audit import AuditRow, audit_log
from damqc_desktop.review.life import Step, state_reason, steps_of
from damqc_desktop.review.queue import Item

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


def _states(facts: SensorFacts) -> list[str]:
    counts = Counter[str]()
    for each, count, _ in facts.observed:
        counts[each.text] += count * (each.meaning in STATES)
    return [f"Observed {words.count(count, 'time')}: {text}." for text, count in (+counts).items()]


class Tables:
    """Add each sensor's history to the contents before asking for any."""

    def __init__(self, contents: Contents, job: Job) -> None:
        self.contents, self.job = contents, job

    def _event_row(self, item: Item) -> Sequence[Any]:
        event, made, first, crossed = item.event, item.decision, item.stored.revisions[0], item.event.crossing
        last = item.decisions[-1] if item.decisions else None  # its comment still helps when the event asks again
        checked = next(iter(made.queries or made.checks[-1:]), None) if made else None
        amended = True if item.id in self.contents.amended else False if made else None
        return (
            *(item.id, item.incident, item.stored.state, from_ticks(first.through), self.contents.name(item.sensor)),
            *(event.kind, event.start, event.end, event.size, round(event.score, 2), event.reason, item.verdict),
            *(each and from_ticks(each) for each in (event.motion[3:] if event.motion else (None, None, None))),
            *((last.reviewer, last.at, last.comment) if last else ("", "", "")),
            amended,
            self.contents.witnesses.about(item.sensor, event).conclusion,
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
        return [EVENT_COLUMNS, *(self._event_row(item) for items in self.contents.items.values() for item in items)]

    def event_history(self) -> Table:
        rows = (
            (item.id, self.contents.name(key), *step)
            for key, items in self.contents.items.items()
            for item in items
            for step in steps_of(item)
        )
        return [("id", "sensor", *Step._fields), *rows]

    def amendment_table(self) -> Table:
        table: Table = [AMENDMENT_COLUMNS]
        for each in self.contents.amendments.found:
            signed, cause, again = (
                each.sign_off,
                each.causes[-1] if each.causes else None,
                self.contents.amendments.signed_again(each.sign_off),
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
        for key, facts in self.contents.facts.items():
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
                    sum(item.is_open for item in self.contents.items[key]),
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
                                say(self.contents.project.summary(key).get("about_model")),
                                self.contents.unchecked(key),
                            ],
                        )
                    ),
                    entry.instrument.name if (entry := self.contents.project.entry_of(key)) else "",
                )
            )
        return table

    def site_events(self) -> Table:
        found = (self.contents.changes_at(each, self.job) for each in self.contents.site_events)
        return [site_changes.COLUMNS, *(row for each in found for row in each.rows())]

    def actions(self) -> Table:
        tasks = tasks_in(self.contents.selection, self.contents.period)
        rows = ((each.site, each.text, each.owner, each.raised, each.due, each.closed, each.outcome) for each in tasks)
        return [("site", "action", "owner", "raised", "due", "closed", "outcome"), *rows]

    def _tables(self) -> dict[str, Callable[[], Table]]:
        of_cracks = {
            "crack_trends": lambda: cracks.trend_table(self.contents.ratings.values()),
            "crack_anomalies": lambda: cracks.anomaly_table(self.contents.ratings.values()),
            "crack_sites": lambda: cracks.site_table(self.contents.crack_sites),
        }
        return {
            "sensors": self.sensors,
            "events": self.events,
            **(
                {"instruments": lambda: register_table(self.contents.selection)}
                if any(map(self.contents.project.entry_of, self.contents.selection.shown))
                or any(map(self.contents.project.inputs, self.contents.selection.shown))
                else {}
            ),
            **(
                {"profiles": lambda: profile_table(self.contents.selection, self.contents.period)}
                if any(map(self.contents.project.has_profile, self.contents.selection.shown))
                else {}
            ),
            **(of_cracks if self.contents.ratings else {}),
            **(
                {"visits": lambda: cracks.visit_table(self.contents.selection, self.contents.period)}
                if cracks.visits_in(self.contents.selection, self.contents.period)
                else {}
            ),
            **({"amendments": self.amendment_table} if self.contents.amendments.sign_offs else {}),
            **({"event_history": self.event_history} if self._has_histories else {}),
            **({"site_events": self.site_events} if self.contents.site_events else {}),
            **({"actions": self.actions} if tasks_in(self.contents.selection, self.contents.period) else {}),
            "audit": lambda: [AuditRow._fields, *audit_log(self.contents.amendments)],
        }

    @property
    def _has_histories(self) -> bool:
        return any(
            item.decisions or len(item.stored.revisions) > 1 for items in self.contents.items.values() for item in items
        )

    @property
    def table_names(self) -> list[str]:
        return list(self._tables())

    def tables(self) -> dict[str, Table]:
        return {name: make() for name, make in self._tables().items()}
