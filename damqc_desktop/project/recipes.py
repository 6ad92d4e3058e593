"""How each type of instrument gets its results from its channels and the register's constants."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import instruments, units, words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import AMBIENT_KINDS, heading_words
from damqc_desktop.model.presets import PRESETS, change_of, in_unit
from damqc_desktop.model.profiles import AXES
from damqc_desktop.model.records import Conversion
from damqc_desktop.project import profiles
from damqc_desktop.project.conversions import conversion_body, written_out
from damqc_desktop.project.register import Entry
from damqc_desktop.project.snapshot import Project, SensorInfo

_METRIC_PROBE, _ENGLISH_PROBE = 25_000.0, 20_000.0  # counts for a sine of 1


class Wanted(NamedTuple):
    """One result. Its slot tells it from the instrument's others for life."""

    slot: str
    name: str
    unit: str
    kind: str
    body: dict[str, Any]


@dataclass
class Recipe:
    project: Project
    entry: Entry
    typical: Callable[[int], float]  # a sensor's median reading
    guessed_axis: Callable[[str], float | None]  # the bearing of a site's dam

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.entry.instrument.facts

    @cached_property
    def channels(self) -> list[SensorInfo]:
        return [self.project.sensors[key] for key in self.entry.sensors if not self.project.inputs(key)]

    def _only(self, what: str, column: str, found: list[SensorInfo]) -> SensorInfo:
        if not found:
            raise DamQCError(f"it has no {what}. Name one under '{column}'.")
        if len(found) > 1:
            raise DamQCError(
                f"its {what} could be {words.listed([info.name for info in found])}. Name one under '{column}'."
            )
        return found[0]

    def _source(self, fits: Callable[[SensorInfo], object]) -> SensorInfo | None:
        found = [info for info in self.channels if info.kind not in AMBIENT_KINDS and fits(info)]
        named = [info for info in found if info.id in self.entry.instrument.channels]
        return self._only("reading", "channels", named or found) if found else None

    def _unit_of(self, name: str) -> str:
        return self.project.find(name).unit

    def _result(self, conversions: list[Conversion], unit: str, kind: str, what: str) -> Iterator[Wanted]:
        body, unit = conversion_body(self.project, what, unit, conversions)
        yield Wanted("result", what, unit, kind, body)

    def _dated(self, preset: str, source: SensorInfo, *needs: str) -> list[Conversion]:
        """One for each date from which any of the constants that it needs is known."""
        found: list[Conversion] = []
        for facts in self.entry.instrument.dated_facts:
            values = {name: facts[name] for name in PRESETS[preset].fields if name in facts} | {"source": source.name}
            if (not needs or any(name in facts for name in needs)) and (not found or found[-1].values != values):
                found.append(Conversion(facts["since"], "", preset, values))
        if not found:
            raise DamQCError(f"it needs its '{needs[0].replace('_', ' ')}' before {source.name} can be converted.")
        return found

    def _is_a_dip(self, source: SensorInfo) -> bool:
        if reads := self.facts.get("reads"):
            return reads in ("dip", "depth")
        if re.search(r"\b(dips?|depth|dtw|btoc|wdep)\b|埋深", heading := heading_words(source.name)):
            return True
        if "top" not in self.facts or re.search(r"\belev|\bm ?a?(od|sl)\b|高程", heading):
            return False
        top, usual = self.facts["top"], self.typical(source.id) * (units.factor(source.unit, "m") or 1)
        tip = self.facts.get("tip", top / 2)
        if (dip := -1 <= usual <= top - tip + 1) == (tip - 1 <= usual <= top + 1):
            raise DamQCError(f"{source.name} could be a dip or an elevation. Say which under 'reads'.")
        return dip

    def _standpipe(self) -> Iterator[Wanted]:
        source = self._source(lambda info: units.is_length(info.unit)) or self._source(lambda info: not info.unit)
        if source and self._is_a_dip(source):
            yield from self._result(
                self._dated("dip", source, "top"), self.facts.get("unit", "m"), "piezometer", "elevation"
            )

    def _with_helpers(self, conversion: Conversion) -> Conversion:
        """Its own thermometer, and the site's barometer, where its constants call for them."""
        values, site = dict(conversion.values), self.entry.instrument.site
        if values.get("thermal_factor") and not values.get("thermometer"):
            degrees = [
                info for info in self.channels if info.kind == "temperature" and not units.conversion(info.unit, "ohm")
            ]
            ohms = [info for info in self.channels if units.conversion(info.unit, "ohm")]
            values["thermometer"] = self._only("thermometer", "thermometer", degrees or ohms).name
        if values.get("thermal_factor") and "zero_temperature" not in values:
            raise DamQCError("a thermal factor needs its 'zero temperature'.")
        if "zero_reading" not in values:
            raise DamQCError("a gauge factor needs its 'zero reading'.")
        if values.get("zero_pressure") and not values.get("barometer"):
            found = [
                info for info in self.project.sensors.values() if info.kind == "barometer" and info.site in (site, "")
            ]
            values["barometer"] = self._only("barometer", "barometer", found).name
        return replace(conversion, values=values)

    def _wire(self) -> SensorInfo | None:
        return self._source(
            lambda info: (
                info.kind == "vibrating wire"
                or units.same_unit(info.unit, "digits")
                or units.conversion(info.unit, "Hz")
            )
        )

    def _piezometer(self) -> Iterator[Wanted]:
        dated, unit = self.entry.instrument.dated_facts, self.facts.get("unit", "m")
        is_level = "tip" in dated[-1] and units.is_length(unit)
        pressure = self._source(lambda info: units.conversion(info.unit, "kPa"))
        given = self.facts.get("factor_unit", "kPa")
        calibrated = any(name in dated[-1] for name in ("gauge_factor", "b"))
        if (wire := self._wire()) and (calibrated or not pressure):
            conversions = [self._with_helpers(each) for each in self._dated("wire", wire, "gauge_factor", "b")]
            terms = {each.since: written_out(self.project, each, given).formula for each in conversions}
            if not is_level and "unit" not in self.facts:
                yield from self._result(conversions, given, "piezometer", "pressure")
                return
        elif pressure and is_level:
            air, given = self.facts.get("barometer"), "kPa"
            terms = {
                "": in_unit(pressure.name, "kPa", self._unit_of)
                + (f" - {in_unit(air, 'kPa', self._unit_of)}" if air else "")
            }
        else:
            yield from self._standpipe() if "top" in self.facts else ()
            return
        if not (scale := units.factor(given, unit, as_head=True)):
            raise DamQCError(f"{given} cannot be converted to {unit}.")
        conversions, term = [], ""
        for facts in dated:
            if term := terms.get(facts["since"], term):
                tip = (
                    f"{facts.get('tip', dated[-1]['tip']) * (units.factor('m', unit) or 1):.12g} + " if is_level else ""
                )
                conversions.append(Conversion(facts["since"], f"{tip}({term}) / {1 / scale:.9g}"))
        yield from self._result(conversions, unit, "piezometer", "elevation" if is_level else "pressure")

    def _weir(self) -> Iterator[Wanted]:
        if source := self._source(lambda info: units.is_length(info.unit)):
            kind = self.entry.instrument.type
            if kind == instruments.RECTANGULAR_WEIR or "width" in self.facts:
                conversions = self._dated("rectangular", source, "width")
            else:
                conversions = self._dated("v-notch", source, *["angle"] * (kind != instruments.V_NOTCH))
            yield from self._result(conversions, self.facts.get("unit", "l/s"), "seepage", "flow")

    def _gauge(self) -> Iterator[Wanted]:
        if "gauge_factor" in self.entry.instrument.dated_facts[-1] and (wire := self._wire()):
            conversions = [self._with_helpers(each) for each in self._dated("wire", wire, "gauge_factor")]
            known = instruments.TYPES.get(self.entry.instrument.type)
            unit = self.facts.get("factor_unit") or self.facts.get("unit", "mm" if known else "")
            if not units.same_unit(unit, self.facts.get("unit", unit)):
                raise DamQCError(f"its factor gives {unit}, and its unit is {self.facts['unit']}.")
            yield from self._result(conversions, unit, known.kind if known else "", "result")

    def _point(self) -> Iterator[Wanted]:
        """What is in millimetres already needs no results, unless the register turns it or gives it a baseline."""
        parts, site = (
            {part: self.project.sensors[key] for part, key in self.entry.components.items()},
            self.entry.instrument.site,
        )
        others = (each.instrument.facts for each in self.project.entries.values() if each.instrument.site == site)
        axis = next((facts["axis"] for facts in (self.facts, *others) if "axis" in facts), None)
        if axis is None and parts["east"].unit != "mm":
            axis = self.guessed_axis(site)
        elif axis is None and "baseline" not in self.facts:
            return
        terms = {
            part: change_of(in_unit(info.name, "mm", self._unit_of), self.facts.get("baseline", ""))
            for part, info in parts.items()
        }
        east, north = terms["east"], terms["north"]
        formulas = {"east": east, "north": north}
        if axis is not None:
            sine, cosine = f"sin(radians({axis:g}))", f"cos(radians({axis:g}))"
            formulas = {
                "across": f"({east}) * {cosine} - ({north}) * {sine}",
                "along": f"({east}) * {sine} + ({north}) * {cosine}",
            }
        for slot, formula in (formulas | ({"height": terms["up"]} if "up" in terms else {})).items():
            body = conversion_body(self.project, slot, "mm", [Conversion("", formula)])[0]
            yield Wanted(slot, slot, "mm", "displacement", body | {"bearing": axis})

    def _what_nodes_read(self, nodes: list[SensorInfo]) -> str:
        if self.entry.instrument.type == instruments.INCLINOMETER:
            return profiles.COUNTS
        unit, heading = nodes[0].unit, nodes[0].identity.channel.lower()
        if reads := self.facts.get("reads"):
            if reads not in profiles.READS[1:]:
                raise DamQCError(f"under 'reads', its nodes may give {words.listed(list(profiles.READS[1:]))}.")
            return str(reads)
        if units.is_length(unit) and heading.startswith(("cum", "incr")):
            return profiles.CUMULATIVE if heading.startswith("cum") else profiles.INCREMENTS
        if unit in ("°", "deg", "degrees", profiles.SLOPE):
            return profiles.SLOPE if unit == profiles.SLOPE else profiles.DEGREES
        raise DamQCError(f"say under 'reads' what its nodes give: {', '.join(profiles.READS[1:])}.")

    def _inclinometer(self) -> Iterator[Wanted]:
        own = {key: node for key, node in self.entry.nodes.items() if node.channel and key in self.entry.sensors}
        if not own:
            return
        infos = [self.project.sensors[key] for key in own]
        reads, spacing = self._what_nodes_read(infos), self.facts.get("spacing")
        if not spacing and not all(node.has_depth for node in own.values()):
            raise DamQCError(
                "its nodes have numbers and no depths. Give its 'node spacing', below zero if they count upwards."
            )
        numbers, nodes = [node.at for node in own.values()], list[list[Any]]()
        for info, node in zip(infos, own.values(), strict=True):
            depth = (
                node.at
                if node.has_depth or not spacing
                else (node.at - (min if spacing > 0 else max)(numbers)) * spacing + 0.0
            )
            nodes.append([info.id, round(depth, 6), node.channel, units.factor(info.unit, "mm") or 1.0])
        in_feet = infos[0].identity.logger.endswith(" ft")
        constant = self.facts.get("constant", _ENGLISH_PROBE if in_feet else _METRIC_PROBE)
        if not constant > 0 or math.isinf(constant):
            raise DamQCError("its probe constant must be above zero.")
        body = {"nodes": nodes, "reads": reads, "constant": constant, "baseline": self.facts.get("baseline", "")}
        for axis in (axis for axis in AXES if any(node.channel[0] == axis for node in own.values())):
            yield Wanted(
                axis,
                f"{axis.upper()} axis",
                "mm",
                "displacement",
                body | {"axis": axis, "depth": min(node[1] for node in nodes)},
            )

    def results(self) -> list[Wanted]:
        """An error's message goes on from the instrument's name."""
        instrument = self.entry.instrument
        if self.entry.nodes:
            return list(self._inclinometer())
        if self.entry.components:
            return list(self._point())
        if not self.entry.registered:
            return []
        if instrument.type == instruments.STANDPIPE:
            return list(self._standpipe())
        return list({"Piezometers": self._piezometer, "Weirs": self._weir}.get(instrument.group, self._gauge)())


def bearing_of_a_line(places: np.ndarray) -> float | None:
    """From the first towards the last, if three or more points stand in a row, as they do along a crest."""
    if len(places) < 3 or not np.isfinite(places).all():
        return None
    _, spread, directions = np.linalg.svd(places - places.mean(0), full_matrices=False)
    along = directions[0] * np.sign(directions[0] @ (places[-1] - places[0]))
    return round(math.degrees(math.atan2(*along)) % 360, 2) if spread[0] > 10 and spread[1] < spread[0] / 20 else None
