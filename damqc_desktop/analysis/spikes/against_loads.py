"""Which spikes and sudden steps the loads explain."""

import numpy as np

from damqc_desktop.analysis.series import Step
from damqc_desktop.analysis.spikes.spike_or_step import Shapes
from damqc_desktop.model.flags import Flag
from damqc_desktop.numerics import robust

# Of a jump, which the loads must account for. A spike that they explain but do not confirm stays suspect.
_EXPLAINED, _CONFIRMED = 0.6, 0.75


def clear_explained(values: np.ndarray, expected: np.ndarray, shapes: Shapes) -> None:
    """Unflags spikes, and drops steps, that the expected values share."""
    last = len(values) - 1
    for start, stop in zip(*robust.runs(shapes.flags != Flag.GOOD), strict=True):
        beside = [row for row in (start - 1, stop) if 0 <= row <= last]
        seen, foreseen = (series[start:stop].mean() - series[beside].mean() for series in (values, expected))
        if abs(seen - foreseen) < (1 - _CONFIRMED) * abs(seen):
            shapes.flags[start:stop], shapes.scores[start:stop], shapes.moving[start:stop] = Flag.GOOD, 0, True
        elif abs(seen - foreseen) < (1 - _EXPLAINED) * abs(seen):
            shapes.flags[start:stop] = Flag.SUSPECT

    def explained(step: Step) -> bool:
        rows = [step.start - 1, step.end]
        seen, foreseen = (float(np.diff(series[rows])[0]) for series in (values, expected))
        if step.lasting and abs(seen - foreseen) < (1 - _EXPLAINED) * abs(step.size) < abs(foreseen):
            return True
        # The dam may answer a reading or two before or after the model does.
        moved = (expected[step.start : min(step.end + 2, last + 1)] - expected[max(step.start - 2, 0)]) / step.size
        return bool((moved.max() if not step.lasting else moved[-2:].max()) > _EXPLAINED)

    shapes.steps = [step for step in shapes.steps if not explained(step)]
