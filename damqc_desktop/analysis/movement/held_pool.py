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
    held = terms.held_at(levels, int(rows[-1]))
    columns = held.columns(slice(None))
    design = np.column_stack(
        [columns, np.ones((len(levels), 1 + len(record.steps))), as_columns(learned.shapes, held.days, columns)]
    )
    variance = ((design @ spread) * design).sum(1).clip(0) + learned.model.noise**2
    seen, moved = terms.loads["level"].columns[rows[~terms.silent("level", rows)], 0], slice(columns.shape[1] + 1, None)
    band = _COVERS * learned.model.tail * np.sqrt(variance)
    return PoolResponse(design @ mean, band, design[:, moved] @ mean[moved], float(seen.min()), float(seen.max()))
