"""Instrument or structure? What else happened when an event did. It advises, and never rejects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import GROWTH_RULE, MOVEMENT_KINDS, SHEAR_RULE, WHOLE_RECORD_RULES, Event
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.states import State
from damqc_desktop.model.times import DAY, show_date, ticks
from damqc_desktop.project.channels import logger_of
from damqc_desktop.project.layout import Layout
from damqc_desktop.review.incidents import of_kinds
from damqc_desktop.review.queue import Review

INSTRUMENT, STRUCTURE, UNCLEAR = "likely the instrument", "likely the structure", "cannot tell"
_SLOWEST_DAYS, _SUDDEN_DAYS = 180.0, 7.0
_ANSWERS = {True: "yes", False: "no"}


@dataclass(frozen=True)
class Evidence:
    answers: list[tuple[str, str]]
    conclusion: str


class Witnesses:
    """Every event of a project, ordered so that those near a moment are found quickly."""

    def __init__(self, review: Review) -> None:
        self.review, self.project = review, review.project
        self._layouts: dict[str, Layout] = {}

    def layout(self, site: str) -> Layout:
        if site not in self._layouts:
            self._layouts[site] = Layout(self.project, site)
        return self._layouts[site]

    @cached_property
    def _events(self) -> tuple[np.ndarray, ...]:
        column = self.review.column
        starts, kinds = column("start").view(np.int64), column("kind")
        rows = np.flatnonzero(~column("is_withdrawn") & ~column("whole_record") & ~of_kinds(kinds, ["gap"]))
        rows = rows[np.argsort(starts[rows])]
        lasted = np.where(column("has_returned"), (column("end").view(np.int64) - starts) / DAY, np.inf)
        return starts[rows], column("sensor")[rows], of_kinds(kinds, MOVEMENT_KINDS)[rows], lasted[rows]

    @cached_property
    def _channels(self) -> dict[tuple[str, str], set[int]]:
        found: dict[tuple[str, str], set[int]] = {}
        for info in self.project.sensors.values():
            found.setdefault(logger_of(info), set()).add(info.id)
        return found

    def _around(self, event: Event, days: float, only_movement: bool, lasting: float = 0) -> set[int]:
        starts, sensors, movement, lasted = self._events
        near = slice(
            *starts.searchsorted([ticks(event.start) - int(days * DAY), ticks(event.start) + int(days * DAY) + 1])
        )
        return set(sensors[near][(movement[near] | (not only_movement)) & (lasted[near] >= lasting)].tolist())

    def related(self, sensor: int, event: Event) -> list[int]:
        """Other instruments' sensors that began to move when it did, nearest first.

        A jump may shake a whole dam. Slow movement is local, so one far away is no witness to it."""
        sensors, step = self.project.sensors, self.project.summary(sensor).get("step_days", 1.0)
        # Slow movement shows on one sensor months before it does on the next.
        lasted = float((event.end - event.start) / np.timedelta64(1, "D")) * (event.rule not in WHOLE_RECORD_RULES)
        within = max(2 * step, min(lasted / 2, _SLOWEST_DAYS) * (event.kind not in ("spike", "limit")))
        is_slow = within > max(2 * step, _SUDDEN_DAYS)
        found = [
            other
            for other in sorted(
                self._around(event, within, event.kind != "spike", is_slow * within / 2) & sensors.keys() - {sensor}
            )
            if sensors[other].site == sensors[sensor].site
            and self.project.can_move(other)
            and not self.project.are_one_instrument(sensor, other)
        ]
        if not found:
            return []
        layout = self.layout(sensors[sensor].site)
        apart, near = {other: layout.distance(sensor, other) for other in found}, set(layout.neighbours(sensor))
        found = [each for each in found if not is_slow or np.isnan(apart[each]) or layout.index[each] in near]
        return sorted(found, key=lambda other: np.nan_to_num(apart[other], nan=np.inf))

    def named(self, sensor: int, others: list[int], most: int = 3) -> str:
        """With how far away each is."""
        sensors = self.project.sensors
        apart = [self.layout(sensors[sensor].site).distance(sensor, other) for other in others[:most]]
        told = [f" ({metres:.0f} m away)" * (not np.isnan(metres)) for metres in apart]
        return words.listed(
            [sensors[key].name + where for key, where in zip(others, [*told, *[""] * len(others)], strict=False)], most
        )

    def movement_of(self, sensor: int) -> Event | None:
        """Its most urgent, with that which is unsettled first."""
        own = [item for item in self.review.by_sensor[sensor] if item.may_be_movement and not item.is_withdrawn]
        return (
            min(own, key=lambda item: (item.state <= State.REVIEWED, item.event.kind == "limit", item.rank)).event
            if own
            else None
        )

    def company(self, sensor: int) -> str:
        """What moves with it, and which of its neighbours do not."""
        name, layout = self.project.sensors[sensor].name, self.layout(self.project.sensors[sensor].site)
        if not (event := self.movement_of(sensor)):
            return f"No movement has been found on {name}."
        related = self.related(sensor, event)
        near = [
            layout.items[at].results[0]
            for at in layout.neighbours(sensor)
            if set(related).isdisjoint(layout.items[at].sensors)
        ]
        began = f"{name} began to move on about {show_date(event.start)}."
        told = f" With it: {self.named(sensor, related, 8)}." if related else " No other instrument began to move then."
        return began + told + f" Near it, but not moving with it: {self.named(sensor, near, 6)}." * bool(near)

    def about(self, sensor: int, event: Event) -> Evidence:
        sensors = self.project.sensors
        if sensor not in sensors:
            return Evidence([], UNCLEAR)
        info = sensors[sensor]
        if event.kind in ("gap", "stuck", "range") or event.message["code"] in ("bad_pass", "bias_shift"):
            return Evidence([], UNCLEAR if event.message["code"] == "unread" else INSTRUMENT)
        step = self.project.summary(sensor).get("step_days", 1.0)
        related = self.related(sensor, event)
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
            ("Did it come back?", "too early to say" if event.returned is None else _ANSWERS[event.returned]),
            (
                "Did the loads move?",
                "they are allowed for"
                if allowed_for
                else "not known"
                if loads_moved is None
                else _ANSWERS[loads_moved],
            ),
            (
                "Did others move with it?",
                f"yes: {self.named(sensor, related)}" if related else "no" if others else "there are none",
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
