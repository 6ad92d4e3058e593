"""A site as it stood on any day: its plan, its sections, and its profile along the crest."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.instruments import EXTENSOMETER
from damqc_desktop.model.predictions import Prediction
from damqc_desktop.model.site import Section
from damqc_desktop.model.site_figures import Plan, SectionFigure
from damqc_desktop.model.states import State
from damqc_desktop.project.daily import OnADay, date_of, day_of
from damqc_desktop.project.displacements import Displacements
from damqc_desktop.project.frame import bearing_direction
from damqc_desktop.review.plan import plan_base
from damqc_desktop.review.queue import Item, Review
from damqc_desktop.review.sections import SectionReadings
from damqc_desktop.review.site_readings import SiteReadings, States

_ONE_ROW = 6.0  # metres of offset within which points are on one profile
_FAR_OFF = 20_000.0  # metres
_EARLIER_PROFILES = 4


class SiteView:
    def __init__(self, review: Review, readings: SiteReadings, until: int | None = None) -> None:
        """It knows of no reading after the day `until`."""
        self.readings, self.layout, self.daily, self.until = readings, readings.layout, readings.daily, until
        self.last_day = self.daily.last_day if until is None else min(until, self.daily.last_day)
        self.moves = Displacements(self.layout, self.daily)
        self.base = plan_base(readings, self.moves)
        self._sections: dict[Section, SectionReadings] = {}
        self.follow(review)

    def follow(self, review: Review) -> None:
        """Takes in decisions, which change states and no readings."""
        self.review, self._states = review, States(review, self.readings)
        self._days: dict[int, tuple[OnADay, np.ndarray, np.ndarray]] = {}

    def _on(self, day: int) -> tuple[OnADay, np.ndarray, np.ndarray]:
        if day not in self._days:
            every = self._states.on(day, read := self.daily.on(day, self.until), day >= self.last_day)
            worst = (len(every) - 1 - every[::-1].argmax(0)).astype(np.uint8)
            self._days = dict([*self._days.items()][-2:]) | {day: (read, worst, every)}
        return self._days[day]

    def on(self, day: int) -> tuple[OnADay, np.ndarray]:
        """With each instrument's worst state."""
        return self._on(day)[:2]

    def in_state(self, state: State, day: int) -> np.ndarray:
        """The instruments in service that are in it, whatever else they are in. What speeds up has moved, of course."""
        read, _, every = self._on(day)
        return np.flatnonzero(every[state] & self._begun(read) & ~(every[State.SPEEDING] & (state == State.MOVEMENT)))

    def _begun(self, read: OnADay) -> np.ndarray:
        """The instruments that were being read by then, and are in service."""
        found = np.zeros(len(self.layout.items), bool)
        found[self.readings.owners[read.begun[self.readings.results]]] = True
        return found & self.readings.in_service

    def worst_event(self, at: int, day: int) -> Item | None:
        """That which gives the instrument its state, if it needs attention."""
        state = self.on(day)[1][at]
        own = [
            item
            for key in self.layout.items[at].sensors
            for item in self.review.by_sensor.get(key, ())
            if item.state == state > State.REVIEWED
        ]
        return min(
            own, key=lambda item: (day < self.last_day and day_of(item.event.start) > day, item.rank), default=None
        )

    @cached_property
    def to_do(self) -> list[str]:
        """What the plan cannot show yet."""
        layout, lines = self.layout, []
        if unplaced := [layout.items[at].name for at in np.flatnonzero(np.isnan(layout.xy))]:
            lines.append(
                f"Not placed: {words.listed(unplaced, 8)}. Give each a chainage and offset in the register, or "
                "drag it onto the plan."
            )
        if layout.frame.turn is None and not np.isnan(layout.grid).all():
            lines.append(
                "Survey points have no chainage. Drag one to its place, or give the axis, and the rest follow."
            )
        if layout.frame.axis and (off := np.nan_to_num(np.abs(layout.offsets))).max(initial=0) > _FAR_OFF:
            lines.append(
                f"{layout.items[off.argmax()].name} is {off.max() / 1000:,.0f} km from the axis. Check its "
                "place, and the axis's eastings and northings."
            )
        if layout.drawing and not self.base.drawing:
            lines.append("The drawing is not shown until the axis ties chainages to eastings and northings.")
        return lines

    def pool_text(self, read: OnADay) -> str:
        key = self.layout.pool
        if not key or np.isnan(level := read.values[self.daily.place[key]]):
            return ""
        return f"pool {level:.2f} {self.readings.project.sensors[key].unit}".strip()

    def plan(self, day: int) -> Plan:
        read, states = self.on(day)
        return Plan(
            self.base, ", ".join(filter(None, (date_of(day), self.pool_text(read)))), states, self.moves.on(read)[0]
        )

    def readings_of(self, section: Section) -> SectionReadings:
        if section not in self._sections:
            self._sections[section] = SectionReadings(self.readings, section)
        return self._sections[section]

    def section(self, section: Section, day: int) -> SectionFigure:
        return self.readings_of(section).on(day, *self.on(day))

    def held(self, section: Section, level: float, predictions: Mapping[int, Prediction]) -> SectionFigure:
        return self.readings_of(section).held(self.section(section, self.last_day), level, predictions)

    @cached_property
    def _crest_row(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | complex, str]:
        """The survey points nearest to the axis, how far along each is, the way downstream, and the axis's label."""
        layout = self.layout
        points = np.array([at for at, each in enumerate(layout.items) if each.entry and each.entry.components], int)
        along, across, label = layout.chainages[points], layout.offsets[points], "Chainage (m)"
        downstream: np.ndarray | complex = -1j
        if np.isnan(along).all() and layout.bearing is not None and not np.isnan(layout.grid[points]).all():
            turned = layout.grid[points] / bearing_direction(layout.bearing)
            along, across, label = (
                turned.real - np.nanmin(turned.real),
                turned.imag - np.nanmedian(turned.imag),
                "Distance along the crest (m)",
            )
        known = np.flatnonzero(~np.isnan(along))
        if len(known):
            known = known[np.abs(across[known] - across[known][np.abs(across[known]).argmin()]) <= _ONE_ROW]
            known = known[np.argsort(along[known])]
            downstream = layout.frame.downstream(along[known]) if label == "Chainage (m)" else downstream
        return points[known], along[known], downstream, label

    def _profiles(self, day: int) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray, str]]:
        """By the label of each plot: its instruments, their places and values, and the label of its x axis."""
        (points, along, downstream, label), read = self._crest_row, self.daily.on(day, self.until)
        plan, rise = self.moves.on(read)
        found = {
            "Settlement (mm)": (points, along, -rise[points], label),
            "Deflection downstream (mm)": (points, along, (plan[points] / downstream).real, label),
        }
        for sort, name in (("pendulum", "Pendulums' change"), (EXTENSOMETER, "Extensometers' change")):
            own = np.array([at for at, each in enumerate(self.layout.items) if each.instrument.type == sort], int)
            own = own[np.argsort(self.layout.chainages[own])][: np.isfinite(self.layout.chainages[own]).sum()]
            keys = [self.layout.items[at].results[0] for at in own]
            if len(units := {self.readings.project.sensors[key].unit for key in keys}) == 1:
                moved = [
                    read.values[self.daily.place[key]] - next(iter(self.daily.series[key].values), np.nan)
                    for key in keys
                ]
                found[axis_label(name, units.pop())] = own, self.layout.chainages[own], np.array(moved), "Chainage (m)"
        return {name: each for name, each in found.items() if len(set(each[1].tolist())) > 1}

    def _surveyed(self, instruments: np.ndarray, day: int) -> str:
        read = self.daily.on(day, self.until)
        own = self.readings.results[np.isin(self.readings.owners, instruments)]
        return f"Read on {date_of(read.days[own][read.found[own]].max())}"

    def crest(self, days: list[int]) -> Figure:
        """On these days, over the same day of some years before the newest."""
        apart = max(-(-(self.last_day - self.daily.first_day) // 365 // _EARLIER_PROFILES), 1)
        earlier = [self.last_day - round(365.25 * apart * count) for count in range(_EARLIER_PROFILES)]
        styles = dict.fromkeys(earlier, "noise") | dict(zip(days, ("denoised", "fail"), strict=False))
        panels: dict[str, Panel] = {}
        for day in sorted(styles, key=days.__contains__):
            for name, (own, x, y, label) in self._profiles(day).items():
                if not np.isnan(y).all():
                    panel = panels.setdefault(
                        name,
                        Panel(
                            name,
                            [Trace("", x[[0, -1]], np.zeros(2), "rule", "dashes")],
                            x_label=label,
                            downwards=name.startswith("Settlement"),
                        ),
                    )
                    told = (
                        self._surveyed(own, day)
                        if day in days
                        else f"Earlier, every {words.count(apart, 'year').removeprefix('1 ')}"
                    )
                    if day in days and any(each.label == told for each in panel.traces):
                        continue  # both days are nearest to one survey
                    panel.traces.append(Trace(told, x, y, styles[day], "path" if day in days else "line"))
                    names = [self.layout.items[at].name for at in own] * (day == days[0])
                    panel.traces += [Trace("", x, y, styles[day], "points", texts=names)] * (day in days)
        if not panels:
            return Figure(
                [],
                "A profile along the crest needs two or more survey points, pendulums or extensometers that "
                "have a place on the plan, and readings by this date.",
            )
        return Figure(
            list(panels.values()), "Each is the change since the instrument's first reading, or its baseline."
        )
