"""A figure on a sheet of its own, and its data as a table."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.job import Job
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.model.times import SECOND, TIME
from damqc_desktop.report.csv_files import ROWS_AT_ONCE, CsvStyle, Texts, has_fractions
from damqc_desktop.report.plots import Column
from damqc_desktop.report.surface import Box, Ink, Surface
from damqc_desktop.report.text import text_width, wrap

WIDTH = 510  # points: 180 mm, the two columns of a journal's page
_MARGIN, _TABLE, _SITE_HEIGHT = 12, 7, 290
_DATA_COLUMNS = ("plot", "series", "time", "x", "y", "y_upper", "x_axis", "y_axis")


class _Nowhere(Surface):
    def path(self, x: np.ndarray, y: np.ndarray, joins: np.ndarray, ink: Ink) -> None:
        """Only the room that it takes is wanted."""

    def label(self, x: float, y: float, text: str, size: float, colour: str, upwards: bool = False) -> None:
        """Only the room that it takes is wanted."""

    def picture(self, picture: Picture, corner: complex, step: complex) -> None:
        """Only the room that it takes is wanted."""

    def clipped(self, x: float, y: float, width: float, height: float) -> AbstractContextManager:
        return nullcontext()


def _heading(surface: Surface, title: str, caption: str) -> float:
    """Returns its bottom."""
    top = -_MARGIN / 2
    for text, size, colour in ((title, 10, "ink"), (caption, 7, "faint")):
        for line in wrap(text, WIDTH - 2 * _MARGIN, size) if text else ():
            top -= 1.4 * size
            surface.label(_MARGIN, top + 0.3 * size, line, size, colour)
    return top


@dataclass(frozen=True)
class SiteSheet:
    """A plan or a section."""

    title: str
    caption: str
    paint: Callable[[Surface, Box], object]

    @property
    def height(self) -> int:
        return int(_SITE_HEIGHT + _MARGIN - _heading(_Nowhere(), self.title, self.caption))

    def draw(self, surface: Surface) -> None:
        top = _heading(surface, self.title, self.caption) - 4
        self.paint(surface, Box(_MARGIN, top - _SITE_HEIGHT, WIDTH - 2 * _MARGIN, _SITE_HEIGHT))


@dataclass(frozen=True)
class Sheet:
    figure: Figure
    title: str
    span: tuple[float, float]  # the times in view, in seconds

    @property
    def height(self) -> int:
        return int(self.draw(_Nowhere()))

    def draw(self, surface: Surface) -> float:
        """Downwards from y = 0. Returns its height."""
        panels, width, top = self.figure.panels, WIDTH - 2 * _MARGIN, _heading(surface, self.title, self.figure.caption)
        column = Column(_MARGIN, width, self.span, any(panel.beside for panel in panels))
        unit, top = max(240 / sum(panel.weight for panel in panels), 55), top - 4
        for panel, below in zip(panels, [*panels[1:], None], strict=True):
            height = max(unit * panel.weight, 110 * bool(panel.x_label))
            top = column.draw(surface, panel, top, height, below is None or bool(below.x_label) or column.has_side)
        return _MARGIN / 2 - self._table(surface, top)

    def _table(self, surface: Surface, top: float) -> float:
        rows = self.figure.table
        widths = [max(text_width(cell, _TABLE) for cell in cells) + 14 for cells in zip(*rows, strict=True)]
        for index, row in enumerate(rows):
            top -= 1.5 * _TABLE
            for x, cell in zip(np.cumsum([_MARGIN, *widths]), row, strict=False):
                surface.label(x, top, cell, _TABLE, "ink" if index else "faint")
        return top - 4 * bool(rows)

    def _traces(self) -> Iterator[tuple[Panel, Trace]]:
        panels = (each for panel in self.figure.panels for each in (panel, panel.beside) if each)
        return ((panel, trace) for panel in panels for trace in panel.traces if trace.style != "site event")

    def write_data(self, file: BinaryIO, style: CsvStyle, job: Job) -> None:
        """Every point in view, however few of them the picture needs."""
        style.start(file, _DATA_COLUMNS)
        for panel, trace in self._traces():
            # A level or a limit is a line with only its ends.
            whole = bool(panel.x_label) or trace.shape == "dashes"
            rows = np.flatnonzero(whole | ((trace.x >= self.span[0]) & (trace.x <= self.span[1])))
            for part in np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE)) if len(rows) else ():
                job.check()
                blank, index = np.full(len(part), np.nan), np.zeros(len(part), int)
                x = 10 ** trace.x[part] if panel.log_x else trace.x[part]
                heights = [blank if y is None or trace.shape == "marks" else y[part] for y in (trace.y, trace.upper)]
                y_label = panel.y_label
                if trace.on_the_right and panel.right:
                    y_label, scale, shift = panel.right
                    heights = [(scale * y + shift).round(9) for y in heights]
                times = blank if panel.x_label else (np.round(x * 1000).astype(np.int64) * (SECOND // 1000)).view(TIME)
                texts = (panel.title or panel.y_label, trace.label or panel.y_label, panel.x_label, y_label)
                plot, series, *axes = (Texts(index, [text]) for text in texts)
                columns = [
                    plot,
                    series,
                    times,
                    x if panel.x_label else blank,
                    *(10**y if panel.log_y else y for y in heights),
                ]
                style.write_columns(file, [*columns, *axes], not panel.x_label and has_fractions(times))


Drawn = Sheet | SiteSheet
