"""The daily and annual cycles, as far as they could pass for steps."""

import numpy as np

from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned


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


def outlasts_the_day(series: Series, step: Step) -> bool:
    """Whether a whole day after it stands off from a whole day before. A morning's warming does not."""
    start, end = series.days[step.start - 1], series.days[step.end]
    if robust.usual_step(series.days) >= 0.5:
        return True
    if start - 1 < series.days[0] or end + 1 > series.days[-1]:
        return False
    before, after = (
        series.values[slice(*series.days.searchsorted(each))]
        for each in ([start - 1 + 1e-6, start + 1e-6], [end, end + 1])
    )
    return bool((after.mean() - before.mean()) / step.size > 0.5)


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
