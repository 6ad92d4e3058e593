"""A project as it stood at one moment. Readings load on demand; `reloaded` gives the next moment."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from damqc_desktop.model import units, words
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import WITHDRAWN, Decision, Event, StoredEvent
from damqc_desktop.model.instruments import EXTENDED, STEPS, Instrument
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.model.sensor import distinct_names
from damqc_desktop.model.times import FIRST_TIME, Period, from_ticks, parse_since, parse_time
from damqc_desktop.model.visits import REPAIRED, OnCrack, Visit
from damqc_desktop.project import channels, freshness, journal, readings, register, results, visits
from damqc_desktop.project.blobs import to_json
from damqc_desktop.project.database import Database
from damqc_desktop.project.decisions import decisions_on
from damqc_desktop.project.journal import Action, Author, Record
from damqc_desktop.project.reconciling import Reconciled, reconcile
from damqc_desktop.project.schema import FORMAT_VERSION

PROJECT_SCOPE = "project"
DERIVED = "derived"  # the origin of a sensor that no file feeds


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
    thermometer: int | None = None  # where the user has chosen the gauge's; 0 for none
    removed: bool = False  # by hand, or by undoing its import

    @property
    def short_name(self) -> str:
        """Among the sensors of its own site."""
        return self.name.removeprefix(f"{self.site} / ")

    @property
    def full_name(self) -> str:
        return f"{self.site} {self.short_name}".strip()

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


class _Imports:
    """What the imports that stand have brought. It outlives snapshots, as there may be tens of thousands."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.ids = [record.subject for record in records]
        self.sources = [
            readings.StoredSource(key, action, body["path"], body["sha256"], body["utc_offset"], body["report"])
            for _, key, body, action in records
        ]
        self.batches = readings.batches_of(records)
        self.digests: dict[tuple[int, ...], str] = {}


class Project:
    def __init__(self, database: Database, author: Author, earlier: "Project | None" = None) -> None:
        self.database, self.author = database, author
        with database.reading() as connection:
            self.journal: journal.Journal = (earlier.journal if earlier else journal.Journal()).continued(connection)
            self.contents_key: str = results.contents_key(connection)
            self.analysed: results.Contents = (
                earlier.analysed
                if earlier and earlier.contents_key == self.contents_key
                else results.read_contents(connection, self.contents_key, earlier.analysed if earlier else {})
            )
        self._index(earlier)

    def _index(self, earlier: "Project | None") -> None:
        self.actions: dict[int, Action] = {action.id: action for action in self.journal.actions}
        self.standing = set(journal.stacks(self.journal.actions)[0])
        self.records: dict[str, list[Record]] = defaultdict(list)  # by topic, oldest first, but for those undone
        self._about: dict[tuple[str, Any], list[Record]] = defaultdict(list)
        standing = [record for key, action in self.actions.items() if key in self.standing for record in action.records]
        self.reconciled = (
            reconcile(self.database, self.actions, standing) if self.journal.has_merges else Reconciled(standing)
        )
        for record in self.reconciled.records:
            self.records[record.topic].append(record)
            self._about[record.topic, record.subject].append(record)
        imports = self.records["import"]
        same = earlier and earlier._imports.ids == [record.subject for record in imports]
        self._imports: _Imports = earlier._imports if earlier and same else _Imports(imports)
        self.sources = self._imports.sources
        self._sensor_records: list[Any] = [
            self.ever("new sensor"),
            self.records["sensor"],
            self.records["conversions"],
            self.records["instrument"],
        ]
        same = earlier and same and earlier._sensor_records == self._sensor_records
        self.every_sensor: dict[int, SensorInfo] = (
            earlier.every_sensor if earlier and same else self._describe_sensors()
        )
        self.sensors = {key: info for key, info in self.every_sensor.items() if not info.removed}
        self._channels: dict[str, Any] = earlier._channels if earlier and same else {}
        self.visits: list[Visit] = visits.visits_of(self.records["visit"])
        self.visited: dict[int, list[tuple[Visit, OnCrack]]] = {}  # by crack
        for visit in self.visits:
            for each in visit.cracks:
                self.visited.setdefault(each.sensor, []).append((visit, each))
        self._bases: dict[int, dict[str, str]] = {}
        self._draft: list[Sequence[Any]] | None = None

    @classmethod
    def open(cls, path: Path, reviewer: str = "", create: bool = False) -> "Project":
        """A file of an earlier format is copied aside and upgraded."""
        database = Database.create(path) if create and not path.exists() else Database.open(path)
        if database.version < FORMAT_VERSION:
            from damqc_desktop.project.upgrade import upgrade

            upgrade(database)
        return cls(database, Author(reviewer, journal.new_id()))

    def reloaded(self, author: Author | None = None) -> "Project":
        return Project(self.database, author or self.author, self)

    def with_results(self, newer: results.Contents) -> "Project":
        """As it will be once a run has been saved."""
        ahead = copy(self)
        ahead.analysed, ahead.contents_key = self.analysed | newer, ""
        return ahead

    def with_records(self, records: Iterable[Sequence[Any]]) -> "Project":
        """As it will be once these are saved, for an action whose later records rest on its earlier ones."""
        key, ahead = journal.new_id(), object.__new__(Project)
        own = tuple(Record(topic, subject, orjson.loads(to_json(body)), key) for topic, subject, body, *_ in records)
        ahead.database, ahead.author, ahead.analysed, ahead.contents_key = (
            self.database,
            self.author,
            self.analysed,
            self.contents_key,
        )
        ahead.journal = self.journal.with_action(key, self.author, own)
        ahead._index(self)
        return ahead

    def ever(self, topic: str) -> list[Record]:
        """With those that were undone."""
        return [record for action in self.journal.actions for record in action.records if record.topic == topic]

    def about(self, topic: str, subject: object) -> Sequence[Record]:
        return self._about.get((topic, subject), ())

    def latest(self, topic: str, subject: object) -> Any:
        return found[-1].body if (found := self.about(topic, subject)) else None

    def _describe_sensors(self) -> dict[int, SensorInfo]:
        found = {}
        for _, key, body, _ in self.ever("new sensor"):
            own = readings.Identity(**body)
            batches = [batch for each in self.roots(key) for batch in self._imports.batches.get(each, ())]
            fields: dict[str, Any] = {name: body[name] for name in ("name", "site", "group", "kind", "unit")}
            for edit in self.about("sensor", key):
                fields |= edit.body
            fields["removed"] = fields.get("removed", False) or not batches
            found[key] = SensorInfo(key, identity=own, batches=batches, **fields)
        shown = [info for info in found.values() if not info.removed]
        origins = (info.identity.logger or info.identity.device[-1] or info.identity.origin for info in shown)
        names = distinct_names([(info.site, origin, info.name) for info, origin in zip(shown, origins, strict=True)])
        return found | {
            info.id: replace(info, name=name) for info, name in zip(shown, names, strict=True) if name != info.name
        }

    @property
    def reviewer(self) -> str:
        return self.author.name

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
    def source_paths(self) -> set[Path]:
        return {Path(source.path) for source in self.sources if source.path}

    @property
    def just_upgraded(self) -> Action | None:
        """The upgrade from an earlier format, if nothing has been done since."""
        upgrades = [self.actions[record.action] for record in self.records["upgrade"]]
        return next((action for action in upgrades if action.number == len(self.actions)), None)

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(info.site for info in self.sensors.values()))

    @cached_property
    def profiles(self) -> dict[str, dict[str, Any]]:
        """Import choices, by the shape of a file's headings."""
        return {record.subject: record.body for record in self.ever("profile")}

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

    def find_site(self, name: str) -> str:
        """Sensors that have no site go by the project's title."""
        for matches in (str.__eq__, lambda first, second: first.casefold() == second.casefold()):
            if found := [site for site in self.sites if matches(site or self.title, name)]:
                return found[0]
        sites = words.listed([site or self.title for site in self.sites], 12)
        raise DamQCError(f"There is no site called '{name}', only {sites}.")

    def settings(self, scopes: Iterable[str]) -> dict[str, Any]:
        return {name: value for scope in scopes for name, value in (self.latest("settings", scope) or {}).items()}

    def limits(self, sensor: int) -> list[Limit]:
        return [Limit(**body) for body in self.latest("limits", sensor) or ()]

    def rezeroes(self, sensor: int) -> list[Rezero]:
        return [Rezero(**body) for body in self.latest("rezeroes", sensor) or ()]

    def offsets(self, sensor: int) -> list[Rezero]:
        """Its re-zeroes, and the corrections in its instrument's history."""
        entry = self.entry_of(sensor)
        if not entry or not entry.instrument.history or self.results_of(entry)[:1] != [sensor]:
            return self.rezeroes(sensor)
        # A conversion that starts at an extension has the new top in it already.
        dates = {parse_since(each["since"]) for each in (self.latest("conversions", sensor) or {}).get("list", ())}
        history = (
            each for each in entry.instrument.history if each.what != EXTENDED or parse_time(each.since) not in dates
        )
        return self.rezeroes(sensor) + [Rezero(each.since, each.change, each.what) for each in history if each.change]

    def baselines(self, sensor: int) -> list[Baseline]:
        """Oldest first: the sensor's own, then one for each repair, change of unknown size and new normal."""
        found: dict[np.datetime64, Baseline] = {FIRST_TIME: Baseline()}
        for each in entry.instrument.history if (entry := self.entry_of(sensor)) else ():
            if each.what in STEPS and each.change is None:  # a known change of unknown size
                found[parse_time(each.since)] = Baseline(parse_time(each.since))
        for work in (each for each in visits.at_visits(self, sensor) if each.what == REPAIRED):
            found[work.span.end + visits.JUST] = Baseline(work.span.end + visits.JUST)
        for _, _, body, _ in self.about("baseline", sensor):
            since, until = from_ticks(body["since"]), None if body["until"] is None else from_ticks(body["until"])
            if since in found or body["cause"] == "accepted":  # else the new normal that it grew has been undone
                found[since] = Baseline(
                    since, until, tuple(Period(*map(from_ticks, each)) for each in body["left_out"])
                )
        return [found[since] for since in sorted(found)]

    @cached_property
    def _loads_by_site(self) -> dict[str, dict[str, int]]:
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for info in self.sensors.values():
            if info.role:
                found[info.site][info.role] = info.id
        return found

    def inputs(self, sensor: int) -> list[int]:
        """The sensors that a derived one is worked out from."""
        body = self.latest("conversions", sensor) or {}
        named = (key for each in body.get("list", ()) for key, _ in each["inputs"].values())
        return list(dict.fromkeys([*self.sources_of(sensor), *named]))

    def sources_of(self, sensor: int) -> list[int]:
        """Those of its inputs whose times it takes."""
        body = self.latest("conversions", sensor) or {}
        return list(
            dict.fromkeys(
                [*(each["source"] for each in body.get("list", ())), *(node[0] for node in body.get("nodes", ()))]
            )
        )

    def _followed(self, sensor: int, step: Callable[[int], list[int]]) -> list[int]:
        found, waiting = dict[int, None](), step(sensor)
        while waiting:
            found |= dict.fromkeys(waiting)
            waiting = list(dict.fromkeys(further for each in waiting for further in step(each) if further not in found))
        return list(found)

    def upstream(self, sensor: int) -> list[int]:
        """Its inputs, and theirs."""
        return self._followed(sensor, self.inputs)

    def roots(self, sensor: int) -> list[int]:
        """The imported sensors that its times go back to; itself, if it is one."""
        return [each for each in self._followed(sensor, self.sources_of) if not self.sources_of(each)] or [sensor]

    @property
    def entries(self) -> dict[int, register.Entry]:
        """The instruments, by id."""
        if "entries" not in self._channels:
            bodies = {record.subject: record.body for record in self.records["instrument"]}
            registered = {key: Instrument.of(body) for key, body in bodies.items() if body}
            derived = {key for key in self.sensors if self.inputs(key)}
            made_from = {key: self.sources_of(key)[0] for key in derived if self.follows_register(key)}
            found = register.entries(self.sensors, registered, made_from, derived)
            self._channels["homes"] = {sensor: entry for entry in found.values() for sensor in entry.sensors}
            self._channels["entries"] = found
        return self._channels["entries"]

    def entry_of(self, sensor: int) -> register.Entry | None:
        return self._channels["homes"].get(sensor) if self.entries else None

    def results_of(self, entry: register.Entry) -> list[int]:
        """An instrument's sensors that speak for the structure, the main one first."""
        own = [key for key in entry.sensors if key not in self.auxiliary and key not in entry.nodes]
        return [key for key in own if self.sensors[key].kind not in AMBIENT_KINDS] or own

    def outages(self, sensor: int) -> list[Period]:
        return entry.instrument.outages if (entry := self.entry_of(sensor)) else []

    def is_in_service(self, sensor: int) -> bool:
        return not (entry := self.entry_of(sensor)) or entry.instrument.is_in_service

    def is_node(self, sensor: int) -> bool:
        """One of an inclinometer's many channels, which lists and reports leave to its profile."""
        return bool((entry := self.entry_of(sensor)) and sensor in entry.nodes and sensor in self.auxiliary)

    @property
    def listed(self) -> list[int]:
        return [key for key in self.sensors if not self.is_node(key)]

    def interval(self, sensor: int) -> float | None:
        """The days between readings, where the register gives them."""
        return entry.instrument.facts.get("every") if (entry := self.entry_of(sensor)) else None

    def are_one_instrument(self, sensor: int, other: int) -> bool:
        """Or one is worked out from the other. Neither can then confirm the other."""
        if "chains" not in self._channels:
            self._channels["chains"] = {(key, each) for key in self.sensors for each in self.upstream(key)}
        entry, chains = self.entry_of(sensor), self._channels["chains"]
        return bool(entry and entry is self.entry_of(other)) or (sensor, other) in chains or (other, sensor) in chains

    def follows_register(self, sensor: int) -> bool:
        """Whether it is an instrument's result that is kept in step with the register."""
        return "slot" in (self.latest("conversions", sensor) or {})

    def has_own_conversion(self, sensor: int) -> bool:
        """Whether it is derived as the engineer has written, whatever the register says."""
        return bool(self.latest("conversions", sensor)) and not self.follows_register(sensor)

    def has_profile(self, sensor: int) -> bool:
        return "nodes" in (self.latest("conversions", sensor) or {})

    @property
    def raw_channels(self) -> set[int]:
        """Those that a derived sensor tells in other terms. Each side of a difference still speaks for itself."""
        if "raw" not in self._channels:
            found = set[int]()
            for key in (key for key in self.sensors if self.inputs(key)):
                own = [each for each in self.inputs(key) if self.every_sensor[each].kind not in AMBIENT_KINDS]
                own = [each for each in own if not units.conversion(self.every_sensor[each].unit, "ohm")] or own
                if len(own) <= len(self.sources_of(key)) or self.follows_register(key):
                    found.update(each for each in own if not self.every_sensor[each].role)
            self._channels["raw"] = found
        return self._channels["raw"]

    @cached_property
    def _part_of_a_load(self) -> set[int]:
        loads = [load for roles in self._loads_by_site.values() for load in roles.values()]
        return {each for load in loads for each in (load, *self.upstream(load))}

    @property
    def auxiliary(self) -> set[int]:
        """The channels that only repeat another, or keep house."""
        if "auxiliary" not in self._channels:
            nodes = {key for entry in self.entries.values() for key, node in entry.nodes.items() if not node.channel}
            self._channels["auxiliary"] = channels.auxiliary_channels(self.sensors.values(), self.raw_channels | nodes)
        return self._channels["auxiliary"]

    @property
    def _thermometers(self) -> dict[int, int]:
        if "thermometers" not in self._channels:
            self._channels["thermometers"] = channels.own_thermometers(self.sensors.values())
        return self._channels["thermometers"]

    @property
    def _crack_thermometers(self) -> dict[int, int]:
        if "crack thermometers" not in self._channels:
            self._channels["crack thermometers"] = channels.beside_cracks(self.sensors.values(), "temperature")
        return self._channels["crack thermometers"]

    def thermometer(self, sensor: int) -> int | None:
        """The gauge's own, on the same logger, or the one that was chosen for it. A crack takes the nearest."""
        if (chosen := self.every_sensor[sensor].thermometer) is not None:
            return chosen if chosen in self.sensors else None
        if self.every_sensor[sensor].kind == "crack" and sensor not in self.auxiliary:
            return self._crack_thermometers.get(sensor)
        return None if sensor in self.auxiliary or self.inputs(sensor) else self._thermometers.get(sensor)

    def keeps_house(self, sensor: int) -> bool:
        return sensor in self.auxiliary or sensor in self._thermometers.values()

    def is_independent(self, sensor: int) -> bool:
        """Whether it measures the structure or its water by itself, and so can confirm another sensor."""
        return (
            sensor in self.sensors and self.sensors[sensor].kind not in AMBIENT_KINDS and sensor not in self.auxiliary
        )

    def can_move(self, sensor: int) -> bool:
        info = self.every_sensor[sensor]
        return info.kind not in AMBIENT_KINDS and not info.role and sensor not in self.auxiliary

    def loads(self, sensor: int) -> dict[str, int]:
        """Its own site's loads, and those that belong to no site. A load is not judged against the others.

        A crack's own thermometer comes before the air temperature; another gauge's stands in where there is none."""
        if sensor in self._part_of_a_load:
            return {}
        info = self.every_sensor[sensor]
        own = self.thermometer(sensor) if info.kind in ("crack", "displacement") else None
        shared = self._loads_by_site.get("", {}) | self._loads_by_site.get(info.site, {})
        warmth = {"temperature": own} if own else {}
        return shared | warmth if info.kind == "crack" else warmth | shared

    def rests_on(self, sensor: int) -> list[int]:
        """The sensors that must be analysed before this one, since their failed readings must stay out of it."""
        return [*self.inputs(sensor), *self.loads(sensor).values()]

    def rating(self, sensor: int) -> CrackRating | None:
        found = self.analysed.get((sensor, results.CRACK))
        is_rated = found and self._is_checked(sensor, results.CRACK)
        return CrackRating.of(found.stored.summary, self.summary(sensor).get("crack")) if found and is_rated else None

    def summary(self, sensor: int) -> dict[str, Any]:
        found = self.analysed.get((sensor, results.READINGS))
        return found.stored.summary if found else {}

    def _is_checked(self, sensor: int, stage: str) -> bool:
        return sensor in self.sensors and (stage != results.CRACK or self.is_crack(sensor))

    def is_crack(self, sensor: int) -> bool:
        """A channel that only repeats a crack gauge is not rated beside it."""
        return self.every_sensor[sensor].kind == "crack" and self.can_move(sensor)

    def stored_events(self, sensor: int) -> list[StoredEvent]:
        """All that it has ever had. Those of a check that no longer runs count as withdrawn until it runs again."""
        events: list[StoredEvent] = []
        for stage in results.STAGES:
            own = found.events if (found := self.analysed.get((sensor, stage))) else ()
            if own and not self._is_checked(sensor, stage):
                why = message("event.settings" if sensor in self.sensors else "event.removed")
                at = next((self.actions[each.action].at for each in self.about("sensor", sensor)[-1:]), "")
                own = [
                    replace(
                        each,
                        found=False,
                        revisions=(*each.revisions, each.revisions[-1]._replace(at=at, state=WITHDRAWN, why=why)),
                    )
                    if each.state != WITHDRAWN
                    else each
                    for each in own
                ]
            events += own
        return events

    def events(self, sensor: int) -> list[Event]:
        """Those that the latest run found, in time order."""
        return sorted((each.event for each in self.stored_events(sensor) if each.found), key=lambda event: event.start)

    def decisions(self, sensor: int) -> dict[str, list[Decision]]:
        return decisions_on(self, sensor)

    def readings_digest(self, sensor: int) -> str:
        """Of the imports that give it its times."""
        key = tuple(self.roots(sensor))
        if key not in self._imports.digests:
            batches = (batch for root in key for batch in self._imports.batches.get(root, ()))
            self._imports.digests[key] = freshness.digest([each.source for each in batches])
        return self._imports.digests[key]

    def basis(self, sensor: int) -> dict[str, str]:
        """A digest of each thing that the sensor's result should rest on."""
        if sensor not in self._bases:
            self._bases[sensor] = freshness.basis_of(self, sensor)
        return self._bases[sensor]

    def is_current(self, sensor: int) -> bool:
        found = self.analysed.get((sensor, results.READINGS))
        return found is not None and found.stored.basis == self.basis(sensor)

    def lacks_a_rating(self, sensor: int) -> bool:
        """Whether it is a crack that has not been rated on its present readings."""
        found = self.analysed.get((sensor, results.CRACK))
        rated = found is not None and found.stored.basis.get("readings") == self.readings_digest(sensor)
        return self._is_checked(sensor, results.CRACK) and not rated

    def has_analysed_every_reading(self, sensor: int) -> bool:
        return self.summary(sensor).get("readings") == self.readings_digest(sensor)

    def record(self, records: Iterable[Sequence[Any]], comment: str = "") -> None:
        """Saves one action that can be undone. Each record is (topic, subject, body)."""
        if self._draft is not None:
            self._draft += records
        elif records := list(records):
            with self.database.writing() as connection:
                journal.add_action(connection, self.author, records, comment)

    @contextmanager
    def one_action(self) -> Iterator["Project"]:
        """All that is recorded on the project that this gives is saved together, and undone together."""
        draft = copy(self)
        draft._draft = []
        yield draft
        self.record(draft._draft)
