"""How one method decides on a sensor, and several side by side."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.flags import Flag, is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days, to_seconds
from damqc_desktop.numerics import metrics, schedule

COMPARED = ("auto", "ovmd-kde", "preclassified", "vmd", "emd", "eemd")


def explain(sensor: Sensor, chosen: Mapping[str, Any], method: str, job: Job) -> Figure:
    """How a method decides on this sensor, whichever method the sensor is set to."""
    result = analyse_with(sensor, {**chosen, "method": method}, job, Context(can_move=False))
    if result.evidence:
        result.evidence.facts["rows"] = np.flatnonzero(~np.isnan(result.denoised))  # the readings that it saw
    return result.evidence or Figure([], result.note)


def _why_nothing(sensor: Sensor, result: Result, elsewhere: np.ndarray) -> str:
    """`elsewhere` is, for each reading, how far off another method has flagged it as being."""
    off = np.nan_to_num(np.abs(sensor.values - result.denoised))
    if result.flags_from is None:
        return "no reading jumps away from its neighbours and back by 5 times the usual scatter"
    largest, limit = (words.amount(each, sensor.unit, 2) for each in (off.max(), result.flags_from))
    if off.max() > 1.05 * result.flags_from:
        return f"what lies over {limit} off its curve is part of a step or a peak, which is never flagged"
    if off.max() > result.flags_from:
        return f"its furthest reading, {largest} off its curve, is just within its threshold"
    worst = int(elsewhere.argmax())
    follows = ", as it bends to follow the readings that others flag" * bool(off[worst] < elsewhere[worst] / 2)
    return f"no reading is over {largest} off its curve{follows}, and it flags from {limit}"


def compare(sensor: Sensor, chosen: Mapping[str, Any], job: Job, methods: Sequence[str] = COMPARED) -> Figure:
    x, breaks = to_seconds(sensor.times), schedule.gaps(to_days(sensor.times))
    table = [["Method", "Suspect", "Failed", "SNR (dB)", "PCC", "SER", "Time (ms)"]]
    panels, notes, quiet, elsewhere = [], [], [], np.zeros(len(sensor))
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
            Trace("Readings", x, sensor.values, "noise", breaks=breaks),
            Trace("Denoised", x, result.denoised, "denoised", breaks=breaks),
        ]
        traces += [
            Trace(name, x[result.flags == flag], sensor.values[result.flags == flag], flag.label, "points")
            for flag, name in ((Flag.SUSPECT, "Suspect"), (Flag.FAIL, "Failed"))
        ]
        panels.append(Panel(sensor.label, traces, label))
        # What the screening has flagged has no curve, and is no method's doing.
        own = np.nan_to_num(np.abs(sensor.values - result.denoised)) * is_flagged(result.flags)
        quiet += [] if own.any() else [(label, result)]
        elsewhere = np.maximum(elsewhere, own)
    notes += [f"{label} flags nothing itself: {_why_nothing(sensor, result, elsewhere)}." for label, result in quiet]
    caption = (
        "SNR, PCC and SER set each curve against the unflagged readings, as the true signal is unknown: "
        "higher means closer, not better."
    )
    return Figure(panels, "\n".join([*notes, caption]), table)
