"""Movement events on records that hold nothing but noise, reviewed month by month."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import signal

import damqc_desktop as damqc
from benchmarks.timing import show
from damqc_desktop.model.events import DEPARTURE_KINDS
from damqc_desktop.model.settings import false_alarms_a_year
from tests.simulated import sensor

RECORDS, HISTORY_DAYS = 60, 1100
NOISES = {
    "white": lambda random, count: random.normal(size=count),
    "correlated": lambda random, count: signal.lfilter([1], [1, -0.9], random.normal(size=count)),
    "heavy-tailed": lambda random, count: random.standard_t(3, count),
}


def alarms_in_a_year(name, sensitivity, seed):
    """An event is new if none that was seen before overlaps it."""
    values, seen, alarms = NOISES[name](np.random.default_rng(seed), HISTORY_DAYS + 365), [], 0
    for month in range(13):
        record = sensor(values[: HISTORY_DAYS + int(30.4 * month)])
        events = [
            each for each in damqc.analyse(record, sensitivity=sensitivity).events if each.kind in DEPARTURE_KINDS
        ]
        slack = np.timedelta64(14, "D")
        new = [
            each
            for each in events
            if not any(each.start <= old.end + slack and each.end >= old.start - slack for old in seen)
        ]
        seen, alarms = seen + new, alarms + bool(new and month)
    return alarms


def main(scratch):
    with ProcessPoolExecutor() as pool:
        for sensitivity in (1.0, 1.25, 1.5, 2.0):
            rates = [
                np.mean(
                    list(
                        pool.map(
                            alarms_in_a_year, [name] * RECORDS, [sensitivity] * RECORDS, range(RECORDS), chunksize=5
                        )
                    )
                )
                for name in NOISES
            ]
            measured = ", ".join(f"{name} {rate:.2f}" for name, rate in zip(NOISES, rates, strict=True))
            show(
                f"False alarms a sensor-year at a sensitivity of {sensitivity:g}",
                measured,
                f"{false_alarms_a_year(sensitivity):.2g}",
            )
