"""Everything that is done to a project, as an append-only list of actions. Undoing adds to it too.

Each action is sealed with a hash of itself and all before it, so that none can change or go missing unnoticed.
"""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from sqlite3 import Connection
from typing import Any, NamedTuple

import orjson

from damqc_desktop.project.blobs import Damaged, key_of, to_json

_ID_BITS = 52  # what any program that reads JSON can hold


class Author(NamedTuple):
    name: str
    session: int  # one opening of the project, which is as far as Undo reaches


AUTOMATIC = Author("", 0)  # the watcher, a run or an upgrade


class Record(NamedTuple):
    """One part of an action. Its topic is a code and its body holds values: no sentence is stored."""

    topic: str
    subject: Any  # most often a sensor's id
    body: Any
    action: int = 0


class Lineage(NamedTuple):
    """What had been done before an action, in the copy of the project where it was made."""

    after: tuple[int, ...]  # the newest actions there: one, or more just after a merge
    clock: int  # its time in microseconds, or else just after all that it follows
    line: int  # actions that follow one another without a fork share a line
    place: int
    others: Mapping[int, int]  # for each other line, the last place that it follows


@dataclass(frozen=True, eq=False)
class Action:
    number: int  # its place in the audit log
    id: int  # the same in every copy
    at: str
    author: Author
    verb: str  # do, undo or redo
    target: int | None
    comment: str
    records: tuple[Record, ...]
    lineage: Lineage

    @property
    def reviewer(self) -> str:
        return "automatic" if self.author == AUTOMATIC else self.author.name or "not named"

    def is_apart_from(self, other: "Action") -> bool:
        """Each was done in its own copy, without seeing the other."""
        return not (self.follows(other) or other.follows(self))

    def follows(self, other: "Action") -> bool:
        """Whether it was done in the knowledge of the other. Of two that were done apart, neither follows."""
        own, theirs = self.lineage, other.lineage
        return theirs.place < own.place if theirs.line == own.line else theirs.place <= own.others.get(theirs.line, -1)


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def new_id() -> int:
    return secrets.randbits(_ID_BITS) + 1


def id_from(*facts: Any) -> int:
    """For what two copies of a project may each make on their own, and must agree on."""
    return int(key_of(to_json(facts))[: _ID_BITS // 4], 16) + 1


def _head(connection: Connection) -> str:
    rows = connection.execute("SELECT seal FROM head").fetchall()
    if len(rows) != 1 or not isinstance(rows[0][0], str):
        raise Damaged
    return rows[0][0]


def add_action(
    connection: Connection,
    author: Author,
    records: Iterable[Sequence[Any]],
    comment: str = "",
    **others: Any,
) -> None:
    """Each record is (topic, subject, body). `others` may give the id, at, verb and target."""
    fields = {"id": new_id(), "at": now(), "author": list(author), "verb": "do", "target": None, "comment": comment}
    body = to_json(fields | others | {"records": [list(record[:3]) for record in records]})
    seal = key_of(_head(connection).encode() + body)
    connection.execute("INSERT INTO journal VALUES (NULL, ?, ?)", (body.decode(), seal))
    connection.execute("UPDATE head SET seal = ?", (seal,))


def copy_action(connection: Connection, action: Action) -> None:
    """From another copy of the project, with what it followed there."""
    own = {name: getattr(action, name) for name in ("id", "at", "verb", "target")}
    add_action(
        connection,
        action.author,
        action.records,
        action.comment,
        **own,
        after=action.lineage.after,
        clock=action.lineage.clock,
    )


def _microseconds(at: str) -> int:
    time = datetime.fromisoformat(at)
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()) * 1_000_000


class _Lines:
    """Gives each action its lineage, as they are read in the order in which they were stored."""

    def __init__(self, earlier: Iterable[Action]) -> None:
        self.known: dict[int, Lineage] = {}
        self.heads: set[int] = set()
        self.ends: dict[int, int] = {}
        self.clock = 0
        for action in earlier:
            self._note(action.id, action.lineage)

    def _note(self, key: int, lineage: Lineage) -> None:
        self.known[key], self.ends[lineage.line], self.clock = lineage, lineage.place, max(self.clock, lineage.clock)
        self.heads.difference_update(lineage.after)
        self.heads.add(key)

    def add(self, key: int, at: str, after: Sequence[int] | None, clock: int | None) -> Lineage:
        """Only an action that was merged in says what it follows. Any other follows all before it."""
        after = tuple(sorted(self.heads) if after is None else after)
        if key in self.known or not self.known.keys() >= set(after):
            raise Damaged
        parents = [self.known[each] for each in after]
        line = next((each.line for each in parents if self.ends[each.line] == each.place), len(self.ends))
        others: Mapping[int, int] = parents[0].others if parents else {}
        if [each.line for each in parents] != [line]:
            seen = sorted(pair for each in parents for pair in (*each.others.items(), (each.line, each.place)))
            others = dict(seen)
        clock = max(_microseconds(at), self.clock + 1) if clock is None else clock
        self._note(key, lineage := Lineage(after, clock, line, self.ends.get(line, -1) + 1, others))
        return lineage


@dataclass(frozen=True)
class Journal:
    stored: tuple[Action, ...] = ()
    seal: str = ""

    @cached_property
    def has_merges(self) -> bool:
        return any(action.lineage.line for action in self.stored)

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        """In one order for every copy that holds them, whichever way they came together."""
        if not self.has_merges:
            return self.stored
        ordered = sorted(self.stored, key=lambda action: (action.lineage.clock, action.id))
        return tuple(replace(action, number=number) for number, action in enumerate(ordered, 1))

    def with_action(self, key: int, author: Author, records: tuple[Record, ...]) -> "Journal":
        """As it will be once that is saved."""
        lineage = _Lines(self.stored).add(key, at := now(), None, None)
        return Journal((*self.stored, Action(len(self.stored) + 1, key, at, author, "do", None, "", records, lineage)))

    def continued(self, connection: Connection) -> "Journal":
        """With the actions that have been added since it was read."""
        known = connection.execute("SELECT seal FROM journal WHERE number = ?", (len(self.stored),)).fetchone()
        if self.stored and known != (self.seal,):  # another copy has been put in the file's place
            return Journal().continued(connection)
        if (
            _head(connection) == self.seal
            and not connection.execute("SELECT 1 FROM journal WHERE number > ?", (len(self.stored),)).fetchone()
        ):
            return self
        actions, seal, lines = list(self.stored), self.seal, _Lines(self.stored)
        query = "SELECT number, CAST(body AS BLOB), seal FROM journal WHERE number > ? ORDER BY number"
        for number, body, stored_seal in connection.execute(query, (len(actions),)):
            seal = key_of(seal.encode() + (body or b""))
            if (number, stored_seal) != (len(actions) + 1, seal):
                raise Damaged
            own = orjson.loads(body)
            lineage = lines.add(own["id"], own["at"], own.pop("after", None), own.pop("clock", None))
            records = tuple(Record(topic, subject, body, own["id"]) for topic, subject, body in own["records"])
            actions.append(
                Action(number, **own | {"author": Author(*own["author"]), "records": records}, lineage=lineage)
            )
        if seal != _head(connection):
            raise Damaged
        return Journal(tuple(actions), seal)


def stacks(history: Iterable[Action]) -> tuple[list[int], list[int]]:
    """The actions that stand, and those that can be redone, each with the latest last."""
    done: dict[int, None] = {}
    undone: list[int] = []
    for action in history:
        if action.target is None:
            done[action.id] = None
            undone.clear()
        elif action.verb == "undo":
            done.pop(action.target, None)
            undone.append(action.target)
        else:
            done[action.target] = None
            undone = [each for each in undone if each != action.target]
    return list(done), undone
