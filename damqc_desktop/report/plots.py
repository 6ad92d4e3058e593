"""Draws figure data on a PDF page, as vectors."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.figures import STYLES, Panel, Trace, style_colour
from damqc_desktop.model.times import Period, to_seconds
from damqc_desktop.numerics.axes import number_ticks, padded, time_ticks
from damqc_desktop.numerics.thinning import Line, distinct_points
from damqc_desktop.report.pages import FAINT, RULE, Pages, shortened, text_width

_AXIS_WIDTH = 58
_SCALE = 10  # path coordinates are whole tenths of a point, which keeps the file small
_LABEL = 6.5
# Each is a path about the origin, with the way that it is painted.
_MARKERS = {
    "t": (((-2.6, 2.2), (2.6, 2.2), (0, -2.6)), "f"),
    "o": (((-1.5, 0), (-1, 1), (0, 1.5), (1, 1), (1.5, 0), (1, -1), (0, -1.5), (-1, -1)), "f"),
    "t1": (((-2.4, -1.8), (2.4, -1.8), (0, 2.6)), "f"),
    "d": (((-2.6, 0), (0, 3.2), (2.6, 0), (0, -3.2)), "f"),
    "s": (((-2.6, -2.6), (-2.6, 2.6), (2.6, 2.6), (2.6, -2.6), (-2.6, -2.6)), "S"),
    "x": (((-2.2, -2.2), (2.2, 2.2), (0, 0), (-2.2, 2.2), (2.2, -2.2)), "S"),
    "+": (((-2, 0), (2, 0), (0, 0), (0, 2), (0, -2)), "S"),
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


def _path(x: np.ndarray, y: np.ndarray, joins: np.ndarray) -> str:
    """A point that joins nothing gets a stroke of no length, which round caps draw as a dot."""
    verbs = np.where(np.append(False, joins[:-1]), "l", "m").tolist()
    xs, ys = (np.round(values * _SCALE).astype(int).tolist() for values in (x, y))
    for lone in np.flatnonzero(~joins & ~np.append(False, joins[:-1])):
        verbs[lone] = f"m {xs[lone]} {ys[lone]} l"
    return " ".join(map("{} {} {}".format, xs, ys, verbs))


def _paint(
    pages: Pages, style: str, path: str, verb: str, width: float = 0.5, dashed: bool = False, alpha: float = 1
) -> None:
    canvas = pages.canvas
    canvas.saveState()
    canvas.setStrokeColor(style_colour(style))
    canvas.setFillColor(style_colour(style), alpha if alpha < 1 else None)
    canvas.addLiteral(
        f"{1 / _SCALE} 0 0 {1 / _SCALE} 0 0 cm 1 J 1 j {width * _SCALE:g} w {'[30 25] 0 d' * dashed} {path} {verb}"
    )
    canvas.restoreState()


def _markers(pages: Pages, style: str, x: np.ndarray, y: np.ndarray) -> None:
    corners, verb = _MARKERS[STYLES[style][2] if style in STYLES else "o"]
    shape = np.array(corners)
    joins = np.tile(np.arange(len(shape)) < len(shape) - 1, len(x))
    _paint(
        pages, style, _path((x[:, None] + shape[:, 0]).ravel(), (y[:, None] + shape[:, 1]).ravel(), joins), verb, 0.8
    )


def _draw_trace(
    pages: Pages, frame: _Frame, trace: Trace, lines: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
) -> None:
    if trace.shape == "points":
        rows = distinct_points(trace.x, trace.y, frame.box, (int(frame.width / 2), int(frame.height / 2)))
        if len(rows):
            _markers(
                pages,
                trace.style,
                frame.across(trace.x[rows]),
                frame.up(trace.y[rows]).clip(frame.y + 3, frame.y + frame.height - 3),
            )
    elif trace.shape == "path":
        x, y = (each[~np.isnan(trace.x)] for each in (trace.x, trace.y))
        _paint(pages, trace.style, _path(frame.across(x), frame.up(y), np.ones(len(x), bool)), "S", 0.9)
    elif trace.shape == "marks":
        ends = np.tile([frame.y, frame.y + frame.height], len(trace.x))
        _paint(
            pages,
            trace.style,
            _path(np.repeat(frame.across(trace.x), 2), ends, np.tile([True, False], len(trace.x))),
            "S",
            0.7,
            True,
        )
    elif trace.shape == "band" and len(lines[0][0]):
        (x, low, joins), (_, high, _) = lines
        parts = []
        for rows in np.split(np.arange(len(x)), np.flatnonzero(~joins[:-1]) + 1):
            around = np.append(x[rows], x[rows[::-1]]), np.append(low[rows], high[rows[::-1]])
            parts.append(_path(frame.across(around[0]), frame.up(around[1]), np.ones(2 * len(rows), bool)) + " h")
        _paint(pages, trace.style, " ".join(parts), "f", alpha=0.22)
    elif len(lines[0][0]):
        x, y, joins = lines[0]
        _paint(
            pages,
            trace.style,
            _path(frame.across(x), frame.up(y), joins),
            "S",
            0.8 if trace.shape == "dashes" else 0.5,
            trace.shape == "dashes",
        )
        if len(x) <= 40 and trace.style == "raw":
            _markers(pages, trace.style, frame.across(x), frame.up(y))


def _legend(pages: Pages, traces: list[Trace]) -> None:
    x = pages.left + _AXIS_WIDTH
    for trace in traces:
        ends, level = np.array([x, x + 12.0]), np.full(2, pages.y - 6)
        if trace.shape == "points":
            _markers(pages, trace.style, ends[:1] + 6, level[:1])
        elif trace.shape == "band":
            _paint(pages, trace.style, f"{x * _SCALE:.0f} {(pages.y - 9) * _SCALE:.0f} 120 60 re", "f", alpha=0.22)
        else:
            _paint(
                pages,
                trace.style,
                _path(ends, level, np.array([True, False])),
                "S",
                1,
                trace.shape not in ("line", "path"),
            )
        pages.text(x + 14, pages.y - 8.3, trace.label, _LABEL, FAINT)
        x += 20 + int(text_width(trace.label, _LABEL))
    pages.y -= 12


def draw_panel(pages: Pages, panel: Panel, period: Period, height: float, show_x: bool = True) -> None:
    if panel.x_label:
        left, right = padded(
            min(np.nanmin(trace.x) for trace in panel.traces), max(np.nanmax(trace.x) for trace in panel.traces), 0.01
        )
    else:
        left, right = float(to_seconds(period.start)), float(to_seconds(period.end))
        left, right = (
            (left - (right - left) / 100, right + (right - left) / 100) if right > left else (left - 3600, right + 3600)
        )
    width = pages.width - _AXIS_WIDTH
    thinned, shown, heights = [], [], [np.empty(0)]
    for trace in panel.traces:
        curves = (
            []
            if trace.shape in ("points", "marks", "path")
            else [trace.y]
            if trace.upper is None
            else [trace.y, trace.upper]
        )
        thinned.append([Line(trace.x, y, trace.breaks).thinned(left, right, int(width)) for y in curves])
        pairs = [(x, y) for x, y, _ in thinned[-1]] or [(trace.x, trace.y)]
        inside = [y[((x >= left) & (x <= right)) | (trace.shape == "dashes")] for x, y in pairs]
        shown += [trace] if trace.label and len(inside[0]) else []
        heights += inside if trace.shape != "marks" and trace.style != "fail" else []
    known = np.concatenate(heights)
    known = known[np.isfinite(known)] if np.isfinite(known).any() else np.zeros(1)
    bottom, top = padded(float(known.min()), float(known.max()), 0.07)

    pages.need(height + 45)
    if panel.title:
        pages.paragraph(panel.title, 8, FAINT, 1)
    if shown:
        _legend(pages, shown)
    frame = _Frame(
        pages.left + _AXIS_WIDTH,
        pages.y - height,
        width,
        height,
        (left, right, *((top, bottom) if panel.downwards else (bottom, top))),
    )
    canvas = pages.canvas
    canvas.setLineWidth(0.25)
    canvas.setStrokeColor("#e3e8ed")
    for value, label in number_ticks(bottom, top, max(int(height / 20), 4)):
        y = float(frame.up(np.array(value)))
        canvas.line(frame.x, y, frame.x + width, y)
        pages.text(frame.x - 3, y - 2.2, label, _LABEL, FAINT, "right")
    for value, label in (number_ticks if panel.x_label else time_ticks)(left, right, 7):
        x = float(frame.across(np.array(value)))
        canvas.line(x, frame.y, x, frame.y + height)
        if show_x and x < frame.x + width - 8:
            pages.text(x, frame.y - 9, label, _LABEL, FAINT, "centre")
    canvas.setStrokeColor(RULE)
    canvas.rect(frame.x, frame.y, width, height)
    canvas.saveState()
    canvas.rotate(90)
    pages.text(
        frame.y + height / 2, -pages.left - 5, shortened(panel.y_label, height + 5, _LABEL), _LABEL, FAINT, "centre"
    )
    canvas.restoreState()
    canvas.saveState()
    canvas.addLiteral(f"{frame.x:.1f} {frame.y:.1f} {width:.1f} {height:.1f} re W n")
    for trace, lines in zip(panel.traces, thinned, strict=True):
        _draw_trace(pages, frame, trace, lines)
    canvas.restoreState()
    if panel.x_label:
        pages.text(frame.x + width / 2, frame.y - 18, panel.x_label, _LABEL, FAINT, "centre")
    pages.y = frame.y - (24 if panel.x_label else 16 if show_x else 5)
