"""The command that writes the engineer's assessment, the actions and the report's cover."""

import argparse
from argparse import Namespace
from dataclasses import replace
from datetime import date
from pathlib import Path

from damqc_desktop.cli.opening import open_project, the_site
from damqc_desktop.cli.reviewing import as_reviewer, tell_last_action
from damqc_desktop.cli.terminal import tell
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.reporting import COVER_FIELDS, Cover, Task
from damqc_desktop.model.site import OfASite
from damqc_desktop.project import photos
from damqc_desktop.project import site as records
from damqc_desktop.project.blobs import key_of
from damqc_desktop.project.journal import id_from, new_id
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.assessing import assessment_of, newest_month


def add_options(command: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--site", metavar="NAME", help="needed where the project has several")
    add("--start", metavar="DATE", help="the period's first day or month; by default, the month of the newest reading")
    add("--end", metavar="DATE", help="its last day or month")
    add("--assessment", metavar="TEXT")
    add("--recommendations", metavar="TEXT", help="one to a line")
    add("--action", metavar="TEXT", help="raise an action")
    add("--by", default="", metavar="NAME", help="the action's owner")
    add("--due", default="", metavar="DATE")
    add("--close", type=int, metavar="NUMBER", help="close the action of that number in the list")
    add("--outcome", default="", metavar="TEXT", help="what came of the action that is closed")
    for name, about in COVER_FIELDS.items():
        add(f"--{name.replace('_', '-')}", metavar="TEXT", help=f"for the cover. {about.help}")
    add("--logo", type=Path, metavar="FILE", help="for the cover: a PNG or JPEG file, which the project keeps")


def _cover(project: Project, site: str, arguments: Namespace) -> list[OfASite]:
    given = {name: value for name in COVER_FIELDS if (value := getattr(arguments, name)) is not None}
    if arguments.logo:
        photos.keep_photos(project, [picture := photos.scaled_down(arguments.logo, "the logo")])
        given["logo"] = key_of(picture)
    return [replace(records.the(project, Cover, site) or Cover(id_from("cover", site), site), **given)] * bool(given)


def assess(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    site = the_site(project, arguments.site)
    start = arguments.start or arguments.end or newest_month(project, site)
    own, tasks, made = (
        assessment_of(project, site, start, arguments.end or start),
        records.kept(project, Task, site),
        list[OfASite](),
    )
    texts = {"text": arguments.assessment, "recommendations": arguments.recommendations}
    if texts := {name: text for name, text in texts.items() if text is not None}:
        made.append(own := replace(own, **texts))
    if arguments.action is not None:
        made.append(Task(new_id(), site, arguments.action, own.start, arguments.by, arguments.due))
    elif arguments.by or arguments.due:
        raise DamQCError("--by and --due go with --action.")
    if arguments.close is not None:
        if not 1 <= arguments.close <= len(tasks):
            raise DamQCError(f"There is no action {arguments.close}. `damqc assess PROJECT` lists them.")
        made.append(replace(tasks[arguments.close - 1], closed=str(date.today()), outcome=arguments.outcome))
    if made := made + _cover(project, site, arguments):
        records.save(project := as_reviewer(project), made)
        if len((after := project.reloaded()).actions) > len(project.actions):
            tell_last_action(project := after)
    tell(f"Assessment for {own.start} to {own.end}: {own.text or 'none yet.'}")
    if own.recommendations:
        tell(f"Recommendations: {own.recommendations}")
    for number, task in enumerate(records.kept(project, Task, site), 1):
        about = ", ".join(filter(None, (task.owner, task.due and f"due {task.due}")))
        tell(f"{number}. {task.text}{f' ({about})' * bool(about)}. {task.standing(str(date.today()))}")
