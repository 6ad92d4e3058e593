"""Plots on the report's pages, as vectors."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from reportlab.lib.utils import ImageReader

from damqc_desktop.model.figures import Panel
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.model.times import Period, to_seconds
from damqc_desktop.report.pages import Pages
from damqc_desktop.report.plots import Column
from damqc_desktop.report.surface import Ink, Surface

_SCALE = 10  # path coordinates are whole tenths of a point, which keeps the file small


class PageSurface(Surface):
    def __init__(self, pages: Pages) -> None:
        self.pages, self.canvas = pages, pages.canvas

    @contextmanager
    def _saved(self) -> Iterator[None]:
        self.canvas.saveState()
        yield
        self.canvas.restoreState()

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        joined = np.append(False, joins[:-1])
        verbs = np.where(joined, "l", "m").tolist()
        xs, ys = (np.round(values * _SCALE).astype(int).tolist() for values in (x, y))
        for lone in np.flatnonzero(~joins & ~joined):  # round caps draw a stroke of no length as a dot
            verbs[lone] = f"m {xs[lone]} {ys[lone]} l"
        with self._saved():
            if ink.fill:
                self.canvas.setFillColor(self.colour(ink.colour), ink.fill if ink.fill < 1 else None)
            else:
                self.canvas.setStrokeColor(self.colour(ink.colour))
            self.canvas.addLiteral(
                f"{1 / _SCALE} 0 0 {1 / _SCALE} 0 0 cm 1 J 1 j {ink.width * _SCALE:g} w {'[30 25] 0 d' * ink.dashed} "
                + " ".join([*map("{} {} {}".format, xs, ys, verbs), "f" if ink.fill else "S"])
            )

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        if not upwards:
            return self.pages.text(x, y, text, size, self.colour(colour))
        with self._saved():
            self.canvas.rotate(90)
            return self.pages.text(y, -x, text, size, self.colour(colour))

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        with self._saved():
            self.canvas.transform(step.real, step.imag, -step.imag, step.real, corner.real, corner.imag)
            self.canvas.drawImage(ImageReader(io.BytesIO(picture.data)), 0, -picture.size[1], *picture.size)

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        with self._saved():
            self.canvas.addLiteral(f"{x:.1f} {y:.1f} {width:.1f} {height:.1f} re W n")
            yield


def draw_panel(pages: Pages, panel: Panel, period: Period, height: float, show_x: bool = True) -> None:
    left, right = float(to_seconds(period.start)), float(to_seconds(period.end))
    margin = (right - left) / 100 or 3600
    pages.need(height + 45)
    column = Column(pages.left, pages.width, (left - margin, right + margin), panel.beside is not None)
    pages.y = column.draw(PageSurface(pages), panel, pages.y, height, show_x)
