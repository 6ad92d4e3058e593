"""Proposes which of an import's new sensors are loads and cracks, and each crack's thermometer."""

import re
from collections.abc import Sequence

from damqc_desktop.analysis.cracks.gauges import likely_cracks, pair_with_thermometers
from damqc_desktop.ingest.importing import ImportPlan
from damqc_desktop.ingest.targets import Target
from damqc_desktop.model.kinds import AMBIENT_KINDS, CRACK_WORDS, ROLES, suggest_role
from damqc_desktop.project.snapshot import Project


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


def propose(plan: ImportPlan, project: Project) -> None:
    _propose_loads([each for each in plan.targets if not each.id], plan.targets, project)
    for file in plan.files:
        if re.search(CRACK_WORDS, f"{file.source.path.stem} {file.source.title}", re.I):
            own = [each.target for each in file.matches if each.target and not each.target.role]
            cracks = set(map(id, likely_cracks([each.identity for each in own])))
            for target in (each for each in own if id(each.identity) in cracks):
                target.kind = "crack"
