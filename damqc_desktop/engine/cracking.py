"""Prepares crack sensors for rating: their temperature, their faults and their lasting movements."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.cracks import rating, rules
from damqc_desktop.cracks.crack import Crack, CrackSettings, Movement, to_millimetres
from damqc_desktop.detectors.base import Series
from damqc_desktop.detectors.screening import screen
from damqc_desktop.detectors.survey import pair_off, survey
from damqc_desktop.engine import edits, options
from damqc_desktop.engine.history import read_decisions
from damqc_desktop.engine.project import Project
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import KEPT, REJECTED, Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.kinds import MILLIMETRES
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import Period, to_days
from damqc_desktop.numerics import robust

# A detection also needs a size in millimetres, so the survey can afford to look harder.
_KEENER = 1.3
_LEAST_TO_SURVEY = 12
_BRIDGED_DAYS = 3.0


def likely_cracks(sensors: Sequence[Any]) -> list[Any]:
    """Among sensors known to come from a crack site, the crack gauges."""
    unknown = [
        sensor
        for sensor in sensors
        if sensor.kind in ("other", "displacement") and "variation" not in sensor.name.lower()
    ]
    lengths = [
        sensor
        for sensor in unknown
        if sensor.unit.lower() in MILLIMETRES or (sensor.kind == "displacement" and not sensor.unit)
    ]
    return (
        [sensor for sensor in sensors if sensor.kind == "crack"]
        or lengths
        or [sensor for sensor in unknown if not sensor.unit]
    )


def mark_cracks(project: Project, names: Sequence[str] = ()) -> None:
    """Makes the named sensors cracks; with no names, those that look like crack gauges."""
    chosen = [project.find(name) for name in names] or likely_cracks(list(project.sensors.values()))
    if not chosen:
        raise DamQCError("No column looks like a crack gauge. Name the columns (--cracks).")
    if others := [info.id for info in chosen if info.kind != "crack"]:
        edits.edit_sensors(project, others, kind="crack")


def _name_parts(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", re.sub(r"\(.*", "", name).casefold())) - {""}


def _pairing(crack: tuple[str, str, str], thermometers: Sequence[tuple[str, str, str]]) -> int | None:
    """Which thermometer goes with a crack, from (site, logger, name): its own, its logger's, or its site's."""
    site, logger, name = crack
    near = [index for index, other in enumerate(thermometers) if other[0] in (site, "")]
    own = [index for index in near if thermometers[index][1] == logger] or near
    return max(own, key=lambda index: len(_name_parts(name) & _name_parts(thermometers[index][2])), default=None)


def _temperature(days: np.ndarray, thermometer: Sensor | None) -> np.ndarray | None:
    """None if the thermometer is faulty or covers too little: a wrong compensation is worse than none."""
    if thermometer is None or not len(days):
        return None
    own = to_days(thermometer.times)
    sound = screen(thermometer, own).flags == Flag.NOT_EVALUATED
    own, values = own[sound], thermometer.values[sound]
    if len(own) < 3:
        return None
    if np.array_equal(own, days):
        return values
    after = own.searchsorted(days).clip(1, len(own) - 1)
    covered = np.minimum(np.abs(own[after] - days), np.abs(days - own[after - 1])) <= _BRIDGED_DAYS
    return np.interp(days, own, values) if covered.mean() > 0.9 else None


def prepare(
    sensor: Sensor,
    thermometer: Sensor | None,
    chosen: Mapping[str, Any],
    job: Job,
    decisions: np.ndarray | None = None,
    periodic: bool = True,
) -> Crack:
    """Without `periodic`, only what the real-time rules need."""
    settings = build(CrackSettings, chosen)
    days = to_days(sensor.times)
    decisions = np.zeros(len(sensor), np.uint8) if decisions is None else decisions
    # A crack at rest is not stuck, so only codes and impossible values are left out.
    usable = (
        ~np.isnan(sensor.values)
        & (decisions != REJECTED)
        & ((screen(sensor, days).flags != Flag.FAIL) | (decisions == KEPT))
    )
    readings = to_millimetres(sensor.values[usable], sensor.unit, settings)
    stated = float(to_millimetres(np.array(chosen.get("resolution", 0.0)), sensor.unit, settings))
    name = sensor.logger if sensor.logger and sensor.name.endswith(sensor.logger) else sensor.name
    crack = Crack(
        sensor.site,
        name,
        sensor.times[usable],
        readings,
        _temperature(days[usable], thermometer),
        stated or robust.resolution(readings),
        settings,
    )
    if settings.published:
        return crack
    kept = decisions[usable] == KEPT
    faults = rules.returning(readings, settings.jump) & ~kept
    if faults.any():
        crack, kept = crack.only(~faults), kept[~faults]
    if not periodic or len(crack.times) < _LEAST_TO_SURVEY or crack.readings.min() == crack.readings.max():
        return crack
    series = Series(
        crack.days,
        crack.compensated,
        crack.resolution,
        stated_resolution=min(crack.resolution, settings.least_movement / 4),
    )
    shapes = survey(series, settings.sensitivity * _KEENER, job)
    for step in pair_off(shapes.steps):
        before, after = crack.readings[max(step.start - 3, 0) : step.start], crack.readings[step.end : step.end + 3]
        # A jump in the thermometer alone would show in the compensated width too.
        seen = step.gradual or abs(np.median(after) - np.median(before)) > abs(step.size) / 2
        if step.lasting and seen and abs(step.size) >= settings.least_movement:
            crack.movements.append(Movement(step.start, step.end, step.size))
    return crack


def _span(sensors: Sequence[Sensor]) -> Period:
    return Period(min(sensor.times[0] for sensor in sensors), max(sensor.times[-1] for sensor in sensors))


def loose_cracks(sensors: Sequence[Sensor], chosen: Mapping[str, Any], job: Job, periodic: bool = True) -> list[Crack]:
    """The cracks among sensors that belong to no project."""
    thermometers = [sensor for sensor in sensors if sensor.kind == "temperature"]
    origins = [(each.site, each.logger, each.name) for each in thermometers]

    def one(sensor: Sensor) -> Crack:
        paired = _pairing((sensor.site, sensor.logger, sensor.name), origins)
        return prepare(sensor, None if paired is None else thermometers[paired], chosen, job, periodic=periodic)

    return list(on_all_cores(one, likely_cracks(sensors)))


def rate_cracks(sensors: Sequence[Sensor], history: Sequence[Sensor] = (), **settings: Any) -> list[CrackRating]:
    """Rates the crack gauges among these sensors, worst first. Thermometers among them compensate the cracks."""
    chosen, job = options.checked(settings), Job()
    cracks = loose_cracks(sensors, chosen, job)
    if not cracks:
        raise DamQCError("None of these sensors looks like a crack gauge. Set `kind` to 'crack' on those that are.")
    rated = rating.rate(cracks, loose_cracks(history, chosen, job, periodic=False), _span(likely_cracks(sensors)), job)
    return sorted((each for each, _ in rated), key=lambda each: each.rank)


def thermometers_of(project: Project) -> dict[int, int | None]:
    """For each crack of a project, its thermometer."""
    found = [info for info in project.sensors.values() if info.kind == "temperature" or info.role == "temperature"]
    found.sort(key=lambda info: info.role != "temperature")
    origins = [(info.site, info.identity.logger, info.identity.name) for info in found]
    own = {origin[:2]: info.id for origin, info in zip(origins, found, strict=True)}
    pairs: dict[int, int | None] = {}
    for key, info in project.sensors.items():
        if info.kind == "crack":
            origin = (info.site, info.identity.logger, info.identity.name)
            if origin[1] == origin[2] and origin[:2] in own:
                pairs[key] = own[origin[:2]]
            else:
                paired = _pairing(origin, origins)
                pairs[key] = None if paired is None else found[paired].id
    return pairs


def project_crack(project: Project, key: int, thermometer: int | None, job: Job, periodic: bool = True) -> Crack:
    with project.database.reading() as connection:
        sensor = project.read_sensor(connection, key)
        decisions, _ = read_decisions(connection, key, sensor)
        warmth = None if thermometer is None else project.read_sensor(connection, thermometer)
    info = project.sensors[key]
    # The cycle is the grid's columns, so all cracks share it.
    chosen = project.settings(info.scopes) | {
        "cycle": project.settings(info.scopes[:1]).get("cycle", CrackSettings.cycle)
    }
    return prepare(sensor, warmth and replace(warmth, kind="temperature"), chosen, job, decisions, periodic)


def rate_project(project: Project, history: Sequence[Sensor], job: Job) -> dict[int, tuple[CrackRating, list[Event]]]:
    pairs = thermometers_of(project)
    cracks = []
    for crack in on_all_cores(lambda key: project_crack(project, key, pairs[key], job.quiet()), pairs):
        cracks.append(crack)
        job.step(len(cracks) / len(pairs), "Looking for crack movements")
    spans = [project.sensors[key].span for key in pairs]
    span = Period(min(each.start for each in spans), max(each.end for each in spans))
    earlier = loose_cracks(history, project.settings(["project"]), job, periodic=False)
    return dict(zip(pairs, rating.rate(cracks, earlier, span, job), strict=True))
