"""RST's DT loggers: facts, names, rows of calibration, and units. Each gauge has a result and a raw column."""

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.preamble import value_of
from damqc_desktop.model.sensor import Device

_KEEPING = ("RECORD", "RESET", "USB", "RSTAR", "STATUS")


def read(grid: Grid) -> list[Layout]:
    top, units = grid.find("timestamp", 60, 99), grid.find("units ?->", 100, 99)
    if top is None or units is None or units < top:
        return []
    names = grid.head[top]
    layout = stated(
        grid, units + 1, {"date": grid.column_of(top, "timestamp")}, names, grid.head[units], header_row=top,
        left_out={column: "keeping" for column, name in enumerate(names) if name.upper() in _KEEPING}, format="RST",
        device=Device(serial=value_of("serial number", grid.head[:top])), date_order="ymd",
    )  # fmt: skip
    return [layout]
