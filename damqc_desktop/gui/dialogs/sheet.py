"""A table that is typed in, copied from and pasted into as a spreadsheet is."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from damqc_desktop.gui.dialogs.forms import typed_number
from damqc_desktop.gui.widgets import for_a_sheet, tooltip, tr
from damqc_desktop.model.errors import DamQCError


class Sheet(QTableWidget):
    def __init__(self, headings: Sequence[str], fixed: Collection[int] = ()) -> None:
        """The `fixed` columns cannot be typed in."""
        super().__init__(0, len(headings))
        self.fixed = fixed
        self.pasted: Callable[[str], object] = self.paste
        self.setHorizontalHeaderLabels(list(headings))
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def text(self, line: int, at: int) -> str:
        return item.text().strip() if (item := self.item(line, at)) else ""

    def put(self, line: int, at: int, text: str) -> QTableWidgetItem:
        self.setRowCount(max(self.rowCount(), line + 1))
        item = QTableWidgetItem(text)
        if at in self.fixed:
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setToolTip(tooltip(text))
        self.setItem(line, at, item)
        return item

    def fill(self, rows: Sequence[Sequence[str]], spare: int) -> None:
        """With so many empty rows after them."""
        self.setRowCount(0)
        for line, cells in enumerate(rows):
            for at, cell in enumerate(cells):
                self.put(line, at, cell)
        self.setRowCount(len(rows) + spare)

    def filled_rows(self) -> list[int]:
        return [line for line in range(self.rowCount()) if any(self.text(line, at) for at in range(self.columnCount()))]

    def number(self, line: int, at: int) -> float:
        try:
            return typed_number(self.text(line, at))
        except DamQCError as error:
            raise DamQCError(
                tr("Row {}, {}: {}").format(line + 1, self.model().headerData(at, Qt.Orientation.Horizontal), error)
            ) from None

    def paste(self, text: str, grows: bool = True) -> None:
        """From the current cell on, into the columns that are shown."""
        top = max(self.currentRow(), 0)
        columns = [
            at
            for at in range(max(self.currentColumn(), 0), self.columnCount())
            if not self.isColumnHidden(at) and at not in self.fixed
        ]
        for line, cells in enumerate(text.splitlines()[: None if grows else self.rowCount() - top], top):
            for at, cell in zip(columns, cells.split("\t"), strict=False):
                self.put(line, at, cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = [each for each in self.selectedIndexes() if not self.isColumnHidden(each.column())]
        if event.matches(QKeySequence.StandardKey.Paste):
            self.pasted(QGuiApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Copy):
            lines, columns = (
                sorted(set(each)) for each in ([one.row() for one in chosen], [one.column() for one in chosen])
            )
            QGuiApplication.clipboard().setText(
                "\n".join("\t".join(for_a_sheet(self.text(line, at)) for at in columns) for line in lines)
            )
        elif event.matches(QKeySequence.StandardKey.Delete):
            for each in chosen:
                self.put(each.row(), each.column(), "")
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            # Enter must not save a half-filled sheet.
            self.setCurrentCell(min(self.currentRow() + 1, self.rowCount() - 1), self.currentColumn())
        else:
            super().keyPressEvent(event)
