"""Proposes which of an import's new sensors are loads and cracks, and each crack's thermometer."""

import re
from collections.abc import Sequence

import numpy as np

from damqc_desktop.ingest.importing import ImportPlan
from damqc_desktop.ingest.targets import Target
from damqc_desktop.model import units
from damqc_desktop.model.crack_gauges import likely_cracks, pair_with_thermometers
from damqc_desktop.model.crack_settings import (
    CARD_DIVISION,
    POSITION,
    CrackSettings,
    is_read_by_visit,
    millimetres_in,
    scale_division,
    what_it_reads,
)
from damqc_desktop.model.kinds import AMBIENT_KINDS, CRACK_WORDS, ROLES, suggest_role
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import build
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project


def _propose_loads(new: Sequence[Target], everything: Sequence[Target], project: Project) -> None:
    taken = {(info.site, info.role) for info in project.sensors.values()}
    for site in {each.identity.site for each in new}:
        own = [each for each in everything if each.identity.site == site and not each.removed]
        roles = {each: suggest_role(each.identity.name) or suggest_role(each.identity.channel) for each in own}
        # A load is not watched for movement. With nothing to judge against it, it is itself what is monitored.
        if all(roles[each] or each.identity.kind in AMBIENT_KINDS for each in own):
            continue
        for role in (role for role in ROLES if (site, role) not in taken):
            found = [each for each in own if roles[each] == role]
            if found and not found[0].id and (len(found) == 1 or found[0].kind in AMBIENT_KINDS):
                found[0].role, found[0].kind = role, "rain" if role == "rain" else found[0].kind


def thermometers_among(plan: ImportPlan, project: Project) -> list[Target]:
    kinds = {each: project.every_sensor[each.id].kind if each.id else each.kind for each in plan.targets}
    return [
        each
        for each, kind in kinds.items()
        if (kind == "temperature" or each.role == "temperature") and not each.removed
    ]


def pair_thermometers(plan: ImportPlan, project: Project) -> None:
    """As a run will, for the cracks whose thermometer the user has not chosen."""
    thermometers = sorted(thermometers_among(plan, project), key=lambda each: each.role != "temperature")
    new = [each for each in plan.targets if not each.id and not each.chose_thermometer]
    cracks = [each for each in new if each.kind == "crack"]
    paired = pair_with_thermometers(
        [each.identity[:3] for each in cracks], [each.identity[:3] for each in thermometers]
    )
    found = {each: thermometers[at] for each, at in zip(cracks, paired, strict=True) if at is not None}
    for target in new:
        target.thermometer = found.get(target)


def settle_gauges(plan: ImportPlan, project: Project) -> list[Target]:
    """Says what each new crack gauge reads, as a run will. Returns those of which the user must be asked."""
    new = [
        each
        for each in plan.targets
        if not each.id and each.kind == "crack" and each.pending and not each.chose_reading
    ]
    for target in new:
        settings = build(CrackSettings, project.settings([PROJECT_SCOPE, f"site:{target.identity.site}"]))
        earliest = min(target.pending, key=lambda each: each.times[0])
        is_a_length = millimetres_in(earliest.unit, earliest.channel, settings)
        target.gauge_reads = what_it_reads(earliest, settings) if is_a_length else POSITION
    return [each for each in new if not each.gauge_reads]


def _is_read_with_a_card(sensor: Sensor) -> bool:
    """Small widths on the coarse scale of a crack card, at visits weeks apart."""
    valued, millimetres = ~np.isnan(sensor.values), units.factor(sensor.unit, "mm") if sensor.unit else None
    if sensor.kind != "other" or not millimetres or valued.sum() < 2 or not is_read_by_visit(sensor.times[valued]):
        return False
    widths = sensor.values[valued] * millimetres
    return scale_division(widths) == CARD_DIVISION and widths.min() >= 0 and np.median(widths) < 2


def propose(plan: ImportPlan, project: Project) -> None:
    _propose_loads([each for each in plan.targets if not each.id], plan.targets, project)
    for file in plan.files:
        own = [(each.target, each.sensor) for each in file.matches if each.target and not each.target.role]
        if re.search(CRACK_WORDS, f"{file.source.path.stem} {file.source.title}", re.I):
            cracks = set(map(id, likely_cracks([target.identity for target, _ in own])))
        else:
            cracks = {id(target.identity) for target, sensor in own if _is_read_with_a_card(sensor)}
        for target in (target for target, _ in own if id(target.identity) in cracks):
            target.kind = "crack"
