"""Draws one plot, for a page of the report or for a file of its own."""

from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.model.figures import STYLES, Panel, Trace
from damqc_desktop.numerics.axes import padded, right_ticks, x_ticks, y_ticks
from damqc_desktop.numerics.thinning import Line, distinct_points
from damqc_desktop.report.surface import Box, Ink, Surface
from damqc_desktop.report.text import wrap

_RIGHT_WIDTH = 42
_BESIDE_SHARE = 0.34
_LABEL, _TITLE, _LEGEND_ROW = 6.5, 7, 11
_GRID, _BAND_OPACITY = Ink("grid", 0.25), 0.22
# Each is a path about the origin, and whether it is filled.
_MARKERS = {
    "t": (((-2.6, 2.2), (2.6, 2.2), (0, -2.6)), True),
    "o": (((-1.5, 0), (-1, 1), (0, 1.5), (1, 1), (1.5, 0), (1, -1), (0, -1.5), (-1, -1)), True),
    "t1": (((-2.4, -1.8), (2.4, -1.8), (0, 2.6)), True),
    "d": (((-2.6, 0), (0, 3.2), (2.6, 0), (0, -3.2)), True),
    "s": (((-2.6, -2.6), (-2.6, 2.6), (2.6, 2.6), (2.6, -2.6), (-2.6, -2.6)), False),
    "x": (((-2.2, -2.2), (2.2, 2.2), (0, 0), (-2.2, 2.2), (2.2, -2.2)), False),
    "+": (((-2, 0), (2, 0), (0, 0), (0, 2), (0, -2)), False),
}


@dataclass(frozen=True)
class _Frame:
    x: float
    y: float
    width: float
    height: float
    box: tuple[float, float, float, float]  # left, right, bottom, top, in the data's units

    def across(self, x: np.ndarray) -> np.ndarray:
        return self.x + ((x - self.box[0]) / (self.box[1] - self.box[0])).clip(-50, 50) * self.width

    def up(self, y: np.ndarray) -> np.ndarray:
        return self.y + ((y - self.box[2]) / (self.box[3] - self.box[2])).clip(-50, 50) * self.height


def _markers(surface: Surface, style: str, x: np.ndarray, y: np.ndarray) -> None:
    corners, filled = _MARKERS[STYLES[style][2] if style in STYLES else "o"]
    shape = np.array(corners)
    joins = np.tile(np.arange(len(shape)) < len(shape) - 1, len(x))
    ink = Ink(style, 0.8, fill=filled)
    surface.path((x[:, None] + shape[:, 0]).ravel(), (y[:, None] + shape[:, 1]).ravel(), joins, ink)


def _draw_trace(surface: Surface, frame: _Frame, trace: Trace, lines: list[tuple[np.ndarray, ...]]) -> None:
    colour = trace.style
    if trace.shape == "points":
        rows = distinct_points(trace.x, trace.y, frame.box, (int(frame.width / 2), int(frame.height / 2)))
        if len(rows):
            y = frame.up(trace.y[rows]).clip(frame.y + 3, frame.y + frame.height - 3)
            _markers(surface, trace.style, frame.across(trace.x[rows]), y)
    elif trace.shape == "path":
        x, y = (each[~np.isnan(trace.x + trace.y)] for each in (trace.x, trace.y))
        surface.line(frame.across(x), frame.up(y), Ink(colour, 0.9))
    elif trace.shape == "marks":
        for x in frame.across(trace.x):
            surface.line([x, x], [frame.y, frame.y + frame.height], Ink(colour, 0.7, True))
    elif trace.shape == "band" and len(lines[0][0]):
        (x, low, joins), (_, high, _) = lines
        for rows in np.split(np.arange(len(x)), np.flatnonzero(~joins[:-1]) + 1):
            around = np.append(x[rows], x[rows[::-1]]), np.append(low[rows], high[rows[::-1]])
            surface.line(frame.across(around[0]), frame.up(around[1]), Ink(colour, fill=_BAND_OPACITY))
    elif len(lines[0][0]):
        (x, y, joins), dashed = lines[0], trace.shape == "dashes"
        surface.path(frame.across(x), frame.up(y), joins, Ink(colour, 0.8 if dashed else 0.5, dashed))
        if len(x) <= 40 and trace.style == "raw":
            _markers(surface, trace.style, frame.across(x), frame.up(y))


def legend(surface: Surface, traces: list[Trace], left: float, right: float, top: float) -> float:
    """Returns its bottom."""
    x = left
    for trace in {(each.label, each.style): each for each in traces}.values():
        needed = 20 + surface.width(trace.label, _LABEL)
        if x > left and x + needed > right:
            x, top = left, top - _LEGEND_ROW
        if trace.shape == "points":
            _markers(surface, trace.style, np.array([x + 6]), np.array([top - 6]))
        elif trace.shape == "band":
            surface.rectangle(Box(x, top - 9, 12, 6), Ink(trace.style, fill=_BAND_OPACITY))
        else:
            surface.line([x, x + 12], [top - 6] * 2, Ink(trace.style, 1, trace.shape not in ("line", "path")))
        surface.text(x + 14, top - 8.3, trace.label, _LABEL)
        x += needed
    return top - (_LEGEND_ROW + 1) * bool(traces)


def _texts(surface: Surface, frame: _Frame, trace: Trace) -> None:
    """A name that would run into the last is left out."""
    free, is_mark = -np.inf, trace.shape == "marks"
    for x, y, text in sorted(zip(frame.across(trace.x), frame.up(trace.y), trace.texts, strict=False)):
        width = surface.width(text, _LABEL)
        start = x + 3 if x + 3 + width < frame.x + frame.width else x - 3 - width
        if text and frame.x <= x <= frame.x + frame.width and start > free:
            top = frame.y + frame.height - 8
            surface.label(start, top if is_mark else min(y + 3, top), text, _LABEL, trace.style if is_mark else "ink")
            free = start + width


def _upright(surface: Surface, x: float, frame: _Frame, label: str) -> None:
    for number, text in enumerate(wrap(label, frame.height + 5, _LABEL, surface.width)[:2]):
        start = frame.y + (frame.height - surface.width(text, _LABEL)) / 2
        surface.label(x + 7.5 * number, start, text, _LABEL, "faint", upwards=True)


def _axes(surface: Surface, frame: _Frame, panel: Panel, show_x: bool, axis_width: float) -> None:
    x, y, right, top = frame.x, frame.y, frame.x + frame.width, frame.y + frame.height
    heights = min(frame.box[2:]), max(frame.box[2:]), max(int(frame.height / 20), 4)
    ticks, across = (
        y_ticks(panel, *heights),
        x_ticks(panel, *frame.box[:2], max(int(frame.width / 45), 4), frame.width / 3.7),
    )
    levels, places = (
        frame.up(np.array([tick[0] for tick in ticks])),
        frame.across(np.array([tick[0] for tick in across])),
    )
    surface.strokes(np.concatenate([1j * levels[:, None] + [x, right], places[:, None] + [1j * y, 1j * top]]), _GRID)
    # Long numbers, such as coordinates, take the room of the axis's name.
    is_crowded = any(surface.width(text, _LABEL) > axis_width - 11 for _, text in ticks[-1:]) and bool(panel.y_label)
    for level, (_, text) in zip(levels, ticks, strict=True):
        surface.text(x - 3, level - 2.2, text, _LABEL, anchor=1)
    for place, (_, text) in zip(places, across if show_x else (), strict=False):
        if place + surface.width(text, _LABEL) / 2 < right + 10:
            surface.text(place, y - 9, text, _LABEL, anchor=0.5)
    surface.rectangle(Box(x, y, frame.width, frame.height), Ink("rule", 0.25))
    if is_crowded:
        surface.text(x + 3, top - 8, panel.y_label, _LABEL)
    else:
        _upright(surface, x - axis_width + 5, frame, panel.y_label)
    if panel.right:
        for value, text in right_ticks(panel, *heights):
            surface.text(right + 3, float(frame.up(np.array(value))) - 2.2, text, _LABEL)
        _upright(surface, right + _RIGHT_WIDTH - 8, frame, panel.right.label)
    if panel.x_label:
        surface.text((x + right) / 2, y - 18, panel.x_label, _LABEL, anchor=0.5)


@dataclass(frozen=True)
class Column:
    """Where the plots of a figure go, and the times that they share, in seconds."""

    left: float
    width: float
    span: tuple[float, float]
    has_side: bool = False  # some have a small plot beside them, so all leave it room
    axis_width: float = 54
    floor: float | None = None  # where the plots end, in place of a height

    def draw(self, surface: Surface, panel: Panel, top: float, height: float, show_x: bool = True) -> float:
        """Returns its bottom."""
        width = self.width * (1 - _BESIDE_SHARE * (self.has_side and not panel.x_label))
        for line in wrap(panel.title, self.width, _TITLE, surface.width) if panel.title else ():
            top -= 1.6 * _TITLE
            surface.label(
                self.left + self.axis_width * (self.floor is not None), top + 0.5 * _TITLE, line, _TITLE, "faint"
            )
        bottom = self._plot(surface, panel, top, width, height, show_x)
        if panel.beside:
            side = Column(self.left + width + 8, self.width - width - 8, self.span, floor=self.floor and self.floor + 9)
            bottom = min(bottom, side._plot(surface, panel.beside, top, side.width, height, True))
        return bottom

    def fill(self, surface: Surface, panel: Panel, top: float, bottom: float) -> None:
        """With its title, legend and axes, it takes up just that height."""
        replace(self, floor=bottom + (21 if panel.x_label else 12)).draw(surface, panel, top - 1, 0)

    def _plot(self, surface: Surface, panel: Panel, top: float, width: float, height: float, show_x: bool) -> float:
        (left, right), width = self.span, width - self.axis_width - _RIGHT_WIDTH * bool(panel.right)
        if panel.x_label:
            every_x = np.concatenate([np.zeros(0), *(trace.x for trace in panel.traces)])
            left, right = padded(*_ends(every_x), 0.03)
        thinned, shown, heights = [], [], [np.empty(0)]
        for trace in panel.traces:
            curves = [] if trace.shape in ("points", "marks", "path") else [trace.y, trace.upper]
            columns = int(width) * surface.fineness
            thinned.append(
                [Line(trace.x, y, trace.breaks).thinned(left, right, columns) for y in curves if y is not None]
            )
            pairs = [(x, y) for x, y, _ in thinned[-1]] or [(trace.x, trace.y)]
            inside = [y[((x >= left) & (x <= right)) | (trace.shape == "dashes")] for x, y in pairs]
            shown += [trace] if trace.label and len(inside[0]) else []
            heights += inside if trace.shape != "marks" and trace.style != "fail" else []
        low, high = padded(*_ends(np.concatenate(heights)), 0.07)
        x = self.left + self.axis_width
        top = legend(surface, shown, x, x + width, top)
        height = height if self.floor is None else max(top - self.floor, 10)
        frame = _Frame(
            x, top - height, width, height, (left, right, *((high, low) if panel.downwards else (low, high)))
        )
        _axes(surface, frame, panel, show_x or bool(panel.x_label), self.axis_width)
        with surface.clipped(frame.x, frame.y, width, height):
            for trace, lines in zip(panel.traces, thinned, strict=True):
                _draw_trace(surface, frame, trace, list(lines))
                if trace.texts:
                    _texts(surface, frame, trace)
        return frame.y - (24 if panel.x_label else 16 if show_x else 5)


def _ends(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if len(known) else (0, 0)
