"""The smallest spike and step that a sensor would show, found by planting them in a copy of its record."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.model import words
from damqc_desktop.model.events import DEPARTURE_KINDS
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.numerics import robust

_PROBED_READINGS = 8192
_SPIKES = 10
_STEP_DAYS_AGO = (30, 60, 90)  # or in a young record, as many thousandths of it


def _smallest(found: Callable[[float], bool], scatter: float) -> float | None:
    low, high = scatter / 8, 128 * scatter
    if not found(high):
        return None
    for _ in range(6):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if found(middle) else (middle, high)
    return high


def probe(
    sensor: Sensor, chosen: Mapping[str, Any], job: Job, context: Context | None = None
) -> tuple[float | None, float | None, str]:
    """The smallest spike and step that are found, and a sentence on them."""
    context = replace(context or Context(), limits=())

    def analysed(added: np.ndarray | float) -> Result:
        job.check()
        return analyse_with(
            replace(sensor, values=sensor.values + added, raw=sensor.raw + added), chosen, job.quiet(), context
        )

    plain = analysed(0.0)
    rows = np.flatnonzero(plain.flags == Flag.GOOD)[-_PROBED_READINGS:]
    if len(rows) < 60 or plain.note:
        return None, None, plain.note or "The record is too short to try faults on."
    places = rows[np.linspace(0, len(rows), min(_SPIKES, len(rows) // 55) + 2).astype(int)[1:-1]]
    day = min(np.timedelta64(1, "D"), (sensor.times[-1] - sensor.times[0]) / 1000)
    onsets = np.unique(
        np.minimum(sensor.times.searchsorted(sensor.times[-1] - day * np.array(_STEP_DAYS_AGO)), rows[-4])
    )

    def shows_spikes(size: float) -> bool:
        added = np.zeros(len(sensor))
        added[places] = size * (-1.0) ** np.arange(len(places))
        return bool(is_flagged(analysed(added).flags[places]).mean() >= 0.9)

    def moved(result: Result, onset: int) -> float:
        return sum(
            event.size
            for event in result.events
            if event.kind in DEPARTURE_KINDS and event.end >= sensor.times[onset - 1]
        )

    def shows_steps(size: float) -> bool:
        return all(
            moved(analysed(size * (np.arange(len(sensor)) >= at)), at) - moved(plain, at) > size / 2 for at in onsets
        )

    scatter = max(float(np.quantile(np.abs(np.diff(sensor.values[rows])), 0.8)), robust.resolution(sensor.values[rows]))
    job.step(0, "Planting spikes")
    sizes = [_smallest(shows_spikes, scatter)]
    job.step(0.3, "Planting steps")
    sizes.append(_smallest(shows_steps, scatter))
    spike, step = (
        f"a {name} of {words.amount(size, sensor.unit, 2)}" if size else f"no {name} that was tried"
        for name, size in zip(("spike", "step"), sizes, strict=True)
    )
    against = "against its loads" if np.isfinite(plain.band) else "with no loads"
    return (
        sizes[0],
        sizes[1],
        f"With these settings, and {against}, {sensor.name} would show {spike} and {step}. "
        f"In a copy of its record, at least 90% of {words.count(len(places), 'planted spike')} had to be flagged, "
        f"and a step had to be found at each of {words.count(len(onsets), 'date')} near its end.",
    )
