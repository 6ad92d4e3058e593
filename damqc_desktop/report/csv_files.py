"""CSV that Excel opens correctly, with every digit of every value."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import orjson

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.sources import SEPARATORS
from damqc_desktop.model.times import SECOND

ROWS_AT_ONCE = 20_000
Table = list[Sequence[Any]]  # the first row is the heading


@dataclass(frozen=True)
class Texts:
    """A column of a few texts, repeated."""

    index: np.ndarray
    texts: Sequence[str]


def has_fractions(times: np.ndarray) -> bool:
    return bool((times.view(np.int64) % SECOND).any())


class CsvStyle:
    def __init__(self, separator: str = "comma", decimal: str = "point") -> None:
        if separator == decimal == "comma":
            raise DamQCError(
                "A decimal comma needs another separator, such as a semicolon (--csv-separator semicolon)."
            )
        self.separator, self.comma = SEPARATORS[separator].encode(), decimal == "comma"

    def text(self, text: str) -> bytes:
        """An apostrophe stops a spreadsheet from running text as a formula. Our own import takes it off."""
        data = (f"'{text}" if re.match(r"['=+\-@\t\r]", text) else text).encode(errors="replace")
        return b'"' + data.replace(b'"', b'""') + b'"' if re.search(rb'[",;\t\r\n]', data) else data

    def cell(self, value: Any, fractions: bool) -> bytes:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, np.datetime64):
            return str(np.datetime_as_string(value, "us" if fractions else "s")).encode()
        data = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"null", b"")
        return data.replace(b".", b",") if self.comma else data

    def column(self, values: np.ndarray | Texts, fractions: bool) -> list[bytes]:
        """orjson writes the shortest digits that read back exactly, many times faster than repr."""
        if isinstance(values, Texts):
            used = np.flatnonzero(np.bincount(values.index))
            texts = np.empty(len(values.texts), object)
            texts[used] = [self.text(values.texts[index]) for index in used.tolist()]
            return [texts[used[0]]] * len(values.index) if len(used) == 1 else texts[values.index].tolist()
        if values.dtype.kind == "M" and fractions:
            return np.datetime_as_string(values, "us").astype("S").tolist()
        if values.dtype.kind == "f" and np.isnan(values).all():
            return [b""] * len(values)
        data = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        data = data.translate(bytes.maketrans(b",.", b"\n," if self.comma else b"\n."), b'"nul')
        return data.split(b"\n")

    def start(self, file: BinaryIO, heading: Sequence[str]) -> None:
        # Without the mark, Excel reads UTF-8 as the laptop's own code page.
        file.write(codecs.BOM_UTF8 + self.separator.join(map(self.text, heading)) + b"\r\n")

    def write_columns(self, file: BinaryIO, columns: Sequence[np.ndarray | Texts], fractions: bool) -> None:
        rows = zip(*(self.column(values, fractions) for values in columns), strict=True)
        file.write(b"\r\n".join(map(self.separator.join, rows)) + b"\r\n")

    def write_table(self, file: BinaryIO, table: Table, fractions: bool) -> None:
        self.start(file, table[0])
        file.writelines(
            self.separator.join(self.cell(value, fractions) for value in row) + b"\r\n" for row in table[1:]
        )

    def write_wide(self, file: BinaryIO, cleaned: dict[str, tuple[np.ndarray, np.ndarray]], job: Job) -> None:
        """Where a sensor has two values at one time, the later import stands."""
        self.start(file, ["time", *cleaned])
        clock = np.empty(0, "M8[us]")
        for times, _ in cleaned.values():
            clock = clock if np.array_equal(clock, times) else np.union1d(clock, times)
        fractions, size = has_fractions(clock), max(200_000 // max(len(cleaned), 1), 1)
        for start in range(0, len(clock), size):
            job.step(start / len(clock), "Writing the wide table")
            part = clock[start : start + size]
            columns = [part]
            for times, values in cleaned.values():
                rows = slice(times.searchsorted(part[0]), times.searchsorted(part[-1], "right"))
                columns.append(np.full(len(part), np.nan))
                columns[-1][part.searchsorted(times[rows])] = values[rows]
            self.write_columns(file, columns, fractions)
