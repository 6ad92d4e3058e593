"""The period's loads against the record, and each instrument's latest reading against its limits."""

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.records import Limit
from damqc_desktop.model.states import State
from damqc_desktop.model.times import parse_since, show_date
from damqc_desktop.report.document import Blocks, Grid, Text
from damqc_desktop.report.parts.plots import in_order, sensor_figure
from damqc_desktop.report.parts.subject import STATE_FILLS, Subject
from damqc_desktop.report.sensor_facts import Reading, SensorFacts


def dated(reading: Reading | None) -> str:
    if reading is None:
        return ""
    return f"{'dry' if np.isnan(reading.value) else words.rounded(reading.value)}\n{show_date(reading.time)}"


def records_set(facts: SensorFacts) -> list[str]:
    pairs = ("highest", facts.highest, facts.highest_ever), ("lowest", facts.lowest, facts.lowest_ever)
    return [
        f"{facts.info.name} was at its {name} on record on {show_date(own.time)}: "
        f"{words.rounded(own.value, facts.info.unit)}."
        for name, own, ever in pairs
        if own and own == ever and facts.before and (facts.info.role != "rain" or name == "highest")
    ]


def loads(subject: Subject) -> Blocks:
    own = [facts for role in ROLES for facts in subject.contents.facts.values() if facts.info.role == role]
    yield Text(" ".join(told for facts in own for told in records_set(facts)))
    heading = (
        "Load",
        "Unit",
        "Latest",
        "Lowest in the period",
        "Highest in the period",
        "Lowest on record",
        "Highest on record",
    )
    rows = [
        (
            each.info.name,
            each.info.unit,
            *map(dated, (each.latest, each.lowest, each.highest, each.lowest_ever, each.highest_ever)),
        )
        for each in own
    ]
    yield Grid("The loads", heading, rows, (22, 8, 14, 14, 14, 14, 14))
    yield from (sensor_figure(subject, each.info.id) for each in own)


def _limits(limit: Limit, level: str) -> str:
    sides = (
        f"{sign}{words.rounded(value)}"
        for sign, side in (("", "high"), ("below ", "low"))
        if (value := getattr(limit, f"{level}_{side}")) is not None
    )
    rate = getattr(limit, f"{level}_rate")
    return "\n".join([*sides, *([f"{words.rounded(rate)} a day"] if rate is not None else [])])


def _row(subject: Subject, facts: SensorFacts) -> tuple[str, ...]:
    key, latest, project = facts.info.id, facts.latest, subject.project
    in_force = (each for each in project.limits(key) if latest and parse_since(each.since) <= latest.time)
    limit = max(in_force, key=lambda each: parse_since(each.since), default=Limit())
    margins = [limit.margin(latest.value, level) for level in ("warning", "action")] if latest else []
    margin = next((each for each in margins if not np.isnan(each)), np.nan)
    change = latest.value - facts.before.value if latest and facts.before and latest != facts.before else np.nan
    state = max((subject.as_it_stood(item).state for item in subject.listed(key)), default=State.GOOD)
    if state <= State.REVIEWED and (facts.silent_days or not facts.span):
        state = State.NO_DATA
    elif state <= State.REVIEWED and (key in subject.contents.stale or project.summary(key).get("why_not_evaluated")):
        state = State.NOT_EVALUATED
    return (
        *(facts.info.name, facts.info.unit, dated(latest), "+" * bool(change > 0) + words.amount(change)),
        *(dated(facts.lowest_ever), dated(facts.highest_ever), _limits(limit, "warning"), _limits(limit, "action")),
        *(words.amount(margin), state.label.capitalize()),
    )


def instruments(subject: Subject) -> Blocks:
    facts = subject.contents.facts
    keys = [
        key
        for own in in_order(
            subject, [key for key in facts if subject.project.can_move(key) and key not in subject.contents.ratings]
        ).values()
        for key in own
    ]
    heading = (
        "Instrument",
        "Unit",
        "Latest",
        "Change",
        "Lowest on record",
        "Highest on record",
        "Warning level",
        "Action level",
        "Margin",
        "State",
    )
    yield Grid(
        "Each instrument at the end of the period",
        heading,
        [_row(subject, facts[key]) for key in keys],
        (16, 6, 10.5, 8, 10.5, 10.5, 9, 9, 7.5, 13),
        STATE_FILLS,
    ).without_empty_columns()
    margin = "The margin is from the latest reading to the first limit that it would reach, and is negative beyond it."
    margin = margin if any(map(subject.project.limits, keys)) else "No limits are set."
    yield Text(
        f"The change is from the last reading before the period. {margin} Excluded readings are left out." * bool(keys),
        "note",
    )
