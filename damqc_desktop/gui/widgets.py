"""Small pieces that every view uses. What users type is always shown as plain text."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QCoreApplication,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSettings,
    Qt,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from damqc_desktop.model.about import user_folder
from damqc_desktop.report.text import spelt_out

Index = QModelIndex | QPersistentModelIndex
Widget = TypeVar("Widget", bound=QWidget)
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_DISPLAY, _TOOLTIP = int(Role.DisplayRole), int(Role.ToolTipRole)


def tr(text: str) -> str:
    return QCoreApplication.translate("DamQC", text)


def preferences() -> QSettings:
    return QSettings(str(user_folder() / "preferences.ini"), QSettings.Format.IniFormat)


def without_options(text: str) -> str:
    """A question names the command's way of answering it, which the window has buttons for."""
    return re.sub(r" ?\(--(?:'[^']*'|[^()'])*\)", "", text)


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("look", look)
    made.setWordWrap(wrap)
    made.setMinimumWidth(1)  # a long name must not widen the window
    return made


def button(text: str, clicked: Callable[[], object], hint: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tooltip(hint))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: clicked())
    return made


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _fill(layout: QBoxLayout, parts: Sequence[Part], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    """A part may be (widget, stretch), or None for empty space that stretches."""
    return _fill(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(widget)
    return area


def message(
    parent: QWidget, text: str, details: str = "", if_yes: Callable[[], object] | None = None, good: bool = False
) -> QMessageBox:
    """With `if_yes`, a question."""
    box = QMessageBox(
        QMessageBox.Icon.Question if if_yes else QMessageBox.Icon.Information if good else QMessageBox.Icon.Warning,
        "DamQC",
        text,
        parent=parent,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setStandardButtons(
        QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No if if_yes else QMessageBox.StandardButton.Ok
    )
    if if_yes:
        box.setDefaultButton(QMessageBox.StandardButton.No)
        box.accepted.connect(if_yes)
    box.open()
    return box


class Cells(QAbstractTableModel):
    """A table whose cells are worked out only when they are on screen."""

    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[str] = ()
        self.count = 0
        self.text: Callable[[int, int], str] = lambda row, column: ""
        self.extras: dict[int, Callable[[int, int], Any]] = {}
        self.row_heading: Callable[[int], str] = lambda row: str(row + 1)

    def show(self, headings: Sequence[str], count: int, text: Callable[[int, int], str]) -> None:
        self.beginResetModel()
        self.headings, self.count, self.text = headings, count, text
        self.endResetModel()

    def show_rows(self, rows: Sequence[Sequence[Any]]) -> None:
        """The first row is the heading."""
        self.show(
            [tr(heading) for heading in rows[0]] if rows else (),
            max(len(rows) - 1, 0),
            lambda row, column: str(rows[row + 1][column]),
        )

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return spelt_out(self.text(index.row(), index.column()))
        if role in self.extras:
            return self.extras[role](index.row(), index.column())
        return tooltip(self.text(index.row(), index.column())) if role == _TOOLTIP else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.row_heading(section) if section < self.count else None
        return self.headings[section] if section < len(self.headings) else None


class Table(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = Cells()
        self.setModel(self.cells)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(8)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)  # which would ask every row whether it is selected
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setResizeContentsPrecision(40)

    def show_rows(self, rows: Sequence[Sequence[Any]]) -> None:
        self.cells.show_rows(rows)
        self.fit_columns()

    def fit_columns(self) -> None:
        self.resizeColumnsToContents()
        for at in range(len(self.cells.headings) - 1):
            self.setColumnWidth(at, self.columnWidth(at) + 10)

    def size_columns(self, *samples: str) -> None:
        for index, sample in enumerate(samples):
            self.setColumnWidth(index, self.fontMetrics().horizontalAdvance(sample) + 16)

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection()
        return sorted(
            {row for at in range(spans.count()) for row in range(spans.at(at).top(), spans.at(at).bottom() + 1)}
        )

    def select(self, rows: Sequence[int]) -> None:
        """`rows` rise."""
        selection, last = QItemSelection(), len(self.cells.headings) - 1
        starts = [at for at in range(len(rows)) if not at or rows[at] != rows[at - 1] + 1]
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
            selection.select(self.cells.index(rows[start], 0), self.cells.index(rows[stop - 1], last))
        if len(rows):
            self.selectionModel().setCurrentIndex(
                self.cells.index(rows[0], 0), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            return super().keyPressEvent(event)
        columns = range(len(self.cells.headings))
        lines = [self.cells.headings, *([self.cells.text(row, at) for at in columns] for row in self.selected_rows())]
        return QGuiApplication.clipboard().setText("\n".join("\t".join(map(for_a_sheet, line)) for line in lines))


def for_a_sheet(cell: str) -> str:
    """Numbers stay numbers, and text stays text, when pasted into a spreadsheet."""
    try:
        float(cell)
    except ValueError:
        return "'" * cell.startswith(("=", "+", "-", "@")) + " ".join(cell.split())
    return cell


def plain_tab(text: str) -> str:
    """For the title of a tab, where an ampersand would mark a key."""
    return spelt_out(text).replace("&", "&&")


def named(widget: Widget, name: str) -> Widget:
    """For a screen reader, where no label stands beside it."""
    widget.setAccessibleName(name)
    return widget
