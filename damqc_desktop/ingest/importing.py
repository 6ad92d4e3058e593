"""Works out what files would add to a project, and adds it in one transaction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from sqlite3 import Connection
from typing import Any

import numpy as np

from damqc_desktop.ingest import overlap
from damqc_desktop.ingest.matching import NEW, SAME, Match, Matcher
from damqc_desktop.ingest.readers.files import about, lone_readings_doubt
from damqc_desktop.ingest.readers.zones import HOUR, show_offset
from damqc_desktop.ingest.targets import Kinship, Target, Targets, has_other_unit, identity_of, kinship
from damqc_desktop.model import words
from damqc_desktop.model.crack_settings import CrackSettings, millimetres_in
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.sensor import Sensor, distinct_names
from damqc_desktop.model.sources import COUNTS, ONE_FILE_ONLY, Source, account_of
from damqc_desktop.model.times import Period, ticks
from damqc_desktop.model.units import stated_unit
from damqc_desktop.project import journal, readings
from damqc_desktop.project.completion import with_results
from damqc_desktop.project.database import OneTransaction
from damqc_desktop.project.journal import Record
from damqc_desktop.project.snapshot import Project

_MOST_CONFLICTS = 200


@dataclass
class FilePlan:
    source: Source
    counts: Counter[str] = field(default_factory=Counter)  # readings, but rows or cells for `unreadable`
    matches: list[Match] = field(default_factory=list)
    question: DamQCError | None = None  # while there is one, nothing can be saved
    conflicts: list[Message] = field(default_factory=list)
    notices: list[Message] = field(default_factory=list)
    additions: list[tuple[Target, Sensor]] = field(default_factory=list)
    new_sensors: list[str] = field(default_factory=list)
    repeated: list[Target] = field(default_factory=list)  # those that held some of its readings already
    other_names: list[tuple[Target, readings.Identity]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return ", ".join(f"{self.counts[name]:,} {name}" for name in COUNTS)

    @property
    def report(self) -> dict[str, Any]:
        """As the project keeps it."""
        source = self.source
        return {
            **self.counts,
            "problems": source.problems,
            "unreadable_rows": source.unreadable_places,
            "conflicts": self.conflicts,
            "notices": source.notices + self.notices,
            "left_out": source.left_out_by_cause,
            "choices": source.chosen,
            "shape": source.shape,
            "settled": source.settled,
        }

    def account(self, examples: int = _MOST_CONFLICTS) -> list[str]:
        """All that was not simply taken."""
        return account_of(self.report, examples)


@dataclass
class ImportPlan:
    files: list[FilePlan]
    sources_then: list[int]
    targets: list[Target]

    def raise_question(self) -> None:
        if question := next((file.question for file in self.files if file.question), None):
            raise question


def _on_clock(sensor: Sensor, clock: int | None) -> Sensor:
    if sensor.utc_offset is None or clock is None or clock == sensor.utc_offset:
        return sensor
    return replace(sensor, times=sensor.times + np.timedelta64(clock - sensor.utc_offset, "m"))


def _new_target(sensor: Sensor, label: str, source: Source, targets: Targets) -> Target:
    by_kind = source.has_names_in_rows or not sensor.logger
    identity = identity_of(sensor, source.path.stem, sensor.kind.capitalize() if by_kind else sensor.logger)
    twins = [each for each in targets.namesakes(identity) if each.identity.name == sensor.name]
    if any(each.identity[:2] == identity[:2] and each.identity.origin == identity.origin for each in twins):
        identity = identity._replace(origin=f"{source.path.absolute().parent.name} {source.path.stem}")
    qualifier = identity.site or (identity.logger if identity.logger != sensor.name else "") or identity.origin
    shown = f"{qualifier} / {label}" if any(each.shown == label for each in twins) else label
    targets.add(target := Target([identity], shown, sensor.unit, kind=sensor.kind))
    return target


def _note_conflicts(plan: FilePlan, sensor: Sensor, known: Sensor, rows: np.ndarray) -> None:
    for time in sensor.times[rows[: max(0, _MOST_CONFLICTS - len(plan.conflicts))]]:
        both = [
            value for part in (known, sensor) for value in part.values[Period(time, time).rows(part.times)][:9].tolist()
        ]
        values = [repr(value) for value in dict.fromkeys(both) if not np.isnan(value)]
        plan.conflicts.append(message("conflict", name=sensor.name, time=ticks(time), values=values))


def _add(plan: FilePlan, match: Match, targets: Targets) -> None:
    source, sensor, option = plan.source, match.sensor, match.chosen
    known, step = sensor.only(slice(0)), 0.0
    if option:
        target, own = option.target, identity_of(sensor, source.path.stem)
        if not any(
            kinship(name, own) >= Kinship.LIKELY and name.logger == own.logger and not has_other_unit(name, own)
            for name in target.names
        ):
            targets.rename(target, own)
            plan.other_names.append((target, own))
            plan.notices += [message("continues", name=match.label, sensor=target.shown)] * (
                own.name != target.identity.name
            )
        if option.conversion != (1, 0):
            plan.notices.append(message("converted", name=match.label, written=sensor.unit, to=target.unit))
        plan.notices += [message("removed", name=target.shown)] * target.removed
        sensor, known, step = option.sensor, option.known, option.step
    else:
        target, match.is_new = _new_target(sensor, match.label, source, targets), True
        plan.new_sensors.append(match.label)
        if sensor.kind == "crack" and not millimetres_in(sensor.unit, sensor.channel, CrackSettings()):
            plan.notices.append(
                message("unit.unknown", name=match.label, unit=stated_unit(sensor.unit, sensor.channel))
            )
    identical, conflicting, fresh = overlap.sort_out(sensor, known, step)
    if source.repeated_hours:
        conflicting &= ~np.isin(sensor.times.view(np.int64) // HOUR, list(source.repeated_hours))
    same, clashes = int(identical.sum()), int(conflicting.sum())
    plan.counts.update(identical=same, conflicting=clashes, new=len(sensor) - same - clashes)
    _note_conflicts(plan, sensor, known, np.flatnonzero(conflicting))
    match.target = target
    target.paths.add(source.path.absolute())
    plan.repeated += [target] * bool(same and len(known))
    if len(fresh):
        target.pending.append(fresh)
        plan.additions.append((target, fresh))


def _question(doubted: list[Match]) -> AmbiguousInput:
    first, more = doubted[0], ""
    if len(doubted) > 1:
        more = f" The same is asked of {words.listed([each.label for each in doubted[1:]])}."
    if len(first.options) > 1:
        advice = (
            f"Name its logger (--logger), or the sensor (--continues '{first.label}={first.options[0].target.shown}')."
        )
        answers = {f"It is {each.target.shown}": f"{first.label}={each.target.shown}" for each in first.options[:3]}
    else:
        both = ", with both values kept" * bool(first.options[0].evidence.conflicts)
        advice = f"Is it the same sensor{both} (--continues same), or a new one (--continues new)?"
        answers = {"The same sensor": SAME}
    return AmbiguousInput(
        f"'{first.label}' {first.doubt}.{more} {advice}", "continues", answers | {"A new sensor": NEW}
    )


def _plan_file(connection: Connection, source: Source, targets: Targets, clock: int | None, job: Job) -> FilePlan:
    plan = FilePlan(source, Counter(unreadable=source.unreadable))
    labels = distinct_names([(each.site, each.logger, each.name) for each in source.sensors])
    plan.matches = [Match(_on_clock(each, clock), label) for each, label in zip(source.sensors, labels, strict=True)]
    if moved := {
        each.utc_offset - clock for each in source.sensors if each.utc_offset is not None and clock is not None
    } - {0}:
        plan.notices.append(message("zone.moved", hours=max(map(abs, moved)) / 60, clock=show_offset(clock)))
    try:
        Matcher(connection, targets, source).match(plan.matches)
    except DamQCError as error:
        plan.question = about(source, error)
        return plan
    doubted = [each for each in plan.matches if each.doubt]
    new = [each.sensor for each in plan.matches if not each.chosen]
    plan.question = about(source, _question(doubted)) if doubted else lone_readings_doubt(source, new)
    for match in (each for each in plan.matches if not each.doubt):
        job.check()
        _add(plan, match, targets)
    for match in plan.matches:  # what was loaded to compare is not needed again
        match.chosen, match.options = None, [replace(each) for each in match.options]
    return plan


def plan_import(project: Project, sources: Sequence[Source], job: Job) -> ImportPlan:
    targets, clock, plans = Targets(project), project.utc_offset, list[FilePlan]()
    with project.database.reading() as connection:
        for source in sources:
            job.step(len(plans) / len(sources), f"Comparing {source.path.name} with the project")
            clock = source.clock if clock is None and source.sensors else clock
            plans.append(_plan_file(connection, source, targets, clock, job))
    return ImportPlan(plans, [source.id for source in project.sources], targets.all)


def _set_up(target: Target, ids: dict[Target, int]) -> dict[str, Any]:
    changes: dict[str, Any] = {"role": target.role} if target.role else {}
    changes |= {"kind": target.kind} if target.kind != target.identity.kind else {}
    if target.chose_thermometer:
        own = target.thermometer
        changes["thermometer"] = (own.id or ids[own]) if own else 0
    return changes


def commit_import(project: Project, plan: ImportPlan, job: Job) -> bool:
    """False if the files hold nothing new, in which case the project is untouched."""
    plan.raise_question()
    files = [file for file in plan.files if file.additions or file.other_names]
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
        ids, records = {target: target.id for target in plan.targets if target.id}, []
        for number, file in enumerate(files):
            source, batches = file.source, []
            for done, (target, fresh) in enumerate(file.additions):
                job.step((number + done / len(file.additions)) / len(files), f"Saving {source.path.name}")
                if target not in ids:
                    key = ids[target] = readings.sensor_id(target.identity, taken)
                    taken.add(key)
                    records += [readings.sensor_record(key, target.identity)] * (key not in project.every_sensor)
                batches.append(readings.put_batch(connection, ids[target], fresh, source.codes))
            report = file.report | {"repeated": [ids[target] for target in file.repeated]}
            names = [(ids[target], name) for target, name in file.other_names]
            path = str(source.path.absolute())
            records.append(
                readings.source_record(batches, report, path, source.sha256, source.clock, source.codes, names)
            )
            choices = {name: value for name, value in source.chosen.items() if name not in ONE_FILE_ONLY}
            if source.shape and choices != project.profiles.get(source.shape, {}):
                records.append(Record("profile", source.shape, choices))
        new = [target for target in ids if not target.id]
        records += [Record("sensor", ids[each], changes) for each in new if (changes := _set_up(each, ids))]
        said = [each for each in new if each.kind == "crack" and each.chose_reading and each.gauge_reads]
        records += [Record("settings", f"sensor:{ids[each]}", {"gauge_reads": each.gauge_reads}) for each in said]
        journal.add_action(connection, project.author, with_results(connection, project, records).records)
    return True
