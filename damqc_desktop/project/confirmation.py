"""A spike that independent sensors share may be real, as in a blast or a flash flood. It is never failed."""

from typing import TYPE_CHECKING

import numpy as np

from damqc_desktop.model.flags import Flag
from damqc_desktop.model.kinds import AMBIENT_KINDS
from damqc_desktop.model.result import Result
from damqc_desktop.model.times import DAY, Period, ticks
from damqc_desktop.project.channels import logger_of
from damqc_desktop.project.results import READINGS

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import Project


def _jumped(project: "Project", sensors: list[int], times: np.ndarray, within: float) -> np.ndarray:
    """For each time, whether any of these sensors jumped about then."""
    found = [own.jumps for key in sensors if (own := project.analysed.get((key, READINGS)))]
    jumps = np.sort(np.concatenate([np.empty(0, np.int64), *found]))
    return jumps.searchsorted(times + within, "right") > jumps.searchsorted(times - within)


def spare_confirmed(project: "Project", key: int, times: np.ndarray, result: Result) -> None:
    """Makes such failed readings suspect, so that they stay in the cleaned record until a person decides."""
    spikes = [event for event in result.events if event.kind == "spike" and event.message["code"] != "bad_pass"]
    if not spikes or not project.is_independent(key) or not (result.flags == Flag.FAIL).any():
        return
    if project.settings(project.sensors[key].scopes).get("preset") == "published" and result.method != "auto":
        return  # as published, a method's flags are its own
    info, starts = project.sensors[key], np.array([ticks(event.start) for event in spikes])
    others = [other for other in project.sensors.values() if other.id != key and other.site in (info.site, "")]
    witnesses = [
        other.id
        for other in others
        if project.is_independent(other.id) and not project.are_one_instrument(key, other.id)
    ]
    # A blast does not move a logger's thermometer or its battery. A fault in the logger does.
    ambient = [other.id for other in others if other.kind in AMBIENT_KINDS and logger_of(other) == logger_of(info)]
    within = project.summary(key)["step_days"] * DAY / 2
    confirmed = _jumped(project, witnesses, starts, within) & ~_jumped(project, ambient, starts, within)
    for index in np.flatnonzero(confirmed).tolist():
        flags = result.flags[Period(spikes[index].start, spikes[index].end).rows(times)]
        flags[flags == Flag.FAIL] = Flag.SUSPECT if spikes[index].repeats == 1 else Flag.FAIL
