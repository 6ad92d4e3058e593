"""Changes that a person makes to a project. Each is saved at once, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import suggest_role
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.model.times import Period, parse_time, ticks
from damqc_desktop.project import journal
from damqc_desktop.project.completion import with_results
from damqc_desktop.project.journal import Record
from damqc_desktop.project.register import instrument_id
from damqc_desktop.project.site import renamed
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project


def _moved_with_their_instruments(project: Project, sensors: Sequence[int], site: str) -> list[Record]:
    records = []
    for entry in {entry.id: entry for entry in map(project.entry_of, sensors) if entry}.values():
        records += [Record("sensor", key, {"site": site}) for key in entry.sensors if key not in sensors]
        if entry.registered and (key := instrument_id(site, entry.instrument.name)) != entry.id:
            if key in project.entries:
                raise DamQCError(f"That site already has an instrument called {entry.instrument.name}.")
            records += [
                Record("instrument", entry.id, None),
                Record("instrument", key, asdict(entry.instrument) | {"site": site}),
            ]
    return records


def edit_sensors(project: Project, sensors: Sequence[int], **changes: Any) -> None:
    """Changes name, site, group, kind, unit, notes or role; or removes, which only hides."""
    if "name" in changes:
        changes["name"] = name = changes["name"].strip()
        if not name or any(info.name == name and info.id not in sensors for info in project.sensors.values()):
            raise DamQCError(f"Another sensor is already called '{name}'." if name else "A sensor needs a name.")
    records = [Record("sensor", sensor, changes) for sensor in sensors]
    records += _moved_with_their_instruments(project, sensors, changes["site"]) if "site" in changes else []
    if "site" in changes:
        staying = {info.site for key, info in project.sensors.items() if key not in {each.subject for each in records}}
        for left in set(project.sites) - staying - {changes["site"]}:
            records += renamed(project, left, changes["site"])
    if "unit" in changes and project.entries:  # it may be what a conversion was waiting for
        with project.database.reading() as connection:
            records = with_results(connection, project, records).records
    project.record(records)


def set_title(project: Project, title: str) -> None:
    project.record([("title", PROJECT_SCOPE, title)])


def suggested_loads(project: Project, site: str) -> dict[str, int]:
    roles = [(suggest_role(info.name), info.id) for info in reversed(project.sensors.values()) if info.site == site]
    return {role: sensor for role, sensor in roles if role}


def set_loads(project: Project, chosen: Mapping[str, int | None], site: str | None = None) -> None:
    """Each role goes to its sensor, and is taken from whichever had it at that site."""
    changes: dict[int, str] = {}
    for role, sensor in chosen.items():
        where = site if sensor is None else project.sensors[sensor].site
        changes = {
            info.id: "" for info in project.sensors.values() if info.role == role and info.site == where
        } | changes
        if sensor is not None:
            changes[sensor] = role
    project.record(
        ("sensor", sensor, {"role": role} | ({"kind": "rain"} if role == "rain" else {}))
        for sensor, role in changes.items()
        if role != project.sensors[sensor].role
    )


def set_settings(project: Project, scope: str, settings: Mapping[str, Any]) -> None:
    """Replaces all that was set for the scope. An empty mapping goes back to what it inherits."""
    if dict(settings) != (project.latest("settings", scope) or {}):
        project.record([("settings", scope, dict(settings))])


def set_limits(project: Project, limits: Mapping[int, Sequence[Limit]]) -> None:
    changed = [sensor for sensor, new in limits.items() if list(new) != project.limits(sensor)]
    project.record(("limits", sensor, [asdict(limit) for limit in limits[sensor]]) for sensor in changed)


def set_rezeroes(project: Project, sensor: int, rezeroes: Sequence[Rezero]) -> None:
    if list(rezeroes) != project.rezeroes(sensor):
        for rezero in rezeroes:
            parse_time(rezero.since)
        project.record([("rezeroes", sensor, [asdict(each) for each in rezeroes])])


def add_note(project: Project, sensor: int, span: Period, text: str) -> None:
    project.record([("note", sensor, {"start": ticks(span.start), "end": ticks(span.end)})], text)


def notes_on(project: Project, sensor: int) -> list[tuple[Period, journal.Action]]:
    return [(Period.of(record.body), project.actions[record.action]) for record in project.about("note", sensor)]


def baseline_record(sensor: int, baseline: Baseline, cause: str) -> Record:
    """The cause is set, grown or accepted."""
    left_out = [[ticks(period.start), ticks(period.end)] for period in baseline.left_out]
    until = None if baseline.until is None else ticks(baseline.until)
    return Record(
        "baseline", sensor, {"since": ticks(baseline.since), "until": until, "left_out": left_out, "cause": cause}
    )
