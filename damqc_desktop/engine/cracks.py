"""Rates a project's cracks."""

from collections.abc import Sequence

from damqc_desktop.analysis.cracks import rating
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.analysis.cracks.gauges import likely_cracks, pair_with_thermometers
from damqc_desktop.analysis.cracks.preparation import loose_cracks, prepare
from damqc_desktop.model.cracks import CrackRating, CrackSettings
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Event
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits
from damqc_desktop.project.freshness import digest, flags_basis
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project


def mark_cracks(project: Project, names: Sequence[str] = ()) -> None:
    """Makes the named sensors cracks; with no names, those that look like crack gauges."""
    chosen = [project.find(name) for name in names] or likely_cracks(list(project.sensors.values()))
    if not chosen:
        raise DamQCError("No column looks like a crack gauge. Name the columns (--cracks).")
    if others := [info.id for info in chosen if info.kind != "crack"]:
        edits.edit_sensors(project, others, kind="crack")


def thermometers_of(project: Project) -> dict[int, int | None]:
    """For each crack of a project, its thermometer."""
    found = [info for info in project.sensors.values() if info.kind == "temperature" or info.role == "temperature"]
    found.sort(key=lambda info: info.role != "temperature")
    cracks = [info for info in project.sensors.values() if info.kind == "crack"]
    paired = pair_with_thermometers(*([info.identity[:3] for info in each] for each in (cracks, found)))
    return {
        info.id: project.thermometer(info.id) if info.thermometer is not None else None if at is None else found[at].id
        for info, at in zip(cracks, paired, strict=True)
    }


def crack_inputs(project: Project) -> list[int]:
    """The cracks and their thermometers."""
    return [key for pair in thermometers_of(project).items() for key in pair if key]


def crack_basis(project: Project, history: Sequence[Sensor]) -> dict[int, dict[str, str]]:
    """For each crack, what its rating rests on."""
    pairs, sensors = thermometers_of(project), project.sensors
    own = {key: flags_basis(project, key) for key in crack_inputs(project)}
    everything = [
        [key, sensors[key].name, sensors[key].site, own[key], own.get(other or 0)] for key, other in pairs.items()
    ]
    shared = digest([everything, [each.digest(slice(None)) for each in history]])
    return {
        key: {part: project.basis(key)[part] for part in ("readings", "settings", "corrections")} | {"cracks": shared}
        for key in pairs
    }


def project_crack(project: Project, key: int, thermometer: int | None, job: Job, periodic: bool = True) -> Crack:
    history, warmth = read_history(project, key, with_result=False), None
    if thermometer is not None:
        own = read_history(project, thermometer)
        warmth = Sensor(own.info.name, own.sensor.times, own.accepted, own.info.unit, "temperature")
    scopes = history.info.scopes
    # The cycle is the grid's columns, so all cracks share it.
    chosen = project.settings(scopes) | {"cycle": project.settings(scopes[:1]).get("cycle", CrackSettings.cycle)}
    return prepare(history.sensor, warmth, chosen, job, history.decisions, periodic)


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
