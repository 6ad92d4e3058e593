"""Keeps a site's axis, drawing, sections, events and saved plots in the project."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, TypeVar

from damqc_desktop.model.reporting import Template
from damqc_desktop.model.site import OfASite, SiteEvent
from damqc_desktop.model.site_records import SITE_RECORDS
from damqc_desktop.project.journal import Record

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import Project

Kept = TypeVar("Kept", bound=OfASite)


def kept(project: "Project", kind: type[Kept], site: str | None = None) -> list[Kept]:
    """In the order in which they were first saved; of every site, if none is given."""
    bodies = {record.subject: record.body for record in project.records[kind.topic]}
    return [kind.of(body) for body in bodies.values() if body and site in (None, body["site"])]


def the(project: "Project", kind: type[Kept], site: str) -> Kept | None:
    """For what a site has only one of."""
    return next(reversed(kept(project, kind, site)), None)


def site_events(project: "Project", site: str) -> list[SiteEvent]:
    return sorted(kept(project, SiteEvent, site), key=lambda each: each.span.start)


def save(project: "Project", saved: Iterable[OfASite] = (), removed: Iterable[OfASite] = ()) -> None:
    changed = [(each.topic, each.id, asdict(each)) for each in saved if each not in kept(project, type(each))]
    project.record([*changed, *((each.topic, each.id, None) for each in removed)])


def renamed(project: "Project", old: str, new: str) -> list[Record]:
    """For when all the sensors of a site are given another."""
    own = (each for kind in SITE_RECORDS.values() if kind is not Template for each in kept(project, kind, old))
    visits = (each for each in project.visits if each.site == old)
    return [
        *(Record(each.topic, each.id, asdict(replace(each, site=new))) for each in own),
        *(Record("visit", each.id, asdict(replace(each, site=new))) for each in visits),
    ]
