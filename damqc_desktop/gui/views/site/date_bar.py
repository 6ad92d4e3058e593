"""The one slider that dates the plan, the sections and the crest's profile."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.widgets import button, named, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import parse_time
from damqc_desktop.project.daily import date_of, day_of


class DateBar(QWidget):
    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state = state
        self.slider = named(QSlider(Qt.Orientation.Horizontal), tr("Date"))
        self.slider.setPageStep(30)
        self.slider.setToolTip(tr("Arrow keys move a day, and Page Up and Page Down a month"))
        self.date, self.other = (
            named(QLineEdit(), tr("Date")),
            named(QLineEdit(), tr("The date to compare with")),
        )
        self.highest = button(tr("Highest pool"), self._to_highest)
        self.newest = button(tr("Newest"), lambda: state.set_days(None, state.other_day))
        self.compare = QCheckBox(tr("Beside"))
        self.compare.setToolTip(tr("Shows two dates side by side"))
        for field in (self.date, self.other):
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0000-00-00") + 16)
            field.editingFinished.connect(self._typed)
        self.setLayout(row(self.other, (self.slider, 1), self.date, self.highest, self.newest, self.compare, margin=4))
        self.slider.valueChanged.connect(lambda day: state.set_days(day, state.other_day))
        self.compare.clicked.connect(self._compared)
        state.changed.connect(self._refresh)
        state.dated.connect(self._refresh)

    def _to_highest(self) -> None:
        if self.state.view:
            self.state.set_days(self.state.view.readings.highest_day, self.state.other_day)

    def _compared(self, wanted: bool) -> None:
        """With the date that is shown, so that the slider can go on to another; from the newest, with a year before."""
        if view := self.state.view:
            other = max(view.last_day - 365, view.daily.first_day) if self.state.chosen_day is None else self.state.day
            self.state.set_days(None if wanted else self.state.chosen_day, other if wanted else None)

    def _typed(self) -> None:
        if not (view := self.state.view) or not (self.date.isModified() or self.other.isModified()):
            return
        try:
            days = [
                day_of(parse_time(each.text(), end=True)) for each in (self.date, self.other)[: len(self.state.days)]
            ]
        except DamQCError as error:
            self.state.session.said.emit(str(error))
            return self._refresh()
        day, other, *_ = [*(min(max(each, view.daily.first_day), view.last_day) for each in days), None]
        return self.state.set_days(day, other)

    def _refresh(self) -> None:
        state, view = self.state, self.state.view
        self.setEnabled(view is not None)
        self.other.setVisible(state.other_day is not None)
        self.compare.setChecked(state.other_day is not None)
        if view:
            self.slider.blockSignals(True)
            self.slider.setRange(view.daily.first_day, view.last_day)
            self.slider.setValue(state.day)
            self.slider.blockSignals(False)
            self.date.setText(date_of(state.day))
            self.other.setText(date_of(state.days[0]))
            self.highest.setVisible(view.readings.highest is not None)
