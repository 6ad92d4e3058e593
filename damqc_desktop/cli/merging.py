"""The commands that merge another copy of a project, and settle what the two disagree on."""

import argparse
from argparse import Namespace
from pathlib import Path

from damqc_desktop.cli.opening import open_project
from damqc_desktop.cli.reviewing import as_reviewer, tell_last_action
from damqc_desktop.cli.terminal import tell
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.review import merges

_MOST_TOLD = 20


def add_options(command: str, parser: argparse.ArgumentParser) -> None:
    if command == "merge":
        parser.add_argument("other", type=Path, help="the other copy, which is only read")
        parser.add_argument("--dry-run", action="store_true", help="show what it would bring, and change nothing")
    else:
        parser.add_argument("number", type=int, nargs="?", help="as listed; without it, the disagreements are listed")
        parser.add_argument("--take", choices=("first", "second"), help="which of its two ways")
        parser.add_argument("--comment", default="", metavar="TEXT")


def merge(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    summary = merges.merge(project, arguments.other, Job(), arguments.dry_run)
    tell(" ".join(summary.lines))
    for when, who, what in summary.actions[:_MOST_TOLD]:
        tell(f"  {when}  {who}: {what}")
    if len(summary.actions) > _MOST_TOLD:
        tell(f"  and {len(summary.actions) - _MOST_TOLD:,} more")
    for each in summary.disagreements:
        tell(f"Disagreement. {each}")
    if arguments.dry_run:
        tell("Nothing was merged.")
        return
    if summary.disagreements:
        tell("`damqc settle` lists and settles them.")
    project = project.reloaded()
    if stale := sum(not project.is_current(key) for key in project.sensors):
        tell(f"To analyse again, with `damqc run`: {words.count(stale, 'sensor')}.")


def settle(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    matters = merges.matters(project)
    if arguments.number is not None:
        if not 1 <= arguments.number <= len(matters) or not arguments.take:
            raise DamQCError(
                "Give the number of a disagreement, as `damqc settle PROJECT` lists it, and --take first or second."
            )
        matter, project = matters[arguments.number - 1], as_reviewer(project)
        merges.settle(project, matter, matter.disagreement.sides[arguments.take == "second"], arguments.comment)
        tell_last_action(project := project.reloaded())
        matters = merges.matters(project)
    for number, each in enumerate(matters, 1):
        tell(f"{number}. {each.about}\n   first: {each.ways[0]}\n   second: {each.ways[1]}")
    tell(f"Open disagreements: {len(matters):,}.")
