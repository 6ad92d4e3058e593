"""Writes a figure as SVG, PDF or PNG, or its data as CSV."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter

from damqc_desktop.gui.surface import PainterSurface
from damqc_desktop.model.files import staged
from damqc_desktop.model.job import Job
from damqc_desktop.report.csv_files import CsvStyle
from damqc_desktop.report.figure_files import WIDTH, Drawn, Sheet
from damqc_desktop.report.svg import as_svg

_DOTS_PER_INCH, _POINTS_PER_INCH, _INCH = 300, 72, 0.0254


def _paint(device: QPaintDevice, sheet: Drawn, scale: float) -> None:
    with QPainter(device) as painter:
        painter.fillRect(0, 0, device.width() + 1, device.height() + 1, Qt.GlobalColor.white)
        sheet.draw(PainterSurface(painter, scale))


def _picture(sheet: Drawn, suffix: str) -> bytes:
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
        _paint(document, sheet, scale)
    else:
        image = QImage(round(WIDTH * scale), round(height * scale), QImage.Format.Format_RGB32)
        image.setDotsPerMeterX(round(_DOTS_PER_INCH / _INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        _paint(image, sheet, scale)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_sheet(sheet: Drawn, path: Path, style: CsvStyle, keep_safe: list[Path], job: Job) -> None:
    with staged(path.parent, keep_safe) as scratch, (scratch / path.name).open("wb") as file:
        if path.suffix.lower() == ".csv" and isinstance(sheet, Sheet):
            sheet.write_data(file, style, job)
        elif path.suffix.lower() == ".svg":
            file.write(as_svg(sheet))
        else:
            file.write(_picture(sheet, path.suffix.lower()))
