"""One Excel workbook with the same tables as the CSV files."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import orjson
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from damqc_desktop.model.flags import Flag
from damqc_desktop.report.csv_files import Table, Texts
from damqc_desktop.report.tables import READING_COLUMNS

SHEET_ROWS = 1_048_576
_EXCEL_DAY_ZERO = np.datetime64("1899-12-30", "us")
_FIRST_EXCEL_DATE = 61  # 1 March 1900; Excel has no earlier dates that are right
_LONGEST_TEXT = 32_767
_TEXT = '<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'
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

    def _room(self, name: str, heading: Sequence[str], count: int) -> Iterator[tuple[Any, int, range]]:
        """For `count` more rows: each sheet that takes some, the first of its rows to fill, and which they are."""
        sheet, row, part = self._next.get(name, (self._first_sheets[name], 0, 1))
        done = 0
        while done < count or not row:
            if row == SHEET_ROWS:
                sheet, row, part = self._book.add_worksheet(f"{self._title(name)} {part + 1}"), 0, part + 1
            if not row:
                sheet.freeze_panes(row := 1, 1)
                for column, title in enumerate(heading):
                    sheet.set_column(column, column, _WIDTHS.get(title, 20 if title in _TIMES else 13))
                    sheet.write_string(0, column, title, self._heading)
            size = min(count - done, SHEET_ROWS - row)
            yield sheet, row, range(done, done + size)
            done, row = done + size, row + size
        self._next[name] = sheet, row, part

    def _cells(self, sheet: Any, values: np.ndarray | Texts, is_flag: bool = False) -> list[str]:
        if isinstance(values, Texts):
            used, index = np.unique(values.index, return_inverse=True)
            texts = (escape(sheet._escape_control_characters(values.texts[at][:_LONGEST_TEXT])) for at in used.tolist())
            return np.array([_TEXT.format(each) if each else "<c/>" for each in texts], object)[index].tolist()
        if is_flag:
            styles = {int(flag): fill._get_xf_index() for flag, fill in self._fills.items()}
            cells = [f'<c s="{styles.get(code, 0)}"><v>{code}</v></c>' for code in range(max(Flag) + 1)]
            return np.array(cells, object)[values].tolist()
        is_time = values.dtype.kind == "M"
        numbers = (values - _EXCEL_DAY_ZERO) / np.timedelta64(1, "D") if is_time else values
        start = f'<c s="{self._date._get_xf_index()}"><v>' if is_time else "<c><v>"
        digits = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode()
        cells = f"{start}{digits.replace(',', f'</v></c>,{start}')}</v></c>".replace("><v>null</v></c>", "/>").split(
            ","
        )
        for at in np.flatnonzero(numbers < _FIRST_EXCEL_DATE) if is_time else ():
            cells[at] = _TEXT.format(values[at])
        return cells

    def _cell(self, sheet: Any, row: int, column: int, value: Any) -> None:
        if isinstance(value, np.datetime64):
            serial = float((value - _EXCEL_DAY_ZERO) / np.timedelta64(1, "D"))
            if serial >= _FIRST_EXCEL_DATE:
                sheet.write_number(row, column, serial, self._date)
            else:
                sheet.write_string(row, column, str(value))
        elif isinstance(value, str):
            if value:  # write_string, as write would make a formula of =1+1
                sheet.write_string(row, column, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif value is not None and value == value:
            sheet.write_number(row, column, value)

    def add_table(self, name: str, table: Table) -> None:
        for sheet, first, rows in self._room(name, table[0], len(table) - 1):
            for row, at in enumerate(rows, first):
                for column, value in enumerate(table[at + 1]):
                    self._cell(sheet, row, column, value)

    def add_readings(self, columns: Sequence[np.ndarray | Texts]) -> None:
        """Whole columns go to XlsxWriter's row file as XML, since a call for each cell is several times slower."""
        any_sheet, pairs = self._first_sheets["readings"], zip(READING_COLUMNS, columns, strict=True)
        cells = (self._cells(any_sheet, values, name == "flag") for name, values in pairs)
        lines = list(map("".join, zip(*cells, strict=True)))
        for sheet, first, rows in self._room("readings", READING_COLUMNS, len(lines)):
            sheet._write_single_row(first)  # the heading, if it is still waiting
            sheet.fh.write("".join(f'<row r="{row}">{lines[at]}</row>' for row, at in enumerate(rows, first + 1)))
            sheet.dim_rowmax = first + len(rows) - 1

    def close(self) -> None:
        self.add_table("readings", [READING_COLUMNS])  # a period with no readings still has its heading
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
