"""A grid of coloured cells that paints only what is in view, however large it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from damqc_desktop.gui import theme
from damqc_desktop.gui.widgets import tooltip

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Side:
    """A column that stays in place while the cells scroll. It shows text, or paints itself."""

    title: str
    width: int
    text: Callable[[int], str]
    paint: Callable[[QPainter, QRect, int], None] | None = None
    ink: Callable[[int], str] | None = None


@dataclass(frozen=True)
class Cell:
    fill: str
    ink: str
    text: str
    share: float = 1.0  # of its height that is filled


class HeatTable(QAbstractScrollArea):
    """Rows for which `banner` gives a text are headings across the whole width."""

    chosen = Signal(int, int)  # row, and column or -1
    heading_clicked = Signal(str)

    def __init__(self, cell_width: int) -> None:
        super().__init__()
        self.least_width = cell_width
        self.row_height = self.fontMetrics().height() + 7
        self.count = 0
        self.columns: Sequence[str] = ()
        self.before: Sequence[Side] = ()
        self.after: Sequence[Side] = ()
        self.cell: Callable[[int, int], Cell | None] = lambda row, column: None
        self.hint: Callable[[int, int], str] = lambda row, column: ""
        self.banner: Callable[[int], str] = lambda row: ""
        self.current = (-1, -1)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)

    def set_size(self, count: int, columns: Sequence[str]) -> None:
        bar = self.horizontalScrollBar()
        at_newest = bar.value() == bar.maximum() or columns != self.columns
        self.count, self.columns = count, columns
        self.current = self.current if self.current[0] < count and self.current[1] < len(columns) else (-1, -1)
        self._set_ranges(at_newest)
        self.viewport().update()

    @property
    def _top(self) -> int:
        return 2 * self.fontMetrics().height() + 4

    def _middle(self) -> tuple[int, int, int]:
        """Where the cells start, how wide each is, and how many are in view."""
        start = sum(side.width for side in self.before)
        room = max(self.viewport().width() - start - sum(side.width for side in self.after), self.least_width)
        width = max(min(room // max(len(self.columns), 1), 64), self.least_width)
        return start, width, min(room // width, len(self.columns))

    def _rows_in_view(self) -> int:
        return max((self.viewport().height() - self._top) // self.row_height, 1)

    def _set_ranges(self, at_newest: bool) -> None:
        for bar, total, shown in (
            (self.verticalScrollBar(), self.count, self._rows_in_view()),
            (self.horizontalScrollBar(), len(self.columns), self._middle()[2]),
        ):
            bar.setRange(0, max(total - shown, 0))
            bar.setPageStep(shown)
        if at_newest:
            self.horizontalScrollBar().setValue(len(self.columns))

    def set_sides(self, before: Sequence[Side], after: Sequence[Side]) -> None:
        at_newest = self.horizontalScrollBar().value() == self.horizontalScrollBar().maximum()
        self.before, self.after = before, after
        self._set_ranges(at_newest)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_ranges(self.horizontalScrollBar().value() == self.horizontalScrollBar().maximum())

    def _sides(self) -> list[tuple[Side, int]]:
        _, width, shown = self._middle()
        placed, x = [], 0
        for index, side in enumerate((*self.before, *self.after)):
            x += width * shown * (index == len(self.before))
            placed.append((side, x))
            x += side.width
        return placed

    def cell_rect(self, row: int, column: int) -> QRect:
        start, width, _ = self._middle()
        return QRect(
            start + (column - self.horizontalScrollBar().value()) * width,
            self._top + (row - self.verticalScrollBar().value()) * self.row_height,
            width,
            self.row_height,
        )

    def _paint_heading(self, painter: QPainter, columns: range) -> None:
        painter.fillRect(0, 0, self.viewport().width(), self._top, QColor(theme.colour("window")))
        painter.setPen(QColor(theme.colour("faint")))
        for side, x in self._sides():
            painter.drawText(QRect(x + 6, 0, side.width - 6, self._top), _LEFT | Qt.TextFlag.TextWordWrap, side.title)
        half, year = self._top // 2, ""
        for column in columns:
            box = self.cell_rect(0, column)
            if box.width() > self.fontMetrics().horizontalAdvance(self.columns[column]) + 8 and self.least_width > 64:
                painter.drawText(
                    QRect(box.x(), 0, box.width(), self._top), Qt.AlignmentFlag.AlignCenter, self.columns[column]
                )
                continue
            upper, _, lower = self.columns[column].partition("-")
            # The year is written once, where there is room for it.
            if upper != year and (
                box.width() > 34 or column + 1 == columns.stop or self.columns[column + 1].startswith(upper)
            ):
                painter.drawText(QRect(box.x() + 2, 0, 60, half), _LEFT, year := upper)
            painter.drawText(QRect(box.x() - 4, half, box.width() + 8, half), Qt.AlignmentFlag.AlignCenter, lower)

    def paintEvent(self, event: QPaintEvent) -> None:
        first_row, first_column = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        _, width, shown = self._middle()
        columns, sides, metrics = range(first_column, first_column + shown), self._sides(), self.fontMetrics()
        text, full = QColor(theme.colour("text")), self.viewport().width()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.colour("base")))
            self._paint_heading(painter, columns)
            for row in range(first_row, min(first_row + self._rows_in_view() + 1, self.count)):
                origin = self.cell_rect(row, first_column)
                x, y, height, banner = origin.x(), origin.y(), self.row_height, self.banner(row)
                if banner or row == self.current[0]:
                    painter.fillRect(0, y, full, height, QColor(theme.colour("window" if banner else "hover")))
                painter.setPen(text)
                if banner:
                    painter.drawText(QRect(6, y, full - 6, height), _LEFT, banner)
                    continue
                for side, left in sides:
                    box = QRect(left + 6, y, side.width - 8, height)
                    if side.paint:
                        side.paint(painter, box, row)
                        painter.setPen(text)
                    elif words := side.text(row):
                        painter.setPen(side.ink(row) if side.ink else text)
                        painter.drawText(
                            box, _LEFT, metrics.elidedText(words, Qt.TextElideMode.ElideMiddle, box.width())
                        )
                for column in columns:
                    if cell := self.cell(row, column):
                        filled = max(round((height - 2) * cell.share), 2)
                        if cell.fill:
                            painter.fillRect(x + 1, y + height - 1 - filled, width - 2, filled, cell.fill)
                        if cell.text:
                            painter.setPen(cell.ink)
                            painter.drawText(x, y, width, height, Qt.AlignmentFlag.AlignCenter, cell.text)
                    x += width
            if self.current[0] >= first_row and self.current[1] in columns:
                painter.setPen(text)
                painter.drawRect(self.cell_rect(*self.current).adjusted(0, 0, -1, -1))

    def _at(self, point: QPoint) -> tuple[int, int]:
        start, width, shown = self._middle()
        row, place = (point.y() - self._top) // self.row_height, (point.x() - start) // width
        row = row + self.verticalScrollBar().value() if row >= 0 else -1
        return row if row < self.count else -1, place + self.horizontalScrollBar().value() if 0 <= place < shown else -1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row, column = self._at(point)
        if point.y() < self._top:
            sides = [side.title for side, x in self._sides() if x <= point.x() < x + side.width]
            self.heading_clicked.emit(sides[0] if sides else self.columns[column] if column >= 0 else "")
        elif row >= 0 and not self.banner(row):
            self.current = row, column
            self.viewport().update()
            self.chosen.emit(row, column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves: dict[int, tuple[int, int]] = {
            Qt.Key.Key_Up: (-1, 0),
            Qt.Key.Key_Down: (1, 0),
            Qt.Key.Key_Left: (0, -1),
            Qt.Key.Key_Right: (0, 1),
        }
        row, column = self.current
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and row >= 0 and not self.banner(row):
            self.chosen.emit(row, column)
        elif event.key() in moves and self.count:
            down, across = moves[event.key()]
            column = len(self.columns) - 1 if column < 0 else min(max(column + across, 0), len(self.columns) - 1)
            self.current = row, column = min(max(row + down, 0), self.count - 1), column
            for bar, place in ((self.verticalScrollBar(), row), (self.horizontalScrollBar(), column)):
                bar.setValue(min(max(bar.value(), place - bar.pageStep() + 1), place))
            self.viewport().update()
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row, column = self._at(event.pos())
            QToolTip.showText(
                event.globalPos(), tooltip(self.hint(row, column)) if row >= 0 and not self.banner(row) else "", self
            )
            return True
        return super().viewportEvent(event)
