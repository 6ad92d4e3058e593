"""Analyses what is new or changed in a project, on all cores."""

import logging
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from damqc_desktop.analysis.baseline.loads import Loads, as_load
from damqc_desktop.analysis.grouping import with_digests
from damqc_desktop.analysis.limits import SIDES, limit_events
from damqc_desktop.analysis.pipeline import Context
from damqc_desktop.analysis.settings import in_force
from damqc_desktop.engine.cracks import crack_basis, cracks_of, rate_project
from damqc_desktop.engine.instruments import analyse_in_its_instrument
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.crack_answer import CrackAnswer
from damqc_desktop.model.errors import Cancelled, DamQCError
from damqc_desktop.model.events import KEPT, Event, StoredEvent
from damqc_desktop.model.flags import unevaluated
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.messages import message
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import FIRST_TIME, Period, from_ticks, ticks
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project import freshness, journal, results
from damqc_desktop.project.blobs import LATEST_BLOBS, to_json
from damqc_desktop.project.edits import baseline_record
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.results import CRACK, READINGS, StoredResult
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.visits import works_on
from damqc_desktop.review.baselines import next_baseline
from damqc_desktop.review.overview import summarise
from damqc_desktop.review.queue import sensor_items
from damqc_desktop.review.tracking import Occasion, track

_SAVE_EVERY_SECONDS = 0.5
_MOST_TRIES = 3
_ONE_AT_A_TIME = threading.Lock()
log = logging.getLogger(__name__)


@dataclass
class RunReport:
    analysed: int = 0
    cracks: int = 0
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Outcome:
    """One stage of one sensor, analysed and not yet stored."""

    history: History
    stage: str
    stored: StoredResult
    events: Sequence[Event]
    chunks: results.Chunks = field(default_factory=dict)
    baseline: Baseline | None = None  # where it has been set or has grown
    failure: str = ""


def project_loads(project: Project, roles: dict[str, int]) -> Loads:
    histories = {role: read_history(project, key) for role, key in roles.items()}
    return Loads({role: as_load(role, each.sensor, each.result, each.decisions) for role, each in histories.items()})


def loads_of_each(project: Project, keys: Sequence[int]) -> dict[int, Loads]:
    """Sensors with the same loads share them."""
    roles = {key: tuple(project.loads(key).items()) for key in keys}
    loads = {each: project_loads(project, dict(each)) for each in set(roles.values())}
    return {key: loads[roles[key]] for key in keys}


def context_of(project: Project, history: History, loads: Loads, baselines: Sequence[Baseline]) -> Context:
    key = history.info.id
    thermometer = read_history(project, own, with_result=False).sensor if (own := project.thermometer(key)) else None
    roles = project.can_move(key), thermometer, project.keeps_house(key)
    context = Context(loads, project.limits(key), history.rejected, baselines, history.withheld, *roles)
    return (
        replace(context, kept=history.decisions == KEPT, works=works_on(project, key))
        if project.is_crack(key)
        else context
    )


def _baselines(project: Project, history: History) -> list[Baseline]:
    key, baselines = history.info.id, project.baselines(history.info.id)
    ends = robust.known_ends(robust.blanked(history.sensor.values, history.rejected))
    if not ends or not project.can_move(key):
        return baselines
    judged = project.summary(key).get("last_value")
    span, analysed_until = (
        Period(*history.sensor.times[list(ends)]),
        FIRST_TIME if judged is None else from_ticks(judged),
    )
    return [*baselines[:-1], next_baseline(baselines[-1], span, analysed_until, sensor_items(project, key))]


def _with_its_cause(history: History, event: Event) -> Event:
    """A gap in a derived sensor says which input is to blame."""
    if event.kind == "gap" and history.derived:
        rows = Period(event.start, event.end).rows(history.sensor.times)
        if causes := [(int(where[rows].sum()), cause) for cause, where in history.lacks() if where[rows].any()]:
            cause = max(causes, key=lambda pair: pair[0])[1]
            return replace(event, message=message("gap.derived", gap=event.message, cause=cause))
    return event


def _analyse(project: Project, key: int, loads: Loads, job: Job) -> _Outcome:
    history = read_history(project, key, with_result=False)
    info, sensor, rejected = history.info, history.sensor, history.rejected
    chosen, baselines, failure = project.settings(info.scopes), _baselines(project, history), ""
    basis = project.basis(key) | {"baseline": freshness.baseline_digest(baselines)}
    try:
        result = analyse_in_its_instrument(
            project, key, sensor, chosen, job, context_of(project, history, loads, baselines)
        )
    except (Cancelled, DamQCError):
        raise
    except Exception as error:  # one sensor must not cost the others their analysis, nor pass for clean
        log.exception("The analysis of %s failed", info.name)
        result = Result.blank(unevaluated(sensor.values))
        result.why_not_evaluated = message("not_evaluated", cause=message("why.failed", error=repr(error)))
        result.events = with_digests(
            limit_events(sensor.times, history.for_limits, info.unit, project.limits(key), rejected, result.flags),
            sensor,
        )
        result.crack = CrackAnswer(fault=result.why_not_evaluated) if project.is_crack(key) else None
        failure, basis = f"{info.name}: {result.note}", basis | {"code": ""}
    summary = summarise(sensor, result) | {
        "readings": project.readings_digest(key),
        "raw": [len(sensor), sensor.digest(slice(None))],
    }
    stored = StoredResult(basis, in_force(chosen, info.kind == "crack"), summary)
    events = [_with_its_cause(history, event) for event in result.events]
    grown = baselines[-1] if baselines != project.baselines(key) else None
    return _Outcome(history, READINGS, stored, events, results.in_chunks(result), grown, failure)


def _rate_cracks(project: Project, others: Sequence[Sensor], job: Job) -> Iterator[_Outcome]:
    """Each crack is set against all the others, so a change to any rates them all again."""
    bases = crack_basis(project, others)
    if any(not (own := project.analysed.get((key, CRACK))) or own.stored.basis != bases[key] for key in bases):
        for key, (rating, events) in rate_project(project, others, job).items():
            history, settings = (
                read_history(project, key, with_result=False),
                project.settings(project.sensors[key].scopes),
            )
            cycles = {
                name: value for name, value in vars(rating).items() if name not in ("answer", "standing", "judged_at")
            }
            stored = StoredResult(bases[key], in_force(settings, True), cycles)
            yield _Outcome(history, CRACK, stored, with_digests(events, history.sensor))


_SET_UP = ("code", "decisions", "settings", "corrections", "loads")  # the parts of a basis that show old readings anew


class _Run:
    """Stores results as they come. None counts until `finish`."""

    def __init__(self, project: Project) -> None:
        self.project, self.report = project, RunReport()
        self.stored: results.Contents = {}
        self._waiting: list[tuple[tuple[int, str], StoredResult, results.Chunks, list[StoredEvent]]] = []
        self._baselines: list[journal.Record] = []
        self._ids = {each.id for own in project.analysed.values() for each in own.events}
        self._saved_at = time.monotonic()

    def _tracked(self, outcome: _Outcome) -> list[StoredEvent]:
        key, earlier = outcome.history.info.id, self.project.analysed.get((outcome.history.info.id, outcome.stage))
        known, basis = (list(earlier.events), earlier.stored.basis) if earlier else ([], {})
        changed = {part for part, digest in basis.items() if outcome.stored.basis.get(part) != digest}
        count, digest = self.project.summary(key).get("raw", (0, None))
        occasion = Occasion(
            outcome.history,
            outcome.stored.at,
            self.project.summary(key).get("last_value") or ticks(FIRST_TIME),
            changed,
            self.project.baselines(key)[-1].since,
            {item.id for item in sensor_items(self.project, key) if item.is_unsettled},
            changed.isdisjoint(_SET_UP) and outcome.history.sensor.digest(slice(count)) == digest,
            key in self.project.raw_channels,
        )
        # An analysis that has failed says nothing of any event but those of the engineer's own limits.
        untouched = [each for each in known if outcome.failure and each.event.rule not in SIDES]
        return untouched + track(
            [each for each in known if not outcome.failure or each.event.rule in SIDES],
            outcome.events,
            occasion,
            self._ids,
        )

    def add(self, outcome: _Outcome) -> None:
        key = outcome.history.info.id
        self._waiting.append(((key, outcome.stage), outcome.stored, outcome.chunks, self._tracked(outcome)))
        self.report.analysed += outcome.stage == READINGS
        self.report.cracks += outcome.stage == CRACK
        self.report.failures += [outcome.failure] * bool(outcome.failure)
        if outcome.baseline:
            cause = "set" if self.project.baselines(key)[-1].until is None else "grown"
            self._baselines.append(baseline_record(key, outcome.baseline, cause))
        if time.monotonic() - self._saved_at > _SAVE_EVERY_SECONDS:
            self.save()

    def save(self) -> Project:
        """Returns the project with the results so far."""
        if self._waiting:
            with self.project.database.writing() as connection:
                sources = LATEST_BLOBS.put(connection, to_json([source.id for source in self.project.sources]))
                for place, stored, chunks, events in self._waiting:
                    stored = replace(stored, arrays=results.put_chunks(connection, chunks), sources=sources)
                    self.stored[place] = results.put(connection, stored, events)
        self._waiting, self._saved_at = [], time.monotonic()
        return self.project.with_results(self.stored)

    def finish(self) -> bool:
        """False if another program has finished a run meanwhile, whose events these must not overwrite."""
        contents = self.save().analysed
        if self.stored:
            with self.project.database.writing() as connection:
                if results.contents_key(connection) != self.project.contents_key:
                    return False
                results.set_contents(connection, contents)
                if self._baselines:
                    journal.add_action(connection, journal.AUTOMATIC, self._baselines)
        return True


def _in_order(project: Project, wanted: Collection[int]) -> Iterator[list[int]]:
    """The sensors to analyse, in rounds: each after those that it rests on."""
    graph, waiting = dict[int, list[int]](), list(wanted)
    while waiting:
        if (key := waiting.pop()) not in graph:
            graph[key] = [each for each in project.rests_on(key) if project.every_sensor[each].batches]
            waiting += graph[key]
    sorter = TopologicalSorter(graph)
    sorter.prepare()
    while ready := set(sorter.get_ready()):
        yield [key for key in project.every_sensor if key in ready and not project.is_current(key)]
        sorter.done(*ready)


def _attempt(project: Project, job: Job, only: Collection[int] | None, others: Sequence[Sensor]) -> RunReport | None:
    wanted = [key for key in project.sensors if only is None or key in only]
    cracks = cracks_of(project)
    rates_cracks = not set(wanted).isdisjoint(each for key in cracks for each in (key, *project.rests_on(key)))
    rounds, current = list(_in_order(project, [*wanted, *cracks * rates_cracks])), _Run(project)
    total = sum(map(len, rounds))
    part = job if total == 1 else job.quiet()
    for keys in filter(None, rounds):
        loads = loads_of_each(ahead := current.save(), keys)
        for outcome in on_all_cores(lambda task: _analyse(*task), [(ahead, key, loads[key], part) for key in keys]):
            current.add(outcome)
            job.step(current.report.analysed / total, f"Analysed {current.report.analysed:,} of {total:,} sensors")
    try:
        for outcome in _rate_cracks(current.save(), others, job) if rates_cracks else ():
            current.add(outcome)
    except (Cancelled, DamQCError):
        raise
    except Exception as error:  # the limits and the other sensors must not go unchecked for that
        log.exception("Rating the cracks failed")
        current.report.failures.append(f"The cracks could not be given their statuses and trends ({error!r}).")
    job.check()
    return current.report if current.finish() else None


@contextmanager
def _alone(job: Job) -> Iterator[None]:
    """The window's own run and its watcher's take turns."""
    while not _ONE_AT_A_TIME.acquire(timeout=0.05):
        job.check()
    try:
        yield
    finally:
        _ONE_AT_A_TIME.release()


def run(project: Project, job: Job, only: Collection[int] | None = None, history: Sequence[Sensor] = ()) -> RunReport:
    """All of it is saved or none. `history` adds cracks from elsewhere to compare the project's with."""
    job.step(0, "Preparing")
    with _alone(job), one_thread_each():
        for _ in range(_MOST_TRIES):
            if report := _attempt(project := project.reloaded(), job, only, history):
                return report
    raise DamQCError(f"{project.path}: another program keeps analysing the project. Wait for it, and try again.")
