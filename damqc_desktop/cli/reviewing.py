"""The commands that decide events, list a round and sign off a period."""

from argparse import Namespace
from datetime import datetime

import numpy as np

from damqc_desktop import engine
from damqc_desktop.cli.arguments import CHECKS, VERDICTS
from damqc_desktop.cli.opening import open_project
from damqc_desktop.cli.terminal import reviewer_for_a_decision, tell
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import REJECTED
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Rezero
from damqc_desktop.model.times import Period, show_time
from damqc_desktop.project import edits
from damqc_desktop.project.freshness import outdated_by
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review import decisions
from damqc_desktop.review.audit import describe
from damqc_desktop.review.cracks import crack_ratings
from damqc_desktop.review.queue import Review
from damqc_desktop.review.rounds import round_of


def as_reviewer(project: Project) -> Project:
    return project.reloaded(project.author._replace(name=reviewer_for_a_decision(project.reviewer)))


def tell_last_action(project: Project) -> None:
    own = [action for action in project.journal.actions if action.author == project.author]
    tell(f"{describe(project, own[-1])}.")


def decide(arguments: Namespace) -> None:
    project = open_project(arguments.project, arguments.reviewer)
    review = Review(project)
    if arguments.verdict in CHECKS:
        decisions.check(
            project := as_reviewer(project), review.find(arguments.ids), CHECKS[arguments.verdict], arguments.comment
        )
        tell_last_action(project.reloaded())
        return
    items = review.with_their_parts(review.find(arguments.ids))
    steps = [item for item in items if item.event.lasting_step]
    if arguments.correct and (arguments.verdict != "instrument" or not steps):
        raise DamQCError("--correct takes out a lasting shift or jump, and goes with --as instrument.")
    project = as_reviewer(project)
    decisions.decide(project, items, VERDICTS[arguments.verdict], arguments.comment, arguments.new_normal)
    after = project.reloaded()
    tell_last_action(after)
    for item in steps * arguments.correct:
        rezero = Rezero(show_time(item.event.start), float(f"{-(item.event.lasting_step or 0):.5g}"), arguments.comment)
        edits.set_rezeroes(after, item.sensor, [*after.rezeroes(item.sensor), rezero])
        tell_last_action(after := after.reloaded())
    marks = [record.body for record in after.records["readings"] if record.action not in project.actions]
    if count := sum(each["count"] for each in marks if each["mark"] == REJECTED):
        tell(f"Rejected {words.count(count, 'reading')}. Another verdict on the event takes that back.")
    # A rejection changes the limit events, and all that is worked out from the readings.
    if outdated := outdated_by(project, after):
        engine.run(after, Job(), outdated)
    review = Review(after.reloaded(), review)
    tell(f"Open events: {len(review.open):,}.")
    for key, rating in crack_ratings(review).items():
        if key in {item.sensor for item in items}:
            tell(f"{review.project.sensors[key].name}: {rating.reason} {rating.advice}")


def sign(arguments: Namespace) -> None:
    period = Period.parse(arguments.start, arguments.end)
    project = open_project(arguments.project, arguments.reviewer)
    sites = list(dict.fromkeys(map(project.find_site, arguments.site))) if arguments.site else project.sites
    if not sites:
        raise DamQCError(f"{project.path}: there are no sensors to sign for.")
    project = as_reviewer(project)
    engine.sign_off(project, sites, period, arguments.comment, Job())
    tell_last_action(project := project.reloaded())
    if waiting := decisions.open_in(Review(project), sites, period):
        tell(f"The period still has {decisions.still_open(waiting, period)}. Deciding one later is an amendment.")


def list_round(arguments: Namespace) -> None:
    project, today = open_project(arguments.project, arguments.reviewer), np.datetime64(datetime.now(), "us")
    sites = list(dict.fromkeys(map(project.find_site, arguments.site))) if arguments.site else project.sites
    rounds = {site: stops for site in sites if (stops := round_of(project, site))}
    if not rounds:
        raise DamQCError(
            f"{project.path}: nothing is read by hand. In the register, give such instruments 'every' or 'route'."
        )
    for site, stops in rounds.items():
        tell(f"{site or project.title}:")
        for stop in stops:
            last = f"last {stop.last} on {stop.last_read}" * bool(stop.last_read)
            tell(f"  {stop.name}: {'; '.join(filter(None, (stop.due(today), last)))}")
    if arguments.out:
        from damqc_desktop.report.field_sheet import write_field_sheet

        write_field_sheet(project, rounds, arguments.out, today)
        tell(f"Wrote {arguments.out.absolute()}")
