"""Re-zeroes, calibrations, and readings entered by hand."""

from dataclasses import asdict, replace
from datetime import datetime

from PySide6.QtWidgets import QComboBox, QListWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form, typed_number
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import Event
from damqc_desktop.model.records import Calibration, Rezero
from damqc_desktop.model.settings import Setting, build, describe
from damqc_desktop.model.times import parse_time, show_time
from damqc_desktop.project import edits
from damqc_desktop.project.corrections import formula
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
        self.form.show_values({"since": show_time(step.start), "offset": f"{-step.size:.5g}"} if step else {})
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


class CalibrationDialog(Dialog):
    """On a raw sensor it derives a new one; on a derived sensor it edits its calibrations."""

    def __init__(self, parent: QWidget, session: Session, info: SensorInfo) -> None:
        derived = session.project.latest("calibrations", info.id)
        self.calibrations = session.project.calibrations(info.id) or [Calibration()]
        self.names = Form(
            {"name": Setting("", "New sensor's name", ""), "unit": Setting("", "Its unit", "Such as kPa or mm.")}
        )
        self.names.show_values(
            {"name": info.name, "unit": info.unit} if derived else {"name": tr("{} calibrated").format(info.name)}
        )
        fields = describe(Calibration)
        others = tuple(each.name for each in session.project.sensors.values() if each.id != info.id)
        fields |= {name: replace(fields[name], choices=others) for name in ("thermometer", "barometer")}
        self.form, self.which, self.formula = Form(fields), QComboBox(), label(look="title", wrap=True)
        self.which.addItems([tr("Calibration {}").format(number + 1) for number in range(len(self.calibrations))])
        chooser = row((self.which, 1), button(tr("Add a later one"), lambda: self.attempt(self._add)))
        super().__init__(
            parent,
            tr("Vibrating-wire calibration"),
            self.names,
            chooser,
            self.form,
            self.formula,
            act=self._save,
            verb=tr("Save and analyse"),
            size=(540, 0),
        )
        self.session, self.source, self.existing = (
            session,
            derived["source"] if derived else info.id,
            info.id if derived else None,
        )
        self._shown = 0
        self.which.activated.connect(lambda index: self.attempt(lambda: self._switch(index)))
        self.form.edited.connect(lambda: self.attempt(self._keep))
        self._show(0)

    def _keep(self) -> None:
        self.calibrations[self._shown] = build(Calibration, self.form.values())
        self.formula.setText(formula(self.calibrations[self._shown]))

    def _show(self, index: int) -> None:
        self._shown = index
        self.which.setCurrentIndex(index)
        self.form.show_values(asdict(self.calibrations[index]))
        self._keep()

    def _switch(self, index: int) -> None:
        self._keep()
        self._show(index)

    def _add(self) -> None:
        self._keep()
        self.calibrations.append(self.calibrations[-1])
        self.which.addItem(tr("Calibration {}").format(len(self.calibrations)))
        self._show(len(self.calibrations) - 1)

    def _save(self) -> None:
        self._keep()
        names = self.names.values()
        self.session.change(
            lambda project: edits.derive_sensor(
                project, self.source, names.get("name", ""), names.get("unit", ""), self.calibrations, self.existing
            ),
            then_run=True,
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
            lambda project: edits.add_reading(
                project, self.history.info.id, time, value, self.form.fields["comment"].text()
            ),
            then_run=True,
        )
