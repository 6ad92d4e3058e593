"""Everything that is done to a project, as an append-only list of actions. Undoing adds to it too.

Each action is sealed with a hash of itself and all before it, so that none can change or go missing unnoticed.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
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


@dataclass(frozen=True, eq=False)
class Action:
    number: int  # its place in this copy of the project
    id: int  # the same in every copy
    at: str
    author: Author
    verb: str  # do, undo or redo
    target: int | None
    comment: str
    records: tuple[Record, ...]

    @property
    def reviewer(self) -> str:
        return "automatic" if self.author == AUTOMATIC else self.author.name or "not named"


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


@dataclass(frozen=True)
class Journal:
    actions: tuple[Action, ...] = ()
    seal: str = ""

    def continued(self, connection: Connection) -> "Journal":
        """With the actions that have been added since it was read."""
        known = connection.execute("SELECT seal FROM journal WHERE number = ?", (len(self.actions),)).fetchone()
        if self.actions and known != (self.seal,):  # another copy has been put in the file's place
            return Journal().continued(connection)
        actions, seal = list(self.actions), self.seal
        query = "SELECT number, CAST(body AS BLOB), seal FROM journal WHERE number > ? ORDER BY number"
        for number, body, stored_seal in connection.execute(query, (len(actions),)):
            seal = key_of(seal.encode() + (body or b""))
            if (number, stored_seal) != (len(actions) + 1, seal):
                raise Damaged
            own = orjson.loads(body)
            records = tuple(Record(topic, subject, body, own["id"]) for topic, subject, body in own["records"])
            actions.append(Action(number, **own | {"author": Author(*own["author"]), "records": records}))
        if seal != _head(connection):
            raise Damaged
        return self if seal == self.seal else Journal(tuple(actions), seal)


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
