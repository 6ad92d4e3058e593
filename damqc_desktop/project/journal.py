"""Everything that a person does, as an append-only list. Undoing adds to it too."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

import numpy as np
import orjson

from damqc_desktop.model.times import TIME, Period, from_ticks, ticks
from damqc_desktop.project.database import now, to_json


@dataclass(frozen=True)
class Action:
    id: int
    at: str
    reviewer: str
    verb: str
    target: int | None
    label: str
    comment: str
    span: Period | None  # of the readings that it bears on


@dataclass(frozen=True)
class Record:
    action: int
    subject: str
    body: Any


@dataclass(frozen=True)
class ReadingDecision:
    action: int
    decision: int
    times: np.ndarray
    raw: np.ndarray


def add_action(
    connection: Connection,
    reviewer: str,
    label: str,
    comment: str = "",
    span: Period | None = None,
    verb: str = "do",
    target: int | None = None,
) -> int:
    first, last = (ticks(span.start), ticks(span.end)) if span else (None, None)
    row = (now(), reviewer, verb, target, label, comment, first, last)
    return connection.execute("INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def add_records(connection: Connection, action: int, records: Iterable[tuple[str, object, Any]]) -> None:
    """Each is (topic, subject, body)."""
    rows = [(action, topic, str(subject), to_json(body)) for topic, subject, body in records]
    connection.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", rows)


def add_decision(
    connection: Connection, action: int, sensor: int, decision: int, times: np.ndarray, raw: np.ndarray
) -> None:
    connection.execute(
        "INSERT INTO decisions VALUES (?, ?, ?, ?, ?)", (action, sensor, decision, times.tobytes(), raw.tobytes())
    )


def actions(connection: Connection) -> dict[int, Action]:
    return {
        row[0]: Action(*row[:7], None if row[7] is None else Period(from_ticks(row[7]), from_ticks(row[8])))  # type: ignore[call-arg]
        for row in connection.execute("SELECT * FROM actions ORDER BY id")
    }


def stacks(history: Iterable[Action]) -> tuple[list[int], list[int]]:
    """The actions that can be undone, and those that can be redone, each with the next one last."""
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


def records(connection: Connection) -> dict[str, list[Record]]:
    """By topic, oldest first, without those that were undone."""
    found = defaultdict(list)
    query = "SELECT topic, action, subject, body FROM records JOIN live ON live.id = action ORDER BY records.rowid"
    for topic, action, subject, body in connection.execute(query):
        found[topic].append(Record(action, subject, orjson.loads(body)))
    return found


def decided_sensors(connection: Connection) -> dict[int, str]:
    """For each sensor with decisions on its readings, a text that changes when they do."""
    return dict(
        connection.execute(
            "SELECT sensor, group_concat(DISTINCT action) FROM decisions JOIN live ON live.id = action GROUP BY sensor"
        )
    )


def reading_decisions(connection: Connection, sensor: int) -> list[ReadingDecision]:
    query = (
        "SELECT action, decision, times, "
        "raw FROM decisions JOIN live ON live.id = action WHERE sensor = ? ORDER BY decisions.rowid"
    )
    return [
        ReadingDecision(action, decision, np.frombuffer(times, TIME), np.frombuffer(raw))
        for action, decision, times, raw in connection.execute(query, (sensor,))
    ]
