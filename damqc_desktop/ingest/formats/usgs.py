"""USGS tab-delimited data: comments, names, a row of widths, and a column of codes beside each value."""

import re

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.model.observations import BOUND, DRY, NOTHING, STATE, Observation

_MARKS = {
    r".*[<>].*": Observation(meaning=BOUND),
    r".*\bDry\b.*": Observation(meaning=DRY),
    r".*\b(Ice|Fld)\b.*": Observation(meaning=STATE),
    "A": NOTHING,  # approved
}
_UNITS = {
    "cubic feet per second": "cfs",
    "feet": "ft",
    "meters": "m",
    "inches": "in",
    "degrees celsius": "°C",
    "degrees fahrenheit": "°F",
}


def _described(name: str, comments: list[str]) -> str:
    """The unit, from the comment that lists the column's numbers and then says what it holds."""
    numbers = re.compile(r"#\s+" + r"\s+".join(map(re.escape, name.split("_"))) + r"\s")
    line = next(filter(numbers.match, comments), "").lower()
    return next((unit for words, unit in _UNITS.items() if f", {words}" in line), "")


def read(grid: Grid) -> list[Layout]:
    top = grid.find("agency_cd")
    if top is None or "datetime" not in (names := grid.head[top]):
        return []
    column = {name: at for at, name in enumerate(names)}
    comments = [" ".join(" ".join(row).split()) for row in grid.head[:top]]
    times = {"date": column["datetime"]} | ({"zone": column["tz_cd"]} if "tz_cd" in column else {})
    layout = stated(
        grid, top + 1 + bool(top + 1 < len(grid.head) and re.fullmatch(r"\d+s", grid.cell(top + 1, 0))), times, names,
        [_described(name, comments) for name in names], header_row=top, labels=Labels(site=column.get("site_no")),
        format="USGS RDB", marks=_MARKS,
    )  # fmt: skip
    return [layout]
