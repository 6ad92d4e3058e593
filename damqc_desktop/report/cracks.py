"""The tables of crack sites, cracks and visits."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from damqc_desktop.model.crack_answer import CHANGE_DAYS
from damqc_desktop.model.cracks import CrackRating
from damqc_desktop.model.times import Period, from_ticks, show_date
from damqc_desktop.model.visits import Visit
from damqc_desktop.review.cracks import CrackSite
from damqc_desktop.review.selection import Selection

_TREND_COLUMNS = (
    "site", "crack", "status_1", "status_2", "status_3", "trend", "growth_per_year", "growing", "limit_date",
    "category", "growth_margin", "last_cycle", "count", "score", "persistence", "advice", "note",
    "answer", "reason", "visit", "width", "allowable", "limit", *(f"change_{days}_days" for days in CHANGE_DAYS),
    "change_since_last_visit", "net_of", "last_reading",
)  # fmt: skip


def trend_table(ratings: Iterable[CrackRating]) -> list[Sequence[Any]]:
    def row(each: CrackRating) -> Sequence[Any]:
        answer = each.answer
        changes = [change if each.is_rated else None for change in (*answer.changes, answer.last_change)]
        return (
            *(each.site, each.crack, *each.last_three, each.trend, each.growth, each.growing, each.limit_date),
            *(each.category, each.growth_margin),
            *(values[-1] if values else None for values in (each.cycles, each.counts, each.scores)),
            *(each.persistence, each.advice, each.note, each.state, each.reason, each.advised.urgency.label),
            *(each.width, answer.allowable, each.limit, *changes, answer.net_of, each.last_reading),
        )

    return [_TREND_COLUMNS, *map(row, ratings)]


def anomaly_table(ratings: Iterable[CrackRating]) -> list[Sequence[Any]]:
    heading = (
        "site", "crack", "time", "status_1", "status_2", "status_3", "trend", "size", "score_alone",
        "score_with_history", "temperature", "humidity", "temperature_difference", "humidity_difference", "cycles",
    )  # fmt: skip
    rows = (
        (
            *(rating.site, rating.crack, from_ticks(each.tick), *each.statuses, each.trend),
            *(round(each.size, 4), round(each.alone, 4), round(each.with_history, 4) or None),
            *(each.temperature, each.humidity, each.temperature_difference, each.humidity_difference),
            rating.last_cycles,
        )
        for rating in ratings
        for each in rating.anomalies
    )
    return [heading, *rows]


def _date(time: np.datetime64 | None) -> str:
    return "" if time is None else show_date(time)


def site_table(sites: Iterable[CrackSite]) -> list[Sequence[Any]]:
    rows = (
        (
            *(each.site, each.urgency.label, each.ratings[0].state, each.reason, len(each.ratings)),
            *(each.last_reading, _date(each.last_visit), _date(each.next_visit)),
        )
        for each in sites
    )
    return [("site", "visit", "answer", "reason", "cracks", "last_reading", "last_visit", "next_visit"), *rows]


def visits_in(selection: Selection, period: Period) -> list[Visit]:
    """A visit's notes may speak of any crack, so only a whole site's export has them."""
    return [
        visit
        for visit in selection.project.visits
        if (selection.is_everything or visit.site in selection.whole_sites)
        and period.overlaps(visit.span.start, visit.span.end)
    ]


def work_done(selection: Selection, visit: Visit) -> str:
    return "; ".join(each.told(selection.project.every_sensor[each.sensor].short_name) for each in visit.cracks)


def visit_table(selection: Selection, period: Period) -> list[Sequence[Any]]:
    rows = (
        (visit.site, visit.date, visit.inspector, visit.notes, work_done(selection, visit), len(visit.photos))
        for visit in visits_in(selection, period)
    )
    return [("site", "date", "inspector", "notes", "work", "photographs"), *rows]
