"""Changes that a person makes to a project. Each is saved at once, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import ROLES, suggest_role
from damqc_desktop.model.records import Calibration, Limit, Rezero
from damqc_desktop.model.times import FIRST_TIME, Period, parse_since, parse_time, show_date, show_time, ticks
from damqc_desktop.project import journal, readings
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project


def _names(project: Project, sensors: Sequence[int]) -> str:
    return words.listed([project.sensors[sensor].name for sensor in sensors], 3)


def edit_sensors(project: Project, sensors: Sequence[int], **changes: Any) -> None:
    """Changes name, site, group, kind, unit, notes or role; or removes, which only hides."""
    if "name" in changes:
        changes["name"] = name = changes["name"].strip()
        if not name or any(info.name == name and info.id not in sensors for info in project.sensors.values()):
            raise DamQCError(f"Another sensor is already called '{name}'." if name else "A sensor needs a name.")
    what = ", ".join(f"{key} to '{value}'" for key, value in changes.items())
    label = (
        f"Remove {_names(project, sensors)}" if changes.get("removed") else f"Set {what} for {_names(project, sensors)}"
    )
    project.record(label, [("sensor", sensor, changes) for sensor in sensors])


def set_title(project: Project, title: str) -> None:
    project.record(f"Name the project '{title}'", [("title", PROJECT_SCOPE, title)])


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
    changes = {sensor: role for sensor, role in changes.items() if role != project.sensors[sensor].role}
    if changes:
        what = "; ".join(
            f"{project.sensors[sensor].name}: {ROLES.get(role, 'not a load').lower()}"
            for sensor, role in changes.items()
        )
        kinds = {"rain": {"kind": "rain"}}
        project.record(
            f"Set loads ({what})",
            [("sensor", sensor, {"role": role, **kinds.get(role, {})}) for sensor, role in changes.items()],
        )


def set_settings(project: Project, scope: str, settings: Mapping[str, Any]) -> None:
    """Replaces all that was set for the scope. An empty mapping goes back to what it inherits."""
    if dict(settings) != (project.latest("settings", scope) or {}):
        level, _, name = scope.partition(":")
        name = project.sensors[int(name)].name if level == "sensor" else name.replace("\n", " ").strip()
        what = ", ".join(f"{key} = {value}" for key, value in settings.items()) or "the defaults"
        project.record(f"Settings of {f'{level} {name}'.strip()}: {what}", [("settings", scope, dict(settings))])


def set_limits(project: Project, limits: Mapping[int, Sequence[Limit]]) -> None:
    changed = [sensor for sensor, new in limits.items() if list(new) != project.limits(sensor)]
    if changed:
        altered = [limit for sensor in changed for limit in set(limits[sensor]) ^ set(project.limits(sensor))]
        start = min((parse_since(limit.since) for limit in altered), default=FIRST_TIME)
        records = [("limits", sensor, [asdict(limit) for limit in limits[sensor]]) for sensor in changed]
        project.record(f"Set limits for {_names(project, changed)}", records, span=Period(start))


def set_rezeroes(project: Project, sensor: int, rezeroes: Sequence[Rezero]) -> None:
    if altered := set(rezeroes) ^ set(project.rezeroes(sensor)):
        start = min(parse_time(rezero.since) for rezero in altered)
        what = "; ".join(f"{rezero.offset:+g} from {rezero.since}" for rezero in rezeroes) or "none"
        project.record(
            f"Re-zero {project.sensors[sensor].name}: {what}",
            [("rezeroes", sensor, [asdict(each) for each in rezeroes])],
            span=Period(start),
        )


def derive_sensor(
    project: Project,
    source: int,
    name: str,
    unit: str,
    calibrations: Sequence[Calibration],
    existing: int | None = None,
) -> int:
    """Makes a sensor from vibrating-wire readings, or replaces the calibrations of an `existing` one."""
    if not name.strip() or not calibrations:
        raise DamQCError("A derived sensor needs a name and a calibration.")
    for calibration in calibrations:
        if calibration.since:
            parse_time(calibration.since)
    others = {
        other: project.find(other).id for each in calibrations for other in (each.thermometer, each.barometer) if other
    }
    if any(project.latest("calibrations", sensor) for sensor in (source, *others.values())):
        raise DamQCError("A calibration must start from sensors that were imported, not derived ones.")
    info = project.every_sensor[source]
    with project.database.writing() as connection:
        identity = readings.Identity(info.site, info.identity.logger, name, name, "derived", info.group, "other", unit)
        sensor = existing or readings.add_sensor(connection, identity)
        action = journal.add_action(
            connection, project.reviewer, f"Calibrate {name} from {info.name}", span=Period() if existing else None
        )
        body = {"source": source, "others": others, "list": [asdict(each) for each in calibrations]}
        journal.add_records(
            connection, action, [("calibrations", sensor, body), ("sensor", sensor, {"name": name, "unit": unit})]
        )
    return sensor


def add_note(project: Project, sensor: int, span: Period, text: str) -> None:
    label = f"Note on {project.sensors[sensor].name}, {show_time(span.start)} to {show_time(span.end)}"
    project.record(label, [("note", sensor, [ticks(span.start), ticks(span.end)])], text, span)


def sign_off(project: Project, period: Period, comment: str = "") -> None:
    label = f"Sign off {show_date(period.start)} to {show_date(period.end)}"
    project.record(label, [("sign-off", PROJECT_SCOPE, [ticks(period.start), ticks(period.end)])], comment)


def add_reading(project: Project, sensor: int, time: np.datetime64, value: float, comment: str = "") -> None:
    if project.latest("calibrations", sensor):
        raise DamQCError("This sensor is derived. Enter the reading on the sensor that it is derived from.")
    with project.database.writing() as connection:
        label = f"Enter {value!r} for {project.sensors[sensor].name} at {show_time(time)}"
        action = journal.add_action(connection, project.reviewer, label, comment, Period(time, time))
        source = readings.add_source(connection, action, "", "", None, [], {"new": 1})
        readings.add_batch(connection, sensor, source, np.array([time], "M8[us]"), np.array([value], float))


def next_to_undo(project: Project, redo: bool = False) -> journal.Action | None:
    stack = journal.stacks(project.actions.values())[redo]
    return project.actions[stack[-1]] if stack else None


def last_import(project: Project) -> journal.Action | None:
    """Only the last can be undone out of turn: a later file's repeats of an earlier one were not stored."""
    return project.actions[project.sources[-1].action] if project.sources else None


def undo(project: Project, action: journal.Action, redo: bool = False) -> None:
    with project.database.writing() as connection:
        journal.add_action(
            connection, project.reviewer, action.label, "", action.span, "redo" if redo else "undo", action.id
        )
