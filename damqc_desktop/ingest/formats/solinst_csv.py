"""Solinst's export as a table, with each fact on the line after its name."""

import re

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.model.sensor import Device

_FRACTIONS = {"ms": "millisecond", "100 ms": "tenth"}
_NOT_READINGS = ("", "et (sec)", "et (min)")


def read(grid: Grid) -> list[Layout]:
    if grid.find("serial[ _]number:?", 6) is None:
        return []
    lines = [[cell.lower() for cell in row] for row in grid.head[:80]]
    top = next((row for row, cells in enumerate(lines) if "date" in cells and "time" in cells), None)
    if top is None:
        return []
    above = [text for row in grid.head[:top] if (text := " ".join(filter(None, row)).strip())]
    text = "\n".join(above)

    def after(key: str) -> str:
        """A fact that was left empty is followed by the next one's name, or by a channel's."""
        found = re.search(rf"^{key}:?\n(.*[^:\n])$(?!\n(unit|offset))", text, re.I | re.M)
        return found[1] if found else ""

    if not after("serial[ _]number"):
        return []
    names, cells = grid.head[top], lines[top]
    units = [re.search(rf"^{re.escape(name)}\nunit[:\s]+(.+)", text, re.I | re.M) for name in names]
    times = {"date": cells.index("date"), "clock": cells.index("time")}
    times |= {part: cells.index(heading) for heading, part in _FRACTIONS.items() if heading in cells}
    layout = stated(
        grid, top + 1, times, names, [found[1] if found else "" for found in units], header_row=top,
        left_out={column: "keeping" for column, cell in enumerate(cells) if cell in _NOT_READINGS},
        format="Solinst CSV", device=Device(after("location"), after("serial[ _]number")), footer="END OF",
    )  # fmt: skip
    return [layout]
