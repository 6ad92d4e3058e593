"""The choices that an import takes, and what a file turned out to hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.messages import Message, message, say
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
ELAPSED_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
COUNTS = ("new", "identical", "conflicting", "unreadable")  # what an import makes of a file's readings
SUFFIXES = (
    ".csv", ".tsv", ".txt", ".dat", ".asc", ".prn", ".log", ".backup", ".xlsx", ".xlsm", ".xls", ".ods",
    ".xle", ".lev", ".mon", ".html", ".htm", ".mis", ".ags", ".rdb", ".tenv3", ".pos", ".mom",
)  # fmt: skip
ENCODINGS = {
    "utf-8": "Unicode", "utf-16": "Unicode, wide", "cp1252": "Western", "cp1250": "Central European",
    "cp1251": "Cyrillic", "cp932": "Japanese", "cp949": "Korean", "gb18030": "Chinese",
}  # fmt: skip
ONE_FILE_ONLY = ("logger", "first_row", "continues")  # choices that say nothing about the next file of that shape
_MOST_PROBLEMS = 200


@dataclass(frozen=True)
class ImportChoices:
    """`auto`, an empty text and 0 leave the choice to the reader."""

    file_format: str = setting(
        "auto", "Format", "'table' reads a file as a plain table, whatever it looks like.", choices=("auto", "table")
    )
    date_order: str = setting(
        "auto", "Date order", "Settles dates such as 03/04/2024.", choices=("auto", "dmy", "mdy", "ymd")
    )
    separator: str = setting("auto", "Separator", "What stands between the columns.", choices=("auto", *SEPARATORS))
    decimal: str = setting("auto", "Decimal mark", "Settles numbers such as 1,234.", choices=("auto", "point", "comma"))
    encoding: str = setting("", "Encoding", "Such as utf-8, cp1252, cp1251, gb18030 or cp949, if headings look wrong.")
    sheet: str = setting("", "Sheet", "Reads only this sheet of a workbook.")
    first_row: int = setting(0, "First data row", "Counted from 1.", bounds=(0, 900))
    time_column: str = setting("", "Time column", "A heading, or a column's number.")
    time_numbers: str = setting(
        "auto",
        "Numbers as times",
        "What a time column of plain numbers holds. Elapsed times count from 1970-01-01.",
        choices=("auto", "excel", "mjd", "unix", "year", *ELAPSED_SECONDS),
    )
    utc_offset: str = setting("", "Logger's zone", "Such as +01:00 or Europe/Madrid, for a file that does not say.")
    sensor_column: str = setting(
        "", "Sensor column", "In a long table, the column or columns that name the sensor; or 'none'."
    )
    site_column: str = setting("", "Site column", "In a long table, the column that names the site; or 'none'.")
    columns: str = setting(
        "", "Value columns", "Headings or numbers, with semicolons between. Empty takes what looks like a sensor."
    )
    also_take: str = setting("", "Also take", "Columns to take besides those that look like sensors.")
    leave_out: str = setting("", "Leave out", "Columns not to take.")
    missing: str = setting("", "Missing-value codes", "Such as '-999 7999', or 'none'. Empty takes -9999 and its like.")
    logger: str = setting(
        "", "Logger", "A name that keeps this file's sensors apart from others with the same headings."
    )
    continues: str = setting(
        "",
        "Continues",
        "Answers whether columns continue the project's sensors: 'same', 'new', or such as 'P1=PZ1; P2=new'.",
    )
    layout: str = setting(
        "auto", "Layout", "'accept' takes a file as it was read, though it looks misread.", choices=("auto", "accept")
    )


@dataclass(frozen=True)
class Knowledge:
    """What a project knows, which outranks a reader's guess."""

    choices: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # the user's, by the shape of a file
    settled: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # what earlier files of a shape showed
    headings: Collection[str] = ()  # those of its sensors, as `heading_key` gives them


@dataclass
class Source:
    """One file, read."""

    path: Path
    sha256: str
    sensors: list[Sensor] = field(default_factory=list)
    codes: list[float] = field(default_factory=list)  # missing-value codes that were found
    passed_over: str = ""  # why a file of a folder gave nothing
    unfinished: bool = False  # its last line was left for later
    unreadable: int = 0  # rows, or single cells
    problems: list[Message] = field(default_factory=list)  # the first few of those, each with its place
    chosen: dict[str, Any] = field(default_factory=dict)  # the choices that were made, now or remembered
    understood: dict[str, str] = field(default_factory=dict)  # what each choice came to
    settled: dict[str, Any] = field(default_factory=dict)  # what it shows about later files of its shape
    left_out: dict[str, str] = field(default_factory=dict)  # columns and sheets that gave no sensor, and why
    notices: list[Message] = field(default_factory=list)  # what else the user should hear
    unreadable_rows: dict[str, list[int]] = field(default_factory=dict)  # by sheet, counted from 1
    clock: int | None = None  # minutes ahead of UTC: its zone's standard time
    repeated_hours: set[int] = field(default_factory=set)  # since 1970; at clock changes, where no zone is known
    named_by_rows: bool = False  # its sensors came of a guess at which column names them
    headings: list[str] = field(default_factory=list)  # of all its columns
    sheets: list[str] = field(default_factory=list)
    title: str = ""  # the words above its table
    shape: str = ""  # the same for the next file with these headings
    preview: list[list[str]] = field(default_factory=list)
    preview_from: int = 0  # the row, counted from 0, at which `preview` starts

    @cached_property
    def has_names_in_rows(self) -> bool:
        return any(sensor.logger == sensor.name for sensor in self.sensors)

    @property
    def unreadable_places(self) -> dict[str, str]:
        return {sheet: words.listed(_spans(rows), _MOST_PROBLEMS) for sheet, rows in self.unreadable_rows.items()}

    @property
    def left_out_by_cause(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, why in self.left_out.items():
            found.setdefault(why, []).append(name)
        return found

    def could_not_read(self, sheet: str, rows: Sequence[int], examples: list[Message]) -> None:
        self.unreadable += len(rows)
        if len(rows):
            self.unreadable_rows.setdefault(sheet, []).extend(rows)
        self.problems += examples[: max(0, _MOST_PROBLEMS - len(self.problems))]


def _spans(rows: Sequence[int]) -> list[str]:
    numbers = np.unique(rows)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return [f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]


def account_of(report: Mapping[str, Any], examples: int = _MOST_PROBLEMS) -> list[str]:
    """What an import's report says besides its counts, a line each."""
    lines = list(map(say, report.get("problems", ())[:examples]))
    if report.get("unreadable", 0) > len(lines) and (rows := report.get("unreadable_rows")):
        places = "; ".join(f"{own} of sheet {sheet}" if sheet else own for sheet, own in rows.items())
        lines.append(say(message("rows.all", places=places)))
    lines += [f"conflict: {say(each)}" for each in report.get("conflicts", ())[:examples]]
    lines += map(say, report.get("notices", ()))
    return lines + [
        say(message("left_out", why=message(f"left.{why}"), names=", ".join(names)))
        for why, names in report.get("left_out", {}).items()
    ]
