"""One sensor's readings with its flags and the reviewers' decisions, as every view and export shows them."""

from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection

import numpy as np

from damqc_desktop.model.cracks import CrackSettings, allowable_reading
from damqc_desktop.model.events import FAULT_KINDS, KEPT, REJECTED
from damqc_desktop.model.flags import Flag, is_flagged, unevaluated
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor, locate
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import Period
from damqc_desktop.project import journal, readings, results
from damqc_desktop.project.snapshot import Project, SensorInfo

_NOT_RUN = "Not evaluated: the analysis has not been run on this reading."


@dataclass(eq=False)
class History:
    info: SensorInfo
    sensor: Sensor
    result: Result
    decisions: np.ndarray  # UNDECIDED, KEPT or REJECTED
    decided_by: np.ndarray  # the action, or 0
    allowable: float | None = None  # for a crack, the reading at its allowable width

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
        return np.where(np.isnan(self.accepted), np.nan, self.sensor.raw)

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
        flagged = is_flagged(flags)
        # Longest first, so that a spike inside a long fault keeps its own reason.
        for event in sorted(
            (event for event in self.result.events if event.kind in FAULT_KINDS),
            key=lambda event: event.start - event.end,
        ):
            rows = Period(event.start, event.end).rows(times)
            index[rows][flagged[rows]] = len(texts)
            texts.append(event.reason)
        return index, texts


def read_decisions(connection: Connection, sensor_id: int, sensor: Sensor) -> tuple[np.ndarray, np.ndarray]:
    decisions, actions = np.zeros(len(sensor), np.uint8), np.zeros(len(sensor), np.int32)
    for made in journal.reading_decisions(connection, sensor_id):
        rows = locate(made.times, made.raw, sensor.times, sensor.raw)
        decisions[rows[rows >= 0]], actions[rows[rows >= 0]] = made.decision, made.action
    return decisions, actions


def _read_result(connection: Connection, project: Project, info: SensorInfo, sensor: Sensor) -> Result:
    result = Result.blank(unevaluated(sensor.values))
    summary = project.summary(info.id)
    if not summary:
        return result
    arrays = results.arrays(connection, project.analysed[info.id, results.READINGS].stored.id)
    rows: np.ndarray | slice = slice(None)
    source: np.ndarray | slice = slice(None)
    if summary["batches"] != [batch.id for batch in info.batches]:
        # Readings have come or gone since the run. The new ones stay not evaluated.
        then = readings.load(connection, summary["batches"])
        derived = project.latest("calibrations", info.id)
        found = locate(
            sensor.times, sensor.raw * (np.nan if derived else 1), then.times, then.raw * (np.nan if derived else 1)
        )
        rows, source = found >= 0, found[found >= 0]
    # No arrays: a later run has replaced this result since the project was read.
    for name, array in arrays.items() if len(arrays["flags"]) else ():
        getattr(result, name)[rows] = array[source]
    result.events = project.events(info.id)
    result.method, result.pattern, result.note, result.model_note = (
        summary[key] for key in ("method", "pattern", "note", "model_note")
    )
    result.unchecked = summary.get("unchecked", "")  # 0.1.0 did not store it
    result.band = summary["band"] or np.nan
    return result


def read_history(project: Project, sensor_id: int) -> History:
    info = project.sensors[sensor_id]
    with project.database.reading() as connection:
        sensor = project.read_sensor(connection, sensor_id)
        history = History(
            info,
            sensor,
            _read_result(connection, project, info, sensor),
            *read_decisions(connection, sensor_id, sensor),
        )
    if info.kind == "crack" and len(accepted := history.accepted[~np.isnan(history.accepted)]):
        history.allowable = allowable_reading(
            accepted[0], info.unit, build(CrackSettings, project.settings(info.scopes))
        )
    return history
