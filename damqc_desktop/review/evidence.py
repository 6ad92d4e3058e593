"""Instrument or structure? What else happened when an event did. It advises, and never rejects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import GROWTH_RULE, MOVEMENT_KINDS, SHEAR_RULE, WHOLE_RECORD_RULES, Event
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.times import DAY, ticks
from damqc_desktop.project.channels import logger_of
from damqc_desktop.review.incidents import of_kinds
from damqc_desktop.review.queue import Review

INSTRUMENT, STRUCTURE, UNCLEAR = "likely the instrument", "likely the structure", "cannot tell"
_SLOWEST_DAYS = 180.0
_ANSWERS = {True: "yes", False: "no"}


@dataclass(frozen=True)
class Evidence:
    answers: list[tuple[str, str]]
    conclusion: str


class Witnesses:
    """Every event of a project, ordered so that those near a moment are found quickly."""

    def __init__(self, review: Review) -> None:
        self.review, self.project = review, review.project

    @cached_property
    def _events(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        column = self.review.column
        starts, kinds = column("start").view(np.int64), column("kind")
        rows = np.flatnonzero(~column("is_withdrawn") & ~column("whole_record") & ~of_kinds(kinds, ["gap"]))
        rows = rows[np.argsort(starts[rows])]
        return starts[rows], column("sensor")[rows], of_kinds(kinds, MOVEMENT_KINDS)[rows]

    @cached_property
    def _channels(self) -> dict[tuple[str, str], set[int]]:
        found: dict[tuple[str, str], set[int]] = {}
        for info in self.project.sensors.values():
            found.setdefault(logger_of(info), set()).add(info.id)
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
        if event.kind in ("gap", "stuck", "range") or event.message["code"] in ("bad_pass", "bias_shift"):
            return Evidence([], UNCLEAR if event.message["code"] == "unread" else INSTRUMENT)
        step = self.project.summary(sensor).get("step_days", 1.0)
        # Slow movement shows on one sensor months before it does on the next.
        lasted = float((event.end - event.start) / np.timedelta64(1, "D")) * (event.rule not in WHOLE_RECORD_RULES)
        within = max(2 * step, min(lasted / 2, _SLOWEST_DAYS) * (event.kind not in ("spike", "limit")))
        related = [
            other.name
            for other in map(
                sensors.__getitem__,
                sorted(self._around(event, within, event.kind != "spike") & sensors.keys() - {sensor}),
            )
            if other.site == info.site
            and self.project.can_move(other.id)
            and not self.project.are_one_instrument(sensor, other.id)
        ]
        others = any(
            key != sensor and other.site == info.site and self.project.can_move(key) for key, other in sensors.items()
        )
        allowed_for = event.message.get("basis") == {"code": "basis.loads"}
        loads_moved = None if allowed_for else event.loads_moved
        channels = self._channels[logger_of(info)]
        jumped = channels & self._around(event, step / 2, False)
        jumped |= {
            key
            for key in channels
            if sensors[key].kind in AMBIENT_KINDS
            and (
                np.abs(np.asarray(self.project.summary(key).get("steps", ())) - ticks(event.start)) <= step * DAY / 2
            ).any()
        }
        all_jumped = len(channels) >= 3 and len(jumped) >= 0.8 * len(channels)
        answers = [
            ("Did it return?", "too early to say" if event.returned is None else _ANSWERS[event.returned]),
            (
                "Did the loads move?",
                "they are allowed for"
                if allowed_for
                else "not known"
                if loads_moved is None
                else _ANSWERS[loads_moved],
            ),
            (
                "Did related sensors move?",
                f"yes: {words.listed(related, 3)}" if related else "no" if others else "there are none",
            ),
            (
                "Did the whole logger jump?",
                f"{_ANSWERS[all_jumped]} ({len(jumped)} of {words.count(len(channels), 'channel')})",
            ),
        ]
        if not self.project.is_independent(sensor) and event.kind != "spike":
            conclusion = UNCLEAR
        elif all_jumped:
            # A tremor moves every crack meter on a logger, but not its thermometer or its battery.
            conclusion = (
                INSTRUMENT
                if event.kind == "spike" or any(sensors[each].kind in AMBIENT_KINDS for each in jumped)
                else UNCLEAR
            )
        elif event.kind == "spike":
            # A weir can peak and fall back between two readings.
            alone = not (related or loads_moved or info.kind == "seepage")
            conclusion = INSTRUMENT if event.returned and alone else UNCLEAR
        else:
            conclusion = STRUCTURE if related or loads_moved or event.rule in (GROWTH_RULE, SHEAR_RULE) else UNCLEAR
        return Evidence(answers, conclusion)
