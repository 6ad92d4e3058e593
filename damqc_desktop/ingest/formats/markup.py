"""What the readers of XML and HTML share. None of them expands an entity or builds a tree."""

import html
import re

from damqc_desktop.model.errors import DamQCError

_LONGEST_HEADING = 500_000
_DEEPEST = 100
_TAG = re.compile(rb"<[^<>]*>")


def check_heading(text: bytes) -> None:
    """For the part of a file that comes before its readings."""
    if b"<!ENTITY" in text.upper():
        raise DamQCError("it defines XML entities, which no logger's file does.")
    depth = 0
    for tag in re.finditer(rb"<(/?)\w[^<>]*>", text[:_LONGEST_HEADING]):
        depth += -1 if tag[1] else not tag[0].endswith(b"/>")
        if depth > _DEEPEST:
            raise DamQCError("its markup is nested far deeper than any logger's.")
    if len(text) > _LONGEST_HEADING:
        raise DamQCError("it has no readings where a logger's file would.")


def inside(tag: str, text: bytes) -> bytes:
    """What the first such element holds."""
    return text.partition(f"<{tag}>".encode())[2].partition(f"</{tag}>".encode())[0]


def without_tags(text: bytes) -> bytes:
    return _TAG.sub(b"", text)


def words_of(text: bytes) -> str:
    return " ".join(html.unescape(without_tags(text).decode()).split())
