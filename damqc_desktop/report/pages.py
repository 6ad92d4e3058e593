"""Text and tables flowing down PDF pages. Text is drawn as it is: there is no markup to escape."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from reportlab.lib import pagesizes
from reportlab.pdfgen.canvas import Canvas

from damqc_desktop.report.text import FACE, load_font, shortened, spelt_out, text_width, wrap

INK, FAINT, RULE, ACCENT, ALERT = "#1d2730", "#5b6b7a", "#c9d1d9", "#0b5c8a", "#a63603"
MARGIN = 48
_PADDING = 3
_MOST_LINES = 30  # in one cell, so that a row always fits on a page


class Pages:
    def __init__(self, path: Path, paper: str, title: str, footer: str, stamp: str) -> None:
        load_font()
        self.page_width, self.page_height = pagesizes.A4 if paper == "A4" else pagesizes.LETTER
        self.canvas = Canvas(str(path), (self.page_width, self.page_height), pageCompression=1, initialFontName=FACE)
        self.canvas.setTitle(title)
        self.canvas.setCreator("DamQC")
        self.left, self.width = MARGIN, self.page_width - 2 * MARGIN
        self.y = self.top = self.page_height - MARGIN - 6
        self._footer, self._stamp = footer, stamp
        self._page_of: dict[str, int] = {}

    def text(self, x: float, y: float, text: str, size: float = 8, colour: str = INK, align: str = "left") -> None:
        text = spelt_out(text)
        self.canvas.setFont(FACE, size)
        self.canvas.setFillColor(colour)
        self.canvas.drawString(x - text_width(text, size) * {"left": 0, "centre": 0.5, "right": 1}[align], y, text)

    def rule(self, y: float, colour: str = RULE, start: float = 0, share: float = 1) -> None:
        self.canvas.setStrokeColor(colour)
        self.canvas.setLineWidth(0.4)
        self.canvas.line(self.left + start * self.width, y, self.left + (start + share) * self.width, y)

    def fill(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.canvas.setFillColor(colour)
        self.canvas.rect(x, y, width, height, stroke=0, fill=1)

    def _number_later(self, key: str, x: float, y: float) -> None:
        """A page number that is not known yet is a form, filled in by `save`."""
        self.canvas.saveState()
        self.canvas.translate(x, y)
        self.canvas.doForm(f"number-{key}")
        self.canvas.restoreState()

    def new_page(self) -> None:
        right = self.left + self.width
        self.rule(MARGIN - 8)
        self.text(self.left, MARGIN - 20, shortened(self._footer, self.width - 110, 7.5), 7.5, FAINT)
        self.text(right - 22, MARGIN - 20, f"Page {self.canvas.getPageNumber()} of", 8, FAINT, "right")
        self._number_later("last", right, MARGIN - 20)
        self.text(right, self.page_height - MARGIN + 10, self._stamp, 8, ALERT, "right")
        self._page_of["last"] = self.canvas.getPageNumber()
        self.canvas.showPage()
        self.y = self.top

    def need(self, height: float) -> bool:
        """Turns the page if this much does not fit, and says whether it did."""
        turn = self.y - height < MARGIN and self.y < self.top
        if turn:
            self.new_page()
        return turn

    def paragraph(self, text: str, size: float = 9, colour: str = INK, after: float = 5, bullet: bool = False) -> None:
        for number, line in enumerate(wrap(text, self.width - 12 * bullet, size) if text else ()):
            self.need(size * 1.4)
            self.y -= size * 1.4
            if bullet and not number:
                self.text(self.left + 2, self.y + 0.3 * size, "•", size, colour)
            self.text(self.left + 12 * bullet, self.y + 0.3 * size, line, size, colour)
        self.y -= after * bool(text)

    def heading(self, text: str, key: str = "", level: int = 0, room: float = 90) -> None:
        if not self.need(room) and self.y < self.top:
            self.y -= (16, 10, 4)[level]
        if key:
            self.canvas.bookmarkHorizontalAbsolute(key, self.y + 8)
            self.canvas.addOutlineEntry(text, key, level)
            self._page_of[key] = self.canvas.getPageNumber()
        self.paragraph(text, (15, 11.5, 10)[level], ACCENT, (6, 3, 2)[level])

    def contents(self, entries: Sequence[tuple[str, str, int]]) -> None:
        """Each is (text, key, level)."""
        for text, key, level in entries:
            self.need(14)
            self.y -= 12 if level else 15
            self.text(self.left + 14 * level, self.y, shortened(text, self.width - 60, 9.5), 8 if level else 9.5)
            self._number_later(key, self.left + self.width, self.y)
            self.canvas.linkRect("", key, (self.left, self.y - 3, self.left + self.width, self.y + 9), thickness=0)

    def table(
        self,
        heading: Sequence[str],
        rows: Iterable[Sequence[str]],
        shares: Sequence[float],
        fills: Mapping[str, tuple[str, str]] | None = None,
        each_row: Callable[[], None] = lambda: None,
    ) -> None:
        """The heading repeats on each page. `fills` colours the cells that hold certain texts."""
        size, leading = 7.5, 9.5
        widths = [self.width * share / sum(shares) for share in shares]

        def lines_of(cells: Sequence[str]) -> list[list[str]]:
            wrapped = [wrap(cell, width - 2 * _PADDING, size) for cell, width in zip(cells, widths, strict=True)]
            return [lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…"] for lines in wrapped]

        def height_of(lines: list[list[str]]) -> float:
            return max(map(len, lines)) * leading + 2 * _PADDING

        def draw(cells: Sequence[str], lines: list[list[str]], is_heading: bool) -> None:
            height, x = height_of(lines), float(self.left)
            if is_heading:
                self.fill(x, self.y - height, self.width, height, "#e9eef3")
            text = self.canvas.beginText()
            text.setFont(FACE, size, leading)
            ink = ""
            for cell, own, width in zip(cells, lines, widths, strict=True):
                fill, colour = (fills or {}).get(cell, ("", INK))
                if fill:
                    self.fill(x + 0.5, self.y - height + 0.5, width - 1, height - 1, fill)
                if colour != ink:
                    text.setFillColor(ink := colour)
                text.setTextOrigin(x + _PADDING, self.y - _PADDING - size)
                for line in own:
                    text.textLine(line)
                x += width
            self.canvas.drawText(text)
            self.y -= height
            self.rule(self.y)

        top = lines_of(heading)
        for number, cells in enumerate(rows):
            each_row()
            lines = lines_of(cells)
            if self.need(height_of(lines) + (0 if number else height_of(top))) or not number:
                draw(heading, top, True)
            draw(cells, lines, False)
        self.y -= 8

    def save(self) -> None:
        self.new_page()
        for key, page in self._page_of.items():
            self.canvas.beginForm(f"number-{key}", -40, -4, 2, 12)
            self.text(0, 0, str(page), 8, FAINT, "right")
            self.canvas.endForm()
        self.canvas.showOutline()
        self.canvas.save()
