"""What the engineer enters about a sensor: limits, re-zeroes and conversions. Dates are ISO text."""

import math
from dataclasses import dataclass, field
from typing import Any

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import parse_time


@dataclass(frozen=True)
class Limit:
    """Holds from `since` until the sensor's next limit. Rates are in the sensor's unit a day, either way."""

    since: str = ""
    action_low: float | None = None
    warning_low: float | None = None
    warning_high: float | None = None
    action_high: float | None = None
    warning_rate: float | None = None
    action_rate: float | None = None

    def __post_init__(self) -> None:
        if self.since:
            parse_time(self.since)
        levels = [self.action_low, self.warning_low, self.warning_high, self.action_high]
        rates = [0, self.warning_rate, self.action_rate]
        for given, order in (
            (levels, "action low, warning low, warning high, action high"),
            (rates, "0, warning rate, action rate"),
        ):
            numbers = [number for number in given if number is not None]
            if numbers != sorted(numbers):
                raise DamQCError(f"Limits must rise in this order: {order}.")

    def margin(self, value: float, level: str) -> float:
        """To the nearer `warning` or `action` level; below zero beyond it, and NaN with none."""
        high, low = (getattr(self, f"{level}_{side}") for side in ("high", "low"))
        return min(
            (sign * (each - value) for sign, each in ((1, high), (-1, low)) if each is not None), default=math.nan
        )


@dataclass(frozen=True)
class Rezero:
    """Added to every reading from `since` on."""

    since: str
    offset: float
    comment: str = ""


@dataclass(frozen=True)
class Conversion:
    """Gives a derived sensor its values, from `since` until its next conversion."""

    since: str = ""
    formula: str = ""
    preset: str = ""  # that which wrote the formula, with what it was given
    values: dict[str, Any] = field(default_factory=dict)
