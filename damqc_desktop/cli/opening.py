"""Opens the project that a command names."""

from pathlib import Path

from damqc_desktop.cli.terminal import tell
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.audit import describe


def open_project(path: Path, reviewer: str, create: bool = False) -> Project:
    """An upgrade that has changed any values says so."""
    project = Project.open(path, reviewer, create)
    if (upgrade := project.just_upgraded) and any(each.body.get("converted") for each in project.records["upgrade"]):
        tell(f"{describe(project, upgrade)}.")
    return project
