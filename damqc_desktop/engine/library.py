"""The analyses of sensors that belong to no project, as the library offers them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads, as_load
from damqc_desktop.analysis.cracks import rating
from damqc_desktop.analysis.cracks.pipeline import analyse_crack
from damqc_desktop.analysis.cracks.weather import Weather, weather_among
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.analysis.screening import screen
from damqc_desktop.analysis.settings import checked
from damqc_desktop.engine.cracks import compared_with
from damqc_desktop.model import words
from damqc_desktop.model.crack_gauges import likely_cracks
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.records import Limit
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import one_thread_each

_NO_SPIKE = 3.5  # times the usual change: a spike that is failed needs a larger one


def warm_up(job: Job) -> None:
    """Loads the kernels, compiling them if this user has not yet, before anyone waits for them."""
    times = np.datetime64("2020-01-01T00") + np.arange(240)
    values = np.random.default_rng(0).normal(size=240) + 20.0 * (np.arange(240) > 120)
    sensor = Sensor("", times, values, kind="crack")
    analyse_with(sensor, {}, job, Context(Loads({"level": sensor})))
    job.check()
    analyse_with(sensor, {"method": "ovmd-kde", "modes": 2, "alpha": 100}, job)
    job.check()
    rate_cracks([sensor])


def analyse(
    sensor: Sensor,
    method: str = "auto",
    *,
    loads: Mapping[str, Sensor] | None = None,
    limits: Sequence[Limit] = (),
    **settings: Any,
) -> Result:
    """Flags a sensor's readings, groups them into events, and denoises them.

    `loads` maps level, tailwater, temperature or rain to a sensor. Settings have the names of the
    command's options, such as `sensitivity=1.5` or `preset="published"`."""
    chosen = checked({**settings, "method": method})
    if unknown := set(loads or ()) - ROLES.keys():
        raise DamQCError(f"'{min(unknown)}' is not a load. The loads are {words.listed(list(ROLES))}.")
    prepared = {role: _as_load(role, load) for role, load in (loads or {}).items()}
    with one_thread_each():
        return analyse_with(sensor, chosen, Job(), Context(Loads(prepared), limits))


def _as_load(role: str, sensor: Sensor) -> Sensor:
    """Where a thermometer never jumps, only the screening can find a fault in it."""
    changes = np.abs(np.diff(sensor.values[~np.isnan(sensor.values)]))
    if role == "temperature" and len(changes) and changes.max() < _NO_SPIKE * robust.quantile(changes, 0.8):
        screened = screen(sensor, to_days(sensor.times))
        return as_load(role, sensor, replace(Result.blank(screened.flags), events=screened.events))
    return as_load(role, sensor, analyse_with(sensor, {}, Job(), Context(can_move=False, with_curves=False)))


def rate_cracks(sensors: Sequence[Sensor], history: Sequence[Sensor] = (), **settings: Any) -> list[CrackRating]:
    """Rates the crack gauges among these sensors, worst first. Thermometers among them compensate the cracks."""
    chosen, job, cracks = checked(settings), Job(), likely_cracks(sensors)
    if not cracks:
        raise DamQCError("None of these sensors looks like a crack gauge. Set `kind` to 'crack' on those that are.")

    @cache
    def loads(thermometer: Sensor | None) -> Loads:
        return Loads({} if thermometer is None else {"temperature": _as_load("temperature", thermometer)})

    def gauge_of(pair: tuple[Sensor, Weather]) -> rating.Gauge:
        sensor, weather = replace(pair[0], kind="crack"), pair[1]
        context = Context(loads(weather.thermometer), thermometer=weather.thermometer, with_curves=False)
        result, crack, _ = analyse_crack(sensor, chosen, job, context)
        assert result.crack
        return rating.Gauge(sensor, replace(crack, read_weather=lambda: weather), result.events, result.crack)

    with one_thread_each():
        gauges = list(on_all_cores(gauge_of, zip(cracks, weather_among(cracks, sensors), strict=True)))
    rated = rating.rate(gauges, compared_with(history, chosen), job)
    return sorted((each for each, _ in rated), key=lambda each: each.rank)
