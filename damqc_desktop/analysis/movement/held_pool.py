"""What a sensor would read with the reservoir held at a level: its model, learned from its whole record."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.sensor_model import Record
from damqc_desktop.analysis.movement.learning import learn
from damqc_desktop.analysis.movement.shapes import as_columns

_COVERS = 2.58  # standard deviations, for 99%


class PoolResponse(NamedTuple):
    """At each of some levels. Any movement so far stays as it stands at the newest reading."""

    expected: np.ndarray
    band: np.ndarray  # half its width
    movement: np.ndarray  # the part of `expected` that is that movement
    lowest: float  # of the levels at which the sensor has been read
    highest: float


def pool_response(record: Record, rows: np.ndarray, levels: np.ndarray) -> PoolResponse:
    """`rows` are the readings that the record was made from."""
    learned, terms = learn(record), record.terms
    mean, spread = record.posterior(learned.model, as_columns(learned.shapes, record.means.days, record.columns))
    seen = terms.loads["level"].columns[rows[~terms.silent("level", rows)], 0]
    held = terms.held_at(np.concatenate([levels, np.quantile(seen, [0.1, 0.9]), seen[-1:]]), int(rows[-1]))
    columns = held.columns(slice(None))
    steps = np.ones((len(columns), 1 + len(record.steps)))
    design = np.column_stack([columns, steps, as_columns(learned.shapes, held.days, columns)])
    (low, high, newest), design, moved = design[-3:], design[:-3], slice(columns.shape[1] + 1, None)
    variance = ((design @ spread) * design).sum(1).clip(0) + learned.model.noise**2
    band, expected = _COVERS * learned.model.tail * np.sqrt(variance), design @ mean
    # Where the usual pools show no effect, one reading at a high pool must not make up a curve.
    if abs((high - low) @ mean) < _COVERS * np.sqrt((high - low) @ spread @ (high - low) + learned.model.noise**2):
        expected, design = np.full(len(levels), newest @ mean), np.tile(newest, (len(levels), 1))
    return PoolResponse(expected, band, design[:, moved] @ mean[moved], float(seen.min()), float(seen.max()))
