"""The sensors that a file's columns may go to, and what their names say of which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.headings import heading_key, without_unit
from damqc_desktop.model import units
from damqc_desktop.model.sensor import Device, Sensor
from damqc_desktop.model.times import ticks
from damqc_desktop.project import readings
from damqc_desktop.project.readings import Identity
from damqc_desktop.project.register import is_of_an_unnamed_hole
from damqc_desktop.project.snapshot import DERIVED, Project


class Kinship(IntEnum):
    NONE = 0
    REMOTE = 1  # only the same readings would show them to be one
    DOUBTFUL = 2  # a unit, a serial number or a spelling has changed
    LIKELY = 3  # the same heading, and nothing against it
    NAMED = 4  # the same heading on the same logger, or the same name in a long table


@dataclass(eq=False)
class Target:
    """A sensor of the project, or one that this import will make."""

    names: list[Identity]  # its first, and any others by which files have known it
    shown: str
    unit: str
    id: int | None = None
    batches: Sequence[readings.Batch] = ()
    paths: set[Path] = field(default_factory=set)
    removed: bool = False
    pending: list[Sensor] = field(default_factory=list)
    # For a new one: how it is to be set up.
    kind: str = ""
    role: str = ""
    thermometer: "Target | None" = None
    chose_thermometer: bool = False
    gauge_reads: str = ""  # for a crack: width or position, as the file shows or the user says
    chose_reading: bool = False

    @property
    def identity(self) -> Identity:
        return self.names[0]

    def _joined(self, connection: Connection, batches: Sequence[readings.Batch], pending: list[Sensor]) -> Sensor:
        stored = readings.load(connection, batches)
        return readings.without_repeats(stored.followed_by(pending)) if pending else stored

    def around(self, connection: Connection, incoming: Sensor) -> Sensor:
        """What it has from the files that overlap the incoming readings. Others are not even loaded."""
        first, last = incoming.times[[0, -1]]
        stored = [batch for batch in self.batches if batch.first <= ticks(last) and batch.last >= ticks(first)]
        return self._joined(
            connection, stored, [each for each in self.pending if each.times[0] <= last and each.times[-1] >= first]
        )

    def nearest(self, connection: Connection, incoming: Sensor) -> Sensor:
        """What it has from the few files nearest in time."""
        time = ticks(incoming.times[0])
        stored = sorted(self.batches, key=lambda batch: abs(batch.last - time))[:3]
        return self._joined(
            connection, stored, sorted(self.pending, key=lambda each: abs(ticks(each.times[-1]) - time))[:3]
        )


def identity_of(sensor: Sensor, origin: str, group: str = "") -> Identity:
    return Identity(
        sensor.site, sensor.logger, sensor.name, sensor.channel, origin, group, sensor.kind, sensor.unit, sensor.device
    )


def _loosely(key: str) -> str:
    """PZ-01 and PZ 1 may be one name. P1-1 and P11 are not."""
    return "".join(f" {part.lstrip('0')} " if part.isdecimal() else part for part in re.findall(r"\d+|[^\W\d_]+", key))


def _keys(own: Identity) -> set[str]:
    """It can be kin only to what shares one of these."""
    with_its_logger = heading_key(own.site + own.logger) + without_unit(own.channel, own.unit)
    return set(map(_loosely, (heading_key(own.name), without_unit(own.name, own.unit), with_its_logger)))


def _by_device(known: Device, new: Device) -> Kinship:
    station, serial, table = (
        None if not ours or not theirs else heading_key(ours) == heading_key(theirs)
        for ours, theirs in zip(known, new, strict=True)
    )
    if False in (station, serial):  # a logger that was replaced, or moved to another well
        alike = _loosely(heading_key(known.station)) == _loosely(heading_key(new.station)) != ""
        return Kinship.DOUBTFUL if (serial or alike) and table is not False else Kinship.NONE
    if table is False:
        return Kinship.DOUBTFUL
    return Kinship.NAMED if serial else Kinship.LIKELY


def _by_logger(known: Identity, new: Identity) -> Kinship:
    ours, theirs = (heading_key(each.site + each.logger) for each in (known, new))
    if any(known.device) and any(new.device):
        return (
            _by_device(Device(*known.device), Device(*new.device))
            if heading_key(known.site) == heading_key(new.site)
            else Kinship.NONE
        )
    if ours == theirs:
        return Kinship.NAMED if ours and not is_of_an_unnamed_hole(new) else Kinship.LIKELY
    if heading_key(known.site) != heading_key(new.site):
        return Kinship.NONE if known.site and new.site else Kinship.REMOTE
    if not known.logger or not new.logger:
        # A row of a long table is one of several with that heading, so the heading alone says little.
        named_by_row = new.logger not in ("", new.name) and not any(new.device)
        return Kinship.DOUBTFUL if named_by_row else Kinship.LIKELY
    short, long = sorted((known.logger, new.logger), key=len)
    is_part = set(short.split()) <= set(long.split())
    if any(known.device) or any(new.device):  # one of them gives only a name, which may be part of the other's
        return Kinship.LIKELY if is_part else Kinship.NONE
    return Kinship.DOUBTFUL if is_part or _loosely(ours) == _loosely(theirs) else Kinship.NONE


def _by_heading(known: Identity, new: Identity) -> Kinship:
    channels = [without_unit(each.channel, each.unit) for each in (known, new)]
    by_row = [each.logger.endswith(each.name) for each in (known, new)]
    if all(by_row):
        generic = any(headings.GENERIC.match(headings.plain(each.channel)) for each in (known, new))
        return Kinship.NAMED if generic or channels[0] == channels[1] else Kinship.DOUBTFUL
    if any(by_row) and channels[0] == channels[1]:
        return Kinship.NAMED
    names = [without_unit(each.name, each.unit) for each in (known, new)]
    if names[0] == names[1] or heading_key(known.name) == heading_key(new.name):
        return Kinship.NAMED
    return Kinship.DOUBTFUL if _loosely(names[0]) == _loosely(names[1]) else Kinship.NONE


def has_other_unit(known: Identity, new: Identity) -> bool:
    return not units.same_unit(known.unit, new.unit)


def kinship(known: Identity, new: Identity) -> Kinship:
    found = min(_by_logger(known, new), _by_heading(known, new))
    return (
        min(found, Kinship.DOUBTFUL)
        if has_other_unit(known, new) and not units.conversion(new.unit, known.unit)
        else found
    )


class Targets:
    def __init__(self, project: Project) -> None:
        paths = {source.id: Path(source.path) for source in project.sources}
        self.all: list[Target] = []
        self._by_key: dict[str, list[Target]] = defaultdict(list)
        others = defaultdict(list)
        for key, body in (pair for record in project.records["import"] for pair in record.body.get("other_names", ())):
            others[key].append(Identity(**body))
        for key, info in project.every_sensor.items():
            if info.batches and info.identity.origin != DERIVED:
                own = {paths[batch.source] for batch in info.batches}
                self.add(
                    Target([info.identity, *others[key]], info.name, info.unit, key, info.batches, own, info.removed)
                )

    def add(self, target: Target) -> None:
        self.all.append(target)
        self._index(target, target.names)

    def rename(self, target: Target, name: Identity) -> None:
        target.names.append(name)
        self._index(target, [name])

    def _index(self, target: Target, names: Iterable[Identity]) -> None:
        for key in {key for name in names for key in _keys(name)}:
            self._by_key[key].append(target)

    def namesakes(self, identity: Identity) -> list[Target]:
        return list(dict.fromkeys(target for key in sorted(_keys(identity)) for target in self._by_key.get(key, ())))


def usual_step(sensor: Sensor) -> float:
    return float(np.median(np.diff(sensor.times.view(np.int64)[-500:]))) if len(sensor) > 2 else np.nan
