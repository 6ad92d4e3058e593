"""Writes a document as a Word file, with real headings, tables and captions, so that it can be edited."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Pt, RGBColor

from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.report.document import (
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
from damqc_desktop.report.raster import as_png

# Word's own styles where it has them, so that its navigation pane and its tables of contents and figures work.
_STYLES = {
    "title": "Title", "subtitle": "Subtitle", "heading 1": "Heading 1", "heading 2": "Heading 2", "body": "Normal",
    "bullet": "List Bullet", "caption": "Caption", "lead": "Lead", "note": "Note", "alert": "Alert",
    "cell": "Table Text",
}  # fmt: skip
_FACE, _TWIPS = "Arial", 20  # to a point
_W = nsdecls("w")


def _run(text: str, properties: str = "") -> str:
    lines = (
        f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in printable(text.replace("\r", "")).split("\n")
    )
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{'<w:br/>'.join(lines)}</w:r>"


def _field(code: str, shown: str) -> str:
    """With nothing to show yet, it is marked for Word to fill in on opening."""
    return f'<w:fldSimple w:instr=" {code} " w:dirty="{int(not shown)}">{_run(shown)}</w:fldSimple>'


class _Writer:
    """Paragraphs and tables are given to python-docx as XML: its calls for them slow down as the document grows."""

    def __init__(self, document: Document) -> None:
        self.document, self.width, self.file = document, document.width, docx.Document()
        self._styles = {look: self._style(name, look) for look, name in _STYLES.items()}
        self._end, self._pictures = self.file.element.body.sectPr, 0
        self._right_tab = f'<w:tabs><w:tab w:val="right" w:pos="{round(_TWIPS * self.width)}"/></w:tabs>'
        self._marks = {id(each): at for at, each in enumerate(document.contents, 1)}

    def _style(self, name: str, look: str) -> str:
        styles: Any = self.file.styles
        style, (size, colour, before, after) = (
            styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH),
            LOOKS[look],
        )
        for old in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            old.getparent().remove(old)
        style.font.name, style.font.size, style.font.color.rgb = _FACE, Pt(size), RGBColor.from_string(colour[1:])
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = (
            Pt(before),
            Pt(after),
            1.0 if look == "cell" else 1.1,
        )
        spacing.keep_with_next = look.startswith(("heading", "caption")) or None
        return str(style.style_id)

    def _paragraph(self, look: str, runs: str, properties: str = "") -> str:
        return f'<w:p {_W}><w:pPr><w:pStyle w:val="{self._styles[look]}"/>{properties}</w:pPr>{runs}</w:p>'

    def _add(self, xml: str) -> Any:
        self._end.addprevious(element := parse_xml(xml))
        return element

    def _table(self, grid: Grid) -> str:
        widths = [round(_TWIPS * self.width * share / sum(grid.shares)) for share in grid.shares]

        def row(cells: Any, is_heading: bool) -> Iterator[str]:
            whole = "<w:cantSplit/>" * (sum(map(len, cells)) < 1500)  # a longer row might not fit on a page
            yield f"<w:tr><w:trPr>{whole}{'<w:tblHeader/>' * is_heading}</w:trPr>"
            for cell, width in zip(cells, widths, strict=True):
                behind, ink = (SHADE, "") if is_heading else grid.fills.get(cell, ("", ""))
                shade = f'<w:shd w:val="clear" w:color="auto" w:fill="{behind[1:]}"/>' * bool(behind)
                look = f'<w:pStyle w:val="{self._styles["cell"]}"/>{"<w:keepNext/>" * is_heading}'
                runs = _run(cell, "<w:b/>" * is_heading + f'<w:color w:val="{ink[1:]}"/>' * bool(ink) + size)
                yield f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shade}</w:tcPr>'
                yield f"<w:p><w:pPr>{look}</w:pPr>{runs}</w:p></w:tc>"
            yield "</w:tr>"

        size = f'<w:sz w:val="{round(2 * LOOKS[grid.look].size)}"/>' * (grid.look != "cell")
        lines = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="{RULE[1:]}"/>' for side in ("bottom", "insideH"))
        margins = "".join(f'<w:{side} w:w="50" w:type="dxa"/>' for side in ("top", "left", "bottom", "right"))
        rows = [(grid.heading, True)] * bool(grid.heading) + [(cells, False) for cells in grid.rows]
        return (
            f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>{lines}</w:tblBorders>'
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>'
            + "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
            + f"</w:tblGrid>{''.join(part for each in rows for part in row(*each))}</w:tbl>"
        )

    def _add_pictures(self, pictures: list[bytes], about: str, width: float, height: float) -> None:
        """Side by side, each as large as fits."""
        paragraph = self._add(self._paragraph("cell", "", "<w:keepNext/>" * (not about)))  # such as a key to plots
        for data in pictures:
            self._pictures += 1
            image, key = Image.from_blob(data), f"picture{self._pictures}"
            part = ImagePart.from_image(image, PackURI(f"/word/media/{key}.{image.ext}"))
            self.file.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, part, key)
            scale = min(width / image.px_width, height / image.px_height)
            inline = CT_Inline.new_pic_inline(
                self._pictures, key, key, Pt(scale * image.px_width), Pt(scale * image.px_height)
            )
            inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
            inline.docPr.set("descr", printable(about))
            paragraph.add_r().add_drawing(inline)
            if len(pictures) > 1:
                paragraph.add_r().add_t(" ")

    def _add_contents(self) -> None:
        """As references to pages, since LibreOffice leaves the numbers of a true table of contents empty."""
        for at, heading in enumerate(self.document.contents, 1):
            line = f'<w:hyperlink w:anchor="_Ref{at}">{_run(heading.text)}</w:hyperlink><w:r><w:tab/></w:r>'
            line += _field(f"PAGEREF _Ref{at} \\h", "")
            self._add(self._paragraph("body", line, f'{self._right_tab}<w:spacing w:after="40"/>'))

    def _add_block(self, block: Block, picture: bytes, leads_in: bool = False) -> None:
        if isinstance(block, Text):
            for line in block.text.splitlines() if block.look == "body" else [block.text]:
                self._add(
                    self._paragraph(block.look, _run(line), "<w:keepNext/>" * (leads_in and block.look == "note"))
                )
        elif isinstance(block, Heading):
            runs = _run(block.text)
            if at := self._marks.get(id(block)):
                runs = f'<w:bookmarkStart w:id="{at}" w:name="_Ref{at}"/>{runs}<w:bookmarkEnd w:id="{at}"/>'
            self._add(self._paragraph(f"heading {block.level}", runs, "<w:pageBreakBefore/>" * block.new_page))
        elif isinstance(block, Grid):
            self._add(self._table(block))
            self._add_block(Space(5), b"")  # or two tables would run into one
        elif isinstance(block, Drawn):
            self._add_pictures([picture], block.caption, self.width, block.height)
        elif isinstance(block, Photos):
            self._add_pictures(list(block.pictures), block.caption, self.width / 3 - 4, block.height)
        elif isinstance(block, Space):
            self._add(
                self._paragraph("cell", "", f'<w:spacing w:line="{round(_TWIPS * block.height)}" w:lineRule="exact"/>')
            )
        else:
            self._add_contents()

    def _frame_pages(self) -> None:
        section, document = self.file.sections[0], self.document
        section.page_width, section.page_height = map(Pt, PAPERS[document.paper])
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
        section.header_distance = section.footer_distance = Pt(MARGIN / 2)
        pages = _run("Page ") + _field("PAGE", "1") + _run(" of ") + _field("NUMPAGES", "1")
        stamp = _run(document.stamp, f'<w:color w:val="{LOOKS["alert"].colour[1:]}"/>')
        for part, left, right in ((section.header, "", stamp), (section.footer, _run(document.footer), pages)):
            old = part.paragraphs[0]._p
            old.getparent().replace(
                old, parse_xml(self._paragraph("note", f"{left}<w:r><w:tab/></w:r>{right}", self._right_tab))
            )

    def write(self, path: Path, job: Job) -> None:
        self._frame_pages()
        about = self.file.core_properties
        about.title, about.author, about.comments = printable(self.document.title)[:250], "", ""
        about.created = about.modified = datetime.now(UTC)
        blocks = list(self.document.numbered())
        pictures = on_all_cores(lambda each: as_png(each[0], self.width) if isinstance(each[0], Drawn) else b"", blocks)
        for done, ((block, sort, number), picture) in enumerate(zip(blocks, pictures, strict=True)):
            job.step(done / len(blocks), "Writing the Word file")
            if sort:
                caption = (
                    _run(f"{sort} ")
                    + _field(f"SEQ {sort} \\* ARABIC", str(number))
                    + _run(f". {getattr(block, 'caption', '')}")
                )
                self._add(self._paragraph("caption", caption))
            self._add_block(block, picture, isinstance(blocks[done - 1][0], Heading))
        self.file.save(str(path))


def write_word(document: Document, path: Path, job: Job) -> None:
    _Writer(document).write(path, job)
