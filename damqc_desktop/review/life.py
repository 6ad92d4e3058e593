"""An event's history in words."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import ACTIVE, Revision, Seen
from damqc_desktop.model.messages import say
from damqc_desktop.model.times import from_ticks, show_duration
from damqc_desktop.review.queue import Item


def size_text(kind: str, size: float, unit: str) -> str:
    return (
        show_duration(size) if kind == "gap" else words.amount(size, "mm" if kind == "crack" else unit) if size else ""
    )


def state_reason(item: Item) -> str:
    """Why it has ended or was withdrawn, where a run no longer finds it."""
    return "" if item.stored.found else say(item.stored.revisions[-1].why)


def standing(item: Item) -> str:
    """In a few words: its verdict or that it is open, and what has become of it."""
    if item.asks_again:
        text = f"open again, as {item.asks_again}; it was {item.decisions[-1].verdict.value}"
    else:
        text = item.verdict or "open" * item.is_open
    gone = f"{item.stored.state}: {state_reason(item)}" * (not item.stored.found)
    return "; ".join(filter(None, [text, gone]))


def _told(revision: Revision) -> str:
    why = say(revision.why)
    told = (
        why
        if revision.state == ACTIVE or revision.why["code"] in ("event.found", "event.revised")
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
    return [each for _, each in sorted(placed, key=lambda pair: pair[0])]
