"""Reads the engineer's limits from a sheet with a row for each sensor and date."""

from pathlib import Path

from damqc_desktop.ingest.readers.limits import read_limits
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.records import Limit
from damqc_desktop.project.snapshot import Project


def limits_from_sheet(project: Project, path: Path, date_order: str = "auto") -> dict[int, list[Limit]]:
    found: dict[int, list[Limit]] = {}
    try:
        for name, limit in read_limits(path, date_order):
            found.setdefault(project.find(name).id, []).append(limit)
    except DamQCError as error:
        raise DamQCError(f"{path}: {error}") from None
    return found
