"""What a plot is drawn on. Lengths are in points, and y goes up."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import numpy as np


class Ink(NamedTuple):
    colour: str
    width: float = 0.5
    dashed: bool = False
    fill: float = 0.0  # its opacity; 0 draws the outline


class Surface(Protocol):
    fineness: int  # the columns in a point that a long line is thinned to

    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        """`joins` says whether a line goes on from each point. A point that joins nothing is a dot."""

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        """From the start of its baseline."""

    def clipped(self, x: float, y: float, width: float, height: float) -> AbstractContextManager: ...
