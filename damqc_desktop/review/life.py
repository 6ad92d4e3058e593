"""An event's history in words."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.limits import SIDES
from damqc_desktop.model import words
from damqc_desktop.model.events import ACTIVE, GROWTH_RULE, JUMP_RULE, SHEAR_RULE, Revision, Seen
from damqc_desktop.model.messages import say
from damqc_desktop.model.times import from_ticks, show_duration
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.queue import Item


def size_text(kind: str, size: float, unit: str, rule: str = "") -> str:
    if kind == "crack" or rule in ("width", "accumulated"):
        unit = "mm a year" if rule == GROWTH_RULE and kind == "crack" else "mm"
    return show_duration(size) if kind == "gap" else words.amount(size, unit) if size else ""


def state_reason(item: Item) -> str:
    """Why it has ended or was withdrawn, where a run no longer finds it."""
    return "" if item.stored.found else say(item.stored.revisions[-1].why)


def verdict_text(item: Item) -> str:
    if item.asks_again:
        return f"open again, as {item.asks_again}" + f"; it was {item.decisions[-1].verdict.value}" * (
            not item.decisions[-1].rival
        )
    return item.verdict or "open" * item.is_open


def fate(item: Item) -> str:
    """What has become of an event that the latest run did not find."""
    return "withdrawn: " * item.is_withdrawn + state_reason(item)


def standing(item: Item) -> str:
    return "; ".join(filter(None, [verdict_text(item), fate(item)]))


def in_full(item: Item, remark: str = "") -> list[str]:
    """Its verdict with who gave it, the comment, and its fate: a line each. The `remark` follows the date."""
    lines = [verdict_text(item)]
    if item.decisions:
        made = item.decisions[-1]
        lines = [f"{lines[0]} ({made.reviewer}, {made.at[:10]}{remark})", made.comment]
        lines += [f"{each.told}, {each.at[:10]}" + f": {each.comment}" * bool(each.comment) for each in made.checks]
    return list(filter(None, [*lines, fate(item)]))


def _told(revision: Revision) -> str:
    why = say(revision.why)
    told = (
        why
        if revision.state == ACTIVE or revision.why["code"] in ("event.found", "event.revised", "event.revised_as")
        else f"{revision.state}: {why}"
    )
    return told[0].upper() + told[1:]


class Step(NamedTuple):
    """A revision or a decision, and the event as it then stood."""

    at: str
    by: str
    what: str
    kind: str
    start: np.datetime64
    end: np.datetime64
    size: float
    newest_reading: np.datetime64 | None


def steps_of(item: Item) -> list[Step]:
    """Oldest first."""

    def step(at: str, by: str, what: str, event: Revision | Seen, newest: np.datetime64 | None) -> Step:
        return Step(at, by, what, event.kind, from_ticks(event.start), from_ticks(event.end), event.size, newest)

    placed = [
        (number, step(each.at, "automatic", _told(each), each, from_ticks(each.through)))
        for number, each in enumerate(item.stored.revisions, 1)
    ]
    for made in item.decisions:
        what = made.verdict.value.capitalize() + f": {made.comment}" * bool(made.comment)
        placed.append((made.seen.revisions, step(made.at, made.reviewer, what, made.seen, None)))
        for each in made.checks:
            what = ("Confirmed" if each.confirms else "Queried") + f": {each.comment}" * bool(each.comment)
            placed.append((made.seen.revisions, step(each.at, each.reviewer, what, made.seen, None)))
    return [each for _, each in sorted(placed, key=lambda pair: pair[0])]


def headline(project: Project, item: Item) -> str:
    """The event in a few words, for a row of a list."""
    event = item.event
    size = size_text(event.kind, abs(event.size), project.every_sensor[item.sensor].unit, event.rule)
    moved = f"{'up' if event.size > 0 else 'down'} {size}" if size else ""
    if event.kind == "limit":
        level = (
            "allowable width"
            if event.rule not in SIDES
            else f"{event.crossing.level if event.crossing else 'warning'} "
            f"{'rate' if event.rule == 'rate' else 'level'}"
        )
        return f"Crossed its {level}" + f" by {size}" * (bool(size) and event.rule in SIDES)
    if event.kind == "crack":
        verb = "Jumps" if event.rule == JUMP_RULE else "Opens" if event.size > 0 else "Closes"
        return f"{verb} by {size}" if size else "Unusual change"
    if event.rule == SHEAR_RULE:
        return f"Shear of {size}" + ", speeding up" * (event.kind == "acceleration")
    if event.kind in ("gap", "stuck", "range"):
        return {"gap": f"No readings for {size}", "stuck": "Stuck at one value", "range": "Impossible or unreadable"}[
            event.kind
        ]
    name = {
        "acceleration": "Speeding up",
        "behaviour": "Unlike its past",
        "drift": "Steady trend" if event.rule == "trend" else "Drift",
    }.get(event.kind, event.kind.capitalize())
    came_back = "came back" * (bool(event.returned) and event.kind == "shift")
    return ", ".join(
        filter(None, (name, f"{size} so far" if size and event.kind == "acceleration" else moved, came_back))
    )
