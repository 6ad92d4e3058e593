"""Warning and action levels for many sensors, in one table."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, typed_number
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, button, label, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.figures import axis_label
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits


class LimitsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, first: Sequence[int]) -> None:
        self.table = QTableWidget(0, 8)
        self.table.setHorizontalHeaderLabels(
            [
                tr("Sensor"),
                tr("Since"),
                tr("Action low"),
                tr("Warning low"),
                tr("Warning high"),
                tr("Action high"),
                tr("Warning rate"),
                tr("Action rate"),
            ]
        )
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        about = tr(
            "Levels are in the sensor's unit, and rates in its unit a day. "
            "Each row holds from its date (2024-03-01; empty for always) until the sensor's next row."
        )
        tools = row(
            button(tr("Add a later row"), self._add_row),
            button(tr("Fill down"), self._fill_down, tr("Copy the first selected row into the other selected rows")),
            button(
                tr("Import a sheet…"),
                self._import,
                tr("With columns sensor, since, warning high, action high and so on"),
            ),
            None,
        )
        super().__init__(
            parent,
            tr("Limits"),
            label(about, wrap=True),
            (self.table, 1),
            tools,
            act=self._save,
            verb=tr("Save and analyse"),
            size=(1000, 540),
        )
        self.session = session
        self._show({key: session.project.limits(key) for key in dict.fromkeys([*first, *session.project.listed])})

    def _insert(self, line: int, key: int, limit: Limit) -> None:
        info = self.session.project.sensors[key]
        self.table.insertRow(line)
        name = QTableWidgetItem(axis_label(info.name, info.unit))
        name.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        name.setData(Role.UserRole, key)
        for at, item in enumerate(
            [name, *(QTableWidgetItem("" if value is None else str(value)) for value in astuple(limit))]
        ):
            self.table.setItem(line, at, item)

    def _show(self, limits: Mapping[int, Sequence[Limit]]) -> None:
        self.table.setRowCount(0)
        for key, own in limits.items():
            for limit in own or [Limit()]:
                self._insert(self.table.rowCount(), key, limit)

    def _cell(self, line: int, at: int) -> QTableWidgetItem:
        item = self.table.item(line, at)
        assert item is not None
        return item

    def _limits(self) -> dict[int, list[Limit]]:
        found: dict[int, list[Limit]] = {}
        for line in range(self.table.rowCount()):
            own = found.setdefault(self._cell(line, 0).data(Role.UserRole), [])
            since, *levels = (self._cell(line, at).text().strip() for at in range(1, 8))
            try:
                own += (
                    [Limit(since, *(typed_number(text) if text else None for text in levels))]
                    if since or any(levels)
                    else []
                )
            except DamQCError as error:
                raise DamQCError(f"{self._cell(line, 0).text()}: {error}") from None
        return found

    def _add_row(self) -> None:
        if (line := self.table.currentRow()) >= 0:
            self._insert(line + 1, self._cell(line, 0).data(Role.UserRole), Limit())
            self.table.setCurrentCell(line + 1, 1)

    def _fill_down(self) -> None:
        cells = self.table.selectedIndexes()
        top = min((cell.row() for cell in cells), default=0)
        for cell in cells:
            for at in [cell.column()] if cell.column() else range(1, 8):
                self._cell(cell.row(), at).setText(self._cell(top, at).text())

    def _import(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("Import limits"))[0]:
            self.attempt(
                lambda: self._show(self._limits() | engine.limits_from_sheet(self.session.project, Path(name)))
            )

    def _save(self) -> None:
        limits = self._limits()
        self.session.change(lambda project: edits.set_limits(project, limits), then_run=True)
