"""The search for shapes over a record of any length. Each piece has its own model, so new readings
cannot change the verdict on the pieces before them."""

from dataclasses import astuple, replace
from functools import partial
from typing import Any

import numpy as np

from damqc_desktop.detectors.base import Series, Step
from damqc_desktop.detectors.shapes import Shapes, find_shapes
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.memo import digest, pieces

PIECE = 4096
_CONTEXT = 256


def _judge(series: Series, own: slice, wide: slice, sensitivity: float, averaged: bool) -> dict[str, Any]:
    part = series.part(wide)
    part = replace(part, resolution=series.stated_resolution or robust.resolution(part.values))
    shapes = find_shapes(part, sensitivity, averaged)
    inner = slice(own.start - wide.start, own.stop - wide.start)
    flagged, moving = np.flatnonzero(shapes.scores[inner]), np.flatnonzero(shapes.moving[inner])
    steps = [replace(step, start=step.start + wide.start, end=step.end + wide.start) for step in shapes.steps]
    if not (len(flagged) or len(moving) or steps):
        return {}
    return {
        "flagged": (flagged + own.start).tolist(),
        "flags": shapes.flags[inner][flagged].tolist(),
        "scores": shapes.scores[inner][flagged].tolist(),
        "moving": (moving + own.start).tolist(),
        "steps": [astuple(step) for step in steps if own.start <= step.start < own.stop],
    }


def shapes_in_pieces(series: Series, sensitivity: float, job: Job, averaged: bool = False) -> Shapes:
    shapes = Shapes.none(len(series))
    basis = "shapes", sensitivity, averaged, series.stated_resolution, series.kind
    for own, wide in pieces(len(series), PIECE, _CONTEXT):
        job.step(own.start / len(series), "Looking for spikes and steps")
        key = digest(basis, own, series.days[wide], series.values[wide])
        if piece := series.memo.recall(key, partial(_judge, series, own, wide, sensitivity, averaged)):
            shapes.flags[piece["flagged"]] = piece["flags"]
            shapes.scores[piece["flagged"]] = piece["scores"]
            shapes.moving[piece["moving"]] = True
            shapes.steps += [Step(*step) for step in piece["steps"]]
    return shapes
