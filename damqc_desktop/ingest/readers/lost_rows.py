"""Names every row and cell that gives no reading, and the rows that are out of place."""

import re

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers.cells import to_numbers
from damqc_desktop.ingest.readers.columns import Channel
from damqc_desktop.ingest.readers.headings import bare_unit
from damqc_desktop.ingest.readers.layout import Layout, Table
from damqc_desktop.ingest.readers.numbers import is_number
from damqc_desktop.ingest.readers.preamble import device_in
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.observations import UNREADABLE
from damqc_desktop.model.sources import Source
from damqc_desktop.model.times import DAY
from damqc_desktop.model.units import same_unit, understood

_EXAMPLES = 20
_LOOKED_AT = 300  # rows with no time; any more count as unreadable, unseen


def _row_text(body: pd.DataFrame, row: int) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip().removesuffix(".0") for cell in body.loc[row]]


def _second_table(how: str, place: str) -> DamQCError:
    return DamQCError(f"a second table {how} starts at {place}. Save each table in a file of its own.")


class LostRows:
    def __init__(self, layout: Layout, source: Source) -> None:
        self.layout, self.grid, self.source = layout, layout.grid, source

    def _count(self, rows: pd.Index | np.ndarray, examples: list[Message]) -> None:
        self.source.could_not_read(self.grid.sheet, self.grid.number(np.asarray(rows)).tolist(), examples)

    def _check_it_starts_no_table(self, row: int, cells: list[str]) -> None:
        """The rows below it would be another logger's, or in other units."""
        filled, device = [cell for cell in cells if cell], self.layout.device
        above = [line for line in self.grid.head[: self.layout.first_row] if any(line)]
        if not filled or any(filled == [cell for cell in line if cell] for line in above):
            return
        other = device_in([filled], [])
        names_another = any(ours and theirs and ours != theirs for ours, theirs in zip(device, other, strict=True))
        names_another |= (
            bool(above and device.serial and filled[0] == above[0][0])
            and len(filled) > 3
            and not {*device[:2]} <= {*filled}
        )
        units = self.layout.tables[0].units
        stated = [(units.get(at, ""), bare_unit(cell) or "") for at, cell in enumerate(cells)]
        has_other_units = not any(map(is_number, filled)) and any(
            understood(ours) and understood(theirs) and not same_unit(ours, theirs) for ours, theirs in stated
        )
        if names_another or has_other_units:
            raise _second_table("of another logger" if names_another else "in other units", self.grid.place(row))

    def report(self, body: pd.DataFrame, rows: pd.Index, code: str) -> None:
        for row in rows[:_LOOKED_AT]:
            cells = dict(zip(body.columns, _row_text(body, row), strict=True))
            self._check_it_starts_no_table(row, [cells.get(at, "") for at in range(max(cells) + 1)])
        texts = {row: " ".join(filter(None, _row_text(body, row)))[:60] for row in rows[:_EXAMPLES]}
        self._count(rows, [message(code, place=self.grid.where(row), text=text) for row, text in texts.items()])

    def cut_line(self) -> None:
        if self.grid.cut_line:
            row, text = self.grid.cut_line
            if not re.match(self.layout.footer, text):
                self._count(np.array([row]), [message("row.cut", place=self.grid.where(row), text=text)])
            self.grid.cut_line = None  # several layouts may share the grid

    def unreadable_cells(self, body: pd.DataFrame, channel: Channel) -> None:
        if channel.observations and len(rows := np.flatnonzero(channel.observations.meaning(UNREADABLE))):
            cells = body[channel.column].iloc[rows[:_EXAMPLES]]
            examples = [
                message("cell.unreadable", place=self.grid.where(row), text=str(cell)[:40], column=channel.heading)
                for row, cell in cells.items()
            ]
            self._count(body.index[rows], examples)

    def without_overlong(self, body: pd.DataFrame, decimal: str) -> pd.DataFrame:
        """More numbers than headings means that the cells have slipped, most often on a decimal comma."""
        header_row, names = self.layout.header_row, self.layout.tables[0].names
        if self.layout.format == "plain table" and (header_row is None or self.grid.separator == ""):
            return body
        headed = len(names) if header_row is None or self.grid.separator == " " else len(self.grid.head[header_row])
        overlong = np.zeros(len(body), bool)
        for column in body.columns[headed:]:
            overlong |= ~np.isnan(to_numbers(body[column], decimal))
        if overlong.any() and self.grid.separator == " ":
            overlong &= ~body[0].astype(str).str.match(f"[#%]|{self.layout.footer}").to_numpy(bool)
        if not overlong.any():
            return body
        if overlong.mean() > 0.3:
            hint = " If the numbers have decimal commas, save the file with semicolons." * (self.grid.separator == ",")
            raise DamQCError(
                f"{self.grid.place(body.index[overlong][0])} has more values than there are headings.{hint}"
            )
        self.report(body, body.index[overlong], "row.overlong")
        return body[~overlong]

    def untimed(self, rows: pd.DataFrame, table: Table) -> None:
        """Reports rows with no time, except blank ones, comments, the footer and the heading over again."""
        own = sorted([*table.time_columns.values(), *table.columns])
        rows = rows[own].dropna(how="all")
        time_column = min(table.time_columns.values())
        harmless = []
        heading_rows = [[*row, *[""] * (own[-1] + 1)] for row in self.grid.head[: self.layout.first_row]]
        for row in rows.index[:_LOOKED_AT]:
            cells = _row_text(rows, row)
            if cells[0].startswith("#"):
                self._check_it_starts_no_table(row, cells[:1])
            if (
                cells[0].startswith(("#", "%"))
                or not any(cells)
                or re.match(self.layout.footer, " ".join(cells))
                or any(_are_alike(cells, [line[at] for at in own]) for line in heading_rows)
            ):
                harmless.append(row)
            elif cells[own.index(time_column)] == table.names[time_column] != "" and not any(map(is_number, cells)):
                raise _second_table("with other headings", self.grid.place(row))
        self.report(rows, rows.index.difference(harmless), "row.untimed")

    def disorder(self, rows: pd.Index, ticks: np.ndarray) -> None:
        """For one sensor. A row a year or more from both its neighbours, which agree, is most likely mistyped."""
        steps = np.diff(ticks)
        far = np.flatnonzero(np.abs(steps[:-1]) > 300 * DAY)
        strays = far[np.abs(steps[far] + steps[far + 1]) < 0.2 * np.abs(steps[far])] + 1
        back = np.setdiff1d(np.flatnonzero(steps < 0) + 1, [strays, strays + 1])
        notices = [message("row.stray", place=self.grid.where(rows[at]), time=ticks[at]) for at in strays[:_EXAMPLES]]
        notices += [
            message("row.back", place=self.grid.where(rows[at]), before=ticks[at - 1], time=ticks[at])
            for at in back[:1]
        ]
        self.source.notices += notices[: max(_EXAMPLES - len(self.source.notices), 0)]


def _are_alike(cells: list[str], heading: list[str]) -> bool:
    return all(cell == above or not cell for cell, above in zip(cells, heading, strict=True))
