"""Sensors by months: the first view of a project."""

from collections import Counter

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.heat_table import Cell, HeatTable, Side
from damqc_desktop.gui.widgets import column, label, tr
from damqc_desktop.model import words
from damqc_desktop.model.times import Period, show_duration
from damqc_desktop.review.overview import Overview, State, overview

# name, fill on light, fill on dark, sign
_STATES = {
    State.LIMIT: ("limit crossed", "#c24a12", "#d55e00", "!"),
    State.MOVEMENT: ("possible movement", "#d796bd", "#cc79a7", "◆"),
    State.FAULT: ("data fault", "#f2c75c", "#e6b23c", "▲"),
    State.REVIEWED: ("reviewed", "#8fd3bc", "#4fb596", "✓"),
    State.GOOD: ("good", "#c6e0f2", "#2b506b", ""),
    State.NOT_EVALUATED: ("not evaluated", "#d5dadf", "#77838f", "?"),
}


class OverviewPage(QWidget):
    chosen = Signal(object, object)  # a sensor, and a month or None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.data: Overview | None = None
        self._dark = False
        self.headline, self.legend = label(wrap=True), QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.grid = HeatTable(self.fontMetrics().horizontalAdvance("00") + 6)
        self.grid.before = [Side(tr("Sensor"), 190, self._name), Side(tr("Needs attention"), 215, self._attention)]
        self.grid.cell, self.grid.hint = self._cell, self._hint
        self.grid.chosen.connect(self._chosen)
        self.setLayout(column(self.headline, (self.grid, 1), self.legend, margin=6))
        session.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.session.is_open or not self.isVisible():
            self.grid.set_size(0, self.grid.columns)
            return
        review = self.session.review
        self._dark = theme.is_dark()
        self.data = data = overview(review)
        self.grid.set_size(len(data.sensors), [str(month) for month in data.months])
        worst = Counter(data.states.max(1, initial=0).tolist())
        parts = [
            words.count(len(data.sensors), "sensor"),
            tr("{:,} over a limit").format(worst[State.LIMIT]),
            tr("{:,} silent").format(len(data.silent)),
            tr("{:,} with possible movement").format(worst[State.MOVEMENT]),
            words.count(sum(review.open_counts.values()), "open event"),
        ]
        self.headline.setText(
            "  ·  ".join(parts)
            if data.sensors
            else tr("This project has no sensors yet. Drop files here, or choose File ▸ Import files.")
        )
        entries = (
            f'<span style="background:{look[1 + theme.is_dark()]};color:#1b1b1b">'
            f"&nbsp;{look[3] or '&nbsp;&nbsp;'}&nbsp;</span>&nbsp;{tr(look[0])}"
            for look in _STATES.values()
        )
        self.legend.setText(" &nbsp; ".join([*entries, tr("A cell's height is its completeness.")]))

    def _name(self, row: int) -> str:
        assert self.data
        return self.session.project.sensors[self.data.sensors[row]].name

    def _attention(self, row: int) -> str:
        assert self.data
        key, worst = self.data.sensors[row], State(self.data.states[row].max())
        needs = [tr(_STATES[worst][0])] if worst in _STATES and worst not in (State.GOOD, State.REVIEWED) else []
        needs += [tr("silent {}").format(show_duration(self.data.silent[key]))] if key in self.data.silent else []
        return ", ".join(needs)

    def _cell(self, row: int, at: int) -> Cell | None:
        assert self.data
        state = self.data.states[row, at]
        if state == State.NO_DATA:
            return None
        look = _STATES[state]
        share = self.data.complete[row, at] / 100
        return Cell(
            look[1 + self._dark],
            "#ffffff" if state == State.LIMIT else "#1b1b1b",
            look[3],
            max(share, 0.8) if look[3] else share,
        )

    def _hint(self, row: int, at: int) -> str:
        assert self.data
        if at < 0:
            return self._name(row)
        state = _STATES.get(self.data.states[row, at], ("no readings",))[0]
        return tr("{}, {}: {}, {}% complete").format(
            self._name(row), self.data.months[at], tr(state), self.data.complete[row, at]
        )

    def _chosen(self, row: int, at: int) -> None:
        assert self.data
        month = self.data.months[at]
        self.chosen.emit(
            self.data.sensors[row],
            Period(month.astype("M8[us]"), (month + 1).astype("M8[us]") - np.timedelta64(1, "us")) if at >= 0 else None,
        )
