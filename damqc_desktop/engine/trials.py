"""Analyses that are only looked at: a method's evidence, methods side by side, and planted faults."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.behaviour.loads import Loads
from damqc_desktop.detectors.registry import DETECTORS
from damqc_desktop.engine import cracking
from damqc_desktop.engine.analysis import analyse_with
from damqc_desktop.model import words
from damqc_desktop.model.events import MOVEMENT_KINDS
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days, to_seconds
from damqc_desktop.numerics import metrics, robust, schedule

COMPARED = ("auto", "ovmd-kde", "preclassified", "vmd", "emd", "eemd", "wavelet")
_PROBED_READINGS = 8192
_PLACES = 10


def explain(sensor: Sensor, chosen: Mapping[str, Any], method: str, job: Job) -> Figure:
    """How a method decides on this sensor, whichever method the sensor is set to."""
    result = analyse_with(sensor, {**chosen, "method": method, "load_model": "none"}, job)
    return result.evidence or Figure([], result.note)


def compare(sensor: Sensor, chosen: Mapping[str, Any], job: Job, methods: Sequence[str] = COMPARED) -> Figure:
    x, breaks = to_seconds(sensor.times), schedule.gaps(to_days(sensor.times))
    table = [["Method", "Suspect", "Failed", "SNR (dB)", "PCC", "SER", "Time (ms)"]]
    panels, notes = [], []
    for done, method in enumerate(methods):
        label = DETECTORS[method].label
        job.step(done / len(methods), f"Running {label}")
        started = time.perf_counter()
        result = analyse_with(sensor, {**chosen, "method": method, "load_model": "none"}, job.quiet())
        elapsed = f"{1000 * (time.perf_counter() - started):,.0f}"
        sound = result.flags == Flag.GOOD
        sound &= ~np.isnan(result.denoised)
        if not sound.any():
            table.append([label, *["–"] * 5, elapsed])
            notes.append(f"{label}: {result.note}")
            continue
        # About the mean: with a datum of millions, every method would score a perfect 1.
        raw, smooth = (values[sound] - sensor.values[sound].mean() for values in (sensor.values, result.denoised))
        counts = [f"{np.count_nonzero(result.flags == flag):,}" for flag in (Flag.SUSPECT, Flag.FAIL)]
        table.append(
            [
                label,
                *counts,
                f"{metrics.snr(raw, smooth):.1f}",
                f"{metrics.pcc(raw, smooth):.4f}",
                f"{metrics.ser(raw, smooth):.4f}",
                elapsed,
            ]
        )
        traces = [
            Trace("", x, sensor.values, "noise", breaks=breaks),
            Trace("", x, result.denoised, "denoised", breaks=breaks),
        ]
        traces += [
            Trace("", x[result.flags == flag], sensor.values[result.flags == flag], flag.label, "points")
            for flag in (Flag.SUSPECT, Flag.FAIL)
        ]
        panels.append(Panel(sensor.unit, traces, label))
    caption = (
        "SNR, PCC and SER set each curve against the unflagged readings, as the true signal is unknown: "
        "higher means closer, not better."
    )
    return Figure(panels, " ".join([caption, *notes]), table)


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


def warm_up(job: Job) -> None:
    """Loads the kernels, compiling them if this user has not yet, before anyone waits for them."""
    times = np.datetime64("2020-01-01T00") + np.arange(240)
    values = np.random.default_rng(0).normal(size=240) + 20.0 * (np.arange(240) > 120)
    sensor = Sensor("", times, values, kind="crack")
    analyse_with(sensor, {}, job, Loads({"level": sensor}))
    job.check()
    analyse_with(sensor, {"method": "ovmd-kde", "modes": 2, "alpha": 100}, job)
    job.check()
    cracking.rate_cracks([sensor])
