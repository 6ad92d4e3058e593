"""Prepares a crack gauge for rating: its temperature, its faults and its lasting movements."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis.cracks import rules
from damqc_desktop.analysis.cracks.crack import Crack, Movement
from damqc_desktop.analysis.cracks.gauges import likely_cracks, pair_with_thermometers
from damqc_desktop.analysis.movement.against_baseline import Judged, baseline_periods
from damqc_desktop.analysis.movement.expectation import LoadSettings
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.series import Series
from damqc_desktop.analysis.spikes.steps import find_steps
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.cracks import CrackSettings, millimetres_in
from damqc_desktop.model.events import KEPT, REJECTED, RESPONSE_RULE
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.model.times import to_days
from damqc_desktop.model.units import stated_unit
from damqc_desktop.numerics import alignment, robust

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
    silent = alignment.is_silent(days, alignment.silences(own, 0, _BRIDGED_DAYS, 2 * _BRIDGED_DAYS))
    return alignment.between(days, own, values) if silent.mean() < 0.1 else None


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
    millimetres = millimetres_in(sensor.unit, sensor.channel, settings) or 0.0
    usable &= bool(millimetres)
    readings, stated = sensor.values[usable] * millimetres, chosen.get("resolution", 0.0) * millimetres
    name = sensor.logger if sensor.logger and sensor.name.endswith(sensor.logger) else sensor.name
    crack = Crack(
        sensor.site,
        name,
        sensor.times[usable],
        readings,
        _temperature(days[usable], thermometer),
        stated or robust.resolution(readings),
        settings,
        unknown_unit="" if millimetres else stated_unit(sensor.unit, sensor.channel),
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
    rows, unrejected = np.arange(len(series)), np.zeros(len(series), bool)
    judged = Judged(crack.times, crack.days, series.values, rows, unrejected, series, shapes, shapes.moving)
    [period] = baseline_periods(judged, [Baseline()], None, LoadSettings())
    for event in period.movement(shapes.flags, shapes.scores, settings.least_movement, settings.sensitivity):
        start, end = crack.times.searchsorted([event.start, event.end]).tolist()
        before, after = crack.readings[max(start - 3, 0) : max(start, 1)], crack.readings[end : end + 3]
        # A jump in the thermometer alone would show in the compensated width too.
        seen = abs(np.median(after) - np.median(before)) > abs(event.size) / 2
        # The model sizes slow movement against the trend, but the crack itself must have moved.
        if event.kind != "shift" and event.rule and event.motion:
            jumps = sum(step.size for step in shapes.steps if step.lasting and start < step.end <= end)
            first, last = (np.median(crack.compensated[max(row - 9, 0) : row + 9]) for row in (start, end))
            seen = (last - first - jumps) * np.sign(event.size) - event.motion.margin >= settings.least_movement
        if seen and not event.returned and event.rule not in ("trend", RESPONSE_RULE):
            crack.movements.append(Movement(max(start, 1), end, event.size))
    crack.movements.sort(key=lambda each: each.start)
    return crack


def loose_cracks(sensors: Sequence[Sensor], chosen: Mapping[str, Any], job: Job, periodic: bool = True) -> list[Crack]:
    """The cracks among sensors that belong to no project."""
    thermometers = [sensor for sensor in sensors if sensor.kind == "temperature"]
    cracks = likely_cracks(sensors)
    paired = pair_with_thermometers(
        *([(each.site, each.logger, each.name) for each in own] for own in (cracks, thermometers))
    )

    def one(pair: tuple[Sensor, int | None]) -> Crack:
        return prepare(pair[0], None if pair[1] is None else thermometers[pair[1]], chosen, job, periodic=periodic)

    return list(on_all_cores(one, list(zip(cracks, paired, strict=True))))
