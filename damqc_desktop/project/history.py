"""One sensor's readings with its flags and the reviewers' decisions, as every view and export shows them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sqlite3 import Connection
from typing import Any

import numpy as np

from damqc_desktop.model.events import FAULT_KINDS, GROWTH_RULE, KEPT, REJECTED
from damqc_desktop.model.flags import Flag, is_flagged, unevaluated
from damqc_desktop.model.messages import Message, message, say
from damqc_desktop.model.observations import (
    BOUND,
    DOUBTED,
    DRY,
    NOTHING,
    OUT,
    OVERFLOWING,
    STATE,
    VOID,
    Observation,
    Observations,
)
from damqc_desktop.model.profiles import AXES, Profile
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor, locate
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import TIME, Period, ticks
from damqc_desktop.model.visits import Visit
from damqc_desktop.project import derived, profiles, readings, results
from damqc_desktop.project.blobs import KEPT_BLOBS, LATEST_BLOBS, Damaged
from damqc_desktop.project.confirmation import spare_confirmed
from damqc_desktop.project.database import OneTransaction
from damqc_desktop.project.derived import LACKING, Derived, Input, rezeroed
from damqc_desktop.project.journal import Record
from damqc_desktop.project.site import site_events
from damqc_desktop.project.snapshot import Project, SensorInfo

_NOT_RUN = say(message("not_evaluated", cause=message("why.not_run")))
_OBSERVED = {
    DRY: "Found dry.",
    OVERFLOWING: "Found overflowing.",
    STATE: "Visited, and could not be read.",
    OUT: "The instrument was out of service.",
    VOID: "The file marks it as no reading.",
    BOUND: "The file gives a bound, and not the value.",
    DOUBTED: "The file marks it as doubtful.",
}
# The parts of a result that are stored in its summary.
SUMMARISED = ("method", "pattern", "band", "earlier_bands", "why_not_evaluated", "about_model", "why_unchecked")


@dataclass(eq=False)
class History:
    info: SensorInfo
    sensor: Sensor
    result: Result
    decisions: np.ndarray  # UNDECIDED, KEPT or REJECTED
    decided_by: np.ndarray  # the action, or 0
    as_read: np.ndarray  # in the sensor's unit, and before any re-zero
    derived: Derived | None = None
    allowable: float | None = None  # for a crack, the reading at its allowable width
    visits: Sequence[Visit] = ()  # to its site
    site_events: Sequence[SiteEvent] = ()

    @cached_property
    def excluded(self) -> np.ndarray:
        """A person's decision outranks the detector, either way."""
        return (self.decisions == REJECTED) | ((self.result.flags == Flag.FAIL) & (self.decisions != KEPT))

    @cached_property
    def accepted(self) -> np.ndarray:
        """The corrected values, with NaN for what is excluded or missing."""
        return np.where(self.excluded, np.nan, self.sensor.values)

    @property
    def cleaned(self) -> np.ndarray:
        return np.where(np.isnan(self.accepted), np.nan, self.as_read)

    @cached_property
    def rejected(self) -> np.ndarray:
        """By a person: here, or where it is derived from."""
        own = self.decisions == REJECTED
        return own | self.derived.rejected if self.derived else own

    @property
    def withheld(self) -> np.ndarray | None:
        return self.derived.withheld if self.derived else None

    @property
    def for_limits(self) -> np.ndarray:
        """The corrected values, with those that a derived sensor lacks only because their source's are bad."""
        values = self.sensor.values
        return np.where(np.isnan(values), self.derived.withheld, values) if self.derived else values

    def since(self, time: np.datetime64) -> "History":
        """From this time on; all of it, if it has nothing so late."""
        return self._part(slice(int(self.sensor.times.searchsorted(time)), len(self.sensor)))

    def until(self, time: np.datetime64) -> "History":
        """Up to this time; all of it, if it has nothing so early."""
        return self._part(slice(0, int(self.sensor.times.searchsorted(time, "right"))))

    def _part(self, rows: slice) -> "History":
        if rows.stop - rows.start in (0, len(self.sensor)):
            return self
        result = replace(self.result, **{name: getattr(self.result, name)[rows] for name in results.ARRAYS})
        return History(
            self.info, self.sensor.only(rows), result, self.decisions[rows], self.decided_by[rows], self.as_read[rows]
        )

    def lacks(self) -> list[tuple[Message, np.ndarray]]:
        """Each cause for which a derived sensor lacks values, and where."""
        lacking = self.derived.lacking if self.derived else np.empty(0, np.uint8)
        return [
            (message(f"lacking.{LACKING[cause]}"), lacking == cause)
            for cause in np.unique(lacking[lacking > 0]).tolist()
        ]

    @cached_property
    def reasons(self) -> tuple[np.ndarray, list[str]]:
        """For each reading, an index into the texts."""
        flags, times = self.result.flags, self.sensor.times
        texts = [
            "",
            "No value.",
            self.result.note or _NOT_RUN,
            "Another reading has the same time and a different value.",
        ]
        index = np.zeros(len(flags), np.int32)
        twins = np.flatnonzero(times[1:] == times[:-1])
        index[flags == Flag.NOT_EVALUATED] = 2
        index[twins], index[twins + 1] = 3, 3
        index[flags == Flag.MISSING] = 1
        for meaning, reason in _OBSERVED.items() if self.sensor.observations else ():
            index[self.sensor.observations.meaning(meaning) & (flags != Flag.GOOD)] = len(texts)
            texts.append(reason)
        for cause, where in self.lacks():
            index[where] = len(texts)
            texts.append(f"No value, because {say(cause)}.")
        flagged = is_flagged(flags)
        # Longest first, so that a spike inside a long fault keeps its own reason.
        for event in sorted(
            (
                event
                for event in self.result.events
                if event.kind in (*FAULT_KINDS, "crack") and event.rule != GROWTH_RULE
            ),
            key=lambda event: event.start - event.end,
        ):
            rows = Period(event.start, event.end).rows(times)
            index[rows][flagged[rows]] = len(texts)
            texts.append(event.reason)
        return index, texts


def readings_record(connection: Connection, history: History, rows: np.ndarray, mark: int, by_hand: bool) -> Record:
    """Stores a decision on these rows. Each is known by its time and raw value, which no later import changes."""
    times, raw = history.sensor.times[rows], history.sensor.raw[rows]
    keys = {"times": KEPT_BLOBS.put(connection, times), "raw": KEPT_BLOBS.put(connection, raw)}
    about = {"mark": mark, "by_hand": by_hand, "count": len(rows), "start": ticks(times[0]), "end": ticks(times[-1])}
    return Record("readings", history.info.id, keys | about)


def rows_among(project: Project, key: int, wanted: Sensor, among: Sensor) -> np.ndarray:
    """Where each wanted reading stands; -1 if absent. A derived value changes with its calibration, so goes by time."""
    raws = [np.zeros(len(each)) if project.inputs(key) else each.raw for each in (wanted, among)]
    return locate(wanted.times, raws[0], among.times, raws[1])


def readings_then(connection: Connection, project: Project, key: int, sources: Collection[int]) -> Sensor:
    """The sensor's raw readings when these were the imports that stood. Of a derived sensor, only the times."""
    batches = readings.batches_of([record for record in project.ever("import") if record.subject in sources])

    def times_of(sensor: int) -> np.ndarray:
        if not (body := project.latest("conversions", sensor)):
            return readings.load(connection, batches.get(sensor, [])).times
        if "nodes" in body:
            return profiles.survey_times([times_of(node[0]) for node in body["nodes"]], body)
        parts = [times_of(each["source"]) for each in body["list"]]
        spans = derived.spans(body["list"])
        return np.concatenate([own[slice(*own.searchsorted(span))] for own, span in zip(parts, spans, strict=True)])

    if not project.inputs(key):
        return readings.load(connection, batches.get(key, []))
    return Sensor("", times := times_of(key), np.zeros(len(times)))


def _decisions(connection: Connection, project: Project, key: int, sensor: Sensor) -> tuple[np.ndarray, np.ndarray]:
    decisions, actions = np.zeros(len(sensor), np.uint8), np.zeros(len(sensor), np.int64)
    for _, _, body, action in project.about("readings", key):
        times, raw = (
            KEPT_BLOBS.array(connection, [body["times"]], TIME),
            KEPT_BLOBS.array(connection, [body["raw"]], float),
        )
        rows = rows_among(project, key, Sensor("", times, raw), sensor)
        for disputed, start, end in project.reconciled.void.get(key, ()):
            rows[(times.view(np.int64) >= start) & (times.view(np.int64) <= end) & (disputed == action)] = -1
        decisions[rows[rows >= 0]], actions[rows[rows >= 0]] = body["mark"], action
    return decisions, actions


def _result(connection: Connection, project: Project, key: int, sensor: Sensor) -> Result:
    result, summary = Result.blank(unevaluated(sensor.values)), project.summary(key)
    if not summary:
        return result
    stored = project.analysed[key, results.READINGS].stored
    rows: np.ndarray | slice = slice(None)
    source: np.ndarray | slice = slice(None)
    arrays = results.arrays(connection, stored)
    if not project.has_analysed_every_reading(key) or len(arrays["flags"]) != len(sensor):
        # Readings have come or gone since the run. The new ones stay not evaluated.
        then = readings_then(connection, project, key, set(LATEST_BLOBS.document(connection, stored.sources)))
        found = rows_among(project, key, sensor, then)
        found[:] = found if len(then) == len(arrays["flags"]) else -1  # a new formula has given it other times
        rows, source = found >= 0, found[found >= 0]
    for name, array in arrays.items():
        getattr(result, name)[rows] = array[source]
    if project.inputs(key):  # its values come and go with decisions on its inputs
        changed = np.isnan(sensor.values) != (result.flags == Flag.MISSING)
        result.flags[changed] = unevaluated(sensor.values[changed])
    result.events = [
        each.event
        for stage in results.STAGES
        if (own := project.analysed.get((key, stage)))
        for each in own.events
        if each.found
    ]
    for name in SUMMARISED:
        setattr(result, name, summary[name])
    result.band = summary["band"] or np.nan
    spare_confirmed(project, key, sensor.times, result)
    return result


def _as_input(history: History) -> Input:
    """The readings of a faulty sensor that happen to be possible are no better than the rest."""
    bad = history.excluded | history.derived.lacking.astype(bool) if history.derived else history.excluded.copy()
    for event in history.result.events:
        if event.message["code"] == "range.faulty":
            rows = Period(event.start, event.end).rows(history.sensor.times)
            bad[rows] |= history.decisions[rows] != KEPT
    return Input(history.sensor, bad, history.rejected, history.for_limits)


class Reader:
    """Reads each sensor of a chain once. One that is `given` stands in for the project's own."""

    def __init__(self, connection: Connection, project: Project, given: Mapping[int, Sensor] | None = None) -> None:
        self.connection, self.project, self.given = connection, project, given or {}
        self._inputs: dict[int, Input] = {}

    def input(self, key: int) -> Input:
        if key not in self._inputs:
            self._inputs[key] = _as_input(self.history(key, key not in self.given))
        return self._inputs[key]

    def profile(self, body: Mapping[str, Any]) -> Profile:
        return profiles.profile_of(body, self.input)

    def derived(self, body: Mapping[str, Any]) -> Derived:
        """For a record of conversions."""
        return (
            profiles.displacement(self.profile(body), body)
            if "nodes" in body
            else derived.converted(body["list"], self.input)
        )

    def history(self, key: int, with_result: bool = True) -> History:
        connection, project = self.connection, self.project
        info, own, offsets = project.every_sensor[key], None, project.offsets(key)
        if body := project.latest("conversions", key):
            own = self.derived(body)
            own = own._replace(withheld=rezeroed(own.times, own.withheld, offsets))
            stored = Sensor("", own.times, own.values, observations=own.observations)
        else:
            stored = self.given[key] if key in self.given else readings.load(connection, info.batches)
        values = rezeroed(stored.times, stored.values, offsets)
        observations = stored.observations
        for outage in project.outages(key):
            within = np.zeros(len(stored), np.int32)
            within[outage.rows(stored.times)] = 1
            values = np.where(within, np.nan, values)
            observations = observations.together_with(Observations(within, [NOTHING, Observation(meaning=OUT)]))
        sensor = Sensor(
            info.name, stored.times, values, info.unit, info.kind, info.site, info.identity.logger,
            info.identity.channel, project.utc_offset, stored.raw, observations,
        )  # fmt: skip
        result = _result(connection, project, key, sensor) if with_result else Result.blank(unevaluated(sensor.values))
        return History(info, sensor, result, *_decisions(connection, project, key, sensor), stored.values, own)


def read_profile(project: Project, key: int) -> Profile:
    """For one of an inclinometer's results."""
    with project.database.reading() as connection:
        return Reader(connection, project).profile(project.latest("conversions", key))


def read_history(project: Project, key: int, with_result: bool = True) -> History:
    with project.database.reading() as connection:
        try:
            history = Reader(connection, project).history(key, with_result)
        except Damaged:
            if results.contents_key(connection) == project.contents_key:
                raise
            # Not damaged: another run has replaced the result since the project was read.
            latest = Project(OneTransaction(project.path, connection), project.author, project)
            history = Reader(connection, latest).history(key, with_result)
    history.allowable = project.summary(key).get("crack", {}).get("allowable_reading")
    history.visits = [visit for visit in project.visits if visit.site == history.info.site]
    history.site_events = site_events(project, history.info.site)
    return history


def accepted_profile(project: Project, key: int) -> Profile:
    """Without the surveys that failed their checksums or were rejected."""
    profile, entry = read_profile(project, key), project.entry_of(key)
    for each in filter(project.has_profile, entry.sensors if entry else [key]):
        excluded = read_history(project, each).excluded
        place = AXES.index(project.latest("conversions", each)["axis"]), excluded
        profile.increments[place], profile.unread[place] = np.nan, False
    return profile
