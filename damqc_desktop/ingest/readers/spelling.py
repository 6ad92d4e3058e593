"""Works out where the fields of a date and time stand in one spelling of them.

A spelling is the text with every digit turned into 9, so a column has only a few.
"""

import itertools
import re
from dataclasses import dataclass
from functools import lru_cache

from damqc_desktop.ingest.readers.zones import SHARED_NAMES, SHORT_NAMES

Span = tuple[int, int]

_MONTHS = (
    "january januar janvier enero janeiro gennaio januari jän",
    "february februar février fevrier febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro dicembre",
)
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, 11)
}
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|星期.|周.|\(.\)|.요일")
_ZONE = re.compile(r"(?<=[9m])\s*(?:(?:utc|gmt)?\s*([+-])(99?):?(99)?|z|utc|gmt)$")
_ZONE_NAME = re.compile(rf"(?<=[9m]) +({'|'.join(SHORT_NAMES.keys() - set(SHARED_NAMES))})$", re.I)
_HALF_DAY = re.compile(r"(?<![a-z])(?:(a\.?m\b\.?|上午|午前|오전)|p\.?m\b\.?|下午|午後|오후)")
_CLOCK = re.compile(r"(?<!9)(99?)\s*[:：时時시h]\s*(99?)(?:\s*[:：分분]\s*(99?)(?:[.,:](9+))?)?(?!9)")
_FILLER = frozenset({"t", "h", "st", "nd", "rd", "th", "of", "at", "de", "uhr", *"年月日时時分秒년월일시분초"})
_TOKEN = re.compile(r"9+|[年月日时時分秒년월일시분초]|[^\W\d_]+")
_DIGITS = str.maketrans("012345678", "9" * 9)
LONGEST = 48


@dataclass(frozen=True)
class Spelling:
    date: tuple[Span | int, ...]  # three fields or none; an int is a named month, or an implied first day
    orders: tuple[str, ...]  # the ways that those may be read
    clock: tuple[Span, ...]  # hour, minute, second, fraction: as many as there are
    afternoon: bool | None
    zone: tuple[int, tuple[Span | int, ...]] | None  # sign, and hours and minutes


def _blanked(text: str, match: re.Match[str] | None) -> str:
    return text[: match.start()] + " " * len(match[0]) + text[match.end() :] if match else text


def _spans(match: re.Match[str], first: int) -> tuple[Span, ...]:
    return tuple(match.span(group) for group in range(first, len(match.groups()) + 1) if match[group])


def _cut(span: Span, widths: tuple[int, ...]) -> list[Span | int]:
    edges = [span[0] + sum(widths[:index]) for index in range(len(widths) + 1)]
    return [(start, stop) for start, stop in itertools.pairwise(edges) if stop <= span[1]]


def _width(field: Span | int) -> int:
    return 0 if isinstance(field, int) else field[1] - field[0]


def _orders(date: list[Span | int]) -> tuple[str, ...]:
    fits = {"y": (2, 4), "m": (0, 1, 2), "d": (1, 2)}
    return tuple(
        order
        for order in ("dmy", "mdy", "ymd")
        if all(_width(field) in fits[letter] for letter, field in zip(order, date, strict=True))
    )


@lru_cache(maxsize=4096)
def read_spelling(shape: str) -> Spelling | None:
    """None for what is not a date or a time of day, which includes any plain number."""
    text = "".join(letter.lower()[0] for letter in shape).rstrip("\0 ")
    if "9" not in text or len(text) > LONGEST or re.fullmatch(r"\s*[+-]?9*[.,]?9*", text):
        return None
    text = _blanked(text, _WEEKDAY.search(text))
    zone_name = _ZONE_NAME.search(text)
    text = _blanked(text, zone_name)
    zone = _ZONE.search(text)
    zone = zone if zone and re.search(r"9[:t]9", text[: zone.start()]) else None
    text = _blanked(text, zone)
    half_day = _HALF_DAY.search(text)
    text = _blanked(text, half_day)
    clock_match = _CLOCK.search(text)
    text = _blanked(text, clock_match)

    fields: list[Span | int] = []
    for token in _TOKEN.finditer(text):
        if token[0][0] == "9":
            compact: tuple[int, ...] = (4, 2, 2, 2, 2, 2) if not fields and len(token[0]) in (8, 12, 14) else ()
            compact = compact or ((2, 2, 2) if len(fields) == 3 and len(token[0]) in (4, 6) else ())
            fields += _cut(token.span(), compact) if compact else [token.span()]
        elif token[0] in _MONTH_OF:
            fields.append(_MONTH_OF[token[0]])
        elif token[0] not in _FILLER:
            return None
    named = any(isinstance(field, int) for field in fields)
    if re.search(r"[^\w\s./,:'-]", text) or (re.search("9,9", text) and not named):
        return None
    widths = [_width(field) for field in fields]
    if (
        len(fields) == 2
        and (named or not re.search("[.\\s]9", text.strip()))
        and sorted(widths)[0] <= 2
        and 4 in widths
    ):
        orders: tuple[str, ...]
        fields, orders = ([*fields, 1], ("ymd",)) if widths[0] == 4 else ([1, *fields], ("dmy",))  # a month
    else:
        orders = _orders(fields[:3]) if len(fields) >= 3 else ()
    later = tuple(field for field in fields[3:] if not isinstance(field, int) and _width(field) <= 2)
    if (
        not (orders if fields else clock_match)
        or len(later) != len(fields[3:])
        or len(later) > (0 if clock_match else 3)
    ):
        return None
    return Spelling(
        tuple(fields[:3]),
        orders,
        _spans(clock_match, 1) if clock_match else later,
        None if half_day is None else half_day[1] is None,
        (1, (SHORT_NAMES[zone_name[1].upper()],))
        if zone_name
        else zone and (-1 if zone[1] == "-" else 1, _spans(zone, 2)),
    )


def spelling_of(cell: str) -> Spelling | None:
    return read_spelling(cell.translate(_DIGITS))


def is_date(cell: str) -> bool:
    spelling = spelling_of(cell)
    return bool(spelling and spelling.date)


def is_clock(cell: str) -> bool:
    spelling = spelling_of(cell)
    return bool(spelling and not spelling.date)
