"""A sensor's velocity and inverse velocity, with the time to which an acceleration extrapolates."""

import numpy as np

from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.times import DAY, SECOND, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned
from damqc_desktop.project.history import History

_MEANS = 60
_FASTEST = 12  # times the highest velocity; slower ones would flatten the plot of the inverse


def velocity_figure(history: History) -> Figure:
    """Of the movement that is speeding up, or else of the whole record. Net of the loads, where they are modelled."""
    speeding = next((event for event in history.result.events if event.kind == "acceleration"), None)
    history, unit = history.since(speeding.start) if speeding else history, history.info.unit
    net = not np.isnan(history.result.expected[-1:]).any()
    days, values = to_days(history.sensor.times), history.accepted - (history.result.expected if net else 0)
    if np.count_nonzero(known := ~np.isnan(values)) < 3 or not np.ptp(days[known]):
        return Figure([], "A velocity needs three readings.")
    # A runaway gathers most of its speed at the very end, so the means grow shorter towards it.
    ago = days[-1] - days + (robust.usual_step(days) or 1e-6)
    means = (
        binned(-np.log(ago), values, np.log(ago[0] / ago[-1]) / _MEANS)
        if speeding
        else binned(days, values, np.ptp(days) / _MEANS)
    )
    when = days[-1] + ago[-1] - np.exp(-means.days) if speeding else means.days
    per, scale = ("an hour", 24) if np.ptp(days) < 2 else ("a day", 1)
    speeds, x = np.diff(means.means) / np.diff(when) / scale, (when[1:] + when[:-1]) / 2 * DAY / SECOND
    onward = speeds * np.sign(speeding.size if speeding else means.means[-1] - means.means[0])
    fast = onward > max(onward.max(initial=0) / _FASTEST**2, 0)
    fast &= onward > np.median(onward[fast]) / _FASTEST**0.5 if fast.any() else fast
    inverse = [Trace("", x[fast], 1 / onward[fast], "denoised", "points")]
    seconds = days * DAY / SECOND
    if speeding and speeding.motion and speeding.motion.failure_time:
        ends = np.array(speeding.motion[4:], float) / SECOND
        seconds, values = np.append(seconds, ends[1]), np.append(values, np.nan)  # so that the axis reaches that far
        inverse.append(Trace("Extrapolated range", ends, np.zeros(2), "action", "points"))
        inverse.append(
            Trace(
                "",
                np.array([x[-1], speeding.motion.failure_time / SECOND]),
                np.array([1 / onward[-1], 0]),
                "action",
                "dashes",
            )
        )
    return Figure(
        [
            Panel(axis_label("Net of the loads", unit) if net else history.sensor.label, [Trace("", seconds, values)]),
            Panel(f"Velocity ({f'{unit} {per}'.strip()})", [Trace("", x, speeds, "denoised")]),
            Panel(f"Inverse velocity ({'hours' if scale > 1 else 'days'}/{unit or 'unit'})", inverse),
        ],
        speeding.reason
        if speeding
        else "No acceleration was found. Where there is one, inverse velocity falls towards zero.",
    )
