"""Which jumps the loads explain, and which they hide."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.movement.spike_or_step import SETTLING, Shapes
from damqc_desktop.analysis.series import Step
from damqc_desktop.model.flags import Flag
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.schedule import GAP_STEPS

_BESIDE = 8  # readings either side of a step, which give its size
_STEP_BANDS = 2.0
_EXPLAINED = 0.6  # of a jump, which the loads must account for


def clear_explained(values: np.ndarray, expected: np.ndarray, shapes: Shapes) -> None:
    """Unflags spikes, and drops steps, that the expected values share."""
    last = len(values) - 1
    for start, stop in zip(*robust.runs(shapes.flags != Flag.GOOD), strict=True):
        beside = [row for row in (start - 1, stop) if 0 <= row <= last]
        seen, foreseen = (series[start:stop].mean() - series[beside].mean() for series in (values, expected))
        if abs(seen - foreseen) < (1 - _EXPLAINED) * abs(seen):
            shapes.flags[start:stop], shapes.scores[start:stop], shapes.moving[start:stop] = Flag.GOOD, 0, True

    def explained(step: Step) -> bool:
        rows = [step.start - 1, step.end]
        seen, foreseen = (float(np.diff(series[rows])[0]) for series in (values, expected))
        if step.lasting and abs(seen - foreseen) < (1 - _EXPLAINED) * abs(step.size) < abs(foreseen):
            return True
        # The dam may answer a reading or two before or after the model does.
        moved = (expected[step.start : min(step.end + 2, last + 1)] - expected[max(step.start - 2, 0)]) / step.size
        return bool((moved.max() if not step.lasting else moved[-2:].max()) > _EXPLAINED)

    shapes.steps = [step for step in shapes.steps if not explained(step)]


def _either_side(residuals: np.ndarray, start: int, end: int, earliest: int, latest: int) -> float:
    """How much higher the residuals are from `end` on than before `start`; NaN if a side has none."""
    sides = residuals[max(start - _BESIDE, earliest) : start], residuals[end : min(end + _BESIDE, latest)]
    known = [side[~np.isnan(side)] for side in sides]
    return robust.median(known[1]) - robust.median(known[0]) if all(map(len, known)) else np.nan


def sized_by(residuals: np.ndarray, steps: list[Step]) -> list[Step]:
    """The sudden, lasting steps that the residuals can measure, each with its size there."""
    steps = [step for step in steps if step.is_jump]
    ends, starts = [0, *(step.end for step in steps)], [*(step.start for step in steps[1:]), len(residuals)]
    sizes = [
        _either_side(residuals, step.start, step.end, min(earliest, step.start - 1), max(latest, step.end + 1))
        for step, earliest, latest in zip(steps, ends, starts, strict=False)
    ]
    return [replace(step, size=size) for step, size in zip(steps, sizes, strict=True) if not np.isnan(size)]


def add_unexplained(days: np.ndarray, values: np.ndarray, expected: np.ndarray, band: float, shapes: Shapes) -> None:
    """Adds the steps that the loads' own movement hid, as across a gap, and enlarges those that it played down."""
    residuals = robust.blanked(values - expected, shapes.flags != Flag.GOOD)
    rows = np.flatnonzero(~np.isnan(residuals))
    known = robust.picked(residuals, rows)
    moves = np.diff(known)
    for at in np.flatnonzero(np.abs(moves[: 1 - SETTLING]) > _STEP_BANDS * band).tolist():
        row, size = int(rows[at + 1]), _either_side(known, at + 1, at + 1, 0, len(known))
        noise = max(robust.robust_sd(moves[max(at - 15, 0) : at + 16]), band / 4)
        sudden = (
            abs(size) > max(_STEP_BANDS * band, 5 * noise, robust.LEAST_DIGITS * robust.local_resolution(values, row))
            and 0.7 < moves[at] / size < 1.4
        )
        told = any(step.start - _BESIDE <= row <= step.end + _BESIDE and not step.gradual for step in shapes.steps)
        # A jump in a load gauge alone moves the residual too, but not the reading.
        seen = abs(values[row] - values[rows[at]]) > 0.3 * abs(size)
        across_a_gap = days[row] - days[rows[at]] > GAP_STEPS * robust.usual_step(days[max(row - 30, 0) : row + 30])
        if at >= SETTLING and sudden and not told and (seen or across_a_gap):
            shapes.steps = sorted([*shapes.steps, Step(row, row, size, abs(size) / noise)], key=lambda step: step.start)
    measured = {step.start: step for step in sized_by(residuals, shapes.steps)}
    for index, step in enumerate(shapes.steps):
        own = measured.get(step.start) if step.is_jump else None
        if own and (own.size - step.size) * np.sign(step.size) > max(band, 0.15 * abs(step.size)):
            shapes.steps[index] = own
