"""The visits to a site: who went, what they saw, and what was done to its cracks."""

from dataclasses import replace
from datetime import date

from PySide6.QtWidgets import QComboBox, QListWidget, QPlainTextEdit, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form, typed_number
from damqc_desktop.gui.dialogs.photo_strip import PhotoStrip
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, column, holding, label, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.visits import GAUGE_REPLACED, MEASURED, REPAIRED, OnCrack, Visit, visit_date
from damqc_desktop.project import journal, photos
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.visits import save_visits

_WORK, _WIDTH = 1, 2


class VisitsDialog(Dialog):
    """It opens on a new visit. All that is entered is saved together."""

    def __init__(self, parent: QWidget, session: Session, site: str | None) -> None:
        project = session.project
        self.site, self.list, self.notes = QComboBox(), QListWidget(), QPlainTextEdit(tabChangesFocus=True)
        for each in project.sites:
            self.site.addItem(each or project.title, each)
        self.site.setCurrentIndex(max(self.site.findData(site), 0))
        self.form = Form({
            "date": Setting("", "Date", "Such as 2024-03-01, or 2024-03-01 14:00."),
            "inspector": Setting("", "Inspector", ""),
        })  # fmt: skip
        self.notes.setMinimumHeight(50)
        self.notes.setPlaceholderText(tr("What was seen"))
        self.cracks = Sheet([tr("Crack"), tr("Work done"), tr("Width measured (mm)")], fixed=(0,))
        self.cracks.verticalHeader().hide()
        self.cracks.horizontalHeader().setStretchLastSection(True)
        self.cracks.setColumnWidth(0, 190)
        self.cracks.setColumnWidth(_WORK, 190)
        self.pictures = PhotoStrip(session)
        self.remove = button(tr("Remove this visit"), self._remove)
        about = tr(
            "A repair starts a new baseline, at the width measured after it or else at 0. A new gauge carries on from "
            "the old one. Photographs are kept at {:,} pixels on their longer side."
        ).format(photos.LONGEST_SIDE)
        left = holding(column(self.site, (self.list, 1), self.remove))
        left.setFixedWidth(220)
        tools = row(
            button(tr("Add photographs…"), lambda: self.attempt(self.pictures.choose)),
            button(tr("Remove the selected photograph"), self.pictures.remove_selected),
            None,
        )
        right = column(
            self.form, (self.notes, 2), (self.cracks, 3), self.pictures, tools, label(about, "faint", wrap=True)
        )
        super().__init__(
            parent, tr("Visits"), (row(left, (right, 1)), 1), act=self._save, verb=tr("Save"), size=(860, 540)
        )
        self.session = session
        self.visits = {each.id: each for each in project.visits}
        self._listed: list[Visit] = []
        self._keys: list[int] = []
        self._site_index = self.site.currentIndex()
        self._list_visits()
        self.site.activated.connect(self._site_chosen)
        self.list.currentRowChanged.connect(self._visit_chosen)
        self.notes.setFocus()

    def _list_visits(self, chosen: int | None = None) -> None:
        project, site = self.session.project, self.site.currentData()
        own = sorted(
            (each for each in self.visits.values() if each.site == site), key=lambda each: each.date, reverse=True
        )
        self._listed = [Visit(journal.new_id(), site, date.today().isoformat(), project.reviewer), *own]
        self._line = next((at for at, each in enumerate(self._listed) if each.id == chosen), 0)
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([tr("A new visit"), *(f"{each.date}  {each.inspector}" for each in own)])
        self.list.setCurrentRow(self._line)
        self.list.blockSignals(False)
        self._show(self._listed[self._line])

    def _show(self, visit: Visit) -> None:
        project, done = self.session.project, {each.sensor: each for each in visit.cracks}
        self.form.show_values({"date": visit.date, "inspector": visit.inspector})
        self.notes.setPlainText(visit.notes)
        self.pictures.show_photos(visit.photos)
        self.remove.setEnabled(visit.id in self.visits)
        at_site = (key for key, info in project.sensors.items() if info.site == visit.site and project.is_crack(key))
        self._keys = list(dict.fromkeys([*at_site, *done]))
        self.cracks.setRowCount(0)
        self.cracks.setVisible(bool(self._keys))
        for line, key in enumerate(self._keys):
            own, work = done.get(key, OnCrack(key, MEASURED)), QComboBox()
            for what, text in (
                (MEASURED, ""),
                (REPAIRED, tr("Crack repaired")),
                (GAUGE_REPLACED, tr("Gauge replaced or re-zeroed")),
            ):
                work.addItem(text, what)
            work.setCurrentIndex(work.findData(own.what))
            self.cracks.put(line, 0, project.every_sensor[key].short_name)
            self.cracks.setCellWidget(line, _WORK, work)
            self.cracks.put(line, _WIDTH, "" if own.width is None else f"{own.width:g}")

    def _on_cracks(self) -> tuple[OnCrack, ...]:
        self.cracks.setCurrentCell(-1, -1)  # which takes in a width that is still being typed
        found = []
        for line, key in enumerate(self._keys):
            work, width = self.cracks.cellWidget(line, _WORK), self.cracks.text(line, _WIDTH)
            assert isinstance(work, QComboBox)
            try:
                if width or work.currentIndex():
                    found.append(OnCrack(key, work.currentData(), typed_number(width) if width else None))
            except DamQCError as error:
                raise DamQCError(f"{self.cracks.text(line, 0)}: {error}") from None
        return tuple(found)

    def _entered(self) -> Visit:
        values = self.form.values()
        return replace(
            self._listed[self._line],
            date=visit_date(values.get("date", "")),
            inspector=values.get("inspector", ""),
            notes=self.notes.toPlainText().strip(),
            photos=self.pictures.keys,
            cracks=self._on_cracks(),
        )

    def _keep(self) -> None:
        if (entered := self._entered()) != self._listed[self._line]:
            self.visits[entered.id] = entered

    def _visit_chosen(self, line: int) -> None:
        if self.attempt(self._keep):
            return self._list_visits(self._listed[line].id if line > 0 else None)
        self.list.blockSignals(True)
        self.list.setCurrentRow(self._line)
        self.list.blockSignals(False)
        return None

    def _site_chosen(self) -> None:
        if self.attempt(self._keep):
            self._site_index = self.site.currentIndex()
            self._list_visits()
        self.site.setCurrentIndex(self._site_index)

    def _remove(self) -> None:
        del self.visits[self._listed[self._line].id]
        self._list_visits()

    @property
    def _has_changes(self) -> bool:
        return self.visits != {each.id: each for each in self.session.project.visits}

    def has_unsaved_work(self) -> bool:
        try:
            return self._has_changes or self._entered() != self._listed[self._line]
        except DamQCError:
            return True

    def _save(self) -> None:
        self._keep()
        if not self._has_changes and not self._line:  # a visit of today, with nothing to note
            self.visits[self._listed[0].id] = self._listed[0]
        wanted = {key for visit in self.visits.values() for key in visit.photos}

        def save(project: Project) -> None:
            photos.keep_photos(project, [data for key, data in self.pictures.added.items() if key in wanted])
            save_visits(
                project, list(self.visits.values()), [each.id for each in project.visits if each.id not in self.visits]
            )

        self.session.change(save)
        self.session.tell_last_action()
