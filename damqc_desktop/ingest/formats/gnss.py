"""GNSS positions from NGL, PBO and RTKLIB, as east, north and up in metres."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers.cells import to_numbers
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Labels, Layout, stated
from damqc_desktop.ingest.readers.preamble import value_of
from damqc_desktop.ingest.readers.spelling import is_date
from damqc_desktop.ingest.readers.stamps import NO_TIME
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.observations import DOUBTED, NOTHING, Observation
from damqc_desktop.model.sensor import Device
from damqc_desktop.model.times import DAY, SECOND
from damqc_desktop.numerics.geodesy import geocentric, local

_Numbers = Callable[[int], np.ndarray]
_GPS_ZERO = 3657 * DAY
_SOLUTIONS = {
    "1": NOTHING, "2": Observation("float"), "6": Observation("PPP"), "3": Observation("SBAS", DOUBTED),
    "4": Observation("DGPS", DOUBTED), "5": Observation("single", DOUBTED),
}  # fmt: skip


def _layout(
    grid: Grid,
    first: int,
    times: dict[str, int],
    names: list[str],
    work_out: Callable[[_Numbers], Sequence[np.ndarray]],
    texts: Collection[int] = (),
    **about: object,
) -> Layout:
    """The file's own columns, with those that `work_out` gives after them: three components, and perhaps the times."""
    width = len(names)

    def body(start: int, text_columns: Collection[int], decimal: str) -> pd.DataFrame:
        frame = grid.body(start, {*text_columns, *texts}, decimal).reindex(columns=range(width))
        with np.errstate(all="ignore"):
            added = work_out(lambda column: to_numbers(frame[column], decimal))
        return pd.concat([frame, pd.DataFrame(dict(enumerate(added, width)), frame.index)], axis=1)

    all_names = [*names, "east", "north", "up", *["GPS time"] * ("ticks" in times)]
    layout = stated(
        replace(grid, body=body),
        first,
        times,
        all_names,
        [""] * width + ["m"] * 3,
        left_out=dict.fromkeys(range(width), "keeping"),
    )
    return replace(layout, **about)  # type: ignore[arg-type]


def read_ngl(grid: Grid) -> list[Layout]:
    dated = (row for row in range(min(len(grid.head), 20)) if re.fullmatch(r"\d\d[A-Z]{3}\d\d", grid.cell(row, 1)))
    first = next(dated, None)
    if first is None or len(grid.head[first]) < 20 or not re.fullmatch(r"\d{4}[.,]\d+", grid.cell(first, 2)):
        return []
    width = len(grid.head[first])
    names = next((row for row in grid.head[:first] if len(row) == width), [""] * width)
    # Each component is written as whole metres and a remainder.
    layout = _layout(
        grid,
        first,
        {"date": 1},
        names,
        lambda numbers: [numbers(at) + numbers(at + 1) for at in (7, 9, 11)],
        format="NGL tenv3",
        date_order="ymd",
    )
    layout.tables[0].labels = Labels(site=0)
    return [layout]


def read_pbo(grid: Grid) -> list[Layout]:
    top = next((row for row, cells in enumerate(grid.head[:100]) if cells[:2] == ["*YYYYMMDD", "HHMMSS"]), None)
    if top is None or not {"dE", "dN", "dU"} <= set(names := grid.head[top]):
        return []
    station = value_of("4-character id", [[" ".join(row)] for row in grid.head[:top]])
    columns = [names.index(name) for name in ("dE", "dN", "dU")]
    return [
        _layout(
            grid,
            top + 1,
            {"count": 0, "hhmmss": 1},
            names,
            lambda numbers: list(map(numbers, columns)),
            format="PBO",
            device=Device(station),
        )
    ]


def _degrees(numbers: _Numbers, at: int) -> np.ndarray:
    """From degrees, minutes and seconds. Just south or west of zero, the sign is that of -0."""
    return np.copysign(np.abs(numbers(at)) + numbers(at + 1) / 60 + numbers(at + 2) / 3600, numbers(at))


def _near(positions: np.ndarray) -> np.ndarray:
    return local(positions) if np.isfinite(positions).all(1).any() else positions.T


def read_rtklib(grid: Grid) -> list[Layout]:
    lines = (" ".join(row) for row in grid.head[:100])
    header = re.compile(r"% *(GPST|UTC|JST) +(latitude\(d|latitude|x-ecef|e-baseline)(e?)")
    top, found = next(((row, found) for row, line in enumerate(lines) if (found := header.match(line))), (0, None))
    if not found or top + 1 >= len(grid.head):
        return []
    first_row = grid.head[top + 1]
    at = 1 if is_date(first_row[0]) and ":" in first_row[0] else 2
    by_week, in_parts = first_row[0].isdecimal(), found[2] == "latitude(d" and not found[3]
    quality = at + (7 if in_parts else 3)
    if len(first_row) <= quality:
        raise DamQCError(f"{grid.place(top + 1)} has too few values for an RTKLIB solution.")

    def work_out(numbers: _Numbers) -> list[np.ndarray]:
        x, y = (_degrees(numbers, at), _degrees(numbers, at + 3)) if in_parts else (numbers(at), numbers(at + 1))
        parts = [x, y, numbers(quality - 1)]
        if found[2] == "x-ecef":
            parts = list(_near(np.column_stack(parts)))
        elif found[2].startswith("latitude"):
            parts[:2] = _near(geocentric(*parts))[:2]
        if by_week:
            ticks = np.round((numbers(0) * 7 * 86_400 + numbers(1)) * SECOND)
            parts.append(np.where(np.abs(ticks) < 5e15, ticks + _GPS_ZERO, NO_TIME).astype(np.int64))
        return parts

    width = len(first_row)
    times = {"ticks": width + 3} if by_week else dict(zip(("date", "clock"), range(at), strict=False))
    names = ["Q" if column == quality else "" for column in range(width)]
    zone = {"UTC": "UTC", "JST": "+09:00"}.get(found[1], "")
    texts = (at, at + 3) if in_parts else ()
    layout = _layout(grid, top + 1, times, names, work_out, texts, format="RTKLIB", zone=zone, marks=_SOLUTIONS)
    layout.tables[0].marks = dict.fromkeys(range(width, width + 3), quality)
    return [layout]
