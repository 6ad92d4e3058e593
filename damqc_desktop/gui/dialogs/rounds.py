"""One sheet for a whole round of hand readings."""

from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QHeaderView, QLineEdit, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.forms import Dialog, ask, typed_number
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.instruments import POSITIONED, PROFILED, STANDPIPE, TYPES, Instrument
from damqc_desktop.model.observations import DRY, NOTHING, OVERFLOWING, STATE, Observation
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import parse_time, show_date
from damqc_desktop.project.entering import Entered, enter_readings
from damqc_desktop.project.register import instrument_id
from damqc_desktop.review.rounds import Stop, tried

_HEADINGS = ("Instrument", "Due", "Last read", "Last reading", "Reading", "Converted", "Check", "Remarks")
_DUE, _READING, _CONVERTED, _CHECK, _REMARKS = 1, 4, 5, 6, 7
_STATES = {"dry": DRY, "blocked": STATE, "frozen": STATE, "no access": STATE, "overflowing": OVERFLOWING}
_NEW = {
    "name": Setting("", "Name", ""),
    "type": Setting(
        STANDPIPE, "Type", "", choices=tuple(name for name in TYPES if name not in (*PROFILED, *POSITIONED))
    ),
    "top": Setting(
        0.0, "Top of casing", "For a standpipe. Other constants are entered under Project ▸ Instruments.", "m"
    ),
    "every": Setting(0.0, "Read every", "", "days", (0, 4000)),
}


class RoundDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, site: str, stops: list[Stop]) -> None:
        self.table = Sheet([tr(each) for each in _HEADINGS], {0, 1, 2, 3, _CONVERTED, _CHECK})
        self.table.verticalHeader().hide()
        self.table.setWordWrap(True)
        self.table.horizontalHeader().setSectionResizeMode(_CHECK, QHeaderView.ResizeMode.Stretch)
        self.time, self.count = QLineEdit(datetime.now().strftime("%Y-%m-%d %H:%M")), label(look="faint")
        about = label(
            tr("Type each reading and press Enter, or type {}. Leave empty what was not visited.").format(
                ", ".join(_STATES)
            ),
            "faint",
        )
        tools = row(
            button(tr("Add an instrument…"), self._add),
            button(tr("Save a field sheet…"), lambda: self.attempt(self._print)),
            None,
            self.count,
        )
        title = tr("Round: {}").format(site or session.project.title)
        parts = row(label(tr("Read on")), self.time, (about, 1)), (self.table, 1), tools
        super().__init__(parent, title, *parts, act=self._save, verb=tr("Save the round"), size=(1120, 580))
        self.session, self.site, self.stops = session, site, list[Stop]()
        self.ok.setDefault(False)
        self.ok.setAutoDefault(False)
        for stop in stops:
            self._append(stop)
        self.table.pasted = lambda text: self.table.paste(text, grows=False)
        self.table.cellChanged.connect(lambda line, at: self._check(line) if at == _READING else None)
        self.time.editingFinished.connect(lambda: self.attempt(self._time_changed))
        self._time_changed()
        self.table.setCurrentCell(0, _READING)
        self.table.setFocus()

    def _append(self, stop: Stop) -> None:
        self.stops.append(stop)
        for at, text in enumerate((stop.name, "", stop.last_read, stop.last, "", "", "", "")):
            self.table.put(len(self.stops) - 1, at, text)
        for at in (0, 2, 3):
            self.table.resizeColumnToContents(at)

    def _time_changed(self) -> None:
        time = parse_time(self.time.text())
        dues = [stop.due(time) for stop in self.stops]
        for line, due in enumerate(dues):
            self.table.put(line, _DUE, due).setForeground(
                QColor(theme.colour("alert" if due.startswith("overdue") else "faint"))
            )
            self._check(line)
        self.table.resizeColumnToContents(_DUE)
        overdue = sum(due.startswith("overdue") for due in dues)
        self.count.setText(
            tr("{}: {} due, {} overdue").format(words.count(len(dues), "instrument"), dues.count("due"), overdue)
        )

    def _entered(self, line: int) -> Entered | None:
        stop, text, remark = self.stops[line], self.table.text(line, _READING), self.table.text(line, _REMARKS)
        observation = Observation(remark) if remark else NOTHING
        if text.lower() in _STATES:
            return Entered(
                stop.where, np.nan, Observation(text.lower(), _STATES[text.lower()]).together_with(observation)
            )
        if not text:
            return Entered(stop.where, np.nan, Observation(remark, STATE)) if remark else None
        try:
            return Entered(stop.where, typed_number(text), observation)
        except DamQCError:
            raise DamQCError(
                tr("{}: '{}' is no number, nor one of {}.").format(stop.name, text, ", ".join(_STATES))
            ) from None

    def _check(self, line: int) -> None:
        try:
            entered = self._entered(line)
            has_value = entered and not np.isnan(entered.value)
            converted, doubt = (
                tried(self.session.project, self.stops[line], parse_time(self.time.text()), entered.value)
                if entered and has_value
                else ("", "")
            )
        except DamQCError as error:
            converted, doubt = "", str(error)
        self.table.put(line, _CONVERTED, converted)
        self.table.put(line, _CHECK, doubt).setForeground(QColor(theme.colour("alert")))
        self.table.resizeRowToContents(line)

    def _add(self) -> None:
        def add(values: dict[str, Any]) -> None:
            name = values["name"]
            new = [stop.where.name.casefold() for stop in self.stops if isinstance(stop.where, Instrument)]
            if not name or name.casefold() in new or instrument_id(self.site, name) in self.session.project.entries:
                raise DamQCError(tr("Give it a name that no other instrument has."))
            facts = {each: values[each] for each in ("top", "every") if values[each]} | {
                "installed": show_date(parse_time(self.time.text()))
            }
            self._append(Stop.new(Instrument(name, self.site, values["type"], facts)))
            self.table.setCurrentCell(len(self.stops) - 1, _READING)

        ask(self, tr("New instrument"), _NEW, {}, add)

    def _print(self) -> None:
        from damqc_desktop.report.field_sheet import write_field_sheet

        if name := QFileDialog.getSaveFileName(self, tr("Save a field sheet"), "field sheet.pdf", tr("PDF (*.pdf)"))[0]:
            path = Path(name if name.lower().endswith(".pdf") else f"{name}.pdf")
            write_field_sheet(self.session.project, {self.site: self.stops}, path, parse_time(self.time.text()))
            self.count.setText(tr("Wrote {}").format(path.name))

    def _save(self) -> None:
        time = parse_time(self.time.text())
        typed = {stop: each for line, stop in enumerate(self.stops) if (each := self._entered(line))}
        if not typed:
            raise DamQCError(tr("No reading has been typed."))
        if time > np.datetime64(datetime.now(), "us") + np.timedelta64(1, "D"):
            raise DamQCError(tr("{} is in the future.").format(show_date(time)))
        if again := [
            stop.name for stop in typed if stop.read and time in stop.read.sensor.times[stop.read.sensor.heard]
        ]:
            told = tr(
                "{} already has a reading at this time. "
                "Undo that round, or reject the reading and give the re-read its own time."
            )
            raise DamQCError(told.format(words.listed(again)))
        self.session.change(lambda project: enter_readings(project, time, list(typed.values())), then_run=True)

    def has_unsaved_work(self) -> bool:
        return any(self.table.text(line, at) for line in range(len(self.stops)) for at in (_READING, _REMARKS))
