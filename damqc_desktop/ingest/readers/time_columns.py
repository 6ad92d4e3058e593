"""Which columns of a plain table hold its times."""

import re
from collections.abc import Callable

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.layout import find_column
from damqc_desktop.ingest.readers.numbers import is_number
from damqc_desktop.ingest.readers.spelling import is_clock, is_date
from damqc_desktop.ingest.readers.zones import is_row_zone

_PACKED_CLOCK = r"([01]\d|2[0-4])[0-5]\d([0-5]\d)?"


def _mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and sum(map(test, filled)) > len(filled) / 2


def _date_digits(cells: list[str]) -> str:
    """The part that a column of dates typed as bare digits is, or an empty text."""
    day, month = "(0[1-9]|[12]\\d|3[01])", "(0[1-9]|1[0-2])"
    if all(re.fullmatch(rf"(19|20)\d\d{month}{day}(\d{{4}}|\d{{6}})?", cell) for cell in cells):
        return "count"
    pattern = rf"\d\d{month}{day}|({day}{month}|{month}{day})(19|20)?\d\d"
    return "date digits" if all(re.fullmatch(pattern, cell) for cell in cells) else ""


def time_axes(names: dict[int, str], sample: list[list[str]], chosen: str) -> list[dict[str, int]]:
    """One for each table that stands side by side."""
    cells = {column: [row[column] for row in sample] for column in names}
    plain = {column: headings.plain(name) for column, name in names.items()}
    numeric = [column for column in names if _mostly(is_number, cells[column])]
    dates = [column for column in names if _mostly(is_date, cells[column])]
    # Of several, one headed as the time of a maximum or of an installation is not the readings' own.
    dates.sort(key=lambda column: bool(headings.OTHER_TIME.search(plain[column])))
    axes = [{"date": column} for column in dates]
    digits = {
        column: part for column in numeric[:6] if (part := _date_digits([cell for cell in cells[column] if cell]))
    }
    if chosen:
        column = find_column(chosen, names)
        axes = [{"date" if column in dates else digits.get(column, "count"): column}]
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
            if packed and any(int(row[packed[0] + 1]) > 12 or int(row[packed[0] + 2]) > 31 for row in sample):
                return [
                    dict(zip(("year", "day of year", "clock number"), range(packed[0], packed[0] + 3), strict=True))
                ]
        if "year" in parts and ("month" in parts or "day of year" in parts):
            axes = [{part: parts[part] for part in ("year", "month", "day", "day of year") if part in parts}]
        elif timed:
            axes = [{digits.get(timed[0], "count"): timed[0]}]
        elif sure := [column for column, part in digits.items() if part == "count" or not any(names.values())]:
            axes = [{digits[sure[0]]: sure[0]}]
            after = sure[0] + 1
            if not names.get(after, "-") and all(re.fullmatch(_PACKED_CLOCK, cell) for cell in cells[after]):
                axes[0]["clock number"] = after
        elif 0 in numeric and not any(names.values()):
            axes = [{"count": 0}]
    zones = [column for column in names if headings.ZONE.match(plain[column]) and _mostly(is_row_zone, cells[column])]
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
    return [axis | {"zone": zones[0]} for axis in axes] if zones else axes
