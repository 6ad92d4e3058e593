"""Instrument or structure? What else happened when an event did. It advises, and never rejects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import MOVEMENT_KINDS, Event
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.times import DAY, ticks
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.review.queue import Review, of_kinds

INSTRUMENT, STRUCTURE, UNCLEAR = "likely the instrument", "likely the structure", "unclear"
_ANSWERS = {True: "yes", False: "no"}


@dataclass(frozen=True)
class Evidence:
    answers: list[tuple[str, str]]
    conclusion: str


def _logger(info: SensorInfo) -> tuple[str, str]:
    own = info.identity
    return own.site, own.origin if own.logger in ("", own.name) else own.logger


class Witnesses:
    """Every event of a project, ordered so that those near a moment are found quickly."""

    def __init__(self, review: Review) -> None:
        self.review, self.project = review, review.project

    @cached_property
    def _events(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        column = self.review.column
        starts, kinds = column("start").view(np.int64), column("kind")
        rows = np.flatnonzero(~column("is_withdrawn") & ~of_kinds(kinds, ["gap"]))
        rows = rows[np.argsort(starts[rows])]
        return starts[rows], column("sensor")[rows], of_kinds(kinds, MOVEMENT_KINDS)[rows]

    @cached_property
    def _channels(self) -> dict[tuple[str, str], set[int]]:
        found: dict[tuple[str, str], set[int]] = {}
        for info in self.project.sensors.values():
            found.setdefault(_logger(info), set()).add(info.id)
        return found

    def _around(self, event: Event, days: float, only_movement: bool) -> set[int]:
        starts, sensors, movement = self._events
        near = slice(
            *starts.searchsorted([ticks(event.start) - int(days * DAY), ticks(event.start) + int(days * DAY) + 1])
        )
        return set((sensors[near][movement[near]] if only_movement else sensors[near]).tolist())

    def about(self, sensor: int, event: Event) -> Evidence:
        sensors = self.project.sensors
        if sensor not in sensors:
            return Evidence([], UNCLEAR)
        info = sensors[sensor]
        if event.kind in ("gap", "stuck", "range"):
            return Evidence([], INSTRUMENT)
        step = self.project.summary(sensor).get("step_days", 1.0)
        within = max(2 * step, 60.0 if event.kind == "drift" else 3.0 if event.kind == "behaviour" else 0.0)
        related = [
            other.name
            for other in map(sensors.__getitem__, sorted(self._around(event, within, event.kind != "spike") - {sensor}))
            if other.site == info.site
            and other.kind not in AMBIENT_KINDS
            and not other.role
            and (other.group == info.group or other.kind == info.kind)
        ]
        channels = self._channels[_logger(info)]
        jumped = channels & self._around(event, step / 2, False)
        all_jumped = len(channels) >= 3 and len(jumped) >= 0.8 * len(channels)
        answers = [
            ("Did it return?", "too early to say" if event.returned is None else _ANSWERS[event.returned]),
            ("Did the loads move?", "not known" if event.loads_moved is None else _ANSWERS[event.loads_moved]),
            ("Did related sensors move?", f"yes: {words.listed(related, 3)}" if related else "no"),
            (
                "Did the whole logger jump?",
                f"{_ANSWERS[all_jumped]} ({len(jumped)} of {words.count(len(channels), 'channel')})",
            ),
        ]
        if info.kind in AMBIENT_KINDS and event.kind != "spike":
            conclusion = UNCLEAR
        elif all_jumped:
            # A tremor moves every crack meter on a logger, but not its thermometer or its battery.
            conclusion = (
                INSTRUMENT
                if event.kind == "spike" or any(sensors[each].kind in AMBIENT_KINDS for each in jumped)
                else UNCLEAR
            )
        elif event.kind == "spike":
            conclusion = INSTRUMENT if event.returned and not (related and event.loads_moved) else UNCLEAR
        else:
            conclusion = STRUCTURE if related or event.loads_moved or event.rule == "growth" else UNCLEAR
        return Evidence(answers, conclusion)
