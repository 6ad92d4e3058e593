"""Works out a derived sensor's values from its inputs. Raw values stay as they were."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import formulas, units
from damqc_desktop.model.kinds import possible_range
from damqc_desktop.model.observations import Observations
from damqc_desktop.model.records import Rezero
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import FIRST_TIME, LAST_TIME, parse_since, parse_time, to_days
from damqc_desktop.numerics import alignment, robust, schedule

# Why a derived sensor has no value where its source has one.
LACKING = (
    "", "source", "thermometer_bad", "thermometer_silent", "barometer_bad", "barometer_silent", "input_bad",
    "input_silent", "unit", "no_number",
)  # fmt: skip
_BRIDGED_DAYS, _LONGEST_DAYS = 0.25, 7.0


def rezeroed(times: np.ndarray, values: np.ndarray, rezeroes: Sequence[Rezero]) -> np.ndarray:
    for rezero in rezeroes:
        values = values + rezero.offset * (times >= parse_time(rezero.since))
    return values


class Input(NamedTuple):
    """A sensor that a derived one is worked out from."""

    sensor: Sensor
    bad: np.ndarray  # failed or rejected, here or further up the chain
    rejected: np.ndarray
    despite_faults: np.ndarray  # its values, with those that are bad


class Derived(NamedTuple):
    times: np.ndarray
    values: np.ndarray
    lacking: np.ndarray  # why a value is missing: an index into LACKING
    withheld: np.ndarray  # what the source's bad readings would have given; NaN elsewhere
    rejected: np.ndarray  # at the source
    observations: Observations  # the source's


def _is_bad(other: Input) -> np.ndarray:
    """A thermometer with no unit cannot be screened by itself, but no scale makes sense of -167."""
    sensor = other.sensor
    if sensor.kind != "temperature" or sensor.unit:
        return other.bad
    low, high = possible_range("temperature", "°F")
    return other.bad | (sensor.values < low) | (sensor.values > high)


def _alongside(times: np.ndarray, other: Input) -> tuple[np.ndarray, np.ndarray]:
    """Its value at these times, and where it is silent."""
    bad = _is_bad(other)
    values, there = robust.blanked(other.sensor.values, bad), ~np.isnan(other.sensor.values) | bad
    if there.all() and np.array_equal(times, other.sensor.times):
        return values, ~there
    if not there.any():
        return np.full(len(times), np.nan), np.ones(len(times), bool)
    days, own = to_days(times), to_days(other.sensor.times[there])
    longest = max(_LONGEST_DAYS, schedule.GAP_STEPS * robust.usual_step(days)) if len(days) > 1 else _LONGEST_DAYS
    silent = alignment.is_silent(days, alignment.silences(own, _BRIDGED_DAYS, longest=longest))
    return np.where(silent, np.nan, alignment.between(days, own, values[there])), silent


def _converted(conversion: Mapping[str, Any], find: Callable[[int], Input]) -> Derived:
    """On the times of the conversion's source."""
    source, formula = find(conversion["source"]), formulas.parse(conversion["formula"])
    times, inputs, own = source.sensor.times, {}, {}
    lacking = np.zeros(len(times), np.uint8)
    for reference in formula.references:
        key, unit = conversion["inputs"][reference.text]
        other = find(key)
        convert = units.conversion(other.sensor.unit, unit, as_head=True) if unit else units.Conversion()
        if not convert:
            lacking[:], convert = LACKING.index("unit"), units.Conversion(np.nan)
        if key == conversion["source"]:
            values, own[reference] = robust.blanked(source.sensor.values, source.bad), convert(source.despite_faults)
        else:
            values, silent = _alongside(times, other)
            what = {"temperature": "thermometer", "barometer": "barometer"}.get(other.sensor.kind, "input")
            lacking[np.isnan(values)], lacking[silent] = LACKING.index(f"{what}_bad"), LACKING.index(f"{what}_silent")
        inputs[reference] = convert(values)
    values, withheld = formula.value(inputs, times), np.full(len(times), np.nan)
    if source.bad.any():
        withheld = np.where(source.bad, formula.value(inputs | own, times), np.nan)
    lacking[np.isnan(values) & (lacking == 0)] = LACKING.index("no_number")
    lacking[source.bad] = LACKING.index("source")
    lacking[np.isnan(source.sensor.values) & ~source.bad] = 0
    return Derived(times, values, lacking, withheld, source.rejected, source.sensor.observations)


def spans(conversions: Sequence[Mapping[str, Any]]) -> list[tuple[np.datetime64, np.datetime64]]:
    """When each of a list in date order gives the times. The first gives them before its own date too."""
    starts = [FIRST_TIME, *(parse_since(each["since"]) for each in conversions[1:])]
    return list(zip(starts, [*starts[1:], LAST_TIME], strict=True))


def converted(conversions: Sequence[Mapping[str, Any]], find: Callable[[int], Input]) -> Derived:
    """Its values start at the first conversion's date."""
    parts, observed = [], []
    for conversion, span in zip(conversions, spans(conversions), strict=True):
        whole = _converted(conversion, find)
        before = whole.times.searchsorted(parse_since(conversion["since"]))
        whole.values[:before], whole.withheld[:before], whole.lacking[:before] = np.nan, np.nan, 0
        if len(conversions) == 1:
            return whole
        rows = slice(*whole.times.searchsorted(span))
        parts.append([each[rows] for each in whole[:5]])
        observed.append(whole.observations.of_rows(rows, len(parts[-1][0])))
    times, values, lacking, withheld, rejected = map(np.concatenate, zip(*parts, strict=True))
    return Derived(times, values, lacking, withheld, rejected, Observations.end_to_end(observed))
