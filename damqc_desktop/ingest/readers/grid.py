"""Rows and columns of a text file or a sheet, before anything is known about them."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from damqc_desktop.model.messages import Message, message, say
from damqc_desktop.model.times import TIME

HEAD_ROWS = 1000  # the table must start within these
MOST_COLUMNS = 5000


@dataclass
class Grid:
    head: list[list[str]]
    # (first row, columns to keep as text, decimal mark) -> cells, indexed by row, with NaN for an empty one
    body: Callable[[int, Collection[int], str], pd.DataFrame]
    sheet: str = ""
    separator: str = ""
    cut_line: tuple[int, str] | None = None  # the row and its text, if the last was half written
    rows_above: int = 0  # lines of the file that come before this grid
    by_record: bool = False  # its rows are the records of a file that has no lines
    typed_cells: list[str] = field(default_factory=list)  # a sheet's text cells, which alone have a decimal mark

    def where(self, row: int) -> Message:
        if self.sheet:
            return message("place.sheet", sheet=self.sheet, row=self.number(row))
        return message("place.record" if self.by_record else "place.line", row=self.number(row))

    def number(self, row: Any) -> Any:
        return row + 1 + self.rows_above

    def place(self, row: int) -> str:
        return say(self.where(row))

    def cell(self, row: int, column: int) -> str:
        return self.head[row][column] if column < len(self.head[row]) else ""

    def find(self, cell: str, within: int = HEAD_ROWS, columns: int = 1) -> int | None:
        """The first row that has a cell of this pattern among its first columns."""
        matches = re.compile(cell, re.I).fullmatch
        return next((row for row, cells in enumerate(self.head[:within]) if any(map(matches, cells[:columns]))), None)

    def column_of(self, row: int, cell: str) -> int:
        """For a row that `find` gave."""
        return next(column for column, text in enumerate(self.head[row]) if re.fullmatch(cell, text, re.I))


def frame_grid(columns: Sequence[np.ndarray], ticks_column: int | None = None) -> Grid:
    """For a reader that has worked out the cells itself."""
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    shown = [each[:60].view(TIME) if at == ticks_column else each[:60] for at, each in enumerate(columns)]
    head = [[str(cell).removesuffix(".000000") for cell in row] for row in zip(*shown, strict=True)]
    return Grid(head, lambda first, texts, decimal: frame[first:], by_record=True)
