"""The plots that the engineer has set up. They are drawn afresh from the readings each time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from damqc_desktop.figures.against_pool import ABOUT_THE_FIT, against_pool
from damqc_desktop.figures.series import gaps_in, limit_traces
from damqc_desktop.model import units
from damqc_desktop.model.figures import SERIES_COLOURS, Figure, Panel, RightAxis, Trace, axis_label
from damqc_desktop.model.site import AGAINST_POOL, SavedPlot
from damqc_desktop.model.times import DAY, LAST_TIME, YEAR_DAYS, to_seconds
from damqc_desktop.numerics.axes import padded
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.layout import is_an_elevation, load_of
from damqc_desktop.project.snapshot import Project

_COLOURS = (*SERIES_COLOURS[1:5], "#7b3294", *SERIES_COLOURS[6:], "ink")  # blue is the pool's
_MOST_WITH_LIMITS = 3  # sensors; more lines than theirs could not be told apart


def _range(panel: Panel) -> tuple[float, float]:
    values = np.concatenate([trace.y for trace in panel.traces])
    return padded(np.nanmin(values), np.nanmax(values), 0) if np.isfinite(values).any() else (0, 1)


def on_two_axes(left: Panel, right: Panel) -> Panel:
    """The second is drawn over the first one's range, and read off the right axis."""
    (low, high), ends = _range(left), _range(right)
    first, last = ends[::-1] if left.downwards != right.downwards else ends
    scale = (last - first) / (high - low)
    shift = first - scale * low
    moved = [
        replace(each, y=(each.y - shift) / scale, on_the_right=True, label=each.label and f"{each.label} (right)")
        for each in right.traces
    ]
    return replace(left, traces=[*moved, *left.traces], right=RightAxis(right.y_label, scale, shift), weight=2)


def against_time(project: Project, histories: Sequence[History], downwards: bool = False) -> list[Panel]:
    """Water levels share one axis of true elevation with the pool. Others have a plot for each quantity."""
    panels: dict[str, Panel] = {}
    levels = [each.info for each in histories if is_an_elevation(project, each.info.id)]
    drawn = [each for each in histories if not each.info.role]
    for history in histories:
        info, x, scale, label = history.info, to_seconds(history.sensor.times), 1.0, history.sensor.label
        if info in levels:
            scale, label = units.factor(info.unit, levels[-1].unit) or 1.0, axis_label("Elevation", levels[-1].unit)
        elif label.startswith(info.name) and len(drawn) > 1:  # its kind is not known, so its unit is all that it shares
            label = info.unit or "Value"
        panel = panels.setdefault(label, Panel(label, [], downwards=downwards and not info.role))
        at = drawn.index(history) if history in drawn else 0
        style = "load" if info.role == "level" else "denoised" if info.role else _COLOURS[at % len(_COLOURS)]
        shape = "dashes" if at >= len(_COLOURS) else "line"
        panel.traces.append(
            Trace(info.short_name, x, scale * history.accepted, style, shape, breaks=gaps_in(x, history.accepted))
        )
        if len(drawn) <= _MOST_WITH_LIMITS and (limits := project.limits(info.id)):
            panel.traces += [
                replace(each, y=scale * each.y, label=each.label and f"{info.short_name} {each.label.lower()}")
                for each in limit_traces(history.sensor.times, limits)
            ]
    return list(panels.values())


def saved_figure(project: Project, plot: SavedPlot, until: np.datetime64 = LAST_TIME) -> Figure:
    keys = [key for key in plot.sensors if key in project.sensors]
    if not keys:
        return Figure([], "The sensors of this plot have been removed.")
    pool = load_of(project, project.sensors[keys[0]].site, "level")
    histories = [read_history(project, key).until(until) for key in keys]
    first = min(each.sensor.times[0] for each in histories)
    if plot.years:
        newest = max(each.sensor.times[-1] for each in histories)
        first = max(first, newest - np.timedelta64(int(plot.years * YEAR_DAYS * DAY), "us"))
    histories = [each.since(first) for each in histories if each.sensor.times[-1] >= first]
    lacking = "Some of its sensors have been removed. " * (len(keys) < len(plot.sensors))
    if plot.against == AGAINST_POOL:
        if not pool:
            return Figure([], "This plot needs the reservoir level. Name it under Project ▸ Loads.")
        level = read_history(project, pool)
        sound = replace(level.sensor, values=level.accepted)
        panels = [
            replace(
                against_pool(each, sound, project.limits(each.info.id)), title=each.info.name, downwards=plot.downwards
            )
            for each in histories
        ]
        return Figure(panels, lacking + ABOUT_THE_FIT)
    histories += (
        [read_history(project, pool).until(until).since(first)] if pool and plot.with_pool and pool not in keys else []
    )
    panels = against_time(project, histories, plot.downwards)
    return Figure([on_two_axes(*panels[:2]), *panels[2:]] if len(panels) > 1 else panels, lacking)
