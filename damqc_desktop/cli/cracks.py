"""What the command says of crack sites, and the command that records a visit."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from damqc_desktop import engine
from damqc_desktop.cli.opening import open_project, the_site
from damqc_desktop.cli.reviewing import tell_last_action
from damqc_desktop.cli.terminal import tell
from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.visits import GAUGE_REPLACED, MEASURED, REPAIRED, OnCrack, Visit, visit_date
from damqc_desktop.project import journal, photos
from damqc_desktop.project.blobs import key_of
from damqc_desktop.project.freshness import outdated_by
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.visits import save_visits
from damqc_desktop.review.cracks import crack_ratings, portfolio, unsettled_gauges
from damqc_desktop.review.queue import Review

_MOST_TOLD = 12
_WIDTH = Setting(0.0, "A crack's width", "")


def tell_cracks(review: Review) -> None:
    if not (ratings := list(crack_ratings(review).values())):
        return
    states = Counter(each.state.replace(", ", " and ") for each in ratings)
    tell(f"Cracks: {', '.join(f'{count:,} {state}' for state, count in states.items())}.")
    told = ratings if len(ratings) <= 3 else [each for each in ratings if each.advised.urgency < Urgency.ROUTINE]
    for each in told[:_MOST_TOLD]:
        tell(
            f"  {each.advised.urgency.label.capitalize()}: {f'{each.site} {each.crack}'.strip()}. {each.reason} "
            f"{each.advice}"
        )
    if len(told) > _MOST_TOLD:
        tell(f"  and {len(told) - _MOST_TOLD:,} more, in crack_trends.csv")
    if unsettled := unsettled_gauges(ratings):
        tell(
            f"Is it the crack's width or a position that {words.listed(unsettled)} read? The limit is not "
            "checked until "
            "you say: --gauge-reads width, or --gauge-reads position with --initial-width."
        )
    if others := [each for each in ratings if each.answer.gauge_reads and not each.width_known and each.is_rated]:
        names = words.listed([f"{each.site} {each.crack}".strip() for each in others])
        tell(f"Not checked against the allowable width: {names}. crack_trends.csv says why.")


def _on_crack(project: Project, site: str, what: str, text: str) -> OnCrack:
    cracks = {
        info.short_name.casefold(): key
        for key, info in project.sensors.items()
        if info.site == site and project.is_crack(key)
    }
    name, _, width = text.rpartition("=") if "=" in text and text.casefold() not in cracks else (text, "", "")
    key = cracks.get(name.strip().casefold())
    if key is None:
        names = [project.sensors[each].short_name for each in cracks.values()]
        starting = [
            each for text, each in cracks.items() if text.startswith((f"{name.casefold()} ", f"{name.casefold()}("))
        ]
        if len(starting) != 1:
            raise DamQCError(
                f"That site has no crack called '{name}'" + f", only {words.listed(names, 12)}" * bool(names) + "."
            )
        key = starting[0]
    if what == MEASURED and not width:
        raise DamQCError(f"Give the width that was measured, such as --measured {name}=0.3.")
    return OnCrack(key, what, _WIDTH.checked(width) if width else None)


def _record(project: Project, arguments: Namespace) -> None:
    site, date = the_site(project, arguments.site), visit_date(arguments.date)
    same = [each.id for each in project.visits if (each.site, each.date) == (site, date)]
    if arguments.remove:
        if not same:
            raise DamQCError(f"That site has no visit on {date}.")
        return save_visits(project, [], same)
    works = zip(
        (MEASURED, REPAIRED, GAUGE_REPLACED), (arguments.measured, arguments.repaired, arguments.replaced), strict=True
    )
    cracks = tuple(_on_crack(project, site, what, text) for what, texts in works for text in texts)
    pictures = [photos.scaled_down(Path(name)) for name in arguments.photo]
    inspector, keys = arguments.inspector or project.reviewer, tuple(map(key_of, pictures))
    made = Visit(journal.new_id(), site, date, inspector, arguments.notes, keys, cracks)
    if any(replace(each, id=made.id) == made for each in project.visits):
        raise DamQCError("That visit is in the project already.")
    photos.keep_photos(project, pictures)
    return save_visits(project, [made])


def visit(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    if arguments.date:
        _record(before := project, arguments)
        tell_last_action(project := project.reloaded())
        if outdated := outdated_by(before, project):
            engine.run(project, Job(), outdated)
    elif any(getattr(arguments, name) for name in ("notes", "photo", "measured", "repaired", "replaced", "remove")):
        raise DamQCError("Give the day of the visit (--date).")
    review, today = Review(project.reloaded()), np.datetime64("today", "us")
    sites = portfolio(review.project, crack_ratings(review))
    if not sites and not arguments.date:
        raise DamQCError(f"{project.path}: no cracks are rated. Name them (--cracks), and run the analysis.")
    for each in sites:
        if not arguments.site or each.site == project.find_site(arguments.site):
            due = f" Next visit: {each.due(today)}." * bool(each.due(today))
            tell(f"{each.site or project.title} ({each.urgency.label}). {each.reason}{due}")
