"""How far each survey point has moved on the plan and in height, in millimetres."""

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.project.daily import Daily, OnADay
from damqc_desktop.project.frame import NOWHERE, bearing_direction
from damqc_desktop.project.layout import Layout


class Displacements:
    """Since each point's baseline, or its first reading."""

    def __init__(self, layout: Layout, daily: Daily) -> None:
        project, self._count = layout.project, len(layout.items)
        turn = layout.frame.turn or (None if layout.bearing is None else bearing_direction(layout.bearing))
        rows, self.largest = [], 0.0
        for at, placed in enumerate(layout.items):
            parts = {key: part for part, key in placed.entry.components.items()} if placed.entry else {}
            for key in placed.results if parts else ():
                body, values = project.latest("conversions", key) or {}, daily.series[key].values
                along = bearing_direction(body.get("bearing") or 0)
                ways = {"east": 1, "north": 1j, "along": along, "across": -1j * along}
                part = body.get("slot") or parts.get(key)
                if len(values) and (part in ("height", "up") or (part in ways and turn)):
                    zero, scale = 0 if body else values[0], units.factor(project.sensors[key].unit, "mm") or 1.0
                    way = scale * ways[part] / turn if part in ways and turn else 0j
                    rows.append((at, daily.place[key], zero, way, scale * (not way)))
                    self.largest = max(self.largest, float(np.nanmax(np.abs(values - zero))) * abs(way))
        table = np.array(rows, complex).reshape(-1, 5).T
        self._owners, self._sensors = table[:2].real.astype(int)
        self._zeros, self._ways, self._ups = table[2].real, table[3], table[4].real

    def on(self, read: OnADay) -> tuple[np.ndarray, np.ndarray]:
        """For each instrument, its movement on the plan and its rise; NaN where it has none."""
        moved, level = read.values[self._sensors] - self._zeros, self._ways != 0
        plan, rise = np.full(self._count, NOWHERE), np.full(self._count, np.nan)
        plan[self._owners[level]] = 0
        np.add.at(plan, self._owners[level], (moved * self._ways)[level])
        rise[self._owners[~level]] = (moved * self._ups)[~level]
        return plan, rise
