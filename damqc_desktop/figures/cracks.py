"""The plots of one crack: its width, its temperature and its variation."""

import numpy as np

from damqc_desktop.analysis.cracks import rules
from damqc_desktop.analysis.cracks.crack import MEASURES, Crack
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.times import from_ticks, show_time, to_seconds
from damqc_desktop.numerics import schedule


def crack_plots(crack: Crack, rated: CrackRating | None) -> Figure:
    x, breaks = to_seconds(crack.times), schedule.gaps(crack.days)
    detections = rated.detections if rated else []
    rows = crack.times.searchsorted(np.array([from_ticks(each[0]) for each in detections], crack.times.dtype)).clip(
        max=len(x) - 1
    )
    broken = rules.over_limit(crack)
    alarms = np.flatnonzero(broken & ~np.append(False, broken[:-1]))
    width = [
        Trace("Width", x, crack.width, breaks=breaks),
        Trace(
            "Allowable width",
            np.append(x[:1], x[-1:]),
            np.full(min(2, 2 * len(x)), crack.settings.allowable_width),
            "action",
            "dashes",
        ),
        Trace("Detection", x[rows], crack.width[rows], "movement", "points"),
        Trace("Ao", x[alarms], crack.width[alarms], "fail", "points"),
    ]
    panels = [Panel("Width (mm)" if rated and rated.width_known else "Opening (mm)", width, weight=3)]
    if crack.temperature is not None:
        panels.append(Panel("Temperature", [Trace("", x, crack.temperature, "load", breaks=breaks)]))
    measures = zip(MEASURES, crack.measures().T, ("denoised", "expected", "warning"), strict=True)
    panels.append(
        Panel(
            "Variation (mm)",
            [Trace(name.split()[0], x, values, style, breaks=breaks) for name, values, style in measures],
            weight=2,
        )
    )
    table = [["Time", "Size (mm)", "Score alone", "With history", "Periodic status", "In the last three runs"]]
    table += [
        [show_time(from_ticks(time)), f"{size:+.3f}", f"{alone:.2f}", f"{overall:.2f}", status, ", ".join(runs)]
        for time, size, alone, overall, status, runs in detections
    ]
    caption = f"{rated.trend}. {rated.advice} {rated.note}".strip() if rated else ""
    return Figure(panels, caption, table)
