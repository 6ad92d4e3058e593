"""A site's earthquakes, floods and works, and what each changed."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.site_events import edit_site_event
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.widgets import Role, Table, button, column, label, named, row, tr
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.site_changes import ABOUT_CHANGES
from damqc_desktop.model.times import Period
from damqc_desktop.project import site as records
from damqc_desktop.project.daily import day_of
from damqc_desktop.review.happenings import unrecorded

_NONE = (
    "Record an earthquake, a flood, grouting or a drawdown. It then shows on every plot, and here with what it changed."
)


class EventsTab(QWidget):
    sensor_opened = Signal(object, object)  # and a span of time
    compared = Signal()

    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state, self.session = state, state.session
        self.events, self.recorded = list[SiteEvent](), list[SiteEvent]()
        self.found: Any = None
        self._asked: object = None
        self.list, self.table = named(QListWidget(), tr("Site events")), Table()
        self.list.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 10)
        self.summary = label(look="strong", wrap=True)
        self.new = button(tr("New event…"), lambda: edit_site_event(self, self.session, state.site))
        self.edit = button(tr("Edit…"), lambda: edit_site_event(self, self.session, state.site, self.chosen))
        self.remove = button(tr("Remove"), self._remove)
        self.compare = button(
            tr("On the plan"), self._compare, tr("Shows the day before it and the day after it side by side")
        )
        buttons = column(row(self.new, self.edit), row(self.compare, self.remove), None)
        self.setLayout(
            column(
                row((self.list, 1), buttons),
                self.summary,
                (self.table, 1),
                label(tr(ABOUT_CHANGES), "faint", True),
                margin=4,
            )
        )
        self.table.cells.extras[int(Role.FontRole)] = self._font
        self.list.currentRowChanged.connect(self._show_chosen)
        self.table.activated.connect(lambda index: self._open(index.row()))
        self.setFocusProxy(self.list)

    @property
    def chosen(self) -> SiteEvent | None:
        return self.events[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def _font(self, line: int, at: int) -> QFont | None:
        return (
            QFont(self.font().families(), -1, QFont.Weight.DemiBold)
            if self.found.changes[line].changed and at < 3
            else None
        )

    def _remove(self) -> None:
        if event := self.chosen:
            self.session.change(lambda project: records.save(project, removed=[event]))
            self.session.tell_last_action()

    def _compare(self) -> None:
        if event := self.chosen:
            self.state.set_days(day_of(event.span.end) + 1, day_of(event.span.start) - 1)
            self.compared.emit()

    def _open(self, line: int) -> None:
        self.sensor_opened.emit(
            self.found.changes[line].sensor, Period(self.found.event.span.start, self.found.event.span.end)
        )

    def refresh(self) -> None:
        view = self.state.view
        recorded = records.site_events(view.readings.project, self.state.site) if view else []
        events = sorted(
            [*recorded, *(unrecorded(view.review, self.state.site) if view else ())],
            key=lambda each: each.span.start,
            reverse=True,
        )
        if (events, recorded) != (self.events, self.recorded):
            wanted = next((each for each in recorded if each not in self.recorded and self.events), self.chosen)
            self.list.blockSignals(True)
            self.list.clear()
            self.events, self.recorded = events, recorded
            self.list.addItems(
                [
                    f"{each.when}   {tr(each.title)}" + tr("   (not recorded yet)") * (each not in recorded)
                    for each in events
                ]
            )
            self.list.setCurrentRow(events.index(wanted) if wanted in events else 0)
            self.list.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        event, view = self.chosen, self.state.view
        self.edit.setText(tr("Edit…") if not event or event in self.recorded else tr("Record it…"))
        for each, enabled in ((self.edit, event), (self.compare, event), (self.remove, event in self.recorded)):
            each.setEnabled(bool(enabled))
        if self._asked == (event, view):
            return
        self._asked = event, view
        self.table.show_rows([])
        self.summary.setText(tr("Working…") if event else tr(_NONE))
        self.session.jobs.drop("site event")
        if event and view:
            self.session.jobs.start(
                "site event", "", lambda job: engine.before_and_after(view.readings.project, event, job), self._present
            )

    def _present(self, found: Any) -> None:
        self.found = found
        self.summary.setText(found.summary)
        self.table.show_rows(found.shown())
