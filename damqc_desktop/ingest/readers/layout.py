"""Finds where the tables are: their first row, their time columns and their headings."""

import itertools
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, is_number
from damqc_desktop.ingest.readers.spelling import is_clock, is_date
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.sources import ImportChoices

_SAMPLE_ROWS = 60
_ABOUT_COLUMNS = re.compile(r"\d+[sdn]|smp|avg|min|max|tot|std|wvc", re.I)  # the type rows of RDB and TOA5


class NoTable(DamQCError):
    """Nothing here looks like readings against time."""


@dataclass
class Table:
    """One time axis and the columns that go with it."""

    time_columns: dict[str, int]  # by what each holds: date, clock, count, year, hour, ...
    columns: list[int]
    names: dict[int, str]
    units: dict[int, str]
    title: str = ""


@dataclass
class Layout:
    first_row: int
    header_row: int | None
    tables: list[Table]
    sample: list[list[str]] = field(default_factory=list)  # some rows of data, all of one width


def find_column(wanted: str, names: dict[int, str]) -> int:
    for column, name in names.items():
        if wanted.strip().casefold() in (name.casefold(), headings.plain(name)):
            return column
    if wanted.strip().isdecimal() and int(wanted) - 1 in names:
        return int(wanted) - 1
    raise NoTable(
        f"it has no column called '{wanted}', only {words.listed([name for name in names.values() if name], 12)}."
    )


def _is_text(cell: str) -> bool:
    return cell not in MISSING_WORDS and not is_number(cell) and not is_date(cell) and not is_clock(cell)


def _first_data_row(grid: Grid) -> tuple[int, int | None]:
    """With the column that holds most dates, if any does."""
    rows = range(len(grid.head))
    spread = [*rows[:_SAMPLE_ROWS], *rows[_SAMPLE_ROWS :: len(rows) // _SAMPLE_ROWS + 1]]
    numeric = [row for row in spread if any(map(is_number, grid.head[row]))]
    dates = Counter(column for row in numeric for column, cell in enumerate(grid.head[row]) if is_date(cell))
    all_numbers = sum(
        sum(map(is_number, grid.head[row][:9])) >= 2 and not any(map(is_date, grid.head[row])) for row in numeric
    )
    if dates and max(dates.values()) >= min(all_numbers / 2, 3):
        column = max(sorted(dates), key=lambda each: dates[each])
        dated = [row for row in rows if is_date(grid.cell(row, column))]
        # A logger's notes may be a small table of dates and words above the readings.
        valued = next((index for index, row in enumerate(dated) if any(map(is_number, grid.head[row]))), 0)
        if valued and any(sum(map(_is_text, line)) >= 2 for line in grid.head[dated[valued - 1] + 1 : dated[valued]]):
            dated = dated[valued:]
        for index, row in enumerate(dated[:_SAMPLE_ROWS]):
            # A date in a preamble has a heading between it and the next date.
            between = grid.head[row + 1 : dated[index + 1]] if index + 1 < len(dated) and index < 5 else []
            titled = not any(
                headings.TIME.search(headings.plain(cell))
                for line in grid.head[:row]
                for cell in line[column : column + 1]
            )
            if not (
                titled
                and any(
                    headings.TIME.search(headings.plain(cell)) for line in between for cell in line[column : column + 1]
                )
            ):
                return row, column
    counts = [sum(map(is_number, grid.head[row])) for row in spread]
    usual = Counter(count for count in counts if count >= 2).most_common(1)
    for row in rows if usual else ():
        cells = [cell for cell in grid.head[row] if cell not in MISSING_WORDS]
        numbers = sum(map(is_number, cells))
        if (
            numbers >= max(2, usual[0][0] / 2)
            and len(cells) - numbers <= sum(map(_is_text, grid.head[-1]))
            and cells[0][0] not in "#%"
        ):
            return row, None
    raise NoTable("it has no rows with a time and a number.")


def _unit_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(headings.bare_unit(cell) is not None for cell in filled) > len(filled) / 2


def _type_row(cells: list[str]) -> bool:
    return all(_ABOUT_COLUMNS.fullmatch(cell) for cell in cells if cell)


def _aligned(cells: list[str], sample: list[list[str]]) -> list[str]:
    """Between spaces, a heading may be two words, and one heading may stand over a date and its clock."""
    width = len(sample[0])
    joined: list[str] = []
    for cell in cells:
        if joined and cell[:1] in "([" and len(cells) > width - 1:
            joined[-1] += " " + cell
        else:
            joined.append(cell)
    if len(joined) > width and joined[0] in "#%*":
        del joined[0]
    clocks = [column for column, cell in enumerate(sample[0]) if is_clock(cell)]
    if len(joined) == width - 1 and clocks:
        joined.insert(clocks[0], "")
    return joined if len(joined) == width else []


def _header_rows(
    grid: Grid, first: int, time_column: int, sample: list[list[str]]
) -> tuple[int | None, list[list[str]]]:
    """The row that names the time column, and the block of heading rows around it, top first."""
    width = len(sample[0])
    above = [row for row in range(first) if any(grid.head[row])][-8:]
    above = [row for row in above if not (grid.head[row][0] in ("#", "%") and is_number(grid.head[row][-1]))]
    above = [row for row in above if grid.separator != " " or "=" not in "".join(grid.head[row])]
    rows = {row: _aligned(grid.head[row], sample) if grid.separator == " " else grid.head[row] for row in above}
    rows = {row: (cells + [""] * width)[:width] for row, cells in rows.items()}
    used = [column for column in range(width) if column != time_column and any(line[column] for line in sample)]

    def merit(row: int) -> tuple[bool, bool, bool, int]:
        cells = rows[row]
        values = [cells[column] for column in used]
        wide = sum(map(bool, values)) >= max(len(used) / 4, 1) and not _type_row(cells)
        timed = bool(headings.TIME.search(headings.plain(cells[time_column]))) and len(cells[time_column]) < 40
        return (wide or (timed and any(values))), timed, any(map(_is_text, values)) and not _unit_row(values), row

    main = max(above, key=merit, default=None)
    if main is None or not merit(main)[0]:
        return None, []
    if not any(merit(main)[1:3]) and (not _is_text(rows[main][time_column]) or rows[main][0][:1] in "#%"):
        return None, []
    block = [rows[main]]
    for row in (row for row in above if row > main):
        if (_type_row(rows[row]) or not any(is_number(rows[row][column]) for column in used)) and not rows[row][
            0
        ].startswith("#"):
            block.append(rows[row])
    while main - 1 in rows and len(block) < 4:
        # A row above belongs to the heading if it groups columns, which shows as repeats below it.
        upper, lower = rows[main - 1], [cell for column, cell in enumerate(block[0]) if cell and column in used]
        if upper[time_column] or len(set(lower)) == len(lower) or sum(bool(upper[column]) for column in used) < 2:
            break
        block.insert(0, upper)
        main -= 1
    return main, block


def _names_and_units(block: list[list[str]], width: int, is_time: list[bool]) -> tuple[dict[int, str], dict[int, str]]:
    units = dict.fromkeys(range(width), "")
    levels = block[:1]
    for cells in block[1:]:
        values = [cell for cell, time in zip(cells, is_time, strict=True) if not time]
        if _type_row(values):
            continue
        if _unit_row(values) or "TS" in cells:
            units = {column: headings.bare_unit(cell) or cell for column, cell in enumerate(cells)}
        else:
            levels.append(cells)
    levels = [list(cells) for cells in levels]
    for upper, lower in itertools.pairwise(levels):
        for column in range(1, width):  # a merged cell has its text in its first column only
            if not upper[column] and lower[column] and not is_time[column - 1]:
                upper[column] = upper[column - 1]
    names = {
        column: " / ".join(dict.fromkeys(" ".join(cells[column].split()) for cells in levels if cells[column]))
        for column in range(width)
    }
    return names, {column: units[column] or headings.unit_in(names[column]) for column in names}


def _mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(map(test, filled)) > len(filled) / 2


def _time_axes(names: dict[int, str], sample: list[list[str]], chosen: str) -> list[dict[str, int]]:
    """One for each table that stands side by side."""
    cells = {column: [row[column] for row in sample] for column in names}
    plain = {column: headings.plain(name) for column, name in names.items()}
    numeric = [column for column in names if _mostly(is_number, cells[column])]
    dates = [column for column in names if _mostly(is_date, cells[column])]
    axes = [{"date": column} for column in dates]
    if chosen:
        column = find_column(chosen, names)
        axes = [{"date" if column in dates else "count": column}]
    elif not dates:
        parts = {
            part: column
            for part, pattern in headings.PARTS.items()
            for column in reversed(numeric)
            if pattern.match(plain[column])
        }
        timed = [
            column
            for column in numeric
            if headings.TIME.search(plain[column]) or plain[column] in ("t", "year", "day", "days")
        ]
        if not any(names.values()):  # older Campbell and Geokon loggers write year, day and hhmm with no heading
            packed = [
                column
                for column in numeric[:4]
                if all(
                    re.fullmatch(r"(19|20)\d\d,[1-3]?\d?\d,\d{1,4}", ",".join(row[column : column + 3]))
                    for row in sample
                )
            ]
            if packed:
                return [
                    dict(zip(("year", "day of year", "clock number"), range(packed[0], packed[0] + 3), strict=True))
                ]
        if "year" in parts and ("month" in parts or "day of year" in parts):
            axes = [{part: parts[part] for part in ("year", "month", "day", "day of year") if part in parts}]
        elif timed or (0 in numeric and not any(names.values())):
            axes = [{"count": (timed or [0])[0]}]
    taken = {column for axis in axes for column in axis.values()}
    for axis in axes:
        column = max(axis.values()) + 1
        if len(axes) == 1 and not (column in names and _mostly(is_clock, cells[column])):
            column = next(
                (
                    other
                    for other in names
                    if _mostly(is_clock, cells[other])
                    and "date" in axis
                    and not any(":" in cell for cell in cells[axis["date"]])
                ),
                column,
            )
        while column in names and column not in taken:
            part = next((part for part, pattern in headings.PARTS.items() if pattern.match(plain[column])), "")
            part = "minute" if plain[column] == "mm" else part
            coarser = {"minute": "hour", "second": "minute"}.get(part)
            if _mostly(is_clock, cells[column]):
                part = "clock"
            elif column in numeric and re.fullmatch("time|hhmm(ss)?|zeit|uhrzeit|heure|hora|时间|시간", plain[column]):
                part = "clock number"
            elif part not in ("hour", "minute", "second", "millisecond") or (coarser and coarser not in axis):
                break
            if part in axis or (
                part != "millisecond" and ("clock" in axis or any(":" in cell for cell in cells[min(axis.values())]))
            ):
                break
            axis[part] = column
            column += 1
    return axes


def find_layout(grid: Grid, choices: ImportChoices) -> Layout:
    first, date_column = _first_data_row(grid)
    if choices.first_row > len(grid.head):
        raise NoTable(f"it has no row {choices.first_row}.")
    first = choices.first_row - 1 if choices.first_row else first
    data = [
        row
        for row in grid.head[first:]
        if any(map(is_number, row)) or is_date(row[min(date_column or 0, len(row) - 1)])
    ]
    data = data[:_SAMPLE_ROWS] + data[_SAMPLE_ROWS :: len(data) // _SAMPLE_ROWS + 1]
    if not data:
        raise NoTable("it has no rows with a time and a number.")
    if grid.separator == " ":
        width = Counter(map(len, data)).most_common(1)[0][0]
    else:
        width = max(map(len, data + grid.head[max(first - 4, 0) : first]))
    sample = [(row + [""] * width)[:width] for row in data]
    header_row, block = _header_rows(grid, first, min(date_column or 0, width - 1), sample)
    is_time = [any(is_date(row[column]) for row in sample[:3]) for column in range(width)]
    names, units = _names_and_units(block, width, is_time)
    if header_row and grid.sheet:  # a heading merged down from the row above
        names = {column: name or grid.cell(header_row - 1, column) * (column > 0) for column, name in names.items()}
    if header_row is not None and not choices.first_row:
        # Rows between the heading and the first good time are data too, and must be accounted for.
        while first - 1 > header_row + len(block) - 1 and any(map(is_number, grid.head[first - 1])):
            first -= 1

    axes = _time_axes(names, sample, choices.time_column)
    if not axes:
        example = next((cell for cell in sample[0] if cell), "")
        raise NoTable(
            f"no column holds dates or times that can be read; {grid.place(first)} starts with '{example[:40]}'. "
            "If one holds numbers that count time, name it (--time-column)."
        )
    # A second date column starts a new table only if there are numbers between the two.
    timed = {column for axis in axes for column in axis.values()}
    tables: list[Table] = []
    for axis in axes:
        start = min(axis.values())
        if tables and not any(
            is_number(row[column])
            for row in sample
            for column in tables[-1].columns
            if max(tables[-1].time_columns.values()) < column < start
        ):
            continue
        title = grid.cell(header_row - 1, start) if header_row and len(axes) > 1 else ""
        if tables:
            tables[-1].columns = [column for column in tables[-1].columns if column < start]
        tables.append(
            Table(
                axis,
                [column for column in range(start if tables else 0, width) if column not in timed],
                names,
                units,
                title,
            )
        )
    return Layout(first, header_row, tables, sample)
