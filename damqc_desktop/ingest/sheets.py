"""Reads the engineer's own sheets: the register, and limits."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.ingest.readers.opening import File
from damqc_desktop.ingest.readers.register import MOST_ROWS, Sheet, heading_row, read_sheet
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.outlines import Point, with_points
from damqc_desktop.model.records import Limit
from damqc_desktop.model.register_columns import COLUMNS, LEVELS, NUMBER, TEXT, Column
from damqc_desktop.model.site import Section
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.registering import limits_in
from damqc_desktop.project.site import kept
from damqc_desktop.project.snapshot import Project

_LARGEST_REGISTER = 500_000  # bytes
_SECTIONS = {
    "elevation": Column("Elevation", NUMBER, "level|elev|el|rl|z", "m"),
    "chainage": COLUMNS["chainage"],
    "offset": Column("Offset", NUMBER, "x|distance", "m"),
    "line": Column("Line", TEXT, "zone|line or zone|material"),
    "section": Column("Section", TEXT, "name|section name"),
}


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except DamQCError as error:
        raise DamQCError(f"{path}: {error}") from None


def _grids(path: Path) -> Iterator[Grid]:
    return replace(File.open(path), head_rows=2 * MOST_ROWS).grids()


def limits_from_sheet(project: Project, path: Path, date_order: str = "auto") -> dict[int, list[Limit]]:
    with _naming(path):
        return limits_in(project, read_sheet(_grids(path), date_order, ("sensor", "since", *LEVELS)).rows)


def read_register(path: Path, date_order: str = "auto") -> Sheet:
    with _naming(path):
        return read_sheet(_grids(path), date_order)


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


def sections_from_sheet(project: Project, site: str, path: Path) -> list[Section]:
    """Each replaces the outlines of the site's section at its chainage. An empty cell repeats the one above."""
    points: dict[float, list[Point]] = {}
    names, chainage = dict[float, str](), None
    with _naming(path):
        for row in read_sheet(_grids(path), "auto", _SECTIONS, _SECTIONS).rows:
            chainage = chainage if row.get("chainage") is None else row["chainage"]
            if chainage is None or row.get("offset") is None or row["elevation"] is None:
                raise DamQCError(
                    f"{row['place']}: a point needs its chainage, offset and elevation, under those headings."
                )
            points.setdefault(chainage, []).append((row.get("line") or "", row["offset"], row["elevation"]))
            names |= {chainage: row["section"]} if row.get("section") else {}
        if not points:
            raise DamQCError("it has headings, and no points.")
        known = {each.chainage: each for each in kept(project, Section, site)}
        blank = (known.get(at) or Section(id_from("section", site, at), site, at) for at in points)
        return [
            with_points(replace(each, name=names.get(each.chainage, each.name)), points[each.chainage])
            for each in blank
        ]
