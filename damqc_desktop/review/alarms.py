"""Which events are worth an alarm that has not been raised yet."""

from itertools import takewhile
from typing import Any

from damqc_desktop.model import words
from damqc_desktop.model.events import GROWTH_RULE, JUMP_RULE
from damqc_desktop.model.times import show_time
from damqc_desktop.project import journal
from damqc_desktop.project.database import OneTransaction
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.asking_again import GOES_ON, REMAINS, STILL_SPEEDS_UP
from damqc_desktop.review.queue import Item, Review


def _occasion(item: Item) -> list[Any] | None:
    """An event alarms once for each of these: each level, jump or change of pace, and each time that it is
    worse than was decided.

    A crossing that merely goes on after a decision is back in the queue, but sounds no second alarm."""
    event = item.event
    if not (event.kind in ("limit", "acceleration") or event.rule in (JUMP_RULE, GROWTH_RULE)) or item.is_withdrawn:
        return None
    if item.decisions and item.asks_again in ("", GOES_ON, REMAINS, STILL_SPEEDS_UP):
        return None
    return [
        event.score if event.kind == "limit" else event.repeats if event.rule == JUMP_RULE else event.kind,
        item.decisions[-1].action if item.decisions else None,
    ]


def _due(project: Project, items: list[Item]) -> list[Item]:
    raised = {(record.body["event"], *record.body["key"]) for record in project.records["alarm"]}
    return [item for item in items if (occasion := _occasion(item)) and (item.id, *occasion) not in raised]


def raise_alarms(review: Review) -> list[Item]:
    """Records and returns them, oldest first. Each is raised once, by whichever program sees it first."""
    if not (due := _due(review.project, review.open)):
        return []
    with review.project.database.writing() as connection:
        latest = Project(OneTransaction(review.project.path, connection), journal.AUTOMATIC, review.project)
        due = sorted(_due(latest, due), key=lambda item: item.event.start)
        records = [
            ("alarm", item.sensor, {"event": item.id, "key": _occasion(item), "message": item.event.message})
            for item in due
        ]
        if records:
            journal.add_action(connection, journal.AUTOMATIC, records)
    return due


def alarm_text(project: Project, item: Item) -> str:
    when = item.event.end if item.event.rule == GROWTH_RULE else item.event.start
    return f"{show_time(when)}  {project.every_sensor[item.sensor].full_name}: {item.event.reason}"


def standing_alarms(review: Review) -> list[str]:
    """Those that were raised and have not been decided, the most urgent last."""
    raised = {record.body["event"] for record in review.project.records["alarm"]}
    return [alarm_text(review.project, item) for item in reversed(review.open) if item.id in raised and _occasion(item)]


def news_since(before: Review, now: Review) -> str:
    """What a run has put at the head of the queue; empty, or a sentence and a space."""
    known = {item.id for item in takewhile(lambda item: item.may_be_movement, before.open)}
    new = [item for item in takewhile(lambda item: item.may_be_movement, now.open) if item.id not in known]
    crossings = sum(item.event.kind == "limit" for item in new)
    counts = {"limit crossing": crossings, "possible movement": len(new) - crossings}
    told = [words.count(count, what) for what, count in counts.items() if count]
    return f"New or open again: {words.listed(told)}. " * bool(told)
