"""The search of a whole record for spikes, steps and ramps."""

import zlib
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from damqc_desktop.detectors.base import Series, Step
from damqc_desktop.detectors.shapes import Shapes, find_shapes
from damqc_desktop.detectors.slow import is_daily, season_of, with_slow_steps
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import robust

# A long record is judged in pieces counted from its start. Each piece has its own model, and new
# readings cannot change the verdict on the pieces before them.
PIECE = 4096
_CONTEXT = 256
_CANCELLED_WITHIN = 48  # readings


def pieces(count: int, context: int) -> list[tuple[slice, slice]]:
    """(own rows, rows with context) of each piece. A short remainder joins the last piece."""
    starts = list(range(0, max(count - PIECE // 4, 1), PIECE))
    return [
        (slice(start, stop), slice(max(start - context, 0), min(stop + context, count)))
        for start, stop in zip(starts, [*starts[1:], count], strict=True)
    ]


def _judge_piece(part: Series, own: slice, first: int, sensitivity: float) -> dict[str, Any]:
    shapes = find_shapes(part, sensitivity)
    inner = slice(own.start - first, own.stop - first)
    flagged = np.flatnonzero(shapes.scores[inner])
    steps = [replace(step, start=step.start + first, end=step.end + first) for step in shapes.steps]
    return {
        "flagged": (flagged + own.start).tolist(),
        "flags": shapes.flags[inner][flagged].tolist(),
        "scores": shapes.scores[inner][flagged].tolist(),
        "moving": (np.flatnonzero(shapes.moving[inner]) + own.start).tolist(),
        "steps": [astuple(step) for step in steps if own.start <= step.start < own.stop],
    }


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


def survey(series: Series, sensitivity: float, job: Job, memo: dict[str, Any]) -> Shapes:
    """`memo` holds an earlier survey's pieces by digest, and is left holding this one's."""
    shapes = Shapes.none(len(series))
    unseasoned = replace(series, values=series.values - season_of(series))
    if len(series) < 2 * PIECE and np.diff(series.days).max() > 3:  # across days, the season blurs a step
        series = unseasoned
    earlier = dict(memo)
    memo.clear()
    for own, wide in pieces(len(series), _CONTEXT):
        job.step(own.start / len(series), "Looking for spikes and steps")
        part = series.part(wide)
        digest = f"{own.start}:{own.stop}:{zlib.crc32(part.values.data):x}:{zlib.crc32(part.days.data):x}"
        if digest not in earlier:
            part = replace(part, resolution=series.stated_resolution or robust.resolution(part.values))
            earlier[digest] = _judge_piece(part, own, wide.start, sensitivity)
        piece = memo[digest] = earlier[digest]
        shapes.flags[piece["flagged"]] = piece["flags"]
        shapes.scores[piece["flagged"]] = piece["scores"]
        shapes.moving[piece["moving"]] = True
        shapes.steps += [Step(*step) for step in piece["steps"]]
    sudden = [step for step in shapes.steps if not is_daily(series, step)]
    shapes.steps = with_slow_steps(unseasoned, shapes.flags == Flag.GOOD, sudden, sensitivity, job)
    return shapes
