"""A merge in words: what it brings, and where two copies disagree. And the settling of that."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import READING_DECISIONS, Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.site_records import SITE_RECORDS
from damqc_desktop.model.times import from_ticks, show_date, show_time
from damqc_desktop.project import undo
from damqc_desktop.project.merging import Merged, merging
from damqc_desktop.project.readings import load
from damqc_desktop.project.reconciling import Disagreement, Side
from damqc_desktop.project.sign_offs import sign_offs
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.three_way import ABSENT
from damqc_desktop.review.audit import describe
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.queue import Review

_OF_A_SENSOR = {
    "limits": "The limits",
    "rezeroes": "The re-zeroes",
    "conversions": "The conversion",
    "sensor": "The description",
}
_COUNTED = {"decision": "decision", "check": "check", "note": "note", "visit": "visit", "sign-off": "sign-off"}


@dataclass(frozen=True)
class Matter:
    """A disagreement, as it is shown."""

    about: str
    ways: tuple[str, str]  # with who chose each
    sensor: int | None
    disagreement: Disagreement
    events: tuple[str, ...] = ()  # all on which the same two decisions differ

    @property
    def told(self) -> str:
        return f"{self.about}: {self.ways[0]}, or {self.ways[1]}."


def _shown(value: Any) -> str:
    if value is ABSENT or value in (None, "", [], {}):
        return "none"
    if isinstance(value, dict):
        own = {
            name: each
            for name, each in value.items()
            if each not in (None, "", [], {}) and name not in ("id", "inputs", "source")
        }
        return str(
            own.get("formula") or ", ".join(f"{name.replace('_', ' ')} {_shown(each)}" for name, each in own.items())
        )
    return (
        "; ".join(map(_shown, value))
        if isinstance(value, list)
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def _about(project: Project, found: Disagreement) -> tuple[str, int | None]:
    topic, subject = found.topic, found.subject
    if topic == "settings" and subject.startswith("sensor:"):
        subject = int(subject.removeprefix("sensor:"))
    if subject in project.every_sensor:
        name = project.every_sensor[subject].name
        if topic == "decision":
            key, seen = found.sides[1].body["events"][0]
            return f"The {seen['kind']} on {name} from {show_date(from_ticks(seen['start']))} ({key})", subject
        if topic == "readings":
            return (
                f"The readings of {name} from "
                f"{' to '.join(show_time(from_ticks(each)) for each in found.clashes[0][1:])}",
                subject,
            )
        return f"{_OF_A_SENSOR.get(topic, 'The settings')} of {name}", subject
    if topic == "import":
        return f"'{describe(project, project.actions[subject])}', whose readings a later import relies on", None
    body: Any = next((side.body for side in found.sides if side.body), {})
    if topic in SITE_RECORDS:
        return (told := SITE_RECORDS[topic].of(body).told)[0].upper() + told[1:], None
    if topic in ("instrument", "visit"):
        return f"The instrument {body['name']}" if topic == "instrument" else f"The visit of {body['date']}", None
    return (
        "The project's title"
        if topic == "title"
        else f"The settings of the {' '.join(subject.replace(':', ' ').split())}",
        None,
    )


def _way(found: Disagreement, number: int) -> str:
    side = found.sides[number]
    if found.topic == "decision":
        what = side.body["verdict"] + f", '{side.action.comment}'" * bool(side.action.comment)
    elif found.topic in ("readings", "import"):
        what = READING_DECISIONS[side.body["mark"]] if found.topic == "readings" else "kept" if side.body else "undone"
    else:
        parts = (
            (" ".join(name for name in path if name not in ("facts", "list")).replace("_", " ").strip(), ways[number])
            for path, *ways in found.clashes
        )
        what = "; ".join(f"{name}: " * (name not in ("", "text")) + _shown(value) for name, value in parts)
    is_used = number and found.topic not in ("decision", "readings", "import")
    return f"{what} ({side.action.reviewer}, {side.action.at[:10]}{'; used for now' * bool(is_used)})"


def matters(project: Project) -> list[Matter]:
    alike = defaultdict[object, list[Disagreement]](list)
    for at, each in enumerate(project.reconciled.disagreements):
        alike[(each.subject, *(side.action.id for side in each.sides)) if each.topic == "decision" else at].append(each)
    found = []
    for first, *rest in alike.values():
        about, sensor = _about(project, first)
        about += f", and {words.count(len(rest), 'other event')}" * bool(rest)
        ids = (side.body["events"][0][0] for each in (first, *rest) for side in each.sides if each.topic == "decision")
        found.append(Matter(about, (_way(first, 0), _way(first, 1)), sensor, first, tuple(ids)))
    return found


def settle(project: Project, matter: Matter, side: Side, comment: str = "") -> None:
    found = matter.disagreement
    if found.topic == "decision":
        items = [item for item in Review(project).find(matter.events) if item.decisions]
        decide(project, items, Verdict(side.body["verdict"]), comment or side.action.comment)
    elif found.topic == "import":
        undo.insist(project, project.actions[found.subject], redo=side.body)
    else:
        project.record([(found.topic, found.subject, side.body)], comment)


@dataclass(frozen=True)
class Summary:
    lines: list[str]
    actions: list[tuple[str, str, str]]  # when, by whom, and what
    disagreements: list[str]  # that the merge opens


def _readings_brought(before: Project, after: Project) -> tuple[int, int]:
    """How many are new, and how many give a second value for a time. Only imports that overlap are read."""
    added = conflicting = 0
    with after.database.reading() as connection:
        for key, info in ((key, info) for key, info in after.sensors.items() if not after.inputs(key)):
            known = before.every_sensor[key].batches if key in before.every_sensor else ()
            sources = {each.source for each in known}
            if not (new := [each for each in info.batches if each.source not in sources]):
                continue
            first, last = min(each.first for each in new), max(each.last for each in new)
            if not (old := [each for each in known if each.last >= first and each.first <= last]):
                added += sum(each.size for each in new)
                continue
            was, now = (load(connection, each).times for each in (old, [*old, *new]))
            times = len(np.unique(now)) - len(np.unique(was))
            added, conflicting = added + times, conflicting + len(now) - len(was) - times
    return added, conflicting


def _summary(merged: Merged) -> Summary:
    before, after, brought = merged
    standing = [each for each in brought if each.id in after.standing]
    counts = Counter(topic for each in standing for topic in {record.topic for record in each.records})
    counts["decision"] = sum(
        len(record.body["events"]) for each in standing for record in each.records if record.topic == "decision"
    )
    others = sum(
        not {record.topic for record in each.records} & {*_COUNTED, "import", "baseline", "alarm", "upgrade"}
        for each in standing
    )
    added, conflicting = _readings_brought(before, after)
    parts = [
        *[words.count(added, "reading")] * bool(added),
        *[words.count(new := len(after.sensors.keys() - before.sensors.keys()), "new sensor")] * bool(new),
        *(words.count(counts[topic], noun) for topic, noun in _COUNTED.items() if counts[topic]),
        *[f"{words.count(others, 'change')} to the set-up or the reports"] * bool(others),
        *[f"the undoing of {words.count(undone := len(before.standing - after.standing), 'earlier action')}"]
        * bool(undone),
    ]
    authors = [name for name in dict.fromkeys(each.reviewer for each in brought) if name != "automatic"]
    known = {each.told for each in matters(before)}
    opened = [each.told for each in matters(after) if each.told not in known]
    lines = [
        f"It brings {words.listed(parts, 9)}" + f", by {words.listed(authors)}" * bool(authors) + "."
        if parts
        else "It brings no new readings, decisions or set-up."
    ]
    lines += [
        f"The two copies disagree on {words.count(len(opened), 'matter')}. Both ways are kept until someone "
        "settles each."
    ] * bool(opened)
    lines += [f"For {words.count(conflicting, 'reading')} the copies have different values, and both are kept."] * bool(
        conflicting
    )
    others_work = ((each.action, own) for each in sign_offs(after) for own in after.actions.values())
    if any(
        (signed.id in before.actions) != (own.id in before.actions) and signed.is_apart_from(own)
        for signed, own in others_work
    ):
        lines.append("What was done apart from a sign-off will show as amendments to its period.")
    actions = [
        (each.at[:16].replace("T", " "), each.reviewer, f"{each.verb.capitalize()}: " * bool(each.target) + text)
        for each in brought
        if (text := describe(after, each)) and not any(record.topic == "upgrade" for record in each.records)
    ]
    return Summary(lines if brought else ["This project already has all that is in the other copy."], actions, opened)


def merge(project: Project, other: Path, job: Job, trial: bool = False) -> Summary:
    """A trial changes nothing."""
    with merging(project, other, job, trial) as merged:
        return _summary(merged)
