"""Delimited text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection
from itertools import accumulate

import pandas as pd

from damqc_desktop.ingest.readers.grid import HEAD_ROWS, MOST_COLUMNS, Grid
from damqc_desktop.ingest.readers.numbers import MISSING_WORDS, is_number
from damqc_desktop.ingest.readers.spelling import is_clock, is_date
from damqc_desktop.model.errors import DamQCError, NoReadings

_HEAD_BYTES = 400_000
_FEWEST_HEAD_LINES = 40
_LONGEST_LINE = 1_000_000
_BESIDE_THE_READINGS = 20  # columns of times and names


def _split(line: str, separator: str) -> list[str]:
    text = re.sub(r"[ \t]+", " ", line.strip()) if separator == " " else line.rstrip("\r\n")
    if '"' not in text:
        return [cell.strip() for cell in text.split(separator)]
    text = re.sub(r"\s*[\r\n]+\s*", " ", text)
    try:
        return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # one endless cell
        return [text]


def _choose_separator(lines: list[str]) -> str:
    """The one that leaves the most lines as nothing but times and numbers, in equal counts."""
    filled = [line for line in lines if line.strip()]
    sample = filled[-12:] + filled[:: len(filled) // 12 + 1]
    if not filled:
        return ","

    def merit(separator: str) -> float:
        rows = [row for row in (_split(line, separator) for line in sample) if len(row) > 1]
        total = 0.0
        for row in rows:
            cells = [cell for cell in row[:40] if cell not in MISSING_WORDS]
            dates = sum(map(is_date, cells))
            known = dates + sum(is_number(cell) or is_clock(cell) for cell in cells)
            # A cell that still holds another separator was not split where its writer meant.
            unsplit = any(other in cell for cell in cells for other in ";\t|")
            total += (known >= 2) * (1 + 2 * bool(dates) + known / max(len(cells), 1)) * (0.3 if unsplit else 1)
        # Spaces also stand inside cells, so they have to do better than the rest.
        doubt = 1 if separator != " " else 0.7 if "\t" in filled[-1] else 0.9
        return total * doubt + max(Counter(map(len, rows)).values(), default=0) / 100

    return max(("\t", ";", "|", ",", " "), key=merit)


def _records(lines: list[str]) -> list[str]:
    """A heading wrapped inside its quotes moves to its last line, leaving the lines before it empty."""
    records = list(lines)
    for at, line in enumerate(records):
        if (
            line.count('"') % 2
            and re.search(r'(^|[,;\t])"[^"]*$', line)
            and any('"' in later for later in lines[at + 1 : at + 4])
            and not any(map(is_date, re.split("[,;\t]", line)))
        ):
            records[at], records[at + 1] = "", line + records[at + 1]
    return records


def _is_cut(tail: list[str], separator: str) -> bool:
    """Whether a last line with no line end is shorter than the lines before it lead one to expect."""
    *before, last = [_split(line, separator) for line in tail]
    before = [row for row in before if before and len(row) == len(before[-1]) and any(map(is_number, row))]
    if len(before) < 2 or not any(letter.isdigit() for letter in last[0] + last[-1]):
        return False
    if tail[-1].count('"') % 2 or len(last) < len(before[-1]):
        return True
    ends = [row[-1].lstrip("+-") for row in before]
    end = last[-1].lstrip("+-")
    if not end or not all(map(is_number, ends)):
        return last[-1] == "-" and all(map(is_number, ends))
    wholes, fractions = zip(
        *(
            (len(whole), len(fraction))
            for whole, _, fraction in (each.replace(",", ".").partition(".") for each in ends)
        ),
        strict=True,
    )
    whole, mark, fraction = end.replace(",", ".").partition(".")
    if mark:
        return not fraction or (len(set(fractions)) == 1 and len(before) >= 4 and len(fraction) < fractions[0])
    return is_number(end) and ((min(fractions) > 0 and len(before) >= 4) or len(whole) < min(wholes))


def _parse(data: bytes, separator: str, width: int, text_columns: Collection[int], decimal: str) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=range(width),
            index_col=False,
            dtype=dict.fromkeys(text_columns, object),
            decimal="." if decimal == separator else decimal,
            keep_default_na=False,
            na_values={column: [""] if column in text_columns else MISSING_WORDS for column in range(width)},
            skip_blank_lines=False,
            skipinitialspace=separator != "\t",
        )


def text_grid(data: bytes, separator: str = "", whole: bool = False, rows: int = HEAD_ROWS) -> Grid:
    """`data` is UTF-8. Unless it is known to be `whole`, its last line may have been cut short."""
    data = data.replace(b"\0", b"").rstrip(b"\x1a")
    size = _HEAD_BYTES if data.count(b"\n", 0, _HEAD_BYTES) > _FEWEST_HEAD_LINES else 3 * _LONGEST_LINE
    size *= rows // HEAD_ROWS
    raw_lines = data[:size].splitlines(keepends=True)
    raw_lines = raw_lines[: min(rows, len(raw_lines) - (len(data) > size))]
    if not raw_lines or max(map(len, raw_lines)) > _LONGEST_LINE:
        raise NoReadings(f"it has no lines, or one longer than {_LONGEST_LINE:,} characters.")
    lines = _records([line.decode() for line in raw_lines])
    separator = separator or _choose_separator(lines)
    head = [_split(line, separator) for line in lines]
    cut_line = None
    if not whole and not data.endswith((b"\n", b"\r")):
        tail = data[-_HEAD_BYTES:].splitlines()[-13:]
        if _is_cut([line.decode(errors="replace") for line in tail], separator):
            data = data[: -len(tail[-1])]
            number = data.count(b"\n") + 1
            cut_line = number - 1, tail[-1].decode(errors="replace")[:60]
            del head[number - 1 :]
    offsets = [0, *accumulate(map(len, raw_lines))]

    def body(first: int, text_columns: Collection[int], decimal: str) -> pd.DataFrame:
        rest = data[offsets[first] :]
        width = max(map(len, head)) + 1
        for _ in range(2):
            if width > MOST_COLUMNS + _BESIDE_THE_READINGS:
                raise DamQCError(f"it has more than {MOST_COLUMNS:,} columns of readings.")
            try:
                frame = _parse(rest, separator, width, text_columns, decimal)
                break
            except pd.errors.ParserError:  # a later line is wider than any so far
                width = max(width, 2 + max(line.count(separator.encode()) for line in rest.splitlines()))
        else:
            raise DamQCError(f"after line {first + 1}, a quotation mark opens and never closes.")
        if b'"' in rest and len(frame) < rest.count(b"\n"):
            _check_quotes(frame, first, separator)
        return frame.set_axis(pd.RangeIndex(first, first + len(frame)))

    return Grid(head, body, separator=separator, cut_line=cut_line)


def _check_quotes(frame: pd.DataFrame, first: int, separator: str) -> None:
    """A comment may run over lines, but a stray quotation mark must not swallow readings."""
    for _, column in frame.select_dtypes(exclude="number").items():
        for row, cell in column[column.astype(str).str.contains("\n", na=False)].items():
            if any(is_date(part) for line in cell.splitlines()[1:] for part in line.split(separator)):
                raise DamQCError(f"near line {first + row + 1}, a stray quotation mark joins several rows into one.")
