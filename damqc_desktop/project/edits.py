"""Changes that a person makes to a project. Each is saved at once, and can be undone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import suggest_role
from damqc_desktop.model.messages import message, say
from damqc_desktop.model.records import Calibration, Limit, Rezero
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import TIME, Period, parse_since, parse_time, ticks
from damqc_desktop.project import journal, readings
from damqc_desktop.project.corrections import LACKING
from damqc_desktop.project.history import derived_values
from damqc_desktop.project.journal import Record
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project


def edit_sensors(project: Project, sensors: Sequence[int], **changes: Any) -> None:
    """Changes name, site, group, kind, unit, notes or role; or removes, which only hides."""
    if "name" in changes:
        changes["name"] = name = changes["name"].strip()
        if not name or any(info.name == name and info.id not in sensors for info in project.sensors.values()):
            raise DamQCError(f"Another sensor is already called '{name}'." if name else "A sensor needs a name.")
    project.record([("sensor", sensor, changes) for sensor in sensors])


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


def _check_barometer(project: Project, body: dict[str, Any], unit: str) -> None:
    with project.database.reading() as connection:
        _, values, lacking, *_ = derived_values(connection, project, body, unit)
    for cause, advice in (
        ("barometer_unit", "Give both a unit of pressure, such as kPa, hPa, psi or m."),
        ("barometer_zero", f"Check the barometer's unit, and give S₀ in {unit or 'the same unit'}."),
    ):
        if np.count_nonzero(lacking == LACKING.index(cause)) > np.count_nonzero(~np.isnan(values)):
            raise DamQCError(f"The sensor would have no values: {say(message(f'lacking.{cause}'))}. {advice}")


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
        parse_since(calibration.since)
    others = {
        other: project.find(other).id for each in calibrations for other in (each.thermometer, each.barometer) if other
    }
    if any(map(project.inputs, (source, *others.values()))):
        raise DamQCError("A calibration must start from sensors that were imported, not derived ones.")
    body = {"source": source, "others": others, "list": [asdict(each) for each in calibrations]}
    _check_barometer(project, body, unit)
    info = project.every_sensor[source]
    identity = readings.Identity(info.site, info.identity.logger, name, name, "derived", info.group, "other", unit)
    sensor = existing or readings.sensor_id(identity, project.every_sensor)
    made = [] if existing else [readings.sensor_record(sensor, identity)]
    project.record([*made, ("calibrations", sensor, body), ("sensor", sensor, {"name": name, "unit": unit})])
    return sensor


def add_note(project: Project, sensor: int, span: Period, text: str) -> None:
    project.record([("note", sensor, {"start": ticks(span.start), "end": ticks(span.end)})], text)


def notes_on(project: Project, sensor: int) -> list[tuple[Period, journal.Action]]:
    return [(Period.of(record.body), project.actions[record.action]) for record in project.about("note", sensor)]


def add_reading(project: Project, sensor: int, time: np.datetime64, value: float, comment: str = "") -> None:
    if project.inputs(sensor):
        raise DamQCError("This sensor is derived. Enter the reading on the sensor that it is derived from.")
    with project.database.writing() as connection:
        batch = readings.put_batch(connection, sensor, Sensor("", np.array([time], TIME), np.array([value], float)))
        record = readings.source_record([batch], {"new": 1, "entered": value})
        journal.add_action(connection, project.author, [record], comment)


def baseline_record(sensor: int, baseline: Baseline, cause: str) -> Record:
    """The cause is set, grown or accepted."""
    left_out = [[ticks(period.start), ticks(period.end)] for period in baseline.left_out]
    until = None if baseline.until is None else ticks(baseline.until)
    return Record(
        "baseline", sensor, {"since": ticks(baseline.since), "until": until, "left_out": left_out, "cause": cause}
    )
