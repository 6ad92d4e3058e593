"""One crack's record in millimetres, and its three variation measures."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from damqc_desktop.model.cracks import CrackSettings
from damqc_desktop.model.times import to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.lags import lagged

MEASURES = ("Long-term variation", "Instantaneous variation", "Short-term variation")


@dataclass(frozen=True)
class Movement:
    start: int
    end: int
    size: float


@dataclass(eq=False)
class Crack:
    site: str
    name: str
    times: np.ndarray
    readings: np.ndarray  # mm, none missing
    temperature: np.ndarray | None
    resolution: float
    settings: CrackSettings
    movements: list[Movement] = field(default_factory=list)  # lasting, and net of temperature
    unknown_unit: str = ""  # that which kept all its readings out

    @cached_property
    def days(self) -> np.ndarray:
        return to_days(self.times)

    @property
    def change(self) -> np.ndarray:
        return self.readings - self.readings[:1]

    @property
    def width(self) -> np.ndarray:
        return self.readings if self.settings.gauge_reads == "width" else self.change + self.settings.initial_width

    @property
    def width_known(self) -> bool:
        return self.settings.initial_width > 0 or self.settings.gauge_reads == "width"

    def only(self, rows: np.ndarray) -> "Crack":
        temperature = None if self.temperature is None else self.temperature[rows]
        return Crack(
            self.site, self.name, self.times[rows], self.readings[rows], temperature, self.resolution, self.settings
        )

    @cached_property
    def compensated(self) -> np.ndarray:
        """The change, less its quick response to temperature. Fitted on differences, which a step hardly moves."""
        if self.temperature is None or len(self.times) < 30:
            return self.change
        drivers = np.column_stack([self.temperature, lagged(self.days, self.temperature, 0.15)])
        # Over a few readings, the thermal movement stands clear of the gauge's last digit.
        pairs = robust.thinned(np.arange(len(self.times) - 3), 600)
        moved = self.readings[pairs + 3] - self.readings[pairs]
        factors, _ = robust.huber_fit(drivers[pairs + 3] - drivers[pairs], moved, self.resolution + 1e-9)
        return self.change - (drivers - drivers[0]) @ factors

    def measures(self) -> np.ndarray:
        """Columns: change since the first reading, since the last, and since midnight."""
        change = self.change
        step = np.diff(change, prepend=change[:1])
        starts = robust.group_starts(np.floor(self.days)) if len(change) else np.empty(0, int)
        at_midnight = np.repeat((change - step)[starts], np.diff(starts, append=len(change)))
        return np.column_stack([change, step, change - at_midnight])

    def scaled_measures(self) -> np.ndarray:
        measures = self.measures()
        if not len(measures):
            return measures
        low, middle, high = np.quantile(robust.thinned(measures, 2000), [0.25, 0.5, 0.75], axis=0)
        # Most cracks rest on one value, so the interquartile range is often zero.
        spread = high - low if self.settings.published else np.maximum(high - low, max(self.resolution, 0.002))
        return (measures - middle) / np.where(spread > 0, spread, 1)
