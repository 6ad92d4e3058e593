"""The visits to each site, and all that has been done to a crack or its gauge."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from damqc_desktop.model.events import JUMP_RULE, Verdict
from damqc_desktop.model.instruments import STEPS
from damqc_desktop.model.times import Period, from_ticks, parse_time
from damqc_desktop.model.visits import DECIDED, GAUGE_REPLACED, Visit, Work
from damqc_desktop.project.journal import Record

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import Project

JUST = np.timedelta64(1, "us")


def visits_of(records: Iterable[Record]) -> list[Visit]:
    """Oldest first."""
    bodies = {record.subject: record.body for record in records}
    return sorted((Visit.of(body) for body in bodies.values() if body), key=lambda visit: visit.span.start)


def save_visits(project: "Project", visits: Sequence[Visit], removed: Iterable[int] = ()) -> None:
    """Adds or rewrites these. Their photographs must have been kept."""
    changed = [("visit", visit.id, asdict(visit)) for visit in visits if visit not in project.visits]
    project.record([*changed, *(("visit", key, None) for key in removed)])


def at_visits(project: "Project", sensor: int) -> list[Work]:
    return [Work(visit.span, each.what, each.width) for visit, each in project.visited.get(sensor, ())]


def works_on(project: "Project", sensor: int) -> list[Work]:
    """For a crack: at visits, in its instrument's history, and by the decisions on its jumps."""
    if project.every_sensor[sensor].kind != "crack":
        return []
    works = at_visits(project, sensor)
    for each in entry.instrument.history if (entry := project.entry_of(sensor)) else ():
        if each.what in STEPS and each.change is None:
            works.append(Work(Period(since := parse_time(each.since), since - JUST), GAUGE_REPLACED))
    for last in (decisions[-1] for decisions in project.decisions(sensor).values()):
        if last.verdict == Verdict.INSTRUMENT and (last.seen.kind == "shift" or last.seen.rule == JUMP_RULE):
            works.append(Work(Period(from_ticks(last.seen.start), from_ticks(last.seen.end) - JUST), DECIDED))
    return works
