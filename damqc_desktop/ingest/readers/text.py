"""Bytes as text."""

import codecs

import chardet

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.sources import ENCODINGS


def guess_encoding(data: bytes) -> str:
    # A table's digits would drown its few words.
    lines: list[bytes] = [] if data.isascii() else data.splitlines(True)
    worded = b"".join([line for line in lines if not line.isascii()])
    return codecs.lookup(
        chardet.detect(worded, include_encodings=[*ENCODINGS, "utf-8-sig"])["encoding"] or "utf-8"
    ).name


def as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).lstrip("\ufeff").encode()
    except (LookupError, ValueError):
        raise DamQCError(f"it cannot be read as {encoding}. Choose another encoding (--encoding).") from None
