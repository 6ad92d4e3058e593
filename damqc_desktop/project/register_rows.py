"""A project's instruments, formulas and limits as the rows of a register."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from damqc_desktop.model.register_columns import Row
from damqc_desktop.model.times import parse_since
from damqc_desktop.project.conversions import conversions_of
from damqc_desktop.project.snapshot import Project


def _dated_rows(project: Project, key: int | None, rows: dict[str, Row]) -> list[Row]:
    """With a sensor's own formulas and limits."""
    if key is not None:
        if project.has_own_conversion(key):
            for each in conversions_of(project, key):
                rows.setdefault(each.since, {}).update(formula=each.formula, unit=project.sensors[key].unit or None)
        for limit in project.limits(key):
            rows.setdefault(limit.since, {}).update(asdict(limit))
    return [rows[since] | {"since": since or None} for since in sorted(rows, key=parse_since)]


def register_rows(project: Project, with_history: bool = False) -> Iterator[tuple[list[int], Row]]:
    """Each with the sensors that it speaks of. Entering them again changes nothing."""
    told = set()
    for entry in project.entries.values():
        each, results = entry.instrument, project.results_of(entry)
        channels = "; ".join(project.every_sensor[key].name for key in each.channels)
        rows: dict[str, Any] = {"": {"type": each.type or None, **each.facts, "channels": channels or None}}
        rows |= {later["since"]: dict(later) for later in each.later}
        is_named = len(results) == 1 and project.sensors[results[0]].name.casefold() == each.name.casefold()
        told.update(results * is_named)
        history = [
            {"since": one.since, "history": one.what, "change": one.change, "note": one.note or None}
            for one in each.history
        ]
        for row in [*_dated_rows(project, results[0] if is_named else None, rows), *history * with_history]:
            yield entry.sensors, {"was": entry.id, "sensor": each.name, "site": each.site or None} | row
    for key, info in project.sensors.items():
        for row in _dated_rows(project, key, {}) if key not in told else ():
            yield [key], {"sensor": info.name, "site": info.site or None} | row
