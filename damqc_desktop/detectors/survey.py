"""The search of a whole record for spikes, steps and ramps."""

import zlib
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from damqc_desktop.detectors.base import Series, Step
from damqc_desktop.detectors.shapes import Shapes, find_shapes
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import robust

# A long record is judged in pieces counted from its start. Each piece has its own model, and new
# readings cannot change the verdict on the pieces before them.
PIECE = 4096
_CONTEXT = 256
_AVERAGING_DAYS = (1 / 1440, 1 / 144, 1 / 24, 1 / 4, 1.0, 7.0, 28.0)
_LEAST_MEANS = 24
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


def levels(steps: list[Step], count: int) -> np.ndarray:
    """The sum, at each reading, of the sudden steps so far."""
    jumps = np.zeros(count)
    for step in steps:
        if step.lasting and not step.gradual:
            jumps[step.start : step.end + 1] += step.size / (step.end + 1 - step.start)
    return np.cumsum(jumps)


def _placed(values: np.ndarray, rows: np.ndarray, step: Step) -> Step:
    """Says where among these rows a step between means happened, and whether all at once."""
    count = len(values)
    centred = values - values.mean()
    before = np.arange(1, count)
    jump_fit = np.cumsum(centred)[:-1] ** 2 * count / (before * (count - before))
    at = int(jump_fit.argmax()) + 1
    reach = max(2, count // 16)
    sudden = values[at : at + reach].mean() - values[max(0, at - reach) : at].mean()
    if sudden / step.size > 0.7:
        return replace(step, start=int(rows[at]), end=int(rows[at]))
    return replace(step, gradual=True)


def _slow_steps(series: Series, shapes: Shapes, sensitivity: float, job: Job) -> list[Step]:
    """The same search on means over longer and longer spans finds ramps, and steps under the noise."""
    rows = np.flatnonzero(shapes.flags == Flag.GOOD)
    days = series.days[rows]
    usual = float(np.median(robust.thinned(np.diff(days)))) if len(rows) > _LEAST_MEANS else np.inf
    found = list(shapes.steps)
    values = (series.values - levels(found, len(series)))[rows]
    for span in (span for span in _AVERAGING_DAYS if span >= 3.9 * usual):
        job.check()
        starts = robust.group_starts(np.floor(days / span + 1e-6))
        counts = np.diff(starts, append=len(rows))
        # The mean of part of a day holds part of the daily cycle.
        whole = counts >= 0.8 * np.median(counts)
        if whole.sum() < _LEAST_MEANS:
            break
        means = robust.group_means(values, starts)[whole]
        starts, stops = starts[whole], (starts + counts)[whole]
        coarse = find_shapes(Series(days[starts], means, series.resolution / 1.5), sensitivity, averaged=True)
        for first, last in zip(*robust.runs(coarse.scores > 0), strict=True):
            score, newest = float(coarse.scores[first]), last == len(means)
            if first and score * sensitivity > (7 if newest else 10):
                offsets = means[first:last] - means[first - 1]
                size = float(offsets[np.abs(offsets).argmax()])
                coarse.steps.append(Step(first, min(last, len(means) - 1), size, score, lasting=bool(newest)))
        for step in coarse.steps:
            window = slice(starts[step.start - 1], stops[step.end])
            first, last = int(rows[window.start]), int(rows[window.stop - 1])
            if any(
                known.start <= last and known.end >= first and abs(known.size) > 0.3 * abs(step.size) for known in found
            ):
                continue
            step = replace(step, start=int(rows[starts[step.start]]), end=last, gradual=not step.lasting)
            found.append(_placed(values[window], rows[window], step) if step.lasting else step)
    return sorted(found, key=lambda step: step.start)


def _is_daily(series: Series, step: Step) -> bool:
    """Whether much the same happens at this hour on other days, as when the sun reaches a gauge."""
    start, end = series.days[step.start - 1], series.days[step.end]
    if end - start > 0.5 or series.days[step.start] - start > 0.13:
        return False
    width, repeats = step.end - step.start + 1, 0
    for day in (*range(-7, 0), *range(1, 8)):
        values = series.values[slice(*series.days.searchsorted([start + day - 0.07, end + day + 0.07]))] / step.size
        if len(values) > width:
            repeats += max((values[lag:] - values[:-lag]).max() for lag in {width // 2 + 1, width}) > 0.6
    return repeats >= 4


def pair_off(steps: list[Step]) -> list[Step]:
    """A step that another soon undoes is one excursion to review, not two events."""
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
        else:
            paired.append(step)
    return paired


def survey(series: Series, sensitivity: float, job: Job, memo: dict[str, Any]) -> Shapes:
    """`memo` holds an earlier survey's pieces by digest, and is left holding this one's."""
    shapes = Shapes.none(len(series))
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
    shapes.steps = [step for step in shapes.steps if not _is_daily(series, step)]
    shapes.steps = [step for step in _slow_steps(series, shapes, sensitivity, job) if not _is_daily(series, step)]
    return shapes
