"""Time zones, fixed or named, and their clock changes."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import DAY, SECOND, TIME

HOUR = 3600 * SECOND
_OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])\s*(\d\d?)(?::?([0-5]\d))?(?::00)?|utc|gmt|z", re.I)
SHORT_NAMES = {
    "AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AKST": -9, "AKDT": -8, "HST": -10, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
    "EET": 2, "EEST": 3, "KST": 9, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
SHARED_NAMES = ("CST", "BST", "AST")  # China, Bangladesh and Arabia use them too
_EPOCH = dt.datetime(1970, 1, 1)


@cache
def zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in sorted(available_timezones() - {"localtime"})}


def find_zone(text: str) -> dt.tzinfo | None:
    match = _OFFSET.fullmatch(text.strip().replace("−", "-"))
    if match and int(match[2] or 0) <= 14:
        offset = dt.timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
        return dt.timezone(-offset if match[1] == "-" else offset)
    name = zone_names().get(text.strip().replace(" ", "_").casefold())
    return ZoneInfo(name) if name else None


def parse_zone(text: str) -> dt.tzinfo:
    if not (zone := find_zone(text)):
        raise DamQCError(f"'{text}' is not a zone such as +01:00 or Europe/Madrid.")
    return zone


def row_zone(cell: str) -> dt.tzinfo | None:
    """In a column of zones. A short name that several countries use is taken as North America's."""
    hours = SHORT_NAMES.get(cell.strip().upper())
    return find_zone(cell) if hours is None else dt.timezone(dt.timedelta(hours=hours))


def is_row_zone(cell: str) -> bool:
    return row_zone(cell) is not None


def show_offset(minutes: int | None) -> str:
    return "" if minutes is None else f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def offset_at(zone: dt.tzinfo, tick: int, fold: int = 0) -> int:
    """Minutes ahead of UTC, when the zone's clocks show this time."""
    moment = (_EPOCH + dt.timedelta(microseconds=tick)).replace(fold=fold)
    return round((zone.utcoffset(moment) or dt.timedelta()).total_seconds() / 60)


def standard_offset(zone: dt.tzinfo, tick: int) -> int:
    """Without summer time."""
    return min(offset_at(zone, tick + days * DAY) for days in (0, 91, 182, 273))


@dataclass(frozen=True)
class Offsets:
    """Each row's minutes ahead of UTC. The two differ in the hour that a clock change repeats or skips."""

    before: np.ndarray
    after: np.ndarray

    @classmethod
    def in_zone(cls, zone: dt.tzinfo, ticks: np.ndarray) -> "Offsets":
        codes, days = pd.factorize(ticks // DAY)
        starts = np.array([offset_at(zone, day * DAY - 1) for day in days.tolist()])
        ends = np.array([offset_at(zone, (day + 1) * DAY, 1) for day in days.tolist()])
        before, after = starts[codes], starts[codes]
        rows = np.flatnonzero((starts != ends)[codes])
        minutes, which = np.unique(ticks[rows] // (60 * SECOND), return_inverse=True)
        for fold, offsets in enumerate((before, after)):
            offsets[rows] = np.array([offset_at(zone, each * 60 * SECOND, fold) for each in minutes.tolist()])[which]
        return cls(before, after)

    def of_one_sensor(self, rows: np.ndarray, ticks: np.ndarray) -> np.ndarray:
        """`rows` are in the order of logging, which alone tells the two passes through a repeated hour apart."""
        offsets, seen, turned = self.before[rows], set[int](), set[int]()
        latest = None
        for at in np.flatnonzero(offsets > self.after[rows]).tolist():
            tick = int(ticks[rows[at]])
            if latest is not None and 0 < latest - tick < DAY:
                turned.add(tick // DAY)
            if tick in seen or tick // DAY in turned:
                offsets[at] = self.after[rows[at]]
            seen.add(latest := tick)
        return offsets


def repeated_hours(ticks: np.ndarray) -> set[int]:
    """The hours in which one sensor's clock stands or runs back as it does when summer time ends."""
    back = ticks[1:][(np.diff(ticks) <= 0) & (np.diff(ticks) > -HOUR)]
    hours = np.unique(back // HOUR)
    months = (hours * HOUR).view(TIME).astype("M8[M]").astype(int) % 12 + 1
    on_a_sunday_night = (hours // 24 % 7 == 3) & (hours % 24 >= 1) & (hours % 24 <= 3)
    alone = ~np.isin(hours - 1, hours) & ~np.isin(hours + 1, hours)
    return set(hours[on_a_sunday_night & alone & np.isin(months, (3, 4, 9, 10, 11))].tolist())
