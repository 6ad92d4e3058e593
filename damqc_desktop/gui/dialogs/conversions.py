"""Derives a sensor by a usual conversion or a formula, and shows what that gives on the real readings."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, column, holding, label, row, scrolling, tr
from damqc_desktop.model import units, words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.formulas import FUNCTIONS
from damqc_desktop.model.presets import FIELDS, PRESETS, SENSOR_FIELDS
from damqc_desktop.model.records import Conversion
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import show_time, to_seconds
from damqc_desktop.project.conversions import conversion_body, conversions_of, derive_sensor, written_out
from damqc_desktop.project.history import Reader
from damqc_desktop.project.snapshot import Project, SensorInfo

_PAUSE_MS, _NEWEST_SHOWN = 150, 4
_NAMES = {
    "name": Setting("", "Name", ""),
    "unit": Setting("", "Unit", "Of the result."),
    "since": Setting(
        "", "From", "The date from which this conversion holds, such as 2024-03-01. If it is empty, it always has."
    ),
}


def _likely_preset(info: SensorInfo) -> str:
    if info.kind == "vibrating wire" or units.conversion(info.unit, "Hz"):
        return "wire"
    if units.is_length(info.unit):
        return "v-notch" if info.kind == "seepage" else "dip" if info.kind in ("piezometer", "other") else "change"
    return "pressure" if units.conversion(info.unit, "kPa") else ""


def _preview(project: Project, body: dict[str, Any], name: str, unit: str) -> Figure:
    with project.database.reading() as connection:
        reader = Reader(connection, project)
        derived, key = reader.derived(body), body["list"][-1]["source"]
        source = reader.input(key).sensor
    rows = np.flatnonzero(~np.isnan(derived.values))[: -_NEWEST_SHOWN - 1 : -1]
    read = source.values[source.times.searchsorted(derived.times[rows]).clip(max=len(source) - 1)]
    table = [
        [show_time(time), words.reading(given, source.unit), words.reading(float(f"{value:.7g}"), unit)]
        for time, given, value in zip(derived.times[rows], read.tolist(), derived.values[rows].tolist(), strict=True)
    ]
    lacking = int(np.count_nonzero(derived.lacking))
    caption = tr("{} give no result.").format(words.count(lacking, "reading")) * bool(lacking)
    panel = Panel(axis_label(name, unit), [Trace("", to_seconds(derived.times), derived.values)])
    return Figure([panel], caption, [["Time", source.name, "Result"], *table])


class ConversionDialog(Dialog):
    """On a raw sensor it derives a new one; on a derived sensor it edits its conversions."""

    def __init__(self, parent: QWidget, session: Session, info: SensorInfo) -> None:
        project, self.info = session.project, info
        self.conversions = conversions_of(project, info.id)
        self.existing = info.id if self.conversions else None
        self.conversions = self.conversions or [
            Conversion("", f"[{info.name}]", _likely_preset(info), {"source": info.name})
        ]
        self.names, self.which, self.preset, self.pages = Form(_NAMES), QComboBox(), QComboBox(), QStackedWidget()
        others = tuple(project.sensors[key].name for key in project.listed if key != self.existing)
        self.forms: dict[str, Form] = {}
        for name, preset in PRESETS.items():
            fields = {
                each: replace(FIELDS[each], choices=others) if each in SENSOR_FIELDS else FIELDS[each]
                for each in preset.fields
            }
            self.forms[name] = Form(fields)
            self.preset.addItem(tr(preset.label), name)
            self.pages.addWidget(scrolling(self.forms[name]))
        self.preset.addItem(tr("Formula"), "")
        self.formula, self.insert = (
            QPlainTextEdit(tabChangesFocus=True),
            QComboBox(placeholderText=tr("Insert a sensor")),
        )
        self.insert.addItems(others)
        about = tr(
            "Name sensors in square brackets: [P1] - [P2], or [Baro in kPa] to convert one. "
            "There are + - * / ^, first and {}."
        )
        self.pages.addWidget(
            holding(column(self.insert, label(about.format(", ".join(FUNCTIONS)), "faint", wrap=True), None))
        )
        self.formula.setMaximumHeight(64)
        self.view, self.newest = FigureView(), Table()
        self.newest.setMaximumHeight(125)
        chooser = row(
            (self.which, 1),
            button(tr("Add a later one"), lambda: self.attempt(self._add)),
            button(tr("Remove"), self._remove),
        )
        left = holding(column(chooser, self.names, self.preset, (self.pages, 1)))
        left.setFixedWidth(400)
        warning = tr(
            "This is worked out from the register's constants. If you save it here, they no longer apply."
        ) * project.follows_register(info.id)
        right = column(label(warning or tr("Formula"), "faint"), self.formula, (self.view, 1), self.newest)
        super().__init__(
            parent,
            tr("Conversion"),
            (row(left, (right, 1)), 1),
            act=self._save,
            verb=tr("Save and analyse"),
            size=(1020, 600),
        )
        self.session, self._shown = session, 0
        self.names.show_values(
            {"name": info.name, "unit": info.unit}
            if self.existing
            else {"name": tr("{} converted").format(info.name.split(" (")[0])}
        )
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._connect()
        self._show(len(self.conversions) - 1)

    def _connect(self) -> None:
        self._pause.timeout.connect(self._refresh)
        self.which.activated.connect(lambda index: self.attempt(lambda: self._switch(index)))
        self.preset.activated.connect(self._preset_chosen)
        self.insert.textActivated.connect(lambda name: self.formula.insertPlainText(f"[{name}]"))
        self.formula.textChanged.connect(lambda: self.formula.isReadOnly() or self._pause.start())
        self.finished.connect(lambda: self.session.jobs.drop("preview"))
        for form in (self.names, *self.forms.values()):
            form.edited.connect(self._pause.start)
            for field in form.findChildren(QLineEdit):
                field.textEdited.connect(lambda: self._pause.start())

    def _preset_chosen(self) -> None:
        name = self.preset.currentData()
        self.pages.setCurrentIndex(self.preset.currentIndex())
        self.formula.setReadOnly(bool(name))
        self.names.fields["unit"].setPlaceholderText(name and (PRESETS[name].unit or self.info.unit))
        self._pause.start()

    def _show(self, index: int) -> None:
        self._shown, own = index, self.conversions[index]
        self.which.clear()
        self.which.addItems(
            [tr("Conversion {} of {}").format(at + 1, len(self.conversions)) for at in range(len(self.conversions))]
        )
        self.which.setCurrentIndex(index)
        self.names.fields["since"].setText(own.since)
        for form in self.forms.values():
            form.show_values(own.values)
        self.formula.setPlainText(own.formula)
        self.preset.setCurrentIndex(self.preset.findData(own.preset))
        self._preset_chosen()

    def _keep(self) -> tuple[str, str]:
        """Takes what is typed, and returns the sensor's name and unit."""
        names, preset = self.names.values(), self.preset.currentData()
        values = self.forms[preset].values() if preset else {}
        self.conversions[self._shown] = Conversion(names.get("since", ""), self.formula.toPlainText(), preset, values)
        return names.get("name", ""), names.get("unit", self.names.fields["unit"].placeholderText())

    def _refresh(self) -> None:
        def work_out() -> None:
            project, (name, unit) = self.session.project, self._keep()
            body, unit = conversion_body(project, name, unit, self.conversions, self.existing)
            if self.formula.isReadOnly():
                self.formula.setPlainText(written_out(project, self.conversions[self._shown], unit).formula)
            self.session.jobs.start("preview", "", lambda job: _preview(project, body, name, unit), self._present)

        if not self.attempt(work_out):
            self.session.jobs.drop("preview")
            self._present(Figure([]))

    def _present(self, figure: Figure) -> None:
        self.view.show_figure(figure)
        self.newest.show_rows(figure.table)

    def _switch(self, index: int) -> None:
        self._keep()
        self._show(index)

    def _add(self) -> None:
        self._keep()
        self.conversions.append(replace(self.conversions[-1], since=""))
        self._show(len(self.conversions) - 1)
        self.names.fields["since"].setFocus()

    def _remove(self) -> None:
        if len(self.conversions) > 1:
            del self.conversions[self._shown]
            self._show(len(self.conversions) - 1)

    def _save(self) -> None:
        name, unit = self._keep()
        self.session.change(
            lambda project: derive_sensor(project, name, unit, self.conversions, self.existing), then_run=True
        )
