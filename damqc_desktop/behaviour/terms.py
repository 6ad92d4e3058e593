"""The columns of the load models."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics.robust import harmonics

HST_TERMS = ("constant", "h", "h²", "h³", "h⁴", "sin s", "cos s", "sin 2s", "cos 2s", "t", "exp(−t)")
_KNOTS = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
_MOST_WALK_STEPS = 24


@dataclass(frozen=True)
class Block:
    """Columns that belong to one component and take one penalty."""

    component: str
    penalty: str
    columns: np.ndarray


class Terms:
    """Every scale comes from the reference rows alone."""

    def __init__(self, days: np.ndarray, loads: dict[str, np.ndarray], reference: np.ndarray) -> None:
        self.days, self.loads = days, loads
        self.start, self.end = float(days[reference[0]]), float(days[reference[-1]])
        self.low = {role: columns[reference].min(0) for role, columns in loads.items()}
        self.high = {role: columns[reference].max(0) for role, columns in loads.items()}
        self.knots = np.quantile(self._scaled("level", reference)[:, 0], _KNOTS) if "level" in loads else None

    def _scaled(self, role: str, rows: np.ndarray | slice) -> np.ndarray:
        """0 at the lowest of the reference period and 1 at the highest."""
        return (self.loads[role][rows] - self.low[role][0]) / ((self.high[role][0] - self.low[role][0]) or 1.0)

    def extrapolated(self) -> np.ndarray:
        outside = np.zeros(len(self.days), bool)
        for role in self.loads.keys() - {"rain"}:
            # One cold night is nothing new to a dam; ten days are.
            column = 2 if role == "temperature" else 0
            low, high, values = self.low[role][column], self.high[role][column], self.loads[role][:, column]
            outside |= (values < low - 0.01 * (high - low)) | (values > high + 0.01 * (high - low))
        return outside

    def hst(self, rows: np.ndarray | slice) -> list[Block]:
        days = self.days[rows]
        years = (days - self.start) / YEAR_DAYS
        return [
            Block("level", "none", self._scaled("level", rows)[:, :1] ** np.arange(1, 5)),
            Block("season", "none", harmonics(days, YEAR_DAYS, 2)),
            Block("time", "none", np.column_stack([years, np.exp(-np.maximum(years, -1))])),
        ]

    def lagged(self, rows: np.ndarray | slice) -> list[Block]:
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
