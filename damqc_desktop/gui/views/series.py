"""The main plot of a sensor, where readings are selected, rejected and restored by hand."""

from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QSplitter, QToolButton, QWidget

from damqc_desktop.figures.series import overlay
from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.reviewer import as_reviewer
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.readings_table import ReadingsTable
from damqc_desktop.gui.widgets import button, column, holding, label, row, tooltip, tr
from damqc_desktop.model import words
from damqc_desktop.model.events import READING_DECISIONS
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.times import Period, show_time, to_seconds
from damqc_desktop.numerics.axes import padded
from damqc_desktop.project.edits import notes_on
from damqc_desktop.project.history import History
from damqc_desktop.review.decisions import decide_readings

_REACH = 14  # pixels from a click to the reading that it means
_LINES_FOR_ALL = 25  # of text, in height
_CONTEXT = 40  # readings either side of an event


class SeriesView(QWidget):
    reading_clicked = Signal(object)  # its time
    note_wanted = Signal(object, object)  # the sensor, and a span of time

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.history: History | None = None
        self.selection = np.empty(0, int)
        self._x = np.empty(0)
        self._panels: list[Panel] = []
        self._notes: list[tuple[Period, str]] = []
        self.view, self.strip, self.readings = FigureView(), FigureView(captioned=False), ReadingsTable()
        self.strip.setFixedHeight(26)
        self.readings.hide()
        self.readout = label()
        self.readout.setParent(self.view.board)
        self.readout.setAutoFillBackground(True)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.modes = QButtonGroup(self)
        hints = {
            "pan": tr("Drag to pan; the wheel zooms"),
            "box": tr("Drag to select a box (or hold Shift)"),
            "range": tr("Drag to select a span of time (or hold Ctrl)"),
        }
        self.tools = {
            name: self._tool(hint)
            for name, hint in (
                *hints.items(),
                ("whole", tr("Show the whole record (W)")),
                ("table", tr("Show the readings as a table (T)")),
            )
        }
        for name in hints:
            self.modes.addButton(self.tools[name])
        self.tools["pan"].setChecked(True)
        self.tools["whole"].setCheckable(False)
        self.show_loads = [QCheckBox() for _ in ROLES]
        self.show_loads[0].setChecked(True)  # and no more, as the plot needs the height
        self.reject = button(
            tr("Reject"), lambda: self.decide(True), tr("Leave the selected readings out of the cleaned record (R)")
        )
        self.restore = button(
            tr("Restore"), lambda: self.decide(False), tr("Keep the selected readings, whatever their flags (K)")
        )
        self.note = button(
            tr("Note…"), self.ask_for_note, tr("Add a note on the selected readings, or on those in view (N)")
        )
        splitter = QSplitter()
        splitter.addWidget(holding(column((self.view, 1), self.strip)))
        splitter.addWidget(self.readings)
        splitter.setSizes([640, 420])
        bar = row(*self.tools.values(), *self.show_loads, None, self.reject, self.restore, self.note)
        self.below = QWidget()
        self.setLayout(column(bar, (splitter, 1), self.below, margin=4))

        # The first plot of each view stays for the window's life, and carries these.
        for view in (self.view, self.strip):
            view.show_figure(Figure([Panel("", [])]))
        self.plot, overview = self.view.plots[0], self.strip.plots[0]
        self.window_region = pg.LinearRegionItem(
            brush=(11, 104, 160, 45), hoverBrush=(11, 104, 160, 75), pen=(11, 104, 160)
        )
        overview.canvas.addItem(self.window_region, ignoreBounds=True)
        overview.canvas.setMouseEnabled(False, False)
        overview.left.setStyle(showValues=False)
        self.event_region = pg.LinearRegionItem(movable=False, brush=(230, 159, 0, 40), pen=(230, 159, 0, 90))
        self.event_region.setZValue(-10)
        self.plot.canvas.addItem(self.event_region, ignoreBounds=True)
        self.plot.canvas.mode = "pan"

        self.modes.buttonClicked.connect(self._mode_changed)
        self.tools["whole"].clicked.connect(lambda: self.view.show_all())
        self.tools["table"].toggled.connect(self._toggle_table)
        for switch in self.show_loads:
            switch.toggled.connect(lambda: self._draw(True))
        self.plot.canvas.selected.connect(self._box_selected)
        self.plot.canvas.clicked.connect(self._clicked)
        self.view.board.scene().sigMouseMoved.connect(self._hovered)
        self.view.moved.connect(self._view_moved)
        self.window_region.sigRegionChanged.connect(lambda: self.view.follow(*self.window_region.getRegion()))
        self.readings.picked.connect(self._picked_in_table)
        self.retheme()

    @staticmethod
    def _tool(hint: str) -> QToolButton:
        tool = QToolButton()
        tool.setCheckable(True)
        tool.setToolTip(tooltip(hint))
        tool.setAccessibleName(hint)
        return tool

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """On a low screen, the plot comes before what is under it."""
        has_room = self.height() > _LINES_FOR_ALL * self.fontMetrics().height()
        self.strip.setVisible(has_room and self.history is not None)
        self.below.setVisible(has_room)

    def retheme(self) -> None:
        for name, tool in self.tools.items():
            tool.setIcon(theme.icon(name))

    def _mode_changed(self) -> None:
        self.plot.canvas.mode = next(name for name, tool in self.tools.items() if tool is self.modes.checkedButton())
        self.view.board.setCursor(
            Qt.CursorShape.ArrowCursor if self.plot.canvas.mode == "pan" else Qt.CursorShape.CrossCursor
        )

    def _toggle_table(self, shown: bool) -> None:
        self.readings.setVisible(shown)
        self.readings.show_history(self.history if shown else None)
        self.readings.mirror(self.selection)
        if shown and not len(self.selection):
            self.readings.scroll_to(int(self._x.searchsorted(sum(self.plot.x_range) / 2)))

    def _view_moved(self, left: float, right: float) -> None:
        self.window_region.blockSignals(True)
        self.window_region.setRegion((left, right))
        self.window_region.blockSignals(False)

    def show_history(self, history: History, panels: list[Panel], keep_view: bool) -> None:
        same_rows = keep_view and self.history is not None and len(self.history.sensor) == len(history.sensor)
        self.history, self._panels, self._x = history, panels, to_seconds(history.sensor.times)
        self._notes = [(span, action.comment) for span, action in notes_on(self.session.project, history.info.id)]
        self.selection = self.selection if same_rows else np.empty(0, int)
        self.event_region.setVisible(same_rows and self.event_region.isVisible())
        self._offer_loads(panels[1:])
        self.view.site_events = history.site_events
        whole = [
            Trace("", trace.x, trace.y, "noise", breaks=trace.breaks)
            for trace in panels[0].traces
            if trace.style == "raw"
        ]
        self.strip.show_figure(Figure([Panel("", whole)]))
        self.strip.plots[0].bottom.setStyle(showValues=False)
        self.strip.plots[0].bottom.setHeight(1)
        self._toggle_table(self.tools["table"].isChecked())
        self._draw(same_rows)

    def _offer_loads(self, panels: list[Panel]) -> None:
        for switch, panel in zip_longest(self.show_loads, panels):
            switch.setText(tr(panel.y_label.partition(" (")[0]) if panel else "")
            switch.setVisible(panel is not None)

    def show_overlay(self, histories: list[History]) -> None:
        self.history, self.selection = None, np.empty(0, int)
        self.event_region.hide()
        self._offer_loads([])
        self.view.site_events = histories[0].site_events
        self._toggle_table(False)
        self.view.show_figure(overlay(histories))
        self._selection_changed()

    def _draw(self, keep_view: bool) -> None:
        if not self.history:
            return
        main, values = self._panels[0], self.history.sensor.values
        extra = [Trace("", self._x[self.selection], values[self.selection], "selected", "points")]
        if self._notes:
            edges = to_seconds(np.array([(span.start, span.end) for span, _ in self._notes]).ravel())
            extra.append(Trace("Note", edges, 0 * edges, "load", "marks"))
        panels = [
            Panel(main.y_label, main.traces + extra, weight=main.weight),
            *(panel for panel, switch in zip(self._panels[1:], self.show_loads, strict=False) if switch.isChecked()),
        ]
        result = self.history.result
        caption = f"{result.note} {result.unchecked}".strip()
        self.view.show_figure(
            Figure(panels, caption if result.method else tr("Not analysed yet. Press F5 to run.")), keep_view
        )
        self._selection_changed()

    def _say(self, text: str) -> None:
        self.readout.setText(text)
        self.readout.setVisible(bool(text))
        self.readout.adjustSize()
        self.readout.move(max(self.view.board.width() - self.readout.width() - 12, 80), 2)

    def _selection_changed(self) -> None:
        self._make_room()
        for each in (self.reject, self.restore):
            each.setEnabled(len(self.selection) > 0)
        self._say(tr("{} selected").format(words.count(len(self.selection), "reading")) if len(self.selection) else "")

    def select(self, rows: np.ndarray, mirror: bool = True) -> None:
        if self.history and (len(rows) or len(self.selection)):
            self.selection = rows
            marks = next(layer.trace for layer in self.plot.layers if layer.trace.style == "selected")
            marks.x, marks.y = self._x[rows], self.history.sensor.values[rows]
            self.plot.redraw()
            self._selection_changed()
            if mirror:
                self.readings.mirror(rows)

    def ask_for_note(self) -> None:
        """On the selected readings, or else on all that are in view."""
        rows = self.selection if len(self.selection) else np.arange(*self._x.searchsorted(self.plot.x_range))
        if self.history and len(rows):
            self.note_wanted.emit(self.history.info.id, Period(*self.history.sensor.times[rows[[0, -1]]]))

    def _picked_in_table(self, rows: np.ndarray) -> None:
        self.select(rows, mirror=False)
        left, right = self.plot.x_range
        if len(rows) and not left <= self._x[rows[0]] <= right:
            self.view.step(pan=(self._x[rows[0]] - (left + right) / 2) / (right - left))

    def _box_selected(self, left: float, right: float, bottom: float, top: float) -> None:
        if self.history:
            values = self.history.sensor.values
            self.select(np.flatnonzero((self._x >= left) & (self._x <= right) & (values >= bottom) & (values <= top)))

    def _nearest(self, x: float, y: float, reach: float) -> int | None:
        if not self.history:
            return None
        across, up = self.plot.canvas.viewPixelSize()
        rows = slice(*self._x.searchsorted([x - _REACH * across, x + _REACH * across]))
        distances = np.hypot((self._x[rows] - x) / across, (self.history.sensor.values[rows] - y) / up)
        # Among thousands of readings to a pixel, a click near a flag means that flag.
        distances = np.nan_to_num(distances, nan=np.inf) - 6 * np.isin(
            self.history.result.flags[rows], (Flag.SUSPECT, Flag.FAIL)
        )
        return rows.start + int(distances.argmin()) if len(distances) and distances.min() < reach else None

    def _clicked(self, x: float, y: float) -> None:
        at = self._nearest(x, y, _REACH)
        if at is not None and self.history:
            self.reading_clicked.emit(self.history.sensor.times[at])
        self.select(np.array([] if at is None else [at], int))

    def _hovered(self, position: QPointF) -> None:
        point = self.plot.canvas.mapSceneToView(position)
        if self.history and (at := self._nearest(point.x(), point.y(), 1e9)) is not None:
            history, time = self.history, self.history.sensor.times[at]
            parts = [
                show_time(time),
                words.reading(history.sensor.values[at], history.info.unit),
                tr(Flag(history.result.flags[at]).label),
                history.sensor.observations[at].shown,
            ]
            parts += [
                tr(READING_DECISIONS[history.decisions[at]]),
                *(text for span, text in self._notes if span.overlaps(time, time)),
            ]
            self._say("   ".join(filter(None, parts)))

    def zoom_to(self, span: Period, mark: bool = True) -> None:
        if not self.history:
            return
        rows = span.rows(self.history.sensor.times)
        start, end = float(to_seconds(span.start)), float(to_seconds(span.end))
        self.select(np.empty(0, int))
        self.plot.canvas.own_height = False
        self.event_region.setRegion((start, end))
        self.event_region.setVisible(mark)
        if mark:
            start = min(start - (end - start) / 2, self._x[max(rows.start - _CONTEXT, 0)])
            end = max(
                end, min(end + (end - start) / 3, self._x[-1]), self._x[min(rows.stop + _CONTEXT, len(self._x) - 1)]
            )
        self.view.set_x_range(*padded(max(start, self._x[0]) if mark else start, end, 0.02))
        self.readings.scroll_to(rows.start)

    def fit_good_readings(self) -> None:
        """Lets the structure's movement fill the plot, however wild the faults."""
        if self.history:
            rows = slice(*self._x.searchsorted(self.plot.x_range))
            good = self.history.accepted[rows][self.history.result.flags[rows] != Flag.SUSPECT]
            if np.isfinite(good).any():
                self.plot.canvas.own_height = True
                self.plot.canvas.setYRange(*padded(float(np.nanmin(good)), float(np.nanmax(good)), 0.06), padding=0)

    def decide(self, reject: bool) -> None:
        if not len(self.selection):
            self.session.said.emit(tr("Select readings first: click one, or Shift+drag a box."))
        elif history := self.history:
            rows = self.selection

            def save() -> None:
                self.session.change(lambda _: decide_readings(self.session.review, history, rows, reject))
                self.session.tell_last_action()

            as_reviewer(self, self.session, save)
