"""The analyses of sensors that belong to no project, as the library offers them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads, as_load
from damqc_desktop.analysis.cracks import rating
from damqc_desktop.analysis.cracks.gauges import likely_cracks
from damqc_desktop.analysis.cracks.preparation import loose_cracks
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.analysis.settings import checked
from damqc_desktop.model import words
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.records import Limit
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import Period
from damqc_desktop.numerics.gaussian_process import one_thread_each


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
    prepared = Loads(
        {
            role: as_load(role, load, analyse_with(load, {}, Job(), Context(can_move=False)))
            for role, load in (loads or {}).items()
        }
    )
    with one_thread_each():
        return analyse_with(sensor, chosen, Job(), Context(prepared, limits))


def _span(sensors: Sequence[Sensor]) -> Period:
    return Period(min(sensor.times[0] for sensor in sensors), max(sensor.times[-1] for sensor in sensors))


def rate_cracks(sensors: Sequence[Sensor], history: Sequence[Sensor] = (), **settings: Any) -> list[CrackRating]:
    """Rates the crack gauges among these sensors, worst first. Thermometers among them compensate the cracks."""
    chosen, job = checked(settings), Job()
    with one_thread_each():
        cracks = loose_cracks(sensors, chosen, job)
    if not cracks:
        raise DamQCError("None of these sensors looks like a crack gauge. Set `kind` to 'crack' on those that are.")
    rated = rating.rate(cracks, loose_cracks(history, chosen, job, periodic=False), _span(likely_cracks(sensors)), job)
    return sorted((each for each, _ in rated), key=lambda each: each.rank)
