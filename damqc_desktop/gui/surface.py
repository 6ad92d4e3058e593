"""Lets what is drawn for paper be drawn on the screen, or into a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPixmap, QTransform

from damqc_desktop.model.site_figures import Picture
from damqc_desktop.report.surface import Box, Ink, Shape, Surface
from damqc_desktop.report.text import spelt_out

_PAPER_FACES = ("WenQuanYi Micro Hei", "Arial")
_FEW_POINTS = 40  # which are quicker added to a path one by one than as an array
_SMALLEST_COPY = 400  # pixels


@lru_cache(maxsize=64)
def _font(faces: tuple[str, ...], pixels: int) -> tuple[QFont, QFontMetricsF]:
    font = QFont(faces)
    font.setPixelSize(pixels)
    return font, QFontMetricsF(font)


@lru_cache(maxsize=4096)
def _width(faces: tuple[str, ...], pixels: int, text: str) -> float:
    return _font(faces, pixels)[1].horizontalAdvance(spelt_out(text))


@lru_cache(maxsize=256)
def _colour(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour


@lru_cache(maxsize=256)
def _pen(ink: Ink, colour: str, scale: float) -> QPen:
    pen = QPen(
        QColor(colour), ink.width * scale, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    )
    if ink.dashed:
        pen.setDashPattern([3 / ink.width, 2.5 / ink.width])
    return pen


@lru_cache(maxsize=2)
def decoded(picture: Picture) -> list[QImage]:
    """Halved again and again, since a large picture drawn small is slow and loses its thin lines."""
    copies = [QImage.fromData(picture.data).convertToFormat(QImage.Format.Format_RGB32)]
    while copies[-1].width() > _SMALLEST_COPY:
        copies.append(copies[-1].scaledToWidth(copies[-1].width() // 2, Qt.TransformationMode.SmoothTransformation))
    return copies


class PainterSurface(Surface):
    """The painter's origin is the surface's, so what is in view has a y below zero."""

    fineness = 4

    def __init__(self, painter: QPainter, scale: float, faces: tuple[str, ...] = _PAPER_FACES) -> None:
        """`scale` is the painter's units to a point."""
        self.painter, self.scale, self._faces = painter, scale, faces
        self._writing: tuple[float, str] | None = None
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    @contextmanager
    def _saved(self) -> Iterator[None]:
        self.painter.save()
        try:
            yield
        finally:
            self.painter.restore()
            self._writing = None

    def _draw(self, path: QPainterPath, ink: Ink) -> None:
        if ink.fill:
            path.setFillRule(Qt.FillRule.WindingFill)
            self.painter.fillPath(path, _colour(self.colour(ink.colour), ink.fill))
        else:
            self.painter.strokePath(path, _pen(ink, self.colour(ink.colour), self.scale))

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        x, y = self.scale * x, -self.scale * y
        self._draw(pg.arrayToQPath(x, y, connect=joins), ink)
        for lone in () if ink.fill else np.flatnonzero(~joins & ~np.append(False, joins[:-1])):
            self.painter.fillRect(QRectF(x[lone], y[lone], 0.8 * self.scale, 0.8 * self.scale), self.colour(ink.colour))

    def strokes(self, points: np.ndarray, ink: Ink) -> None:
        if points.size > _FEW_POINTS:
            return super().strokes(points, ink)
        path, scale = QPainterPath(), self.scale
        for first, *rest in points.tolist():
            path.moveTo(scale * first.real, -scale * first.imag)
            for point in rest:
                path.lineTo(scale * point.real, -scale * point.imag)
        return self._draw(path, ink)

    def rectangle(self, box: Box, ink: Ink) -> None:
        if not ink.fill:
            return super().rectangle(box, ink)
        area = QRectF(self.scale * box.x, -self.scale * box.top, self.scale * box.width, self.scale * box.height)
        return self.painter.fillRect(area.toRect(), _colour(self.colour(ink.colour), ink.fill))

    def width(self, text: str, size: float) -> float:
        return _width(self._faces, round(size * self.scale), text) / self.scale

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        if self._writing != (size, colour):
            self._writing = size, colour
            self.painter.setFont(_font(self._faces, round(size * self.scale))[0])
            self.painter.setPen(QColor(self.colour(colour)))
        start = QPointF(self.scale * x, -self.scale * y)
        if not upwards:
            return self.painter.drawText(start, spelt_out(text))
        with self._saved():
            self.painter.translate(start)
            self.painter.rotate(-90)
            return self.painter.drawText(QPointF(), spelt_out(text))

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        copies, step, corner = decoded(picture), step * self.scale, corner * self.scale
        needed = abs(step) * picture.size[0] * self.painter.device().devicePixelRatioF()
        image = next((each for each in reversed(copies) if each.width() >= needed), copies[0])
        step *= picture.size[0] / image.width()
        with self._saved():
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self.painter.setOpacity(0.3 if self.dark else 1)
            self.painter.setTransform(
                QTransform(step.real, -step.imag, step.imag, step.real, corner.real, -corner.imag), True
            )
            self.painter.drawImage(0, 0, image)

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        with self._saved():
            self.painter.setClipRect(QRectF(*(self.scale * each for each in (x, -y - height, width, height))).toRect())
            yield


@lru_cache(maxsize=512)
def _stamp(shape: Shape, fill: str, outline: Ink, scale: float, ratio: float, dark: bool) -> QPixmap:
    half = int(max(map(abs, shape)) * scale + 2)
    stamp = QPixmap(*[round(2 * half * ratio)] * 2)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        surface = PainterSurface(painter, scale)
        surface.dark = dark
        surface.symbols(shape, np.array([(1 - 1j) * half / scale]), fill, outline)
    return stamp


class ScreenSurface(PainterSurface):
    """Stamps each symbol from a small picture, which is many times faster than drawing it."""

    fineness = 2

    def symbols(self, shape: Shape, at: np.ndarray, fill: str, outline: Ink) -> None:
        stamp = _stamp(shape, fill, outline, self.scale, self.painter.device().devicePixelRatioF(), self.dark)
        corners = np.round(np.conj(at) * self.scale - (1 + 1j) * stamp.deviceIndependentSize().width() / 2)
        for x, y in zip(corners.real.astype(int).tolist(), corners.imag.astype(int).tolist(), strict=True):
            self.painter.drawPixmap(x, y, stamp)
