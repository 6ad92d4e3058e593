"""What each instrument did at a site event."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import show_date

WETTED, DRIED = "Was dry, and now holds water", "Held water, and is now dry"
STAYS, CAME_BACK = "Changed, and stays changed", "Changed, and has come back"
UNMOVED = "Did not move, though the loads should have moved it"
UNCHANGED, STILL_DRY = "No change", "Dry before and after"
TOO_SHORT, NOT_READ, NOT_BEFORE = "Cannot tell: too few readings before", "Not read since", "Not read before"
ORDER = (
    (WETTED, DRIED),
    (STAYS, CAME_BACK),
    (UNMOVED,),
    (UNCHANGED, STILL_DRY),
    (TOO_SHORT,),
    (NOT_READ,),
    (NOT_BEFORE,),
)
ABOUT_CHANGES = (
    "Each change is net of the loads, and of any movement that was already going on, for up to 30 days after "
    "the event. "
    "It counts from 5 times what that sensor usually does in as long."
)
COLUMNS = (
    "site", "event", "start", "end", "sensor", "unit", "finding", "before", "after", "largest_change",
    "remaining_change", "times_usual", "net_of_loads", "extrapolated", "read_before", "read_after", "read_last",
)  # fmt: skip


@dataclass(frozen=True)
class SensorChange:
    sensor: int
    name: str
    unit: str
    instrument: str
    finding: str
    before: float = np.nan  # as read
    after: float = np.nan
    largest: float = np.nan
    remaining: float = np.nan
    times_usual: float = np.nan
    is_net: bool = False
    extrapolated: bool = False
    times: tuple[Any, Any, Any] = (None, None, None)  # of the readings before, after and last

    @property
    def changed(self) -> bool:
        return self.finding in (WETTED, DRIED, STAYS, CAME_BACK)

    def size(self, value: float) -> str:
        return "" if np.isnan(value) else "+" * bool(value > 0) + words.amount(value, self.unit, 2)

    @property
    def remark(self) -> str:
        if np.isnan(self.largest):
            return self.finding
        doubt = (
            "the loads are not allowed for"
            if not self.is_net
            else "the loads were beyond those seen before" * self.extrapolated
        )
        return f"{self.finding} ({doubt})" if doubt else self.finding


@dataclass(frozen=True)
class BeforeAndAfter:
    event: SiteEvent
    changes: list[SensorChange]  # the largest first

    @property
    def summary(self) -> str:
        def told(each: SensorChange) -> str:
            if each.finding in (WETTED, DRIED):
                return f"{each.name} {each.finding.lower()}"
            if each.finding == CAME_BACK:
                return f"{each.name} by {each.size(each.largest)}, which has come back"
            return f"{each.name} by {each.size(each.remaining)}, which stays"

        changed = [told(each) for each in self.changes if each.changed]
        unknown = [each.instrument for each in self.changes if each.finding in (NOT_READ, TOO_SHORT)]
        same = sum(each.finding in (UNCHANGED, STILL_DRY) for each in self.changes)
        unmoved = [each.name for each in self.changes if each.finding == UNMOVED]
        more = f"; and {len(changed) - 4:,} more" * (len(changed) > 4)
        sentences = [
            f"Changed, net of the loads: {'; '.join(changed[:4])}{more}." * bool(changed),
            f"Did not move as the loads would give: {words.listed(unmoved)}." * bool(unmoved),
            f"No change beyond the usual on {words.count(same, 'sensor')}." * bool(same),
            f"Not known, for lack of readings: {words.listed(list(dict.fromkeys(unknown)), 8)}." * bool(unknown),
        ]
        return " ".join(filter(None, sentences)) or "No instrument was being read then."

    def shown(self) -> list[tuple[str, ...]]:
        """The first row is the heading."""

        def read(each: SensorChange, value: float, time: Any) -> str:
            return (
                ""
                if time is None
                else f"{'dry' if np.isnan(value) else words.rounded(value, each.unit)} on {show_date(time)}"
            )

        rows = [
            (
                each.name,
                each.size(each.largest),
                each.size(each.remaining),
                words.amount(each.times_usual, "", 2),
                each.remark,
                read(each, each.before, each.times[0]),
                read(each, each.after, each.times[1]),
            )
            for each in self.changes
        ]
        return [("Sensor", "Largest", "Remaining", "Times usual", "Finding", "Before", "After"), *rows]

    def rows(self) -> list[tuple[Any, ...]]:
        event = self.event
        return [
            (
                event.site,
                event.title,
                event.start,
                event.end,
                each.name,
                each.unit,
                each.finding,
                each.before,
                each.after,
                each.largest,
                each.remaining,
                round(each.times_usual, 1),
                each.is_net,
                each.extrapolated,
                *each.times,
            )
            for each in self.changes
        ]
