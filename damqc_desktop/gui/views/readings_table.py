"""A sensor's readings as a table."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from damqc_desktop.gui.widgets import Table, column, label, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.events import READING_DECISIONS
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.times import show_time
from damqc_desktop.project.history import History

_HEADINGS = ("Time", "Raw", "Observation", "Flag", "Decision", "Denoised", "Expected", "Reason")
_MOST_MIRRORED = 2000  # separate runs of rows; Qt's selections are slow beyond that


class ReadingsTable(QWidget):
    picked = Signal(object)  # rows of the sensor

    def __init__(self) -> None:
        super().__init__()
        self.table = Table()
        self.flagged_only = QCheckBox(tr("Flagged or decided only"))
        self.setLayout(column(row(self.flagged_only, None, label(tr("Ctrl+C copies"), "faint")), self.table))
        self.history: History | None = None
        self.rows = np.empty(0, int)
        self._mirroring = False
        self.flagged_only.toggled.connect(lambda: self.show_history(self.history))
        self.table.selectionModel().selectionChanged.connect(self._selection_changed)

    def _text(self, line: int, at: int) -> str:
        assert self.history
        history, index = self.history, self.rows[line]
        if at in (1, 5, 6):
            value = float({1: history.sensor.raw, 5: history.result.denoised, 6: history.result.expected}[at][index])
            return "" if np.isnan(value) else repr(value) if at == 1 else words.reading(value)
        if at == 0:
            return show_time(history.sensor.times[index])
        if at == 2:
            return history.sensor.observations[index].shown
        if at == 7:
            return history.reasons[1][history.reasons[0][index]]
        return tr(Flag(history.result.flags[index]).label if at == 3 else READING_DECISIONS[history.decisions[index]])

    def show_history(self, history: History | None) -> None:
        self.history = history
        self.rows = np.arange(len(history.sensor) if history else 0)
        if history and self.flagged_only.isChecked():
            self.rows = np.flatnonzero(is_flagged(history.result.flags) | (history.decisions > 0))
        headings = list(map(tr, _HEADINGS))
        self.table.cells.show(headings, len(self.rows), self._text)
        number = "-0000.00000"
        self.table.size_columns("2024-00-00 00:00:0", number, "Observation", "suspect", "rejected", number, number)
        self.table.setColumnHidden(2, not (history and history.sensor.observations))

    def scroll_to(self, reading: int) -> None:
        line = min(int(self.rows.searchsorted(reading)), len(self.rows) - 1)
        self.table.scrollTo(self.table.cells.index(line, 0), Table.ScrollHint.PositionAtCenter)

    def mirror(self, chosen: np.ndarray) -> None:
        """Shows a selection that was made on the plot."""
        lines = np.flatnonzero(np.isin(self.rows, chosen)) if len(chosen) else chosen
        self._mirroring = True
        self.table.select((lines if np.count_nonzero(np.diff(lines) > 1) < _MOST_MIRRORED else lines[:1]).tolist())
        self._mirroring = False

    def _selection_changed(self) -> None:
        if not self._mirroring:
            self.picked.emit(self.rows[self.table.selected_rows()])
