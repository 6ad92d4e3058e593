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
from damqc_desktop.model.states import State
from damqc_desktop.model.times import ONE_MONTH, Period, show_duration
from damqc_desktop.review.overview import Overview, overview

_SHOWN = list(State)[:0:-1]


def _ink(state: State) -> str:
    return "#ffffff" if state in (State.ACTION, State.SPEEDING) else "#1b1b1b"


class OverviewPage(QWidget):
    chosen = Signal(object, object)  # a sensor, and a month or None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.data: Overview | None = None
        self._dark = False
        self.headline, self.legend = label(wrap=True), QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.legend.setMinimumWidth(1)
        line = self.fontMetrics().height()
        self.grid = HeatTable(self.fontMetrics().horizontalAdvance("00") + 6)
        self.grid.before = [
            Side(tr("Sensor"), 11 * line, self._name),
            Side(tr("Needs attention"), 16 * line, self._attention),
        ]
        self.grid.cell, self.grid.hint = self._cell, self._hint
        self.grid.chosen.connect(self._chosen)
        self.setLayout(column(self.headline, (self.grid, 1), self.legend, margin=6))
        self.setFocusProxy(self.grid)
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
            tr("{:,} over a limit").format(worst[State.WARNING] + worst[State.ACTION]),
            tr("{:,} silent").format(len(data.silent)),
            tr("{:,} with possible movement").format(worst[State.MOVEMENT] + worst[State.SPEEDING]),
            words.count(sum(review.open_counts.values()), "open event"),
        ]
        self.headline.setText(
            "  ·  ".join(parts)
            if data.sensors
            else tr("This project has no sensors yet. Drop files here, or choose File ▸ Import files.")
        )
        entries = (
            f'<span style="background:{state.colour(self._dark)};color:{_ink(state)}">'
            f"&nbsp;{state.sign or '&nbsp;&nbsp;'}&nbsp;</span>&nbsp;{tr(state.label).replace(' ', '&nbsp;')}"
            for state in _SHOWN
        )
        self.legend.setText(" &nbsp; ".join([*entries, tr("A short cell has readings missing.")]))

    def _name(self, row: int) -> str:
        assert self.data
        return self.session.project.sensors[self.data.sensors[row]].name

    def _attention(self, row: int) -> str:
        assert self.data
        key, worst = self.data.sensors[row], State(self.data.states[row].max())
        needs = [tr(worst.label)] * (worst not in (State.NO_DATA, State.GOOD, State.REVIEWED))
        needs += [tr("silent {}").format(show_duration(self.data.silent[key]))] if key in self.data.silent else []
        return ", ".join(needs)

    def _cell(self, row: int, at: int) -> Cell | None:
        assert self.data
        state, share = State(self.data.states[row, at]), self.data.complete[row, at] / 100
        if state == State.NO_DATA:
            return None
        return Cell(state.colour(self._dark), _ink(state), state.sign, max(share, 0.8) if state.sign else share)

    def _hint(self, row: int, at: int) -> str:
        assert self.data
        if at < 0:
            return self._name(row)
        state = State(self.data.states[row, at]).label
        return tr("{}, {}: {}, {}% complete").format(
            self._name(row), self.data.months[at], tr(state), self.data.complete[row, at]
        )

    def _chosen(self, row: int, at: int) -> None:
        assert self.data
        month = self.data.months[at]
        self.chosen.emit(
            self.data.sensors[row],
            Period(month.astype("M8[us]"), (month + ONE_MONTH).astype("M8[us]") - np.timedelta64(1, "us"))
            if at >= 0
            else None,
        )
