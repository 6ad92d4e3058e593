"""How one method decides on a sensor, and several side by side."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days, to_seconds
from damqc_desktop.numerics import metrics, schedule

COMPARED = ("auto", "ovmd-kde", "preclassified", "vmd", "emd", "eemd", "wavelet")


def explain(sensor: Sensor, chosen: Mapping[str, Any], method: str, job: Job) -> Figure:
    """How a method decides on this sensor, whichever method the sensor is set to."""
    result = analyse_with(sensor, {**chosen, "method": method}, job, Context(can_move=False))
    return result.evidence or Figure([], result.note)


def compare(sensor: Sensor, chosen: Mapping[str, Any], job: Job, methods: Sequence[str] = COMPARED) -> Figure:
    x, breaks = to_seconds(sensor.times), schedule.gaps(to_days(sensor.times))
    table = [["Method", "Suspect", "Failed", "SNR (dB)", "PCC", "SER", "Time (ms)"]]
    panels, notes = [], []
    for done, method in enumerate(methods):
        label = DETECTORS[method].label
        job.step(done / len(methods), f"Running {label}")
        started = time.perf_counter()
        result = analyse_with(sensor, {**chosen, "method": method}, job.quiet(), Context(can_move=False))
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
