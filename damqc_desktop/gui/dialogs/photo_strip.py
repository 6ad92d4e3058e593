"""A row of photographs, which can be added to and enlarged."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QFileDialog, QLabel, QListWidget, QListWidgetItem

from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import tr
from damqc_desktop.project import photos
from damqc_desktop.project.blobs import key_of

_LARGE = QSize(960, 620)


class PhotoStrip(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.added: dict[str, bytes] = {}  # not yet in the project
        self.keys: tuple[str, ...] = ()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setIconSize(QSize(120, 90))
        self.setFixedHeight(105)
        self.itemActivated.connect(lambda item: self._enlarge(self.keys[self.row(item)]))

    def _picture(self, key: str) -> QPixmap:
        picture = QPixmap()
        picture.loadFromData(self.added.get(key) or photos.read_photo(self.session.project, key))
        return picture

    def show_photos(self, keys: Sequence[str]) -> None:
        self.clear()
        self.keys = tuple(keys)
        for key in keys:
            self.addItem(QListWidgetItem(QIcon(self._picture(key)), ""))
        self.setVisible(bool(keys))

    def _enlarge(self, key: str) -> None:
        fitted = self._picture(key).scaled(
            _LARGE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        Dialog(self, tr("Photograph"), (QLabel(pixmap=fitted), 1)).open()

    def choose(self) -> None:
        """Adds all that are chosen, or none."""
        kinds = tr("Pictures (*.jpg *.jpeg *.png *.JPG *.JPEG *.PNG);;All files (*)")
        names = QFileDialog.getOpenFileNames(self, tr("Add photographs"), "", kinds)[0]
        added = {key_of(data): data for data in map(photos.scaled_down, map(Path, names))}
        self.added |= added
        self.show_photos(list(dict.fromkeys([*self.keys, *added])))

    def remove_selected(self) -> None:
        self.show_photos([key for at, key in enumerate(self.keys) if not self.item(at).isSelected()])
