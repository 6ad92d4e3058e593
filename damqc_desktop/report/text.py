"""The report's font, and how much room text takes in it."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from damqc_desktop.model.about import FONT

FACE = "MicroHei"
Measure = Callable[[str, float], float]  # the width of a text at a size
# The font has no single signs for units, such as ℃ and ㎜, so they are spelt out.
_UNIT_SIGNS = {code: unicodedata.normalize("NFKC", chr(code)) for code in (0x2103, 0x2109, *range(0x3380, 0x33E0))}


@cache
def load_font() -> Any:
    from reportlab import rl_config
    from reportlab.pdfbase import pdfmetrics
    from reportlab.pdfbase.ttfonts import TTFont

    rl_config.useA85 = 0  # a quarter smaller, and much faster
    pdfmetrics.registerFont(font := TTFont(FACE, FONT))
    return font


def spelt_out(text: str) -> str:
    return text.translate(_UNIT_SIGNS)


@lru_cache(maxsize=8192)
def text_width(text: str, size: float) -> float:
    return float(load_font().stringWidth(spelt_out(text), size))


def wrap(text: str, width: float, size: float, measure: Measure = text_width) -> list[str]:
    """At spaces, or anywhere in a word that is too long, as Chinese sentences are."""
    if text.isascii() and "\n" not in text and "\t" not in text and measure(text, size) <= width:
        return [text.strip()]
    lines = []
    for paragraph in spelt_out(unicodedata.normalize("NFC", text)).replace("\t", " ").splitlines() or [""]:
        line, used = "", 0.0
        for word in re.findall(r"\S+\s*", paragraph):
            for piece in word if measure(word.rstrip(), size) > width else [word]:
                if line and used + measure(piece.rstrip(), size) > width:
                    lines.append(line.rstrip())
                    line, used = "", 0.0
                line, used = line + piece, used + measure(piece, size)
        lines.append(line.rstrip())
    return lines


def shortened(text: str, width: float, size: float, measure: Measure = text_width) -> str:
    if measure(text, size) <= width and "\n" not in text:
        return text
    return wrap(text, width - size, size, measure)[0] + "…"
