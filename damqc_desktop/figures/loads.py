"""The views of a sensor against its loads."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.movement.against_baseline import BaselinePeriod
from damqc_desktop.figures.against_pool import ABOUT_THE_FIT, against_pool
from damqc_desktop.figures.series import gaps_in, year_over_year
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.messages import say
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import DAY, SECOND, to_seconds
from damqc_desktop.project.history import History

_NO_LOADS = (
    "Mark the reservoir level, air temperature or rain under Project ▸ Loads, to judge this sensor against them."
)


def against_loads(
    history: History, loads: Loads, period: BaselinePeriod | None, limits: Sequence[Limit]
) -> dict[str, Figure]:
    views, unit = {"Year over year": year_over_year(history)}, history.info.unit
    history = history.since(period.baseline.since) if period else history  # the model shown is the newest
    x = to_seconds(history.sensor.times)
    if "level" in loads.sensors:
        views = {
            "Against reservoir level": Figure([against_pool(history, loads.sensors["level"], limits)], ABOUT_THE_FIT)
        } | views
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
        Trace("Expected range", x, expected - model.band, "expected", "band", expected + model.band, breaks),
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
            [
                Panel(history.sensor.label, measured, weight=2),
                Panel(axis_label("Measured less expected", unit), residuals),
            ],
            note,
        ),
        "Components": Figure(components, note, table),
    } | views
