"""Keeps each instrument's results in step with its channels and the register, in the action that changed either."""

from collections.abc import Sequence
from functools import cache
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.numerics import robust
from damqc_desktop.project import readings
from damqc_desktop.project.conversions import derived_records
from damqc_desktop.project.journal import Record
from damqc_desktop.project.recipes import Recipe, Wanted, bearing_of_a_line
from damqc_desktop.project.register import Entry
from damqc_desktop.project.snapshot import Project


class Completed(NamedTuple):
    records: list[Any]
    lacking: dict[int, str]  # why an instrument has no result, by its id


def _source_in(body: dict[str, Any]) -> int:
    return int(body["nodes"][0][0] if "nodes" in body else body["list"][0]["source"])


def _made_for(project: Project) -> dict[tuple[int, str], int]:
    """A result that the engineer has rewritten or removed keeps its slot, so that none is made in its place."""
    made = (
        (project.entry_of(_source_in(each.body)), each)
        for each in project.records["conversions"]
        if "slot" in each.body
    )
    return {(entry.id, each.body["slot"]): each.subject for entry, each in made if entry}


def _name(entry: Entry, wanted: Wanted, taken: set[str]) -> str:
    own, site = entry.instrument.name, entry.instrument.site
    names = [own] * (wanted.slot == "result") + [
        f"{own} {wanted.name}",
        f"{site} {own} {wanted.name}".strip(),
        f"{own} {wanted.name} change",
    ]
    name = next((name for name in names if name.casefold() not in taken), names[-1])
    taken.add(name.casefold())
    return name


def _has_its_own(project: Project, entry: Entry) -> bool:
    """Whether the engineer has written a conversion of its readings."""
    written = filter(project.has_own_conversion, entry.sensors)
    return not (entry.nodes or entry.components) and any(
        set(project.sources_of(key)) <= project.raw_channels & set(entry.sensors)
        and not any(map(project.inputs, project.sources_of(key)))
        for key in written
    )


def results_for(connection: Connection, project: Project) -> Completed:
    made, found = _made_for(project), Completed([], {})
    taken = {info.name.casefold() for info in project.sensors.values()}

    def typical(key: int) -> float:
        values = readings.load(connection, project.sensors[key].batches).values
        return float(np.median(values[~np.isnan(values)])) if robust.known_ends(values) else np.nan

    @cache
    def guessed_axis(site: str) -> float | None:
        """Once points are told along an axis, or east and north, only the register changes that."""
        own = [each for each in project.entries.values() if each.instrument.site == site]
        points = sorted(
            (each for each in own if each.components and project.sensors[each.components["east"]].unit != "mm"),
            key=lambda each: each.instrument.facts.get("chainage", 0),
        )
        bodies = [project.latest("conversions", key) or {} for each in points for key in each.sensors]
        if settled := [body["bearing"] for body in bodies if "bearing" in body]:
            return settled[0]
        parts = [[project.sensors[each.components[part]] for part in ("east", "north")] for each in points]
        if len(parts) < 3:
            return None
        return bearing_of_a_line(
            np.array([[typical(info.id) * (units.factor(info.unit, "m") or 1) for info in pair] for pair in parts])
        )

    for entry in project.entries.values():
        if not entry.sensors or _has_its_own(project, entry):
            continue
        try:
            results = Recipe(project, entry, typical, guessed_axis).results()
        except DamQCError as error:
            found.lacking[entry.id] = str(error)
            continue
        for wanted in results:
            body: dict[str, Any] = wanted.body | {"slot": wanted.slot}
            key = made.get((entry.id, wanted.slot))
            was_removed = key and key not in project.sensors and project.follows_register(key)
            if was_removed or (key and project.has_own_conversion(key)):
                continue
            name = project.every_sensor[key].name if key else _name(entry, wanted, taken)
            source = project.every_sensor[_source_in(body)]
            found.records.extend(derived_records(project, name, wanted.unit, body, source, key, wanted.kind)[1])
        # What the register no longer calls for would go on with its old constants.
        for (owner, slot), key in made.items():
            if owner == entry.id and slot not in {each.slot for each in results} and project.follows_register(key):
                found.records.append(Record("conversions", key, {}))
    return found


def with_results(connection: Connection, project: Project, records: Sequence[Sequence[Any]]) -> Completed:
    """These records, and those of the results that they call for."""
    found = results_for(connection, project.with_records(records))
    return Completed([*records, *found.records], found.lacking)


def lacking_results(project: Project) -> dict[int, str]:
    with project.database.reading() as connection:
        return results_for(connection, project).lacking
