"""A report, described once. `pdf.py` and `word.py` each write it. All text is plain: there is no markup."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

from damqc_desktop.report.surface import Box, Surface

INK, FAINT, RULE, ACCENT, ALERT, SHADE = "#1d2730", "#5b6b7a", "#c9d1d9", "#0b5c8a", "#a63603", "#e9eef3"
PAPERS = {"A4": (595.28, 841.89), "Letter": (612.0, 792.0)}  # points
MARGIN = 48.0


class Look(NamedTuple):
    size: float
    colour: str = INK
    before: float = 0
    after: float = 4


LOOKS = {
    "title": Look(26, ACCENT, 0, 8),
    "subtitle": Look(16, INK, 0, 6),
    "heading 1": Look(15, ACCENT, 16, 6),
    "heading 2": Look(11.5, ACCENT, 9, 3),
    "lead": Look(10.5, after=6),
    "body": Look(9),
    "bullet": Look(8.5, after=2),
    "note": Look(7.5, FAINT, after=3),
    "alert": Look(10.5, ALERT, after=6),
    "caption": Look(8, ACCENT, 5, 2),
    "cell": Look(7.5, after=0),
}


@dataclass(frozen=True)
class Text:
    text: str
    look: str = "body"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    new_page: bool = False


@dataclass(frozen=True)
class Grid:
    """A table. Its heading repeats on each page."""

    caption: str
    heading: Sequence[str]
    rows: Sequence[Sequence[str]]
    shares: Sequence[float]
    fills: Mapping[str, tuple[str, str]] = field(
        default_factory=dict
    )  # behind and ink, for cells that hold these texts
    look: str = "cell"

    def without_empty_columns(self) -> "Grid":
        used = [any(column) for column in zip(*self.rows, strict=True)]
        heading, *rows = (list(compress(each, used)) for each in (self.heading, *self.rows))
        return replace(self, heading=heading, rows=rows, shares=list(compress(self.shares, used)))


@dataclass(frozen=True)
class Drawn:
    """A figure, as wide as the text. It is painted only when its page is written, so that few are in memory."""

    caption: str
    height: float
    paint: Callable[[Surface, Box], object]
    is_detailed: bool = False  # it has shading or a photograph, and not only lines


@dataclass(frozen=True)
class Photos:
    caption: str
    pictures: Sequence[bytes]
    height: float = 122.0  # at most; they stand three across


@dataclass(frozen=True)
class Space:
    height: float


@dataclass(frozen=True)
class TableOfContents:
    """Of the first-level headings."""


Block = Text | Heading | Grid | Drawn | Photos | Space | TableOfContents
Blocks = Iterator[Block]


def is_shown(block: Block) -> bool:
    return bool(block.text.strip() if isinstance(block, Text) else block.rows if isinstance(block, Grid) else True)


@dataclass(frozen=True)
class Document:
    title: str
    footer: str
    stamp: str  # at the head of each page, such as that it is a draft
    paper: str
    blocks: Sequence[Block]

    @property
    def width(self) -> float:
        return PAPERS[self.paper][0] - 2 * MARGIN

    @property
    def contents(self) -> list[Heading]:
        return [each for each in self.blocks if isinstance(each, Heading) and each.level == 1]

    def numbered(self) -> Iterator[tuple[Block, str, int]]:
        """Each block that has anything to show; and for one with a caption, `Table` or `Figure` and its number."""
        counts = {"Table": 0, "Figure": 0, "": 0}
        for block in filter(is_shown, self.blocks):
            sort = ("Table" if isinstance(block, Grid) else "Figure") * bool(getattr(block, "caption", ""))
            counts[sort] += 1
            yield block, sort, counts[sort]


def printable(text: str) -> str:
    """Neither XML nor a font has a place for control characters."""
    return text if text.isprintable() else "".join(each if each.isprintable() or each == "\n" else " " for each in text)
