"""The commands that decide events and sign off a period."""

from argparse import Namespace

from damqc_desktop import engine
from damqc_desktop.cli.arguments import VERDICTS
from damqc_desktop.cli.terminal import reviewer_for_a_decision, tell
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import REJECTED
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import Period
from damqc_desktop.project.freshness import outdated_by
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review import decisions
from damqc_desktop.review.audit import describe
from damqc_desktop.review.queue import Review


def _as_reviewer(project: Project) -> Project:
    return project.reloaded(project.author._replace(name=reviewer_for_a_decision(project.reviewer)))


def _tell_last_action(project: Project) -> None:
    own = [action for action in project.journal.actions if action.author == project.author]
    tell(f"{describe(project, own[-1])}.")


def decide(arguments: Namespace) -> None:
    project = Project.open(arguments.project, arguments.reviewer)
    review = Review(project)
    items = review.with_their_parts(review.find(arguments.ids))
    project = _as_reviewer(project)
    decisions.decide(project, items, VERDICTS[arguments.verdict], arguments.comment, arguments.new_normal)
    after = project.reloaded()
    _tell_last_action(after)
    marks = [record.body for record in after.records["readings"] if record.action not in project.actions]
    if count := sum(each["count"] for each in marks if each["mark"] == REJECTED):
        tell(f"Rejected {words.count(count, 'reading')}. Another verdict on the event takes that back.")
    # A rejection changes the limit events, and all that is worked out from the readings.
    if outdated := outdated_by(project, after):
        engine.run(after, Job(), outdated)
    tell(f"Open events: {len(Review(after.reloaded(), review).open):,}.")


def sign(arguments: Namespace) -> None:
    period = Period.parse(arguments.start, arguments.end)
    project = Project.open(arguments.project, arguments.reviewer)
    sites = list(dict.fromkeys(map(project.find_site, arguments.site))) if arguments.site else project.sites
    if not sites:
        raise DamQCError(f"{project.path}: there are no sensors to sign for.")
    project = _as_reviewer(project)
    engine.sign_off(project, sites, period, arguments.comment, Job())
    _tell_last_action(project := project.reloaded())
    if waiting := decisions.open_in(Review(project), sites, period):
        tell(f"The period still has {decisions.still_open(waiting, period)}. Deciding one later is an amendment.")
