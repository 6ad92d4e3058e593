"""Turns an SVG drawing into a picture, without reading any file or address that it names."""

import re
from xml.etree import ElementTree

import resvg_py

from damqc_desktop.model.about import FONT
from damqc_desktop.model.errors import DamQCError

LONGEST_SIDE = 4096  # pixels
_MOST_PARTS = 100_000  # with each copy of a reused part counted
_FACE = "WenQuanYi Micro Hei"
_WITHIN = re.compile(r"#|data:image/(png|jpe?g);base64,")
# Each can take minutes to draw, and no plan needs one.
_EFFECTS = ("filter", "mask", "script", "foreignObject")
TOO_DETAILED = "it has too much detail. Save a simpler copy, or a PNG picture of it."


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _parts(root: ElementTree.Element) -> int:
    named, counts = {each.get("id"): each for each in root.iter()}, dict[ElementTree.Element, int]()

    def count(element: ElementTree.Element) -> int:
        if element not in counts:
            used = (named.get(value[1:]) for name, value in element.items() if _name(name) == "href")
            counts[element] = 1 + sum(count(each) for each in (*element, *used) if each is not None)
        return counts[element]

    return count(root)


def _made_safe(data: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise DamQCError(f"it cannot be read as SVG ({error}).") from None
    if _name(root.tag) != "svg":
        raise DamQCError("it is not an SVG drawing.")
    for element in root.iter():
        element[:] = [each for each in element if _name(each.tag) not in _EFFECTS]
        for name, value in element.items():
            if _name(name) == "href" and not _WITHIN.match(value):
                del element.attrib[name]
    try:
        if _parts(root) > _MOST_PARTS:
            raise DamQCError(TOO_DETAILED)
    except RecursionError:
        raise DamQCError("its parts contain themselves, or are nested too deeply.") from None
    return root


def rendered(data: bytes) -> bytes:
    """As PNG."""
    text = ElementTree.tostring(_made_safe(data), "unicode")
    families = dict.fromkeys(("font_family", "serif_family", "sans_serif_family", "monospace_family"), _FACE)
    try:
        return resvg_py.svg_to_bytes(
            text, width=LONGEST_SIDE, height=LONGEST_SIDE, dpi=96, skip_system_fonts=True, font_files=[str(FONT)],
            style_sheet="* { filter: none !important }", **families,  # type: ignore[arg-type]
        )  # fmt: skip
    except ValueError as error:
        raise DamQCError(f"it cannot be drawn ({error}).") from None
