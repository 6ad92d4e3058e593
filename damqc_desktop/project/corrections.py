"""Re-zeroes, and sensors derived from vibrating-wire readings. Raw values stay as they were."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.kinds import possible_range
from damqc_desktop.model.observations import Observations
from damqc_desktop.model.records import Calibration, Rezero
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import parse_since, parse_time, to_days
from damqc_desktop.numerics import schedule

# Why a derived sensor has no value where its source has one.
LACKING = (
    "", "source", "thermometer_bad", "thermometer_silent", "barometer_bad", "barometer_silent", "barometer_zero",
    "barometer_unit",
)  # fmt: skip
_BRIDGED_DAYS = 0.25
_WEATHER_KPA, _ATMOSPHERE_KPA = 15.0, 115.0


def rezeroed(times: np.ndarray, values: np.ndarray, rezeroes: Sequence[Rezero]) -> np.ndarray:
    for rezero in rezeroes:
        values = values + rezero.offset * (times >= parse_time(rezero.since))
    return values


def to_digits(hertz: np.ndarray) -> np.ndarray:
    return hertz**2 / 1000


def convert(readings: np.ndarray, calibration: Calibration) -> np.ndarray:
    digits = to_digits(readings) if calibration.reads == "hertz" else readings
    zero = calibration.zero_reading
    if calibration.form == "linear":
        return calibration.gauge_factor * (digits - zero)
    return calibration.a * (digits**2 - zero**2) + calibration.b * (digits - zero)


class Input(NamedTuple):
    """A sensor that a derived one is worked out from."""

    sensor: Sensor
    bad: np.ndarray  # failed or rejected
    rejected: np.ndarray


class Derived(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    lacking: np.ndarray  # why a value is missing: an index into LACKING
    withheld: np.ndarray  # what the source's bad readings would have given; NaN elsewhere
    rejected: np.ndarray  # at the source
    observations: Observations  # the source's


def _alongside(times: np.ndarray, other: Sensor, bad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its value at these times, and where it is silent. NaN beside a bad reading too: neither is bridged."""
    known = np.flatnonzero(~np.isnan(other.values))
    if not len(known):
        return np.full(len(times), np.nan), np.ones(len(times), bool)
    own, values = other.times[known], np.where(bad, np.nan, other.values)[known]
    before, after = own.searchsorted(times, "right") - 1, own.searchsorted(times)
    silent = (before < 0) | (after == len(own))
    before, after, days = before.clip(0), after.clip(max=len(own) - 1), to_days(own)
    apart = np.maximum(days[after] - days[before], 0)
    silent |= np.isin(before, schedule.gaps(days)) & (apart > _BRIDGED_DAYS)
    share = (to_days(times) - days[before]) / np.where(apart > 0, apart, np.inf)
    return np.where(silent, np.nan, values[before] + share * (values[after] - values[before])), silent


def barometer_factor(barometer_unit: str, unit: str) -> float | None:
    """What turns the barometer's readings into the derived sensor's unit; None if that is not known."""
    if not barometer_unit or not unit:
        return 1.0  # `_beyond_the_weather` catches two units that differ unsaid
    return units.factor(barometer_unit, unit, as_head=True)


def _beyond_the_weather(changes: np.ndarray, zero: float, unit: str) -> np.ndarray:
    """With no zero, the whole atmosphere is taken off."""
    return np.abs(changes) * (units.factor(unit, "kPa", as_head=True) or 0) > (
        _WEATHER_KPA if zero else _ATMOSPHERE_KPA
    )


def _terms(
    times: np.ndarray, calibration: Calibration, unit: str, find: Callable[[str], Input]
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    """What the thermometer and the barometer add, each with where it cannot, by cause."""
    if calibration.thermometer:
        sensor, bad, _ = find(calibration.thermometer)
        low, high = possible_range("temperature", sensor.unit)
        low, high = (low, high) if np.isfinite(high) else possible_range("temperature", "°F")
        warmth, silent = _alongside(times, sensor, bad | (sensor.values < low) | (sensor.values > high))
        causes = {"thermometer_bad": np.isnan(warmth), "thermometer_silent": silent}
        yield calibration.thermal_factor * (warmth - calibration.zero_temperature), causes
    if calibration.barometer:
        sensor, bad, _ = find(calibration.barometer)
        pressure, silent = _alongside(times, sensor, bad)
        factor = barometer_factor(sensor.unit, unit)
        change = pressure * (factor or np.nan) - calibration.zero_pressure
        yield (
            -change,
            {
                "barometer_bad": np.isnan(pressure),
                "barometer_silent": silent,
                "barometer_zero": _beyond_the_weather(change, calibration.zero_pressure, unit or sensor.unit),
                "barometer_unit": np.full(len(times), factor is None),
            },
        )


def calibrated(source: Input, calibrations: Sequence[Calibration], unit: str, find: Callable[[str], Input]) -> Derived:
    """Its values start at the first calibration."""
    times, readings = source.sensor.times, source.sensor.values
    values, lacking = np.full(len(times), np.nan), np.zeros(len(times), np.uint8)
    dated = [(parse_since(each.since), each) for each in calibrations]
    for since, calibration in sorted(dated, key=lambda pair: pair[0]):
        rows = slice(times.searchsorted(since), None)
        values[rows], lacking[rows] = convert(readings[rows], calibration), 0
        for term, causes in _terms(times[rows], calibration, unit, find):
            values[rows] += term
            for cause, where in causes.items():
                lacking[rows][where] = LACKING.index(cause)
    values[lacking > 0] = np.nan
    lacking[source.bad & ~np.isnan(values)] = LACKING.index("source")
    lacking[np.isnan(readings)] = 0
    sound, withheld = np.where(source.bad, np.nan, values), np.where(source.bad, values, np.nan)
    return Derived(times, sound, lacking, withheld, source.rejected, source.sensor.observations)


def formula(calibration: Calibration) -> str:
    """Written out with its signs, to check against the maker's sheet."""
    zero = calibration.zero_reading
    text = f"{calibration.gauge_factor:g} × (R − {zero:g})"
    if calibration.form == "polynomial":
        text = f"{calibration.a:g} R² {calibration.b:+g} R {-calibration.a * zero**2 - calibration.b * zero:+g}"
    if calibration.thermometer:
        text += f" {calibration.thermal_factor:+g} × (T − {calibration.zero_temperature:g})"
    if calibration.barometer:
        text += f" − (S − {calibration.zero_pressure:g})"
    return text + (", where R = Hz² / 1000" if calibration.reads == "hertz" else "")
