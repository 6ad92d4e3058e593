"""The export's tables of instruments: the register, and inclinometers' profiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from damqc_desktop.model.profiles import AXES
from damqc_desktop.model.register_columns import COLUMNS
from damqc_desktop.model.times import Period
from damqc_desktop.project.history import accepted_profile
from damqc_desktop.project.register_rows import register_rows
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.selection import Selection


def register_table(selection: Selection) -> list[Sequence[Any]]:
    """It can be loaded again. Columns that no row uses are left out."""
    project, rows = selection.project, []
    for keys, row in register_rows(project, with_history=True):
        if any(key in selection for key in keys) or (not keys and (row["site"] or "") in selection.whole_sites):
            private = not all(other in selection for key in keys for other in project.inputs(key))
            rows.append(row | dict.fromkeys(("formula", "thermometer", "barometer") * private))
    names = [name for name in COLUMNS if name in ("sensor", "type") or any(row.get(name) is not None for row in rows)]
    return [names, *([row.get(name) for name in names] for row in rows)]


def inclinometers(project: Project, keys: Sequence[int]) -> dict[str, int]:
    """One result of each, by the instrument's name."""
    found = {}
    for key in filter(project.has_profile, reversed(keys)):
        entry = project.entry_of(key)
        found[entry.instrument.name if entry else project.sensors[key].name] = key
    return dict(reversed(found.items()))


def profile_table(selection: Selection, period: Period) -> list[Sequence[Any]]:
    table: list[Sequence[Any]] = [("instrument", "time", "depth", *AXES)]
    for name, key in inclinometers(selection.project, selection.shown).items():
        profile = accepted_profile(selection.project, key)
        rows, depths = period.rows(profile.times), profile.depths.tolist()
        for time, both in zip(
            profile.times[rows], np.moveaxis(profile.cumulative[:, rows], 0, 2).round(6).tolist(), strict=True
        ):
            table += [(name, time, depth, a + 0.0, b + 0.0) for depth, (a, b) in zip(depths, both, strict=True)]
    return table
