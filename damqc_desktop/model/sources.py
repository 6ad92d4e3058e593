"""The choices that an import takes, and what a file turned out to hold."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from damqc_desktop.model.messages import Message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
ELAPSED_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
COUNTS = ("new", "identical", "conflicting", "unreadable")  # what an import makes of a file's readings
SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".rdb",
    ".mon",
    ".prn",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".tenv3",
    ".pos",
    ".mom",
)
ONE_FILE_ONLY = ("logger", "first_row")  # choices that say nothing about the next file of that shape


@dataclass(frozen=True)
class ImportChoices:
    """`auto`, an empty text and 0 leave the choice to the reader."""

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
    utc_offset: str = setting("", "Logger's zone", "Such as +01:00, for a file that does not say.")
    sensor_column: str = setting("", "Sensor column", "In a long table, the column that names the sensor; or 'none'.")
    site_column: str = setting("", "Site column", "In a long table, the column that names the site; or 'none'.")
    columns: str = setting(
        "", "Value columns", "Headings or numbers, with semicolons between. Empty takes what looks like a sensor."
    )
    missing: str = setting("", "Missing-value codes", "Such as '-999 7999', or 'none'. Empty takes -9999 and its like.")
    logger: str = setting(
        "", "Logger", "A name that keeps this file's sensors apart from others with the same headings."
    )


@dataclass
class Source:
    """One file, read."""

    path: Path
    sha256: str
    sensors: list[Sensor] = field(default_factory=list)
    codes: list[float] = field(default_factory=list)  # missing-value codes that were found
    unreadable: int = 0  # rows, or single cells
    problems: list[Message] = field(default_factory=list)  # the first few of those, each with its place
    chosen: dict[str, Any] = field(default_factory=dict)  # the choices that were made, now or remembered
    understood: dict[str, str] = field(default_factory=dict)  # what each choice came to
    left_out: list[str] = field(default_factory=list)  # headings of columns that are not sensors
    shape: str = ""  # the same for the next file with these headings
    preview: list[list[str]] = field(default_factory=list)
    preview_from: int = 0  # the row, counted from 0, at which `preview` starts

    def could_not_read(self, count: int, examples: list[Message]) -> None:
        self.unreadable += count
        self.problems += examples[: max(0, 200 - len(self.problems))]
