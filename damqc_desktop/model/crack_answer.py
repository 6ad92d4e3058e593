"""The plain answer for one crack, as its analysis stores it, and what reviewers have since said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from damqc_desktop.model import words
from damqc_desktop.model.messages import Message

ACCELERATING, OPENING, CLOSING, STILL, UNKNOWN = "accelerating", "opening", "closing", "still", "cannot tell yet"
CHANGE_DAYS = (7, 30, 90)


@dataclass
class CrackAnswer:
    """Lengths are in mm, and times in microseconds. Holds only what JSON can."""

    motion: str = UNKNOWN
    fault: Message | None = None  # why the gauge cannot be believed now
    by_visit: bool = False
    last_reading: int | None = None  # that is sound
    step_days: float = 0.0
    width: float | None = None  # or else the opening since the first reading
    width_known: bool = False
    gauge_reads: str = ""  # empty where that is not settled
    allowable: float = 0.4
    allowable_reading: float | None = None  # what the gauge reads at the allowable width
    is_over: bool = False
    limit_date: str = ""  # when it passed the allowable width, or would at this rate
    changes: tuple[float | None, ...] = (None,) * len(CHANGE_DAYS)
    last_change: float | None = None  # since the visit before
    rate: float | None = None  # a year
    margin: float | None = None
    since: int | None = None  # from when it has had that rate
    moved: float = 0.0  # in that time
    net_of: str = ""  # temperature, loads or seasons
    swing: float = 0.0  # the range that those account for
    is_young: bool = True  # the seasons have not come round yet
    is_constant: bool = False
    last_move: dict[str, Any] | None = None  # the latest that is over, and the total of those like it
    fall: int | None = None  # the latest sudden one, which may have been a re-zero
    repaired: int | None = None
    measured: dict[str, Any] | None = None  # by hand, where the gauge does not bear it out: when, and both widths
    lacks_a_load: bool = False  # at its newest readings

    @classmethod
    def of_growth(cls, old: Mapping[str, Any]) -> "CrackAnswer":
        return cls(
            {True: OPENING, False: STILL, None: UNKNOWN}[old.get("growing")],
            allowable=old.get("allowable", cls.allowable),
            limit_date=old.get("limit_date", ""),
            rate=old.get("growth"),
            margin=old.get("growth_margin"),
        )

    @property
    def rate_text(self) -> str:
        """To the digits that its margin supports."""
        if self.rate is None or self.margin is None:
            return ""
        decimals = 0 if self.margin >= 10 else 1 if self.margin >= 1 else 2 if self.margin >= 0.01 else 3
        return f"{words.signed(self.rate, decimals)} ± {max(self.margin, 0.001):.{decimals}f}"


class Said(NamedTuple):
    verdict: str = ""
    comment: str = ""


class Standing(NamedTuple):
    """The decisions on the events behind an answer."""

    motion: Said = Said()
    last_move: Said = Said()
    fall: Said = Said()
    limit: Said = Said()
    in_service: bool = True
