"""Rows and columns of a text file or a sheet, before anything is known about them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import pandas as pd

from damqc_desktop.model.messages import Message, message, say

HEAD_ROWS = 1000  # the table must start within these
MOST_COLUMNS = 5000


@dataclass
class Grid:
    head: list[list[str]]
    # (first row, columns to keep as text, decimal mark) -> cells, indexed by row, with NaN for an empty one
    body: Callable[[int, Collection[int], str], pd.DataFrame]
    sheet: str = ""
    separator: str = ""
    cut_line: Message | None = None  # says where, if the last line was half written
    typed_cells: list[str] = field(default_factory=list)  # a sheet's text cells, which alone have a decimal mark

    def where(self, row: int) -> Message:
        return (
            message("place.sheet", sheet=self.sheet, row=row + 1) if self.sheet else message("place.line", row=row + 1)
        )

    def place(self, row: int) -> str:
        return say(self.where(row))

    def cell(self, row: int, column: int) -> str:
        return self.head[row][column] if column < len(self.head[row]) else ""
