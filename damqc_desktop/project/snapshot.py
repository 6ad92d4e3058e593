"""A project as it stood at one moment. Readings load on demand; `reloaded` gives the next moment."""

import getpass
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.about import VERSION
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Event
from damqc_desktop.model.records import Calibration, Limit, Rezero
from damqc_desktop.model.sensor import Sensor, distinct_names
from damqc_desktop.model.times import Period, from_ticks
from damqc_desktop.project import corrections, journal, readings, results
from damqc_desktop.project.database import Database, digest, to_json

PROJECT_SCOPE = "project"


@dataclass(frozen=True)
class SensorInfo:
    id: int
    name: str
    site: str
    group: str
    kind: str
    unit: str
    identity: readings.Identity
    batches: Sequence[readings.Batch]  # a derived sensor has its source's
    notes: str = ""
    role: str = ""
    removed: bool = False

    @property
    def count(self) -> int:
        return sum(batch.size for batch in self.batches)

    @property
    def span(self) -> Period:
        return Period(
            from_ticks(min(batch.first for batch in self.batches)),
            from_ticks(max(batch.last for batch in self.batches)),
        )

    @property
    def scopes(self) -> tuple[str, str, str, str]:
        """Where its settings may be set, widest first."""
        return PROJECT_SCOPE, f"site:{self.site}", f"group:{self.site}\n{self.group}", f"sensor:{self.id}"


@dataclass(frozen=True)
class Analysed:
    stored: results.StoredResult
    events: list[Event] = field(repr=False)


def default_reviewer() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


class Project:
    def __init__(self, database: Database, reviewer: str = "", earlier: "Project | None" = None) -> None:
        self.database, self.reviewer = database, reviewer or default_reviewer()
        with database.reading() as connection:
            self.actions = journal.actions(connection)
            self.records = journal.records(connection)
            self.decided = journal.decided_sensors(connection)
            self.sources = readings.sources(connection)
            self.profiles = readings.profiles(connection)
            self.identities = readings.identities(connection)
            same_readings = earlier and earlier.sources == self.sources
            self._batches: dict[int, list[readings.Batch]] = (
                earlier._batches
                if earlier and same_readings
                else readings.batches(connection, {source.id for source in self.sources})
            )
            known = {each.stored.id: each for each in earlier.analysed.values()} if earlier else {}
            self.analysed: dict[tuple[int, str], Analysed] = {
                key: known.get(result)
                or Analysed(results.result(connection, result), results.events(connection, result))
                for key, result in results.current_ids(connection).items()
            }
        self._latest = {
            (topic, record.subject): record.body for topic, found in self.records.items() for record in found
        }
        self.every_sensor = self._describe_sensors()
        self.sensors = {key: info for key, info in self.every_sensor.items() if not info.removed}

    @classmethod
    def open(cls, path: Path, reviewer: str = "", create: bool = False) -> "Project":
        return cls(Database.create(path) if create and not path.exists() else Database.open(path), reviewer)

    def reloaded(self) -> "Project":
        return Project(self.database, self.reviewer, self)

    def _describe_sensors(self) -> dict[int, SensorInfo]:
        edits: dict[int, dict[str, Any]] = defaultdict(dict)
        for record in self.records["sensor"]:
            edits[int(record.subject)] |= record.body
        found = {}
        for key, own in self.identities.items():
            derived = self.latest("calibrations", key)
            if batches := self._batches.get(derived["source"] if derived else key):
                found[key] = replace(
                    SensorInfo(key, own.name, own.site, own.group, own.kind, own.unit, own, batches), **edits[key]
                )
        shown = [info for info in found.values() if not info.removed]
        names = distinct_names([(info.site, info.identity.logger or info.identity.origin, info.name) for info in shown])
        return found | {
            info.id: replace(info, name=name) for info, name in zip(shown, names, strict=True) if name != info.name
        }

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def title(self) -> str:
        return self.latest("title", PROJECT_SCOPE) or self.path.stem

    @property
    def utc_offset(self) -> int | None:
        """The project's clock is that of the first file that stated its zone."""
        return next((source.utc_offset for source in self.sources if source.utc_offset is not None), None)

    @property
    def result_ids(self) -> list[int]:
        return [each.stored.id for each in self.analysed.values()]

    def latest(self, topic: str, subject: object) -> Any:
        return self._latest.get((topic, str(subject)))

    def find(self, name: str) -> SensorInfo:
        for names_of in (
            lambda info: (info.name,),
            lambda info: (info.identity.name, info.identity.channel, info.name.split(" (")[0]),
        ):
            matches = [info for info in self.sensors.values() if name.casefold() in map(str.casefold, names_of(info))]
            if len(matches) == 1:
                return matches[0]
            if matches:
                raise DamQCError(
                    f"'{name}' could be {words.listed([info.name for info in matches])}. Give the whole name."
                )
        raise DamQCError(
            f"There is no sensor called '{name}', "
            f"only {words.listed([info.name for info in self.sensors.values()], 12)}."
        )

    def settings(self, scopes: Iterable[str]) -> dict[str, Any]:
        return {name: value for scope in scopes for name, value in (self.latest("settings", scope) or {}).items()}

    def limits(self, sensor: int) -> list[Limit]:
        return [Limit(**body) for body in self.latest("limits", sensor) or ()]

    def rezeroes(self, sensor: int) -> list[Rezero]:
        return [Rezero(**body) for body in self.latest("rezeroes", sensor) or ()]

    def calibrations(self, sensor: int) -> list[Calibration]:
        return [Calibration(**body) for body in (self.latest("calibrations", sensor) or {}).get("list", ())]

    @cached_property
    def _loads_by_site(self) -> dict[str, dict[str, int]]:
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for info in self.sensors.values():
            if info.role:
                found[info.site][info.role] = info.id
        return found

    def loads(self, sensor: int) -> dict[str, int]:
        """Its own site's loads, and those that belong to no site. A load is not judged against the others."""
        info = self.every_sensor[sensor]
        return {} if info.role else self._loads_by_site.get("", {}) | self._loads_by_site.get(info.site, {})

    def rating(self, sensor: int) -> CrackRating | None:
        found = self.analysed.get((sensor, results.CRACK))
        return CrackRating(**found.stored.summary) if found and self.sensors[sensor].kind == "crack" else None

    def summary(self, sensor: int) -> dict[str, Any]:
        found = self.analysed.get((sensor, results.READINGS))
        return found.stored.summary if found else {}

    def events(self, sensor: int) -> list[Event]:
        stages = (results.READINGS, results.CRACK) if self.sensors[sensor].kind == "crack" else (results.READINGS,)
        return [event for stage in stages if (found := self.analysed.get((sensor, stage))) for event in found.events]

    def _inputs(self, sensor: int) -> list[int]:
        """The sensors that a derived one is worked out from."""
        derived = self.latest("calibrations", sensor)
        return [derived["source"], *derived["others"].values()] if derived else []

    def data_version(self, sensor: int) -> list[Any]:
        info = self.every_sensor.get(sensor)
        own = [[batch.id for batch in info.batches], info.kind, info.unit] if info else []
        return [
            *own,
            self.latest("rezeroes", sensor),
            self.latest("calibrations", sensor),
            *map(self.data_version, self._inputs(sensor)),
        ]

    def fingerprint(self, sensor: int) -> str:
        """`basis:decisions`. It changes when anything does that the sensor's result rests on."""
        loads = self.loads(sensor)
        basis = [
            VERSION,
            self.data_version(sensor),
            self.settings(self.sensors[sensor].scopes),
            self.latest("limits", sensor),
        ]
        basis.append({role: self.data_version(load) for role, load in loads.items()})
        decisions = [self.decided.get(each) for each in (sensor, *loads.values())]
        return ":".join(digest(to_json(part).encode()).hex() for part in (basis, decisions))

    def is_current(self, sensor: int, with_decisions: bool = False) -> bool:
        found = self.analysed.get((sensor, results.READINGS))
        parts = slice(None if with_decisions else 1)
        return (
            found is not None
            and found.stored.fingerprint.split(":")[parts] == self.fingerprint(sensor).split(":")[parts]
        )

    def read_sensor(self, connection: Connection, sensor: int) -> Sensor:
        info = self.every_sensor.get(sensor)
        if info is None:  # the import that brought it was undone
            return Sensor("", np.empty(0), np.empty(0))
        if derived := self.latest("calibrations", sensor):
            stored = self.read_sensor(connection, derived["source"])
            values = corrections.calibrated(
                stored, self.calibrations(sensor), lambda name: self.read_sensor(connection, derived["others"][name])
            )
            stored = Sensor("", stored.times, values)
        else:
            stored = readings.load(connection, [batch.id for batch in info.batches])
        values = corrections.rezeroed(stored.times, stored.values, self.rezeroes(sensor))
        own = info.identity
        return Sensor(
            info.name,
            stored.times,
            values,
            info.unit,
            info.kind,
            info.site,
            own.logger,
            own.channel,
            self.utc_offset,
            stored.raw,
        )

    def record(
        self, label: str, records: Iterable[tuple[str, object, Any]], comment: str = "", span: Period | None = None
    ) -> None:
        """Saves one action that can be undone. Each record is (topic, subject, body)."""
        with self.database.writing() as connection:
            journal.add_records(
                connection, journal.add_action(connection, self.reviewer, label, comment, span), records
            )
