"""The plan of a site. Dragging pans it, the wheel zooms, and a click opens an instrument."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from damqc_desktop.gui.picture_view import Painted
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model.site_figures import Plan
from damqc_desktop.report.plan import PlanPainter, View
from damqc_desktop.report.plan_symbols import shape_of
from damqc_desktop.report.surface import Box, Ink, Surface

if TYPE_CHECKING:
    from damqc_desktop.report.figure_files import Drawn

_REACH = 8.0  # points from the pointer to the instrument that it means
_SCALES = 1e-4, 400.0  # points to the metre
_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1j, Qt.Key.Key_Down: -1j}


class PlanView(Painted):
    """By keyboard, the arrows go from instrument to instrument, Enter opens one, and Shift with an arrow pans."""

    pointed = Signal(object)  # an instrument, or None
    opened = Signal(int)
    section_opened = Signal(object)
    placed = Signal(int, object)
    viewed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.plan: Plan | None = None
        self.painter: PlanPainter | None = None
        self.view: View | None = None  # None fits the whole site
        self.lit: Collection[int] = ()
        self.current: int | None = None
        self.arranging = False  # instruments that have a place can be moved
        self._pressed: complex | None = None
        self._has_moved = False
        self._carried: tuple[int, complex] | None = None  # an instrument, and where it is held
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("Plan"))

    def show_plan(self, plan: Plan | None) -> None:
        if not plan or not self.painter or self.painter.base is not plan.base:
            if not plan or not self.painter or self.painter.base.names != plan.base.names:
                self.current = None
            self.painter, self._carried = PlanPainter(plan.base) if plan else None, None
        self.plan = plan
        self.update()

    def paint(self, surface: Surface, box: Box) -> None:
        if not (self.plan and self.painter):
            return
        self.painter.draw(surface, box, self.plan, self.view, self.lit)
        at, spot = self._carried or (self.current, np.nan if self.current is None else self.painter.spots[self.current])
        if at is not None and not np.isnan(spot):
            surface.symbols(shape_of("Standpipe", 8.5), np.array([spot]), "", Ink("denoised", 1.2))
        if self._carried:
            surface.symbols(
                shape_of(self.plan.base.symbols[self._carried[0]], 4.5), np.array([spot]), "denoised", Ink("ink")
            )
            surface.text(spot.real + 11, spot.imag - 2, self.plan.base.names[self._carried[0]], 7, "ink")

    def sheet(self, title: str) -> "Drawn | None":
        from damqc_desktop.report.site_files import plan_sheet

        return plan_sheet(title, self.plan) if self.plan else None

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Show the whole site"), self.show_all)
        super().fill_menu(menu)

    def look_at(self, view: View | None, tell: bool = True) -> None:
        self.view = view
        self.update()
        if tell:
            self.point_at(None)
            self.viewed.emit(view)

    def show_all(self) -> None:
        self.look_at(None)

    def _zoom(self, factor: float, about: complex) -> None:
        if self.painter:
            middle, scale = self.view or self.painter.view
            new, off = float(np.clip(scale * factor, *_SCALES)), about - self.painter.field.middle
            self.look_at(View(middle + off / scale - off / new, new))

    def _pan(self, points: complex) -> None:
        if self.painter:
            middle, scale = self.view or self.painter.view
            self.look_at(View(middle - points / scale, scale))

    def step(self, pan: float = 0, zoom: float = 1) -> None:
        if self.painter:
            self._pan(-pan * self.painter.field.width)
            self._zoom(1 / zoom, self.painter.field.middle)

    def point_at(self, at: int | None) -> None:
        if at != self.current:
            self.current = at
            self.update()
            self.pointed.emit(at)

    def _under(self, point: complex) -> int | None:
        apart = np.nan_to_num(np.abs(self.painter.spots - point), nan=np.inf) if self.painter else np.empty(0)
        return int(apart.argmin()) if len(apart) and apart.min() < _REACH else None

    def _section_under(self, point: complex) -> int | None:
        off = self.painter.section_ends()[:, 0] - point if self.painter else np.empty(0)
        return next(iter(np.flatnonzero((np.abs(off.real) < 24) & (np.abs(off.imag) < 7)).tolist()), None)

    def _can_move(self, at: int | None) -> bool:
        return at is not None and self.painter is not None and (self.arranging or at in self.painter.unplaced)

    def _drop(self) -> None:
        carried, self._carried = self._carried, None
        self.update()
        if carried and self.painter and self.painter.field.holds(np.array(carried[1])):
            self.placed.emit(carried[0], self.painter.to_metres(carried[1]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._has_moved = self.in_points(event.position()), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.in_points(event.position())
        if self._pressed is None:
            self.point_at(at := self._under(point))
            opens = at is not None or self._section_under(point) is not None
            shapes = Qt.CursorShape
            self.setCursor(
                shapes.OpenHandCursor
                if self._can_move(at)
                else shapes.PointingHandCursor
                if opens
                else shapes.ArrowCursor
            )
        elif self._has_moved or abs(point - self._pressed) > 3:
            at = self._carried[0] if self._carried else None if self._has_moved else self._under(self._pressed)
            if at is not None and self._can_move(at):
                self.point_at(None)
                self._carried = at, point
                self.update()
            else:
                self._pan(point - self._pressed)
            self._pressed, self._has_moved = point, True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is None or self._has_moved or not self.plan:
            self._drop()
        elif (at := self._under(pressed)) is not None:
            self.opened.emit(at)
        elif (at := self._section_under(pressed)) is not None:
            self.section_opened.emit(self.plan.base.sections[at][0])

    def leaveEvent(self, event: QEvent) -> None:
        self.point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.25 ** (event.angleDelta().y() / 120), self.in_points(event.position()))

    def _next_towards(self, way: complex) -> int | None:
        assert self.painter
        start = np.nan if self.current is None else self.painter.spots[self.current]
        off = (self.painter.spots - (self.painter.field.middle - way * 1e4 if np.isnan(start) else start)) / way
        cost = np.where(off.real > 0.5, off.real + 2 * np.abs(off.imag), np.inf)
        return int(cost.argmin()) if np.isfinite(cost).any() else self.current

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """With Ctrl, the arrows carry an instrument that can be moved, and Enter puts it down."""
        way, held, at = (
            _KEYS.get(Qt.Key(event.key())),
            event.modifiers(),
            self._carried[0] if self._carried else self.current,
        )
        if not self.painter:
            super().keyPressEvent(event)
        elif (
            way
            and at is not None
            and (self._carried or (held & Qt.KeyboardModifier.ControlModifier and self._can_move(at)))
        ):
            start = self.painter.field.middle if at in self.painter.unplaced else self.painter.spots[at]
            self._carried = at, (self._carried[1] if self._carried else start) + 3 * way
            self.pointed.emit(None)
            self.update()
        elif way:
            self._pan(-30 * way) if held & Qt.KeyboardModifier.ShiftModifier else self.point_at(self._next_towards(way))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and at is not None:
            self._drop() if self._carried else self.opened.emit(at)
        else:
            self._carried = None
            self.update()
            super().keyPressEvent(event)
