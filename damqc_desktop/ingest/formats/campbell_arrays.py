"""Campbell Scientific's mixed arrays: no heading, and each row starts with the number of its array."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from damqc_desktop.ingest.formats.bare_rows import is_within, rows_of_numbers
from damqc_desktop.ingest.readers.cells import to_numbers
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.numbers import parse_number
from damqc_desktop.model.sensor import Device

_MOST_ARRAYS = 40
_FIRST_VALUE = 4


def _is_times_of_day(values: np.ndarray) -> bool:
    """The hour and minute of a maximum, as a daily array often has beside it."""
    whole = (values % 1 == 0) & (values >= 0) & (values <= 2400) & (values % 100 < 60)
    return bool(whole.all() and values.max() >= 100)


def read(grid: Grid) -> list[Layout]:
    first, numbers_by_row = rows_of_numbers(grid)
    timed = sum(all(map(is_within, row, (1, 1970, 1, 0), (511, 2200, 366, 2400))) for row in numbers_by_row)
    if timed <= len(numbers_by_row) / 2:
        return []
    body = cache(lambda decimal: grid.body(first, (), decimal))
    frame = body(".")
    filled = frame.notna().to_numpy()
    arrays, widths = to_numbers(frame[0], "."), filled.shape[1] - filled[:, ::-1].argmax(1)
    numbers, counts = np.unique(arrays[(arrays % 1 == 0) & (arrays > 0) & (arrays < 512)], return_counts=True)
    if len(numbers) > min(_MOST_ARRAYS, max(len(frame) / 2, 2)):  # a count of the rows
        return []
    layouts, unused = [], filled.any(1)
    for number in numbers[np.argsort(-counts, kind="stable")]:
        # A row that is longer or shorter than its fellows has lost values, or has run into the next.
        width = int(np.bincount(widths[arrays == number]).argmax())
        own = (arrays == number) & (widths == width)
        if width <= _FIRST_VALUE:
            continue
        unused &= ~own

        def rows(start: int, texts: Collection[int], decimal: str, own: np.ndarray = own) -> pd.DataFrame:
            return body(decimal)[own]

        names = [
            "Array",
            "Year",
            "Day",
            "Time",
            *(f"Array {number:g} column {at + 1}" for at in range(_FIRST_VALUE, width)),
        ]
        is_daily = np.isin(to_numbers(frame[3][own], "."), (0, 2400)).all()
        times = [
            at for at in range(_FIRST_VALUE + 1, width * is_daily) if _is_times_of_day(to_numbers(frame[at][own], "."))
        ]
        layout = stated(
            replace(grid, body=rows), first, {"year": 1, "day of year": 2, "hhmm": 3}, names,
            left_out=dict.fromkeys(times, "times"), format="Campbell mixed arrays",
            device=Device(table=f"array {number:g}"), codes=(-6999.0, -99999.0),
        )  # fmt: skip
        layout.tables[0].columns.remove(0)
        layout.sample = [row for row in layout.sample if parse_number(row[0], ".") == number]
        layouts.append(layout)
    if layouts:
        layouts[0].misfits = frame[unused]
    return layouts
