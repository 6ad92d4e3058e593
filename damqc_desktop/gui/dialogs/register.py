"""The register of instruments, as one table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, typed_number
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, message, row, tooltip, tr, without_options
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.figures import axis_label
from damqc_desktop.model.instruments import IN_PLACE, TYPES
from damqc_desktop.model.register_columns import COLUMNS, DATE, NUMBER, Row
from damqc_desktop.model.times import parse_time
from damqc_desktop.project.completion import lacking_results
from damqc_desktop.project.register_rows import register_rows
from damqc_desktop.project.registering import enter_register

_NAMES = list(COLUMNS)
_ALWAYS_SHOWN = (
    "sensor", "type", "chainage", "offset", "top", "tip", "installed", "every", "since", "gauge_factor", "zero_reading",
    "thermal_factor", "zero_temperature", "zero_pressure", "warning_high", "action_high",
)  # fmt: skip
_SPARE_ROWS = 8
_WAS = len(_NAMES)  # a hidden column, by which a renamed instrument keeps its history


class RegisterDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.table = Sheet(
            [axis_label(tr(each.label), each.unit).replace(" ", "\n", 1) for each in COLUMNS.values()] + [""]
        )
        self.table.hideColumn(_WAS)
        self.every_column, self.unused = QCheckBox(tr("Show every column")), label(look="faint", wrap=True)
        about = tr(
            "Type here, or paste from a spreadsheet, with or without its headings. An instrument takes the sensors "
            "that bear its name, and gets its result from its type and constants. A further row with a date under "
            "Since changes constants or limits from then on. Types: {}."
        ).format(", ".join(TYPES))
        self.date_order = QComboBox()
        for order, text in (
            ("auto", tr("Dates: as they show")),
            ("dmy", tr("Dates: day first")),
            ("mdy", tr("Dates: month first")),
        ):
            self.date_order.addItem(text, order)
        tools = row(
            button(tr("Import a sheet…"), self._choose_sheet),
            button(tr("Add a later row"), self._add_row, tr("For a new calibration or new limits")),
            button(tr("Remove the selected rows"), self._remove_rows),
            self.date_order,
            self.every_column,
            None,
        )
        super().__init__(
            parent,
            tr("Instruments"),
            label(about, wrap=True),
            (self.table, 1),
            tools,
            self.unused,
            act=self._save,
            verb=tr("Save and analyse"),
            size=(1240, 600),
        )
        self.session, self._limit_units = session, dict[str, dict[str, str]]()
        self.table.pasted = lambda text: self.attempt(lambda: self._paste(text))
        self.every_column.toggled.connect(self._show_columns)
        self._show([own for _, own in register_rows(session.project)])
        self.table.setCurrentCell(self.table.rowCount() - _SPARE_ROWS, 0)
        self.table.setFocus()
        self._at_first, entries = self._texts(), session.project.entries
        lacking = [f"{entries[key].instrument.name}: {why}" for key, why in lacking_results(session.project).items()]
        self.unused.setText(tr("No result yet. {}").format(" ".join(lacking[:3])) * bool(lacking))

    def _texts(self) -> list[list[str]]:
        rows = ([self.table.text(line, at) for at in range(_WAS)] for line in range(self.table.rowCount()))
        return [each for each in rows if any(each)]

    def has_unsaved_work(self) -> bool:
        return self._texts() != self._at_first

    def _show(self, rows: Sequence[Row]) -> None:
        self.table.setRowCount(0)
        self.table.setRowCount(len(rows) + _SPARE_ROWS)
        for line, own in enumerate(rows):
            self.table.put(line, _WAS, str(own.get("was") or ""))
            for at, name in enumerate(_NAMES):
                if (value := own.get(name)) is not None:
                    text = f"{value:.15g}" if isinstance(value, float) else str(value)
                    self.table.put(line, at, text).setToolTip(tooltip(text) * (len(text) > 30))
        self._show_columns()

    def _show_columns(self) -> None:
        has_strings = any(each.instrument.type == IN_PLACE for each in self.session.project.entries.values())
        shown = (*_ALWAYS_SHOWN, *("reads", "spacing") * has_strings)
        for at, name in enumerate(_NAMES):
            used = any(self.table.text(line, at) for line in range(self.table.rowCount()))
            self.table.setColumnHidden(at, not (used or name in shown or self.every_column.isChecked()))
            self.table.resizeColumnToContents(at)
            self.table.setColumnWidth(at, min(self.table.columnWidth(at), 260))

    def _value(self, line: int, at: int) -> Any:
        text, column = self.table.text(line, at), COLUMNS[_NAMES[at]]
        try:
            if text and column.holds == DATE:
                parse_time(text)
            return (typed_number(text) if column.holds == NUMBER else text) if text else None
        except DamQCError as error:
            self.table.setCurrentCell(line, at)
            raise DamQCError(tr("Row {}, {}: {}").format(line + 1, tr(column.label), error)) from None

    def _rows(self) -> list[Row]:
        rows = [
            {name: self._value(line, at) for at, name in enumerate(_NAMES)} for line in range(self.table.rowCount())
        ]
        return [
            own
            | {
                "was": int(self.table.text(line, _WAS) or 0),
                "place": tr("Row {}").format(line + 1),
                "limit_units": self._limit_units.get(own["sensor"], {}),
            }
            for line, own in enumerate(rows)
            if any(value is not None for value in own.values())
        ]

    def take(self, sheet: Any) -> None:
        """Its rows fill in those of the same instrument and date, and the rest are added."""

        def is_same(own: Row, new: Row) -> bool:
            named = (own["sensor"] or "").casefold() == (new["sensor"] or "").casefold()
            return (
                named
                and all(own.get(name) == new.get(name) for name in ("since", "history"))
                and new.get("site") in (None, own.get("site"))
            )

        rows = self._rows()
        known = list(rows)
        for new in sheet.rows:
            self._limit_units[new["sensor"]] = new["limit_units"] or self._limit_units.get(new["sensor"], {})
            if same := next((own for own in known if is_same(own, new)), None):
                known.remove(same)
                same |= {name: value for name, value in new.items() if value is not None or name != "site"}
            else:
                rows.append(new)
        self._show(rows)
        self.unused.setText(tr("Columns not used: {}.").format(words.listed(sheet.unused, 12)) * bool(sheet.unused))

    def _paste(self, text: str) -> None:
        if sheet := engine.pasted_register(text, self.date_order.currentData()):
            return self.take(sheet)
        self.table.paste(text)
        return self._show_columns()

    def _choose_sheet(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("Import a register"))[0]:
            self.load(Path(name))

    def load(self, path: Path) -> None:
        self.attempt(lambda: self.take(engine.read_register(path, self.date_order.currentData())))

    def complain(self, text: str) -> None:
        advice = tr(" Choose the order under Dates, and load or paste it again.") * ("--date-order" in text)
        super().complain(without_options(text) + advice)

    def _add_row(self) -> None:
        if (line := self.table.currentRow()) >= 0:
            self.table.insertRow(line + 1)
            for at in map(_NAMES.index, ("sensor", "site")):
                self.table.put(line + 1, at, self.table.text(line, at))
            self.table.setCurrentCell(line + 1, _NAMES.index("since"))
            self.table.setFocus()

    def _remove_rows(self) -> None:
        for line in sorted({each.row() for each in self.table.selectedIndexes()}, reverse=True):
            self.table.removeRow(line)

    def _save(self) -> None:
        rows, to_do = self._rows(), list[str]()
        self.session.change(lambda project: to_do.extend(enter_register(project, rows, whole=True)), then_run=True)
        if to_do and (window := self.parentWidget()):
            message(
                window,
                "\n\n".join([tr("The register is saved."), *to_do[:8]]),
                "\n".join(to_do) * (len(to_do) > 8),
                good=True,
            )
