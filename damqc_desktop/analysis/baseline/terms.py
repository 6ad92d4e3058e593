"""The columns of the model: what a sensor may follow, in parts that each have a variance of their own."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from damqc_desktop.analysis.baseline.constants import AGEING_DAYS, LOAD_MEMORIES, SMOOTH_OVER
from damqc_desktop.analysis.baseline.loads import Aligned
from damqc_desktop.model.caching import cached_property
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics.robust import harmonics, thinned, usual_step

HST_TERMS = ("constant", "h", "h²", "h³", "h⁴", "sin s", "cos s", "sin 2s", "cos 2s", "t", "exp(−t)")
_COMPONENTS = {"level": "level", "tailwater": "level", "temperature": "season", "rain": "rain"}
_KNOTS = np.arange(0.15, 1.6, 0.15)  # those past the highest level seen let the curve bend there too
_WAVES, _MOST_WANDERINGS = 32, 24
_PIECE = 2048
_MOST_KEPT = 100_000  # rows, for the next sensor of the same logger


class Part(NamedTuple):
    name: str
    component: str  # level, season, rain or time
    columns: np.ndarray
    role: str = ""  # the load that it follows
    memories: tuple[float, ...] = (0,)  # days, by which it follows that


def _smooth_function(inputs: np.ndarray) -> np.ndarray:
    """Fourier features of a squared-exponential covariance. Far from the inputs seen, they know nothing."""
    order = np.arange(_WAVES)[:, None] + 0.5
    shares = np.hstack([(1 + order / _WAVES) / 2, order * np.sqrt([2, 3]) % 1])[:, : inputs.shape[1]]
    angles = (inputs @ ndtri(shares).T / SMOOTH_OVER).astype(np.float32)
    return np.hstack([np.cos(angles), np.sin(angles)]) / np.sqrt(_WAVES)


class Terms:
    """Every scale comes from the baseline alone."""

    def __init__(self, days: np.ndarray, loads: dict[str, Aligned], baseline: slice, hst: bool) -> None:
        self.days, self.loads, self.hst = days, loads, hst
        self.start, self.end = float(days[baseline][0]), float(days[baseline][-1])
        seen = {role: load.columns[baseline].T.compress(~load.silent[baseline], 1).T for role, load in loads.items()}
        self.low = {role: each.min(0) for role, each in seen.items()}
        self.high = {role: each.max(0) for role, each in seen.items()}
        seen = {role: thinned(each) for role, each in seen.items()}
        self._scales = {
            role: (each.mean(0), np.maximum(each.std(0), 1e-9 * np.abs(each).max() + 1e-30))
            for role, each in seen.items()
        }
        self._daily = len(days) > 1 and usual_step(days) < 0.3 and self.end - self.start > 2
        self._kept: np.ndarray | None = None
        self.parts = self._parts(slice(1))
        self.part_of = np.repeat(np.arange(len(self.parts)), [part.columns.shape[1] for part in self.parts])
        self.components = np.array([part.component for part in self.parts])[self.part_of]

    def columns(self, rows: np.ndarray | slice) -> np.ndarray:
        if self._kept is not None:
            return self._kept[rows]
        return np.hstack([part.columns for part in self._parts(rows)])

    def in_pieces(self) -> Iterator[np.ndarray]:
        """The columns of all rows, a few thousand at a time. A long record's would not all fit in memory."""
        pieces = [slice(start, start + _PIECE) for start in range(0, len(self.days), _PIECE)]
        if self._kept is None and len(self.days) <= _MOST_KEPT:
            kept = np.empty((len(self.days), len(self.part_of)))
            for rows in pieces:
                kept[rows] = self.columns(rows)
            self._kept = kept
        return map(self.columns, pieces)

    def held_at(self, levels: np.ndarray, row: int) -> "Terms":
        """With a row for each level: the day and weather of this row, and the reservoir long held at that level."""
        held, rows = copy(self), np.full(len(levels), row)
        held.days, held._kept = self.days[rows], None
        held.loads = {
            role: Aligned(load.columns[rows], load.silent[rows], load.silences) for role, load in self.loads.items()
        }
        held.loads["level"].columns[:] = levels[:, None]
        return held

    def named(self, *names: str) -> np.ndarray:
        """Which columns belong to these parts."""
        return np.array([part.name in names for part in self.parts])[self.part_of]

    def silent(self, role: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.loads[role].silent[rows]

    @cached_property
    def extrapolated(self) -> np.ndarray:
        outside = np.zeros(len(self.days), bool)
        for role in self.loads.keys() - {"rain"}:
            # One cold night is nothing new to a dam; ten days are.
            column = 2 if role == "temperature" else 0
            low, high, values = self.low[role][column], self.high[role][column], self.loads[role].columns[:, column]
            outside |= (values < low - 0.01 * (high - low)) | (values > high + 0.01 * (high - low))
        return outside

    def _parts(self, rows: np.ndarray | slice) -> list[Part]:
        return self._classic(rows) if self.hst else self._lagged(rows)

    def _classic(self, rows: np.ndarray | slice) -> list[Part]:
        years, level = (self.days[rows] - self.start) / YEAR_DAYS, self._fullness(rows)[:, :1]
        return [
            Part("level", "level", level ** np.arange(1, 5), "level"),
            Part("year", "season", harmonics(self.days[rows], YEAR_DAYS, 2)),
            Part("trend", "time", np.column_stack([years, np.exp(-np.maximum(years, -1))])),
        ]

    def _lagged(self, rows: np.ndarray | slice) -> list[Part]:
        days, length = self.days[rows], max(self.end - self.start, 1e-6)
        age, season = np.maximum(days - self.start, 0)[:, None], harmonics(days, YEAR_DAYS, 2)
        parts = [
            Part("trend", "time", 3 * (age / length - 0.5)),
            Part("ageing", "time", np.log1p(age / AGEING_DAYS) / np.log1p(length / np.array(AGEING_DAYS))),
            Part("year", "season", season[:, :2]),
            Part("half year", "season", season[:, 2:]),
            Part("changing year", "season", season[:, :2] * (age - length / 2) / max(length, YEAR_DAYS)),
        ]
        parts += [Part("day", "season", harmonics(days, 1, 3))] if self._daily else []
        loads = {
            role: (self.loads[role].columns[rows] - mean) / spread for role, (mean, spread) in self._scales.items()
        }
        for role, columns in loads.items():
            memories = (0, *LOAD_MEMORIES[role])
            if role == "temperature":  # in a short record, a long memory of the weather would pass for any trend
                memories = tuple(each for each in memories if each <= length / 3)
                columns = columns[:, : len(memories)]
            # A clay core takes months to answer its reservoir; most sensors do not.
            for name, own in (
                ((role, slice(4)), ("slow level", slice(3, None))) if role == "level" else ((role, slice(None)),)
            ):
                parts.append(
                    Part(name, _COMPONENTS[role], columns[:, own] / np.sqrt(len(memories[own])), role, memories[own])
                )
        return parts + self._beyond_linear(rows, loads) if "level" in loads else parts

    def _fullness(self, rows: np.ndarray | slice) -> np.ndarray:
        """The level and its delayed copies: 0 at the lowest of the baseline, and 1 at the highest."""
        low, high = self.low["level"][0], self.high["level"][0]
        return (self.loads["level"].columns[rows] - low) / ((high - low) or 1.0)

    def _beyond_linear(self, rows: np.ndarray | slice, loads: dict[str, np.ndarray]) -> list[Part]:
        full = self._fullness(rows).clip(0)
        now, delayed = full[:, :1], full[:, 1:5]
        # How the dam answers its reservoir depends on how long that has stood, and on how warm the dam is.
        together = np.column_stack(
            [loads["level"][:, [0, 3]], *([loads["temperature"][:, 3]] if "temperature" in loads else [])]
        )
        parts = [
            Part("curve", "level", 2 * np.maximum(now - _KNOTS, 0), "level"),
            Part("delayed curve", "level", delayed * delayed * delayed, "level", LOAD_MEMORIES["level"][:4]),
            Part("interplay", "level", _smooth_function(together), "level", (0, 30)),
        ]
        # The response also wanders over the years. It is held as the baseline left it.
        step = max(YEAR_DAYS / 2, (self.end - self.start) / _MOST_WANDERINGS)
        walk = np.clip((self.days[rows, None] - np.arange(self.end, self.start + step, -step)) / step + 1, 0, 1)
        return [*parts, Part("wandering", "level", 2 * walk * now * now, "level")] if walk.size else parts
