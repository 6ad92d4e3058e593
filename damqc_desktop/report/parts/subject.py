"""What a report is about, as all its parts need it."""

from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

from damqc_desktop.model import words
from damqc_desktop.model.job import Job
from damqc_desktop.model.observations import REMARK
from damqc_desktop.model.reporting import COVER_FIELDS, Cover, Template
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.states import State
from damqc_desktop.model.times import FIRST_TIME, LAST_TIME, Period, show_date, show_time
from damqc_desktop.project.history import read_history
from damqc_desktop.project.site import the
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project
from damqc_desktop.report.contents import Contents
from damqc_desktop.review.findings import Finding, findings
from damqc_desktop.review.queue import Item

STATE_FILLS = {
    each.label.capitalize(): (each.colour(), "#ffffff" if each in (State.ACTION, State.SPEEDING) else "#1b1b1b")
    for each in State
    if each > State.GOOD
}


def when(span: Period) -> str:
    start, end = (show_time(each).removesuffix(" 00:00") for each in (span.start, span.end))
    return start if start == end else f"{start} to {end}"


@dataclass
class Subject:
    contents: Contents
    template: Template
    job: Job
    _pools: dict[int, Sensor] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.contents.project

    @cached_property
    def sites(self) -> list[str]:
        return [site for site in self.project.sites if site in self.contents.selection.sites]

    @cached_property
    def whole_sites(self) -> list[str]:
        """Only their plans and the engineer's own words may be shown, as those speak of any sensor."""
        return [site for site in self.sites if site in self.contents.selection.whole_sites]

    @cached_property
    def cover(self) -> Cover:
        """For several sites, only what their covers share."""
        covers = [the(self.project, Cover, site) or Cover(0, site) for site in self.sites]
        names = (*COVER_FIELDS, "logo")
        shared = {
            name: {getattr(each, name) for each in covers} - ({""} if name not in names[:2] else set())
            for name in names
        }
        return Cover(0, "", **{name: values.pop() for name, values in shared.items() if len(values) == 1})

    def site_name(self, site: str) -> str:
        """Never the project's file name. Its title stands in only where someone has given it one."""
        title = self.project.latest("title", PROJECT_SCOPE) if self.contents.selection.is_everything else ""
        return (own.structure if (own := the(self.project, Cover, site)) else "") or site or title or ""

    def heading_for(self, site: str, text: str) -> str:
        return (
            f"{self.site_name(site)}: {text[0].lower()}{text[1:]}"
            if len(self.sites) > 1 and self.site_name(site)
            else text
        )

    @cached_property
    def name(self) -> str:
        return words.listed([name for site in self.sites if (name := self.site_name(site))], 4)

    @cached_property
    def span(self) -> Period | None:
        """The dates that were asked for, or else those of the readings."""
        asked, read = self.contents.period, self.contents.span
        start, end = (
            (asked.start if asked.start != FIRST_TIME else read and read.start),
            (asked.end if asked.end != LAST_TIME else read and read.end),
        )
        return None if start is None or end is None else Period(start, end)  # type: ignore[arg-type]

    @property
    def period_text(self) -> str:
        return f"{show_date(self.span.start)} to {show_date(self.span.end)}" if self.span else "no readings"

    def pool(self, key: int) -> Sensor:
        """With NaN for its bad readings."""
        if key not in self._pools:
            history = read_history(self.project, key)
            self._pools[key] = replace(history.sensor, values=history.accepted)
        return self._pools[key]

    def listed(self, key: int) -> list[Item]:
        """A sensor's events, but for those that were withdrawn and are settled."""
        return [item for item in self.contents.items[key] if item.is_unsettled or not item.is_withdrawn]

    @cached_property
    def items(self) -> list[Item]:
        return sorted((item for key in self.contents.items for item in self.listed(key)), key=lambda item: item.rank)

    def as_it_stood(self, item: Item) -> Item:
        """A crossing may have reached the action level only after the period."""
        facts = self.contents.facts.get(item.sensor)
        if facts and item.id in facts.crossings_then:
            item = copy(item)
            item.event = facts.crossings_then[item.id]
        return item

    @cached_property
    def findings(self) -> list[Finding]:
        contents, end, remarks = self.contents, self.contents.period.end, dict[int, str]()
        for key, facts in contents.facts.items():
            said = [each for each, _, span in facts.observed[-1:] if facts.latest and span.end == facts.latest.time]
            remarks.update((key, each.text) for each in said if each.meaning == REMARK)
        # A crack's answer is of today. It speaks for the period only if all that it rests on had begun by then.
        ratings = {
            key: each
            for key, each in contents.ratings.items()
            if not any(
                item.may_be_movement and not item.is_withdrawn and item.event.start > end
                for item in contents.review.by_sensor[key]
            )
        }
        return findings(map(self.as_it_stood, self.items), contents.witnesses, ratings, remarks, end)

    @property
    def draft(self) -> str:
        contents = self.contents
        counts = (
            (contents.open_events, "event", "open"),
            (len(contents.stale), "sensor", "to analyse"),
            (len(contents.matters), "disagreement", "to settle"),
        )
        told = [f"{words.count(count, noun)} {state}" for count, noun, state in counts if count]
        return f"DRAFT: {', '.join(told)}" if told else ""
