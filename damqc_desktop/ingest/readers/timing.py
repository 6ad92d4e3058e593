"""Builds each row's time from one column or several, written or numeric."""

import datetime as dt
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.cells import to_numbers
from damqc_desktop.ingest.readers.layout import Table
from damqc_desktop.ingest.readers.stamps import NO_TIME, Stamps, day_numbers, plus
from damqc_desktop.ingest.readers.zones import SHARED_NAMES, SHORT_NAMES, offset_at, row_zone
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.sources import ELAPSED_SECONDS, ImportChoices
from damqc_desktop.model.times import DAY, SECOND

_PART_SECONDS = {"hour": 3600, "minute": 60, "second": 1, "tenth": 0.1, "millisecond": 0.001}
_DAY_ZERO = {"excel": 25_569, "mjd": 40_587, "jd": 2_440_587.5}  # each count's value on 1970-01-01
_ELAPSED = {"seconds": "s|secs?|seconds?", "minutes": "mins?|minutes?", "hours": "h|hrs?|hours?", "days": "d|days?"}


@dataclass(frozen=True)
class Timing:
    ticks: np.ndarray  # as written; NO_TIME where a row has none
    zone: dt.tzinfo | None = None  # as the table itself states it
    offsets: np.ndarray | None = None  # minutes, where each row states its own; NaN where one does not
    understood: dict[str, str] = field(default_factory=dict)  # the import choice that the reading rested on


def _ticks(seconds: np.ndarray, to_the: int = 1) -> np.ndarray:
    real = np.abs(seconds) < 7e9
    return np.where(real, np.round(np.where(real, seconds, 0) * (SECOND / to_the)).astype(np.int64) * to_the, NO_TIME)


def _whole(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < 1e15, values, -1).astype(np.int64)


def _packed_clock(digits: np.ndarray, with_seconds: bool) -> np.ndarray:
    digits = digits if with_seconds else digits * 100
    no_clock = (digits < 0) | (digits > 240_000) | (digits // 100 % 100 > 59)
    return np.where(no_clock, NO_TIME, (digits // 10_000 * 3600 + digits // 100 % 100 * 60 + digits % 100) * SECOND)


def _guess_count(values: np.ndarray, heading: str) -> str:
    middle, words = float(np.nanmedian(values)), heading.lower()
    if "mjd" in words:
        return "mjd"
    for unit, pattern in _ELAPSED.items():
        if middle < 1e8 and (re.search(rf"[(\[_ /]({pattern})[)\]]?$", words) or re.fullmatch(pattern, words)):
            return unit
    ranges = (
        ("year", 1900, 2100),
        ("excel", 20_000, 51_500),
        ("mjd", 51_500, 70_000),
        ("jd", 2.41e6, 2.49e6),
        ("packed", 19e6, 21e6),
        ("unix", 3e8, 4e9),
        ("packed", 19e10, 21e10),
        ("unix", 3e11, 4e12),
        ("packed", 19e12, 21e12),
    )
    for name, low, high in ranges:
        if low <= np.nanquantile(values, 0.05) and middle < high:
            return name
    raise AmbiguousInput(
        f"the time column '{heading}' holds plain numbers such as {middle:g}. "
        "Say what they count (--time-numbers seconds, minutes, hours, days, excel, mjd, unix or year).",
        "time_numbers",
    )


def _from_count(values: np.ndarray, count: str) -> np.ndarray:
    if np.isnan(values).all():
        return np.full(len(values), NO_TIME)
    middle = float(np.nanmedian(values))
    if count == "packed":
        clock_digits = 1 if middle < 1e8 else 10**4 if middle < 1e12 else 10**6
        date, clock = np.divmod(_whole(values), clock_digits)
        return plus(
            day_numbers(date // 10_000, date // 100 % 100, date % 100), _packed_clock(clock, clock_digits > 10**4)
        )
    if count == "year":
        year = _whole(values)
        start, end = (day_numbers(each, np.ones_like(year), np.ones_like(year)) for each in (year, year + 1))
        return plus(start, _ticks((values - year) * (end - start) / SECOND, 60 * SECOND))
    if count in _DAY_ZERO:
        seconds = (values - _DAY_ZERO[count]) * 86_400
        # A count of days is written to a few decimals, which leaves stray fractions of a second.
        steps = np.abs(np.diff(seconds))
        brief = ((steps > 0.002) & (steps < 0.9)).sum() > len(steps) / 2
        on_minutes = not brief and np.nanmax(np.abs((seconds + 30) % 60 - 30)) < 1
        return _ticks(seconds, 1000 if brief else 60 * SECOND if on_minutes else SECOND)
    return _ticks(values / 1000 if count == "unix" and middle > 1e11 else values * ELAPSED_SECONDS.get(count, 1))


def _numeric_clock(values: np.ndarray, heading: str) -> np.ndarray:
    """A time of day as a share of the day, as hours, or typed as 14.30, 1430 or 143000."""
    largest = np.nanmax(values, initial=0)
    if largest > 24 or "hhmm" in heading.lower():
        return _packed_clock(_whole(values), largest > 2400 or "ss" in heading.lower())
    minutes = np.round(values[np.isfinite(values)] % 1 * 100, 6)
    if largest >= 1 and (minutes < 60).all() and (minutes % 1 == 0).all() and (minutes % 25).any():  # typed as 9.30
        return _packed_clock(_whole(np.round(values * 100)), False)
    return _ticks(values * (86_400 if largest < 1 else 3600), SECOND)


def _stated_order(heading: str) -> str:
    """From a heading such as `Date (dd/mm/yyyy)`."""
    patterns = {"ymd": r"yy\W?mm+\W?dd", "dmy": r"(dd|tt|jj)\W?mm+\W?(yy|jj|aa)", "mdy": r"mm\W?dd\W?yy"}
    return next((order for order, pattern in patterns.items() if re.search(pattern, heading, re.I)), "auto")


def _with_slashes(cells: pd.Series) -> np.ndarray:
    """240514 as 24/05/14, and 14052024 as 14/05/2024. A spreadsheet drops a leading zero."""
    codes, texts = pd.factorize(cells.to_numpy(object))
    padded = [text.zfill(len(text) + len(text) % 2) for text in map(str, texts)]
    return np.array([*(f"{text[:2]}/{text[2:4]}/{text[4:]}" for text in padded), ""], object)[codes]


def _zone_column(cells: pd.Series) -> tuple[dt.tzinfo | None, np.ndarray | None]:
    """One zone for the table, or an offset for each row."""
    codes, texts = pd.factorize(cells.to_numpy(object))
    zones = [row_zone(str(text)) for text in texts]
    if len(set(zones) - {None}) <= 1:
        return next(filter(None, zones), None), None
    if not all(zone is None or isinstance(zone, dt.timezone) for zone in zones):
        raise DamQCError("its rows are in several named zones. Save each zone's rows in a file of their own.")
    return None, np.array([*(np.nan if zone is None else offset_at(zone, 0) for zone in zones), np.nan])[codes]


def read_times(body: pd.DataFrame, table: Table, choices: ImportChoices, decimal: str, usual_order: str) -> Timing:
    columns = table.time_columns
    if "ticks" in columns:
        return Timing(body[columns["ticks"]].to_numpy(np.int64))

    def numbers(part: str) -> np.ndarray:
        return to_numbers(body[columns[part]], decimal)

    def text(part: str) -> Stamps:
        return Stamps(body[columns[part]].to_numpy(object))

    clocks, zones = np.zeros(len(body), np.int64), None
    if "clock" in columns:
        written = text("clock")
        clocks, zones = written.clocks(), written.zones()
    elif "clock number" in columns:
        clocks = _numeric_clock(numbers("clock number"), table.names[columns["clock number"]])
    elif "hhmm" in columns:
        clocks = _packed_clock(_whole(numbers("hhmm")), False)
    elif "hhmmss" in columns:
        clocks = _packed_clock(_whole(numbers("hhmmss")), True)
    for part in _PART_SECONDS.keys() & columns.keys():
        clocks = plus(clocks, _ticks(numbers(part) * _PART_SECONDS[part]))

    choice, value = "date_order", ""
    if date := next((part for part in ("date", "date digits") if part in columns), ""):
        written, carry = text(date) if date == "date" else Stamps(_with_slashes(body[columns[date]])), None
        if "clock" in columns:
            # Typed sheets give the date once a day, and leave the time out where there is one reading a day.
            carry, no_clock = (body[columns[part]].isna().to_numpy() for part in (date, "clock"))
            clocks = np.where(no_clock & ~carry, 0, clocks)
        elif columns.keys() <= {date, "zone", "millisecond"}:
            clocks = plus(clocks, written.clocks())
        zones = written.zones() if zones is None else zones
        order = (
            _stated_order(table.names[columns[date]] + table.units[columns[date]])
            if choices.date_order == "auto"
            else choices.date_order
        )
        ticks, value = written.times(clocks, order, carry, usual_order)
    elif "mjd" in columns:
        ticks = _from_count(numbers("mjd"), "mjd")
    elif "count" in columns:
        values = numbers("count")
        if np.isnan(values).all():
            return Timing(np.full(len(body), NO_TIME))
        choice, value = "time_numbers", choices.time_numbers
        value = _guess_count(values, table.names[columns["count"]]) if value == "auto" else value
        ticks = plus(_from_count(values, value), clocks)
    else:
        ones = np.ones(len(body), np.int64)
        month, day = (_whole(numbers(part)) if part in columns else ones for part in ("month", "day"))
        ticks = plus(day_numbers(_whole(numbers("year")), month, day), clocks)
        if "day of year" in columns:
            days = numbers("day of year")
            ticks = plus(ticks, _ticks(np.where((days >= 1) & (days < 367), days - 1, np.nan) * (DAY / SECOND), SECOND))

    heading = " ".join(table.names[column] for column in columns.values())
    stated = re.search(r"\b(utc|gmt)(\s*[+-]\s*(1[0-4]|0?\d)(:?[0-5]\d)?)?\b", heading, re.I)
    short = [word for word in re.findall("[A-Z]+", heading) if word in SHORT_NAMES and word not in SHARED_NAMES]
    text_of_zone = stated[0] if stated else next(iter(short), "")
    zone = row_zone(text_of_zone) if text_of_zone and headings.TIME.search(headings.plain(heading)) else None
    if "zone" in columns and zones is None:
        zone, zones = _zone_column(body[columns["zone"]])
    return Timing(ticks, zone, zones, {choice: value} if value else {})
