"""Times are microseconds on the logger's clock, with no zone attached."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from damqc_desktop.model.errors import DamQCError

TIME = np.dtype("datetime64[us]")
SECOND = 1_000_000
DAY = 86_400 * SECOND
YEAR_DAYS = 365.25
WHOLE_YEAR = 0.95  # years of readings that have seen every season
ONE_MONTH = np.timedelta64(1, "M")
FIRST_TIME = np.datetime64("0001-01-01", "us")
LAST_TIME = np.datetime64("9999-12-31", "us")


def ticks(time: np.datetime64) -> int:
    return int(time.astype(TIME).astype(np.int64))


def from_ticks(count: float) -> np.datetime64:
    return np.datetime64(int(count), "us")


def to_days(times: Any) -> Any:
    """Days since 1970, as floats."""
    return times.astype(TIME, copy=False).view(np.int64) / DAY


def to_seconds(times: Any) -> Any:
    """Seconds since 1970, which is what a plot's time axis holds."""
    return times.astype(TIME, copy=False).view(np.int64) / SECOND


def parse_time(text: str, end: bool = False) -> np.datetime64:
    """An ISO date or time. With `end`, the last instant that it covers: `2009` ends on 31 December."""
    try:
        time = np.datetime64(text.strip().replace(" ", "T") or "?")
    except ValueError:
        time = np.datetime64("NaT", "us")
    if np.isnat(time) or not 1000 <= time.astype("datetime64[Y]").astype(int) + 1970 <= 9998:
        raise DamQCError(f"'{text}' is not a date. Write it as 2024-03-31 or 2024-03-31 14:30.")
    if end:
        unit: Any = np.datetime_data(time.dtype)
        return (time + np.timedelta64(1, unit)).astype(TIME) - np.timedelta64(1, "us")
    return time.astype(TIME)


def parse_since(text: str) -> np.datetime64:
    """From when something holds. With no date, it always has."""
    return parse_time(text) if text else FIRST_TIME


def show_time(time: np.datetime64) -> str:
    """For people: `2024-03-31 14:30`, with seconds only where there are some."""
    text = str(time.astype(TIME)).replace("T", " ").removesuffix(".000000")
    return text.removesuffix(":00") if len(text) == 19 else text.rstrip("0")


def show_date(time: np.datetime64) -> str:
    return str(time.astype("datetime64[D]"))


def show_duration(days: float) -> str:
    for unit, length, least in (("years", YEAR_DAYS, 2), ("days", 1, 1.2), ("h", 1 / 24, 2), ("min", 1 / 1440, 2)):
        if days >= least * length:
            return f"{round(days / length, 1 if days < 10 * length else 0):g} {unit}"
    return f"{days * 86_400:.3g} s"


@dataclass(frozen=True)
class Period:
    """A span of time, both ends included."""

    start: np.datetime64 = FIRST_TIME
    end: np.datetime64 = LAST_TIME

    @classmethod
    def parse(cls, start: str | None, end: str | None) -> "Period":
        period = cls(parse_time(start) if start else FIRST_TIME, parse_time(end, True) if end else LAST_TIME)
        if period.end < period.start:
            raise DamQCError(f"The period ends ({end}) before it starts ({start}).")
        return period

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Period":
        """From a stored start and end."""
        return cls(from_ticks(stored["start"]), from_ticks(stored["end"]))

    def rows(self, times: np.ndarray) -> slice:
        return slice(int(times.searchsorted(self.start)), int(times.searchsorted(self.end, "right")))

    def overlaps(self, start: np.datetime64, end: np.datetime64) -> bool:
        return bool(start <= self.end and end >= self.start)
