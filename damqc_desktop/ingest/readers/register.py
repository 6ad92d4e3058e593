"""A register, or a sheet of limits: a row for each instrument and date."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, decimal_mark, parse_number
from damqc_desktop.ingest.readers.stamps import NO_TIME, Stamps
from damqc_desktop.model import units, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.register_columns import COLUMNS, DATE, LEVELS, NUMBER, Column, Row
from damqc_desktop.model.times import from_ticks, show_time

MOST_ROWS = 10_000
_SYNONYMS = {"alert": "warning", "alarm": "action", "upper": "high", "max": "high", "lower": "low", "min": "low"}
_FACTORS = ("gauge_factor", "thermal_factor", "a", "b")
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")
_STATION = re.compile(r"^(?:ch\.? ?)?(\d+)(?:\+(?=\d{3}))?([\d.,]*)$", re.I)  # 0+300, or CH 300


Table = Mapping[str, Column]  # a sheet must have the first


class Sheet(NamedTuple):
    rows: list[Row]  # each has its `place` too
    unused: list[str]  # headings


def _meaning(heading: str, table: Table) -> str:
    plain = " ".join(headings.plain(_UNIT.sub("", heading)).split())
    parts = {_SYNONYMS.get(word, word) for word in headings.plain(heading).split()}
    if level := next((name for name in LEVELS if set(name.split("_")) <= parts), ""):
        return level
    for name, column in table.items():
        if plain in (name.replace("_", " "), column.label.lower()) or (
            column.words and re.fullmatch(column.words, plain)
        ):
            return name
    return "sensor" if headings.SENSOR.match(plain) else ""


def heading_row(grid: Grid, wanted: Collection[str] = COLUMNS, fewest: int = 1, table: Table = COLUMNS) -> int | None:
    """The first to have the table's first column, and so many other columns."""
    found = ({_meaning(cell, table) for cell in cells[:200]} & set(wanted) for cells in grid.head[:20])
    return next((row for row, names in enumerate(found) if next(iter(table)) in names and len(names) > fewest), None)


def _columns(cells: list[str], wanted: Collection[str], table: Table) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, heading in enumerate(cells):
        name = _meaning(heading, table)
        if not name and {"warning", "action", "alarm", "alert", "limit"} & set(headings.plain(heading).split()):
            raise DamQCError(f"the heading '{heading}' must say 'warning' or 'action', and 'high', 'low' or 'rate'.")
        if name in found and name not in ("sensor", "note"):
            raise DamQCError(f"the headings '{cells[found[name]]}' and '{heading}' mean the same. Rename one.")
        if name in wanted:
            found.setdefault(name, at)
    return found


def _stated_unit(heading: str) -> str:
    return match[1] if (match := _UNIT.search(heading)) and units.understood(match[1]) else ""


def _factor_unit(factors: list[str]) -> str:
    """The psi of `Gauge factor (psi/digit)`."""
    found = {re.split("/| per ", match[1])[0].strip(): each for each in factors if (match := _UNIT.search(each))}
    found = {unit: heading for unit, heading in found.items() if unit.lower() not in ("g", "k", "a", "b")}
    if len(found) > 1 or any(re.search("°? ?F[)\\]]$", each) for each in factors):
        raise DamQCError(f"give all of {words.listed(factors)} in one unit, a digit or a °C.")
    return next(iter(found), "")


def _values(
    grid: Grid, rows: list[int], column: Column, at: int, heading: str, decimal: str, date_order: str
) -> list[Any]:
    cells = [grid.cell(row, at).strip() for row in rows]
    if column.holds not in (NUMBER, DATE):
        return [cell.removeprefix("'") or None for cell in cells]
    cells = ["" if cell in MISSING_WORDS else cell for cell in cells]
    values: list[Any]
    if column.holds == DATE:
        stamps = Stamps(np.array(cells, object))
        times = stamps.times(stamps.clocks(), date_order)[0]
        values = [None if tick == NO_TIME else show_time(from_ticks(tick)).removesuffix(" 00:00") for tick in times]
    else:
        stated = _stated_unit(heading)
        convert = units.conversion(stated, column.unit) if stated and column.unit else units.Conversion()
        if not convert:
            raise DamQCError(f"the heading '{heading}' is in {stated}, which cannot be converted to {column.unit}.")
        texts = [_STATION.sub(r"\1\2", cell) if column.label == "Chainage" else cell for cell in cells]
        numbers = (
            parse_number(text, decimal if text in grid.typed_cells or not grid.sheet else ".") if text else None
            for text in texts
        )
        values = [None if number is None else float(convert(np.array([number]))[0]) for number in numbers]
    for row, cell, value in zip(rows, cells, values, strict=True):
        if cell and value is None:
            raise DamQCError(f"{grid.place(row)}: '{cell}' cannot be read.")
    return values


def read_sheet(
    grids: Iterable[Grid], date_order: str, wanted: Collection[str] = COLUMNS, table: Table = COLUMNS
) -> Sheet:
    """Every sheet of a workbook that has the headings."""
    found, first = Sheet([], []), next(iter(table))
    headed = [(grid, top) for grid in grids if (top := heading_row(grid, wanted, table=table)) is not None]
    if not headed:
        others = ", ".join(repr(name) for name in wanted if name != first)
        raise DamQCError(f"no heading row was found. It needs '{first}', and any of {others}.")
    for grid, top in headed:
        if grid.cut_line:
            raise DamQCError(f"{grid.place(grid.cut_line[0])}: '{grid.cut_line[1]}' is cut short.")
        if len(grid.head) > MOST_ROWS:
            raise DamQCError(f"it has more than {MOST_ROWS:,} rows. Import it in parts.")
        names, columns = grid.head[top], _columns(grid.head[top], wanted, table)
        rows = [row for row in range(top + 1, len(grid.head)) if any(grid.head[row]) and grid.head[row] != names]
        cells = grid.head[rows[0]] if rows else []
        if sum(bool(units.understood(each)) for each in cells) > sum(map(bool, cells)) / 2:  # a row of units
            names, rows = (
                [
                    name + f" ({unit.strip('()[]')})" * bool(unit)
                    for name, unit in zip_longest(names, cells, fillvalue="")
                ],
                rows[1:],
            )
        rows = [row for row in rows if not re.fullmatch("totals?", grid.cell(row, columns[first]), re.I)]
        numbers = (grid.cell(row, at) for row in rows for name, at in columns.items() if table[name].holds == NUMBER)
        decimal = decimal_mark(grid.typed_cells if grid.sheet else numbers, grid.separator == ",") or "."
        values = {
            name: _values(grid, rows, table[name], at, names[at], decimal, date_order) for name, at in columns.items()
        }
        stated = {name: unit for name, at in columns.items() if (unit := _stated_unit(names[at]))}
        factor_unit = _factor_unit([names[at] for name, at in columns.items() if name in _FACTORS])
        for number, row in enumerate(rows):
            own = {name: cells[number] for name, cells in values.items()}
            # Levels in feet are kept in metres, but whoever wrote them wants the result in feet.
            level_unit = next(
                (stated[name] for name in ("top", "tip") if name in stated and own[name] is not None), "m"
            )
            own |= {} if own.get("unit") or units.same_unit(level_unit, "m") else {"unit": level_unit}
            limit_units = {name: stated[name] for name in LEVELS[:4] if name in stated}
            own |= {"factor_unit": factor_unit} if factor_unit and own.get("gauge_factor", own.get("b")) else {}
            found.rows.append(own | {"place": grid.place(row), "limit_units": limit_units})
        found.unused.extend(name for at, name in enumerate(names) if name and at not in columns.values())
    return found
