"""What has happened to an instrument, with notes and photographs."""

from dataclasses import replace

from PySide6.QtWidgets import QListWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.dialogs.photo_strip import PhotoStrip
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Event
from damqc_desktop.model.instruments import HAPPENINGS, NOTE, REZEROED, Happening
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import parse_time, show_time
from damqc_desktop.project import photos
from damqc_desktop.project.register import Entry
from damqc_desktop.project.registering import set_history
from damqc_desktop.project.snapshot import Project


class InstrumentHistoryDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, entry: Entry, step: Event | None = None) -> None:
        """With a `step`, it offers to take that out."""
        self.history, self.list, self.pictures = list(entry.instrument.history), QListWidget(), PhotoStrip(session)
        results = session.project.results_of(entry)
        unit = session.project.sensors[results[0]].unit if results else ""
        self.form = Form({
            "since": Setting("", "Date", "Such as 2024-03-01, or 2024-03-01 14:00."),
            "what": Setting(NOTE, "What happened", "", choices=HAPPENINGS),
            "change": Setting(0.0, "Add", "To its result from then on. For a casing, the length that was added.", unit),
            "note": Setting("", "Note", ""),
        })  # fmt: skip
        if step:
            self.form.show_values(
                {"since": show_time(step.start), "what": REZEROED, "change": f"{-(step.lasting_step or step.size):.3g}"}
            )
        about = tr(
            "The readings may jump at a re-zero, an extension, a recalibration or a replacement. Give the amount, and "
            "it is corrected; leave it empty, and the instrument's baseline starts afresh. Raw values stay as they are."
        )
        tools = row(
            button(
                tr("Add photographs…"),
                lambda: self.attempt(self._choose_photos),
                tr("To the selected entry, or else to the new one"),
            ),
            button(tr("Remove the selected entry"), self._remove),
            None,
        )
        title = tr("History of {}").format(entry.instrument.name)
        parts = (
            (self.list, 1),
            self.pictures,
            tools,
            label(tr("New entry"), "title"),
            self.form,
            label(about, "faint", wrap=True),
        )
        super().__init__(parent, title, *parts, act=self._save, verb=tr("Save and analyse"), size=(560, 520))
        self.session, self.entry = session, entry
        self._of_the_new: tuple[str, ...] = ()
        self.list.addItems([each.told for each in self.history])
        self.list.itemSelectionChanged.connect(self._show_photos)
        self._show_photos()
        self.form.fields["since"].setFocus()

    def _show_photos(self) -> None:
        chosen = self.list.selectedItems()
        self.pictures.show_photos(self.history[self.list.currentRow()].photos if chosen else self._of_the_new)

    def _choose_photos(self) -> None:
        self.pictures.choose()
        if self.list.selectedItems():
            line = self.list.currentRow()
            self.history[line] = replace(self.history[line], photos=self.pictures.keys)
        else:
            self._of_the_new = self.pictures.keys

    def _remove(self) -> None:
        if self.list.selectedItems():
            line = self.list.currentRow()
            self.list.clearSelection()
            self.list.blockSignals(True)
            self.list.takeItem(line)
            self.list.clearSelection()
            self.list.blockSignals(False)
            del self.history[line]

    def has_unsaved_work(self) -> bool:
        return bool(
            self.pictures.added
            or self.form.fields["note"].text()
            or tuple(self.history) != self.entry.instrument.history
        )

    def _save(self) -> None:
        values, history = self.form.values(), list(self.history)
        if values or self._of_the_new:
            if "since" not in values:
                raise DamQCError(tr("The new entry needs its date."))
            since = show_time(parse_time(values["since"])).removesuffix(" 00:00")
            history.append(
                Happening(
                    since, values.get("what", NOTE), values.get("change"), values.get("note", ""), self._of_the_new
                )
            )

        def save(project: Project) -> None:
            photos.keep_photos(project, list(self.pictures.added.values()))
            set_history(project, self.entry.id, history)

        self.session.change(save, then_run=True)
