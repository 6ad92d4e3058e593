"""Shows a report's pages before it is written."""

from collections.abc import Callable

import pypdfium2
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.widgets import label, scrolling, tr
from damqc_desktop.model import words

_GAP, _MOST_KEPT = 10, 6  # pixels; pages


class _Pages(QWidget):
    """Draws only those in view."""

    def __init__(self, data: bytes, width: int) -> None:
        super().__init__()
        self.document = pypdfium2.PdfDocument(data)
        across, down = self.document.get_page_size(0)
        self._scale, self._page = width / across, QSize(width, round(width * down / across))
        self._drawn: dict[int, QImage] = {}
        self.setMinimumSize(width, len(self.document) * (self._page.height() + _GAP))

    def picture(self, number: int) -> QImage:
        if number not in self._drawn:
            pixels = self.document[number].render(self._scale * self.devicePixelRatioF(), rev_byteorder=True).to_numpy()
            image = QImage(
                pixels.tobytes(), pixels.shape[1], pixels.shape[0], 3 * pixels.shape[1], QImage.Format.Format_RGB888
            )
            self._drawn = dict(list(self._drawn.items())[-_MOST_KEPT:]) | {number: image.copy()}
        return self._drawn[number]

    def paintEvent(self, event: QPaintEvent) -> None:
        step, left = self._page.height() + _GAP, (self.width() - self._page.width()) // 2
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colour("disabled"))
            for number in range(event.rect().top() // step, min(event.rect().bottom() // step + 1, len(self.document))):
                painter.drawImage(
                    QRectF(left, number * step, self._page.width(), self._page.height()), self.picture(number)
                )


class PreviewDialog(Dialog):
    def __init__(self, parent: QWidget, data: bytes, export: Callable[[], object]) -> None:
        self.pages = _Pages(data, min(58 * parent.fontMetrics().height(), parent.screen().availableSize().width() - 90))
        area = scrolling(self.pages)
        count = label(
            tr("{}. Nothing has been written yet.").format(words.count(len(self.pages.document), "page")), "faint"
        )
        super().__init__(parent, tr("Preview"), (area, 1), count, act=lambda: None, verb=tr("Export"), size=(880, 900))
        self.accepted.connect(lambda: export())
        self.finished.connect(self._close)
        area.setFocus()

    def _close(self) -> None:
        self.pages.hide()
        self.pages.document.close()
