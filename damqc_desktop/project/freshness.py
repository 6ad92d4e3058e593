"""Whether a result is out of date: it is when any of its inputs has changed, or the code that made it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from damqc_desktop.model.about import RESOURCES
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.events import REJECTED
from damqc_desktop.model.site_records import SITE_RECORDS
from damqc_desktop.model.times import ticks
from damqc_desktop.project.blobs import to_json
from damqc_desktop.project.visits import works_on

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import Project

PACKAGE = Path(__file__).resolve().parents[1]
_SHAPE_RESULTS = ("analysis", "engine", "model", "numerics", "project", "review")
_CHANGE_NO_RESULT = ("alarm", "check", "decision", "note", "sign-off", "title", *SITE_RECORDS)


@cache
def code_digest() -> str:
    files = [file for name in _SHAPE_RESULTS for file in sorted((PACKAGE / name).rglob("*.py"), key=Path.as_posix)]
    # Line ends differ between checkouts of the same code.
    source = b"".join(file.read_bytes() for file in files).replace(b"\r", b"")
    return xxhash.xxh3_64_hexdigest(source + (RESOURCES / "pattern_forest.npz").read_bytes())


def digest(facts: Any) -> str:
    return xxhash.xxh3_64_hexdigest(to_json(facts))


def _corrections(project: "Project", sensor: int) -> list[Any]:
    def own(key: int) -> list[Any]:
        info, outages = (
            project.every_sensor[key],
            [[ticks(each.start), ticks(each.end)] for each in project.outages(key)],
        )
        works = repr(works_on(project, key))
        return [info.kind, info.unit, project.offsets(key), project.latest("conversions", key), outages, works]

    return [own(key) for key in (sensor, *project.upstream(sensor))]


def flags_basis(project: "Project", sensor: int) -> list[Any]:
    """All that decides which of a sensor's readings others may use."""
    basis = [value for name, value in project.basis(sensor).items() if name not in ("limits", "baseline")]
    return [*basis, *(record.action for record in project.about("readings", sensor))]


def _rejections(project: "Project", sensor: int) -> list[int]:
    """The actions that reject its readings or take a rejection back. Keeping any other matters only to a crack."""
    if project.every_sensor[sensor].kind == "crack":
        return [record.action for record in project.about("readings", sensor)]
    actions, spans = [], list[tuple[int, int]]()
    for _, _, body, action in project.about("readings", sensor):
        if body["mark"] == REJECTED:
            spans.append((body["start"], body["end"]))
        if body["mark"] == REJECTED or any(start <= body["end"] and end >= body["start"] for start, end in spans):
            actions.append(action)
    return actions


def baseline_digest(baselines: Sequence[Baseline]) -> str:
    return digest(repr(list(baselines)))


def basis_of(project: "Project", sensor: int) -> dict[str, str]:
    """In parts, so that a run can say why an event has gone."""
    info, loads, thermometer = project.every_sensor[sensor], project.loads(sensor), project.thermometer(sensor)
    return {
        "code": code_digest(),
        "readings": project.readings_digest(sensor),
        "decisions": digest([*_rejections(project, sensor), *project.reconciled.void.get(sensor, ())]),
        "settings": digest(project.settings(info.scopes)),
        "limits": digest(project.latest("limits", sensor)),
        "corrections": digest(_corrections(project, sensor)),
        "loads": digest([info.role, {role: [load, _corrections(project, load)] for role, load in loads.items()}]),
        "inputs": digest([flags_basis(project, each) for each in project.rests_on(sensor)]),
        "channels": digest(
            [
                project.can_move(sensor),
                project.keeps_house(sensor),
                thermometer and project.readings_digest(thermometer),
            ]
        ),
        "baseline": baseline_digest(project.baselines(sensor)),
    }


def outdated_by(before: "Project", after: "Project") -> list[int]:
    """The sensors to analyse again after an edit. It runs at every decision, so it looks no further than it must."""
    added = after.journal.stored[len(before.journal.stored) :]
    records = [record for action in added for record in after.actions[action.target or action.id].records]
    decided = {record.subject for record in records if record.topic == "decision" and after.is_crack(record.subject)}
    records = [record for record in records if record.topic not in _CHANGE_NO_RESULT]
    reached = decided | {record.subject for record in records if record.topic == "readings"}
    if any(record.topic != "readings" for record in records):
        reached = set(after.sensors)
    while reached and (
        more := {key for key in after.sensors.keys() - reached if not reached.isdisjoint(after.rests_on(key))}
    ):
        reached = reached | more
    return [
        key
        for key in after.sensors
        if key in reached
        and not after.is_current(key)
        and (key not in before.sensors or before.basis(key) != after.basis(key))
    ]
