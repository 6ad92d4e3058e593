"""The search of a whole record for spikes and sudden steps."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.analysis.spikes.cycles import is_daily, season_of
from damqc_desktop.analysis.spikes.long_records import PIECE, shapes_in_pieces
from damqc_desktop.analysis.spikes.spike_or_step import SETTLING, Shapes
from damqc_desktop.model.events import Event
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.numerics import robust

_CANCELLED_WITHIN = 48  # readings
_FAST, _GROWN = 3.0, 2.0  # times the usual change between readings; and times the step
STEADY = 1000  # times the usual scatter, from which the figure means nothing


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


def with_their_slopes(steps: list[Step], series: Series) -> list[Step]:
    """A sudden step may be only the steepest part of a slide. Each takes in the fast readings on either side."""
    if not any(step.lasting for step in steps):
        return steps
    values, whole = series.values, list[Step]()
    fast = _FAST * max(robust.quantile(np.abs(robust.thinned(np.diff(values))), 0.8), series.resolution)
    for step in steps:
        if not step.lasting:
            whole.append(step)
            continue
        if whole and step.start <= whole[-1].end and step.size * whole[-1].size > 0:
            continue
        start, end, sign, floor = step.start, step.end, np.sign(step.size), whole[-1].end + 2 if whole else 2
        # Two readings at a time, as a slide can pause for one.
        while start > floor and sign * (values[start - 1] - values[start - 3]) > 2 * fast:
            start -= 1
        while (ahead := min(2, len(values) - 1 - end)) and sign * (values[end + ahead] - values[end]) > fast * ahead:
            end += 1
        size = float(values[end] - values[start - 1])
        grown = replace(step, start=start, end=end, size=size, score=step.score * size / step.size)
        whole.append(grown if (start, end) != (step.start, step.end) and size / step.size > _GROWN else step)
    return whole


def find_steps(series: Series, sensitivity: float, job: Job) -> Shapes:
    # Across days, the season blurs a step.
    if len(series) < 2 * PIECE and np.diff(series.days).max() > 3 and (season := season_of(series)) is not None:
        series = replace(series, values=series.values - season)
    shapes = shapes_in_pieces(series, sensitivity, job)
    shapes.steps = [step for step in shapes.steps if not is_daily(series, step)]
    return shapes


def step_event(days: np.ndarray, times: np.ndarray, step: Step, unit: str) -> Event:
    if step.is_gradual:
        took, going = days[step.end] - days[step.start - 1], step.end == len(days) - 1
        reason = message("step.gradual", size=step.size, unit=unit, days=took, going=going)
        return Event("drift", times[step.start], times[step.end], step.size, step.score, reason, False)
    code = "step.back" if not step.lasting else "step" if step.score < STEADY else "step.steady"
    reason = message(code, size=step.size, unit=unit, days=days[step.end] - days[step.start - 1], score=step.score)
    returned = not step.lasting if step.end <= len(days) - SETTLING or not step.lasting else None
    return Event("shift", times[step.start], times[step.end], step.size, step.score, reason, returned)
