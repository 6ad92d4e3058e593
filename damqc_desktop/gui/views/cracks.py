"""The risk-trend grid, and the crack that was clicked in it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSplitter, QWidget

from damqc_desktop import engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.heat_table import Cell, HeatTable, Side
from damqc_desktop.gui.widgets import Table, button, column, holding, label, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.cracks import NO_DATA, STATUS_COLOURS, STATUSES, CrackRating
from damqc_desktop.model.figures import Figure, style_colour
from damqc_desktop.model.times import SECOND

_CELLS = {
    status: Cell(fill, ink, "–" if status == NO_DATA else status) for status, (fill, ink) in STATUS_COLOURS.items()
}
_FILTERS: dict[str, Callable[[CrackRating], bool]] = {
    "All cracks": lambda rating: True,
    "Escalating": lambda rating: rating.category == "Escalation",
    "Growing": lambda rating: bool(rating.growing),
    "Not normal": lambda rating: rating.trend != "Normal Sustained" or bool(rating.growing) or rating.is_opening,
    "No data": lambda rating: rating.trend == NO_DATA,
}


class CracksPage(QWidget):
    def __init__(self, session: Session, open_settings: Callable[[int | None], None]) -> None:
        super().__init__()
        self.session = session
        self.rows: list[tuple[int, CrackRating] | str] = []
        self.opened: int | None = None
        self._ratings: dict[int, CrackRating] = {}
        self._version: object = None
        self._order, self._reverse = "", False
        self.search, self.which = (
            QLineEdit(placeholderText=tr("Filter by site or crack"), clearButtonEnabled=True),
            QComboBox(),
        )
        for name in _FILTERS:
            self.which.addItem(tr(name), name)
        self.grid = HeatTable(self.fontMetrics().horizontalAdvance("Ao") + 16)
        self.grid.before = [Side(tr("Crack"), 120, lambda at: self._rating(at).crack)]
        self.grid.after = [
            Side(tr("Trend"), 160, lambda at: tr(self._rating(at).trend)),
            Side(tr("Width"), 90, str, self._sparkline),
            Side(
                tr("Growth (mm a year)"),
                140,
                lambda at: tr(self._rating(at).growth_text) + " ▲" * bool(self._rating(at).growing),
            ),
            Side(tr("Limit date"), 95, lambda at: self._rating(at).limit_date),
        ]
        self.grid.cell, self.grid.hint = lambda at, cycle: _CELLS[self._rating(at).statuses[cycle]], self._hint
        self.grid.banner = lambda at: entry if isinstance(entry := self.rows[at], str) else ""
        self.empty = label(
            tr(
                "No cracks are rated yet. Import a table of site, crack, time and width, "
                "or choose a gauge in the tree, press F2 and set its kind to crack."
            ),
            "faint",
            wrap=True,
        )
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.title, self.view, self.detections = label(look="title"), FigureView(), Table()
        self.detections.setMaximumHeight(74)
        settings = button(tr("Limits of this crack…"), lambda: open_settings(self.opened))
        self.detail = holding(
            column(row((self.title, 1), settings, button(tr("Close"), self._close)), (self.view, 1), self.detections)
        )
        self.detail.hide()
        self.splitter = QSplitter()
        self.splitter.addWidget(self.grid)
        self.splitter.addWidget(self.detail)
        self.legend = label(
            "   ".join(f"{_CELLS[status].text}: {tr(meaning).lower()}." for status, meaning in STATUSES.items()),
            "faint",
            wrap=True,
        )
        bar = row((self.search, 1), self.which, None, button(tr("Crack settings…"), lambda: open_settings(None)))
        self.setLayout(column(bar, (self.empty, 1), (self.splitter, 1), self.legend, margin=6))
        self._all_after = self.grid.after
        self.search.textChanged.connect(self._arrange)
        self.which.activated.connect(self._arrange)
        self.grid.heading_clicked.connect(self._sort)
        self.grid.chosen.connect(self._open)
        session.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.session.is_open or not self.isVisible():
            return
        project = self.session.project
        version = (
            project.path,
            [
                (key, found.result_key)
                for key, info in project.sensors.items()
                if info.kind == "crack" and (found := project.analysed.get((key, "crack")))
            ],
        )
        if version != self._version:
            self._version = version
            ratings = {key: rating for key in project.sensors if (rating := project.rating(key))}
            newest = (
                ratings[max(ratings, key=lambda key: project.analysed[key, "crack"].stored.at)].cycles
                if ratings
                else []
            )
            self._ratings = {key: rating for key, rating in ratings.items() if rating.cycles == newest}
            self._close()
            self._arrange()

    def _rating(self, at: int) -> CrackRating:
        entry = self.rows[at]
        assert not isinstance(entry, str)
        return entry[1]

    def _sort(self, heading: str) -> None:
        self._order, self._reverse = heading, heading == self._order and not self._reverse
        self._arrange()

    def _sort_key(self, rating: CrackRating) -> Any:
        if self._order in rating.cycles:
            return list(STATUSES).index(rating.statuses[rating.cycles.index(self._order)])
        keys = {
            tr("Crack"): rating.crack,
            tr("Growth (mm a year)"): -(rating.growth or 0),
            tr("Limit date"): rating.limit_date or "~",
            tr("Width"): -(rating.widths[-1] or 0),
        }
        return keys.get(self._order, rating.rank)

    def _arrange(self) -> None:
        wanted, passes = self.search.text().casefold(), _FILTERS[self.which.currentData()]
        sites, shown = defaultdict(list), defaultdict(list)
        for key, rating in sorted(
            self._ratings.items(), key=lambda pair: self._sort_key(pair[1]), reverse=self._reverse
        ):
            sites[rating.site].append(rating)
            if passes(rating) and wanted in f"{rating.site} {rating.crack}".casefold():
                shown[rating.site].append((key, rating))
        self.rows = []
        for site, entries in shown.items():
            counts = Counter(rating.category for rating in sites[site])
            summary = tr("{}: {}, {} escalating, {} growing, {} with no data").format(
                site or self.session.project.title,
                words.count(len(sites[site]), "crack"),
                counts["Escalation"],
                sum(bool(rating.growing) for rating in sites[site]),
                counts[NO_DATA],
            )
            self.rows += [summary, *entries]
        self.grid.current = (-1, -1)
        self.grid.set_size(len(self.rows), next(iter(self._ratings.values())).cycles if self._ratings else [])
        self.empty.setVisible(not self._ratings)
        self.splitter.setVisible(bool(self._ratings))

    def _hint(self, at: int, cycle: int) -> str:
        rating = self._rating(at)
        if cycle < 0:
            return f"{rating.crack}: {tr(rating.advice)} {rating.note} " + tr(
                "Cycles in a row with a detection: {}."
            ).format(rating.persistence)
        hint = f"{rating.crack}, {rating.cycles[cycle]}: {tr(STATUSES[rating.statuses[cycle]])}."
        return hint + (
            f" {words.count(rating.counts[cycle], 'detection')}, " + tr("score {:.2f}.").format(rating.scores[cycle])
            if rating.counts[cycle]
            else ""
        )

    def _sparkline(self, painter: QPainter, box: QRect, at: int) -> None:
        widths = self._rating(at).widths
        known = [(index, width) for index, width in enumerate(widths) if width is not None]
        if len(known) > 1:
            low = min(width for _, width in known)
            # At least 0.1 mm tall, so that a still crack looks still.
            up, across = (
                (box.height() - 6) / max(max(width for _, width in known) - low, 0.1),
                box.width() / len(widths),
            )
            painter.setPen(QColor(style_colour("denoised", theme.is_dark())))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawPolyline(
                [QPointF(box.left() + index * across, box.bottom() - 2 - (width - low) * up) for index, width in known]
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _close(self) -> None:
        self.session.jobs.drop("crack")
        self.opened = None
        self.detail.hide()
        self.grid.after = self._all_after

    def _open(self, at: int, cycle: int) -> None:
        entry, project = self.rows[at], self.session.project
        assert not isinstance(entry, str)
        self.opened, rating = entry
        self.title.setText(
            f"{rating.site} {rating.crack}".strip() + (f", {rating.cycles[cycle]}" if cycle >= 0 else "")
        )
        if self.detail.isHidden():
            self.grid.after = self._all_after[:1]
            self.detail.show()
            self.splitter.setSizes([420, 680])
        self.view.say(tr("Working…"))

        def present(figure: Figure) -> None:
            self.view.show_figure(figure)
            self.detections.show_rows(figure.table)
            self.detections.setVisible(len(figure.table) > 1)
            if cycle >= 0:
                start, end = (edge / SECOND for edge in rating.edges[cycle : cycle + 2])
                self.view.set_x_range(start - (end - start) / 10, end + (end - start) / 10)

        self.session.jobs.start(
            "crack", tr("Loading"), lambda job: engine.crack_figure(project, entry[0], job), present
        )
