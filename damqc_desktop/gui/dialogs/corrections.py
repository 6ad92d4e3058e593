"""Re-zeroes, calibrations, and readings entered by hand."""

from datetime import datetime

from PySide6.QtWidgets import QListWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form, typed_number
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Event
from damqc_desktop.model.records import Rezero
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import parse_time, show_time
from damqc_desktop.project import edits
from damqc_desktop.project.entering import Entered, enter_readings
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.review.typing_check import doubt_about


class RezeroDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, info: SensorInfo, step: Event | None = None) -> None:
        self.rezeroes, self.list = session.project.rezeroes(info.id), QListWidget()
        self.list.addItems([f"{each.since}   {each.offset:+g} {info.unit}   {each.comment}" for each in self.rezeroes])
        self.list.setMaximumHeight(90)
        self.form = Form({
            "since": Setting("", "From", "The first reading on the new zero, such as 2024-03-01 14:00."),
            "offset": Setting(0.0, "Add", "Added to every reading from then on.", info.unit),
            "comment": Setting("", "Why", "Such as: instrument replaced."),
        })  # fmt: skip
        self.form.show_values(
            {"since": show_time(step.start), "offset": f"{-(step.lasting_step or step.size):.5g}"} if step else {}
        )
        about = label(
            tr("Use this only where the instrument changed, never for real movement. Raw values stay as they are."),
            wrap=True,
        )
        earlier = (
            (self.list, row(button(tr("Remove the selected re-zero"), self._remove), None)) if self.rezeroes else ()
        )
        super().__init__(
            parent,
            tr("Re-zero {}").format(info.name),
            about,
            *earlier,
            self.form,
            act=self._save,
            verb=tr("Save and analyse"),
        )
        self.session, self.info = session, info

    def _remove(self) -> None:
        if (line := self.list.currentRow()) >= 0:
            del self.rezeroes[line]
            self.list.takeItem(line)

    def _save(self) -> None:
        values = self.form.values()
        new = (
            [Rezero(show_time(parse_time(values.get("since", ""))), values["offset"], values.get("comment", ""))]
            if values.get("offset")
            else []
        )
        self.session.change(
            lambda project: edits.set_rezeroes(project, self.info.id, self.rezeroes + new), then_run=True
        )


class ReadingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, info: SensorInfo) -> None:
        self.form = Form({
            "value": Setting("", "Reading", "As the instrument shows it.", info.unit),
            "time": Setting("", "Time", "On the logger's clock, such as 2024-03-01 14:00."),
            "comment": Setting("", "Comment", ""),
        })  # fmt: skip
        self.form.show_values({"time": datetime.now().strftime("%Y-%m-%d %H:%M")})
        super().__init__(
            parent, tr("Enter a reading for {}").format(info.name), self.form, act=self._save, verb=tr("Save")
        )
        self.session, self.history = session, read_history(session.project, info.id)
        for name in ("value", "time"):
            self.form.fields[name].textEdited.connect(self._warn)

    def _entered(self) -> tuple:
        return parse_time(self.form.fields["time"].text()), typed_number(self.form.fields["value"].text())

    def _warn(self) -> None:
        try:
            self.complain(doubt_about(self.session.project, self.history, *self._entered()))
        except DamQCError:  # half typed
            self.complain("")

    def _save(self) -> None:
        time, value = self._entered()
        self.session.change(
            lambda project: enter_readings(
                project, time, [Entered(self.history.info.id, value)], self.form.fields["comment"].text()
            ),
            then_run=True,
        )
