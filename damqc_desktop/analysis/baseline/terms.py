"""The columns of the load models."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics.robust import group_starts, harmonics

HST_TERMS = ("constant", "h", "h²", "h³", "h⁴", "sin s", "cos s", "sin 2s", "cos 2s", "t", "exp(−t)")
_KNOTS = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
_MOST_WALK_STEPS = 24
_PIECE = 2048
_MOST_KEPT = 100_000  # rows, for the next sensor of the same logger


@dataclass(frozen=True)
class Block:
    """Columns that belong to one component and take one penalty."""

    component: str
    penalty: str
    columns: np.ndarray


class Terms:
    """Every scale comes from the baseline alone."""

    def __init__(self, days: np.ndarray, loads: dict[str, np.ndarray], reference: slice, hst: bool) -> None:
        self.days, self.loads = days, loads
        self.start, self.end = float(days[reference][0]), float(days[reference][-1])
        self.low = {role: np.nanmin(columns[reference], 0) for role, columns in loads.items()}
        self.high = {role: np.nanmax(columns[reference], 0) for role, columns in loads.items()}
        self.knots = np.nanquantile(self._scaled("level", reference)[:, 0], _KNOTS) if "level" in loads else None
        self._blocks = self._hst if hst else self._lagged
        self._kept: dict[int, np.ndarray] = {}
        layout = self._blocks(slice(1))
        widths = [block.columns.shape[1] for block in layout]
        self.components = np.repeat([block.component for block in layout], widths)
        self.penalties = np.repeat([block.penalty for block in layout], widths)

    def columns(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.hstack([block.columns for block in self._blocks(rows)])

    def in_pieces(self) -> Iterator[np.ndarray]:
        """The columns of all rows, a few thousand at a time. A long record's would not all fit in memory."""
        for start in range(0, len(self.days), _PIECE):
            columns = self._kept[start] if start in self._kept else self.columns(slice(start, start + _PIECE))
            if start < _MOST_KEPT:
                self._kept[start] = columns
            yield columns

    @cached_property
    def daily_ageing(self) -> tuple[np.ndarray, np.ndarray]:
        """A time on each day, and the columns there that stand for time alone. They change too slowly to need more."""
        rows = np.flatnonzero(~np.isnan(sum((columns[:, 0] for columns in self.loads.values()), self.days)))
        rows = rows[group_starts(np.floor(self.days[rows]))]
        return self.days[rows], self.columns(rows)[:, self.components == "time"]

    def level(self, rows: np.ndarray) -> np.ndarray:
        return self.loads["level"][rows, 0] if "level" in self.loads else np.zeros(len(rows))

    def _scaled(self, role: str, rows: np.ndarray | slice) -> np.ndarray:
        """0 at the lowest of the baseline and 1 at the highest."""
        return (self.loads[role][rows] - self.low[role][0]) / ((self.high[role][0] - self.low[role][0]) or 1.0)

    @cached_property
    def extrapolated(self) -> np.ndarray:
        outside = np.zeros(len(self.days), bool)
        for role in self.loads.keys() - {"rain"}:
            # One cold night is nothing new to a dam; ten days are.
            column = 2 if role == "temperature" else 0
            low, high, values = self.low[role][column], self.high[role][column], self.loads[role][:, column]
            outside |= (values < low - 0.01 * (high - low)) | (values > high + 0.01 * (high - low))
        return outside

    def _hst(self, rows: np.ndarray | slice) -> list[Block]:
        days = self.days[rows]
        years = (days - self.start) / YEAR_DAYS
        return [
            Block("level", "none", self._scaled("level", rows)[:, :1] ** np.arange(1, 5)),
            Block("season", "none", harmonics(days, YEAR_DAYS, 2)),
            Block("time", "none", np.column_stack([years, np.exp(-np.maximum(years, -1))])),
        ]

    def _lagged(self, rows: np.ndarray | slice) -> list[Block]:
        days, span = self.days[rows], self.end - self.start
        blocks = []
        slow = []  # what changes the dam's stiffness over the year
        if span > 1.2 * YEAR_DAYS:
            season = harmonics(days, YEAR_DAYS, 2)
            blocks.append(Block("season", "loads", season))
            slow.append(season[:, :2])
        for role, component in (("temperature", "season"), ("tailwater", "level"), ("rain", "rain")):
            if role in self.loads:
                blocks.append(Block(component, "loads", self._scaled(role, rows)))
                if role == "temperature":
                    slow.append(4 * blocks[-1].columns[:, 2:] - 2)
        # A random walk in steps of half a year, held at its last value: the dam as it is now.
        step = max(min(YEAR_DAYS / 2, span / 6), span / _MOST_WALK_STEPS)
        walk = np.clip((days[:, None] - np.arange(self.end, self.start, -step)) / step + 1, 0, 1)
        blocks += [Block("time", "trend", (days[:, None] - self.start) / span), Block("time", "walk", walk)]
        if self.knots is not None:
            levels = self._scaled("level", rows)
            now, before = levels[:, :1], levels[:, 1:]
            square = now * now
            blocks.append(
                Block(
                    "level",
                    "loads",
                    np.hstack([now, np.maximum(now - self.knots, 0), before, before * before * before]),
                )
            )
            blocks.append(Block("time", "gain", walk * 2 * square))
            if slow:
                stiffness, steep = np.hstack(slow), square * square * square
                blocks.append(
                    Block("season", "interplay", np.hstack([stiffness * (square - 0.5), stiffness * (steep - 0.3)]))
                )
        return blocks
