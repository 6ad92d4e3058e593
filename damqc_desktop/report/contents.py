"""All that an export says of its sensors and period. CSV, workbook and report take it from here, and so agree."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import say
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.site_changes import BeforeAndAfter
from damqc_desktop.model.times import Period, from_ticks, show_date, ticks
from damqc_desktop.project.history import History
from damqc_desktop.project.site import kept
from damqc_desktop.report.sensor_facts import Gathering, SensorFacts
from damqc_desktop.review.amendments import Amendments
from damqc_desktop.review.cracks import crack_ratings, portfolio
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.merges import Matter, matters
from damqc_desktop.review.queue import Item, Review
from damqc_desktop.review.selection import Selection


class Contents:
    """For a period and some sensors. `add` each sensor's history before asking for the tables."""

    def __init__(self, review: Review, selection: Selection, period: Period) -> None:
        self.review, self.project, self.selection, self.period = review, review.project, selection, period
        self.witnesses, self.amendments = Witnesses(review), Amendments(review, selection, period)
        self.items: dict[int, list[Item]] = {
            key: sorted(
                (self._discreet(item) for item in review.by_sensor[key] if item.is_reported_in(period)),
                key=lambda item: item.event.start,
            )
            for key in (*selection.shown, *selection.removed)
        }
        self.facts: dict[int, SensorFacts] = {}
        self.ratings = {
            key: rating.until(ticks(period.end)) for key, rating in crack_ratings(review, selection).items()
        }
        self._gathering, self._changes = Gathering(self.project, selection, period), dict[SiteEvent, BeforeAndAfter]()
        self.crack_sites = portfolio(self.project, self.ratings)

    def _discreet(self, item: Item) -> Item:
        if item.decisions and not self.selection.is_everything:
            item, actions = copy(item), self.project.actions

            def told(each: Any) -> str:
                return self.selection.comment(actions[each.action])

            item.decisions = [
                replace(each, comment=told(each), checks=tuple(one._replace(comment=told(one)) for one in each.checks))
                for each in item.decisions
            ]
        return item

    @property
    def later_than_the_period(self) -> list[str]:
        """A crack's answer is of today, whatever period is reported."""
        newest = max((each.answer.last_reading or 0 for each in self.ratings.values()), default=0)
        told = f"The answers for the cracks are as of {show_date(from_ticks(newest))}, which is after this period."
        return [told] * (bool(self.ratings) and newest > ticks(self.period.end))

    def name(self, key: int) -> str:
        return self.project.every_sensor[key].name

    @cached_property
    def stale(self) -> list[int]:
        return [
            key for key in self.selection.shown if not self.project.is_current(key) or self.project.lacks_a_rating(key)
        ]

    @cached_property
    def withdrawn(self) -> list[Item]:
        """But for those that are still open or unexplained, which stand with the rest."""
        return [item for items in self.items.values() for item in items if item.is_withdrawn and not item.is_unsettled]

    @cached_property
    def amended(self) -> set[str]:
        """The events that differ from what was signed."""
        return {each.event for each in self.amendments.found}

    @property
    def open_events(self) -> int:
        return sum(item.is_open for items in self.items.values() for item in items)

    @property
    def span(self) -> Period | None:
        spans = [facts.span for facts in self.facts.values() if facts.span]
        return Period(min(span.start for span in spans), max(span.end for span in spans)) if spans else None

    def unchecked(self, key: int) -> str:
        return say(self.project.summary(key).get("why_unchecked"))

    def add(self, history: History) -> None:
        self.amendments.add(history)
        key = history.info.id
        self.facts[key] = self._gathering.facts(history, self.items[key], self.ratings.get(key))

    def changes_at(self, event: SiteEvent, job: Job) -> BeforeAndAfter:
        if event not in self._changes:
            self._changes[event] = engine.before_and_after(self.project, event, job, self.selection.shown)
        return self._changes[event]

    @cached_property
    def site_events(self) -> list[SiteEvent]:
        """Those of the period, oldest first."""
        own = (each for each in kept(self.project, SiteEvent) if each.site in self.selection.sites)
        return sorted(
            (each for each in own if self.period.overlaps(each.span.start, each.span.end)),
            key=lambda each: each.span.start,
        )

    @cached_property
    def matters(self) -> list[Matter]:
        """What two merged copies still disagree on."""
        return [
            each
            for each in matters(self.project)
            if self.selection.is_everything or (each.sensor and each.sensor in self.selection)
        ]
