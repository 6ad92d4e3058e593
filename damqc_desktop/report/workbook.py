"""One Excel workbook with the same tables as the CSV files."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from damqc_desktop.model.flags import Flag
from damqc_desktop.report.csv_files import Table, Texts
from damqc_desktop.report.tables import READING_COLUMNS

SHEET_ROWS = 1_048_576
_EXCEL_DAY_ZERO = np.datetime64("1899-12-30", "us")
_FIRST_EXCEL_DATE = 61  # 1 March 1900; Excel has no earlier dates that are right
_FLAG_FILLS = {Flag.NOT_EVALUATED: "#e4e7ea", Flag.SUSPECT: "#f7e08a", Flag.FAIL: "#f5a86e", Flag.MISSING: "#c9ced4"}
_WIDTHS = {
    "sensor": 26,
    "reason": 60,
    "action": 70,
    "advice": 60,
    "note": 50,
    "comment": 30,
    "trend": 22,
    "evidence": 20,
    "change": 80,
    "what": 50,
}
_TIMES = (
    "time",
    "start",
    "end",
    "first",
    "last",
    "at",
    "decided_at",
    "decision",
    "first_seen",
    "peak_time",
    "newest_reading",
)


class Workbook:
    def __init__(self, path: Path, table_names: Sequence[str]) -> None:
        # Rows go straight to disk, in the staging folder so that a failure leaves nothing behind.
        self._scratch = path.with_suffix(".rows")
        self._scratch.mkdir()
        self._book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": self._scratch, "use_zip64": True})
        self._heading = self._book.add_format({"bold": True, "bottom": 1})
        self._date = self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"})
        self._fills = {flag: self._book.add_format({"bg_color": fill}) for flag, fill in _FLAG_FILLS.items()}
        self._first_sheets = {name: self._book.add_worksheet(self._title(name)) for name in (*table_names, "readings")}
        self._next: dict[str, tuple[Any, int, int]] = {}

    @staticmethod
    def _title(name: str) -> str:
        return name.replace("_", " ").capitalize()

    def _append(self, name: str, heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sheet, row, part = self._next.get(name, (self._first_sheets[name], 0, 1))
        flag_column = heading.index("flag") if "flag" in heading else -1
        for values in [heading] * (row == 0) + list(rows):
            if row == SHEET_ROWS:
                part += 1
                self._next[name] = self._book.add_worksheet(f"{self._title(name)} {part}"), 0, part
                self._append(name, heading, [])
                sheet, row, part = self._next[name]
            if row == 0:
                sheet.freeze_panes(1, 1)
                for column, title in enumerate(heading):
                    sheet.set_column(column, column, _WIDTHS.get(title, 20 if title in _TIMES else 13))
            for column, value in enumerate(values):
                if isinstance(value, str):
                    if value:  # write_string, as write would make a formula of =1+1
                        sheet.write_string(row, column, value, None if row else self._heading)
                elif isinstance(value, np.datetime64):
                    serial = float((value - _EXCEL_DAY_ZERO) / np.timedelta64(1, "D"))
                    if serial >= _FIRST_EXCEL_DATE:
                        sheet.write_number(row, column, serial, self._date)
                    else:
                        sheet.write_string(row, column, str(value))
                elif isinstance(value, bool):
                    sheet.write_boolean(row, column, value)
                elif value is not None and value == value:
                    sheet.write_number(row, column, value, self._fills.get(value) if column == flag_column else None)
            row += 1
        self._next[name] = sheet, row, part

    def add_table(self, name: str, table: Table) -> None:
        self._append(name, table[0], table[1:])

    def add_readings(self, columns: Sequence[np.ndarray | Texts]) -> None:
        lists = [
            [each.texts[index] for index in each.index.tolist()]
            if isinstance(each, Texts)
            else list(each)
            if each.dtype.kind == "M"
            else each.tolist()
            for each in columns
        ]
        self._append("readings", READING_COLUMNS, zip(*lists, strict=True))

    def close(self) -> None:
        self._append("readings", READING_COLUMNS, [])  # a period with no readings still has its heading
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        self.abandon()
        shutil.rmtree(self._scratch)

    def abandon(self) -> None:
        """Lets go of the scratch files, which Windows will not delete while they are open."""
        for sheet in self._book.worksheets():
            sheet.row_data_fh.close()
