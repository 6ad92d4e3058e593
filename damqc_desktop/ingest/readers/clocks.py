"""Puts a table's times on one clock."""

import datetime as dt

import numpy as np

from damqc_desktop.ingest.readers.zones import Offsets, offset_at, standard_offset
from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.times import DAY, SECOND, from_ticks, show_time


class Clock:
    """That of the earliest row. Rows in another zone, as after a change to summer time, are moved onto it."""

    def __init__(self, ticks: np.ndarray, zone: dt.tzinfo | None, stated: np.ndarray | None) -> None:
        """`stated` are the offsets that the rows themselves give."""
        self.ticks, self.offsets = ticks, None
        self.offset: int | None = None  # minutes ahead of UTC
        self.standard: int | None = None  # the same without summer time, where that is known
        if stated is not None and np.isfinite(stated).any():
            self.offset = self.standard = int(stated[np.where(np.isnan(stated), np.inf, ticks).argmin()])
            own = np.where(np.isnan(stated), self.offset, stated).astype(np.int64)
            self.offsets = Offsets(own, own)
        elif zone is not None:
            self.offset = self.standard = standard_offset(zone, int(ticks.min()))
            if not isinstance(zone, dt.timezone) and (ticks % DAY).any():  # a bare date is the same day in summer
                self.offset, self.offsets = offset_at(zone, int(ticks.min())), Offsets.in_zone(zone, ticks)

    def check_it_changes(self, zone: str) -> None:
        """A logger that writes a time in the hour that spring skips does not follow its zone's clocks."""
        if self.offsets and (skipped := self.offsets.before < self.offsets.after).any():
            fixed = dt.timezone(dt.timedelta(minutes=self.standard or 0)).tzname(None).removeprefix("UTC") or "+00:00"
            raise AmbiguousInput(
                f"clocks in {zone} skipped {show_time(from_ticks(self.ticks[skipped.argmax()]))}, so this logger "
                f"does not keep summer time. Give its fixed offset (--zone {fixed}).",
                "utc_offset",
                {f"It stays at {fixed}": fixed},
            )

    def times_of(self, rows: np.ndarray) -> np.ndarray:
        """For one sensor's rows, in the order of logging."""
        if self.offsets is None or self.offset is None:
            return self.ticks[rows]
        return self.ticks[rows] + (self.offset - self.offsets.of_one_sensor(rows, self.ticks)) * (60 * SECOND)
