"""Signs that a table was misread. Each is a question, which `--layout accept` or another choice answers."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import DAY, from_ticks, show_time

_DOZENS = 24
_ROUGHER = 3.0  # times as far from reading to reading


def _doubt(text: str, advice: str) -> AmbiguousInput:
    return AmbiguousInput(
        f"{text} {advice} Or take it as it was read (--layout accept).",
        "layout",
        {"Take it as it was read": "accept"},
    )


def are_many(conflicts: int, among: int) -> bool:
    return conflicts >= 1000 or conflicts >= max(20, among / 5)


def _travel(values: np.ndarray) -> float:
    return float(np.abs(np.diff(values.clip(-1e100, 1e100))).sum())


def check_order(name: str, ticks: np.ndarray, values: np.ndarray) -> None:
    """One sensor's readings in the order of the file, where time does not always move on."""
    ticks, values = ticks[~np.isnan(values)], values[~np.isnan(values)]
    order = np.argsort(ticks, kind="stable")
    clashes = np.flatnonzero((np.diff(ticks[order]) == 0) & (values[order][1:] != values[order][:-1]))
    if are_many(len(clashes), len(ticks)):
        raise _doubt(
            f"{len(clashes):,} readings of {name} have the time of another and a different value, "
            f"first at {show_time(from_ticks(ticks[order[clashes[0]]]))}.",
            "It may hold several sensors (--sensor-column), or its times may lack the hour (--time-column).",
        )
    back = np.flatnonzero(np.diff(ticks) < 0)
    if len(ticks) < 10 or not len(back):
        return
    gaps = np.diff(ticks[order])
    cut = int(gaps.argmax()) + 1
    # A logger whose clock was reset goes on in a year long past.
    reset = gaps.max() > max(300 * DAY, 3 * (gaps.sum() - gaps.max())) and cut > 2 and order[:cut].min() > 0
    once = np.delete(order, np.flatnonzero(gaps == 0))
    if reset or (len(back) * 2 < len(once) and _travel(values[once]) > _ROUGHER * _travel(values) > 0):
        before, after = (show_time(from_ticks(tick)) for tick in ticks[back[0] : back[0] + 2])
        raise _doubt(
            f"the time of {name} runs back from {before} to {after}, and its readings do not fit in time order.",
            "It may hold several sensors (--sensor-column), have day and month the wrong way round (--date-order), "
            "or come from a logger whose clock was reset.",
        )


def check_for_names(heading: str, names: np.ndarray, ticks: np.ndarray, values: np.ndarray) -> None:
    """A column of text names sensors, if the readings jump about as they stand and are calm under each name."""
    rows = np.flatnonzero(~np.isnan(values))
    by_time = rows[np.argsort(ticks[rows], kind="stable")]
    by_name = by_time[np.argsort(names[by_time], kind="stable")]
    within = np.diff(names[by_name]) == 0
    changes = np.count_nonzero(np.diff(names[by_time]))
    if within.sum() < max(len(rows) / 2, 4) or changes < len(rows) / 3:
        return
    calm = np.abs(np.diff(values[by_name].clip(-1e100, 1e100)))[within].mean()
    if calm * 2 * _ROUGHER < _travel(values[by_time]) / len(rows):
        raise AmbiguousInput(
            f"the readings change with the column '{heading}', which may name several sensors. "
            f"Say whether it does (--sensor-column '{heading}' or --sensor-column none).",
            "sensor_column",
            {"It names the sensors": heading, "It is all one sensor": "none"},
        )


def about_lone_readings(new: Sequence[Sensor], among: int) -> AmbiguousInput | None:
    lone = [sensor for sensor in new if len(sensor) == 1]
    if len(lone) < max(_DOZENS, among / 2):
        return None
    return _doubt(
        f"it would make {len(lone):,} sensors of one reading each, such as {lone[0].name}.",
        "It may be a list of instruments, or the wrong column may name the sensors (--sensor-column).",
    )
