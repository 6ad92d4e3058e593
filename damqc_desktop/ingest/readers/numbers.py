"""Numbers as people write them."""

import re
from collections.abc import Iterable

import numpy as np

from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.units import understood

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


def split_number(cell: str) -> tuple[str, str] | None:
    """The number in a cell, still with its marks, and any unit that follows it. `>50` gives its bound."""
    if _SIMPLE.fullmatch(cell):
        return cell, ""
    text = _SPACED_THOUSANDS.sub("", cell.strip().lstrip("'<>≤≥＜＞= ").rstrip("*").translate(_PLAIN))
    if text[:1] == "(" and text[-1:] == ")":  # as accountants write a negative
        text = "-" + text[1:-1]
    if text[-1:] == "-" and text[:1].isdigit():
        text = "-" + text[:-1]
    match = _NUMBER.fullmatch(text)
    return (match[1], match[2]) if match and (not match[2] or understood(match[2])) else None


def parse_number(cell: str, decimal: str) -> float | None:
    if not (parts := split_number(cell)):
        return None
    text = parts[0]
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


def _which_mark(mark: str, example: str) -> AmbiguousInput:
    read_as = {name: parse_number(example, sign) for name, sign in (("point", "."), ("comma", ","))}
    return AmbiguousInput(
        f"the {mark} in '{example}' may be a decimal mark or may group thousands. "
        "Choose the decimal mark (--decimal comma or --decimal point).",
        "decimal",
        {f"It is {number:g}": name for name, number in read_as.items()},
    )


def decimal_mark(cells: Iterable[str], commas_may_group: bool, known: str = "") -> str:
    """Settled on many cells, since one such as 1,234 says nothing by itself. Empty if no cell speaks against a point.

    `known` is the mark of earlier files like this one."""
    votes, unsure, bare = {".": 0, ",": 0}, {".": "", ",": ""}, 0
    for text, _ in filter(None, map(split_number, cells)):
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
    if not known and unsure[","] and (commas_may_group or bare or unsure["."]):
        raise _which_mark("comma", unsure[","])
    return known or ("," if unsure[","] else "")


def check_thousands(values: np.ndarray) -> None:
    """For a column with nothing to settle its mark: 998 followed by 1.001 has not fallen to a thousandth."""
    whole = values[(np.abs(values) >= 100) & (values % 1 == 0)]
    parts = values[values % 1 > 0]
    if len(whole) and len(parts) and 1 <= np.abs(parts).min() < np.abs(whole).max() / 50:
        raise _which_mark("point", f"{parts[0]:.3f}")
