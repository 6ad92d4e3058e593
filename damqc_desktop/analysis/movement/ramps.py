"""Movement too slow or too small to show between two readings, found in means over longer and longer spans."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.movement.long_records import shapes_in_pieces
from damqc_desktop.analysis.series import Series, Step, levelled
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned
from damqc_desktop.numerics.ramps import beyond_precedent

_AVERAGING_DAYS = (1 / 1440, 1 / 144, 1 / 24, 1 / 4, 1.0, 7.0, 28.0)
_LEAST_MEANS = 16
_MOST_FOR_RAMPS = 20_000
_EXCURSION_SCATTERS, _NEWEST_SCATTERS = 10, 7


def is_daily(series: Series, step: Step) -> bool:
    """Whether much the same happens at this hour on other days, as when the sun reaches a gauge."""
    start, end = series.days[step.start - 1], series.days[step.end]
    if end - start > 0.5 or series.days[step.start] - start > 0.13:
        return False
    lag, repeats = step.end - step.start + 3, 0
    if abs(step.size) < 6 * robust.robust_sd(np.diff(series.values[max(step.start - 100, 0) : step.start + 100])):
        return False  # noise alone would repeat it
    # The hours that follow, against the same hours a day earlier.
    until = min(end + 1, series.days[-1] + 1e-6)
    before, after = (series.values[slice(*series.days.searchsorted([end - ago, until - ago]))] for ago in (1, 0))
    if len(before) > 0.8 * len(after) and (after.mean() - before.mean()) / step.size > 0.6:
        return False
    for day in (*range(-7, 0), *range(1, 8)):
        values = series.values[slice(*series.days.searchsorted([start + day - 0.07, end + day + 0.07]))] / step.size
        if len(values) > 1:
            reach = min(lag, len(values) - 1)
            repeats += (values[reach:] - values[:-reach]).max() > 0.6
    return repeats >= 4


def _season_sizes(days: np.ndarray, values: np.ndarray) -> list[float]:
    """Fitted on changes, which steps hardly move. Empty unless the season is most of what changes from week to week."""
    weeks = binned(days, values, 7)
    if len(weeks.days) < 23:
        return []
    changes = np.diff(weeks.means)
    design = np.diff(np.column_stack([weeks.days, robust.harmonics(weeks.days, YEAR_DAYS, 2)]), axis=0)
    sizes, _ = robust.huber_fit(design, changes, 1e-9 * np.abs(changes).max() + 1e-300)
    left = np.quantile(np.abs(changes - design[:, 1:] @ sizes[1:]), 0.7)
    return [] if left > 0.6 * np.quantile(np.abs(changes), 0.7) else sizes[1:].tolist()


def season_of(series: Series) -> np.ndarray | None:
    """The annual cycle at each reading, if there is one."""
    days, span = series.days, series.days[-1] - series.days[0]
    if span < 1.9 * YEAR_DAYS:
        return None
    sizes = _season_sizes(days, series.values)
    return robust.annual_cycle(days, sizes) if sizes else None


def _jumps(series: Series, sensitivity: float, job: Job) -> list[Step]:
    """The search for shapes, on means. What it takes for a spike there lasted too long to be one."""
    means = series.values
    shapes = shapes_in_pieces(series, sensitivity, job.quiet(), averaged=True)
    for first, last in zip(*robust.runs(shapes.scores > 0), strict=True):
        score, newest = float(shapes.scores[first]), bool(last == len(means))
        if first and score * sensitivity > (_NEWEST_SCATTERS if newest else _EXCURSION_SCATTERS):
            offsets = means[first:last] - means[first - 1]
            size = float(offsets[np.abs(offsets).argmax()])
            shapes.steps.append(Step(first, min(last, len(means) - 1), size, score, lasting=newest))
    return shapes.steps


def _ramps(series: Series, sensitivity: float) -> list[Step]:
    means, found = series.values, list[Step]()
    step, least = robust.median(np.diff(series.days)), robust.LEAST_DIGITS * series.resolution + 1e-300
    for lag in (2**power for power in range(1, 6) if 4 * 2**power < len(means)):
        beyond = beyond_precedent(series.days, means, lag, 1.5 * lag * step, least, sensitivity)
        for first, last in zip(*robust.runs(beyond > 1), strict=True):
            at = int(first + beyond[first:last].argmax())
            sign, size, end = np.sign(means[at + lag] - means[at]), abs(means[at + lag] - means[at]), at + lag
            while (ahead := sign * (means[end + 1 : end + 1 + lag] - means[end])).max(initial=0) > 0.2 * size:
                end += 1 + int(ahead.argmax())
            moved = sign * (means[first : end + 1] - means[first])
            start = int(first + np.flatnonzero(moved < 0.1 * size)[-1] + 1) if moved[-1] > 0.5 * size else end
            arrived = int(first + np.argmax(moved >= 0.9 * moved[-1]))
            found.append(Step(start, max(start, arrived), float(sign * moved[-1]), 7 * float(beyond[at])))
    return found


def _placed(values: np.ndarray, rows: np.ndarray, step: Step) -> Step:
    """Says where among these rows a step between means happened, and whether all at once."""
    count = len(values)
    before = np.arange(1, count)
    jump_fit = np.cumsum(values - values.mean())[:-1] ** 2 * count / (before * (count - before))
    at, reach = int(jump_fit.argmax()) + 1, max(2, count // 12)
    sudden = values[at : at + reach].mean() - values[max(0, at - reach) : at].mean()
    if sudden / step.size > 0.7:
        return replace(step, start=int(rows[at]), end=int(rows[at]))
    return replace(step, gradual=True)


def with_slow_steps(series: Series, sound: np.ndarray, sudden: list[Step], sensitivity: float, job: Job) -> list[Step]:
    """The `sudden` steps, and what the `sound` readings show besides."""
    rows, found = np.flatnonzero(sound), list(sudden)
    if len(rows) < _LEAST_MEANS:
        return found
    days, values = robust.picked(series.days, rows), robust.picked(levelled(series.values, sudden), rows)
    usual, resolution = robust.usual_step(days), series.resolution / 1.5
    spans = [0.0] * (len(rows) <= _MOST_FOR_RAMPS) + [span for span in _AVERAGING_DAYS if span >= 3.9 * usual]
    for span in spans:
        job.check()
        starts, counts, _, averages = (
            binned(days, values, span) if span else (np.arange(len(rows)), np.ones(len(rows), int), days, values)
        )
        # Part of a day holds part of the daily cycle.
        whole = np.flatnonzero(counts >= 0.8 * robust.median(robust.thinned(counts)))
        if len(whole) < _LEAST_MEANS:
            break
        starts, stops = starts[whole], (starts + counts)[whole]
        means = Series(days[starts], averages[whole], resolution, stated_resolution=resolution)
        # A long record's fast ramps show as jumps in its means.
        ramps = _ramps(means, sensitivity) if len(means) <= _MOST_FOR_RAMPS else []
        for step in sorted(
            [*(_jumps(means, sensitivity, job) if span else ()), *ramps], key=lambda step: -abs(step.size)
        ):
            window = slice(starts[step.start - 1], stops[step.end])
            first, last = int(rows[window.start]), int(rows[window.stop - 1])
            # Means cannot show that the readings under them have grown noisier.
            noise = max(
                robust.robust_sd(np.diff(values[max(window.start - back, 0) : window.stop + 15])) for back in (15, 0)
            )
            if abs(step.size) * sensitivity < 4.5 * noise / np.sqrt(stops[step.end] - starts[step.end]):
                continue
            if abs(step.size) * sensitivity < 2.3 * robust.local_resolution(values, starts[step.start]):
                continue
            step = replace(step, start=int(rows[starts[step.start]]), end=last, gradual=not step.lasting)
            step = _placed(values[window], rows[window], step) if step.lasting else step
            known = [each for each in found if each.start <= last and each.end >= first]
            if not any(abs(each.size) > 0.3 * abs(step.size) for each in known) and not is_daily(series, step):
                found = [each for each in found if each in sudden or each not in known] + [step]
    return sorted(found, key=lambda step: step.start)
