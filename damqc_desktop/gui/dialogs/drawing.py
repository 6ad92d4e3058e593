"""Lays a drawing or photograph under the plan, by two points whose places are known."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QFileDialog, QLineEdit, QRadioButton, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, typed_number
from damqc_desktop.gui.picture_view import Painted
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.surface import decoded
from damqc_desktop.gui.widgets import button, label, named, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.site import DRAWING_SUFFIXES, Drawing, Place, Points
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.project import site as records
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.layout import Layout
from damqc_desktop.project.photos import keep_photos, read_photo
from damqc_desktop.report.surface import Box, Ink, Surface

_ABOUT = (
    "Click two points that are far apart, such as the ends of the crest, and give the place of each. "
    "The arrow keys move a point."
)
_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1j, Qt.Key.Key_Down: 1j}


class _TwoPoints(Painted):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.points, self.current = [0j, 0j], 0  # pixels, with y going down
        self._corner, self._step = 0j, 1.0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def paint(self, surface: Surface, box: Box) -> None:
        if not self.picture:
            return surface.text(
                box.middle.real, box.middle.imag, tr("Choose a PNG, JPEG, SVG or DXF file."), 8, anchor=0.5
            )
        width, height = self.picture.size
        self._step = min((box.width - 20) / width, (box.height - 20) / height)
        self._corner = box.middle + self._step * complex(-width, height) / 2
        surface.picture(self.picture, self._corner, self._step)
        for number, point in enumerate(self.points):
            at, colour = (
                self._corner + self._step * point.conjugate(),
                "action" if number == self.current else "denoised",
            )
            for ink in (Ink("paper", 2.5), Ink(colour, 1)):
                surface.strokes(at + np.array([[-8, 8], [-8j, 8j]]), ink)
            surface.text(at.real + 3, at.imag + 3, str(number + 1), 10, colour)
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.points[self.current] = ((self.in_points(event.position()) - self._corner) / self._step).conjugate()
        self.clicked.emit()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (way := _KEYS.get(Qt.Key(event.key()))):
            return super().keyPressEvent(event)
        self.points[self.current] += (
            way / self._step * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.5)
        )
        return self.update()


class DrawingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, layout: Layout) -> None:
        self.session, self.site, self.earlier, self.name = session, layout.site, layout.drawing, ""
        self.canvas, self.sort, self.which = _TwoPoints(), QComboBox(), QButtonGroup()
        self.sort.addItem(tr("Chainage and offset (m)"), False)
        self.sort.addItem(tr("Easting and northing (m)"), True)
        self.sort.setCurrentIndex(layout.frame.line is None)
        self.fields = [[named(QLineEdit(), tr("Point {}").format(point)) for _ in range(2)] for point in (1, 2)]
        for number in range(2):
            self.which.addButton(QRadioButton(tr("Point {}").format(number + 1)), number)
        self.which.button(0).setChecked(True)
        self.remove = button(tr("Remove"), self._remove)
        self.remove.setEnabled(self.earlier is not None)
        top = row(button(tr("Choose a file…"), self._choose), self.remove, (label(tr(_ABOUT), "faint", True), 1))
        places = row(
            self.sort, *(each for number in range(2) for each in (self.which.button(number), *self.fields[number]))
        )
        super().__init__(
            parent,
            tr("Drawing under the plan"),
            top,
            (self.canvas, 1),
            places,
            act=self._save,
            verb=tr("Save"),
            size=(860, 500),
        )
        self.which.idToggled.connect(self._point_chosen)
        self.canvas.clicked.connect(lambda: self.which.button(1 - self.canvas.current).setChecked(True))
        self.finished.connect(lambda: session.jobs.drop("drawing"))
        if old := self.earlier:
            self._show(
                (
                    old.name,
                    Picture(old.picture, read_photo(session.project, old.picture), old.size),
                    old.pixels,
                    old.places,
                )
            )

    def _point_chosen(self) -> None:
        self.canvas.current = self.which.checkedId()
        self.canvas.update()

    def _choose(self) -> None:
        kinds = tr("Drawings and photographs ({})").format(
            " ".join(f"*{each} *{each.upper()}" for each in DRAWING_SUFFIXES)
        )
        if name := QFileDialog.getOpenFileName(self, tr("Choose a drawing"), "", kinds)[0]:
            self.load(Path(name))

    def load(self, path: Path) -> None:
        def read(job: Job) -> Any:
            decoded((found := engine.read_drawing(path, job)).picture)
            return found

        def failed(error: Exception) -> None:
            self.complain(str(error)) if isinstance(error, DamQCError) else self.session.jobs.failed.emit(error)

        self.complain("")
        self.session.jobs.start("drawing", tr("Reading the drawing"), read, self._show, failed)

    def _show(self, found: tuple[str, Picture, Points, tuple[Place, ...]]) -> None:
        self.name, self.canvas.picture, pixels, places = found
        width, height = self.canvas.picture.size
        self.canvas.points = [
            complex(*each) for each in pixels or ((0.1 * width, height / 2), (0.9 * width, height / 2))
        ]
        for fields, place in zip(self.fields, places, strict=False):
            self.sort.setCurrentIndex(place.on_grid)
            for field, number in zip(fields, place, strict=False):
                field.setText(f"{number:.12g}")
        self.canvas.update()

    def _remove(self) -> None:
        self.session.change(lambda project: records.save(project, removed=records.kept(project, Drawing, self.site)))
        self.done(1)

    def _save(self) -> None:
        if not (picture := self.canvas.picture):
            raise DamQCError(tr("Choose a file first."))
        if not all(field.text().strip() for fields in self.fields for field in fields):
            raise DamQCError(tr("Give both numbers for each of the two points."))
        places = tuple(
            Place(typed_number(first.text()), typed_number(second.text()), self.sort.currentData())
            for first, second in self.fields
        )
        pixels = tuple((round(each.real, 1), round(each.imag, 1)) for each in self.canvas.points)
        made = Drawing(
            self.earlier.id if self.earlier else id_from("drawing", self.site),
            self.site,
            self.name,
            picture.key,
            picture.size,
            pixels,
            places,
        )
        self.session.refuse_during_import()
        keep_photos(self.session.project, [picture.data])
        self.session.change(lambda project: records.save(project, [made]))
