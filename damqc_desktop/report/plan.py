"""Draws a site's plan, on screen or on paper."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.site_figures import Plan, PlanBase
from damqc_desktop.model.states import State
from damqc_desktop.numerics import polyline
from damqc_desktop.numerics.axes import round_below
from damqc_desktop.report.plan_symbols import LABEL_HEIGHT, Spread, shape_of, spread
from damqc_desktop.report.surface import Box, Ink, Surface
from damqc_desktop.report.text import shortened

_TEXT, _SMALL = 7.0, 6.3
_LEGEND_ROW, _TRAY_ROW, _TRAY_ROWS = 12, 14, 2
_ARROW = 34.0  # points, for the largest displacement at any date
_OUTLINE, _ARROW_INK = Ink("ink", 0.6), Ink("ink", 0.9)
_BEHIND_TEXT = Ink("paper", fill=0.75)
_MANY = 200  # instruments, from which the symbols are smaller
NOT_PLACED = "Not placed:"


class View(NamedTuple):
    middle: complex  # metres
    scale: float  # points to the metre


def whole_view(base: PlanBase, field: Box) -> View:
    points = [base.xy[~np.isnan(base.xy)], [end for _, *ends in base.sections for end in ends]]
    if base.drawing:
        (_, _, (width, height)), corner, step = base.drawing
        points.append(corner + step * np.array([0, width, -1j * height, width - 1j * height]))
    elif base.axis is not None:
        points.append(base.axis)
    known = np.concatenate(points) if any(map(len, points)) else np.array([0j])
    low, high = complex(known.real.min(), known.imag.min()), complex(known.real.max(), known.imag.max())
    margin, size = 2 if base.drawing else 56, high - low
    scale = min(
        max(field.width - margin, 20) / max(size.real, 1), max(field.height - 1.5 * margin, 20) / max(size.imag, 1)
    )
    return View((low + high) / 2, scale)


class PlanPainter:
    """Keeps what it has worked out for one scale, so that panning and a change of date are quick."""

    def __init__(self, base: PlanBase) -> None:
        self.base, self.radius = base, 4.2 if len(base.names) < _MANY else 3.2
        self.unplaced = np.flatnonzero(np.isnan(base.xy))
        self._sorts = {name: np.array([each == name for each in base.symbols]) for name in dict.fromkeys(base.symbols)}
        self._names = [name if len(name) < 26 else f"{name[:24]}…" for name in base.names]
        self._widths: list[float] = []
        self._spread: tuple[float, Spread] | None = None
        self._millimetres = round_below(base.longest_arrow) if base.longest_arrow else 0.0
        # As last drawn, for whoever must know what lies under a pointer.
        self.spots, self.field, self.view = base.xy, Box(0, 0, 1, 1), View(0j, 1.0)

    def to_points(self, metres: np.ndarray) -> np.ndarray:
        return self.field.middle + (metres - self.view.middle) * self.view.scale

    def to_metres(self, point: complex) -> complex:
        return self.view.middle + (point - self.field.middle) / self.view.scale

    def _axis(self, surface: Surface) -> None:
        base, line = self.base, self.base.axis
        if line is None:
            return
        points, length = self.to_points(line), polyline.distances(line)[-1]
        if not base.drawing and base.has_pool:
            # The reservoir's side, fading away from the dam.
            for depth in range(1, 7):
                far = self.to_points(
                    polyline.point_at(line, polyline.distances(line), -base.side * 14 * depth / self.view.scale)
                )
                surface.strokes(np.append(points, far[::-1])[None], Ink("water", fill=0.24))
        surface.strokes(points[None], Ink("faint", 0.7, bool(base.drawing)))
        reach = np.hypot(self.field.width, self.field.height) / self.view.scale / 2
        nearest = polyline.along_and_right(line, np.array([self.view.middle]))[0][0] + base.start
        step = round_below(110 / self.view.scale)
        low, high = max(nearest - 2 * reach, base.start), min(nearest + 2 * reach, base.start + length)
        chainages = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
        ticks, upstream = self.to_points(polyline.point_at(line, chainages - base.start, 0.0)), 1j * base.side
        ways = upstream * polyline.heading(line, chainages - base.start)
        surface.strokes(np.column_stack([ticks - 2 * ways, ticks + 3 * ways]), Ink("faint", 0.6))
        for chainage, at in zip(chainages, ticks + (20 if not base.drawing else 16) * ways, strict=True):
            if not any(abs(each.chainage - chainage) * self.view.scale < 16 for each, *_ in base.sections):
                surface.text(at.real, at.imag - 2, f"{chainage:g}", _SMALL, anchor=0.5)
        if not base.drawing and base.has_pool:
            for text, side in (("Upstream", 1), ("Downstream", -1)):
                y = self.field.middle.imag + side * base.side * (self.field.height / 2 - 10) - 2
                surface.text(self.field.right - 36, y, text, _TEXT, anchor=1)

    def section_ends(self) -> np.ndarray:
        """A row for each section: its upstream end, where its name is, and its other end."""
        ends = self.to_points(np.array([each[1:] for each in self.base.sections], complex).reshape(-1, 2))
        way = np.diff(ends) / np.abs(np.diff(ends))
        return ends + way * [-14, 10]

    def _sections(self, surface: Surface) -> None:
        ends, free = self.section_ends(), -np.inf
        for (section, *_), (head, tail) in zip(self.base.sections, ends, strict=True):
            text = f"Section {section.chainage:g}"
            if (
                self.field.x < head.real < self.field.right
                and head.real - (half := surface.width(text, _SMALL) / 2 + 3) > free
            ):
                box, free = Box(head.real - half, head.imag - 5, 2 * half, 10), head.real + half
                surface.strokes(np.array([[head, tail]]), Ink("denoised", 0.5, True))
                surface.rectangle(box, Ink("paper", fill=1))
                surface.rectangle(box, Ink("denoised", 0.5))
                surface.text(head.real, head.imag - 2.2, text, _SMALL, "denoised", 0.5)

    def _arrows(self, surface: Surface, starts: np.ndarray, millimetres: np.ndarray) -> None:
        lengths = millimetres * _ARROW / (self.base.longest_arrow or 1)
        shown = np.abs(np.nan_to_num(lengths)) > self.radius
        tips, ways = (starts + lengths)[shown], lengths[shown] / np.abs(lengths[shown])
        surface.strokes(np.column_stack([starts[shown], tips - 2 * ways]), _ARROW_INK)
        surface.strokes(tips[:, None] + ways[:, None] * [0, -4.5 + 1.9j, -4.5 - 1.9j], Ink("ink", fill=1))

    def _instruments(
        self, surface: Surface, plan: Plan, shown: np.ndarray, labels: np.ndarray, lit: Collection[int]
    ) -> None:
        rings = self.spots[[at for at in lit if shown[at]]]
        surface.strokes(rings[:, None] + shape_of("Standpipe", 2.6 * self.radius), Ink("suspect", fill=0.35))
        self._arrows(surface, self.spots[shown], plan.arrows[shown])
        named = np.flatnonzero(shown & ~np.isnan(labels))
        for at, start in zip(named.tolist(), labels[named].tolist(), strict=True) if self.base.drawing else ():
            surface.rectangle(Box(start.real - 1, start.imag - 1.6, self._widths[at] + 2, LABEL_HEIGHT), _BEHIND_TEXT)
        for at, start, state in zip(named.tolist(), labels[named].tolist(), plan.states[named].tolist(), strict=True):
            surface.label(start.real, start.imag, self._names[at], _TEXT, "ink" if state > State.REVIEWED else "faint")
        for state in map(State, np.unique(plan.states[shown]).tolist()):
            for sort, own in self._sorts.items():
                if (chosen := shown & own & (plan.states == state)).any():
                    # What needs attention is larger too, for those who cannot tell the colours apart.
                    shape = shape_of(sort, self.radius * (1.2 if state >= State.MOVEMENT else 0.9))
                    surface.symbols(shape, self.spots[chosen], state.colour(surface.dark), _OUTLINE)

    def _field(self, surface: Surface, plan: Plan, lit: Collection[int]) -> None:
        base, true = self.base, self.to_points(self.base.xy)
        if not self._spread or self._spread[0] != self.view.scale:
            self._spread = self.view.scale, spread(base.xy * self.view.scale, self._widths, plan.states, self.radius)
        nudges, labels = self._spread[1]
        self.spots = np.where(self.field.holds(true + nudges, 4), true + nudges, np.nan)
        if base.drawing:
            picture, corner, step = base.drawing
            surface.picture(picture, complex(self.to_points(np.array(corner))), step * self.view.scale)
        self._axis(surface)
        self._sections(surface)
        shown = ~np.isnan(self.spots)
        if (moved := shown & (nudges != 0)).sum() < _MANY:
            surface.strokes(np.column_stack([true[moved], self.spots[moved]]), Ink("faint", 0.4))
        self._instruments(surface, plan, shown, true + labels, lit)

    def _tray_places(self, surface: Surface, plan: Plan, box: Box) -> tuple[np.ndarray, int]:
        """From the tray's top left corner, NaN for those that do not fit; and its rows."""
        places, first = np.full(len(self._names), np.nan, complex), surface.width(NOT_PLACED, _TEXT) + 14
        x, row = first, 0
        for at in (
            self.unplaced[np.argsort(plan.states[self.unplaced] < State.FAULT, kind="stable")]
            if len(self.unplaced) > 20
            else self.unplaced
        ):
            if x + self._widths[at] > box.width - 50:
                x, row = first, row + 1
            if row == _TRAY_ROWS:
                break
            places[at], x = complex(x, -(row + 0.5) * _TRAY_ROW - 2), x + self._widths[at] + 22
        return places, min(row + 1, _TRAY_ROWS) * bool(len(self.unplaced))

    def _tray(self, surface: Surface, plan: Plan, box: Box, places: np.ndarray, lit: Collection[int]) -> None:
        surface.rectangle(box, Ink("grid", fill=0.5))
        surface.text(box.x + 4, box.top - 11.5, NOT_PLACED, _TEXT)
        shown = ~np.isnan(places)
        self.spots = np.where(shown, places + complex(box.x, box.top), self.spots)
        self._instruments(surface, plan, shown, self.spots + 7.5 - 2.5j, lit)
        if more := len(self.unplaced) - int(shown.sum()):
            surface.text(box.right - 4, box.y + 6, f"and {more:,} more", _TEXT, anchor=1)

    def _legend(self, surface: Surface, plan: Plan, box: Box) -> None:
        states = [State(each) for each in np.unique(plan.states)[::-1]]
        rows = (
            [(sort, sort, "paper") for sort in self._sorts],
            [(each.label.capitalize(), "Standpipe", each.colour(surface.dark)) for each in states],
        )
        for row, entries in enumerate(rows):
            x, y = box.x + 6, box.y + (1.4 - row) * _LEGEND_ROW
            for text, sort, colour in entries:
                if x + 6 + surface.width(text, _SMALL) < box.right:
                    surface.symbols(shape_of(sort, 3), np.array([complex(x, y)]), colour, _OUTLINE)
                    surface.text(x + 6, y - 2.2, text, _SMALL)
                    x += surface.width(text, _SMALL) + 17

    def _scales(self, surface: Surface, title: str) -> None:
        field, metres = self.field, round_below(70 / self.view.scale)
        bars = [(f"{metres:g} m", metres * self.view.scale)]
        bars += (
            [(f"{self._millimetres:g} mm moved", self._millimetres * _ARROW / self.base.longest_arrow)]
            if self._millimetres
            else []
        )
        x, y = field.x + 7, field.y + 6
        for number, (text, length) in enumerate(bars):
            room = length + surface.width(text, _SMALL) + 12
            surface.rectangle(Box(x - 4, y - 5, room, 11), _BEHIND_TEXT)
            if number:
                self._arrows(surface, np.array([complex(x, y)]), np.array([self._millimetres + 0j]))
            else:
                surface.line([x, x, x + length, x + length], [y + 3, y, y, y + 3], _OUTLINE)
            surface.text(x + length + 4, y - 2, text, _SMALL)
            x += room
        title = shortened(title, field.width - 40, 8, surface.width)
        surface.rectangle(Box(field.x, field.top - 15, surface.width(title, 8) + 10, 15), _BEHIND_TEXT)
        surface.text(field.x + 5, field.top - 11, title, 8, "ink")
        if north := self.base.north:
            middle = complex(field.right - 18, field.top - 20)
            surface.strokes(middle + north * np.array([[8, -6 + 4j, -3, -6 - 4j]]), Ink("faint", fill=1))
            surface.text((middle + 13 * north).real, (middle + 13 * north).imag - 2.3, "N", _SMALL, anchor=0.5)

    def draw(self, surface: Surface, box: Box, plan: Plan, view: View | None = None, lit: Collection[int] = ()) -> None:
        """With no `view`, the whole site."""
        self._widths = self._widths or [surface.width(name, _TEXT) for name in self._names]
        places, rows = self._tray_places(surface, plan, box)
        has_arrows = bool(self._millimetres) and not np.isnan(plan.arrows[self.unplaced]).all()
        legend, tray = 2 * _LEGEND_ROW + 2, (rows * _TRAY_ROW + 4 + (_ARROW - 8) * has_arrows) * bool(rows)
        self.field = Box(box.x, box.y + legend + tray, box.width, max(box.height - legend - tray, 10))
        self.view = view or whole_view(self.base, self.field)
        with surface.clipped(*self.field):
            self._field(surface, plan, lit)
            self._scales(surface, plan.title)
        if rows:
            self._tray(surface, plan, Box(box.x, box.y + legend, box.width, tray), places, lit)
        surface.line([box.x, box.right], [box.y + legend] * 2, Ink("rule"))
        self._legend(surface, plan, box)
