"""Taking actions back. Ctrl+Z reaches one's own, in this session; any other is chosen from the log."""

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.project import journal
from damqc_desktop.project.completion import results_for
from damqc_desktop.project.database import OneTransaction
from damqc_desktop.project.journal import AUTOMATIC, Action
from damqc_desktop.project.snapshot import Project


def next_to_undo(project: Project, redo: bool = False) -> Action | None:
    own = (action for action in project.journal.actions if action.author.session == project.author.session)
    # Someone else may have undone or redone it since.
    waiting = [key for key in journal.stacks(own)[redo] if (key in project.standing) != redo]
    return project.actions[waiting[-1]] if waiting else None


def last_import(project: Project) -> Action | None:
    return project.actions[project.sources[-1].action] if project.sources else None


def can_be_undone(action: Action) -> bool:
    """What a run or an alarm recorded is a fact. The watcher's imports are not."""
    imports = any(record.topic == "import" for record in action.records)
    return action.verb == "do" and (action.author != AUTOMATIC or imports)


def _check_nothing_rests_on(project: Project, action: Action) -> None:
    """A later file's repeats of this one's readings were not stored again, and would go with them."""
    fed = {batch[0] for record in action.records if record.topic == "import" for batch in record.body["batches"]}
    for source in project.sources:
        later = project.actions[source.action]
        if later.number > action.number and not fed.isdisjoint(source.report.get("repeated", ())):
            raise DamQCError(
                f"This import cannot be undone, because a later one (no. {later.number} in the audit log) holds some "
                "of the same readings. Undo that one first, from the log, or reject the readings."
            )


def undo(project: Project, action: Action, redo: bool = False) -> None:
    if not redo:
        _check_nothing_rests_on(project.reloaded(), action)
    insist(project, action, redo)


def insist(project: Project, action: Action, redo: bool) -> None:
    """Undoes or redoes it, whatever rests on it."""
    with project.database.writing() as connection:
        journal.add_action(connection, project.author, [], verb="redo" if redo else "undo", target=action.id)
        # The import that first brought an instrument made its results, which later imports still need.
        if any(record.topic == "import" for record in action.records):
            after = Project(OneTransaction(project.path, connection), project.author, project)
            if records := results_for(connection, after).records:
                journal.add_action(connection, AUTOMATIC, records)
