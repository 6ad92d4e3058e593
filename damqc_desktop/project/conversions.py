"""Checks a derived sensor's conversions against the project, and makes their records."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import orjson

from damqc_desktop.model import formulas, units, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import AMBIENT_KINDS, guess_kind
from damqc_desktop.model.presets import PRESETS
from damqc_desktop.model.records import Conversion
from damqc_desktop.model.times import parse_since, ticks
from damqc_desktop.project import readings
from damqc_desktop.project.blobs import to_json
from damqc_desktop.project.journal import Record
from damqc_desktop.project.snapshot import DERIVED, Project, SensorInfo

_LONGEST_CHAIN = 30


def _source(inputs: list[SensorInfo]) -> SensorInfo:
    """The input whose times the result takes: the one read least often, so that none of its values is made up."""

    def step(info: SensorInfo) -> float:
        return (ticks(info.span.end) - ticks(info.span.start)) / max(info.count - 1, 1)

    own = [info for info in inputs if info.kind not in AMBIENT_KINDS] or inputs
    return next(info for info in own if step(info) >= max(map(step, own)) / 1.5)


def written_out(project: Project, conversion: Conversion, unit: str) -> Conversion:
    """With the formula that its preset gives."""
    if not conversion.preset:
        return conversion
    return replace(
        conversion,
        formula=PRESETS[conversion.preset].formula(conversion.values, unit, lambda name: project.find(name).unit),
    )


def _bound(project: Project, conversion: Conversion, unit: str) -> tuple[dict[str, Any], str]:
    """As it is stored, with each name's sensor; and the unit that it gives, where that can be told."""
    parse_since(conversion.since)
    conversion = written_out(project, conversion, unit)
    formula, names = formulas.parse(conversion.formula), {info.name.casefold() for info in project.sensors.values()}
    found = {}
    for reference in formula.references:
        name, wanted = reference.parts(lambda text: text.casefold() in names)
        found[reference] = info, _ = project.find(name), wanted
        if wanted and not units.conversion(info.unit, wanted, as_head=True):
            raise DamQCError(
                f"{info.name} is in {info.unit or 'no stated unit'}, which cannot be converted to {wanted}."
            )
    gives = formula.unit({reference: wanted or info.unit for reference, (info, wanted) in found.items()})
    if gives and units.understood(unit) and not units.same_unit(gives, unit):
        example = f" Convert a sensor where it is named, as [{next(iter(found.values()))[0].name} in {unit}]."
        raise DamQCError(
            f"it gives {gives}, and the sensor's unit is {unit}."
            + example * bool(units.conversion(gives, unit, as_head=True))
        )
    inputs = {reference.text: [info.id, wanted] for reference, (info, wanted) in found.items()}
    return asdict(conversion) | {"inputs": inputs, "source": _source([info for info, _ in found.values()]).id}, gives


def _check_chain(project: Project, name: str, key: int | None, inputs: list[int]) -> None:
    paths = {each: [each] for each in inputs}
    for _ in range(_LONGEST_CHAIN):
        if key in paths:
            through = [project.every_sensor[each].name for each in paths[key][:-1]]
            raise DamQCError(f"it goes round in a cycle: {' needs '.join([name, *through, name])}.")
        if not (
            paths := {further: [*path, further] for each, path in paths.items() for further in project.inputs(each)}
        ):
            return
    raise DamQCError(f"it ends a chain of more than {_LONGEST_CHAIN} formulas.")


def conversion_body(
    project: Project, name: str, unit: str, conversions: Sequence[Conversion], existing: int | None = None
) -> tuple[dict[str, Any], str]:
    """With the sensor's unit: the one given, or else the one that its formulas give."""
    try:
        if not conversions:
            raise DamQCError("there is none.")
        bound = [_bound(project, each, unit) for each in sorted(conversions, key=lambda each: parse_since(each.since))]
        if len({parse_since(each.since) for each in conversions}) < len(conversions):
            raise DamQCError("two hold from the same date.")
        if len(given := {units.understood(gives): gives for _, gives in bound if gives}) > 1:
            raise DamQCError(f"its dates give different units: {words.listed(list(given.values()))}.")
        _check_chain(project, name, existing, [key for each, _ in bound for key, _ in each["inputs"].values()])
    except DamQCError as error:
        text = str(error)
        raise DamQCError(
            f"In the formula of {name}, {text[0].lower() + text[1:] if text.startswith('There') else text}"
        ) from None
    return {"list": [each for each, _ in bound]}, unit or next(iter(given.values()), "")


def derived_records(
    project: Project, name: str, unit: str, body: dict[str, Any], like: SensorInfo, existing: int | None, kind: str = ""
) -> tuple[int, list[Record]]:
    """For a new sensor, or for what has changed of an `existing` one. It stands beside the one that it is `like`."""
    if not name or any(
        info.name.casefold() == name.casefold() and info.id != existing for info in project.sensors.values()
    ):
        raise DamQCError(f"Another sensor is already called '{name}'." if name else "A derived sensor needs a name.")
    if existing is None:
        kind = kind or guess_kind(name, unit)
        kind = like.kind if kind == "other" and units.conversion(like.unit, unit) else kind
        identity = readings.Identity(
            like.site, like.identity.logger or like.identity.origin, name, name, DERIVED, like.group, kind, unit
        )
        key = readings.sensor_id(identity, {key for key in project.every_sensor if project.latest("conversions", key)})
        made = [] if key in project.every_sensor else [readings.sensor_record(key, identity)]
        return key, [*made, Record("conversions", key, body)]
    info, body = project.every_sensor[existing], orjson.loads(to_json(body))
    changes = {field: value for field, value in (("name", name), ("unit", unit)) if value != getattr(info, field)}
    records = [Record("conversions", existing, body)] * (body != project.latest("conversions", existing))
    return existing, records + [Record("sensor", existing, changes)] * bool(changes)


def conversion_records(
    project: Project,
    name: str,
    unit: str,
    conversions: Sequence[Conversion],
    existing: int | None = None,
    kind: str = "",
    **more: Any,
) -> tuple[int, list[Record]]:
    body, unit = conversion_body(project, name.strip(), unit, conversions, existing)
    kind = kind or (PRESETS[conversions[0].preset].kind if conversions[0].preset else "")
    source = project.every_sensor[body["list"][0]["source"]]
    return derived_records(project, name.strip(), unit, body | more, source, existing, kind)


def derive_sensor(
    project: Project, name: str, unit: str, conversions: Sequence[Conversion], existing: int | None = None
) -> int:
    """Makes a derived sensor, or replaces the conversions of an `existing` one."""
    key, records = conversion_records(project, name, unit, conversions, existing)
    project.record(records)
    return key


def conversions_of(project: Project, key: int) -> list[Conversion]:
    """With each sensor under the name that it has now."""
    found = []
    for each in (project.latest("conversions", key) or {}).get("list", ()):
        formula, values = each["formula"], dict(each["values"])
        for text, (other, unit) in each["inputs"].items():
            was, now = text.removesuffix(f" in {unit}") if unit else text, project.every_sensor[other].name
            formula = formula.replace(f"[{text}]", f"[{now}{f' in {unit}' * bool(unit)}]")
            values |= {field: now for field, value in each["values"].items() if value == was}
        found.append(Conversion(each["since"], formula, each["preset"], values))
    return found
