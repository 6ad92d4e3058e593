"""A round of hand readings: its stops in route order, what is due, and what a typed reading comes to."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.instruments import POSITIONED, PROFILED, STANDPIPE, Instrument
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import DAY, TIME, show_date, ticks, to_days
from damqc_desktop.project.entering import first_channel
from damqc_desktop.project.history import History, Reader, read_history
from damqc_desktop.project.snapshot import Project, SensorInfo
from damqc_desktop.review.typing_check import doubt_about

_FEWEST_DAYS_BY_HAND = 3.0  # between readings; what is read more often is taken to be logged
_GRACE = 0.25  # of its interval, after which what is due is overdue


@dataclass(frozen=True, eq=False)
class Stop:
    where: int | Instrument  # a sensor, or an instrument that has none yet
    name: str
    unit: str
    read: History | None = None
    result: History | None = None
    every: float | None = None  # days

    @classmethod
    def new(cls, instrument: Instrument) -> "Stop":
        channel = first_channel(instrument)
        return cls(instrument, channel.name, channel.unit)

    @property
    def _last_row(self) -> int | None:
        return next(iter(np.flatnonzero(self.read.sensor.heard)[-1:].tolist()), None) if self.read else None

    @property
    def last_read(self) -> str:
        return "" if not self.read or (row := self._last_row) is None else show_date(self.read.sensor.times[row])

    @property
    def last(self) -> str:
        if not self.read or (row := self._last_row) is None:
            return ""
        value = self.read.as_read[row]
        return self.read.sensor.observations[row].text if np.isnan(value) else words.reading(value, self.unit)

    def due(self, today: np.datetime64) -> str:
        if not self.read or (row := self._last_row) is None:
            return "never read"
        if not self.every:
            return ""
        when = self.read.sensor.times[row] + np.timedelta64(round(self.every * DAY), "us")
        late = (ticks(today) - ticks(when)) / DAY
        return (
            f"overdue by {words.count(int(late), 'day')}"
            if late > max(_GRACE * self.every, 1)
            else "due"
            if late > -1
            else show_date(when)
        )


def _is_read_by_hand(project: Project, info: SensorInfo) -> bool:
    entry = project.entry_of(info.id)
    if project.inputs(info.id) or not project.is_in_service(info.id) or (entry and (entry.nodes or entry.components)):
        return False
    if entry and entry.instrument.facts.keys() & {"every", "route"}:
        return not info.identity.device[0]
    days = (ticks(info.span.end) - ticks(info.span.start)) / DAY
    return not info.identity.device[0] and (
        info.count < 3 or days / (info.count - 1) >= _FEWEST_DAYS_BY_HAND or info.identity.origin == "round"
    )


def round_of(project: Project, site: str) -> list[Stop]:
    """In route order; without one, in the order of the register."""
    order = {key: at for at, key in enumerate(project.entries)}
    stops: list[tuple[tuple[float, int], Stop]] = []
    for key, info in project.sensors.items():
        if info.site == site and _is_read_by_hand(project, info):
            entry, read = project.entry_of(key), read_history(project, key)
            result = next((each for each in project.sensors if key in project.sources_of(each)), None)
            heard = to_days(read.sensor.times[read.sensor.heard][-12:])
            every = project.interval(key) or (float(np.median(np.diff(heard))) if len(heard) > 2 else None)
            place = (entry.instrument.facts.get("route", np.inf), order[entry.id]) if entry else (np.inf, len(order))
            stops.append(
                (place, Stop(key, info.name, info.unit, read, read_history(project, result) if result else None, every))
            )
    for key, entry in project.entries.items():
        each = entry.instrument
        if each.site == site and not entry.sensors and each.is_in_service and each.type not in (*PROFILED, *POSITIONED):
            stops.append(((each.facts.get("route", np.inf), order[key]), Stop.new(each)))
    return [stop for _, stop in sorted(stops, key=lambda pair: pair[0])]


def tried(project: Project, stop: Stop, time: np.datetime64, value: float) -> tuple[str, str]:
    """What a reading converts to, and why it looks wrong."""
    if not stop.read:
        return "", ""
    if not stop.result:
        return "", doubt_about(project, stop.read, time, value)
    times = stop.read.sensor.times
    before, result = slice(int(times.searchsorted(time))), stop.result
    given = Sensor("", np.append(times[before], np.array(time, TIME)), np.append(stop.read.as_read[before], value))
    with project.database.reading() as connection:
        converted = Reader(connection, project, {stop.read.info.id: given}).history(result.info.id, with_result=False)
    if np.isnan(converted.as_read[-1]):
        return "no value", doubt_about(project, stop.read, time, value)
    level, entry = float(converted.sensor.values[-1]), project.entry_of(result.info.id)
    facts = entry.instrument.dated_facts[-1] if entry and result.info.unit == "m" else {}
    doubt = doubt_about(project, result, time, converted.as_read[-1])
    if level < facts.get("tip", -np.inf) or (entry and entry.instrument.type == STANDPIPE and value < 0):
        doubt = "This puts the water below the tip or above the casing. Read it again before you leave."
    return words.reading(round(level, 3), result.info.unit), doubt
