"""What every plot, plan and section in the window can do: be copied, and be saved."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.surface import ScreenSurface
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.report.surface import Box, Surface

if TYPE_CHECKING:
    from damqc_desktop.report.figure_files import Drawn

_FORMATS = {".png": "PNG image, 300 dpi", ".svg": "SVG drawing", ".pdf": "PDF drawing", ".csv": "The data, as CSV"}
_TEXT_POINTS = 7.3  # on a drawing, for text of the window's own size


class PictureView(QWidget):
    has_data = False  # that can be saved as CSV
    subject = ""  # the title of a saved picture, where the window's heading is not

    def sheet(self, title: str) -> "Drawn | None":
        raise NotImplementedError

    def show_all(self) -> None:
        """Where it can be zoomed."""

    def step(self, pan: float = 0, zoom: float = 1) -> None:
        """Where it can be zoomed."""

    def copy_image(self) -> None:
        QGuiApplication.clipboard().setPixmap(self.grab())

    def save(self, first: str = ".png") -> None:
        """The window writes it, as it knows the project, and has the threads."""
        if not self.sheet(""):
            raise DamQCError(tr("There is no plot to save here."))
        suffixes = [each for each in dict.fromkeys([first, *_FORMATS]) if self.has_data or each != ".csv"]
        filters = {f"{tr(_FORMATS[suffix])} (*{suffix})": suffix for suffix in suffixes}
        name, chosen = QFileDialog.getSaveFileName(self, tr("Save the picture"), "plot", ";;".join(filters))
        if name:
            path = Path(name if Path(name).suffix.lower() in suffixes else name + filters.get(chosen, first))
            window: Any = self.window()
            while window.parent():
                window = window.parent().window()
            window.save_figure(self, path)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Copy as an image"), self.copy_image)
        menu.addAction(tr("Save as PNG, SVG or PDF…"), lambda: self.save())
        if self.has_data:
            menu.addAction(tr("Save its data as CSV…"), lambda: self.save(".csv"))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu)
        menu.popup(event.globalPos())


class Painted(PictureView):
    """Drawn by the code that draws it on paper, at the size of the window's text."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(120, 80)

    @property
    def scale(self) -> float:
        return self.fontInfo().pixelSize() / _TEXT_POINTS

    def in_points(self, position: QPointF) -> complex:
        return complex(position.x(), -position.y()) / self.scale

    def in_pixels(self, point: complex) -> QPointF:
        return QPointF(point.real * self.scale, -point.imag * self.scale)

    def paint(self, surface: Surface, box: Box) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("base"))
            surface = ScreenSurface(painter, self.scale, tuple(self.font().families()))
            surface.dark = theme.is_dark()
            self.paint(
                surface, Box(0, -self.height() / self.scale, self.width() / self.scale, self.height() / self.scale)
            )
