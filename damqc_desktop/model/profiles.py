"""An inclinometer's surveys."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

AXES = "ab"


@dataclass(frozen=True, eq=False)
class Profile:
    """Arrays are by axis, survey and depth. Depths run down the hole, and each stands for its interval."""

    times: np.ndarray
    depths: np.ndarray  # m
    increments: np.ndarray  # mm across each interval, since the baseline survey; NaN where a reading is missing or bad
    unread: np.ndarray  # the survey has no reading there at all, good or bad
    checksums: np.ndarray | None = None  # counts, for a probe
    millimetres_a_count: float = 0.0

    @cached_property
    def cumulative(self) -> np.ndarray:
        """From a fixed bottom. An unread interval stays as it last was; nothing is known above a bad reading."""
        last = np.where(np.isnan(self.increments), 0, np.arange(len(self.times))[:, None])
        held = np.nan_to_num(np.take_along_axis(self.increments, np.maximum.accumulate(last, 1), 1))
        return np.cumsum(np.where(self.unread, held, self.increments)[..., ::-1], -1)[..., ::-1]

    def row_at(self, depth: float) -> int:
        return int(np.abs(self.depths - depth).argmin())
