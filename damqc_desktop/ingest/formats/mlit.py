"""Japan's database of rivers and dams: names in a comment line, and an attribute beside each value."""

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.preamble import value_of
from damqc_desktop.model.observations import VOID, Observation
from damqc_desktop.model.sensor import Device

_MARKS = {"[$#-]": Observation(meaning=VOID)}  # missing, closed, not received: the number beside it is no reading


def read(grid: Grid) -> list[Layout]:
    top = grid.find("#年月日", 40)
    if top is None:
        return []
    names = [name.lstrip("#") for name in grid.head[top]]
    first = next((row for row in range(top, len(grid.head)) if not grid.cell(row, 0).startswith("#")), top + 1)
    station = value_of("観測所名", grid.head[:top])
    layout = stated(
        grid, first, {"date": 0, "clock": 1}, names, header_row=top, format="MLIT", device=Device(station),
        marks=_MARKS, date_order="ymd",
    )  # fmt: skip
    table = layout.tables[0]
    table.marks = {column - 1: column for column, name in enumerate(names) if name.endswith(("属性", "フラグ"))}
    table.left_out = dict.fromkeys(table.marks.values(), "keeping")
    return [layout]
