"""The search for shapes over a record of any length. Each piece has its own model, since a sensor's noise
changes over the years."""

from dataclasses import replace

from damqc_desktop.analysis.series import Series
from damqc_desktop.analysis.spikes.spike_or_step import Shapes, find_shapes
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import robust

PIECE = 4096
_CONTEXT = 256


def shapes_in_pieces(series: Series, sensitivity: float, job: Job) -> Shapes:
    shapes = Shapes.none(len(series))
    for own in robust.pieces(len(series), PIECE):
        job.step(own.start / len(series), "Looking for spikes and steps")
        first = max(own.start - _CONTEXT, 0)
        part = series.part(slice(first, own.stop + _CONTEXT))
        part = replace(part, resolution=series.stated_resolution or robust.resolution(part.values))
        found, inner = find_shapes(part, sensitivity), slice(own.start - first, own.stop - first)
        shapes.flags[own], shapes.scores[own] = found.flags[inner], found.scores[inner]
        shapes.moving[own] = found.moving[inner]
        steps = (replace(step, start=int(step.start) + first, end=int(step.end) + first) for step in found.steps)
        shapes.steps += [step for step in steps if own.start <= step.start < own.stop]
    return shapes
