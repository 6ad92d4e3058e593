"""Reads a column of written dates and times, settling day and month on the whole column."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from damqc_desktop.ingest.readers.spelling import LONGEST, Span, Spelling, read_spelling
from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.times import DAY, SECOND

NO_TIME = np.iinfo(np.int64).min
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MONTH_STARTS = np.arange("1800-01", "2201-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)


def day_numbers(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Microseconds at midnight; NO_TIME for a date that does not exist."""
    latest = dt.date.today().year + 1  # no reading lies further ahead, even by a slow laptop's clock
    year = np.where(year >= 100, year, latest - (latest - year) % 100)
    real = (year >= 1800) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1)
    index = np.where(real, (year - 1800) * 12 + month - 1, 0)
    days = _MONTH_STARTS[index] + day - 1
    return np.where(real & (days < _MONTH_STARTS[index + 1]), days * DAY, NO_TIME)


def plus(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where((first == NO_TIME) | (second == NO_TIME), NO_TIME, first + second)


@dataclass
class _Group:
    """The rows that share a spelling."""

    rows: np.ndarray | slice
    letters: np.ndarray
    spelling: Spelling

    def number(self, field: Span | int) -> np.ndarray:
        if isinstance(field, int):
            return np.full(len(self.letters), field)
        value = np.zeros(len(self.letters), np.int64)
        for at in range(*field):
            value *= 10
            value += self.letters[:, at] & 15
        return value

    def date(self, order: str) -> np.ndarray:
        order = order if order in self.spelling.orders else self.spelling.orders[0]
        return day_numbers(*(self.number(self.spelling.date[order.index(letter)]) for letter in "ymd"))

    def clock(self) -> np.ndarray:
        spans, afternoon = self.spelling.clock, self.spelling.afternoon
        hour, minute, second = (self.number(spans[index] if index < len(spans) else 0) for index in range(3))
        if afternoon is not None:
            hour = np.where(hour <= 12, hour % 12 + 12 * afternoon, hour)
        total = (hour * 3600 + minute * 60 + second) * SECOND
        if len(spans) == 4:
            digits = min(spans[3][1] - spans[3][0], 6)
            total += self.number((spans[3][0], spans[3][0] + digits)) * 10 ** (6 - digits)
        return np.where((total <= DAY) & (minute < 60) & (second <= 60), total, NO_TIME)

    def zone(self) -> np.ndarray | float:
        if self.spelling.zone is None:
            return np.nan
        sign, spans = self.spelling.zone
        return sign * sum(self.number(span) * scale for span, scale in zip(spans, (60, 1), strict=False))


def _groups(cells: np.ndarray) -> list[_Group]:
    try:
        text = cells.astype(f"S{LONGEST + 1}")
        width = max(int(np.strings.str_len(text).max(initial=0)), 1)
        letters: np.ndarray = np.ascontiguousarray(text.view(np.uint8).reshape(len(cells), -1)[:, :width])
    except UnicodeEncodeError:
        letters = cells.astype(f"U{LONGEST + 1}").view(np.uint32).reshape(len(cells), -1)
    shapes = np.where(letters - 48 < 10, 57, letters)
    members: list[np.ndarray | slice] = [slice(None)]
    if (shapes != shapes[0]).any():
        keys = np.zeros(len(cells), np.uint64)
        for column in shapes.T:
            keys = keys * np.uint64(1_000_003) + column
        codes = pd.factorize(keys)[0]
        order = np.argsort(codes, kind="stable")
        members = list(np.split(order, np.flatnonzero(np.diff(codes[order])) + 1))
    spellings = [read_spelling("".join(map(chr, shapes[rows][0]))) for rows in members]
    return [
        _Group(rows, letters[rows], spelling) for rows, spelling in zip(members, spellings, strict=True) if spelling
    ]


def _in_gaps(times: np.ndarray) -> float:
    """The share of the record that lies in gaps, were these the times."""
    steps = np.diff(np.unique(times[times != NO_TIME]))
    if len(steps) < 2:
        return 0.0
    usual = np.quantile(steps, 0.5, method="lower")
    # Days of one month, read as years, are regular too; but nobody logs once a year.
    return 1.0 if 360 * DAY < usual < 370 * DAY else float(steps[steps > 3.5 * usual].sum() / steps.sum())


def _answers(orders: Iterable[str]) -> dict[str, str]:
    return {_ORDER_NAMES[order].capitalize(): order for order in orders}


def _settle(readings: dict[str, np.ndarray], cells: np.ndarray, named_month: bool, known: str) -> str:
    valid = {order: times != NO_TIME for order, times in readings.items()}
    best = max(valid, key=lambda order: valid[order].sum())
    for order in valid.keys() & {"dmy", "mdy"} if best != "ymd" else ():
        against, backing = valid[order] & ~valid[best], valid[best] & ~valid[order]
        if against.sum() > 0.1 * backing.sum():
            raise AmbiguousInput(
                f"'{cells[backing.argmax()]}' has the {_ORDER_NAMES[best]} and '{cells[against.argmax()]}' the "
                f"{_ORDER_NAMES[order]}. Mend the file, "
                "or choose the date order (--date-order dmy or --date-order mdy).",
                "date_order",
                _answers(("dmy", "mdy")),
            )
    if known in valid and valid[known].sum() == valid[best].sum():
        return known
    # One slip of the finger among many dates must not settle the order against the spacing.
    slack = int(valid[best].sum() >= 50)
    left = [order for order in valid if valid[order].sum() >= valid[best].sum() - slack]
    gaps = {order: _in_gaps(readings[order]) for order in left} if len(left) > 1 else {best: 0.0}
    if min(gaps.values()) <= 0.25:
        left = [order for order in left if gaps[order] < 0.5]
    left = [order for order in left if valid[order].sum() == max(valid[other].sum() for other in left)]
    rivals = [order for order in left if not np.array_equal(readings[order], readings[left[0]])]
    if rivals and not named_month:
        example = cells[(readings[rivals[0]] != readings[left[0]]).argmax()]
        raise AmbiguousInput(
            f"'{example}' may have the {' or the '.join(_ORDER_NAMES[order] for order in left)}, "
            "and nothing in its column "
            f"settles it. Choose the date order ({' or '.join(f'--date-order {order}' for order in left)}).",
            "date_order",
            _answers(left),
        )
    # 15MAR20 in the wrong order scatters one month over thirty years.
    return min(left, key=lambda order: np.ptp(readings[order][valid[order]]) if rivals else 0)


class Stamps:
    """A column of text, taken apart once."""

    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells
        self.groups = _groups(cells) if len(cells) else []

    def _gather(self, parts: list[tuple[_Group, np.ndarray]]) -> np.ndarray:
        out = np.full(len(self.cells), NO_TIME)
        for group, values in parts:
            out[group.rows] = values
        return out

    def clocks(self) -> np.ndarray:
        """Microseconds since midnight."""
        return self._gather([(group, group.clock()) for group in self.groups])

    def zones(self) -> np.ndarray | None:
        """Minutes ahead of UTC, NaN where a row does not say; None if none does."""
        if all(group.spelling.zone is None for group in self.groups):
            return None
        out = np.full(len(self.cells), np.nan)
        for group in self.groups:
            out[group.rows] = group.zone()
        return out

    def times(
        self, clocks: np.ndarray, order: str, carry_dates: np.ndarray | None = None, known: str = ""
    ) -> tuple[np.ndarray, str]:
        """With the order used, where there was a choice. Rows marked in `carry_dates` take the date of the row above.

        The `known` order stands unless the dates themselves rule it out."""
        dated = [group for group in self.groups if group.spelling.date]
        unsure = [group.spelling for group in dated if len(group.spelling.orders) > 1]
        source: np.ndarray | slice = slice(None)
        if carry_dates is not None:
            source = np.maximum.accumulate(np.where(carry_dates, 0, np.arange(len(carry_dates))))

        def read(tried: str) -> np.ndarray:
            return plus(self._gather([(group, group.date(tried)) for group in dated])[source], clocks)

        if order != "auto" or not unsure:
            return read(order), order if unsure else ""
        readings = {
            tried: read(tried) for tried in _ORDER_NAMES if any(tried in spelling.orders for spelling in unsure)
        }
        order = _settle(readings, self.cells, all(isinstance(spelling.date[1], int) for spelling in unsure), known)
        # Dates such as 01/01/2024 read alike either way, and say nothing of the next file's.
        telling = sum(np.array_equal(each, readings[order]) for each in readings.values()) == 1
        return self._mend_half_swapped(readings[order], dated, clocks), order if telling else ""

    def _mend_half_swapped(self, times: np.ndarray, dated: list[_Group], clocks: np.ndarray) -> np.ndarray:
        """Excel in the wrong locale turns 3/4 into a date the wrong way round, and leaves 13/4 as text.
        That is undone where the rows are out of order as they stand, and all in order once swapped."""
        swapped = times.copy()
        for group in (group for group in dated if group.spelling.orders == ("ymd",)):
            swapped[group.rows] = plus(
                day_numbers(*(group.number(group.spelling.date[at]) for at in (0, 2, 1))), clocks[group.rows]
            )
        known = times != NO_TIME
        in_order = [bool((np.diff(each[known]) >= 0).all()) for each in (times, swapped)]
        return swapped if in_order == [False, True] and (swapped[known] != NO_TIME).all() else times
