"""The decisions on a sensor's events, with their checks."""

from collections import defaultdict
from typing import TYPE_CHECKING

from damqc_desktop.model.events import Check, Decision, Seen, Verdict

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import Project

SAME_AS = "event.same_as"  # why an event is withdrawn that another copy found under another id


def _kept_ids(project: "Project", sensor: int) -> dict[str, str]:
    if not (project.journal.has_merges and project.about("decision", sensor)):
        return {}
    twins = {
        each.id: each.part_of for each in project.stored_events(sensor) if each.revisions[-1].why["code"] == SAME_AS
    }
    return {key: twins.get(host, host) for key, host in twins.items()}


def decisions_on(project: "Project", sensor: int) -> dict[str, list[Decision]]:
    """By event, oldest first. A query that the decider had not seen, in another copy, still awaits its answer."""
    actions, kept = project.actions, _kept_ids(project, sensor)
    found, checks = defaultdict[str, list[Decision]](list), defaultdict[str, list[tuple[int, Check]]](list)
    for record in project.about("check", sensor):
        by = actions[record.action]
        for event, decision in record.body["events"]:
            check = Check(record.body["confirms"], by.reviewer, by.at, by.comment, by.id)
            checks[kept.get(event, event)].append((decision, check))
    for record in project.about("decision", sensor):
        by, verdict = actions[record.action], Verdict(record.body["verdict"])
        for event, seen in {kept.get(key, key): seen for key, seen in record.body["events"]}.items():
            own = tuple(
                check
                for decision, check in checks[event]
                if decision == by.id or (not check.confirms and by.is_apart_from(actions[check.action]))
            )
            made = by.reviewer, by.at, by.comment, by.id, Seen(**seen)
            rivals = project.reconciled.rivals
            rival = next((rivals[key] for key in (event, *kept) if kept.get(key, key) == event and key in rivals), "")
            found[event].append(Decision(verdict, *made, own, rival))
    return found
