"""Excel and OpenDocument workbooks."""

import datetime as dt
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from damqc_desktop.ingest.readers.cells import is_reading
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError

MOST_UNPACKED = 1_000_000_000
_MOST_CELLS = 50_000_000


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _check_size(data: bytes) -> None:
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
            raise DamQCError(f"it unpacks to more than {MOST_UNPACKED // 10**9} GB. Split it, or save it as CSV.")
        # One stray cell far from the table makes a small file into billions of empty cells.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    extent = re.search(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,8})"', sheet.read(4096))
                if (
                    extent
                    and int(extent[2]) * sum((letter - 64) * 26**place for place, letter in enumerate(extent[1][::-1]))
                    > _MOST_CELLS
                ):
                    corner = (extent[1] + extent[2]).decode()
                    raise DamQCError(
                        f"a sheet reaches to cell {corner}, more than {_MOST_CELLS:,} cells. Clear the stray cells."
                    )


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, dt.datetime) and cell.microsecond in (1000, 999_000):  # a rounding error of the sheet's
        cell = (cell + dt.timedelta(milliseconds=1)).replace(microsecond=0)
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _has_a_date_over_numbers(cells: np.ndarray) -> bool:
    """As a sheet with dates along a row has in its first month: names down the side, and readings under the date."""
    dated = (row for row, line in enumerate(cells) if len(line) > 1 and is_date(_text(line[1])))
    under = [line for line in cells[next(dated, len(cells)) + 1 :] if line[1] != ""]
    return bool(under) and all(isinstance(line[0], str) and line[0] and is_reading(_text(line[1])) for line in under)


def _sheet_grid(name: str, rows: list[list[Any]], head_rows: int) -> Grid:
    cells = np.array(rows, object)
    # Some sheets run their dates along a row, with a sensor in each row below.
    across, down = (
        max(sum(is_date(_text(cell)) for cell in line[:60]) for line in lines[:30]) for lines in (cells, cells.T)
    )
    if down <= 1 and (across >= 3 or _has_a_date_over_numbers(cells[:60, :3])):
        cells = cells.T

    def column(values: np.ndarray, as_text: bool) -> np.ndarray:
        if as_text:
            return np.array([_text(cell) or np.nan for cell in values], object)
        if set(map(type, values)) <= {float, int}:
            return values.astype(float)
        return np.array([cell if type(cell) in (float, int) else _text(cell) or np.nan for cell in values], object)

    def body(first: int, text_columns: Collection[int], decimal: str) -> pd.DataFrame:
        columns = {
            at: pd.Series(column(values, at in text_columns), copy=False) for at, values in enumerate(cells[first:].T)
        }
        return pd.DataFrame(columns).set_axis(pd.RangeIndex(first, len(cells)))

    head = cells[: min(head_rows, 60 * head_rows // cells.shape[1] + 20)]
    return Grid(
        [[_text(cell) for cell in row] for row in head],
        body,
        name,
        typed_cells=[cell for cell in head.flat if isinstance(cell, str) and cell],
    )


def sheet_grids(data: bytes, only: str, all_names: list[str], head_rows: int) -> Iterator[Grid]:
    """Fills in `all_names`."""
    try:
        _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        all_names[:] = book.sheet_names
        names = [name for name in book.sheet_names if not only or name.casefold() == only.casefold()]
        if not names:
            raise DamQCError(f"it has no sheet called '{only}', only {words.listed(book.sheet_names)}.")
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            # Leading blank rows are kept, so that messages give the row numbers that Excel shows.
            if sheet.height and (rows := sheet.to_python(skip_empty_area=False)):
                yield _sheet_grid(name, rows, head_rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, RuntimeError) as cause:
        raise DamQCError(f"it is damaged, locked with a password, or not a workbook ({cause}).") from None
