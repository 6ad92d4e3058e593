"""A sheet of warning and action levels."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.grid import HEAD_ROWS
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, decimal_mark, parse_number
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.stamps import NO_TIME, Stamps
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import from_ticks, show_time

_LEVELS = [field.name for field in fields(Limit)][1:]
_SYNONYMS = {
    "alert": "warning",
    "alarm": "action",
    "upper": "high",
    "max": "high",
    "lower": "low",
    "min": "low",
    "from": "since",
    "date": "since",
}


def _meaning(heading: str) -> str:
    plain = headings.plain(heading)
    parts = {_SYNONYMS.get(word, word) for word in plain.split()}
    known = [name for name in (*_LEVELS, "since") if set(name.split("_")) <= parts]
    return "sensor" if headings.SENSOR.match(plain) else known[0] if known else ""


def read_limits(path: Path, date_order: str) -> list[tuple[str, Limit]]:
    for grid in File.open(path).grids():
        top = next(
            (row for row, cells in enumerate(grid.head[:20]) if {"sensor"} < set(map(_meaning, cells)) - {""}), None
        )
        if top is not None:
            break
    else:
        raise DamQCError(
            f"no heading row was found. It needs 'sensor', and any of 'since', {', '.join(map(repr, _LEVELS))}."
        )
    if grid.cut_line:
        raise DamQCError(f"{grid.place(grid.cut_line[0])}: '{grid.cut_line[1]}' is cut short.")
    if len(grid.head) >= HEAD_ROWS:
        raise DamQCError(f"it has more than {HEAD_ROWS - 1} rows. Import it in parts.")
    columns = {_meaning(heading): column for column, heading in enumerate(grid.head[top])}
    for heading in grid.head[top]:
        if not _meaning(heading) and {"warning", "action", "alarm", "alert", "limit"} & set(
            headings.plain(heading).split()
        ):
            raise DamQCError(f"the heading '{heading}' must say 'warning' or 'action', and 'high', 'low' or 'rate'.")
    rows = [row for row in range(top + 1, len(grid.head)) if any(grid.head[row])]
    levels = [name for name in _LEVELS if name in columns]
    decimal = (
        decimal_mark(
            grid.typed_cells if grid.sheet else (grid.cell(row, columns[name]) for row in rows for name in levels),
            grid.separator == ",",
        )
        or "."
    )
    stamps = Stamps(np.array([grid.cell(row, columns["since"]) if "since" in columns else "" for row in rows], object))
    found = []
    for row, cell, tick in zip(rows, stamps.cells, stamps.times(stamps.clocks(), date_order)[0], strict=True):
        cells = {
            name: grid.cell(row, columns[name]) for name in levels if grid.cell(row, columns[name]) not in MISSING_WORDS
        }
        numbers = {
            name: parse_number(text, decimal if text in grid.typed_cells or not grid.sheet else ".")
            for name, text in cells.items()
        }
        wrong = [cells[name] for name, number in numbers.items() if number is None] + [cell] * bool(
            cell and tick == NO_TIME
        )
        try:
            if wrong:
                raise DamQCError(f"'{wrong[0]}' cannot be read.")
            found.append(
                (
                    grid.cell(row, columns["sensor"]),
                    Limit(show_time(from_ticks(tick)).removesuffix(" 00:00") if cell else "", **numbers),
                )
            )
        except DamQCError as error:
            raise DamQCError(f"{grid.place(row)}: {error}") from None
    return found
