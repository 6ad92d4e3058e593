"""Writes a figure as SVG, PDF or PNG, or its data as CSV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPen

from damqc_desktop.model.files import staged
from damqc_desktop.model.job import Job
from damqc_desktop.report.csv_files import CsvStyle
from damqc_desktop.report.figure_files import WIDTH, Sheet
from damqc_desktop.report.pages import spelt_out
from damqc_desktop.report.surface import Ink
from damqc_desktop.report.svg import as_svg

_DOTS_PER_INCH, _POINTS_PER_INCH, _INCH = 300, 72, 0.0254
_FONT_PIXELS = 40  # text is scaled from one size, as Qt's fonts come in whole pixels


class _PainterSurface:
    fineness = 4

    def __init__(self, painter: QPainter) -> None:
        self.painter = painter
        font = QFont(["WenQuanYi Micro Hei", "Arial"])
        font.setPixelSize(_FONT_PIXELS)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        painter.setFont(font)

    @contextmanager
    def _saved(self) -> Iterator[None]:
        self.painter.save()
        yield
        self.painter.restore()

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        colour, path = QColor(ink.colour), pg.arrayToQPath(x, -y, connect=joins)
        if ink.fill:
            colour.setAlphaF(ink.fill)
            path.setFillRule(Qt.FillRule.WindingFill)
            self.painter.fillPath(path, colour)
            return
        pen = QPen(colour, ink.width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
        if ink.dashed:
            pen.setDashPattern([3 / ink.width, 2.5 / ink.width])
        self.painter.strokePath(path, pen)
        for lone in np.flatnonzero(~joins & ~np.append(False, joins[:-1])):
            self.painter.fillRect(QRectF(x[lone] - 0.4, -y[lone] - 0.4, 0.8, 0.8), colour)

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        with self._saved():
            self.painter.setPen(QColor(colour))
            self.painter.translate(x, -y)
            self.painter.rotate(-90 * upwards)
            self.painter.scale(size / _FONT_PIXELS, size / _FONT_PIXELS)
            self.painter.drawText(QPointF(), spelt_out(text))

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        with self._saved():
            self.painter.setClipRect(QRectF(x, -y - height, width, height))
            yield


def _paint(device: QPaintDevice, sheet: Sheet, height: int, scale: float) -> None:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, WIDTH + 1, height + 1), Qt.GlobalColor.white)
        sheet.draw(_PainterSurface(painter))


def _picture(sheet: Sheet, suffix: str) -> bytes:
    buffer, height, scale = QBuffer(), sheet.height, _DOTS_PER_INCH / _POINTS_PER_INCH
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".pdf":
        document = QPdfWriter(buffer)
        document.setTitle(sheet.title)
        document.setCreator("DamQC")
        document.setResolution(_DOTS_PER_INCH)
        document.setPageSize(
            QPageSize(QSizeF(WIDTH, height), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        document.setPageMargins(QMarginsF())
        _paint(document, sheet, height, scale)
    else:
        image = QImage(round(WIDTH * scale), round(height * scale), QImage.Format.Format_RGB32)
        image.setDotsPerMeterX(round(_DOTS_PER_INCH / _INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        _paint(image, sheet, height, scale)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_sheet(sheet: Sheet, path: Path, style: CsvStyle, keep_safe: list[Path], job: Job) -> None:
    with staged(path.parent, keep_safe) as scratch, (scratch / path.name).open("wb") as file:
        if path.suffix.lower() == ".csv":
            sheet.write_data(file, style, job)
        elif path.suffix.lower() == ".svg":
            file.write(as_svg(sheet))
        else:
            file.write(_picture(sheet, path.suffix.lower()))
