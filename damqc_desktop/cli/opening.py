"""Opens the project that a command names."""

from pathlib import Path

from damqc_desktop.cli.terminal import tell
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.audit import describe


def open_project(path: Path, reviewer: str, create: bool = False) -> Project:
    """An upgrade that has changed any values says so."""
    project = Project.open(path, reviewer, create)
    if (upgrade := project.just_upgraded) and any(each.body.get("converted") for each in project.records["upgrade"]):
        tell(f"{describe(project, upgrade)}.")
    return project


def the_site(project: Project, name: str | None) -> str:
    if name:
        return project.find_site(name)
    if len(project.sites) != 1:
        sites = words.listed([site or project.title for site in project.sites], 12)
        raise DamQCError(f"Name the site (--site): {sites}." if sites else f"{project.path}: it has no sensors yet.")
    return project.sites[0]
