"""Geokon LC-2: no heading. An optional name, the time, battery, temperature, gauges, thermistors and a count."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from damqc_desktop.ingest.formats.bare_rows import is_within, rows_of_numbers
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.identity import name_key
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


def _fits(row: list[float | None], parts: Sequence[str]) -> bool:
    return all(is_within(number, *_RANGES[part]) for part, number in zip(parts, row, strict=False))


def _unevenness(rows: list[list[float | None]], parts: Sequence[str]) -> float:
    """Early in January, five numbers can be read either way. The right way gives even steps."""
    times = np.array([row[: len(parts)] for row in rows if _fits(row, parts)])
    return float(np.abs(np.diff(times @ [_DAYS.get(part, 0) for part in parts])).sum())


def _time_parts(rows: list[list[float | None]]) -> Sequence[str]:
    """Empty if these are not an LC-2's rows, which have a battery's voltage after the time, and count themselves."""
    numbers = np.nan_to_num(np.array(rows, float))
    if len(rows) > 1 and np.median(np.diff(numbers[:, -1])) != 1:
        return ()
    possible = [
        parts
        for parts in _TIMES
        if (len(rows[0]) - len(parts) - 3) / 2 in _GAUGES
        and 1 < np.median(numbers[:, len(parts)]) < 16
        and sum(_fits(row, parts) for row in rows) > 0.8 * len(rows)
    ]
    return min(possible, key=lambda parts: _unevenness(rows, parts), default=())


def read(grid: Grid) -> list[Layout]:
    first, rows = rows_of_numbers(grid)
    if not rows:
        return []
    width = Counter(map(len, rows)).most_common(1)[0][0]
    for start in (0, 1):
        if not (parts := _time_parts([row[start:] for row in rows if len(row) == width])):
            continue
        channels = range(1, (width - start - len(parts) - 3) // 2 + 1)
        names = [*["Logger"] * start, *map(str.capitalize, parts), "Battery (V)", "Logger temperature (°C)"]
        names += [*(f"Gauge {at}" for at in channels), *(f"Thermistor {at} (°C)" for at in channels), "Record"]
        loggers = {name_key(row[0]) for row in grid.head[first:] if len(row) >= width and row[0]} if start else set()
        layout = stated(
            grid, first, {part: start + at for at, part in enumerate(parts)}, names, format="Geokon LC-2",
            labels=Labels(parts=[0] * (len(loggers) > 1)), left_out={0: "keeping"} if start else {},
            device=Device(grid.cell(first, 0) * start), codes=(-999999.0,),
        )  # fmt: skip
        return [layout]
    return []
