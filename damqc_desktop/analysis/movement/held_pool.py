"""What a sensor would read with the reservoir held at a level: its model, learned from its whole record."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.sensor_model import Record
from damqc_desktop.analysis.movement.learning import learn
from damqc_desktop.analysis.movement.shapes import as_columns

_COVERS = 2.58  # standard deviations, for 99%


class Held(NamedTuple):
    expected: np.ndarray
    band: np.ndarray  # half its width
    movement: np.ndarray  # the part of `expected` that is the sensor's movement so far


class PoolResponse:
    """Any movement so far stays as it stands at the newest reading. It keeps nothing as long as the record."""

    def __init__(self, record: Record, rows: np.ndarray) -> None:
        """`rows` are the readings that the record was made from."""
        learned, terms = learn(record), record.terms
        self._shapes, self._steps = learned.shapes, len(record.steps)
        self._mean, self._spread = record.posterior(
            learned.model, as_columns(self._shapes, record.means.days, record.columns)
        )
        self._noise, self._tail = learned.model.noise, learned.model.tail
        seen = rows[~terms.silent("level", rows)]
        levels = terms.loads["level"].columns[seen, 0]
        self.lowest, self.highest = float(levels.min()), float(levels.max())
        self._terms = terms.held_at(levels[-1:], int(rows[-1]))

    def at(self, levels: np.ndarray) -> Held:
        terms = self._terms.held_at(levels, 0)
        columns = terms.columns(slice(None))
        rows = np.column_stack(
            [columns, np.ones((len(levels), 1 + self._steps)), as_columns(self._shapes, terms.days, columns)]
        )
        variance = np.einsum("ij,jk,ik->i", rows, self._spread, rows).clip(0) + self._noise**2
        first = columns.shape[1] + 1
        return Held(rows @ self._mean, _COVERS * self._tail * np.sqrt(variance), rows[:, first:] @ self._mean[first:])
