"""Analyses what is new or changed in a project, on all cores."""

import logging
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.limits import limit_events
from damqc_desktop.analysis.pipeline import analyse_with, load_readings, with_digests
from damqc_desktop.analysis.settings import in_force
from damqc_desktop.engine.cracks import rate_project, thermometers_of
from damqc_desktop.model.errors import Cancelled, DamQCError
from damqc_desktop.model.events import KEPT, REJECTED
from damqc_desktop.model.flags import unevaluated
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.project import results
from damqc_desktop.project.database import digest, to_json
from damqc_desktop.project.history import read_decisions
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.overview import summarise

_SAVE_EVERY_SECONDS = 0.5
log = logging.getLogger(__name__)


@dataclass
class RunReport:
    analysed: int = 0
    cracks: int = 0
    failures: list[str] = field(default_factory=list)


def project_loads(project: Project, roles: dict[str, int]) -> Loads:
    sensors = {}
    for role, key in roles.items():
        with project.database.reading() as connection:
            sensor = project.read_sensor(connection, key)
            decisions, _ = read_decisions(connection, key, sensor)
        values = np.where(decisions == KEPT, sensor.values, load_readings(role, sensor).values)
        sensors[role] = replace(sensor, values=np.where(decisions == REJECTED, np.nan, values))
    return Loads(sensors)


def _analyse(project: Project, key: int, loads: Loads, job: Job, report: RunReport) -> results.NewResult:
    info = project.sensors[key]
    chosen = project.settings(info.scopes)
    settings = in_force(chosen, info.kind == "crack")
    with project.database.reading() as connection:
        sensor = project.read_sensor(connection, key)
        decisions, _ = read_decisions(connection, key, sensor)
    fingerprint = project.fingerprint(key)
    try:
        result = analyse_with(sensor, chosen, job, loads, project.limits(key), decisions == REJECTED)
    except (Cancelled, DamQCError):
        raise
    except Exception as error:  # one sensor must not cost the others their analysis, nor pass for clean
        log.exception("The analysis of %s failed", info.name)
        result = Result.blank(unevaluated(sensor.values), f"Not evaluated: the analysis failed ({error!r}).")
        result.events = with_digests(limit_events(sensor, project.limits(key)), sensor)
        report.failures.append(f"{info.name}: {result.note}")
        fingerprint = ""
    summary = summarise(sensor, result) | {"batches": [batch.id for batch in info.batches]}
    chunks = results.in_chunks(result)
    return results.NewResult(key, results.READINGS, fingerprint, settings, summary, result.events, chunks)


def _crack_results(project: Project, history: Sequence[Sensor], job: Job) -> list[results.NewResult]:
    """Each crack is set against all the others, so a change to any rates them all again."""
    pairs = thermometers_of(project)
    basis = [
        [
            project.fingerprint(key),
            project.sensors[key].name,
            project.sensors[key].site,
            other and project.data_version(other),
        ]
        for key, other in pairs.items()
    ]
    fingerprint = digest(to_json([basis, [digest(each.raw.tobytes()).hex() for each in history]]).encode()).hex()
    stored = [project.analysed.get((key, results.CRACK)) for key in pairs]
    if all(each and each.stored.fingerprint == fingerprint for each in stored):
        return []
    found = []
    for key, (rating, events) in rate_project(project, history, job).items():
        if events:
            with project.database.reading() as connection:
                events = with_digests(events, project.read_sensor(connection, key))
        settings = in_force(project.settings(project.sensors[key].scopes), True)
        found.append(results.NewResult(key, results.CRACK, fingerprint, settings, asdict(rating), events))
    return found


def run(project: Project, job: Job, only: Collection[int] | None = None, history: Sequence[Sensor] = ()) -> RunReport:
    """All of it is saved or none. `history` adds cracks from elsewhere to compare the project's with."""
    report = RunReport()
    wanted = [key for key in project.sensors if only is None or key in only]
    stale = [key for key in wanted if not project.is_current(key, with_decisions=True)]
    job.step(0, "Preparing")
    run_id, waiting = 0, list[results.NewResult]()

    def save(finish: bool) -> None:
        nonlocal run_id
        with project.database.writing() as connection:
            run_id = run_id or results.start_run(connection)
            for each in waiting:
                results.add_result(connection, run_id, each)
            if finish:
                results.finish_run(connection, run_id)
        waiting.clear()

    # One thread a sensor already fills the cores, and sums then add up alike on any machine.
    with threadpool_limits(1):
        roles = {key: tuple(project.loads(key).items()) for key in stale}
        loads = {each: project_loads(project, dict(each)) for each in set(roles.values())}
        saved_at = time.monotonic()
        part = job if len(stale) == 1 else job.quiet()
        for new in on_all_cores(lambda key: _analyse(project, key, loads[roles[key]], part, report), stale):
            waiting.append(new)
            report.analysed += 1
            job.step(report.analysed / len(stale), f"Analysed {report.analysed:,} of {len(stale):,} sensors")
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                save(finish=False)
                saved_at = time.monotonic()
        if any(project.sensors[key].kind == "crack" for key in wanted):
            rated = _crack_results(project, history, job)
            waiting += rated
            report.cracks = len(rated)
    if waiting or run_id:
        job.check()
        save(finish=True)
    return report
