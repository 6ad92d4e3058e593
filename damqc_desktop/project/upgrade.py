"""Upgrades a project of format 1, in one transaction, after copying it aside."""

import os
import shutil
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import Any, BinaryIO

import numpy as np
import orjson

from damqc_desktop.model import units
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.files import explain, staged
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.presets import wire_terms
from damqc_desktop.model.times import TIME, Period, parse_since
from damqc_desktop.project import freshness, journal, readings, results, sign_offs
from damqc_desktop.project.blobs import KEPT_BLOBS, LATEST_BLOBS, Blobs, Damaged, to_json
from damqc_desktop.project.database import Database, OneTransaction, lay_out
from damqc_desktop.project.journal import AUTOMATIC, Author, Record, id_from
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project
from damqc_desktop.project.upgrade_events import OldEvents, as_written

_OLD_TABLES = (
    "actions", "records", "decisions", "sensors", "sources", "batches", "profiles", "runs", "results", "chunks",
    "events", "alarms", "blobs",
)  # fmt: skip
_NO_SESSION = -1  # what was done in format 1 is nobody's to undo unasked


def _summary(old: dict[str, Any], stage: str, sources: list[int]) -> dict[str, Any]:
    if stage == results.CRACK:
        return old
    unchecked: Message | None = as_written(old.pop("unchecked", ""))
    del old["batches"]
    return {name: value for name, value in old.items() if name not in ("note", "model_note")} | {
        "why_not_evaluated": as_written(old["note"]),
        "about_model": as_written(old["model_note"]),
        "why_unchecked": unchecked and message("unchecked", cause=unchecked),
        "earlier_bands": [],
        "readings": freshness.digest(sources),
    }


class _Upgrade:
    """Every id comes from what format 1 held, so two copies of one project get the same ones."""

    def __init__(self, path: Path, connection: Connection) -> None:
        self.path, self.connection = path, connection
        self.actions = self._rows("SELECT id, at, reviewer, verb, target, label, comment FROM actions ORDER BY id")
        self.action_ids = {row[0]: id_from(*row) for row in self.actions}
        self.identities = {
            row[0]: readings.Identity(*row[1:]) for row in self._rows("SELECT * FROM sensors ORDER BY id")
        }
        self.sensors: dict[int, int] = {}
        taken: set[int] = set()
        for number, identity in self.identities.items():
            taken.add(self.sensors.setdefault(number, readings.sensor_id(identity, taken)))
        self.sources = {
            number: id_from(self.action_ids[action], number)
            for number, action in self._rows("SELECT id, action FROM sources")
        }
        self.events = OldEvents(connection, self.sensors, self.identities)
        self.parts: dict[int, list[Record]] = defaultdict(list)  # by the old action
        self._made: set[int] = set()
        self._converted: set[int] = set()  # derived sensors whose barometer is in another unit
        self._homes: dict[bytes, Blobs] = {}

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def _moved(self, key: bytes, blobs: Blobs) -> str:
        """One at a time, so that each takes the pages of the one before and the file does not double."""
        if row := self.connection.execute("SELECT data FROM blobs WHERE hash = ?", (key,)).fetchone():
            self.connection.execute("DELETE FROM blobs WHERE hash = ?", (key,))
            self._homes[key] = blobs
            if blobs.put(self.connection, row[0]) != key.hex():
                raise Damaged
        elif self._homes[key] is not blobs:
            blobs.put(self.connection, self._homes[key].get(self.connection, key.hex()))
        return key.hex()

    def _read_imports(self) -> None:
        batches, fed = defaultdict[int, list[list[Any]]](list), set[int]()
        for sensor, source, *about, times, raw in self._rows(
            "SELECT sensor, source, first, last, count, times, raw FROM batches ORDER BY id"
        ):
            batches[source].append(
                [self.sensors[sensor], *about, *(self._moved(key, KEPT_BLOBS) for key in (times, raw))]
            )
        for number, action, path, sha256, offset, codes, report in self._rows("SELECT * FROM sources ORDER BY id"):
            report, own = orjson.loads(report), batches[number]
            report |= {name: list(map(as_written, report.get(name, ()))) for name in ("problems", "conflicts")}
            report["repeated"] = sorted(fed) if report.get("identical") else []  # format 1 did not say whose
            if not path:
                report["entered"] = float(KEPT_BLOBS.array(self.connection, [own[0][-1]], float)[0])
            fed |= {batch[0] for batch in own}
            record = readings.source_record(own, report, path, sha256, offset, orjson.loads(codes))
            self.parts[action].append(record._replace(subject=self.sources[number]))

    def _read_marks(self) -> None:
        by_hand = {row[0] for row in self.actions if row[5].startswith(("Reject", "Restore"))}
        for action, sensor, mark, times, raw in self._rows("SELECT * FROM decisions ORDER BY rowid"):
            clock = np.frombuffer(times, TIME).view(np.int64).tolist()
            keys = {"times": KEPT_BLOBS.put(self.connection, times), "raw": KEPT_BLOBS.put(self.connection, raw)}
            about = {
                "mark": mark,
                "by_hand": action in by_hand,
                "count": len(clock),
                "start": clock[0],
                "end": clock[-1],
            }
            self.parts[action].append(Record("readings", self.sensors[sensor], keys | about))

    def _conversions(self, sensor: int, body: dict[str, Any]) -> dict[str, Any]:
        """Format 1 had vibrating-wire calibrations alone, and took a barometer to be in the result's unit."""
        own = {key: self.identities[old] for old, key in self.sensors.items()}
        unit_of = {key: identity.unit for key, identity in own.items()}
        for subject, text in self._rows(
            "SELECT subject, body FROM records WHERE topic = 'sensor' AND action IN (SELECT id FROM live) "
            "ORDER BY rowid"
        ):
            key = self.sensors[int(subject)]
            unit_of[key] = orjson.loads(text).get("unit", unit_of[key])
        source, unit, found = self.sensors[body["source"]], unit_of[sensor], []
        self._converted.discard(sensor)
        for old in sorted(body["list"], key=lambda each: parse_since(each["since"])):
            inputs = {own[source].name: [source, ""]}
            reading = f"([{own[source].name}] ^ 2 / 1000)" if old["reads"] == "hertz" else f"[{own[source].name}]"
            if warmth := old["thermometer"]:
                inputs[warmth] = [self.sensors[body["others"][warmth]], ""]
            used = {"gauge_factor": 0} if old["form"] == "polynomial" else {"a": 0, "b": 0}
            formula = wire_terms(old | used, reading, warmth and f"[{warmth}]")
            if air := old["barometer"]:
                key = self.sensors[body["others"][air]]
                differs = bool(
                    unit and unit_of[key] and units.factor(unit_of[key], unit, as_head=True) not in (1, None)
                )
                inputs[air := air + f" in {unit}" * differs] = [key, unit * differs]
                # S₀ was given in the barometer's own unit, if it lies near the air's pressure in that.
                zero, in_kilopascals = old["zero_pressure"], units.factor(unit_of[key], "kPa", as_head=True) or 0
                zero *= (
                    (units.factor(unit_of[key], unit, as_head=True) or 1)
                    if differs and 50 < zero * in_kilopascals < 115
                    else 1
                )
                formula += f" - ([{air}] - {zero!r})"
                self._converted |= {sensor} if differs else set()
            found.append(
                {
                    "since": old["since"],
                    "formula": formula,
                    "preset": "",
                    "values": {},
                    "inputs": inputs,
                    "source": source,
                }
            )
        return {"list": found}

    def _read_records(self) -> None:
        times = {row[0]: row[1] for row in self.actions}
        for action, topic, subject, text in self._rows("SELECT * FROM records ORDER BY rowid"):
            body = orjson.loads(text)
            if topic == "settings" and subject.startswith("sensor:"):
                subject = f"sensor:{self.sensors[int(subject[7:])]}"
            elif topic != "settings" and subject != PROJECT_SCOPE:
                subject = self.sensors[int(subject)]
            if topic in ("note", "sign-off"):
                body = {"start": body[0], "end": body[1]}
            elif topic == "calibrations":
                topic, body = "conversions", self._conversions(subject, body)
            elif topic == "event":
                topic, body = "decision", self.events.decision(subject, body, times[action])
            self.parts[action].append(Record(topic, subject, body))

    def _contents(self) -> results.Contents:
        source_of = {batch: self.sources[source] for batch, source in self._rows("SELECT id, source FROM batches")}
        contents = {}
        for number, sensor, stage, settings, text, at, version in self._rows(
            "SELECT results.id, sensor, stage, settings, summary, at, version "
            "FROM results JOIN runs ON runs.id = run WHERE current ORDER BY sensor, stage"
        ):
            old, chunks = (
                orjson.loads(text),
                self._rows("SELECT name, hash FROM chunks WHERE result = ? ORDER BY rowid", number),
            )
            sources = [source_of[batch] for batch in old.get("batches", ())]
            arrays = {
                name: [self._moved(key, LATEST_BLOBS) for owner, key in chunks if owner == name]
                for name in results.ARRAYS
            }
            # With no basis it is out of date, and shows as it was until the next run.
            stored = results.StoredResult(
                {}, orjson.loads(settings), _summary(old, stage, sources), arrays, at=at, version=version
            )
            stored = replace(stored, sources=LATEST_BLOBS.put(self.connection, to_json(sources)))
            events = self.events.stored[self.sensors[sensor]] if stage == results.READINGS else []
            contents[self.sensors[sensor], stage] = results.put(self.connection, stored, events)
        if any(events and (key, results.READINGS) not in contents for key, events in self.events.stored.items()):
            raise Damaged
        return contents

    def _new_sensors(self, records: list[Record]) -> list[Record]:
        """Those that an action is the first to feed or to derive."""
        keys = {batch[0] for record in records if record.topic == "import" for batch in record.body["batches"]}
        keys = (keys | {record.subject for record in records if record.topic == "conversions"}) - self._made
        self._made |= keys
        return (
            [readings.sensor_record(key, self.identities[old]) for old, key in self.sensors.items() if key in keys]
            if keys
            else []
        )

    def _signed(self, period: Period) -> list[Record]:
        """Format 1 kept no copy. This one has the readings and decisions of that day, and the latest flags."""
        project, records = Project(OneTransaction(self.path, self.connection), AUTOMATIC), []
        for site in project.sites:
            record, blobs = sign_offs.take(project, site, period)
            records.append(record)
            for blob in blobs:
                KEPT_BLOBS.put(self.connection, blob)
        return records

    def run(self, backup: Path) -> None:
        lay_out(self.connection)
        self._read_imports()
        self._read_marks()
        self._read_records()
        results.set_contents(self.connection, self._contents())
        for number, at, reviewer, verb, target, _, comment in self.actions:
            records = self.parts[number]
            if records and records[0].topic == "sign-off":
                records = self._signed(Period.of(records[0].body))
            others = {"id": self.action_ids[number], "at": at, "verb": verb, "target": self.action_ids.get(target)}
            author = Author(reviewer, _NO_SESSION)
            journal.add_action(self.connection, author, [*self._new_sensors(records), *records], comment, **others)
        profiles = [
            Record("profile", shape, orjson.loads(choices)) for shape, choices in self._rows("SELECT * FROM profiles")
        ]
        about = Record(
            "upgrade",
            PROJECT_SCOPE,
            {"from": 1, "backup": backup.name, "restored": self.events.restored, "converted": sorted(self._converted)},
        )
        journal.add_action(self.connection, AUTOMATIC, [about, *profiles, *self.events.alarms()])
        self.connection.execute("DROP VIEW live")
        for table in _OLD_TABLES:
            self.connection.execute(f"DROP TABLE {table}")


def _copy_aside(path: Path, file: BinaryIO) -> Path:
    """No earlier copy is overwritten."""
    names = (f"{path.stem}.format-1{f'.{copy}' * (copy > 1)}.bak" for copy in count(1))
    backup = next(each for each in map(path.with_name, names) if not each.exists())
    with staged(path.parent) as scratch, (scratch / backup.name).open("wb") as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        os.fsync(copy.fileno())
    return backup


def upgrade(database: Database) -> None:
    path = database.path
    try:
        # The file is closed only after the transaction, since closing it would drop the lock.
        with path.open("rb") as file, database.writing() as connection:
            if connection.execute("PRAGMA user_version").fetchone() != (1,):  # another program has just done it
                return
            backup = _copy_aside(path, file)
            try:
                _Upgrade(path, connection).run(backup)
            except (LookupError, TypeError, ValueError, AttributeError) as error:  # format 1 had no checksums
                raise Damaged from error
    except OSError as error:
        raise explain(error, path) from None
    except DamQCError as error:
        raise DamQCError(f"{error} (The project is in format 1, and must be upgraded to be opened.)") from error
