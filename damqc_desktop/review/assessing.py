"""The engineer's assessments and actions that belong in a report."""

import numpy as np

from damqc_desktop.model.reporting import Assessment, Task
from damqc_desktop.model.times import LAST_TIME, Period, show_date
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.site import kept
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.selection import Selection


def tasks_in(selection: Selection, period: Period) -> list[Task]:
    """The open ones first, by when they are due. They may speak of any sensor, so they need the whole site."""
    own = (
        each
        for each in kept(selection.project, Task)
        if each.site in selection.whole_sites and each.is_reported_in(period)
    )
    return sorted(own, key=lambda each: (bool(each.closed), each.due or "9999", each.text))


def assessment_of(project: Project, site: str, start: str, end: str) -> Assessment:
    """The one that is kept for just these dates, or a blank one."""
    span = Period.parse(start, end)
    dates = show_date(span.start), show_date(span.end)
    same = (each for each in kept(project, Assessment, site) if (each.start, each.end) == dates)
    return next(same, Assessment(id_from("assessment", site, *dates), site, *dates))


def assessment_for(project: Project, site: str, period: Period) -> Assessment | None:
    """That which covers most of the period. For a report with no last day, the newest that ends in it."""
    own = [
        each
        for each in kept(project, Assessment, site)
        if (each.text or each.recommendations) and period.overlaps(each.span.start, each.span.end)
    ]
    if period.end == LAST_TIME:
        return max(own, key=lambda each: (each.end, each.start), default=None)

    def likeness(each: Assessment) -> float:
        span = each.span
        return float(
            (min(span.end, period.end) - max(span.start, period.start))
            / (max(span.end, period.end) - min(span.start, period.start))
        )

    return max(own, key=lambda each: (max(likeness(each), 0.5), each.end), default=None)


def newest_month(project: Project, site: str) -> str:
    return str(month_to_report(max(info.span.end for info in project.sensors.values() if info.site == site)))


def month_to_report(newest: np.datetime64) -> np.datetime64:
    """A logger's first hours of a new month do not make that the month to report."""
    return (newest - np.timedelta64(1, "D")).astype("M8[M]")
