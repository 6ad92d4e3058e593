"""Works out what files would add to a project, and adds it in one transaction."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from damqc_desktop.engine.project import Project
from damqc_desktop.model import words
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.sensor import Sensor, locate
from damqc_desktop.model.sources import ONE_FILE_ONLY, Source
from damqc_desktop.model.times import Period, show_time, ticks
from damqc_desktop.readers.files import expand, read_source
from damqc_desktop.store import journal, readings

COUNTS = ("new", "identical", "conflicting", "unreadable")


@dataclass
class _Target:
    """A sensor of the project, or one that this import will make."""

    identity: readings.Identity
    id: int | None = None
    batches: Sequence[readings.Batch] = ()
    paths: set[str] = field(default_factory=set)
    pending: list[Sensor] = field(default_factory=list)

    def around(self, connection: Connection, incoming: Sensor) -> Sensor:
        """Its readings over the incoming ones' span. Others are not even loaded."""
        first, last = ticks(incoming.times[0]), ticks(incoming.times[-1])
        stored = [batch.id for batch in self.batches if batch.first <= last and batch.last >= first]
        parts = [readings.load(connection, stored), *self.pending]
        rows = [Period(incoming.times[0], incoming.times[-1]).rows(part.times) for part in parts]
        times, raw = (
            np.concatenate([getattr(part, name)[own] for part, own in zip(parts, rows, strict=True)])
            for name in ("times", "raw")
        )
        return Sensor("", times, raw)


@dataclass
class FilePlan:
    source: Source
    counts: Counter[str] = field(default_factory=Counter)  # readings, but rows or cells for `unreadable`
    conflicts: list[str] = field(default_factory=list)
    additions: list[tuple[_Target, Sensor]] = field(default_factory=list)
    new_sensors: int = 0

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


def _key(name: str) -> str:
    """A heading typed again in another case, spacing or width of bracket is the same heading."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _same_time(incoming: Sensor, known: Sensor) -> tuple[np.ndarray, np.ndarray]:
    """Rows of each that have a value at a time when the other has one too."""
    valued = np.flatnonzero(~np.isnan(known.raw))
    if not len(valued):
        return valued, valued
    at = valued[known.times[valued].searchsorted(incoming.times).clip(max=len(valued) - 1)]
    rows = np.flatnonzero((known.times[at] == incoming.times) & ~np.isnan(incoming.raw))
    return rows, at[rows]


def _likeness(incoming: Sensor, known: Sensor) -> int:
    """1 if the overlap shows one instrument, -1 if it shows two, 0 if it shows nothing."""
    rows, others = _same_time(incoming, known)
    differences = np.abs(incoming.raw[rows] - known.raw[others])
    if len(rows) and (differences == 0).mean() >= 0.5:
        return 1
    if len(rows) >= 2:
        revised = len(rows) <= len(incoming) / 2 and np.median(differences) <= np.nanstd(incoming.raw)
        return 0 if revised else -1
    if len(known) < 3:
        return 0
    # Two loggers that started a minute apart share no time, but their readings alternate.
    places = np.unique(known.times.searchsorted(incoming.times))
    return (
        -1 if len(places) >= max(3, min(len(incoming), len(known)) / 2) and 0.2 < len(incoming) / len(known) < 5 else 0
    )


def _choose(connection: Connection, candidates: list[_Target], incoming: Sensor, source: Source) -> _Target | None:
    """The sensor that these readings continue, or None for a new one."""
    logger, path = incoming.logger.casefold(), str(source.path.absolute())
    is_identifier = incoming.logger == incoming.name
    units = incoming.unit.casefold()
    candidates = [each for each in candidates if each.identity.unit.casefold() in ("", units) or not units]
    named = [
        each
        for each in candidates
        if logger and logger in (each.identity.logger.casefold(), each.identity.origin.casefold())
    ]
    if named:
        return named[0]
    if source.chosen.get("logger"):
        return None
    candidates = [each for each in candidates if not logger or not each.identity.logger or is_identifier]
    likeness = [_likeness(incoming, each.around(connection, incoming)) for each in candidates]
    for matches in (
        [each for each, like in zip(candidates, likeness, strict=True) if like > 0],
        [each for each in candidates if path in each.paths],
    ):
        if matches:
            return max(matches, key=lambda each: path in each.paths)
    possible = [each for each, like in zip(candidates, likeness, strict=True) if like == 0]
    if len(possible) <= 1:
        return next(iter(possible), None)
    closeness = [
        SequenceMatcher(None, each.identity.origin.casefold(), source.path.stem.casefold()).ratio() for each in possible
    ]
    if closeness.count(max(closeness)) == 1 and max(closeness) >= 0.5:
        return possible[closeness.index(max(closeness))]
    loggers = [each.identity.logger or each.identity.origin for each in possible]
    error = AmbiguousInput(
        f"{source.path}: '{incoming.name}' could continue any of {words.listed(loggers)}. Name its logger (--logger).",
        "logger",
    )
    error.source = source
    raise error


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
    clash[_same_time(incoming, known)[0]] = True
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
        values = " and ".join(repr(value) for value in dict.fromkeys(others) if not np.isnan(value))
        plan.conflicts.append(f"{incoming.name} at {show_time(times[row])}: {values}; each is kept")
    return Sensor("", times[~identical], raw[~identical])


def plan_import(project: Project, sources: Sequence[Source], job: Job) -> ImportPlan:
    paths = {source.id: source.path for source in project.sources}
    targets: dict[tuple[str, str], list[_Target]] = defaultdict(list)
    for key, identity in project.identities.items():
        info = project.every_sensor.get(key)
        if identity.origin != "derived" and info and not info.removed:
            target = _Target(identity, key, info.batches, {paths[batch.source] for batch in info.batches})
            targets[_key(identity.site), _key(identity.name)].append(target)
    removed = {
        (own.site, own.logger, own.name): info
        for info in project.every_sensor.values()
        if info.removed and (own := info.identity)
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
                namesakes = targets[_key(sensor.site), _key(sensor.name)]
                chosen = _choose(connection, [each for each in namesakes if id(each) not in used], sensor, source)
                if (
                    chosen is None
                    and (gone := removed.get((sensor.site, sensor.logger, sensor.name)))
                    and not namesakes
                ):
                    chosen = _Target(gone.identity, gone.id, gone.batches)  # it stays removed, and loses nothing
                if chosen is None:
                    group = sensor.logger if sensor.logger and not by_kind else sensor.kind.capitalize()
                    same_name = any(each.identity.origin == source.path.stem for each in namesakes)
                    origin = (
                        f"{source.path.absolute().parent.name} {source.path.stem}" if same_name else source.path.stem
                    )
                    chosen = _Target(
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
                    plan.new_sensors += 1
                used.add(id(chosen))
                fresh = _sort_out(sensor, chosen.around(connection, sensor), plan)
                chosen.paths.add(str(source.path.absolute()))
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
    added = [fresh for file in files for _, fresh in file.additions]
    span = Period(min(fresh.times[0] for fresh in added), max(fresh.times[-1] for fresh in added))
    label = (
        f"Import {words.listed([file.source.path.name for file in files], 3)} "
        f"({words.count(sum(map(len, added)), 'reading')})"
    )
    with project.database.writing() as connection:
        if [source.id for source in readings.sources(connection)] != plan.sources_then:
            raise DamQCError(
                f"{project.path}: another program has just imported into the project. Import these files again."
            )
        action = journal.add_action(connection, project.reviewer, label, span=span)
        # A sensor whose import was undone takes its old number again, and with it its decisions.
        unused = {identity: key for key, identity in project.identities.items() if key not in project.every_sensor}
        made: dict[int, int] = {}
        for number, file in enumerate(files):
            source = file.source
            report = {**file.counts, "problems": source.problems, "conflicts": file.conflicts, "choices": source.chosen}
            path, offset = str(source.path.absolute()), source.sensors[0].utc_offset
            source_id = readings.add_source(connection, action, path, source.sha256, offset, source.codes, report)
            for done, (target, fresh) in enumerate(file.additions):
                job.step((number + done / len(file.additions)) / len(files), f"Saving {source.path.name}")
                if target.id is None and id(target) not in made:
                    made[id(target)] = unused.pop(target.identity, 0) or readings.add_sensor(
                        connection, target.identity
                    )
                readings.add_batch(connection, target.id or made[id(target)], source_id, fresh.times, fresh.raw)
            if source.shape:
                readings.remember_profile(
                    connection,
                    source.shape,
                    {name: value for name, value in source.chosen.items() if name not in ONE_FILE_ONLY},
                )
    return True
