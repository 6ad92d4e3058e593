"""Runs a detector so that it can neither flag a movement nor smooth one away."""

from dataclasses import replace
from typing import Any

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.series import Series, levels
from damqc_desktop.analysis.spikes.spike_or_step import SETTLING, Shapes
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.flags import Flag, worst
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message


def guarded(detector: Detector, series: Series, shapes: Shapes, settings: Any, job: Job) -> Detection:
    taken_out = levels(shapes.steps, len(series))
    series = replace(series, spike_flags=shapes.flags, spike_scores=shapes.scores)
    if taken_out is not None:
        series = replace(series, values=series.values - taken_out, taken_out=taken_out)
    detection = detector.detect(series, settings, job)
    if taken_out is not None:
        detection.denoised = detection.denoised + taken_out
    detection.flags = np.where(shapes.moving & (shapes.flags == Flag.GOOD), np.uint8(Flag.GOOD), detection.flags)
    # Failing a reading drops it from the cleaned record, so the search for steps must agree that it is a spike.
    doubtful = shapes.flags == Flag.GOOD
    doubtful[-SETTLING:] = True
    # A curve can follow its last reading anywhere, and a jump there may be the start of a movement.
    detection.flags[-SETTLING:] = worst(detection.flags[-SETTLING:], shapes.flags[-SETTLING:])
    detection.scores[-SETTLING:] = np.maximum(detection.scores[-SETTLING:], shapes.scores[-SETTLING:])
    detection.flags[doubtful & (detection.flags == Flag.FAIL)] = Flag.SUSPECT
    return detection


def check_evaluable(series: Series, detector: Detector) -> None:
    if len(series) < detector.least_readings:
        raise NotEvaluated(message("why.few", count=len(series), method=detector.label, least=detector.least_readings))
    if series.values.min() == series.values.max():
        raise NotEvaluated(message("why.constant", value=series.values[0], unit=series.unit))
    if series.days[0] == series.days[-1]:
        raise NotEvaluated(message("why.one_time"))
