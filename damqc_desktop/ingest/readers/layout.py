"""Where a grid's tables are and what their columns hold, as a format states it or as it was guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.grid import Grid
from damqc_desktop.model import words
from damqc_desktop.model.errors import NoReadings
from damqc_desktop.model.observations import Observation
from damqc_desktop.model.sensor import Device

SAMPLE_ROWS = 60


@dataclass(frozen=True)
class Labels:
    """In a long table, the columns that say whose reading a row is."""

    site: int | None = None
    unit: int | None = None
    named: Sequence[int] = ()  # the sensor's name
    parts: Sequence[int] = ()  # such as a filter or a depth: they tell sensors apart, but are no name
    possible: Sequence[int] = ()  # any other text, which counts only if it tells repeated times apart

    @property
    def columns(self) -> list[int]:
        return [
            column for column in (self.site, self.unit, *self.named, *self.parts, *self.possible) if column is not None
        ]


@dataclass
class Table:
    """One time axis and the columns that go with it."""

    time_columns: dict[str, int]  # by what each holds: date, clock, count, year, hour, ...
    columns: list[int]
    names: dict[int, str]
    units: dict[int, str]
    title: str = ""
    labels: Labels | None = None  # None: to be guessed
    left_out: dict[int, str] = field(default_factory=dict)  # columns that the format says are no readings, and why
    marks: dict[int, int] = field(default_factory=dict)  # each column's quality marks, where no heading says so


@dataclass
class Layout:
    grid: Grid
    first_row: int
    header_row: int | None
    tables: list[Table]
    sample: list[list[str]]  # some rows of data, all of one width
    format: str = "plain table"
    device: Device = field(default_factory=Device)
    zone: str = ""
    date_order: str = ""  # the format's usual one; the dates may rule it out, as when a spreadsheet has saved them
    marks: Mapping[str, Observation] = field(default_factory=dict)  # what the format's quality marks mean
    codes: Sequence[float] = ()  # the format's own for no reading
    misfits: pd.DataFrame | None = None  # rows that belong to none of its tables
    other_parts: Sequence[str] = ()  # of the file, which hold no readings against time
    footer: str = "$^"  # the pattern of a line that ends the readings


def sample_of(rows: list[list[str]], width: int) -> list[list[str]]:
    spread = rows[:SAMPLE_ROWS] + rows[SAMPLE_ROWS :: len(rows) // SAMPLE_ROWS + 1]
    return [(row + [""] * width)[:width] for row in spread]


def stated(
    grid: Grid,
    first_row: int,
    time_columns: dict[str, int],
    names: Sequence[str],
    units: Sequence[str] = (),
    *,
    header_row: int | None = None,
    labels: Labels | None = None,
    left_out: dict[int, str] | None = None,
    **about: Any,
) -> Layout:
    """For a format that names its columns. Without `units`, they are looked for in the names."""
    if max(time_columns.values()) >= len(names):
        raise NoReadings("its heading names no column of times.")
    given = [*units, *[""] * len(names)]
    table = Table(
        time_columns,
        [column for column in range(len(names)) if column not in time_columns.values()],
        dict(enumerate(names)),
        {column: given[column].strip() or headings.unit_in(name) for column, name in enumerate(names)},
        labels=labels or Labels(),
        left_out=left_out or {},
    )
    sample = sample_of([row for row in grid.head[first_row:] if any(row)], len(names))
    return Layout(grid, first_row, header_row, [table], sample, **about)


def find_column(wanted: str, names: dict[int, str]) -> int:
    for column, name in names.items():
        if wanted.strip().casefold() in (name.casefold(), headings.plain(name)):
            return column
    if wanted.strip().isdecimal() and int(wanted) - 1 in names:
        return int(wanted) - 1
    raise NoReadings(
        f"it has no column called '{wanted}', only {words.listed([name for name in names.values() if name], 12)}."
    )


def listed_columns(chosen: str, names: dict[int, str]) -> dict[str, int]:
    """Those of a list with semicolons that this table has, by what was typed for each."""
    if not chosen.strip():
        return {}
    places = {str(column + 1): column for column in names}
    for spelled in (headings.plain, str.casefold):
        places |= {spelled(name or f"Column {column + 1}"): column for column, name in reversed(names.items())}
    return {each.strip(): places[key] for each in chosen.split(";") if (key := each.strip().casefold()) in places}
