"""Prepares a crack gauge for rating: its temperature, its faults and its lasting movements."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis.cracks import rules
from damqc_desktop.analysis.cracks.crack import Crack, Movement
from damqc_desktop.analysis.cracks.gauges import likely_cracks, thermometer_for
from damqc_desktop.analysis.movement.steps import find_steps, pair_off
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.cracks import CrackSettings, to_millimetres
from damqc_desktop.model.events import KEPT, REJECTED
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import to_days
from damqc_desktop.numerics import robust

# A detection also needs a size in millimetres, so the search for steps can afford to look harder.
_KEENER = 1.3


_LEAST_FOR_STEPS = 12


_BRIDGED_DAYS = 3.0


def _temperature(days: np.ndarray, thermometer: Sensor | None) -> np.ndarray | None:
    """None if the thermometer is faulty or covers too little: a wrong compensation is worse than none."""
    if thermometer is None or not len(days):
        return None
    own = to_days(thermometer.times)
    sound = screen(thermometer, own).flags == Flag.NOT_EVALUATED
    own, values = own[sound], thermometer.values[sound]
    if len(own) < 3:
        return None
    if np.array_equal(own, days):
        return values
    after = own.searchsorted(days).clip(1, len(own) - 1)
    covered = np.minimum(np.abs(own[after] - days), np.abs(days - own[after - 1])) <= _BRIDGED_DAYS
    return np.interp(days, own, values) if covered.mean() > 0.9 else None


def prepare(
    sensor: Sensor,
    thermometer: Sensor | None,
    chosen: Mapping[str, Any],
    job: Job,
    decisions: np.ndarray | None = None,
    periodic: bool = True,
) -> Crack:
    """Without `periodic`, only what the real-time rules need."""
    settings = build(CrackSettings, chosen)
    days = to_days(sensor.times)
    decisions = np.zeros(len(sensor), np.uint8) if decisions is None else decisions
    # A crack at rest is not stuck, so only codes and impossible values are left out.
    usable = (
        ~np.isnan(sensor.values)
        & (decisions != REJECTED)
        & ((screen(sensor, days).flags != Flag.FAIL) | (decisions == KEPT))
    )
    readings = to_millimetres(sensor.values[usable], sensor.unit, settings)
    stated = float(to_millimetres(np.array(chosen.get("resolution", 0.0)), sensor.unit, settings))
    name = sensor.logger if sensor.logger and sensor.name.endswith(sensor.logger) else sensor.name
    crack = Crack(
        sensor.site,
        name,
        sensor.times[usable],
        readings,
        _temperature(days[usable], thermometer),
        stated or robust.resolution(readings),
        settings,
    )
    if settings.published:
        return crack
    kept = decisions[usable] == KEPT
    faults = rules.returning(readings, settings.jump) & ~kept
    if faults.any():
        crack, kept = crack.only(~faults), kept[~faults]
    if not periodic or len(crack.times) < _LEAST_FOR_STEPS or crack.readings.min() == crack.readings.max():
        return crack
    series = Series(
        crack.days,
        crack.compensated,
        crack.resolution,
        stated_resolution=min(crack.resolution, settings.least_movement / 4),
    )
    shapes = find_steps(series, settings.sensitivity * _KEENER, job)
    for step in pair_off(shapes.steps):
        before, after = crack.readings[max(step.start - 3, 0) : step.start], crack.readings[step.end : step.end + 3]
        # A jump in the thermometer alone would show in the compensated width too.
        seen = step.gradual or abs(np.median(after) - np.median(before)) > abs(step.size) / 2
        if step.lasting and seen and abs(step.size) >= settings.least_movement:
            crack.movements.append(Movement(step.start, step.end, step.size))
    return crack


def loose_cracks(sensors: Sequence[Sensor], chosen: Mapping[str, Any], job: Job, periodic: bool = True) -> list[Crack]:
    """The cracks among sensors that belong to no project."""
    thermometers = [sensor for sensor in sensors if sensor.kind == "temperature"]
    origins = [(each.site, each.logger, each.name) for each in thermometers]

    def one(sensor: Sensor) -> Crack:
        paired = thermometer_for((sensor.site, sensor.logger, sensor.name), origins)
        return prepare(sensor, None if paired is None else thermometers[paired], chosen, job, periodic=periodic)

    return list(on_all_cores(one, likely_cracks(sensors)))
