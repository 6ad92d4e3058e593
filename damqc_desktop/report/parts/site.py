"""The engineer's assessment, and the site as a whole: its events, plan, sections and visits."""

from datetime import date
from functools import partial

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.site_changes import ABOUT_CHANGES, NOT_BEFORE, NOT_READ
from damqc_desktop.model.times import LAST_TIME, parse_time
from damqc_desktop.project.daily import date_of, day_of
from damqc_desktop.project.layout import has_places
from damqc_desktop.project.photos import read_photo
from damqc_desktop.report.cracks import visits_in, work_done
from damqc_desktop.report.document import Blocks, Drawn, Grid, Heading, Photos, Text
from damqc_desktop.report.parts.plots import side_by_side
from damqc_desktop.report.parts.subject import Subject
from damqc_desktop.report.plan import PlanPainter
from damqc_desktop.report.section import SectionPainter
from damqc_desktop.review.assessing import assessment_for, tasks_in
from damqc_desktop.review.site_readings import SiteReadings
from damqc_desktop.review.site_view import SiteView

_MOST_UNCHANGED = 30  # rows of a site event's table; site_events.csv has all


def assessment(subject: Subject) -> Blocks:
    project, period = subject.project, subject.contents.period
    for site in subject.whole_sites:
        if (own := assessment_for(project, site, period)) and own.text:
            action = project.actions[project.about(own.topic, own.id)[-1].action]
            yield Heading(subject.heading_for(site, "Assessment"), 2)
            yield Text(f"For {own.start} to {own.end}, by {action.reviewer} on {action.at[:10]}.", "note")
            is_disputed = any(each.subject == own.id for each in project.reconciled.disagreements)
            yield Text(
                "Another copy of the project has a different text, and that is not settled." * is_disputed, "alert"
            )
            yield from (Text(each) for each in own.text.splitlines())
        if own and own.recommendations and "findings" not in subject.template.sections:  # else the summary has them
            yield Heading(subject.heading_for(site, "Recommendations"), 2)
            yield from (Text(each.lstrip("-•* "), "bullet") for each in own.recommendations.splitlines())
    rows = [
        (
            subject.heading_for(each.site, each.text),
            each.owner,
            each.raised[:7],
            each.due,
            each.standing(str(date.today())),
        )
        for each in tasks_in(subject.contents.selection, period)
    ]
    yield Grid(
        "Actions, with those carried forward from earlier reports",
        ("Action", "Owner", "Raised for", "Due", "Status"),
        rows,
        (42, 15, 9, 10, 24),
    )


def site_events(subject: Subject) -> Blocks:
    for event in subject.contents.site_events:
        found = subject.contents.changes_at(event, subject.job)
        heading, *rows = found.shown()
        shown = sum(each.changed for each in found.changes) + _MOST_UNCHANGED
        rows = [
            row for row, each in zip(rows, found.changes, strict=True) if each.finding not in (NOT_READ, NOT_BEFORE)
        ]
        yield Heading(subject.heading_for(event.site, f"{event.title}, {event.when}"), 2)
        yield Text(found.summary)
        yield Grid(
            f"Before and after: {event.title}, {event.when}", heading, rows[:shown], (15, 9.5, 10, 7, 24.5, 17, 17)
        )
        yield Text(ABOUT_CHANGES * bool(rows) + " site_events.csv has every sensor." * (len(rows) > shown), "note")


def plan(subject: Subject) -> Blocks:
    contents = subject.contents
    for site in (site for site in has_places(subject.project) if site in subject.whole_sites):
        until = None if contents.period.end == LAST_TIME else day_of(contents.period.end)
        view = SiteView(contents.review, SiteReadings(subject.project, site, subject.job), until)
        if (day := view.last_day) < view.daily.first_day:
            continue
        shown = view.plan(day)
        if not np.isnan(shown.base.xy).all():
            yield Drawn(
                subject.heading_for(site, f"Plan, with each instrument's state on {date_of(day)}"),
                270,
                partial(PlanPainter(shown.base).draw, plan=shown),
                True,
            )
        for figure in (view.section(each, day) for each in view.layout.sections):
            yield Drawn(
                subject.heading_for(site, f"Section at chainage {figure.section.chainage:g}"),
                205,
                SectionPainter(figure).draw,
                True,
            )
            yield Text(figure.caption, "note")
        days = [day, day_of(contents.period.start) - 1][: 1 + (day_of(contents.period.start) > view.daily.first_day)]
        if (crest := view.crest(days)).panels:
            yield side_by_side(subject.heading_for(site, f"Along the crest. {crest.caption}"), crest.panels[:3], 150)


def visits(subject: Subject) -> Blocks:
    project, contents = subject.project, subject.contents
    for visit in visits_in(contents.selection, contents.period):
        yield Heading(", ".join(filter(None, (visit.date, visit.site * (len(subject.sites) > 1), visit.inspector))), 2)
        yield from (Text(each) for each in (visit.notes, work_done(contents.selection, visit)))
        if visit.photos:
            yield Photos(
                f"{words.count(len(visit.photos), 'photograph')} of the visit on {visit.date}",
                [read_photo(project, key) for key in visit.photos],
            )
    for entry in (
        entry for entry in project.entries.values() if any(key in contents.selection for key in entry.sensors)
    ):
        for each in (
            each
            for each in entry.instrument.history
            if each.photos and contents.period.overlaps(*[parse_time(each.since)] * 2)
        ):
            yield Photos(f"{entry.instrument.name}, {each.told}", [read_photo(project, key) for key in each.photos])
