"""Worldsensing's files for one node, and its compacted file for a whole network."""

import re

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.layout import Layout, stated
from damqc_desktop.ingest.readers.preamble import value_of, zone_in
from damqc_desktop.model.sensor import Device
from damqc_desktop.model.units import understood

# AtmPressure-85544-in-mbar, freqInHz-85544-VW-Ch1, thermResInOhms-85544-Ch1
_UNIT = re.compile(r"[- ]in[- ]([^- ]+)|[a-z] ?in ?([a-z]+)(?:[- ]|$)", re.I)


def _unit(name: str) -> str:
    unit = found[1] or found[2] if (found := _UNIT.search(name)) else ""
    return unit if understood(unit) else ""


def read(grid: Grid) -> list[Layout]:
    compacted = grid.cell(0, 0) == "Datalogger" and grid.cell(0, 1) == "compacted"
    heading = "timestamp" if compacted else "date.and.time"
    top = grid.find(heading, 40, 20)
    if top is None or not (compacted or grid.find("node id", top, 20) is not None):
        return []
    above, names = grid.head[:top], grid.head[top]
    time = grid.column_of(top, heading)
    first = next(
        (row for row in range(top + 1, len(grid.head)) if any(map(str.isdigit, grid.cell(row, time)))), top + 1
    )
    layout = stated(
        grid, first, {"date": time}, names, list(map(_unit, names)), header_row=top, format="Worldsensing",
        device=Device(serial=value_of("node id", above)), zone=zone_in(above),
    )  # fmt: skip
    return [layout]
