"""The page for the owner: the state of the structure, what has changed, and what to do."""

from collections import Counter, defaultdict
from datetime import date

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.events import ENDED
from damqc_desktop.model.states import State
from damqc_desktop.model.times import FIRST_TIME, show_date, ticks
from damqc_desktop.project.sign_offs import SignOff, sign_offs
from damqc_desktop.report.document import Blocks, Grid, Heading, Text
from damqc_desktop.report.parts.coverage import Coverage
from damqc_desktop.report.parts.readings import records_set
from damqc_desktop.report.parts.subject import STATE_FILLS, Subject
from damqc_desktop.review.assessing import assessment_for, tasks_in
from damqc_desktop.review.findings import Finding
from damqc_desktop.review.queue import Item

_NEW, _LARGER = "New", "Larger than before"
_GOING_ON, _STILL_OPEN = "Going on from before this period", "Still open from before this period"
_GROWN = 1.1
_MOST_LINES = 6  # of one finding; its other instruments are named in one more


def _state(subject: Subject, coverage: Coverage) -> str:
    found = [each for each in subject.findings if each.state > State.REVIEWED]
    if not found:
        return coverage.all_clear("No movement is open or marked as unexplained.")
    counts = Counter(each.state for each in found)
    told = "; ".join(f"{state.label}: {counts[state]:,}" for state in sorted(counts, reverse=True))
    if len(found) == 1:
        return f"{found[0].title}. " + coverage.all_clear("No other finding needs attention.")
    return f"{found[0].title}. In all, {words.count(len(found), 'finding')} need attention ({told})."


def _row(number: int, finding: Finding, subject: Subject) -> tuple[str, ...]:
    lines, rest = finding.lines[:_MOST_LINES], [subject.contents.name(key) for key in finding.sensors[_MOST_LINES:]]
    lines += [f"Also on {words.listed(rest, 60)}."] * bool(rest)
    return str(number), finding.state.label.capitalize(), "\n".join([f"{finding.title}.", *lines]), finding.standing


def _last_sign_off(subject: Subject) -> SignOff | None:
    period = subject.contents.period
    last = subject.span.end if subject.span else period.end
    before = last if period.start == FIRST_TIME else min(last, period.start)
    earlier = (each for each in sign_offs(subject.project) if each.site in subject.sites and each.period.end < before)
    return max(earlier, key=lambda each: (each.period.end, each.action.at), default=None)


def _is_new(item: Item, since: np.datetime64, signed: SignOff | None) -> bool:
    """What began long ago is news too, if a report was signed before it was found."""
    return bool(item.event.start >= since or (signed and item.stored.revisions[0].at > signed.action.at))


def _has_grown(item: Item, since: np.datetime64) -> bool:
    then = [each for each in item.stored.revisions if each.through <= ticks(since)][-1:]
    return any(
        abs(item.event.size) > _GROWN * abs(each.size) or each.kind != item.event.kind == "acceleration"
        for each in then
    )


def _how_it_changed(items: list[Item], since: np.datetime64, signed: SignOff | None) -> str:
    if items and all(_is_new(each, since, signed) for each in items):
        return _NEW
    if any(_has_grown(each, since) or each.event.start >= since for each in items):
        return _LARGER
    if items and all(each.event.end < since and each.stored.state == ENDED for each in items):
        return _STILL_OPEN
    return _GOING_ON


def _changes(subject: Subject) -> Blocks:
    signed = _last_sign_off(subject)
    since = signed.period.end if signed else subject.contents.period.start
    if since == FIRST_TIME:
        return
    numbers: dict[str, list[str]] = {name: [] for name in (_NEW, _LARGER, _GOING_ON, _STILL_OPEN)}
    for number, finding in enumerate(subject.findings, 1):
        numbers[_how_it_changed(finding.items, since, signed)].append(str(number))
    sentences = [
        f"{name}: finding{'s' * (len(own) > 1)} {words.listed(own, 40)}." for name, own in numbers.items() if own
    ]
    loads = (each for each in subject.contents.facts.values() if each.info.role in ("level", "rain"))
    sentences += [told for each in loads for told in records_set(each)]
    sentences += [
        f"{each.title} on {each.when}. {subject.contents.changes_at(each, subject.job).summary}"
        for each in subject.contents.site_events
    ]
    amended = len(subject.contents.amendments.merged())
    sentences += [f"{words.count(amended, 'amendment')} came after a sign-off."] * bool(amended)
    yield Heading(
        f"Since the last report, which was signed off to {show_date(since)}" if signed else "In this period", 2
    )
    yield Text(" ".join(sentences) or "There is no new finding.")


def _closed(subject: Subject) -> str:
    """What looked like movement must not go without a word."""
    found, names = {item.id for each in subject.findings for item in each.items}, defaultdict[str, dict](dict)
    for item in subject.items:
        if item.may_be_movement and item.verdict and item.id not in found and item.event.kind != "limit":
            names[item.verdict][f"{subject.contents.name(item.sensor)} ({item.event.kind})"] = None
    return " ".join(
        f"Possible movement that was closed as '{verdict}': {words.listed(list(own), 12)}."
        for verdict, own in names.items()
    )


def _to_do(subject: Subject) -> Blocks:
    """The engineer's own words. They cannot be taken to cover a finding that is still open."""
    period, today = subject.contents.period, str(date.today())
    written = [
        own.recommendations for site in subject.whole_sites if (own := assessment_for(subject.project, site, period))
    ]
    tasks = [each for each in tasks_in(subject.contents.selection, period) if not each.closed]
    lines = [line.lstrip("-•* ") for text in written for line in text.splitlines() if line.strip()]
    advice = defaultdict[str, list[str]](list)
    for number, finding in enumerate(subject.findings, 1):
        if finding.advice and (not lines or any(item.is_open for item in finding.items)):
            advice[finding.advice].append(str(number))
    lines += [f"Finding{'s' * (len(own) > 1)} {words.listed(own, 40)}: {text}" for text, own in advice.items()]
    for each in tasks:
        about = each.owner, each.due and f"due {each.due}", "overdue" * ("" < each.due < today)
        lines.append(each.text + f" ({', '.join(filter(None, about))})" * any(about))
    if lines:
        yield Heading("What to do", 2)
        yield from (Text(line, "bullet") for line in lines)


def summary(subject: Subject) -> Blocks:
    coverage = Coverage(subject)
    yield Text(_state(subject, coverage), "lead")
    rows = [_row(number, each, subject) for number, each in enumerate(subject.findings, 1)]
    yield Grid("", ("No.", "State", "Finding", "The engineer's decision"), rows, (4.5, 11, 59.5, 25), STATE_FILLS)
    yield Text(_closed(subject))
    yield from _changes(subject)
    yield from _to_do(subject)
    yield Heading("What this covers", 2)
    yield from (Text(each, "bullet") for each in coverage.in_short())
