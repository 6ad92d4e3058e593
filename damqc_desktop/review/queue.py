"""The queue: every event with the decisions on it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import (
    ACTIVE,
    EVENT_KINDS,
    FAULT_KINDS,
    JUMP_RULE,
    MOVEMENT_KINDS,
    PEAK_RULE,
    WHOLE_RECORD_RULES,
    WITHDRAWN,
    Decision,
    StoredEvent,
    Verdict,
    is_unexplained,
)
from damqc_desktop.model.states import State
from damqc_desktop.model.times import DAY, TIME, YEAR_DAYS, Period
from damqc_desktop.project.results import STAGES
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.asking_again import asks_again
from damqc_desktop.review.incidents import incident_heads

_URGENCY = {kind: place for place, kind in enumerate(EVENT_KINDS)}


class Item:
    """An event in the queue. What filters and sorts ask is worked out once, as there may be 100,000."""

    __slots__ = (
        "asks_again",
        "decisions",
        "event",
        "happening",
        "host",
        "incident",
        "is_open",
        "is_unexplained",
        "may_be_movement",
        "rank",
        "sensor",
        "stored",
    )

    def __init__(self, sensor: int, stored: StoredEvent, decisions: Sequence[Decision], structural: bool) -> None:
        self.sensor, self.stored, self.event, self.decisions = sensor, stored, stored.event, decisions
        self.host, event = stored.id, stored.event  # the event that tells it, where another has taken it in
        self.incident, self.happening = "", 0  # the incident's id, and a number for it; the review sets both
        self.asks_again = asks_again(stored, decisions[-1]) if decisions else ""
        self.is_open = stored.state != WITHDRAWN
        self.is_unexplained = False
        if decisions:
            self.is_open = (
                bool(self.asks_again) or decisions[-1].verdict == Verdict.REREAD or bool(decisions[-1].queries)
            )
            self.is_unexplained = is_unexplained(decisions)
        # A jump in the newest readings may be the start of a step.
        moves = event.kind in MOVEMENT_KINDS or (
            event.kind == "spike" and (event.returned is None or event.rule == PEAK_RULE)
        )
        self.may_be_movement = (moves and structural) or event.kind == "limit"
        # One number, by urgency and then by score, since floats sort several times faster than tuples.
        urgency, score = _URGENCY[event.kind], max(event.score, 0)
        if (
            self.may_be_movement and urgency >= _URGENCY["shift"]
        ):  # the largest first, but what lasts before what is over
            urgency = _URGENCY["behaviour" if event.returned else "drift" if event.rule == "trend" else "shift"]
        self.rank = 100 * (not self.may_be_movement) + urgency + 1 / (2 + score)

    @property
    def id(self) -> str:
        return self.stored.id

    @property
    def is_withdrawn(self) -> bool:
        return self.stored.state == WITHDRAWN

    @property
    def is_unsettled(self) -> bool:
        return self.is_open or self.is_unexplained

    @property
    def is_speeding_up(self) -> bool:
        """Such a movement is a finding even when its cause is known."""
        is_real = self.verdict not in (Verdict.BAD, Verdict.INSTRUMENT)
        return self.event.kind == "acceleration" and self.stored.state == ACTIVE and is_real

    @property
    def state(self) -> State:
        """A decision that a crossing or an acceleration is real does not make it go away."""
        event, is_real = self.event, self.verdict not in (Verdict.BAD, Verdict.INSTRUMENT)
        if event.kind == "limit" and (self.is_unsettled or (is_real and self.stored.state == ACTIVE)):
            return State.ACTION if event.crossing and event.crossing.level in ("action", "major") else State.WARNING
        if not (self.is_unsettled or self.is_speeding_up):
            return State.GOOD if self.is_withdrawn or event.kind == "gap" else State.REVIEWED
        if self.may_be_movement:
            return State.SPEEDING if event.kind == "acceleration" else State.MOVEMENT
        return State.GOOD if event.kind == "gap" else State.FAULT

    @property
    def span(self) -> Period:
        return Period(self.event.start, self.event.end)

    def is_reported_in(self, period: Period) -> bool:
        """Possible movement that is open, and all that is unexplained, stays in every later report."""
        if self.event.end < period.start:
            return self.is_unexplained or (self.is_open and self.may_be_movement)
        return bool(self.event.start <= period.end)

    @property
    def decision(self) -> Decision | None:
        """The one that stands."""
        return self.decisions[-1] if self.decisions and not self.asks_again else None

    @property
    def verdict(self) -> str:
        return self.decision.verdict.value if self.decision else ""


def _find_hosts(items: list[Item]) -> None:
    """An event that another has taken in is one happening with it.

    So is a crossing with a fault on the very same readings, and with the jump of a crack that began it."""
    hosts = {item.id: item.stored.part_of for item in items if item.stored.part_of}
    crossings = {item.span: item.id for item in items if item.event.kind == "limit" and not item.is_withdrawn}
    starts = {span.start: key for span, key in crossings.items()}
    for item in items if crossings else ():
        if item.event.kind in FAULT_KINDS and item.span in crossings:
            hosts.setdefault(item.id, crossings[item.span])
        elif item.event.rule == JUMP_RULE and item.event.start in starts:
            hosts.setdefault(item.id, starts[item.event.start])
    for item in items if hosts else ():
        while item.host in hosts:
            item.host = hosts[item.host]


def sensor_items(project: Project, sensor: int) -> list[Item]:
    decisions, structural = project.decisions(sensor), project.can_move(sensor)
    items = [Item(sensor, each, decisions.get(each.id, ()), structural) for each in project.stored_events(sensor)]
    _find_hosts(items)
    return items


# What the whole queue is sorted, filtered and summed up by.
_COLUMNS: dict[str, tuple[Any, Callable[[Item], Any]]] = {
    "item": (object, lambda item: item),
    "sensor": (np.int64, attrgetter("sensor")),
    "rank": (float, attrgetter("rank")),
    "start": (TIME, attrgetter("event.start")),
    "end": (TIME, attrgetter("event.end")),
    "kind": (np.uint8, lambda item: _URGENCY[item.event.kind]),  # its place in EVENT_KINDS
    "whole_record": (bool, lambda item: item.event.rule in WHOLE_RECORD_RULES),
    "is_backlog": (
        bool,
        lambda item: item.stored.revisions[0].through - item.stored.revisions[0].end > YEAR_DAYS * DAY,
    ),
    "state": (np.uint8, attrgetter("state")),
    "is_active": (bool, lambda item: item.stored.state == ACTIVE),
    "has_returned": (bool, lambda item: bool(item.event.returned)),
    **{name: (bool, attrgetter(name)) for name in ("is_open", "is_unsettled", "is_withdrawn", "may_be_movement")},
}


def _columns(items: list[Item]) -> dict[str, np.ndarray]:
    return {name: np.fromiter(map(read, items), kind, len(items)) for name, (kind, read) in _COLUMNS.items()}


class Review:
    """All events of a project, those of removed sensors too. Given the `earlier` one, only changes are worked out."""

    def __init__(self, project: Project, earlier: "Review | None" = None) -> None:
        self.project = project
        self._versions = {
            key: (
                (
                    project.can_move(key),
                    key in project.auxiliary,
                    info.site,
                    info.removed,
                    (entry := project.entry_of(key)) and entry.id,
                ),
                [found.events_key for stage in STAGES if (found := project.analysed.get((key, stage)))],
                [record.action for topic in ("decision", "check") for record in project.about(topic, key)],
            )
            for key, info in project.every_sensor.items()
        }
        self.by_sensor: dict[int, list[Item]] = {}
        self.columns: dict[int, dict[str, np.ndarray]] = {}
        for key, version in self._versions.items():
            if earlier and earlier._versions.get(key) == version:
                self.by_sensor[key], self.columns[key] = earlier.by_sensor[key], earlier.columns[key]
            elif earlier and key in earlier._versions and earlier._versions[key][:2] == version[:2]:
                self._take_over(earlier, key)
            else:
                self.by_sensor[key] = sensor_items(project, key)
                self.columns[key] = _columns(self.by_sensor[key])
        same_events = earlier and [each[:2] for each in earlier._versions.values()] == [
            each[:2] for each in self._versions.values()
        ]
        self._order: np.ndarray = (
            earlier._order if earlier and same_events else np.argsort(self.column("rank"), kind="stable")
        )
        self._heads: np.ndarray = earlier._heads if earlier and same_events else self._find_incidents()
        if not same_events:
            self._name_incidents()
        self.open_counts = {key: int(np.count_nonzero(own["is_open"])) for key, own in self.columns.items()}

    def _take_over(self, earlier: "Review", key: int) -> None:
        """Where only decisions have changed. One incident can hold an event of every sensor."""
        items, decisions = list(earlier.by_sensor[key]), self.project.decisions(key)
        changed = [at for at, item in enumerate(items) if item.decisions != decisions.get(item.stored.id, ())]
        for at in changed:
            old = items[at]
            items[at] = new = Item(key, old.stored, decisions.get(old.id, ()), self.project.can_move(key))
            new.host, new.incident, new.happening = old.host, old.incident, old.happening
        self.by_sensor[key], self.columns[key] = items, {name: own.copy() for name, own in earlier.columns[key].items()}
        for name, values in _columns([items[at] for at in changed]).items():
            self.columns[key][name][changed] = values

    def _find_incidents(self) -> np.ndarray:
        items = self.items()
        places = {item.id: place for place, item in enumerate(items)}
        hosts = np.array([places[item.host] for item in items], int)
        return incident_heads(self.project, {name: self.column(name) for name in _COLUMNS}, hosts)

    def _name_incidents(self) -> None:
        """After the earliest event of each."""
        items = self.items()
        for item, head in zip(items, self._heads.tolist(), strict=True):
            item.incident, item.happening = f"I{items[head].id[1:]}", head

    def items(self) -> list[Item]:
        return [item for items in self.by_sensor.values() for item in items]

    def column(self, name: str) -> np.ndarray:
        """For every event, in the order of `items`."""
        return np.concatenate([own[name] for own in self.columns.values()] or [_columns([])[name]])

    @cached_property
    def ranked(self) -> list[Item]:
        """Possible movement first."""
        return self.column("item")[self._order].tolist()

    @cached_property
    def open(self) -> list[Item]:
        """In the same order."""
        return self.column("item")[self._order[self.column("is_open")[self._order]]].tolist()

    def find(self, ids: Sequence[str]) -> list[Item]:
        """An incident's id stands for its open events; with none, for the unexplained ones; and else for all."""
        known: dict[str, list[Item]] = defaultdict(list)
        for item in self.items():
            known[item.id].append(item)
            known[item.incident].append(item)
        wanted = list(dict.fromkeys(key.strip().upper() for key in ids))
        if unknown := [key for key in wanted if key not in known]:
            raise DamQCError(f"{self.project.path}: there is no event '{unknown[0]}'. The ids are in events.csv.")
        found = (
            [each for each in known[key] if each.is_open]
            or [each for each in known[key] if each.is_unexplained]
            or known[key]
            for key in wanted
        )
        return list(dict.fromkeys(item for items in found for item in items))

    def with_their_parts(self, items: Sequence[Item]) -> list[Item]:
        """A decision also serves the events that share its host and stand as it does: open, or unexplained."""
        chosen: dict[str, list[Item]] = defaultdict(list)
        for item in items:
            chosen[item.host] += [] if item.is_withdrawn else [item]
        others = (
            other
            for sensor in dict.fromkeys(item.sensor for item in items)
            for other in self.by_sensor[sensor]
            if other.is_unsettled
            and (other.event.kind != "limit" or other.is_withdrawn)  # a crossing is decided only in view
            and any(each.is_unexplained or not other.is_unexplained for each in chosen.get(other.host, ()))
        )
        return list(dict.fromkeys([*items, *others]))

    def similar(self, item: Item) -> list[Item]:
        """Open events of its kind on its sensor, and on other sensors at the same moment."""
        return [
            other
            for other in self.items()
            if other.is_open and other.event.kind == item.event.kind and other.may_be_movement == item.may_be_movement
            and (other.sensor == item.sensor or other.event.start == item.event.start)
        ]  # fmt: skip
