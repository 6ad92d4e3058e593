"""Rates a project's cracks together, once each has been analysed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from typing import Any

from damqc_desktop.analysis.cracks import rating
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.pipeline import sound_crack
from damqc_desktop.analysis.cracks.weather import Weather, weather_among
from damqc_desktop.analysis.pipeline import Context
from damqc_desktop.analysis.screening import screen
from damqc_desktop.model.crack_answer import CrackAnswer
from damqc_desktop.model.crack_gauges import likely_cracks
from damqc_desktop.model.crack_settings import CrackSettings
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import KEPT, Event
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days
from damqc_desktop.project import edits
from damqc_desktop.project.channels import beside_cracks
from damqc_desktop.project.freshness import digest
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project, SensorInfo
from damqc_desktop.project.visits import works_on


def _named(project: Project, name: str) -> list[SensorInfo]:
    """A * stands for any letters."""
    pattern = name.casefold().replace("[", "[[]")
    matches = [info for info in project.sensors.values() if "*" in name and fnmatchcase(info.name.casefold(), pattern)]
    return matches or [project.find(name)]


def mark_sensors(project: Project, kind: str, names: Sequence[str] = ()) -> None:
    """Gives the named sensors this kind; with no names, those that look like crack gauges."""
    chosen = [info for name in names for info in _named(project, name)] or likely_cracks(list(project.sensors.values()))
    if not chosen:
        raise DamQCError("No column looks like a crack gauge. Name the columns (--cracks).")
    if others := [info.id for info in chosen if info.kind != kind]:
        edits.edit_sensors(project, others, kind=kind)


def cracks_of(project: Project) -> list[int]:
    return list(filter(project.is_crack, project.sensors))


def crack_basis(project: Project, history: Sequence[Sensor]) -> dict[int, dict[str, str]]:
    """For each crack, what its rating rests on."""
    keys, sensors = cracks_of(project), project.sensors
    everything = [[key, sensors[key].name, sensors[key].site, project.basis(key)] for key in keys]
    everything += [[key, project.basis(key)["readings"]] for key, info in sensors.items() if info.kind == "humidity"]
    shared = digest([everything, [each.digest(slice(None)) for each in history]])
    return {
        key: {part: project.basis(key)[part] for part in ("readings", "settings", "corrections")} | {"cracks": shared}
        for key in keys
    }


def compared_with(sensors: Sequence[Sensor], chosen: Mapping[str, Any]) -> list[Crack]:
    """Cracks from elsewhere, which only give the forests their history."""
    cracks = likely_cracks(sensors)
    blanks = (Result.blank(screen(sensor, to_days(sensor.times)).flags) for sensor in cracks)
    return [
        replace(sound_crack(sensor, blank, chosen, Context()), read_weather=partial(Weather, *weather))
        for sensor, blank, weather in zip(cracks, blanks, weather_among(cracks, sensors), strict=True)
    ]


def rate_project(project: Project, history: Sequence[Sensor], job: Job) -> dict[int, tuple[CrackRating, list[Event]]]:
    keys, shared = cracks_of(project), project.settings(["project"])
    hygrometers = beside_cracks(project.sensors.values(), "humidity")

    @lru_cache(maxsize=4)  # the cracks of a site often share one thermometer
    def accepted(key: int | None) -> Sensor | None:
        own = None if key is None else read_history(project, key)
        return replace(own.sensor, values=own.accepted) if own else None

    def weather_of(key: int) -> Weather:
        return Weather(accepted(project.loads(key).get("temperature")), accepted(hygrometers.get(key)))

    def gauge_of(key: int) -> rating.Gauge:
        job.check()
        own = read_history(project, key)
        # The cycle is the grid's columns, so all cracks share it.
        chosen = project.settings(own.info.scopes) | {"cycle": shared.get("cycle", CrackSettings.cycle)}
        context = Context(rejected=own.rejected, kept=own.decisions == KEPT, works=works_on(project, key))
        crack = replace(sound_crack(own.sensor, own.result, chosen, context), read_weather=lambda: weather_of(key))
        return rating.Gauge(own.sensor, crack, own.result.events, CrackAnswer(**project.summary(key)["crack"]))

    job.step(1, "Rating the cracks")
    rated = rating.rate(list(on_all_cores(gauge_of, keys)), compared_with(history, shared), job)
    return dict(zip(keys, rated, strict=True))
