"""The appendices on events, data quality, excluded readings and amendments."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from damqc_desktop.model import words
from damqc_desktop.model.crack_trends import STATUS_COLOURS
from damqc_desktop.model.events import FAULT_KINDS
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import Period
from damqc_desktop.report.document import Blocks, Grid, Text
from damqc_desktop.report.parts.coverage import Coverage
from damqc_desktop.report.parts.subject import Subject, when
from damqc_desktop.review.amendments import period_text
from damqc_desktop.review.life import in_full
from damqc_desktop.review.queue import Item

_MOST_ALIKE = 3
_MOST_FAULTS = 150  # rows of faults in the data, or of exclusions; the CSV files have all


def _event_row(subject: Subject, item: Item, finding: int | None = None) -> tuple[str, ...]:
    contents = subject.contents
    evidence = contents.witnesses.about(item.sensor, item.event).conclusion
    decided = "\n".join(in_full(item, ", amendment" * (item.id in contents.amended)))
    about = f"{item.event.kind}\n{item.id}" + f"\nFinding {finding}" * bool(finding)
    return contents.name(item.sensor), about, when(item.span), f"{item.event.reason} Evidence: {evidence}.", decided


def _fault_rows(subject: Subject, faults: list[Item]) -> Iterator[tuple[str, ...]]:
    """Many of one kind on one sensor, decided alike, are one row."""
    alike = defaultdict[tuple, list[Item]](list)
    for each in faults:
        said = (each.decision.verdict, each.decision.comment) if each.decision else None
        alike[each.sensor, each.event.kind, said, each.is_open, each.id in subject.contents.amended].append(each)
    for own in alike.values():
        if len(own) <= _MOST_ALIKE:
            yield from (_event_row(subject, each) for each in own)
            continue
        span = Period(min(each.span.start for each in own), max(each.span.end for each in own))
        name, _, first, found, decided = _event_row(subject, own[0])
        found = f"events.csv has each. The most notable, {own[0].id}, is of {first}. {found}"
        yield name, f"{own[0].event.kind}\n{len(own):,} times", when(span), found, decided


def events(subject: Subject) -> Blocks:
    heading, shares = ("Sensor", "Event", "When", "What was found", "Decision"), (14, 11, 16.5, 41.5, 17)
    numbers = {item.id: number for number, each in enumerate(subject.findings, 1) for item in each.items}
    moves = sorted(
        (each for each in subject.items if each.may_be_movement or each.id in numbers),
        key=lambda each: numbers.get(each.id, 10**9),
    )
    faults = sorted(
        (each for each in subject.items if not each.may_be_movement and each.id not in numbers),
        key=lambda each: (not each.is_open, not each.decisions),
    )
    gone = [each for each in subject.contents.withdrawn if each.may_be_movement or each.decisions]
    yield Grid(
        "Limit crossings and possible movement",
        heading,
        [_event_row(subject, each, numbers.get(each.id)) for each in moves],
        shares,
    )
    rows = list(_fault_rows(subject, faults))
    some = f": {_MOST_FAULTS} of {len(rows):,} rows; events.csv has all" * (len(rows) > _MOST_FAULTS)
    yield Grid(f"Faults and gaps in the data{some}", heading, rows[:_MOST_FAULTS], shares)
    yield Grid(
        "Withdrawn events",
        (*heading[:3], "As last found", "What became of it"),
        [_event_row(subject, each) for each in gone],
        shares,
    )


def _are(count: int) -> str:
    return "is" if count == 1 else "are"


def completeness(subject: Subject) -> Blocks:
    contents, items, total = subject.contents, subject.items, Counter[Flag]()
    for each in contents.facts.values():
        total.update(each.flags)
    coverage = Coverage(subject)
    excluded = sum(exclusion.count for each in contents.facts.values() for exclusion in each.exclusions)
    yield Text(
        f"Of {words.count(total.total(), 'reading')} from {words.count(len(coverage.facts), 'sensor')}, "
        f"{total[Flag.FAIL]:,} failed, {total[Flag.SUSPECT]:,} {_are(total[Flag.SUSPECT])} suspect "
        f"and {total[Flag.MISSING]:,} {_are(total[Flag.MISSING])} missing. Excluded from the cleaned record: "
        f"{excluded:,}. "
        f"Events: {len(items):,}, with "
        f"{words.count(sum(item.event.kind in FAULT_KINDS for item in items), 'fault')} in the data "
        f"and {words.count(sum(item.event.kind == 'gap' for item in items), 'gap')}. Still open: "
        f"{contents.open_events:,}."
        + f" Besides these, {len(contents.withdrawn):,} withdrawn; events.csv has them all."
        * bool(contents.withdrawn)
    )
    yield from (Text(each, "bullet") for each in coverage.in_full())
    counted = Flag.SUSPECT, Flag.FAIL, Flag.NOT_EVALUATED
    rows = [
        (
            each.info.name,
            f"{each.readings:,}",
            f"{each.completeness:.1%}",
            *(f"{each.flags[flag]:,}" for flag in counted),
        )
        for each in coverage.facts.values()
        if each.completeness < 0.9995 or any(each.flags[flag] for flag in counted)
    ]
    heading = "Sensor", "Readings", "Complete", "Suspect", "Failed", "Not evaluated"
    yield Grid("Sensors with missing or flagged readings", heading, rows, (35, 13, 13, 13, 13, 13))
    if sound := len(coverage.facts) - len(rows):
        yield Text(
            f"Complete, with every reading passed: {words.count(sound, 'sensor')}. Completeness is against each "
            "sensor's own schedule.",
            "note",
        )


def excluded(subject: Subject) -> Blocks:
    found = [(facts, each) for facts in subject.contents.facts.values() for each in facts.exclusions]
    found.sort(key=lambda pair: (not pair[1].hides_limit, pair[1].by == "automatic"))
    hiding = sum(each.hides_limit for _, each in found)
    rows = [
        (
            *(facts.info.name, when(each.span), f"{each.count:,}", each.by, each.why),
            "YES"
            if each.hides_limit
            else "no"
            if subject.project.limits(facts.info.id) or facts.info.kind == "crack"
            else "no limits set",
        )
        for facts, each in found[: hiding + _MOST_FAULTS]
    ]
    told = "These stay in the raw record, and are left out of the cleaned one." if rows else "No reading was excluded."
    told += f" {words.count(hiding, 'exclusion')} would otherwise cross a limit." * bool(hiding)
    yield Text(told + f" readings.csv has {len(found) - len(rows):,} more." * (len(found) > len(rows)))
    heading = "Sensor", "When", "Readings", "By", "Why", "Hides a limit crossing"
    yield Grid("Excluded readings", heading, rows, (17, 16, 10, 11, 35, 11), {"YES": STATUS_COLOURS["Ao"][0]})


def amendments(subject: Subject) -> Blocks:
    found, rows = subject.contents.amendments, []
    for each, names in found.merged():
        signed, again = each.sign_off, found.signed_again(each.sign_off)
        by = f"{each.causes[-1].reviewer}, {each.causes[-1].at[:10]}" if each.causes else "automatic"
        period = period_text(signed) + (f"\nSigned again on {again.action.at[:10]}" if again else "")
        rows.append((period, words.listed(names), each.text, by))
    yield Text("Nothing has changed since the period was signed off." * (bool(found.sign_offs) and not rows))
    yield Grid("Amendments since sign-off", ("Signed period", "Sensors", "What changed", "By"), rows, (21, 17, 48, 14))
