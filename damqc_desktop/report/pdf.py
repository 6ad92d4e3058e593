"""Writes a document as PDF. reportlab lays out the pages."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    LongTable,
    PageBreak,
    PageTemplate,
    Paragraph,
    Spacer,
)

from damqc_desktop.model.job import Job
from damqc_desktop.report.document import (
    ALERT,
    FAINT,
    LOOKS,
    MARGIN,
    PAPERS,
    RULE,
    SHADE,
    Block,
    Document,
    Drawn,
    Grid,
    Heading,
    Photos,
    Space,
    Text,
    printable,
)
from damqc_desktop.report.pdf_surface import PageSurface
from damqc_desktop.report.surface import Box, Ink
from damqc_desktop.report.text import FACE, load_font, shortened, spelt_out, wrap

_PADDING, _LEADING = 3, 1.32
_MOST_LINES = 40  # in one row; a longer one goes on in the next, so that a row always fits on a page
_WITHOUT_SPACES = re.compile("[\u3000-\u30ff\u3400-\u9fff]")  # Chinese and Japanese, which break anywhere


class _Painted(Flowable):
    def __init__(self, width: float, height: float, paint: Callable[[Canvas, Box], object]) -> None:
        super().__init__()
        self.width, self.height, self.paint = width, height, paint

    def draw(self) -> None:
        self.paint(self.canv, Box(0, 0, self.width, self.height))


def _paragraph(text: str, look: str) -> Any:
    size, colour, before, after = LOOKS[look]
    style = ParagraphStyle(
        look,
        fontName=FACE,
        fontSize=size,
        leading=_LEADING * size,
        textColor=colour,
        spaceBefore=before,
        spaceAfter=after,
        leftIndent=11 * (look == "bullet"),
        bulletFontName=FACE,
        bulletFontSize=size,
        wordWrap="CJK" if _WITHOUT_SPACES.search(text) else None,
    )
    marked = escape(spelt_out(printable(text.replace("\r", "")))).replace("\n", "<br/>")
    return Paragraph(marked, style, "•" if look == "bullet" else None)


def _table(grid: Grid, width: float) -> Any:
    """Its cells are wrapped here, since a paragraph in each would be ten times slower."""
    size, widths = LOOKS[grid.look].size, [width * share / sum(grid.shares) for share in grid.shares]
    rows: list[list[list[str]]] = []
    style: list[tuple] = [
        ("FONT", (0, 0), (-1, -1), FACE, size, _LEADING * size),
        ("TEXTCOLOR", (0, 0), (-1, -1), LOOKS[grid.look].colour),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE),
        *(
            (f"{side}PADDING", (0, 0), (-1, -1), _PADDING - (side == "TOP"))
            for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")
        ),
        *[("BACKGROUND", (0, 0), (-1, 0), SHADE)] * bool(grid.heading),
    ]
    for cells in [grid.heading] * bool(grid.heading) + list(grid.rows):
        for at in (at for at, cell in enumerate(cells) if cell in grid.fills):
            place, (behind, ink) = (at, len(rows)), grid.fills[cells[at]]
            style += [("BACKGROUND", place, place, behind), ("TEXTCOLOR", place, place, ink)]
        lines = [wrap(printable(cell), own - 2 * _PADDING, size) for cell, own in zip(cells, widths, strict=True)]
        rows += [
            [own[start : start + _MOST_LINES] for own in lines] for start in range(0, max(map(len, lines)), _MOST_LINES)
        ]
    heights = [max(map(len, row)) * _LEADING * size + 2 * _PADDING - 1 for row in rows]
    texts = [["\n".join(lines) for lines in row] for row in rows]
    return LongTable(texts, widths, heights, style, repeatRows=int(bool(grid.heading)), spaceAfter=7, hAlign="LEFT")


class _Writer:
    def __init__(self, document: Document, job: Job) -> None:
        self.document, self.job, self.width = document, job, document.width
        self._places = {id(block): at for at, block in enumerate(document.blocks)}
        self._pages: dict[str, int] = {}  # of each heading, and of the last page

    def _number_later(self, canvas: Canvas, key: str, x: float, y: float) -> None:
        """A page number that is not known yet is a form, filled in at the end. That spares laying all out twice."""
        canvas.saveState()
        canvas.translate(x, y)
        canvas.doForm(f"number-{key}")
        canvas.restoreState()

    def _frame_page(self, canvas: Canvas, template: Any) -> None:
        surface, right, document = PageSurface(canvas), MARGIN + self.width, self.document
        self._pages["last"] = page = canvas.getPageNumber()
        surface.line([MARGIN, right], [MARGIN - 8] * 2, Ink(RULE, 0.4))
        surface.text(MARGIN, MARGIN - 20, shortened(printable(document.footer), self.width - 90, 7.5), 7.5, FAINT)
        surface.text(right - 12, MARGIN - 20, f"Page {page} of", 8, FAINT, 1)
        self._number_later(canvas, "last", right - 9.5, MARGIN - 20)
        surface.text(right, PAPERS[document.paper][1] - MARGIN + 12, document.stamp, 8, ALERT, 1)

    def _room_for(self, heading: Heading) -> float:
        """With the start of what follows it."""
        after = self.document.blocks[self._places[id(heading)] + 1 :][:3]
        first = next(
            (each for each in after if not isinstance(each, Heading) and getattr(each, "look", "") != "note"), None
        )
        return 40 * (3 - heading.level) + getattr(first, "height", 40) + 40

    def _heading(self, heading: Heading) -> Iterator[Any]:
        def mark(canvas: Canvas, box: Box) -> None:
            self._pages[key] = canvas.getPageNumber()
            canvas.bookmarkHorizontal(key, 0, 8)
            canvas.addOutlineEntry(printable(heading.text), key, heading.level - 1)

        key = f"h{self._places[id(heading)]}"
        yield PageBreak() if heading.new_page else CondPageBreak(self._room_for(heading))
        yield _Painted(0, 0, mark)
        yield _paragraph(heading.text, f"heading {heading.level}")

    def _contents_line(self, heading: Heading) -> _Painted:
        def paint(canvas: Canvas, box: Box) -> None:
            PageSurface(canvas).text(0, 3, heading.text, 9.5, "ink")
            self._number_later(canvas, f"h{self._places[id(heading)]}", box.right, 3)
            canvas.linkRect("", f"h{self._places[id(heading)]}", (0, 0, box.right, box.top), relative=1, thickness=0)

        return _Painted(self.width, 14, paint)

    def _photos(self, photos: Photos) -> Iterator[_Painted]:
        for first in range(0, len(photos.pictures), 3):
            pictures = [ImageReader(io.BytesIO(each)) for each in photos.pictures[first : first + 3]]

            def paint(canvas: Canvas, box: Box, pictures: list[Any] = pictures) -> None:
                for at, picture in enumerate(pictures):
                    canvas.drawImage(
                        picture,
                        at * box.width / 3,
                        4,
                        box.width / 3 - 4,
                        photos.height,
                        preserveAspectRatio=True,
                        anchor="nw",
                    )

            yield _Painted(self.width, photos.height + 4, paint)

    def _flowables(self, block: Block, caption: str) -> Iterator[Any]:
        if caption:  # it must not be left alone at the foot of a page
            yield CondPageBreak(getattr(block, "height", 50) + 32)
            yield _paragraph(caption, "caption")
        if isinstance(block, Text):
            yield _paragraph(block.text, block.look)
        elif isinstance(block, Heading):
            yield from self._heading(block)
        elif isinstance(block, Grid):
            yield _table(block, self.width)
        elif isinstance(block, Drawn):
            yield _Painted(self.width, block.height, lambda canvas, box: block.paint(PageSurface(canvas), box))
        elif isinstance(block, Photos):
            yield from self._photos(block)
        elif isinstance(block, Space):
            yield Spacer(1, block.height)
        else:
            yield from map(self._contents_line, self.document.contents)

    def write(self, path: Path) -> None:
        load_font()
        story = [
            flowable
            for block, sort, number in self.document.numbered()
            for flowable in self._flowables(block, sort and f"{sort} {number}. {getattr(block, 'caption', '')}")
        ]
        size, total = PAPERS[self.document.paper], len(story)
        frame = Frame(MARGIN, MARGIN, self.width, size[1] - 2 * MARGIN, 0, 0, 0, 0)
        pages = BaseDocTemplate(
            str(path),
            pagesize=size,
            pageTemplates=[PageTemplate(frames=[frame], onPageEnd=self._frame_page)],
            pageCompression=1,
            title=printable(self.document.title),
            creator="DamQC",
            initialFontName=FACE,
        )
        pages._doSave = 0  # the page numbers are still to come
        pages.setProgressCallBack(
            lambda what, done: self.job.step(done / total, "Drawing the report") if what == "PROGRESS" else None
        )
        pages.build(story)
        for key, page in self._pages.items():
            pages.canv.beginForm(f"number-{key}", -40, -4, 40, 12)
            PageSurface(pages.canv).text(0, 0, str(page), 8, FAINT, int(key != "last"))
            pages.canv.endForm()
        pages.canv.save()


def write_pdf(document: Document, path: Path, job: Job) -> None:
    _Writer(document, job).write(path)
