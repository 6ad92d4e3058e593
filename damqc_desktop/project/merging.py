"""Brings another copy's work into a project, in one transaction. The other file is only read."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import WITHDRAWN, Revision, StoredEvent
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import ticks
from damqc_desktop.project import journal, results
from damqc_desktop.project.blobs import KEPT_BLOBS, LATEST_BLOBS, DamagedSource, to_json
from damqc_desktop.project.database import Database, OneTransaction
from damqc_desktop.project.decisions import SAME_AS
from damqc_desktop.project.journal import AUTOMATIC, Action
from damqc_desktop.project.reconciling import are_one_event
from damqc_desktop.project.schema import FORMAT_VERSION
from damqc_desktop.project.snapshot import Project


class Unrelated(DamQCError):
    """The two were never one project."""


class Merged(NamedTuple):
    before: Project
    after: Project  # for a trial, it can be read only within `merging`
    brought: list[Action]


class _Trial(Exception):
    """Rolls the transaction back."""


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    """One of an earlier format is upgraded in a copy."""
    database = Database.open(path, read_only=True)
    if database.version == FORMAT_VERSION:
        yield database
        return
    with tempfile.TemporaryDirectory() as scratch:
        database.copy_to(copy := Path(scratch, path.name))
        try:
            upgraded = Project.open(copy).database
        except DamQCError as error:
            raise DamQCError(str(error).replace(str(copy), str(path))) from None
        yield upgraded


def _further_on(stored: StoredEvent) -> tuple:
    return (
        stored.revisions[-1].through,
        ticks(stored.event.end),
        len(stored.revisions),
        to_json(results.written(stored)),
    )


def _one_event(first: StoredEvent, second: StoredEvent) -> StoredEvent:
    """As the copy that has followed it further has it, with every step of its life in either."""
    behind, ahead = sorted((first, second), key=_further_on)
    steps = {
        to_json(each[1:]): each
        for each in sorted((*behind.revisions, *ahead.revisions), key=lambda each: each.at, reverse=True)
    }
    last = steps.pop(to_json(ahead.revisions[-1][1:]))
    earlier = sorted(steps.values(), key=lambda each: (each.through, each.at, to_json(each)))
    return replace(ahead, revisions=(*earlier, last))


def _without_twins(ours: list[StoredEvent], theirs: list[StoredEvent], decided: set[str]) -> list[StoredEvent]:
    """Copies with different readings may find one event under two ids. The one that was decided keeps its id."""

    def seen(each: StoredEvent) -> tuple[str, dict]:
        return each.id, Revision.of(each.event, "", 0, "", {})._asdict() | {"rule": each.event.rule}

    changed: dict[str, StoredEvent] = {}
    live = ([each for each in own if each.state != WITHDRAWN] for own in (ours, theirs))
    pairs = (pair for pair in product(*live) if pair[0].id in decided or pair[1].id in decided)
    for pair in sorted(pairs, key=lambda pair: sorted(each.id for each in pair)):
        if changed.keys().isdisjoint(each.id for each in pair) and are_one_event(*map(seen, pair)):
            twin, host = sorted(pair, key=lambda each: (each.id in decided, _further_on(each), each.id))
            last = twin.revisions[-1]._replace(state=WITHDRAWN, why=message(SAME_AS, event=host.id))
            changed[twin.id] = replace(twin, found=False, part_of=host.id, revisions=(*twin.revisions, last))
            changed[host.id] = host
    return list(changed.values())


def _all_events(ours: Sequence[StoredEvent], theirs: Sequence[StoredEvent], decided: set[str]) -> list[StoredEvent]:
    known, others = {each.id: each for each in ours}, {each.id: each for each in theirs}
    both = {
        key: _one_event(known[key], others[key]) for key in known.keys() & others.keys() if known[key] != others[key]
    }
    lone = [each for each in ours if each.id not in others], [each for each in theirs if each.id not in known]
    twins = {each.id: each for each in _without_twins(*lone, decided)}
    return sorted(
        (known | others | both | twins).values(),
        key=lambda each: (each.revisions[0].through, each.event.start, each.id),
    )


def _merge_results(connection: Connection, source: Connection, merged: Project, other: Project, job: Job) -> None:
    contents = dict(merged.analysed)
    for done, (place, theirs) in enumerate(other.analysed.items()):
        job.step(done / len(other.analysed), "Bringing in the results")
        ours = contents.get(place, theirs)
        if place in contents and (ours.result_key, ours.events_key) == (theirs.result_key, theirs.events_key):
            continue
        basis = merged.basis(place[0])

        def fitness(each: results.Analysed, basis: dict[str, str] = basis) -> tuple:
            """The more of its inputs that still hold, the better."""
            held = {part for part, digest in each.stored.basis.items() if basis.get(part) == digest}
            return (
                len(held) == len(basis),
                "readings" in held,
                each.stored.summary.get("raw", [0])[0],
                len(held),
                each.stored.at,
                each.result_key,
            )

        best = max(ours, theirs, key=fitness)
        if best is theirs:
            LATEST_BLOBS.copy(
                source,
                connection,
                [*(key for keys in best.stored.arrays.values() for key in keys), *filter(None, [best.stored.sources])],
            )
        events = (
            list(best.events)
            if ours.events_key == theirs.events_key
            else _all_events(ours.events, theirs.events, set(merged.decisions(place[0])))
        )
        # What only the other result has found must be set against this one by a run.
        is_whole = {each.id for each in events if each.found} == {each.id for each in best.events if each.found}
        stored = best.stored if is_whole else replace(best.stored, basis=best.stored.basis | {"code": ""})
        contents[place] = results.put(connection, stored, events)
    results.set_contents(connection, contents)


def _bring(connection: Connection, source: Connection, project: Project, other: Project, job: Job) -> Merged:
    if other.actions.keys().isdisjoint(project.actions):
        raise Unrelated(f"{other.path}: it is not a copy of this project, so it cannot be merged. Nothing was changed.")
    if None not in (project.utc_offset, other.utc_offset) and project.utc_offset != other.utc_offset:
        raise DamQCError(f"{other.path}: its times are on another clock than this project's. Import its files instead.")
    if not (brought := [each for each in other.journal.actions if each.id not in project.actions]):
        return Merged(project, project, [])
    KEPT_BLOBS.copy(source, connection, KEPT_BLOBS.keys(source), job.check)
    for action in brought:
        journal.copy_action(connection, action)
    _merge_results(connection, source, project.reloaded(), other, job)
    job.check()
    return Merged(project, project.reloaded(), brought)


@contextmanager
def merging(project: Project, path: Path, job: Job, trial: bool = False) -> Iterator[Merged]:
    """It is saved when the block ends, unless it is a `trial`."""
    if path.exists() and path.samefile(project.path):
        raise Unrelated(f"{path}: that is this project itself. Choose the other copy.")
    with _opened(path) as database, database.reading() as source:
        other = Project(OneTransaction(path, source), AUTOMATIC)
        try:
            with project.database.writing() as connection:
                own = Project(OneTransaction(project.path, connection), project.author, project)
                try:
                    merged = _bring(connection, source, own, other, job)
                except DamagedSource:
                    raise DamQCError(
                        f"{path}: the project is damaged, perhaps by a copy that did not finish. Nothing was changed."
                    ) from None
                yield merged
                if trial:
                    raise _Trial
        except _Trial:
            return
