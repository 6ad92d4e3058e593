"""A visit to a site, and the work that was done on its cracks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import Period, show_date, show_time

MEASURED, REPAIRED, GAUGE_REPLACED = "measured", "repaired", "gauge replaced"
DECIDED = "decided"  # a jump that a reviewer has put down to the instrument
_WIDEST = 1e4


class Work(NamedTuple):
    """As the analysis of one crack sees it."""

    span: Period  # in which the gauge was disturbed; the first reading after it is on the new footing
    what: str
    width: float | None = None  # as measured then, in mm


@dataclass(frozen=True)
class OnCrack:
    sensor: int
    what: str
    width: float | None = None  # in mm, after any repair

    def __post_init__(self) -> None:
        if self.width is not None and not 0 <= self.width <= _WIDEST:
            raise DamQCError(f"A measured width must be between 0 and {_WIDEST:g} mm, not {self.width:g}.")

    def told(self, name: str) -> str:
        width = "" if self.width is None else f"{self.width:g} mm wide"
        return f"{name}: {', '.join(filter(None, (self.what * (self.what != MEASURED), width)))}"


@dataclass(frozen=True)
class Visit:
    id: int
    site: str
    date: str  # a day, or a day and time
    inspector: str = ""
    notes: str = ""
    photos: tuple[str, ...] = ()  # keys of stored pictures
    cracks: tuple[OnCrack, ...] = ()

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> "Visit":
        return cls(
            **{**body, "photos": tuple(body["photos"]), "cracks": tuple(OnCrack(**each) for each in body["cracks"])}
        )

    @property
    def span(self) -> Period:
        return Period.parse(self.date, self.date)


def visit_date(text: str) -> str:
    """As it is kept. A day stays a day, since its work may have been done at any hour."""
    span = Period.parse(text, text)
    if not text or span.end - span.start >= np.timedelta64(1, "D"):
        raise DamQCError(f"'{text}' is not a day. Write it as 2024-03-31 or 2024-03-31 14:30.")
    if span.start > np.datetime64("today") + np.timedelta64(2, "D"):  # in any time zone
        raise DamQCError(f"{text} has not come yet. Enter a visit once it has been made.")
    return show_date(span.start) if span.end - span.start > np.timedelta64(1, "h") else show_time(span.start)
