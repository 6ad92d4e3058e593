"""Works out what files would add to a project, and adds it in one transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from damqc_desktop.ingest.matching import Target, choose_target, heading_key, same_time
from damqc_desktop.ingest.readers.files import expand, read_source
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.sensor import Sensor, locate
from damqc_desktop.model.sources import COUNTS, ONE_FILE_ONLY, Source
from damqc_desktop.model.times import Period, ticks
from damqc_desktop.project import journal, readings
from damqc_desktop.project.database import OneTransaction
from damqc_desktop.project.journal import Record
from damqc_desktop.project.snapshot import Project


@dataclass
class FilePlan:
    source: Source
    counts: Counter[str] = field(default_factory=Counter)  # readings, but rows or cells for `unreadable`
    conflicts: list[Message] = field(default_factory=list)
    additions: list[tuple[Target, Sensor]] = field(default_factory=list)
    new_sensors: list[str] = field(default_factory=list)
    repeated: list[Target] = field(default_factory=list)  # those that held some of its readings already

    @property
    def summary(self) -> str:
        return ", ".join(f"{self.counts[name]:,} {name}" for name in COUNTS)


@dataclass
class ImportPlan:
    files: list[FilePlan]
    sources_then: list[int]


def read_files(paths: Iterable[Path], choices: Mapping[str, Any], project: Project | None, job: Job) -> list[Source]:
    files = expand(paths)
    if not files:
        raise DamQCError(f"{words.listed([str(path) for path in paths])}: there are no data files here.")
    profiles = project.profiles if project else {}
    sources: list[Source] = []
    for file in files:
        job.step(len(sources) / len(files), f"Reading {file.name}")
        sources.append(read_source(file, choices, lambda shape: profiles.get(shape, {})))
    return sources


def _sort_out(incoming: Sensor, known: Sensor, plan: FilePlan) -> Sensor:
    """Counts the readings, and returns those to add. Both sides of a conflict are kept."""
    times, raw = incoming.times, incoming.raw
    clock = times.view(np.int64)
    repeats = np.flatnonzero(clock[1:] == clock[:-1]) + 1
    if not len(known) and not len(repeats):
        plan.counts["new"] += len(incoming)
        return incoming
    identical, clash = np.zeros(len(incoming), bool), np.zeros(len(incoming), bool)
    if len(repeats):
        order = np.lexsort((raw, clock))
        identical[order[1:]] = (clock[order[1:]] == clock[order[:-1]]) & (
            (raw[order[1:]] == raw[order[:-1]]) | np.isnan(raw[order[1:]])
        )
        clash[repeats] = ~np.isnan(raw[repeats]) & ~np.isnan(raw[repeats - 1])
    identical |= (locate(times, raw, known.times, known.raw) >= 0) | (
        np.isnan(raw) & np.isin(clock, known.times.view(np.int64))
    )
    clash[same_time(incoming, known)[0]] = True
    clash &= ~identical
    plan.counts.update(
        identical=int(identical.sum()), conflicting=int(clash.sum()), new=int((~identical & ~clash).sum())
    )
    for row in np.flatnonzero(clash)[: max(0, 200 - len(plan.conflicts))]:
        others = [
            value
            for part in (known, incoming)
            for value in part.raw[Period(times[row], times[row]).rows(part.times)][:9].tolist()
        ]
        values = [repr(value) for value in dict.fromkeys(others) if not np.isnan(value)]
        plan.conflicts.append(message("conflict", name=incoming.name, time=ticks(times[row]), values=values))
    return Sensor("", times[~identical], raw[~identical])


def plan_import(project: Project, sources: Sequence[Source], job: Job) -> ImportPlan:
    paths = {source.id: source.path for source in project.sources}
    targets: dict[tuple[str, str], list[Target]] = defaultdict(list)
    for key, info in project.sensors.items():
        if (identity := info.identity).origin != "derived":
            target = Target(identity, key, info.batches, {paths[batch.source] for batch in info.batches})
            targets[heading_key(identity.site), heading_key(identity.name)].append(target)
    removed = {
        (own.site, own.logger, own.name): info
        for info in project.every_sensor.values()
        if info.removed and info.batches and (own := info.identity)
    }
    clock, plans = project.utc_offset, list[FilePlan]()
    with project.database.reading() as connection:
        for source in sources:
            plan = FilePlan(source, Counter(unreadable=source.unreadable))
            by_kind = any(sensor.logger == sensor.name for sensor in source.sensors)
            used: set[int] = set()
            for number, sensor in enumerate(source.sensors):
                job.step(
                    (len(plans) + number / len(source.sensors)) / len(sources),
                    f"Comparing {source.path.name} with the project",
                )
                clock = sensor.utc_offset if clock is None else clock
                if sensor.utc_offset is not None and clock is not None and clock != sensor.utc_offset:
                    moved = sensor.times + np.timedelta64(clock - sensor.utc_offset, "m")
                    sensor = Sensor(**{**vars(sensor), "times": moved})
                namesakes = targets[heading_key(sensor.site), heading_key(sensor.name)]
                chosen = choose_target(connection, [each for each in namesakes if id(each) not in used], sensor, source)
                if (
                    chosen is None
                    and (gone := removed.get((sensor.site, sensor.logger, sensor.name)))
                    and not namesakes
                ):
                    chosen = Target(gone.identity, gone.id, gone.batches)  # it stays removed, and loses nothing
                if chosen is None:
                    group = sensor.logger if sensor.logger and not by_kind else sensor.kind.capitalize()
                    same_name = any(each.identity.origin == source.path.stem for each in namesakes)
                    origin = (
                        f"{source.path.absolute().parent.name} {source.path.stem}" if same_name else source.path.stem
                    )
                    chosen = Target(
                        readings.Identity(
                            sensor.site,
                            sensor.logger,
                            sensor.name,
                            sensor.channel,
                            origin,
                            group,
                            sensor.kind,
                            sensor.unit,
                        )
                    )
                    namesakes.append(chosen)
                    plan.new_sensors.append(sensor.name)
                used.add(id(chosen))
                fresh = _sort_out(sensor, chosen.around(connection, sensor), plan)
                chosen.paths.add(str(source.path.absolute()))
                plan.repeated += [chosen] * (len(fresh) < len(sensor))
                if len(fresh):
                    chosen.pending.append(fresh)
                    plan.additions.append((chosen, fresh))
            plans.append(plan)
    return ImportPlan(plans, [source.id for source in project.sources])


def commit_import(project: Project, plan: ImportPlan, job: Job) -> bool:
    """False if the files hold nothing new, in which case the project is untouched."""
    files = [file for file in plan.files if file.additions]
    if not files:
        return False
    with project.database.writing() as connection:
        project = Project(OneTransaction(project.path, connection), project.author, project)
        if [source.id for source in project.sources] != plan.sources_then:
            raise DamQCError(
                f"{project.path}: another program has just imported into the project. Import these files again."
            )
        # A sensor whose import was undone takes its old id again, and with it its events and decisions.
        taken = {key for key, info in project.every_sensor.items() if info.batches}
        ids = {id(target): target.id for file in plan.files for target in file.repeated if target.id}
        records = []
        for number, file in enumerate(files):
            source, batches = file.source, []
            for done, (target, fresh) in enumerate(file.additions):
                job.step((number + done / len(file.additions)) / len(files), f"Saving {source.path.name}")
                if id(target) not in ids:
                    key = ids[id(target)] = target.id or readings.sensor_id(target.identity, taken)
                    taken.add(key)
                    records += [readings.sensor_record(key, target.identity)] * (key not in project.every_sensor)
                batches.append(readings.put_batch(connection, ids[id(target)], fresh.times, fresh.raw))
            report = {**file.counts, "problems": source.problems, "conflicts": file.conflicts, "choices": source.chosen}
            report["repeated"] = [ids[id(target)] for target in file.repeated]
            path, offset = str(source.path.absolute()), source.sensors[0].utc_offset
            records.append(readings.source_record(batches, report, path, source.sha256, offset, source.codes))
            choices = {name: value for name, value in source.chosen.items() if name not in ONE_FILE_ONLY}
            if source.shape and choices != project.profiles.get(source.shape, {}):
                records.append(Record("profile", source.shape, choices))
        journal.add_action(connection, project.author, records)
    return True
