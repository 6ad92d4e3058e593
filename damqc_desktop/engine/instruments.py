"""What a sensor's instrument changes about its analysis."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from damqc_desktop.analysis.cracks.pipeline import analyse_crack
from damqc_desktop.analysis.inclinometers import analyse_inclinometer
from damqc_desktop.analysis.pipeline import Context, analyse_with
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.instruments import INCLINOMETER
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.profiles import AXES
from damqc_desktop.model.result import Result
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.project.history import read_profile
from damqc_desktop.project.snapshot import Project


def analyse_in_its_instrument(
    project: Project, key: int, sensor: Sensor, chosen: Mapping[str, Any], job: Job, context: Context
) -> Result:
    entry = project.entry_of(key)
    if entry and entry.instrument.type == INCLINOMETER and project.is_node(key):
        # One pass at one depth means nothing by itself. The survey's checksums judge it.
        return Result.blank(np.where(np.isnan(sensor.values), Flag.MISSING, Flag.GOOD).astype(np.uint8))
    if project.has_profile(key):
        body = project.latest("conversions", key)
        tells_shear = body["axis"] == min(node[2][0] for node in body["nodes"])
        result = analyse_inclinometer(
            sensor, read_profile(project, key), AXES.index(body["axis"]), tells_shear, chosen, job, context
        )
    elif project.is_crack(key):
        result = analyse_crack(sensor, chosen, job, context).result
    else:
        result = analyse_with(sensor, chosen, job, context)
    if entry and key in entry.nodes and context.can_move:
        result.why_unchecked = message("unchecked.profile")
    if outages := project.outages(key):
        result.events = [
            event
            for event in result.events
            if event.kind != "gap" or not any(each.overlaps(event.start, event.end) for each in outages)
        ]
    return result
