"""A section with its piezometers: as they were read on a day, or as they are expected with the pool held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from damqc_desktop.analysis.limits import level_at
from damqc_desktop.analysis.phreatic import phreatic_line
from damqc_desktop.model import units, words
from damqc_desktop.model.predictions import Prediction
from damqc_desktop.model.site import Section
from damqc_desktop.model.site_figures import Pipe, SectionFigure
from damqc_desktop.model.states import State
from damqc_desktop.model.times import DAY, TIME, parse_since
from damqc_desktop.project.daily import OnADay, date_of, day_of
from damqc_desktop.project.layout import is_an_elevation
from damqc_desktop.review.site_readings import SiteReadings

_MOST_TOLD = 6


def _where(offset: float) -> str:
    return f"{abs(offset):.3g} m {'downstream' if offset > 0 else 'upstream'}" if round(offset, 1) else "on the axis"


class SectionReadings:
    def __init__(self, readings: SiteReadings, section: Section) -> None:
        self.readings, self.section, self.layout, self.project = readings, section, readings.layout, readings.project
        self.piezometers: dict[int, int] = {}  # each sensor's instrument
        self.not_levels: list[str] = []
        for at in filter(self.layout.is_a_piezometer, self.layout.on(section)):
            placed = self.layout.items[at]
            if key := next((key for key in placed.results if is_an_elevation(self.project, key)), None):
                self.piezometers[key] = at
            elif not np.isnan(readings.daily.series[placed.results[0]].values).all() or "tip" not in placed.facts:
                self.not_levels.append(placed.name)
            else:  # it has only ever been dry
                self.piezometers[placed.results[0]] = at
        waters = [*self.piezometers, *filter(None, (self.layout.pool, self.layout.tailwater))]
        self._metres = {key: units.factor(self.project.sensors[key].unit, "m") or 1.0 for key in waters}
        self.unit = "ft" if waters and abs(self._metres[waters[0]] - 0.3048) < 1e-4 else "m"
        is_concrete = any("concrete" in name.casefold() for name, _ in section.zones)
        self.line_name = "uplift line" if is_concrete else "phreatic line"

    @cached_property
    def _levels(self) -> tuple[float, float]:
        values = np.concatenate(
            [[], *(self.readings.daily.series[key].values * size for key, size in self._metres.items())]
        )
        return (float(np.nanmin(values)), float(np.nanmax(values))) if np.isfinite(values).any() else (np.nan, np.nan)

    def _level(self, key: int | None, read: OnADay) -> float:
        return float(read.values[self.readings.daily.place[key]] * self._metres[key]) if key else np.nan

    def _pipe(self, key: int, day: int, read: OnADay, states: np.ndarray) -> Pipe:
        at, place = self.piezometers[key], self.readings.daily.place[key]
        placed, level, found = self.layout.items[at], self._level(key, read), bool(read.found[place])
        facts = [each for each in placed.instrument.dated_facts if day_of(parse_since(each["since"])) <= day][-1]
        end = np.array([(day + 1) * DAY - 1]).view(TIME)
        limits = (
            level_at(end, self.project.limits(key), name)[0] * self._metres[key]
            for name in ("warning_high", "action_high")
        )
        remark = date_of(read.days[place]) * bool(read.days[place] != day) if found else "no reading"
        return Pipe(
            key, placed.name, float(self.layout.offsets[at]), facts.get("top", np.nan), facts.get("tip", np.nan),
            level, found and bool(np.isnan(level)), remark, State(states[at]), *limits,
        )  # fmt: skip

    def _line(self, pipes: Sequence[Pipe]) -> list[list[int]]:
        left_out = {name.casefold() for name in self.section.off_the_line}
        own = [at for at, pipe in enumerate(pipes) if pipe.name.casefold() not in left_out]
        columns = (np.array([getattr(pipes[at], name) for at in own]) for name in ("offset", "tip", "level", "is_dry"))
        return [[own[at] for at in run] for run in phreatic_line(*columns)]

    def _against_design(self, figure: SectionFigure, points: list[Pipe]) -> str:
        if not self.section.design:
            return ""
        offsets, levels = np.array(sorted(self.section.design)).T
        above = [
            (pipe.level - np.interp(pipe.offset, offsets, levels), pipe.name)
            for pipe in points
            if offsets[0] <= pipe.offset <= offsets[-1]
        ]
        if not above:
            return ""
        most, name = max(above)
        if most > 0:
            return f"It is {figure.told(most)} above the design line at {name}."
        return f"It is below the design line, by {figure.told(-most)} at the least ({name})."

    def _told(self, figure: SectionFigure, verb: str) -> SectionFigure:
        pipes, points = figure.pipes, [figure.pipes[at] for run in figure.line for at in run]
        levels = [f"{figure.told(pipe.level)} at {pipe.name} ({_where(pipe.offset)})" for pipe in points]
        others = [pipe.name for pipe in pipes if pipe not in points and not np.isnan(pipe.level)]
        dry, unread = (
            [pipe.name for pipe in pipes if np.isnan(pipe.level) and pipe.is_dry == wanted] for wanted in (True, False)
        )
        sentences = [
            f"The {self.line_name} {verb} at {words.listed(levels, _MOST_TOLD)}."
            if points
            else "No piezometer gives a level.",
            self._against_design(figure, points),
            "One piezometer is too few for a line." * (len(points) == 1),
            "The line is broken where no piezometer supports it." * (len(figure.line) > 1),
            f"Shown, but not on the line, being deeper or left out: {words.listed(others)}." * bool(others),
            f"Dry: {words.listed(dry)}." * bool(dry),
            f"No level: {words.listed(unread)}." * bool(unread),
            f"Not drawn, as the readings are not elevations: {words.listed(self.not_levels)}." * bool(self.not_levels),
        ]
        return replace(figure, caption=" ".join(filter(None, sentences)))

    def on(self, day: int, read: OnADay, states: np.ndarray) -> SectionFigure:
        pipes = [
            self._pipe(key, day, read, states) for key in self.piezometers if read.begun[self.readings.daily.place[key]]
        ]
        figure = SectionFigure(
            self.section, f"{self.section.title}, on {date_of(day)}", pipes, self._line(pipes), self.line_name,
            self._level(self.layout.pool, read), self._level(self.layout.tailwater, read), self._levels,
            self.unit, 1 / 0.3048 if self.unit == "ft" else 1.0, "",
        )  # fmt: skip
        return self._told(figure, "stands")

    def held(self, newest: SectionFigure, level: float, predictions: Mapping[int, Prediction]) -> SectionFigure:
        """With the newest readings' line for comparison."""
        pipes, beyond = [], False
        for pipe in newest.pipes:
            own, size = predictions[pipe.sensor], self._metres[pipe.sensor]
            is_dry, beyond = own.expected * size < pipe.tip, beyond or own.extrapolated
            remark = "cannot tell" if np.isnan(own.expected) else f"± {newest.told(own.band * size)}"
            level_then = np.nan if is_dry else own.expected * size
            pipes.append(
                replace(pipe, level=level_then, is_dry=is_dry, band=own.band * size, remark=remark, state=own.state)
            )
        pool = level * self._metres[self.layout.pool or 0]
        figure = replace(
            newest,
            title=f"{self.section.title}, with the pool held at {newest.told(pool)}",
            pipes=pipes,
            line=self._line(pipes),
            pool=pool,
            warning="Extrapolated beyond the pool levels at which these were read" * beyond,
            other=newest,
        )
        return self._told(figure, "would stand")
