"""Re-zeroes, and sensors derived from vibrating-wire readings. Raw values stay as they were."""

from collections.abc import Callable, Sequence

import numpy as np

from damqc_desktop.model.records import Calibration, Rezero
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import parse_since, parse_time, to_days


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


def _alongside(times: np.ndarray, other: Sensor) -> np.ndarray:
    known = ~np.isnan(other.values)
    if not known.any():
        return np.full(len(times), np.nan)
    return np.interp(to_days(times), to_days(other.times[known]), other.values[known], np.nan, np.nan)


def calibrated(source: Sensor, calibrations: Sequence[Calibration], find: Callable[[str], Sensor]) -> np.ndarray:
    """NaN before the first calibration, and where a thermometer or barometer has no record."""
    values = np.full(len(source), np.nan)
    dated = [(parse_since(each.since), each) for each in calibrations]
    for since, calibration in sorted(dated, key=lambda pair: pair[0]):
        rows = slice(source.times.searchsorted(since), None)
        values[rows] = convert(source.values[rows], calibration)
        if calibration.thermometer:
            warming = _alongside(source.times[rows], find(calibration.thermometer)) - calibration.zero_temperature
            values[rows] += calibration.thermal_factor * warming
        if calibration.barometer:
            values[rows] -= _alongside(source.times[rows], find(calibration.barometer)) - calibration.zero_pressure
    return values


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
