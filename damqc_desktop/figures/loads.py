"""The views of a sensor against its loads."""

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.movement.against_baseline import BaselinePeriod
from damqc_desktop.figures.series import gaps_in, shade, year_over_year
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.messages import say
from damqc_desktop.model.times import DAY, SECOND, show_date, to_days, to_seconds
from damqc_desktop.project.history import History

_NO_LOADS = (
    "Mark the reservoir level, air temperature or rain under Project ▸ Loads, to judge this sensor against them."
)
_SPELLS = 6


def _against_level(history: History, level: np.ndarray, unit: str) -> Figure:
    rows = np.flatnonzero(~np.isnan(history.accepted + level))
    traces = []
    for index, spell in enumerate(part for part in np.array_split(rows, _SPELLS) if len(part)):
        label = " to ".join(show_date(time)[:7] for time in history.sensor.times[spell[[0, -1]]])
        traces.append(Trace(label, level[spell], history.accepted[spell], shade(index / (_SPELLS - 1)), "points"))
    return Figure(
        [Panel(axis_label("Reading", history.info.unit), traces, x_label=axis_label("Reservoir level", unit))]
    )


def against_loads(history: History, loads: Loads, period: BaselinePeriod | None) -> dict[str, Figure]:
    views, unit = {"Year over year": year_over_year(history)}, history.info.unit
    history = history.since(period.baseline.since) if period else history  # the model shown is the newest
    days, x = to_days(history.sensor.times), to_seconds(history.sensor.times)
    if aligned := loads.at(days).get("level"):
        level = np.where(aligned.silent, np.nan, aligned.columns[:, 0])
        views = {"Against reservoir level": _against_level(history, level, loads.sensors["level"].unit)} | views
    model, note = (period.expectation, say(period.note)) if period else (None, "")
    if model is None:
        return {"Measured and expected": Figure([], note or _NO_LOADS)} | views

    expected = model.values
    breaks, beyond = gaps_in(x, history.accepted + expected), model.terms.extrapolated
    until = Trace(
        "End of the baseline",
        np.array([model.terms.end * DAY / SECOND]),
        np.zeros(1),
        "movement",
        "marks",
    )
    measured = [
        Trace("Band", x, expected - model.band, "expected", "band", expected + model.band, breaks),
        Trace("Measured", x, history.accepted, breaks=gaps_in(x, history.accepted)),
        Trace("Expected", x, expected, "expected", breaks=breaks),
        Trace("Loads beyond those seen", x[beyond], expected[beyond], "extrapolated", "points"),
        until,
    ]
    band = np.full(2, model.band)
    residuals = [
        Trace("", x[[0, -1]], -band, "expected", "band", band),
        Trace("", x, history.accepted - expected, breaks=breaks),
        Trace("", until.x, until.y, "movement", "marks"),
    ]
    names = [name for name in ("level", "season", "rain", "time") if name in model.terms.components]
    # Rounded, or a load with no effect would fill its plot with the last digits of the arithmetic.
    digits = 4 - int(np.log10(model.band or 1))
    components = [
        Panel(
            axis_label(f"Effect of {name}", unit),
            [Trace("", x, np.round(values - np.nanmean(values), digits), "denoised", breaks=breaks)],
        )
        for name, values in zip(names, map(model.component, names), strict=True)
    ]
    table = []
    if model.terms.hst:
        table = [
            ["Term", "Coefficient"],
            *([term, words.amount(size, digits=6)] for term, size in model.hst_coefficients().items()),
        ]
        low, high = model.terms.low["level"][0], model.terms.high["level"][0]
        note += (
            f" h runs from 0 at {low:g} to 1 at {high:g}; s is the year's angle, "
            "and t is years since the first reading."
        )
    return {
        "Measured and expected": Figure(
            [Panel(axis_label("Reading", unit), measured, weight=2), Panel(axis_label("Residual", unit), residuals)],
            note,
        ),
        "Components": Figure(components, note, table),
    } | views
