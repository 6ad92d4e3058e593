"""What each instrument would read with the pool held at a level."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from damqc_desktop import engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.forms import typed_number
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.views.site.sections import SectionChooser, SectionView
from damqc_desktop.gui.widgets import Role, Table, column, holding, label, named, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.predictions import ABOUT_PREDICTIONS, Prediction
from damqc_desktop.model.states import State
from damqc_desktop.project.daily import date_of

_HEADINGS = ("Sensor", "Expected", "Range", "Against its limits", "Newest")


class WhatIfTab(QWidget):
    sensor_opened = Signal(object)

    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self.what_if: Any = None
        self.predictions: dict[int, Prediction] = {}
        self._fitted: object = None
        self.level, self.unit = named(QLineEdit(), tr("Pool level")), label()
        self.level.setFixedWidth(self.fontMetrics().horizontalAdvance("00000.00") + 16)
        self.summary, self.table = label(wrap=True), Table()
        self.summary.setToolTip(tr(ABOUT_PREDICTIONS))
        self.chooser, self.view = SectionChooser(state), SectionView()
        self.section = holding(column((self.view, 1)))
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.table)
        splitter.addWidget(self.section)
        splitter.setSizes([200, 290])
        asked = row(label(tr("What if the pool stood at"), "strong"), self.level, self.unit, None, self.chooser)
        self.setLayout(column(asked, self.summary, (splitter, 1), margin=4))
        self.table.cells.extras[int(Role.DecorationRole)] = self._swatch
        self.level.textEdited.connect(self._answer)
        self.level.returnPressed.connect(self._answer)
        self.chooser.currentChanged.connect(self._answer)
        self.view.opened.connect(self.sensor_opened)
        self.table.activated.connect(lambda index: self.sensor_opened.emit(list(self.predictions)[index.row()]))
        self.session.jobs.cancelled.connect(self._cancelled)
        self.setFocusProxy(self.level)

    def _swatch(self, line: int, at: int) -> QColor | None:
        state = list(self.predictions.values())[line].state
        return QColor(state.colour(theme.is_dark())) if at == 3 and state >= State.WARNING else None

    def _say(self, text: str, alert: bool = False) -> None:
        self.summary.setText(text)
        self.summary.setStyleSheet(f"color: {theme.colour('alert')}; font-weight: 600" * alert)

    def _clear(self, text: str) -> None:
        self.predictions = {}
        self.table.show_rows([])
        self.view.show_section(None)
        self._say(text)

    def refresh(self) -> None:
        self.chooser.refresh()
        self.section.setVisible(bool(self.chooser.sections))
        if (view := self.state.view) is self._fitted:
            return
        if not view or not self.what_if or self.what_if.readings.layout.pool != view.layout.pool:
            self.level.clear()
        self._fitted, self.what_if = view, None
        self._clear(tr("Fitting each instrument to the pool…"))
        self.session.jobs.drop("what if")
        if view:
            self.session.jobs.start(
                "what if", tr("Fitting"), lambda job: engine.WhatIf(view.readings, job), self._present, self._failed
            )

    def _cancelled(self, key: str) -> None:
        if key == "what if":
            self._fitted = None
            self._clear(tr("Cancelled. Open this tab again to start over."))

    def _failed(self, error: Exception) -> None:
        self._clear(str(error).replace(" (--level)", "")) if isinstance(
            error, DamQCError
        ) else self.session.jobs.failed.emit(error)

    def _present(self, what_if: Any) -> None:
        self.what_if = what_if
        self.unit.setText(f"{what_if.unit}?")
        if not self.level.text():
            self.level.setText(f"{round(what_if.highest, 2):g}")
            self.level.selectAll()
        self._answer()

    def _show_table(self, level: float) -> None:
        daily, pool = self.what_if.readings.daily, self.what_if.readings.layout.pool
        earlier, rows = {day: daily.on(day) for day in self.what_if.earlier_days(level)}, list(self.predictions.items())

        def text(line: int, column: int) -> str:
            key, each = rows[line]
            if column >= len(_HEADINGS):
                (day, read), at = list(earlier.items())[column - len(_HEADINGS)], daily.place[key]
                value = tr("dry") if np.isnan(read.values[at]) else each.told(read.values[at])
                return (value + f" ({read.days[at] - day:+d} d)" * bool(read.days[at] != day)) * bool(read.found[at])
            low, high = (each.told(each.expected + sign * each.band) for sign in (-1, 1))
            reach = (
                tr("{} to {}").format(low.removesuffix(each.unit).strip(), high)
                + tr(", extrapolated") * each.extrapolated
            )
            return (each.name, each.told(each.expected), reach * (not each.note), each.verdict, each.told(each.latest))[
                column
            ]

        then = [f"{date_of(day)}\n{tr('pool')} {read.values[daily.place[pool]]:.2f}" for day, read in earlier.items()]
        self.table.cells.show([*map(tr, _HEADINGS), *then], len(rows), text)
        self.table.fit_columns()
        self.table.setColumnWidth(3, min(self.table.columnWidth(3), self.table.width() * 2 // 5))

    def _answer(self) -> None:
        view = self.state.view
        if not self.what_if or not view or view is not self._fitted:
            return None
        try:
            self.predictions = self.what_if.at(level := typed_number(self.level.text()))
        except DamQCError as error:
            return self._clear(str(error) if self.level.text() else tr(ABOUT_PREDICTIONS))
        self._say(f"{self.what_if.summary(level)} {tr(ABOUT_PREDICTIONS)}", not self.what_if.holds(level))
        self._show_table(level)
        return self.view.show_section(
            view.held(section, level, self.predictions) if (section := self.chooser.section) else None
        )
