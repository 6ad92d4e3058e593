"""Builds each row's time from one column or several, written or numeric."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers import headings
from damqc_desktop.ingest.readers.layout import Table
from damqc_desktop.ingest.readers.numbers import to_numbers
from damqc_desktop.ingest.readers.stamps import NO_TIME, Stamps, day_numbers, plus
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.sources import ELAPSED_SECONDS, ImportChoices
from damqc_desktop.model.times import DAY, SECOND

_PART_SECONDS = {"hour": 3600, "minute": 60, "second": 1, "millisecond": 0.001}
_DAY_ZERO = {"excel": 25_569, "mjd": 40_587, "jd": 2_440_587.5}  # each count's value on 1970-01-01
_ELAPSED = {"seconds": "s|secs?|seconds?", "minutes": "mins?|minutes?", "hours": "h|hrs?|hours?", "days": "d|days?"}
_OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])\s*(\d\d?)(?::?([0-5]\d))?|utc|gmt|z", re.I)


@dataclass(frozen=True)
class Timing:
    ticks: np.ndarray  # NO_TIME where a row has none
    utc_offset: int | None
    choice: str  # the import choice that the reading rested on, and its value
    value: str


def parse_offset(text: str) -> int:
    match = _OFFSET.fullmatch(text.strip())
    if not match or int(match[2] or 0) > 14:
        raise DamQCError(f"'{text}' is not a zone such as +01:00.")
    return (-1 if match[1] == "-" else 1) * (int(match[2] or 0) * 60 + int(match[3] or 0))


def show_offset(minutes: int | None) -> str:
    return "" if minutes is None else f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _ticks(seconds: np.ndarray, to_the: int = 1) -> np.ndarray:
    real = np.abs(seconds) < 7e9
    return np.where(real, np.round(np.where(real, seconds, 0) * (SECOND / to_the)).astype(np.int64) * to_the, NO_TIME)


def _whole(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < 1e15, values, -1).astype(np.int64)


def _packed_clock(digits: np.ndarray, with_seconds: bool) -> np.ndarray:
    digits = digits if with_seconds else digits * 100
    return np.where(digits < 0, NO_TIME, (digits // 10_000 * 3600 + digits // 100 % 100 * 60 + digits % 100) * SECOND)


def _guess_count(values: np.ndarray, heading: str, suffix: str) -> str:
    middle, words = float(np.nanmedian(values)), heading.lower()
    if suffix == ".mom" or "mjd" in words:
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


def read_times(body: pd.DataFrame, table: Table, choices: ImportChoices, decimal: str, suffix: str) -> Timing:
    columns = table.time_columns

    def numbers(part: str) -> np.ndarray:
        return to_numbers(body[columns[part]], decimal)[0]

    def text(part: str) -> Stamps:
        return Stamps(body[columns[part]].to_numpy(object))

    clocks, zones = np.zeros(len(body), np.int64), None
    if "clock" in columns:
        written = text("clock")
        clocks, zones = written.clocks(), written.zones()
    elif "clock number" in columns:
        clocks = _numeric_clock(numbers("clock number"), table.names[columns["clock number"]])
    for part in _PART_SECONDS.keys() & columns.keys():
        clocks = plus(clocks, _ticks(numbers(part) * _PART_SECONDS[part]))

    choice, value = "date_order", "ymd"
    if "date" in columns:
        written, carry = text("date"), None
        if "clock" in columns:
            # Typed sheets give the date once a day, and leave the time out where there is one reading a day.
            carry, no_clock = (body[columns[part]].isna().to_numpy() for part in ("date", "clock"))
            clocks = np.where(no_clock & ~carry, 0, clocks)
        elif len(columns) == 1 or "millisecond" in columns:
            clocks = plus(clocks, written.clocks())
        zones = written.zones() if zones is None else zones
        order = (
            _stated_order(table.names[columns["date"]] + table.units[columns["date"]])
            if choices.date_order == "auto"
            else choices.date_order
        )
        ticks, value = written.times(clocks, order, carry)
    elif "count" in columns:
        values = numbers("count")
        if np.isnan(values).all():
            return Timing(np.full(len(body), NO_TIME), None, choice, value)
        choice, value = "time_numbers", choices.time_numbers
        value = _guess_count(values, table.names[columns["count"]], suffix) if value == "auto" else value
        ticks = plus(_from_count(values, value), clocks)
    else:
        ones = np.ones(len(body), np.int64)
        month, day = (_whole(numbers(part)) if part in columns else ones for part in ("month", "day"))
        ticks = plus(day_numbers(_whole(numbers("year")), month, day), clocks)
        if "day of year" in columns:
            ticks = plus(ticks, _ticks((numbers("day of year") - 1) * (DAY / SECOND), SECOND))

    if zones is not None:
        # Rows in another zone, as after a change to summer time, go onto the earliest row's clock.
        offset = (
            int(zones[np.where(np.isnan(zones) | (ticks == NO_TIME), np.inf, ticks).argmin()])
            if np.isfinite(zones[ticks != NO_TIME]).any()
            else 0
        )
        return Timing(plus(ticks, _ticks(np.nan_to_num(offset - zones) * 60)), offset, choice, value)
    heading = " ".join(table.names[column] for column in columns.values())
    stated = re.search(r"\b(utc|gmt)(\s*[+-]\s*(1[0-4]|0?\d)(:?[0-5]\d)?)?\b", heading, re.I)
    zone = choices.utc_offset or (stated[0] if stated and headings.TIME.search(headings.plain(heading)) else "")
    return Timing(ticks, parse_offset(zone) if zone else None, choice, value)
