"""Reads the engineer's own sheets: the register, and limits."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.register import Sheet, heading_row, read_sheet
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.records import Limit
from damqc_desktop.model.register_columns import COLUMNS, LEVELS
from damqc_desktop.project.registering import limits_in
from damqc_desktop.project.snapshot import Project

_LARGEST_REGISTER = 500_000  # bytes


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except DamQCError as error:
        raise DamQCError(f"{path}: {error}") from None


def limits_from_sheet(project: Project, path: Path, date_order: str = "auto") -> dict[int, list[Limit]]:
    with _naming(path):
        return limits_in(project, read_sheet(File.open(path).grids(), date_order, ("sensor", "since", *LEVELS)).rows)


def read_register(path: Path, date_order: str = "auto") -> Sheet:
    with _naming(path):
        return read_sheet(File.open(path).grids(), date_order)


def pasted_register(text: str, date_order: str) -> Sheet | None:
    """Of cells copied from a spreadsheet, if they have their headings with them."""
    grid = Grid(list(csv.reader(text.splitlines(), delimiter="\t")), NotImplemented, separator="\t")
    return None if heading_row(grid) is None else read_sheet([grid], date_order)


def is_a_register(path: Path) -> bool:
    """A table of readings may have a site, a unit and coordinates too, but has a column of values besides."""
    telling = set(COLUMNS) - {
        "site",
        "since",
        "unit",
        "note",
        "status",
        "easting",
        "northing",
        "a",
        "b",
        "width",
        "channels",
        "change",
        "angle",
    }
    try:
        grids = File.open(path).grids() if path.stat().st_size < _LARGEST_REGISTER else ()
        return any(
            heading_row(grid, {"sensor", "formula"}) is not None or heading_row(grid, telling, 2) is not None
            for grid in grids
        )
    except (DamQCError, OSError):
        return False
