"""A file as bytes, as text, or as grids of cells, whichever a reader asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from damqc_desktop.ingest.readers.delimited import text_grid
from damqc_desktop.ingest.readers.grid import HEAD_ROWS, Grid
from damqc_desktop.ingest.readers.text import as_utf8, guess_encoding
from damqc_desktop.ingest.readers.workbook import is_workbook, sheet_grids
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.sources import SEPARATORS, ImportChoices

LARGEST_FILE = 500_000_000


@dataclass
class File:
    path: Path
    data: bytes
    choices: ImportChoices = field(default_factory=ImportChoices)
    growing: bool = False  # a last line that has no end yet is left for later
    sheets: list[str] = field(default_factory=list)
    understood: dict[str, str] = field(default_factory=dict)
    head_rows: int = HEAD_ROWS  # that are read as text

    @classmethod
    def open(cls, path: Path, growing: bool = False) -> "File":
        try:
            if path.stat().st_size > LARGEST_FILE:
                raise DamQCError(f"it is larger than {LARGEST_FILE // 10**6} MB. Split it by years.")
            return cls(path, path.read_bytes(), growing=growing)
        except OSError as cause:
            raise DamQCError(f"it cannot be opened ({cause.strerror}).") from None

    def decoded(self, data: bytes) -> bytes:
        """As UTF-8."""
        self.understood["encoding"] = self.choices.encoding or guess_encoding(data)
        return as_utf8(data, self.understood["encoding"])

    @cached_property
    def text(self) -> bytes:
        """As UTF-8; empty for a workbook."""
        text = b"" if is_workbook(self.data) else self.decoded(self.data)
        text = text if b"\n" in text else text.replace(b"\r", b"\n")
        return text[: text.rfind(b"\n") + 1] if self.growing else text

    def text_in(self, encoding: str) -> bytes:
        """For a format that has a code page of its own, which outranks a guess among code pages."""
        if self.choices.encoding or (self.text and self.understood["encoding"].startswith("utf")):
            return self.text
        return replace(self, choices=replace(self.choices, encoding=encoding)).text

    @cached_property
    def _text_grid(self) -> Grid:
        grid = text_grid(self.text, SEPARATORS.get(self.choices.separator, ""), rows=self.head_rows)
        self.understood["separator"] = next(name for name, mark in SEPARATORS.items() if mark == grid.separator)
        return grid

    def grids(self) -> Iterator[Grid]:
        return (
            sheet_grids(self.data, self.choices.sheet, self.sheets, self.head_rows)
            if is_workbook(self.data)
            else iter([self._text_grid])
        )
