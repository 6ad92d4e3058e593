"""Draws on a page of a PDF, as vectors."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

import numpy as np
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from damqc_desktop.model.site_figures import Picture
from damqc_desktop.report.surface import Ink, Surface
from damqc_desktop.report.text import FACE, spelt_out

_SCALE = 10  # path coordinates are whole tenths of a point, which keeps the file small

_colour = cache(HexColor)


class PageSurface(Surface):
    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas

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
        colour, steps = _colour(self.colour(ink.colour)).rgb(), " ".join(map("{} {} {}".format, xs, ys, verbs))
        pen = "{0:.3f} {1:.3f} {2:.3f} RG {0:.3f} {1:.3f} {2:.3f} rg".format(*colour)
        stroke = f"1 J 1 j {ink.width * _SCALE:g} w {'[30 25] 0 d' * ink.dashed}"
        with self._saved() if 0 < ink.fill < 1 else nullcontext():
            if 0 < ink.fill < 1:
                self.canvas.setFillAlpha(ink.fill)
            self.canvas.addLiteral(
                f"q {1 / _SCALE} 0 0 {1 / _SCALE} 0 0 cm {pen} {stroke} {steps} {'f' if ink.fill else 'S'} Q"
            )

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        self.canvas.setFont(FACE, size)
        self.canvas.setFillColor(_colour(self.colour(colour)))
        if not upwards:
            return self.canvas.drawString(x, y, spelt_out(text))
        with self._saved():
            self.canvas.rotate(90)
            return self.canvas.drawString(y, -x, spelt_out(text))

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        with self._saved():
            self.canvas.transform(step.real, step.imag, -step.imag, step.real, corner.real, corner.imag)
            self.canvas.drawImage(ImageReader(io.BytesIO(picture.data)), 0, -picture.size[1], *picture.size)

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        with self._saved():
            self.canvas.addLiteral(f"{x:.1f} {y:.1f} {width:.1f} {height:.1f} re W n")
            yield
