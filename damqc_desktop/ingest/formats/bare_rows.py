"""What the readers of files with no heading share."""

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.headings import PARTS, TIME, plain
from damqc_desktop.ingest.readers.numbers import parse_number

_LOOKED_AT = 200
_LONGEST_TITLE = 10  # lines
_WIDEST = 300


def rows_of_numbers(grid: Grid) -> tuple[int, list[list[float | None]]]:
    """The first row that is mostly numbers, and some rows from there on. None, if a heading names a time above them."""
    rows: list[list[float | None]] = []
    first = 0
    for at, cells in enumerate(grid.head[:_LOOKED_AT]):
        cells = cells[: max((column + 1 for column, cell in enumerate(cells[:_WIDEST]) if cell), default=0)]
        numbers = [parse_number(cell, "," if "," in cell and grid.separator != "," else ".") for cell in cells]
        if len(cells) > 4 and None not in numbers[1:4]:
            first = first if rows else at
            rows.append(numbers)
        elif not rows and (at > _LONGEST_TITLE or (len(cells) > 4 and any(map(_names_a_time, cells)))):
            break
    return first, rows


def _names_a_time(cell: str) -> bool:
    return bool(TIME.search(plain(cell)) or PARTS["year"].match(plain(cell)))


def is_within(number: float | None, low: int, high: int) -> bool:
    return number is not None and low <= number <= high and number % 1 == 0
