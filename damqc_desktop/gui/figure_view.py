"""Draws a figure: a legend, and plots stacked on one time axis."""

import html
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QMenu

from damqc_desktop.figures.series import with_site_events
from damqc_desktop.gui import theme
from damqc_desktop.gui.picture_view import PictureView
from damqc_desktop.gui.plot import Plot
from damqc_desktop.gui.widgets import column, label, tr
from damqc_desktop.model.figures import STYLES, Figure, Panel, Trace, style_colour
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.numerics.axes import padded

if TYPE_CHECKING:
    from damqc_desktop.report.figure_files import Sheet

_SIDE_LINES = 15  # of text, in width
_SIGNS = {
    "line": "━",
    "path": "━",
    "dashes": "╍",
    "band": "█",
    "marks": "┊",
    "o": "●",
    "t1": "▲",
    "t": "▼",
    "x": "✖",
    "s": "□",
    "d": "◆",
    "+": "✚",
}


def _legend_entry(trace: Trace) -> str:
    sign = _SIGNS[trace.shape if trace.shape != "points" else STYLES.get(trace.style, ("", "", "o"))[2]]
    name = html.escape(tr(trace.label)).replace(" ", "&nbsp;")
    return f'<span style="color:{style_colour(trace.style, theme.is_dark())}">{sign}</span>&nbsp;{name}'


class FigureView(PictureView):
    moved = Signal(float, float)
    has_data = True

    def __init__(self, captioned: bool = True) -> None:
        super().__init__()
        self.captioned = captioned
        self.caption = label(look="faint", wrap=True)
        self.legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.legend.setMinimumWidth(1)
        self.board = pg.GraphicsLayoutWidget()
        self.board.ci.setContentsMargins(0, 0, 0, 0)
        self.board.ci.setSpacing(0)
        self.board.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.board.setAcceptDrops(False)
        self.setLayout(column(self.caption, self.legend, (self.board, 1)))
        self._pool: list[Plot] = []  # plots are slow to make, and are used again
        self._side_pool: list[Plot] = []
        self.plots: list[Plot] = []
        self.sides: list[Plot] = []
        self.scrolls = False  # then each plot has its own dates
        self.site_events: Sequence[SiteEvent] = ()  # marked on whatever is shown next
        self.show_figure(Figure([]))

    def prepare(self, count: int) -> None:
        """Makes that many plots and side plots ahead of need, one pair at a time, so that the window never stalls."""
        for pool in (self._pool, self._side_pool):
            pool += [Plot(self._plot_moved)] if len(pool) < count else []
        if len(self._side_pool) < count:
            QTimer.singleShot(0, self, lambda: self.prepare(count))

    def say(self, text: str) -> None:
        self.show_figure(Figure([], text))

    def show_figure(self, figure: Figure, keep_view: bool = False) -> None:
        view = self.x_range if keep_view else None
        self.figure, panels = figure, with_site_events(figure.panels, self.site_events)
        self._pool += [Plot(self._plot_moved) for _ in range(len(panels) - len(self._pool))]
        for plot in self.plots[len(panels) :]:
            plot.show(Panel("", []), False)
            self.board.ci.removeItem(plot.frame)
        for index in range(len(self.plots), len(panels)):
            self.board.ci.addItem(self._pool[index].frame, index, 0)
        self.plots = self._pool[: len(panels)]
        self._show_sides(panels)
        last_timed = max((index for index, panel in enumerate(panels) if not panel.x_label), default=-1)
        for index, (plot, panel) in enumerate(zip(self.plots, panels, strict=True)):
            plot.show(panel, bool(panel.x_label) or index == last_timed or self.scrolls)
            plot.canvas.own_height &= keep_view
            plot.frame.setPreferredHeight(100 * panel.weight + 25 * (index == last_timed))
            self.board.ci.layout.setRowStretchFactor(index, panel.weight)
        entries = dict.fromkeys(
            _legend_entry(trace) for panel in panels for trace in panel.traces if trace.label and len(trace.x)
        )
        self.legend.setText(" &nbsp; ".join(entries))
        self.legend.setVisible(bool(entries) and self.captioned)
        self.caption.setText(figure.caption)
        self.caption.setVisible(bool(figure.caption) and (self.captioned or not panels))
        self.caption.setAlignment(Qt.AlignmentFlag.AlignLeft if panels else Qt.AlignmentFlag.AlignCenter)
        self.board.setVisible(bool(panels))
        self.board.setBackground(theme.colour("base"))
        self.show_all(view)

    def replace_panel(self, index: int, panel: Panel) -> None:
        """One of the same kind, with the view as it is."""
        self.figure = replace(self.figure, panels=list(self.figure.panels))
        self.figure.panels[index] = panel
        self.plots[index].show(with_site_events(self.figure.panels, self.site_events)[index], True)
        self.plots[index].redraw()

    def fix_heights(self, heights: list[int]) -> None:
        """For a view that scrolls, with controls beside its plots."""
        for index, height in enumerate(heights):
            self.board.ci.layout.setRowFixedHeight(index, height)
        for index in range(len(heights), len(self._pool)):
            self.board.ci.layout.setRowFixedHeight(index, 0)
        self.board.setFixedHeight(sum(heights))
        self.layout().setAlignment(self.board, Qt.AlignmentFlag.AlignTop)  # type: ignore[union-attr]

    def _show_sides(self, panels: list[Panel]) -> None:
        for plot in self.sides:
            self.board.ci.removeItem(plot.frame)
        wanted = {index: panel.beside for index, panel in enumerate(panels) if panel.beside}
        self._side_pool += [Plot(self._plot_moved) for _ in range(len(wanted) - len(self._side_pool))]
        self.sides = self._side_pool[: len(wanted)]
        for plot, (index, panel) in zip(self.sides, wanted.items(), strict=True):
            self.board.ci.addItem(plot.frame, index, 1)
            plot.show(replace(panel, title=""), True)  # the title beside it has the room
            plot.frame.setContentsMargins(0, 10, 6, 0)
        self._size_sides()

    def _size_sides(self) -> None:
        width = min(_SIDE_LINES * self.fontMetrics().height(), self.width() * 2 // 5)
        for plot in self.sides:
            plot.frame.setMinimumWidth(width)
            plot.frame.setMaximumWidth(width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_sides()

    @property
    def x_range(self) -> tuple[float, float] | None:
        return next((plot.x_range for plot in self.plots if plot.timed), None)

    def show_all(self, instead: tuple[float, float] | None = None) -> None:
        """Time runs over the first plot's record; the loads beneath it may be longer."""
        for plot in (*self.plots, *self.sides):
            plot.canvas.own_height &= instead is not None
            if not plot.timed:
                left, right = plot.extent() or (0, 1)
                plot.set_x_range(*padded(left, right, 0.03))
        if first := next((plot for plot in self.plots if plot.timed), None):
            left, right = first.extent() or (0, 1)
            self.set_x_range(*(instead or (padded(left, right, 0.01) if right > left else (left - 3600, left + 3600))))

    def set_x_range(self, left: float, right: float, tell: bool = True) -> None:
        for plot in self.plots:
            if plot.timed:
                plot.set_x_range(left, right)
        self._line_up()
        if tell:
            self.moved.emit(left, right)

    def _line_up(self) -> None:
        """Plots on one time axis must be equally wide, however long their numbers."""
        timed = [plot for plot in self.plots if plot.timed]
        for plot in timed:
            plot.make_room(max(each.needed[0] for each in timed), max(each.needed[1] for each in timed))

    def follow(self, left: float, right: float) -> None:
        self.set_x_range(left, right, tell=False)

    def _plot_moved(self, plot: Plot) -> None:
        self.set_x_range(*plot.x_range) if plot.timed else plot.redraw()

    def step(self, pan: float = 0, zoom: float = 1) -> None:
        if view := self.x_range:
            middle, half = sum(view) / 2 + pan * (view[1] - view[0]), (view[1] - view[0]) / 2 * zoom
            self.set_x_range(middle - half, middle + half)

    def sheet(self, title: str) -> "Sheet | None":
        from damqc_desktop.report.figure_files import Sheet

        marked = replace(self.figure, panels=with_site_events(self.figure.panels, self.site_events))
        return Sheet(marked, title, self.x_range or (0, 1)) if self.figure.panels else None

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Show the whole record"), lambda: self.show_all())
        super().fill_menu(menu)
