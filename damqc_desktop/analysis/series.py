"""A sensor's usable readings, and the steps in them."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from damqc_desktop.model.figures import Trace
from damqc_desktop.model.times import DAY, SECOND


@dataclass(frozen=True, eq=False)
class Series:
    """A sensor's usable readings: in time order, with none missing."""

    days: np.ndarray
    values: np.ndarray
    resolution: float
    unit: str = ""
    kind: str = "other"
    stated_resolution: float = 0.0  # as the user stated it; 0 where `resolution` was estimated
    # What the search for steps took for spikes on its way. A baseline should not be fitted to them.
    spike_flags: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    spike_scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    taken_out: np.ndarray | float = 0.0  # the steps, which `values` lack while a detector runs

    @property
    def readings(self) -> np.ndarray:
        return self.values + self.taken_out

    def __len__(self) -> int:
        return len(self.values)

    def part(self, rows: slice) -> "Series":
        return Series(self.days[rows], self.values[rows], self.resolution, self.unit, self.kind, self.stated_resolution)

    def trace(self, label: str, values: np.ndarray, style: str) -> Trace:
        return Trace(label, self.days * (DAY / SECOND), values, style)

    def points(self, label: str, values: np.ndarray, where: np.ndarray, style: str) -> Trace:
        return Trace(label, self.days[where] * (DAY / SECOND), values[where], style, "points")


@dataclass(frozen=True)
class Step:
    """A sudden change. Reading `start` is the first off the old level, `end` the first on the new."""

    start: int
    end: int
    size: float
    score: float
    lasting: bool = True  # False for a peak, which is back on the old level at `end`

    @property
    def is_gradual(self) -> bool:
        return self.lasting and self.end - self.start >= 8


def levels(steps: list[Step], count: int) -> np.ndarray | None:
    """The sum, at each reading, of the sudden steps so far; None if there are none."""
    sudden = [step for step in steps if step.lasting]
    if not sudden:
        return None
    jumps = defaultdict[int, float](float)
    for step in sudden:
        for row in range(step.start, step.end + 1):
            jumps[row] += step.size / (step.end + 1 - step.start)
    rows = sorted(jumps)
    return np.repeat(np.cumsum([0.0, *map(jumps.__getitem__, rows)]), np.diff([0, *rows, count]))
