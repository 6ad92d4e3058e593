"""What an instrument is expected to read with the pool held at a level."""

import math
from dataclasses import dataclass

from damqc_desktop.model import words
from damqc_desktop.model.records import Limit
from damqc_desktop.model.states import State
from damqc_desktop.model.times import show_duration


@dataclass(frozen=True)
class Prediction:
    name: str
    unit: str
    latest: float
    limit: Limit
    expected: float = math.nan
    band: float = math.nan  # half the width of its likely range
    movement: float = math.nan  # how much of the expected value is its movement so far
    extrapolated: bool = False
    note: str = ""  # why there is no expected value
    silent_days: float = 0.0
    crossed_before: str = ""  # when it was over its limit at such a pool

    def margin(self, level: str) -> float:
        return self.limit.margin(self.expected, level)

    @property
    def state(self) -> State:
        if math.isnan(self.expected):
            return State.NO_DATA
        if self.margin("action") < 0 or self.margin("warning") < 0:
            return State.ACTION if self.margin("action") < 0 else State.WARNING
        return State.GOOD if self._clearance > self.band and not self.crossed_before else State.NOT_EVALUATED

    @property
    def _clearance(self) -> float:
        return min((each for each in map(self.margin, ("warning", "action")) if not math.isnan(each)), default=math.nan)

    @property
    def urgency(self) -> tuple[int, float]:
        """The most pressing sorts first."""
        state, ranges = self.state, 0 if self.crossed_before else self._clearance / (self.band or 1e-12)
        return -state * (state >= State.WARNING), 1e9 + math.isnan(self.expected) if math.isnan(ranges) else ranges

    def told(self, value: float) -> str:
        """To about a tenth of the range."""
        return "" if math.isnan(value) else f"{words.to_match(value, self.band)} {self.unit}".strip()

    @property
    def verdict(self) -> str:
        told = self._against_limits + f"; but {self.crossed_before}" * (
            bool(self.crossed_before) and self.state < State.WARNING
        )
        return told + f" (not read for {show_duration(self.silent_days)})" * bool(self.silent_days)

    @property
    def _against_limits(self) -> str:
        if math.isnan(self.expected):
            return self.note
        for level in ("action", "warning"):
            if (margin := self.margin(level)) < 0:
                return f"Over its {level} level by {self.told(-margin)}"
        for level in ("action", "warning"):
            if (margin := self.margin(level)) < self.band:
                return f"May reach its {level} level, {self.told(margin)} away"
        level = "action" if math.isnan(self.margin("warning")) else "warning"
        return (
            "No limit is set"
            if math.isnan(self._clearance)
            else f"{self.told(self.margin(level))} inside its {level} level"
        )


ABOUT_PREDICTIONS = "Values are for the pool held there for months, at this time of year, with any movement so far."
