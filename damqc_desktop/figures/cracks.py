"""The plots of one crack: its width, its temperature and its variation."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.cracks.crack import MEASURES
from damqc_desktop.analysis.cracks.pipeline import Analysed
from damqc_desktop.figures.series import visit_traces
from damqc_desktop.model.cracks import CrackRating, anomaly_rows
from damqc_desktop.model.events import JUMP_RULE
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import TIME, from_ticks, to_seconds
from damqc_desktop.model.visits import Visit
from damqc_desktop.numerics import schedule


def width_panel(analysed: Analysed, rated: CrackRating, sensor: int, visits: Sequence[Visit]) -> Panel:
    result, crack, net = analysed
    x, breaks, width, answer = to_seconds(crack.times), schedule.gaps(crack.days), crack.width, rated.answer
    name = "Width" if answer.width_known else "Opening"

    def points(label: str, times: list[np.datetime64], style: str) -> Trace:
        rows = crack.times.searchsorted(np.array(times, TIME)).clip(max=len(x) - 1)
        return Trace(label, x[rows], width[rows], style, "points")

    traces = [Trace(name, x, width, breaks=breaks)]
    traces += [Trace("", x, width, "raw", "points")] * crack.by_visit
    if (thermal := net.thermal(np.arange(len(x)))).any():
        traces.append(
            Trace(
                f"Net of {answer.net_of or 'the day'}", x, width - thermal + thermal.mean(), "denoised", breaks=breaks
            )
        )
    if answer.width_known or width.max() > answer.allowable:
        traces.append(Trace("Allowable width", x[[0, -1]], np.full(2, answer.allowable), "action", "dashes"))
    alarms = [each.start for each in result.events if each.rule in (JUMP_RULE, "width", "accumulated")]
    jumps = [from_ticks(each.tick) for each in rated.anomalies]
    traces += [points("Anomaly", jumps, "movement"), points("Alarm", alarms, "fail"), *visit_traces(visits, sensor)]
    return Panel(f"{name} (mm)", traces, weight=4)


def crack_plots(
    analysed: Analysed, rated: CrackRating, sensor: int, warmth: Sensor | None, visits: Sequence[Visit]
) -> Figure:
    crack = analysed.crack
    if not len(crack.times):
        return Figure([], "It has no sound reading to draw.")
    panels = [width_panel(analysed, rated, sensor, visits)]
    if warmth is not None:
        panels.append(
            Panel(axis_label("Temp.", warmth.unit), [Trace("", to_seconds(warmth.times), warmth.values, "load")])
        )
    x, breaks = to_seconds(crack.times), schedule.gaps(crack.days)
    measures = zip(MEASURES, crack.measures().T, ("noise", "expected", "warning"), strict=True)
    traces = [Trace(name.split()[0], x, values, style, breaks=breaks) for name, values, style in measures]
    panels.append(Panel("Variation (mm)", traces, weight=2))
    return Figure(panels, "", anomaly_rows(rated))
