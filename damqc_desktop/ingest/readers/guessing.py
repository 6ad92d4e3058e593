"""Guesses where a plain file's tables are: their first row, their time columns and their headings."""

import itertools
import re
from collections import Counter

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.cells import is_reading
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import SAMPLE_ROWS, Layout, Table, sample_of
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, is_number
from damqc_desktop.ingest.readers.preamble import device_in, unit_for_all, zone_in
from damqc_desktop.ingest.readers.spelling import is_clock, is_date
from damqc_desktop.ingest.readers.time_columns import time_axes
from damqc_desktop.model.errors import NoReadings
from damqc_desktop.model.kinds import AMBIENT_KINDS, guess_kind
from damqc_desktop.model.sources import ImportChoices

_ABOUT_COLUMNS = re.compile(r"\d+[sdn]|smp|avg|min|max|tot|std|wvc", re.I)  # the type rows of RDB and TOA5


def _is_text(cell: str) -> bool:
    return cell not in MISSING_WORDS and not is_number(cell) and not is_date(cell) and not is_clock(cell)


def _first_data_row(grid: Grid) -> tuple[int, int | None]:
    """With the column that holds most dates, if any does."""
    rows = range(len(grid.head))
    spread = [*rows[:SAMPLE_ROWS], *rows[SAMPLE_ROWS :: len(rows) // SAMPLE_ROWS + 1]]
    numeric = [row for row in spread if any(map(is_reading, grid.head[row]))]
    dates = Counter(column for row in numeric for column, cell in enumerate(grid.head[row]) if is_date(cell))
    all_numbers = sum(
        sum(map(is_number, grid.head[row][:9])) >= 2 and not any(map(is_date, grid.head[row])) for row in numeric
    )
    if dates and max(dates.values()) >= min(all_numbers / 2, 3):
        column = max(sorted(dates), key=lambda each: dates[each])
        dated = [row for row in rows if is_date(grid.cell(row, column))]
        # A logger's notes may be a small table of dates and words above the readings.
        valued = next((index for index, row in enumerate(dated) if any(map(is_reading, grid.head[row]))), 0)
        if valued and any(sum(map(_is_text, line)) >= 2 for line in grid.head[dated[valued - 1] + 1 : dated[valued]]):
            dated = dated[valued:]
        for index, row in enumerate(dated[:SAMPLE_ROWS]):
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
    raise NoReadings("it has no rows with a time and a number.")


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


def find_layout(grid: Grid, choices: ImportChoices) -> Layout:
    first, date_column = _first_data_row(grid)
    if choices.first_row > len(grid.head):
        raise NoReadings(f"it has no row {choices.first_row}.")
    first = choices.first_row - 1 if choices.first_row else first
    data = [
        row
        for row in grid.head[first:]
        if any(map(is_number, row)) or is_date(row[min(date_column or 0, len(row) - 1)] if row else "")
    ]
    if not data:
        raise NoReadings("it has no rows with a time and a number.")
    if grid.separator == " ":
        width = Counter(map(len, data)).most_common(1)[0][0]
    else:
        width = max(map(len, data + grid.head[max(first - 4, 0) : first]))
    sample = sample_of(data, width)
    header_row, block = _header_rows(grid, first, min(date_column or 0, width - 1), sample)
    is_time = [any(is_date(row[column]) for row in sample[:3]) for column in range(width)]
    names, units = _names_and_units(block, width, is_time)
    if header_row and grid.sheet:  # a heading merged down from the row above
        names = {column: name or grid.cell(header_row - 1, column) * (column > 0) for column, name in names.items()}
    if header_row is not None and not choices.first_row:
        # Rows between the heading and the first good time are data too, and must be accounted for.
        while first - 1 > header_row + len(block) - 1 and any(map(is_number, grid.head[first - 1])):
            first -= 1

    axes = time_axes(names, sample, choices.time_column)
    if not axes:
        example = next((cell for cell in sample[0] if cell), "")
        raise NoReadings(
            f"no column holds dates or times that can be read; {grid.place(first)} starts with '{example[:40]}'. "
            "If one holds numbers that count time, name it (--time-column)."
        )
    # A second date column starts a new table only if there are numbers between the two, and it is no time of a maximum.
    timed = {column for axis in axes for column in axis.values()}
    tables: list[Table] = []
    for axis in axes:
        start = min(axis.values())
        if tables and (
            headings.OTHER_TIME.search(headings.plain(names[start]))
            or not any(
                is_number(row[column])
                for row in sample
                for column in tables[-1].columns
                if max(tables[-1].time_columns.values()) < column < start
            )
        ):
            tables[-1].columns += axis.values()
            tables[-1].left_out |= dict.fromkeys(axis.values(), "times")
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
    above = grid.head[: first if header_row is None else header_row]
    if unit := unit_for_all(above):
        units |= {at: unit for at, name in names.items() if not units[at] and guess_kind(name, "") not in AMBIENT_KINDS}
    return Layout(
        grid, first, header_row, tables, sample, device=device_in(above, list(names.values())), zone=zone_in(above)
    )
