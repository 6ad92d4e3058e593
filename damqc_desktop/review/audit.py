"""Sign-offs, the amendments made after them, and the audit log."""

from damqc_desktop.model.times import Period, from_ticks
from damqc_desktop.project import journal
from damqc_desktop.project.snapshot import Project


def spans_of(project: Project, topic: str, subject: object = None) -> list[tuple[Period, journal.Action]]:
    """Notes on a sensor, or sign-offs."""
    records = [record for record in project.records[topic] if subject is None or record.subject == str(subject)]
    return [(Period(*map(from_ticks, record.body)), project.actions[record.action]) for record in records]


def amendments(project: Project) -> set[int]:
    """The actions that changed a period after it was signed off."""
    return {
        action.id
        for period, signed in spans_of(project, "sign-off")
        for action in project.actions.values()
        if action.id > signed.id and action.span and period.overlaps(action.span.start, action.span.end)
    }


AUDIT_COLUMNS = ("number", "at", "reviewer", "action", "comment", "state", "amendment")


def audit_log(project: Project) -> list[tuple[int, str, str, str, str, str, str]]:
    standing, amended = set(journal.stacks(project.actions.values())[0]), amendments(project)
    return [
        (
            action.id, action.at, action.reviewer,
            action.label if action.verb == "do" else f"{action.verb.capitalize()} no. {action.target}: {action.label}",
            action.comment,
            "" if action.verb != "do" else "stands" if action.id in standing else "undone",
            "amendment" if action.id in amended else "",
        )
        for action in project.actions.values()
    ]  # fmt: skip
