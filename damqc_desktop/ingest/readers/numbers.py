"""Numbers as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers.headings import is_unit
from damqc_desktop.model.errors import AmbiguousInput

_MISSING = (
    "nan",
    "na",
    "n/a",
    "n.a.",
    "null",
    "none",
    "nil",
    "-",
    "--",
    "---",
    "–",
    "—",
    "/",
    "#n/a",
    "inf",
    "-inf",
    "+inf",
)
MISSING_WORDS = frozenset({"", *_MISSING, *map(str.upper, _MISSING), "NaN", "None", "Null", "Inf", "-Inf"})
_NUMBER = re.compile(r"([+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(.*)", re.S)
_SIMPLE = re.compile(r"-?[0-9]+([.,][0-9]+)?")  # nearly every cell, and quick to see
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}
_PLAIN = str.maketrans("−–０１２３４５６７８９．", "--0123456789.")


def _digits(cell: str) -> str | None:
    """The number in a cell, still with its marks. A unit may follow it, and `>50` is read as its bound."""
    if _SIMPLE.fullmatch(cell):
        return cell
    text = _SPACED_THOUSANDS.sub("", cell.strip().lstrip("'<>≤≥ ").rstrip("*").translate(_PLAIN))
    if text[:1] == "(" and text[-1:] == ")":  # as accountants write a negative
        text = "-" + text[1:-1]
    if text[-1:] == "-" and text[:1].isdigit():
        text = "-" + text[:-1]
    match = _NUMBER.fullmatch(text)
    return match[1] if match and (not match[2] or is_unit(match[2])) else None


def parse_number(cell: str, decimal: str) -> float | None:
    text = _digits(cell)
    if text is None:
        return None
    whole, mark, fraction = text.partition(decimal)
    if _GROUPED[_OTHER[decimal]].fullmatch(whole):
        text = whole.replace(_OTHER[decimal], "") + mark + fraction
    try:
        # A mark that cannot be grouping thousands is a decimal mark, whichever it is.
        return float(text.replace(",", "."))
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    return bool(_SIMPLE.fullmatch(cell)) or parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def decimal_mark(cells: Iterable[str], commas_may_group: bool) -> str:
    """Settled on many cells, since one such as 1,234 says nothing by itself."""
    votes, unsure, bare = {".": 0, ",": 0}, {".": "", ",": ""}, 0
    for text in filter(None, map(_digits, cells)):
        marks = [mark for mark in text if mark in ".,"]
        if not marks:
            bare += len(text.lstrip("+-")) == 3
        elif len(marks) > 1:
            votes[_OTHER[marks[0]]] += 1
        elif _GROUPED[marks[0]].fullmatch(text):
            unsure[marks[0]] = text
        else:
            votes[marks[0]] += 1
    if votes["."] or votes[","]:
        return max(votes, key=lambda mark: votes[mark])
    if unsure[","] and (commas_may_group or bare or unsure["."]):
        raise AmbiguousInput(
            f"the comma in '{unsure[',']}' may be a decimal mark or may group thousands. "
            "Choose the decimal mark (--decimal comma or --decimal point).",
            "decimal",
        )
    return "," if unsure[","] else "."


def to_numbers(column: pd.Series, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, and the rows whose cell is neither a number nor a usual word for none."""
    if column.dtype.kind in "fiu":
        values = column.to_numpy(float)
        return np.where(np.isinf(values), np.nan, values), np.empty(0, int)
    codes, cells = pd.factorize(column.to_numpy(object))
    numbers = [parse_number(cell, decimal) if isinstance(cell, str) else float(cell) for cell in cells]
    unreadable = [
        number is None and cell.strip() not in MISSING_WORDS for number, cell in zip(numbers, cells, strict=True)
    ]
    values = np.array([*numbers, None], float)[codes]
    return np.where(np.isinf(values), np.nan, values), np.flatnonzero(np.array([*unreadable, False])[codes])
