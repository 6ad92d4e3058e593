"""Geokon LC-2: no heading. An optional name, the time, battery, temperature, gauges, thermistors and a count."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.model.sensor import Device

_TIMES = (
    ("year", "day of year", "hhmm", "second"),
    ("year", "month", "day", "hhmm", "second"),
    ("year", "day of year", "hour", "minute", "second"),
    ("year", "month", "day", "hour", "minute", "second"),
)
_RANGES = {
    "year": (1990, 2200), "day of year": (1, 366), "month": (1, 12), "day": (1, 31), "hhmm": (0, 2400), "hour": (0, 24),
    "minute": (0, 59), "second": (0, 59),
}  # fmt: skip
_DAYS = {
    "year": 365.25,
    "day of year": 1,
    "month": 30.44,
    "day": 1,
    "hhmm": 1 / 2400,
    "hour": 1 / 24,
    "minute": 1 / 1440,
}
_GAUGES = (1, 4, 16)


def _fits(row: list[str], parts: Sequence[str]) -> bool:
    battery = row[len(parts)].replace(",", ".")
    return (
        all(
            cell.isdecimal() and _RANGES[part][0] <= float(cell) <= _RANGES[part][1]
            for part, cell in zip(parts, row, strict=False)
        )
        and re.fullmatch(r"1?\d(\.\d+)?", battery) is not None
        and row[-1].isdecimal()
    )


def _unevenness(rows: list[list[str]], parts: Sequence[str]) -> float:
    """Early in January, five numbers can be read either way. The right way gives even steps."""
    days = [sum(float(cell) * _DAYS.get(part, 0) for part, cell in zip(parts, row, strict=False)) for row in rows]
    return float(np.abs(np.diff(days)).sum())


def read(grid: Grid) -> list[Layout]:
    filled = [row for row in grid.head[:200] if any(row)]
    if not filled:
        return []
    width = Counter(map(len, filled)).most_common(1)[0][0]
    for start in (0, 1):
        rows = [row[start:] for row in filled if len(row) == width]
        possible = [
            parts
            for parts in _TIMES
            if (width - start - len(parts) - 3) / 2 in _GAUGES
            and sum(_fits(row, parts) for row in rows) > 0.9 * len(filled)
        ]
        if not possible or not _fits(rows[0], possible[0]) or filled[0][start:] != rows[0]:
            continue
        if len(rows) > 1 and np.median(np.diff([float(row[-1]) for row in rows if row[-1].isdecimal()] * 2)) != 1:
            continue
        parts = min(possible, key=lambda each: _unevenness([row for row in rows if _fits(row, each)], each))
        channels = range(1, (width - start - len(parts) - 3) // 2 + 1)
        names = [*["Logger"] * start, *map(str.capitalize, parts), "Battery (V)", "Logger temperature (°C)"]
        names += [*(f"Gauge {at}" for at in channels), *(f"Thermistor {at} (°C)" for at in channels), "Record"]
        layout = stated(
            grid, 0, {part: start + at for at, part in enumerate(parts)}, names, format="Geokon LC-2",
            left_out={0: "keeping"} if start else {}, device=Device(filled[0][0] * start), codes=(-999999.0,),
        )  # fmt: skip
        if len({row[0] for row in filled if len(row) == width}) > 1 and start:  # several loggers' rows in one file
            layout.tables[0].labels = Labels(parts=[0])
        return [layout]
    return []
