"""The smallest spike and step that a sensor would show, found by planting them in a copy of its record."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.analysis.pipeline import analyse_with
from damqc_desktop.model import words
from damqc_desktop.model.events import MOVEMENT_KINDS
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.numerics import robust

_PROBED_READINGS = 8192


_PLACES = 10


def _smallest_found(
    sensor: Sensor, chosen: Mapping[str, Any], places: np.ndarray, as_step: bool, job: Job
) -> float | None:
    def found(size: float) -> bool:
        job.check()
        planted = np.zeros(len(sensor))
        planted[places] = size * (-1.0) ** np.arange(len(places))
        values = sensor.values + (np.cumsum(planted) if as_step else planted)
        result = analyse_with(replace(sensor, values=values, raw=values), chosen, job.quiet())
        if not as_step:
            return bool(is_flagged(result.flags[places]).mean() >= 0.9)
        spans = [(event.start, event.end) for event in result.events if event.kind in MOVEMENT_KINDS]
        edges = sensor.times.searchsorted(np.array(spans, sensor.times.dtype).reshape(-1, 2))
        return bool(
            np.mean([((edges[:, 0] - 12 <= place) & (place <= edges[:, 1] + 12)).any() for place in places]) >= 0.9
        )

    low = max(float(np.quantile(np.abs(np.diff(sensor.values)), 0.8)), robust.resolution(sensor.values)) / 4
    high = 512 * low
    if not found(high):
        return None
    for _ in range(7):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if found(middle) else (middle, high)
    return high


def probe(sensor: Sensor, chosen: Mapping[str, Any], job: Job) -> tuple[float | None, float | None, str]:
    """The smallest spike and step found nine times in ten in a copy of the record, and a sentence on them."""
    chosen = {**chosen, "load_model": "none"}
    result = analyse_with(sensor, chosen, job.quiet())
    rows = np.flatnonzero(result.flags == Flag.GOOD)[-_PROBED_READINGS:]
    if len(rows) < 60 or result.note:
        return None, None, result.note or "The record is too short to try faults on."
    copy = Sensor(sensor.name, sensor.times[rows], sensor.values[rows], sensor.unit)
    places = np.linspace(0, len(rows), min(_PLACES, len(rows) // 55) + 2).astype(int)[1:-1]
    sizes = []
    for as_step in (False, True):
        job.step(as_step / 2, "Planting steps" if as_step else "Planting spikes")
        sizes.append(_smallest_found(copy, chosen, places, as_step, job))
    spike, step = (
        f"a {name} of {words.amount(size, sensor.unit, 2)}" if size else f"no {name} that was tried"
        for name, size in zip(("spike", "step"), sizes, strict=True)
    )
    sentence = f"With these settings, {sensor.name} would show {spike} and {step}, at least nine times in ten."
    return (
        sizes[0],
        sizes[1],
        f"{sentence} They were planted at {words.count(len(places), 'place')} in a copy of its last "
        f"{len(rows):,} good readings.",
    )
