"""Warns of a reading that looks wrong while the engineer is still at the instrument."""

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.times import show_time, to_days
from damqc_desktop.project.derived import rezeroed
from damqc_desktop.project.history import History
from damqc_desktop.project.snapshot import Project

_FAR_OFF = 6.0  # usual changes


def doubt_about(project: Project, history: History, time: np.datetime64, value: float) -> str:
    """Why a reading about to be entered looks wrong, or an empty text."""
    value = float(rezeroed(np.array([time]), np.array([value]), project.offsets(history.info.id))[0])
    known = np.flatnonzero(~np.isnan(history.accepted))
    if len(known) < 5:
        return ""
    days, values, unit = to_days(history.sensor.times[known]), history.accepted[known], history.info.unit
    near = int(np.abs(days - to_days(time)).argmin())
    # What the loads would give holds only close to the reading that it was worked out for.
    usual_step = float(np.median(np.diff(days)))
    expected, band = history.result.expected[known[near]], history.result.band
    if abs(days[near] - to_days(time)) <= usual_step and abs(value - expected) > 2 * band + abs(
        values[near] - expected
    ):
        return (
            f"The loads would give {words.amount(expected, unit, 5)} ± {words.amount(band)}. "
            "Read it again before you leave."
        )
    lag = int(np.clip(abs(days[near] - to_days(time)) / max(usual_step, 1e-9), 1, len(known) // 2))
    moves = np.abs(values[lag:] - values[:-lag])
    if abs(value - values[near]) <= max(
        _FAR_OFF * float(np.quantile(moves, 0.8)) / 1.8, float(np.quantile(moves, 0.99))
    ):
        return ""
    return (
        f"This is {words.amount(abs(value - values[near]), unit)} from the reading of "
        f"{show_time(history.sensor.times[known[near]])} "
        f"({words.reading(values[near], unit)}), far more than this sensor moves in that time. "
        "Read it again before you leave."
    )
