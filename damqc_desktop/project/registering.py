"""Enters the rows of a register in a project."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

import numpy as np

from damqc_desktop.model import formulas, units, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.instruments import HAPPENINGS, OUT_OF_SERVICE, TYPES, Happening, Instrument
from damqc_desktop.model.records import Conversion, Limit
from damqc_desktop.model.register_columns import DATED, FACTS, LEVELS, Row
from damqc_desktop.model.times import parse_since, parse_time
from damqc_desktop.project.completion import lacking_results, with_results
from damqc_desktop.project.conversions import conversion_records, conversions_of
from damqc_desktop.project.journal import Record
from damqc_desktop.project.register import Entry, instrument_id
from damqc_desktop.project.snapshot import Project

_OUT = re.compile(
    "out of (service|use)|abandon|decommission|destroyed|removed|inactive|retired|failed|dead|not in use", re.I
)
_OF_ANY_SENSOR = {"sensor", "site", "since", "formula", "unit", "place", "limit_units", "was", *LEVELS}


@contextmanager
def _at(row: Row) -> Iterator[None]:
    try:
        yield
    except DamQCError as error:
        raise DamQCError(f"{row['place']}: {error}" if row.get("place") else str(error)) from None


def _called(project: Project, name: str) -> list[Entry]:
    return [each for each in project.entries.values() if each.instrument.name.casefold() == name.casefold()]


def _site(project: Project, row: Row) -> str:
    """Without a site, that of the sensors which bear its name."""
    if row.get("site"):
        return project.find_site(row["site"]) if project.sites else row["site"]
    name = row["sensor"].casefold()
    sites = {each.instrument.site for each in _called(project, name)}
    bears = re.compile(rf"(?<![^\s/]){re.escape(name)}(?![^\s_(\[/,:])").search
    sites = (
        sites or {info.site for info in project.sensors.values() if bears(info.name.casefold())} or set(project.sites)
    )
    if len(sites) > 1:
        raise DamQCError(
            f"{row['sensor']} could be at {words.listed(sorted(each or project.title for each in sites))}. "
            "Give its site."
        )
    return next(iter(sites), "")


def _happening(row: Row) -> Happening:
    what = next((each for each in HAPPENINGS if each.replace("-", "") == row["history"].lower().replace("-", "")), None)
    if not what or not row.get("since"):
        raise DamQCError(f"an entry of a history needs its date under 'since', and is one of: {', '.join(HAPPENINGS)}.")
    return Happening(row["since"], what, row.get("change"), row.get("note") or "")


def _described(project: Project, was: Instrument, rows: list[Row]) -> Instrument:
    """A column that the rows lack leaves the instrument as it was."""
    facts, later, history = (
        dict(was.facts),
        {each["since"]: dict(each) for each in was.later},
        {(each.since, each.what): each for each in was.history},
    )
    if any("since" in row for row in rows) and (first := next((row for row in rows if not row.get("since")), None)):
        later = {
            since: kept
            for since, each in later.items()
            if len(kept := {name: each[name] for name in each if name == "since" or name not in first}) > 1
        }
    if len([row for row in rows if not row.get("since") and any(row.get(name) is not None for name in DATED)]) > 1:
        raise DamQCError(
            f"{rows[-1].get('place', 'The register')}: {was.name} has two rows with no date. "
            "Give the later one its date under 'since'."
        )
    for number, row in enumerate(sorted(rows, key=lambda row: parse_since(row.get("since") or ""))):
        with _at(row):
            given = {name: row[name] for name in FACTS if name in row and not (name == "note" and row.get("history"))}
            if row.get("since") or number:
                given = {name: value for name, value in given.items() if value is not None}
            if row.get("since") and (dated := {name: given.pop(name) for name in DATED if name in given}):
                later[row["since"]] = later.get(row["since"], {"since": row["since"]}) | dated
            facts |= given
            if row.get("history"):
                new = _happening(row)
                history[new.since, new.what] = replace(new, photos=history.get((new.since, new.what), new).photos)
            if row.get("type"):
                known = (
                    name
                    for name, each in TYPES.items()
                    if re.search(each.words, row["type"], re.I) or name == row["type"]
                )
                was = replace(was, type=next(known, row["type"]))
            if row.get("channels") or ("channels" in row and not number):
                named = filter(None, map(str.strip, (row["channels"] or "").split(";")))
                was = replace(was, channels=tuple(project.find(name).id for name in named))
    facts = {name: value for name, value in facts.items() if value is not None}
    facts |= {name: facts[name].lower() for name in ("reads",) if name in facts}
    facts |= {"status": OUT_OF_SERVICE} if _OUT.search(facts.get("status", "")) else {}
    if facts.get("tip", -1e300) > facts.get("top", 1e300):
        raise DamQCError(f"{rows[0].get('place', 'The register')}: the tip of {was.name} is above its top.")
    return replace(
        was,
        facts=facts,
        later=tuple(later.values()),
        history=tuple(sorted(history.values(), key=lambda each: parse_time(each.since))),
    )


def _as_last_known(project: Project, key: int) -> Instrument | None:
    """One that was struck off comes back with its history."""
    if bodies := [each.body for each in project.about("instrument", key) if each.body]:
        return Instrument.of(bodies[-1])
    return project.entries[key].instrument if key in project.entries else None


def _instrument_records(project: Project, rows: Sequence[Row], whole: bool) -> list[Record]:
    grouped: dict[tuple[str, str], list[Row]] = defaultdict(list)
    described = {
        row["sensor"].casefold() for row in rows if any(row[name] is not None for name in row.keys() - _OF_ANY_SENSOR)
    }
    described |= {each.instrument.name.casefold() for each in project.entries.values() if each.registered}
    for row in (row for row in rows if row["sensor"].casefold() in described):
        with _at(row):
            grouped[_site(project, row), row["sensor"].casefold()].append(row)
    wanted: dict[int, Instrument | None] = {
        key: None for key, each in project.entries.items() if whole and each.registered
    }
    for (site, name), own in grouped.items():
        key, renamed = instrument_id(site, name), project.entries.get(own[0].get("was") or 0)
        if renamed and renamed.id != key and key not in project.entries and whole and renamed.registered:
            new = _described(project, replace(renamed.instrument, name=own[0]["sensor"], site=site), own)
            wanted[key] = replace(new, channels=tuple(each for each in renamed.sensors if not project.inputs(each)))
        else:
            wanted[key] = _described(project, _as_last_known(project, key) or Instrument(own[0]["sensor"], site), own)
    return [
        Record("instrument", key, each and asdict(each))
        for key, each in wanted.items()
        if key not in project.entries or each != project.entries[key].instrument
    ]


def _formula_records(project: Project, rows: Sequence[Row]) -> tuple[Project, list[Record]]:
    """In rounds, since one formula may name the sensor of a later row."""
    waiting: dict[str, list[Row]] = defaultdict(list)
    for row in (row for row in rows if row.get("formula")):
        waiting[row["sensor"].casefold()].append(row)
    records: list[Record] = []

    def needs(name: str) -> list[str]:
        found = []
        for row in waiting[name]:
            try:
                references = formulas.parse(row["formula"]).references
            except DamQCError:  # it is said below, with the sensor's name
                continue
            found += [each.parts(lambda text: text.casefold() in waiting)[0].casefold() for each in references]
        return [each for each in found if each in waiting and each != name]

    while waiting:
        if not (ready := [name for name in waiting if not needs(name)]):
            chain = [next(iter(waiting))]
            while chain.count(chain[-1]) < 2:
                chain.append(needs(chain[-1])[0])
            names = [waiting[name][0]["sensor"] for name in chain[chain.index(chain[-1]) :]]
            raise DamQCError(f"The formulas go round in a cycle: {' needs '.join(names)}.")
        made = []
        for own in map(waiting.pop, ready):
            name, unit = own[0]["sensor"], next((row["unit"] for row in own if row.get("unit")), "")
            key = next(
                (
                    key
                    for key, info in project.sensors.items()
                    if info.name.casefold() == name.casefold() and project.inputs(key)
                ),
                None,
            )
            conversions = [Conversion(row.get("since") or "", row["formula"]) for row in own]
            if (
                key
                and unit in ("", project.sensors[key].unit)
                and conversions == [Conversion(each.since, each.formula) for each in conversions_of(project, key)]
            ):
                continue
            entry = next(iter(_called(project, name)), None)
            kind = TYPES[entry.instrument.type].kind if entry and entry.instrument.type in TYPES else ""
            with _at(own[0]):
                made += conversion_records(project, name, unit, conversions, key, kind)[1]
        project, records = project.with_records(made), records + made
    return project, records


def _named(project: Project, row: Row) -> Entry | None:
    found = _called(project, row["sensor"])
    return project.entries.get(instrument_id(_site(project, row), row["sensor"])) if found else None


def limits_in(project: Project, rows: Sequence[Row]) -> dict[int, list[Limit]]:
    """An instrument's limits are those of its result."""
    found: dict[int, list[Limit]] = {}
    for row in (row for row in rows if not row.keys().isdisjoint(LEVELS) and not row.get("history")):
        levels: Row = {name: row.get(name) for name in LEVELS}
        is_set = any(value is not None for value in levels.values())
        with _at(row):
            entry = _named(project, row | {"sensor": row["sensor"] or ""})
            results = project.results_of(entry) if entry else [project.find(row["sensor"] or "").id]
            if entry and is_set and (len(results) != 1 or _awaits_its_result(project, entry)):
                names = words.listed([project.sensors[key].name for key in results])
                raise DamQCError(
                    f"{row['sensor']} has "
                    + (
                        f"the results {names}. Give each a row for its limits."
                        if len(results) > 1
                        else "no result yet for its limits to apply to."
                    )
                )
            if len(results) != 1:
                continue
            unit = project.sensors[results[0]].unit
            for name, stated in row.get("limit_units", {}).items():
                if unit and levels[name] is not None:
                    if not (convert := units.conversion(stated, unit)):
                        raise DamQCError(f"the limits are in {stated}, and {row['sensor']} is in {unit}.")
                    levels[name] = float(convert(np.array([levels[name]]))[0])
            own = found.setdefault(results[0], [])
            # A later row that changes something else does not end the limits.
            says_more = any(row.get(name) is not None for name in (*DATED, "formula"))
            own += [Limit(row.get("since") or "", **levels)] * bool(is_set or (row.get("since") and not says_more))
    return found


def _awaits_its_result(project: Project, entry: Entry) -> bool:
    """Limits on an elevation must not be set on the dips, which stand in for it until it can be worked out."""
    return not any(map(project.inputs, entry.sensors)) and entry.id in lacking_results(project)


def enter_register(project: Project, rows: Sequence[Row], whole: bool = False) -> list[str]:
    """In one action. With `whole`, instruments that have no row are struck off. Returns what is left to do."""
    for row in (row for row in rows if not row.get("sensor")):
        with _at(row):
            raise DamQCError("it has no instrument's name.")
    records = _instrument_records(project, rows, whole)
    own = {row["sensor"].casefold() for row in rows if row.get("formula")}
    with project.database.reading() as connection:
        # A formula may name an instrument's result, and one that has a formula needs no other.
        first = with_results(connection, project, records).records
        shadowed = {
            each.subject for each in first if each.topic == "new sensor" and each.body["name"].casefold() in own
        }
        records = [each for each in first if each.subject not in shadowed]
        ahead, written = _formula_records(project.with_records(records), rows)
        completed = with_results(connection, ahead, [])
    records += [*written, *completed.records]
    ahead = project.with_records(records)
    records += [
        Record("limits", key, [asdict(each) for each in limits])
        for key, limits in limits_in(ahead, rows).items()
        if limits != ahead.limits(key)
    ]
    entries, changed = ahead.entries, {each.subject for each in records if each.topic == "instrument"}
    for key in changed & completed.lacking.keys():
        if any(map(ahead.follows_register, entries[key].sensors)):
            raise DamQCError(f"{entries[key].instrument.name} would lose its result: {completed.lacking[key]}")
    project.record(records)
    unread = [each.instrument.name for each in entries.values() if not each.sensors]
    return [
        *(f"{entries[key].instrument.name} has no result yet: {why}" for key, why in completed.lacking.items()),
        *[
            f"No sensor bears the name of {words.listed(unread, 12)}. "
            "Name each one's sensors under 'channels', or import its readings."
        ]
        * bool(unread),
    ]


def set_history(project: Project, key: int, history: Iterable[Happening]) -> None:
    ordered = tuple(sorted(history, key=lambda each: parse_time(each.since)))
    if ordered != (instrument := project.entries[key].instrument).history:
        with project.database.reading() as connection:
            completed = with_results(
                connection, project, [Record("instrument", key, asdict(replace(instrument, history=ordered)))]
            )
        project.record(completed.records)
