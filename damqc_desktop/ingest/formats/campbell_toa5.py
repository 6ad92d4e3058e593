"""Campbell Scientific's text table: a line on the logger, then names, units and how each value was made."""

from collections.abc import Sequence

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.model.errors import NoReadings
from damqc_desktop.model.sensor import Device


def device_of(line: Sequence[str]) -> Device:
    station, serial, table = ([*line, *[""] * 8][at] for at in (1, 3, 7))
    return Device(station, serial, table)


def other_times(processes: Sequence[str]) -> dict[int, str]:
    return {column: "times" for column, process in enumerate(processes) if process.lower() in ("tmx", "tmn")}


def read(grid: Grid) -> list[Layout]:
    top = grid.find("TOA5", 20)
    if top is None:
        return []
    rows = [row for row in range(top + 1, len(grid.head)) if any(grid.head[row])][:4]
    if not rows:
        raise NoReadings("it has a Campbell heading and no readings yet.")
    names = grid.head[rows[0]]
    time = next((column for column, name in enumerate(names) if name.upper() in ("TIMESTAMP", "TMSTAMP")), None)
    if time is None:
        return []
    # A row of units or of processes that is all blank may have been dropped on the way.
    about = [row for row in rows[1:3] if not any(map(str.isdigit, grid.cell(row, time)))]
    units, processes = ([grid.head[row] for row in about] + [[], []])[:2]
    layout = stated(
        grid, max(rows[:1] + about) + 1, {"date": time}, names, units, header_row=rows[0],
        left_out=other_times(processes), format="Campbell TOA5", device=device_of(grid.head[top]),
    )  # fmt: skip
    return [layout]
