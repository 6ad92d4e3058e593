"""One crack's record in millimetres, and its three variation measures."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from damqc_desktop.model.kinds import MILLIMETRES
from damqc_desktop.model.settings import CommonSettings, setting
from damqc_desktop.model.times import to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.lags import lagged

MEASURES = ("Long-term variation", "Instantaneous variation", "Short-term variation")


@dataclass(frozen=True)
class CrackSettings(CommonSettings):
    allowable_width: float = setting(
        0.4, "Allowable width", "Wider than this is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    initial_width: float = setting(
        0.0,
        "Initial width",
        "The crack's width at its first reading. At 0, only the change counts.",
        unit="mm",
        bounds=(0, 1e4),
    )
    gauge_reads: str = setting(
        "position",
        "The gauge reads",
        "'position': only its changes mean anything. 'width': the crack's true width. 'adc': converter counts.",
        choices=("position", "width", "adc"),
    )
    major_width: float = setting(
        0.5, "Major width", "From here an alarm is graded major.", unit="mm", bounds=(0.001, 1e4)
    )
    jump: float = setting(
        0.1, "Jump", "A change this large between readings is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    least_movement: float = setting(
        0.04, "Least movement", "A periodic detection needs a lasting movement this large.", unit="mm", bounds=(0, 1e4)
    )
    cycle: str = setting("1 month", "Cycle", "Such as '1 month', '2 weeks' or '10 days'. Set it for the whole project.")
    adc_bits: int = setting(10, "Converter bits", "For a gauge that reads counts.", bounds=(1, 32))
    adc_travel: float = setting(25.0, "Gauge travel", "The length at full count.", unit="mm", bounds=(0.001, 1e4))


def to_millimetres(values: np.ndarray, unit: str, settings: CrackSettings) -> np.ndarray:
    if settings.gauge_reads == "adc":
        return values * settings.adc_travel / (2**settings.adc_bits - 1)
    return values * MILLIMETRES.get(unit.lower(), 1.0)


def allowable_reading(first: float, unit: str, settings: CrackSettings) -> float:
    """What a gauge that began at `first` reads when its crack has the allowable width."""
    millimetres = float(to_millimetres(np.ones(1), unit, settings)[0])
    if settings.gauge_reads == "width":
        return settings.allowable_width / millimetres
    return first + (settings.allowable_width - settings.initial_width) / millimetres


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
