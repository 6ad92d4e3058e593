"""The page of findings: plain sentences, exceptions first."""

from collections import Counter, defaultdict

from damqc_desktop.model import words
from damqc_desktop.model.events import FAULT_KINDS, WHOLE_RECORD_RULES, Verdict
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import from_ticks, show_date, show_duration
from damqc_desktop.report.contents import Contents
from damqc_desktop.review.audit import amendments
from damqc_desktop.review.overview import silent_sensors
from damqc_desktop.review.queue import Item

_MOST_NAMED = 20
_PAGE_LINES, _LINE = 28, 112  # what is left of a Letter page, and the letters to a line


def _short(name: str) -> str:
    return name if len(name) <= 48 else f"{name[:30]}…{name[-15:]}"


def _each_sensor_first(items: list[Item]) -> list[Item]:
    """What is unsettled comes first, and every sensor gets a line before any gets a second."""
    seen = Counter[int]()
    keys = {}
    for item in sorted(items, key=lambda item: not item.is_unsettled):
        keys[item] = (
            not item.is_unsettled,
            seen[item.sensor],
            item.verdict != Verdict.UNEXPLAINED,
        )
        seen[item.sensor] += 1
    return sorted(items, key=keys.__getitem__)


def _fitted(sections: list[tuple[str, list[str], str, str]]) -> list[tuple[str, list[str]]]:
    """Each is (heading, sentences, what to say with none, where the rest are). Together they keep to a page."""

    def lines(each: int) -> int:
        return sum(1 + len(sentence) // _LINE for _, sentences, _, _ in sections for sentence in sentences[:each])

    each = max((count for count in range(1, _PAGE_LINES) if lines(count) <= _PAGE_LINES), default=1)
    return [
        (
            heading,
            sentences[:each] + [f"And {len(sentences) - each:,} more: see {where}."] * (len(sentences) > each)
            or [otherwise],
        )
        for heading, sentences, otherwise, where in sections
    ]


def findings(contents: Contents) -> list[tuple[str, list[str]]]:
    project, facts = contents.project, contents.facts
    items = sorted((item for own in contents.items.values() for item in own), key=lambda item: item.rank)

    def told(item: Item) -> str:
        event = item.event
        when = f"to {show_date(event.end)}" if event.rule in WHOLE_RECORD_RULES else show_date(event.start)
        return f"{_short(project.sensors[item.sensor].name)}, {when}: {item.event.reason} ({item.verdict or 'open'})"

    def named(items: list[Item]) -> str:
        return words.listed(
            list(dict.fromkeys(_short(project.sensors[item.sensor].name) for item in items)), _MOST_NAMED
        )

    limits = [told(item) for item in _each_sensor_first([item for item in items if item.event.kind == "limit"])]
    unexplained = [item for item in items if item.may_be_movement and item.event.kind != "limit" and item.is_unsettled]
    unexplained = _each_sensor_first(unexplained)
    before = sorted((item for key in facts for item in contents.carried_over(key)), key=lambda item: item.rank)
    earlier = [
        (
            f"Open or unexplained from before this period: {words.count(len(before), 'possible movement')}, "
            f"on {named(before)}."
        )
    ] * bool(before)
    everyone = [f"In all: {words.count(len(unexplained), 'possible movement')}, on {named(unexplained)}."] * (
        len(unexplained) > 3
    )
    cracks = [
        f"{_short(f'{rating.site} {rating.crack}'.strip())}: {rating.trend.lower()} ({', '.join(rating.last_three)})"
        + (f", growing by {words.amount(rating.growth or 0, 'mm', 2)} a year" if rating.growing else "")
        + f". {rating.advice}"
        for rating in contents.ratings.values()
        if rating.category == "Escalation"
        or rating.growing
        or rating.is_opening
        or rating.last_three[-1] in ("Ao", "Ap")
    ]
    silent = [
        f"{_short(facts[key].info.name)} has had no value for {show_duration(days)}."
        for key, days in silent_sensors(project).items()
        if key in facts and from_ticks(project.summary(key)["last_value"] or 0) <= contents.period.end
    ]
    silent += [
        f"{_short(each.info.name)} has no readings in this period." for each in facts.values() if not each.readings
    ]
    faulty = [
        f"{_short(each.info.name)}: {each.flags[Flag.FAIL]:,} of {words.count(each.readings, 'reading')} failed."
        for each in facts.values()
        if 2 * each.flags[Flag.FAIL] > each.readings - each.flags[Flag.MISSING]
    ]
    unjudged = [
        f"{_short(each.info.name)}, {words.count(each.flags[Flag.NOT_EVALUATED], 'reading')}. {each.note}"
        for each in facts.values()
        if each.note
    ]

    unchecked = defaultdict(list)
    for key in filter(contents.unchecked, facts):
        unchecked[contents.unchecked(key)].append(_short(facts[key].info.name))
    unjudged = [f"{words.listed(names)}. {why}" for why, names in unchecked.items()] + unjudged
    total = Counter[Flag]()
    for each in facts.values():
        total.update(each.flags)
    exclusions = [exclusion for each in facts.values() for exclusion in each.exclusions]
    hiding = sum(exclusion.hides_limit for exclusion in exclusions)
    quality = [
        f"Of {words.count(total.total(), 'reading')} from {words.count(len(facts), 'sensor')}, "
        f"{total[Flag.FAIL]:,} failed, "
        f"{total[Flag.SUSPECT]:,} are suspect and {total[Flag.MISSING]:,} are missing. "
        f"Excluded from the cleaned record: {sum(exclusion.count for exclusion in exclusions):,}.",
        f"Events: {len(items):,}, "
        f"with {words.count(sum(item.event.kind in FAULT_KINDS for item in items), 'fault')} in the data "
        f"and {words.count(sum(item.event.kind == 'gap' for item in items), 'gap')}. Still open: "
        f"{contents.open_events:,}.",
    ]
    quality += [f"{words.count(hiding, 'exclusion')} would otherwise cross a limit; see Excluded readings."] * bool(
        hiding
    )
    stale = [each.info.name for key, each in facts.items() if not project.is_current(key)]
    quality += [f"The analysis is out of date for {words.listed([_short(name) for name in stale], 3)}."] * bool(stale)
    amended = [
        key
        for key in amendments(project)
        if (span := project.actions[key].span) and contents.period.overlaps(span.start, span.end)
    ]
    quality += [f"{words.count(len(amended), 'amendment')} came after a sign-off; see the audit log."] * bool(amended)

    has_limits = contents.ratings or any(project.limits(key) for key in facts)
    no_crossing = "No limit was crossed." if has_limits else "No limits are set, so none was checked."
    exceptions = [
        ("Limit crossings", limits, no_crossing, "Sensors"),
        (
            "Unexplained movement",
            everyone + earlier + [told(item) for item in unexplained],
            "None is open or marked as unexplained.",
            "Sensors",
        ),
        *[("Cracks", cracks, "No crack is escalating or growing.", "Crack risk trends")] * bool(contents.ratings),
        *[("Faulty sensors", faulty, "", "Completeness and extremes")] * bool(faulty),
        ("Silent sensors", silent, "None.", "Completeness and extremes"),
        ("Not evaluated", unjudged, "Every reading with a value was evaluated.", "Completeness and extremes"),
    ]
    return [*_fitted(exceptions), ("Data quality", quality)]
