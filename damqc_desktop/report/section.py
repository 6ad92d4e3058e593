"""Draws a section of the dam with its piezometers, on screen or on paper."""

import cmath
import re

import numpy as np

from damqc_desktop.model.figures import Trace
from damqc_desktop.model.site_figures import Pipe, SectionFigure
from damqc_desktop.model.states import State
from damqc_desktop.numerics.axes import number_ticks
from damqc_desktop.report.plan_symbols import shape_of
from damqc_desktop.report.plots import legend
from damqc_desktop.report.surface import Box, Ink, Surface
from damqc_desktop.report.text import shortened

_TEXT, _SMALL = 7.0, 6.3
_LEFT, _BELOW, _TITLE, _NAMES = 38, 22, 14, 28
_MOST_EXAGGERATED = 10.0, 3.0  # without an outline of the dam, and with one
_MATERIALS = {"concrete": "concrete|masonry|rcc", "core": "core|clay|cut.?off", "drain": "drain|filter|toe"}
_LINE, _WATER = Ink("denoised", 1.5), Ink("load", 0.8)


def _material(zone: str) -> str:
    return next((name for name, words in _MATERIALS.items() if re.search(words, zone, re.I)), "fill")


def _apart(wanted: np.ndarray, room: float, low: float, high: float) -> np.ndarray:
    """As near to these rising places as they can be while `room` apart."""
    steps = room * np.arange(len(wanted))
    pushed = np.maximum.accumulate(wanted - steps) + np.minimum.accumulate((wanted - steps)[::-1])[::-1]
    return (pushed / 2).clip(low, max(high - room * (len(wanted) - 1), low)) + steps


class SectionPainter:
    def __init__(self, figure: SectionFigure) -> None:
        self.figure, section = figure, figure.section
        self._solid = np.array(
            [*section.ground, *(point for _, outline in section.zones for point in outline)]
        ).reshape(-1, 2)
        self.spots: list[tuple[complex, Pipe]] = []  # as last drawn

    def _fit(self, frame: Box) -> None:
        figure, pipes = self.figure, self.figure.pipes
        drawn = np.concatenate([self._solid, np.reshape(figure.section.design, (-1, 2))])
        x = np.array([*drawn[:, 0], *(each.offset for each in pipes), 0])
        levels = ((each.top, each.tip, each.warning, each.action, each.level + each.band, each.level) for each in pipes)
        y = np.array([*drawn[:, 1], *(level for own in levels for level in own), *figure.levels, figure.pool])
        y = y[np.isfinite(y)] if np.isfinite(y).any() else np.zeros(1)
        across, up = max(np.ptp(x), 10), max(np.ptp(y), 2)
        left, right = (x.min(), x.max()) if len(self._solid) else (x.min() - across / 2.5, x.max() + across / 6)
        low, high = y.min() - up / 10, y.max() + up / 12
        self._across, upright = frame.width / max(right - left, 1), frame.height / (high - low)
        self._stretch = float(
            np.clip(np.floor(2 * upright / self._across) / 2, 1, _MOST_EXAGGERATED[bool(len(self._solid))])
        )
        self._across = min(self._across, upright)
        self._frame, self._middle = frame, complex(left + right, low + high) / 2
        self._edges = self._middle.real + np.array([-0.5, 0.5]) * frame.width / self._across

    def _at(self, offsets: object, levels: object) -> np.ndarray:
        x, y = np.asarray(offsets, float) - self._middle.real, np.asarray(levels, float) - self._middle.imag
        return self._frame.middle + self._across * (x + 1j * self._stretch * y)

    def _water(self, surface: Surface, name: str, level: float, edge: float, dam: float) -> None:
        if np.isnan(level):
            return
        ends = self._at([edge, dam], [level, level])
        floor = self._frame.y if len(self._solid) else ends[0].imag - 12
        surface.line(ends.real[[0, 1, 1, 0]], [ends[0].imag, ends[0].imag, floor, floor], Ink("water", fill=1))
        surface.strokes(ends[None], _WATER)
        inwards = np.sign(dam - edge)
        surface.strokes(ends[0] + inwards * 9 + np.array([[0, -3 + 5j, 3 + 5j]]), Ink("load", fill=1))
        surface.text(
            ends[0].real + inwards * 15,
            ends[0].imag + 2,
            f"{name} {self.figure.told(level)}",
            _TEXT,
            "denoised",
            inwards < 0,
        )

    def _dam(self, surface: Surface) -> None:
        figure, section, (left, right) = self.figure, self.figure.section, self._edges
        offsets = [each.offset for each in figure.pipes] or [0.0]
        heel, toe = (min(offsets) + left / 8 - min(offsets) / 8, max(offsets) + (right - max(offsets)) / 4)
        if len(self._solid):
            heel = toe = float(self._solid[self._solid[:, 1] == self._solid[:, 1].max(), 0].mean())
        self._water(surface, "Pool", figure.pool, left, heel)
        self._water(surface, "Tailwater", figure.tailwater, right, toe)
        ground = sorted(section.ground, key=lambda point: point[0]) or [
            (0.0, y) for y in np.sort(self._solid[:, 1])[:1]
        ]
        if ground:
            line = self._at(*np.array([(left, ground[0][1]), *ground, (right, ground[-1][1])]).T)
            surface.strokes(np.append(line, line[[-1, 0]].real + 1j * self._frame.y)[None], Ink("ground", fill=1))
            surface.strokes(line[None], Ink("faint", 0.6))
        for name, outline in section.zones:
            points = self._at(*np.array([*outline, outline[0]]).T)
            surface.strokes(points[None], Ink(_material(name), fill=1))
            surface.strokes(points[None], Ink("faint", 0.6))
        for name, outline in section.zones:
            corner = min(self._at(*np.array(outline).T), key=lambda point: point.real + point.imag)
            surface.text(corner.real + 22 * (_material(name) == "fill") + 6, corner.imag + 3, name, _SMALL)
        if not len(self._solid) and len(
            tops := [(each.offset, each.top) for each in figure.pipes if not np.isnan(each.top)]
        ):
            surface.strokes(self._at(*np.array(tops).T)[None], Ink("site event", 0.6, True))

    def _lines(self, surface: Surface) -> None:
        figure = self.figure
        if figure.section.design:
            surface.strokes(self._at(*np.array(figure.section.design).T)[None], Ink("expected", 1, True))
        for own, ink in ((figure.other, Ink("noise", 1.1)), (figure, _LINE)):
            for run in own.line if own else ():
                if own and len(run) > 1:
                    surface.strokes(
                        self._at(*np.array([(own.pipes[at].offset, own.pipes[at].level) for at in run]).T)[None], ink
                    )

    def _pipes(self, surface: Surface) -> list[complex]:
        """Returns where each one's name points to."""
        pipes = self.figure.pipes
        offsets, *levels, band = (
            np.array(
                [(each.offset, each.top, each.tip, each.level, each.warning, each.action, each.band) for each in pipes]
            )
            .reshape(-1, 7)
            .T
        )
        top, tip, level, warning, action = (self._at(offsets, each) for each in levels)
        low, high = (self._at(offsets, levels[2] + sign * band) for sign in (-1, 1))
        cased = ~np.isnan(top)
        for corners, ink in (
            ([top, tip], Ink("faint", 2.6)),
            ([top, tip], Ink("paper", 1.6)),
            ([level[cased], tip[cased]], Ink("load", 1.6)),
            ([level[~cased], tip[~cased]], Ink("load", 0.7, True)),
            ([tip + each for each in (-1.8 - 2.5j, 1.8 - 2.5j, 1.8 + 2.5j, -1.8 + 2.5j)], Ink("ink", fill=1)),
            ([warning - 6, warning + 6], Ink("warning", 1.3)),
            ([action - 6, action + 6], Ink("action", 1.3)),
            ([low - 4, low + 4, high + 4, high - 4], Ink("denoised", fill=0.3)),
        ):
            points = np.column_stack(corners)
            surface.strokes(points[~np.isnan(points).any(1)], ink)
        on_line = np.isin(np.arange(len(pipes)), [at for run in self.figure.line for at in run])
        states = np.array([each.state for each in pipes])
        for state in set(states.tolist()):
            for shape, own in ((shape_of("Standpipe", 3.2), on_line), (shape_of("Piezometer", 2.7), ~on_line)):
                surface.symbols(
                    shape,
                    level[own & (states == state) & ~np.isnan(level)],
                    State(state).colour(surface.dark),
                    Ink("ink", 0.6),
                )
        self.spots += [
            (spot, pipe)
            for own in (top, level, tip)
            for spot, pipe in zip(own.tolist(), pipes, strict=True)
            if cmath.isfinite(spot)
        ]
        highest = np.fmax(np.fmax(levels[0], levels[2]), levels[1])
        return self._at(offsets, np.nan_to_num(highest, nan=self._middle.imag)).tolist()

    def _names(self, surface: Surface, heads: list[complex], box: Box) -> None:
        figure, frame = self.figure, self._frame
        texts = [
            (each.name, "dry" if each.is_dry else figure.told(each.level) * (not np.isnan(each.level)), each.remark)
            for each in figure.pipes
        ]
        room = min(max(surface.width(text, _TEXT) for own in texts for text in (*own, "0000-00-00")), 70) + 5
        urgent = sorted(range(len(heads)), key=lambda at: -figure.pipes[at].state)
        named = sorted(urgent[: max(int(box.width / room), 1)])
        places = _apart(np.array([heads[at].real for at in named]), room, box.x + room / 2, box.right - room / 2)
        for at, x in zip(named, places, strict=True):
            head, pipe = heads[at], figure.pipes[at]
            surface.line(
                [x, head.real, head.real],
                [frame.top + 1, max(frame.top - 12, head.imag + 4), head.imag + 4],
                Ink("noise", 0.35),
            )
            if pipe.state > State.REVIEWED:
                surface.rectangle(
                    Box(x - room / 2 + 1, frame.top + 1, room - 2, _NAMES - 2),
                    Ink(pipe.state.colour(surface.dark), fill=0.22),
                )
            for row, text in enumerate(texts[at]):
                shown = shortened(text, room - 3, _TEXT, surface.width)
                surface.text(
                    x,
                    frame.top + _NAMES - 9 - 8 * row,
                    shown,
                    _SMALL if row == 2 else _TEXT,
                    "faint" if row == 2 else "ink",
                    0.5,
                )
            self.spots.append((complex(x, frame.top + _NAMES / 2), pipe))

    def _axes(self, surface: Surface) -> None:
        frame, figure = self._frame, self.figure
        half = frame.height / 2 / self._across / self._stretch
        ends = (figure.per_metre * (self._middle.imag + sign * half) for sign in (-1, 1))
        for level, text in number_ticks(next(ends), next(ends), max(int(frame.height / 24), 3)):
            y = float(self._at(0, level / figure.per_metre).imag)
            surface.line([frame.x - 2, frame.x], [y, y], Ink("faint"))
            surface.text(frame.x - 4, y - 2.2, text, _SMALL, anchor=1)
        for offset, text in number_ticks(self._edges[0], self._edges[1], max(int(frame.width / 40), 3)):
            x = float(self._at(offset, 0).real)
            surface.line([x, x], [frame.y - 2, frame.y], Ink("faint"))
            surface.text(x, frame.y - 9, text, _SMALL, anchor=0.5)
        surface.rectangle(frame, Ink("rule"))
        label = f"Elevation ({figure.unit})"
        surface.label(
            frame.x - _LEFT + 8, frame.middle.imag - surface.width(label, _SMALL) / 2, label, _SMALL, "faint", True
        )
        stretched = f"; heights × {self._stretch:g}" * (self._stretch > 1)
        surface.text(frame.middle.real, frame.y - 18, f"Offset downstream (m){stretched}", _SMALL, anchor=0.5)

    def _keys(self) -> list[Trace]:
        figure, nothing = self.figure, np.empty(0)
        keys = (
            (f"{'Expected' if figure.other else 'Measured'} {figure.line_name}", "denoised", "line", True),
            ("Newest readings", "noise", "line", figure.other),
            ("Expected range", "denoised", "band", figure.other),
            ("Design line", "expected", "dashes", figure.section.design),
            ("Warning level", "warning", "line", any(not np.isnan(each.warning) for each in figure.pipes)),
            ("Action level", "action", "line", any(not np.isnan(each.action) for each in figure.pipes)),
            (
                "Tops of the casings",
                "site event",
                "dashes",
                not len(self._solid) and any(not np.isnan(each.top) for each in figure.pipes),
            ),
        )
        return [Trace(label, nothing, nothing, style, shape) for label, style, shape, shown in keys if shown]

    def draw(self, surface: Surface, box: Box) -> None:
        figure, self.spots = self.figure, []
        surface.text(box.x + 4, box.top - 10, shortened(figure.title, box.width - 8, 8, surface.width), 8, "ink")
        top = legend(surface, self._keys(), box.x + 4, box.right, box.top - _TITLE) - _NAMES * bool(figure.pipes)
        self._fit(Box(box.x + _LEFT, box.y + _BELOW, max(box.width - _LEFT - 6, 20), max(top - box.y - _BELOW, 20)))
        with surface.clipped(*self._frame):
            self._dam(surface)
            self._lines(surface)
            heads = self._pipes(surface)
            if figure.warning:
                band = Box(self._frame.x, self._frame.y, self._frame.width, 12)
                surface.rectangle(band, Ink("paper", fill=0.8))
                surface.text(band.middle.real, band.y + 3.5, figure.warning, _TEXT, "fail", 0.5)
        self._axes(surface)
        if heads:
            self._names(surface, heads, box)
