"""One plot of a figure. It draws only what its pixels can show, so any length of record pans smoothly."""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainterPath
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QGraphicsSimpleTextItem

from damqc_desktop.gui import theme
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model.figures import STYLES, Panel, Trace, style_colour
from damqc_desktop.numerics.axes import padded, right_ticks, x_ticks, y_ticks
from damqc_desktop.numerics.thinning import Line, distinct_points
from damqc_desktop.report.text import spelt_out

_DOTS_BELOW = 150  # readings in view
_MOST_TEXTS = 60


class Canvas(pg.ViewBox):
    """Dragging pans. With Shift it selects a box, and with Ctrl a span of time."""

    selected = Signal(float, float, float, float)
    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.mode = ""  # pan, box or range, on a plot where readings can be selected
        self.own_height = False  # the user has set the vertical range

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            point = self.mapSceneToView(event.scenePos())
            event.accept()
            self.clicked.emit(point.x(), point.y())

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        self.own_height |= axis == 1
        super().wheelEvent(event, axis or 0)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        keys = {Qt.KeyboardModifier.ShiftModifier: "box", Qt.KeyboardModifier.ControlModifier: "range"}
        mode = keys.get(event.modifiers(), self.mode) if self.mode and axis is None else "pan"
        if mode == "pan" or event.button() != Qt.MouseButton.LeftButton:
            self.own_height |= axis == 1
            return super().mouseDragEvent(event, axis if self.own_height else 0)
        event.accept()
        first, last = pg.Point(event.buttonDownPos()), pg.Point(event.pos())
        if mode == "range":
            first.setY(0)
            last.setY(self.height())
        self.updateScaleBox(first, last)
        if event.isFinish():
            self.rbScaleBox.hide()
            box: QRectF = QRectF(self.mapToView(first), self.mapToView(last)).normalized()
            self.selected.emit(
                box.left(), box.right(), *((box.top(), box.bottom()) if mode == "box" else (-np.inf, np.inf))
            )
        return None


class _Points(pg.ScatterPlotItem):
    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()  # the canvas beneath works out which reading was meant


class _Title(pg.LabelItem):
    def updateMin(self) -> None:
        """A long title must not widen its plot beyond the window."""

    def sizeHint(self, which: Qt.SizeHint, constraint: QSizeF) -> QSizeF:
        return QSizeF(-1, -1) if which == Qt.SizeHint.MaximumSize else QSizeF(0, 0)


def _scatter(style: str, size: float) -> Any:
    colour, symbol = style_colour(style, theme.is_dark()), STYLES[style][2] if style in STYLES else "o"
    if style in (
        "rejected",
        "kept",
        "selected",
        "remark",
        "bound",
    ):  # outlines, so that the automatic flag shows through
        return _Points(symbol=symbol, size=size + 6, pen=pg.mkPen(colour), brush=None)
    return _Points(symbol=symbol, size=size, pen=None, brush=pg.mkBrush(colour))


class _Layer:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        colour = style_colour(trace.style, theme.is_dark())
        self.lines = (
            []
            if trace.shape in ("points", "marks", "path")
            else [Line(trace.x, y, trace.breaks) for y in (trace.y, trace.upper) if y is not None]
        )
        if trace.shape == "points":
            self.items = [
                _scatter(trace.style, 10 if trace.style in ("suspect", "fail", "movement", "kept", "rejected") else 5)
            ]
        elif trace.shape == "path":
            self.items = [
                pg.PlotCurveItem(trace.x, trace.y, pen=pg.mkPen(colour, width=2), connect="finite", antialias=True)
            ]
        elif trace.shape == "band":
            fill, path = QColor(colour), QGraphicsPathItem()
            fill.setAlpha(55)
            path.setBrush(fill)
            path.setPen(Qt.PenStyle.NoPen)
            self.items = [path]
        else:
            # Pens wider than a pixel are ten times slower to draw.
            pen = pg.mkPen(
                colour, width=1, style=Qt.PenStyle.SolidLine if trace.shape == "line" else Qt.PenStyle.DashLine
            )
            self.items = [
                pg.PlotCurveItem(pen=pen),
                *([_scatter(trace.style, 4)] if trace.shape == "line" and trace.style != "denoised" else []),
            ]

        self.texts = [
            pg.TextItem(text, colour if trace.shape == "marks" else theme.colour("text"))
            for text in trace.texts[:_MOST_TEXTS]
        ]
        self.items += self.texts

    def draw_lines(self, left: float, right: float, pixels: int) -> np.ndarray:
        """Returns the heights that should be in view."""
        trace = self.trace
        if trace.shape == "path":
            return trace.y
        if not self.lines:
            return trace.y[(trace.x >= left) & (trace.x <= right)] if trace.shape == "points" else np.empty(0)
        if trace.shape == "band":
            (x, low, joins), (_, high, _) = (line.thinned(left, right, pixels // 6) for line in self.lines)
            path = QPainterPath()
            for rows in np.split(np.arange(len(x)), np.flatnonzero(~joins[:-1]) + 1) if len(x) else ():
                path.addPolygon(
                    pg.functions.arrayToQPath(
                        np.append(x[rows], x[rows[::-1]]), np.append(low[rows], high[rows[::-1]])
                    ).toFillPolygon()
                )
            self.items[0].setPath(path)
            return np.append(low, high)[np.tile((x >= left) & (x <= right), 2)]
        x, y, joins = self.lines[0].thinned(left, right, pixels)
        inside = (x >= left) & (x <= right)
        if trace.shape == "dashes":  # Qt works out every dash, even far off the screen
            x, inside = x.clip(2 * left - right, 2 * right - left), joins | np.roll(joins, 1)
        self.items[0].setData(x, y, connect=joins, skipFiniteCheck=True)
        if len(self.items) - len(self.texts) > 1:
            dots = inside if len(x) < _DOTS_BELOW else ~joins & ~np.roll(joins, 1)
            if dots.any() or len(self.items[1].data):
                self.items[1].setData(x[dots], y[dots])
        return y[inside]

    def draw_marks(self, box: tuple[float, float, float, float], cells: tuple[int, int]) -> None:
        trace = self.trace
        if trace.shape == "points":
            rows = distinct_points(trace.x, trace.y, box, cells)
            # A point beyond a range that the user chose stays on its edge.
            self.items[0].setData(trace.x[rows], trace.y[rows].clip(box[2], box[3]))
        elif trace.shape == "marks":
            x = trace.x[(trace.x >= box[0]) & (trace.x <= box[1])]
            self.items[0].setData(np.repeat(x, 2), np.tile(box[2:], len(x)), connect="pairs")

    def place_texts(self, left: float, right: float, bottom: float, top: float, pixels: int) -> None:
        """One that would run into the last is left out."""
        trace, free = self.trace, -np.inf
        for at in np.argsort(trace.x[: len(self.texts)]).tolist() if self.texts else ():
            text, across = self.texts[at], (trace.x[at] - left) / (right - left) * pixels
            width, y = text.textItem.boundingRect().width(), top if trace.shape == "marks" else trace.y[at]
            leftwards = across + width > pixels
            text.setVisible(
                bool(trace.texts[at] and 0 <= across <= pixels and across - width * leftwards > free and np.isfinite(y))
            )
            if text.isVisible():
                text.setAnchor((float(leftwards), float((y - bottom) / (top - bottom) < 0.8)))
                text.setPos(trace.x[at], y)
                free = across + width * (not leftwards)


class Plot:
    def __init__(self, moved: Callable[["Plot"], None]) -> None:
        self.canvas = Canvas()
        self.left, self.bottom, self.right = (
            pg.AxisItem(side, linkView=self.canvas, maxTickLength=-3) for side in ("left", "bottom", "right")
        )
        self.title = _Title(justify="left")
        self.frame = pg.GraphicsLayout()
        self.frame.setContentsMargins(0, 2, 10, 2)
        self.frame.setSpacing(0)
        places = {self.title: (0, 1), self.left: (1, 0), self.canvas: (1, 1), self.right: (1, 2), self.bottom: (2, 1)}
        for item, place in places.items():
            self.frame.addItem(item, *place)
        self.right.enableAutoSIPrefix(False)
        self.needed = self._room = 0, 0  # the widths of its left and right axes
        self._metrics = QFontMetrics(QApplication.font())
        for axis in (self.left, self.bottom):
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)
            axis.setGrid(255)
        self.left.setStyle(hideOverlappingLabels=False)
        self.inset = QGraphicsSimpleTextItem(self.canvas)  # the axis label, where the plot is too low for it
        self.inset.setPos(4, 0)
        self.inset.setZValue(200)
        self.panel = Panel("", [])
        self.layers: list[_Layer] = []
        self._drawing = False
        self._moved, self._title = moved, ("", "")
        self.canvas.sigRangeChanged.connect(self._range_changed)
        self.canvas.sigResized.connect(self.redraw)

    def _range_changed(self) -> None:
        if not self._drawing:
            self._moved(self)

    @property
    def timed(self) -> bool:
        return not self.panel.x_label

    @property
    def x_range(self) -> tuple[float, float]:
        return tuple(self.canvas.viewRange()[0])

    def extent(self) -> tuple[float, float] | None:
        spans = [
            (np.nanmin(trace.x), np.nanmax(trace.x)) if trace.shape in ("points", "path") else trace.x[[0, -1]]
            for trace in self.panel.traces
            if len(trace.x) and trace.shape != "marks"
        ]
        return (float(np.min(spans)), float(np.max(spans))) if spans else None

    def show(self, panel: Panel, show_x: bool) -> None:
        for layer in self.layers:
            for item in layer.items:
                self.canvas.removeItem(item)
        self.panel, self.layers = panel, [_Layer(trace) for trace in panel.traces]
        self.canvas.invertY(panel.downwards)
        for depth, layer in enumerate(self.layers):
            for item in layer.items:
                self.canvas.addItem(item, ignoreBounds=True)
                item.setZValue(depth)
        faint, grid = theme.colour("faint"), QColor(theme.colour("line"))
        grid.setAlpha(110)
        self.right.setVisible(panel.right is not None)
        self.right.setTicks([[]])
        labels = panel.y_label, panel.x_label, panel.right.label if panel.right else ""
        for axis, text in zip((self.left, self.bottom, self.right), labels, strict=True):
            axis.setPen(theme.colour("line"))
            axis.setTickPen(grid)
            axis.setTextPen(faint)
            axis.setLabel(html.escape(spelt_out(tr(text))) or None, color=faint, **{"font-size": "8pt"})
        self.inset.setText(tr(panel.y_label))
        self.inset.setBrush(QColor(faint))
        self.bottom.setStyle(showValues=show_x)
        line = self._metrics.height() + 4
        self.bottom.setHeight(2 * line if panel.x_label else line if show_x else 1)
        self._title = "", ""
        self.title.setToolTip(html.escape(tr(panel.title)))
        self.title.setFixedHeight(line + 2 if panel.title else 0)

    def set_x_range(self, left: float, right: float) -> None:
        if self.timed:  # between two seconds and a thousand years, within the years that can be written
            middle, half = np.clip((left + right) / 2, -1e10, 1e10), np.clip((right - left) / 2, 1, 1.6e10)
            left, right = middle - half, middle + half
        self._drawing = True
        self.canvas.setXRange(left, right, padding=0)
        self._drawing = False
        self.redraw()

    def redraw(self) -> None:
        if self._drawing or not self.layers:
            return
        self._drawing = True
        left, right = self.x_range
        width, height = max(int(self.canvas.width()), 60), max(int(self.canvas.height()), 20)
        heights = np.concatenate([layer.draw_lines(left, right, width) for layer in self.layers])
        heights = heights[np.isfinite(heights)]
        if len(heights) and not self.canvas.own_height:
            self.canvas.setYRange(*padded(float(heights.min()), float(heights.max()), max(0.06, 7 / height)), padding=0)
        bottom, top = self.canvas.viewRange()[1]
        for layer in self.layers:
            layer.draw_marks((left, right, bottom, top), (width // 4, height // 4))
            layer.place_texts(left, right, *((top, bottom) if self.panel.downwards else (bottom, top)), width)
        self.inset.setVisible(self.inset.boundingRect().width() > height + 8)
        self.left.label.setOpacity(not self.inset.isVisible())
        self._label_axes(left, right, bottom, top, width, height)
        self._drawing = False
        if not self.timed or any(need > room for need, room in zip(self.needed, self._room, strict=True)):
            self.make_room(*self.needed)

    def _label_axes(self, left: float, right: float, bottom: float, top: float, width: int, height: int) -> None:
        line, letter = self._metrics.height(), self._metrics.horizontalAdvance("0")
        edge = (top - bottom) * line / 3 / height  # a label nearer the edge would run into the next plot's
        most, widths = max(height // (2 * line), 4 + (height > 80)), [0, 0]
        for at, axis in enumerate((self.left, self.right)[: 1 + bool(self.panel.right)]):
            ticks = (y_ticks, right_ticks)[at](self.panel, bottom, top, most)
            axis.setTicks(
                [[tick for tick in ticks if bottom + edge < tick[0] < top - edge][:: 1 + (len(ticks) * line > height)]]
            )
            widths[at] = max(letter * max((len(text) for _, text in ticks), default=0) + line + 14, 70 * self.timed)
        self.needed = widths[0], widths[1]
        title = (
            self._metrics.elidedText(tr(self.panel.title), Qt.TextElideMode.ElideRight, width),
            theme.colour("faint"),
        )
        if title != self._title:
            self._title = title
            self.title.setText(html.escape(title[0]), color=title[1])
        self.bottom.setTicks(
            [x_ticks(self.panel, left, right, max(width // (11 * letter), 3 if self.timed else 5), width / letter)]
        )

    def make_room(self, left: int, right: int) -> None:
        if self._room != (left, right):
            self._room = left, right
            self.left.setWidth(left)
            self.right.setWidth(right)
            self.frame.setContentsMargins(0, 2, 10 + right * (not self.panel.right), 2)
