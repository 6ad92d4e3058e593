"""The search of a whole record for spikes, steps and ramps."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.movement.long_records import PIECE, shapes_in_pieces
from damqc_desktop.analysis.movement.ramps import is_daily, season_of, with_slow_steps
from damqc_desktop.analysis.movement.spike_or_step import Shapes
from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job

_CANCELLED_WITHIN = 48  # readings


def pair_off(steps: list[Step]) -> list[Step]:
    """A step that another soon undoes is one excursion, and one that runs on into the next is one step."""
    paired: list[Step] = []
    for step in steps:
        last = paired[-1] if paired else None
        if (
            last
            and last.lasting
            and step.lasting
            and step.start - last.end <= _CANCELLED_WITHIN
            and abs(step.size + last.size) < 0.2 * abs(last.size)
        ):
            paired[-1] = replace(last, end=step.end, lasting=False)
        elif last and last.lasting and step.lasting and step.start - last.end <= 3 and step.size * last.size > 0:
            paired[-1] = replace(last, end=max(last.end, step.end), size=last.size + step.size)
        else:
            paired.append(step)
    return paired


def find_steps(series: Series, sensitivity: float, job: Job) -> Shapes:
    season = season_of(series)
    unseasoned = series if season is None else replace(series, values=series.values - season)
    if len(series) < 2 * PIECE and np.diff(series.days).max() > 3:  # across days, the season blurs a step
        series = unseasoned
    shapes = shapes_in_pieces(series, sensitivity, job)
    sudden = [step for step in shapes.steps if not is_daily(series, step)]
    shapes.steps = with_slow_steps(unseasoned, shapes.flags == Flag.GOOD, sudden, sensitivity, job)
    return shapes
