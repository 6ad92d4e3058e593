"""What two copies of a project did apart, once they are merged: what goes together, and where they disagree.

It is worked out from the journal alone, so every copy that holds the same actions comes to the same result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import DEPARTURE_KINDS, KEPT, REJECTED
from damqc_desktop.model.records import Limit
from damqc_desktop.model.site_records import SITE_RECORDS
from damqc_desktop.project.blobs import KEPT_BLOBS
from damqc_desktop.project.database import Database
from damqc_desktop.project.journal import Action, Record
from damqc_desktop.project.three_way import ABSENT, combined

# The newest record of each of these replaces all before it.
_REPLACED = ("settings", "title", "limits", "rezeroes", "conversions", "instrument", "visit", *SITE_RECORDS)


class Side(NamedTuple):
    action: Action
    body: Any  # a record with this body settles the matter its way


@dataclass(frozen=True)
class Disagreement:
    topic: str
    subject: Any
    sides: tuple[Side, Side]  # the earlier first
    clashes: Sequence[tuple[tuple[str, ...], Any, Any]] = ()


@dataclass
class Reconciled:
    records: list[Record]  # those that stand, with edits that were made apart combined in the newest
    disagreements: list[Disagreement] = field(default_factory=list)
    rivals: dict[str, str] = field(default_factory=dict)  # for each event that was decided in two ways, how
    # By sensor: an action, and the first and last time of the readings on which its word no longer counts.
    void: dict[int, list[tuple[int, int, int]]] = field(default_factory=dict)


def _is_valid(topic: str, body: Any) -> bool:
    """Two sound edits can make an unsound whole, such as a warning level above the action level."""
    try:
        for each in body if topic == "limits" else ():
            Limit(**each)
        if topic in SITE_RECORDS and body:
            SITE_RECORDS[topic].of(body)
    except DamQCError:
        return False
    return True


def are_one_event(first: tuple[str, Any], second: tuple[str, Any]) -> bool:
    """Copies that had different readings may have found it under different ids."""
    one, other = first[1], second[1]
    alike = one["kind"] == other["kind"] or {one["kind"], other["kind"]} <= set(DEPARTURE_KINDS)
    shared = min(one["end"], other["end"]) - max(one["start"], other["start"])
    longer = max(each["end"] - each["start"] for each in (one, other))
    return first[0] == second[0] or (
        alike
        and one["rule"] == other["rule"]
        and one["size"] * other["size"] >= 0
        and (one["start"] == other["start"] or 2 * shared >= longer)
    )


class _Reconciler:
    def __init__(self, database: Database, actions: Mapping[int, Action], records: list[Record]) -> None:
        self.database, self.actions, self.found = database, actions, Reconciled(list(records))

    def _follows(self, later: Record, earlier: Record) -> bool:
        return later.action == earlier.action or self.actions[later.action].follows(self.actions[earlier.action])

    def _apart(self, records: Sequence[Record]) -> Iterator[tuple[Record, Record]]:
        """Each pair that was done apart, the earlier first."""
        newest: dict[int, list[Record]] = defaultdict(list)  # by line
        for record in records:
            for own in newest.values():
                for earlier in reversed(own):
                    if self._follows(record, earlier):
                        break
                    yield earlier, record
            newest[self.actions[record.action].lineage.line].append(record)

    def _newest(self, records: Sequence[Record]) -> list[Record]:
        """Those that no other has replaced."""
        ends = list({self.actions[each.action].lineage.line: each for each in records}.values())
        return [
            each
            for each in records
            if each in ends and not any(other is not each and self._follows(other, each) for other in ends)
        ]

    def _disagree(self, first: Record, second: Record, bodies: Sequence[Any], clashes: Sequence[Any] = ()) -> None:
        sides = Side(self.actions[first.action], bodies[0]), Side(self.actions[second.action], bodies[1])
        self.found.disagreements.append(Disagreement(first.topic, first.subject, sides, clashes))

    def _value(self, records: Sequence[Record], tell: bool) -> Any:
        """What these records of one thing come to."""
        if not records:
            return ABSENT
        *others, last = self._newest(records)
        value = last.body
        for other in reversed(others):
            base = self._value(
                [each for each in records if self._follows(other, each) and self._follows(last, each)], False
            )
            both = combined(base, other.body, value)
            if not (_is_valid(last.topic, both.first) and _is_valid(last.topic, both.second)):
                both = both._replace(first=other.body, second=value, clashes=[((), other.body, value)])
            if both.clashes and tell:
                self._disagree(other, last, both[:2], both.clashes)
            value = both.second
        return value

    def _replace_newest(self, places: list[int], body: Any) -> None:
        self.found.records[places[-1]] = self.found.records[places[-1]]._replace(body=body)

    def edits(self, places: list[int]) -> None:
        self._replace_newest(places, self._value([self.found.records[at] for at in places], True))

    def properties(self, places: list[int]) -> None:
        """A sensor's name, site and so on, of which a record holds only those that it changes."""
        records = [self.found.records[at] for at in places]
        for name in sorted({name for each in records for name in each.body}):
            *others, last = self._newest([each for each in records if name in each.body])
            for other in (each for each in others if each.body[name] != last.body[name]):
                values = other.body[name], last.body[name]
                self._disagree(other, last, [{name: each} for each in values], [((name,), *values)])

    def baselines(self, places: list[int]) -> None:
        """One copy may have seen a reason not to extend it. The next run extends it again if there is none."""
        for since in {self.found.records[at].body["since"] for at in places}:
            own = [at for at in places if self.found.records[at].body["since"] == since]
            bodies = [
                each.body
                for each in self._newest([self.found.records[at] for at in own])
                if each.body["until"] is not None
            ]
            if len(bodies) > 1:
                left_out = sorted({tuple(span) for each in bodies for span in each["left_out"]})
                shortest = {"until": min(each["until"] for each in bodies), "left_out": left_out}
                self._replace_newest(own, self.found.records[own[-1]].body | shortest)

    def _is_settled(self, records: Sequence[Record], pair: Sequence[Record]) -> bool:
        """A side's own second thoughts take its word back, and are then set against the other side in their turn."""
        return any(each not in pair and any(self._follows(each, side) for side in pair) for each in records)

    def decisions(self, places: list[int]) -> None:
        records = [self.found.records[at] for at in places]
        for pair in self._apart(records):
            if pair[0].body["verdict"] == pair[1].body["verdict"]:
                continue
            for events in (
                (one, other)
                for one in pair[0].body["events"]
                for other in pair[1].body["events"]
                if are_one_event(one, other)
            ):
                ids = {key for key, _ in events}
                for record, (_, seen) in zip(pair, events, strict=True):
                    self.found.void.setdefault(record.subject, []).append((record.action, seen["start"], seen["end"]))
                again = [each for each in records if not ids.isdisjoint(key for key, _ in each.body["events"])]
                if not self._is_settled(again, pair):
                    told = " and ".join(
                        f"'{each.body['verdict']}' by {self.actions[each.action].reviewer}" for each in pair
                    )
                    self.found.rivals |= dict.fromkeys(ids, told)
                    self._disagree(
                        *pair, [each.body | {"events": [event]} for each, event in zip(pair, events, strict=True)]
                    )

    def marks(self, places: list[int]) -> None:
        """Readings that one copy rejected and the other kept are left to their automatic flags."""
        records = [self.found.records[at] for at in places]
        for pair in self._apart(records):
            bodies = [each.body for each in pair]
            if {each["mark"] for each in bodies} != {KEPT, REJECTED} or not any(each["by_hand"] for each in bodies):
                continue
            with self.database.reading() as connection:
                first, second = (KEPT_BLOBS.array(connection, [each["times"]], np.int64) for each in bodies)
            if len(both := np.intersect1d(first, second)):
                start, end = int(both[0]), int(both[-1])
                self.found.void.setdefault(pair[0].subject, []).extend((each.action, start, end) for each in pair)
                covering = [each for each in records if each.body["start"] <= start and each.body["end"] >= end]
                if not self._is_settled(covering, pair):
                    self._disagree(*pair, [each | {"by_hand": True} for each in bodies], [((), start, end)])

    def lost_imports(self) -> None:
        """An import stores no reading that an earlier one holds, and the other copy may have undone that one."""
        imports = [each for each in self.found.records if each.topic == "import"]
        standing, last = (
            {each.action for each in imports},
            {each.target: each for each in self.actions.values() if each.target},
        )
        for undone, undo in (
            (self.actions[key], each) for key, each in last.items() if each.verb == "undo" and key not in standing
        ):
            fed = {
                batch[0] for record in undone.records if record.topic == "import" for batch in record.body["batches"]
            }
            for record in imports if fed else ():
                later = self.actions[record.action]
                rests_on_it = later.follows(undone) and not fed.isdisjoint(record.body["report"].get("repeated", ()))
                if rests_on_it and later.is_apart_from(undo):
                    self.found.disagreements.append(
                        Disagreement("import", undone.id, (Side(undo, False), Side(later, True)))
                    )
                    break


def reconcile(database: Database, actions: Mapping[int, Action], records: list[Record]) -> Reconciled:
    """`actions` and `records` are in the journal's order."""
    reconciler, places = _Reconciler(database, actions, records), defaultdict[tuple[str, Any], list[int]](list)
    steps = dict.fromkeys(_REPLACED, reconciler.edits) | {
        "sensor": reconciler.properties,
        "baseline": reconciler.baselines,
        "decision": reconciler.decisions,
        "readings": reconciler.marks,
    }
    for at, record in enumerate(records):
        if record.topic in steps:
            places[record.topic, record.subject].append(at)
    for (topic, _), own in places.items():
        if len({actions[records[at].action].lineage.line for at in own}) > 1:
            steps[topic](own)
    reconciler.lost_imports()
    return reconciler.found
