"""What a plot, a plan or a section is drawn on. Lengths are in points, and y goes up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.figures import style_colour
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.report.text import text_width

Numbers = Sequence[float] | np.ndarray
Shape = tuple[complex, ...]  # an outline about the origin


class Ink(NamedTuple):
    colour: str  # or a style's name
    width: float = 0.5
    dashed: bool = False
    fill: float = 0.0  # its opacity; 0 draws the outline


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def top(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    def holds(self, points: np.ndarray, margin: float = 0) -> np.ndarray:
        off = points - self.middle
        return (np.abs(off.real) <= self.width / 2 + margin) & (np.abs(off.imag) <= self.height / 2 + margin)


class Surface(ABC):
    fineness = 1  # the columns in a point that a long line is thinned to
    dark = False

    @abstractmethod
    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        """`joins` says whether a line goes on from each point. A point that joins nothing is a dot."""

    @abstractmethod
    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        """From the start of its baseline."""

    @abstractmethod
    def clipped(self, x: float, y: float, width: float, height: float) -> AbstractContextManager: ...

    @abstractmethod
    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        """From its top left corner; `step` leads to the next pixel to the right."""

    def colour(self, style: str) -> str:
        return style_colour(style, self.dark)

    def width(self, text: str, size: float) -> float:
        return text_width(text, size)

    def text(self, x: float, y: float, text: str, size: float, colour: str = "faint", anchor: float = 0) -> None:
        """An `anchor` of 0.5 centres it, and one of 1 ends it at `x`."""
        self.label(x - anchor * self.width(text, size) if anchor else x, y, text, size, colour)

    def line(self, x: Numbers, y: Numbers, ink: Ink) -> None:
        self.strokes((np.asarray(x) + 1j * np.asarray(y))[None], ink)

    def strokes(self, points: np.ndarray, ink: Ink) -> None:
        """Each row of complex points is one line, or one outline to fill."""
        if points.size:
            joins = np.arange(points.size) % points.shape[1] < points.shape[1] - 1
            self.path(points.real.ravel(), points.imag.ravel(), joins, ink)

    def rectangle(self, box: Box, ink: Ink) -> None:
        self.line([box.x, box.right, box.right, box.x, box.x], [box.y, box.y, box.top, box.top, box.y], ink)

    def symbols(self, shape: Shape, at: np.ndarray, fill: str, outline: Ink) -> None:
        points = at[:, None] + np.array([*shape, shape[0]])
        if fill:
            self.strokes(points, Ink(fill, fill=1))
        self.strokes(points, outline)
