"""A sensor's readings against the reservoir level, with the last twelve months picked out."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.baseline.constants import BRIDGED_DAYS
from damqc_desktop.analysis.limits import level_at
from damqc_desktop.model.figures import Panel, Trace, axis_label
from damqc_desktop.model.records import Limit
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import YEAR_DAYS, show_date, to_days
from damqc_desktop.numerics import alignment, robust
from damqc_desktop.project.history import History

ABOUT_THE_FIT = "The curve is a parabola fitted to the earlier readings, and its band holds 99 in 100 of them."
_FEWEST = 8  # levels, for a fit


def _fit(level: np.ndarray, values: np.ndarray) -> list[Trace]:
    if len(np.unique(level)) < _FEWEST:
        return []
    curve, x = np.polynomial.Polynomial.fit(level, values, 2), np.linspace(level.min(), level.max(), 60)
    band = robust.quantile(np.abs(values - curve(level)), 0.99)
    return [
        Trace("", x, curve(x) - band, "expected", "band", curve(x) + band),
        Trace("Fit", x, curve(x), "expected", "path"),
    ]


def against_pool(history: History, pool: Sensor, limits: Sequence[Limit], most: int = 100_000) -> Panel:
    """`pool` has NaN for its bad readings. Of more than about `most` readings, an even sample is taken."""
    days, known = to_days(history.sensor.times), ~np.isnan(pool.values)
    panel = Panel(history.sensor.label, [], x_label=axis_label("Reservoir level", pool.unit))
    if known.sum() < 2:
        return panel
    pool_days = to_days(pool.times[known])
    silent = alignment.is_silent(
        days, alignment.silences(pool_days, BRIDGED_DAYS, max(2 * robust.usual_step(pool_days), 1.0))
    )
    if not len(rows := np.flatnonzero(~np.isnan(history.accepted) & ~silent)):
        return panel
    rows = robust.thinned(rows[::-1], most)[::-1]
    level, values, times = (
        np.interp(days[rows], pool_days, pool.values[known]),
        history.accepted[rows],
        history.sensor.times[rows],
    )
    lately = days[rows] > days[rows[-1]] - YEAR_DAYS
    fit = _fit(level[~lately], values[~lately])
    panel.traces += [
        *fit[:1],
        Trace("Earlier readings", level[~lately], values[~lately], "noise", "points"),
        *fit[1:],
        Trace("Last twelve months", level[lately], values[lately], "denoised", "points"),
        Trace(f"Newest, {show_date(times[-1])}", level[-1:], values[-1:], "movement", "points"),
    ]
    for style in ("warning", "action"):
        for side in ("high", "low"):
            if np.isfinite(limit := level_at(times[-1:], limits, f"{style}_{side}")[0]):
                ends = np.array([level.min(), level.max()])
                panel.traces.append(Trace(f"{style.capitalize()} level", ends, np.full(2, limit), style, "dashes"))
    return panel
