"""Paints a row of the queue on two lines, so that a narrow list shows all of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.widgets import Index, Table
from damqc_desktop.report.text import spelt_out


class QueueRow(NamedTuple):
    names: str
    when: str
    what: str
    status: str
    colour: str
    is_a_part: bool


class QueueRows(QStyledItemDelegate):
    def __init__(self, parent: QWidget, row_at: Callable[[int], QueueRow]) -> None:
        super().__init__(parent)
        self.row_at = row_at

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        told, area = self.row_at(index.row()), option.rect
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if chosen:
            painter.fillRect(area, option.palette.highlight())
        left, half = area.left() + 3 + 12 * told.is_a_part, (area.height() - 4) // 2
        painter.fillRect(left, area.top() + 3, 5, area.height() - 6, QColor(told.colour))
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        for line, (font, text, aside) in enumerate(
            ((bold, told.names, told.when), (option.font, told.what, told.status))
        ):
            box = QRect(left + 10, area.top() + 2 + line * half, area.right() - left - 13, half)
            painter.setFont(option.font)
            painter.setPen(QColor("white" if chosen else theme.colour("faint")))
            painter.drawText(box, Qt.AlignmentFlag.AlignRight, aside)
            room = box.width() - option.fontMetrics.horizontalAdvance(aside) - 6 * bool(aside)
            painter.setFont(font)
            painter.setPen(QColor("white" if chosen else theme.colour("text")))
            painter.drawText(
                box,
                Qt.AlignmentFlag.AlignLeft,
                QFontMetrics(font).elidedText(spelt_out(text), Qt.TextElideMode.ElideRight, room),
            )
        painter.restore()


class QueueList(Table):
    """It knows whether a change of the selection comes from the user's own hand."""

    is_being_used = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        with self._in_use():
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        with self._in_use():
            super().keyPressEvent(event)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        self.is_being_used = True
        try:
            yield
        finally:
            self.is_being_used = False
