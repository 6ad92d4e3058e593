"""A site's plan on any day."""

import numpy as np

from damqc_desktop.model import instruments
from damqc_desktop.model.site_figures import Picture, PlanBase
from damqc_desktop.numerics import polyline
from damqc_desktop.project.displacements import Displacements
from damqc_desktop.project.layout import Layout, Placed
from damqc_desktop.review.site_readings import SiteReadings

_BY_TYPE = {
    instruments.STANDPIPE: "Standpipe",
    **dict.fromkeys(instruments.PROFILED, "Inclinometer"),
    **dict.fromkeys(instruments.POSITIONED, "Survey point"),
    instruments.EXTENSOMETER: "Extensometer",
    "pendulum": "Pendulum",
}
_BY_KIND = {"piezometer": "Piezometer", "seepage": "Weir", "crack": "Crack gauge"}
_BEYOND = 12.0  # metres by which a section's line passes its outermost instruments


def _symbol(layout: Layout, placed: Placed) -> str:
    known = instruments.TYPES.get(placed.instrument.type)
    kind = known.kind if known else layout.project.sensors[placed.results[0]].kind
    return _BY_TYPE.get(placed.instrument.type) or _BY_KIND.get(kind, "Other instrument")


def _drawing(layout: Layout, picture: Picture | None) -> tuple[Picture, complex, complex] | None:
    """None too where its two points are on the grid and the plan is in chainages, or the other way round."""
    if not (picture and layout.drawing):
        return None
    first, second = map(layout.frame.at, layout.drawing.places)
    pixels = [complex(x, -y) for x, y in layout.drawing.pixels]
    step = (second - first) / (pixels[1] - pixels[0])
    return (picture, first - step * pixels[0], step) if abs(step) > 0 else None


def _axis(layout: Layout) -> tuple[np.ndarray | None, float]:
    """Long enough for every instrument and section, with the chainage at which it starts."""
    frame = layout.frame
    if frame.line is None:
        return None, 0.0
    corners = frame.start + polyline.distances(frame.line)
    known = np.array([*layout.chainages[~np.isnan(layout.chainages)], *(each.chainage for each in layout.sections)])
    low, high = (known.min(), known.max()) if len(known) else (0.0, 300.0)
    margin = max((high - low) / 6, 30.0)
    low, high = low - margin if low < 0 else max(low - margin, -margin / 4), high + margin
    low, high = (min(low, corners[0]), max(high, corners[-1])) if frame.axis else (low, high)
    return frame.from_stations(np.unique([low, *corners[1:-1], high]), 0.0), float(low)


def plan_base(readings: SiteReadings, moves: Displacements) -> PlanBase:
    layout, frame, cuts = readings.layout, readings.layout.frame, []
    for section in layout.sections if frame.line is not None else ():
        offsets = [0.0, *layout.offsets[layout.on(section)]]
        ends = np.array([min(offsets) - _BEYOND, max(offsets) + _BEYOND])
        upstream, downstream = frame.from_stations(np.full(2, section.chainage), ends)
        cuts.append((section, upstream, downstream))
    return PlanBase(
        [each.name for each in layout.items],
        [_symbol(layout, each) for each in layout.items],
        layout.xy,
        *_axis(layout),
        frame.side,
        None if frame.turn is None else 1j / frame.turn,
        cuts,
        bool(layout.pool),
        _drawing(layout, readings.picture),
        moves.largest,
    )
