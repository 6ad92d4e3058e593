"""What the engineer enters about a sensor: limits, re-zeroes and calibrations. Dates are ISO text."""

from dataclasses import dataclass

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import parse_time


@dataclass(frozen=True)
class Limit:
    """Holds from `since` until the sensor's next limit. Rates are in the sensor's unit a day, either way."""

    since: str = ""
    action_low: float | None = None
    warning_low: float | None = None
    warning_high: float | None = None
    action_high: float | None = None
    warning_rate: float | None = None
    action_rate: float | None = None

    def __post_init__(self) -> None:
        if self.since:
            parse_time(self.since)
        levels = [self.action_low, self.warning_low, self.warning_high, self.action_high]
        rates = [0, self.warning_rate, self.action_rate]
        for given, order in (
            (levels, "action low, warning low, warning high, action high"),
            (rates, "0, warning rate, action rate"),
        ):
            numbers = [number for number in given if number is not None]
            if numbers != sorted(numbers):
                raise DamQCError(f"Limits must rise in this order: {order}.")


@dataclass(frozen=True)
class Rezero:
    """Added to every reading from `since` on."""

    since: str
    offset: float
    comment: str = ""


@dataclass(frozen=True)
class Calibration:
    """Turns vibrating-wire readings into engineering units, from `since` until the next calibration."""

    since: str = setting("", "From", "The date from which this holds. Empty means from the start.")
    reads: str = setting("digits", "The source reads", "Digits are Hz² / 1000.", choices=("digits", "hertz"))
    form: str = setting(
        "linear", "Formula", "Linear: G (R − R₀). Polynomial: A R² + B R + C.", choices=("linear", "polynomial")
    )
    gauge_factor: float = setting(
        1.0, "Gauge factor G", "Makers differ in sign. If the sheet has G (R₀ − R), enter −G.", unit="per digit"
    )
    zero_reading: float = setting(
        0.0, "Field zero R₀", "The field zero. With the polynomial it also fixes C.", unit="digits"
    )
    a: float = setting(0.0, "A (× R²)", "The polynomial's square term.")
    b: float = setting(0.0, "B (× R)", "The polynomial's linear term.")
    thermometer: str = setting("", "Thermometer", "The sensor that gives T, for + K (T − T₀).")
    thermal_factor: float = setting(0.0, "Thermal factor K", "The thermal factor.", unit="per degree")
    zero_temperature: float = setting(0.0, "Thermometer's zero T₀", "The temperature at the field zero.")
    barometer: str = setting("", "Barometer", "For an unvented piezometer: the sensor that gives S, for − (S − S₀).")
    zero_pressure: float = setting(
        0.0, "Barometer's zero S₀", "The barometer at the field zero, in the derived sensor's unit."
    )
