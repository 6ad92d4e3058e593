"""Which sensors belong to which instrument: by the register, or because their file implies one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from damqc_desktop.model import units
from damqc_desktop.model.instruments import GNSS, IN_PLACE, INCLINOMETER, PIEZOMETER, SURVEY_POINT, Instrument
from damqc_desktop.project.journal import id_from

if TYPE_CHECKING:
    from damqc_desktop.project.readings import Identity
    from damqc_desktop.project.snapshot import SensorInfo

_FEWEST_NODES = 3
_UNIT = r"(?: ?[(\[][^()\[\]]*[)\]])?$"
_PASS = re.compile(rf"(?P<axis>[ab]) ?(?P<side>0|180|\+|-)°?{_UNIT}", re.I)
_TILT = re.compile(rf"(?:(?:cum\w*|incr\w*|tilt)[ _.]*)?d?(?P<axis>[ab])(?:[ _-]?axis)?{_UNIT}", re.I)
_AT_A_DEPTH = re.compile(r"(?:(?P<name>.*) )?(?P<at>-?\d+(?:[.,]\d+)?)(?P<feet> ft)?")
_STRING = re.compile(
    rf"(?P<name>(?:in[ck]|ipi|saa).*?)[ _-]*\[?(?<![\d.])(?P<at>\d+(?:\.\d+)?)\]? ?(?P<metres>m)?"
    rf"[ _-]+(?P<channel>d?[ab]|[xyt]){_UNIT}",
    re.I,
)
_COMPONENTS = {
    "east": "east(?:ing)?|d?e", "north": "north(?:ing)?|d?n", "up": "up|height|elevation|level|d?u|d?h|z",
}  # fmt: skip
_COMPONENT = re.compile(
    rf"(?:(?P<name>.+?)[ _/]+)?(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _COMPONENTS.items())}){_UNIT}",
    re.I,
)


class Node(NamedTuple):
    """One channel at one depth of an inclinometer."""

    at: float  # the depth in metres; or the node's number, where the file gives no depth
    has_depth: bool
    channel: str  # a0, a180, b0 or b180 for a probe's passes; a or b for a tilt; empty for any other


@dataclass
class Entry:
    """An instrument with its sensors."""

    id: int
    instrument: Instrument
    registered: bool  # else its file only implies it
    sensors: list[int] = field(default_factory=list)
    nodes: dict[int, Node] = field(default_factory=dict)
    components: dict[str, int] = field(default_factory=dict)  # east, north and up


def instrument_id(site: str, name: str) -> int:
    return id_from("instrument", site.casefold(), name.casefold())


def is_of_an_unnamed_hole(own: "Identity") -> bool:
    """Its file gives a depth, and not the inclinometer's name."""
    place = _AT_A_DEPTH.fullmatch(own.logger)
    return bool(place and not place["name"] and _PASS.match(own.channel))


def _node(info: "SensorInfo") -> tuple[str, Node] | None:
    own = info.identity
    if string := _STRING.match(own.channel):
        name = " ".join(re.sub(r"[\[\]_]", " ", string["name"]).split())
        channel = string["channel"].lower().removeprefix("d")
        return name, Node(float(string["at"]), bool(string["metres"]), channel if channel in "ab" else "")
    place, reading = _AT_A_DEPTH.fullmatch(own.logger), _PASS.match(own.channel) or _TILT.match(own.channel)
    if not place or not reading or any(own.device):
        return None
    side = {"+": "0", "-": "180"}.get(side := reading.groupdict().get("side", ""), side)
    depth = abs(float(place["at"].replace(",", "."))) * (0.3048 if place["feet"] else 1)
    return place["name"] or own.origin, Node(depth, True, reading["axis"].lower() + side)


def _implied(imported: Collection["SensorInfo"]) -> Iterable[Entry]:
    def entry(site: str, name: str, kind: str) -> Entry:
        return Entry(instrument_id(site, name), Instrument(name, site, kind), False)

    strings: dict[tuple[str, str], dict[int, Node]] = defaultdict(dict)
    points: dict[tuple[str, str], dict[str, SensorInfo]] = defaultdict(dict)
    wells: dict[tuple[str, str], list[SensorInfo]] = defaultdict(list)
    for info in imported:
        own = info.identity
        if found := _node(info):
            strings[info.site, found[0]][info.id] = found[1]
        elif (
            own.device[0]
            and own.channel.upper().split(" (")[0] in ("LEVEL", "PRESSURE", "DEPTH", "TEMPERATURE")
            and not info.role
        ):
            wells[info.site, own.device[0]].append(info)
        elif (part := _COMPONENT.match(own.channel)) and units.is_length(info.unit):
            name = (
                " ".join(filter(None, (own.logger * (not any(own.device) or not part["name"]), part["name"])))
                or info.site
                or own.origin
            )
            points[info.site, name].setdefault(next(each for each in _COMPONENTS if part[each]), info)
    for (site, name), nodes in strings.items():
        if len({node.at for node in nodes.values() if node.channel}) >= _FEWEST_NODES:
            made = entry(
                site, name, INCLINOMETER if any(len(node.channel) > 1 for node in nodes.values()) else IN_PLACE
            )
            made.sensors, made.nodes = list(nodes), nodes
            yield made
    for (site, name), parts in points.items():
        if {"east", "north"} <= parts.keys():
            made = entry(site, name, SURVEY_POINT if "ing" in parts["east"].identity.channel.lower() else GNSS)
            made.components = {part: info.id for part, info in parts.items()}
            made.sensors = list(made.components.values())
            yield made
    for (site, name), channels in wells.items():
        if any(info.kind != "temperature" for info in channels):
            made = entry(site, name, PIEZOMETER)
            made.sensors = [info.id for info in channels]
            yield made


def _openings(text: str) -> Iterable[str]:
    """Longest first: `VW1_T (°C)` may be a channel of VW1_T or of VW1, and never of VW."""
    ends = [match.start() for match in re.finditer(r"[\s_(\[/,:]|$", text)]
    return (text[:end].casefold() for end in reversed(ends) if end)


def entries(
    sensors: Mapping[int, "SensorInfo"],
    registered: Mapping[int, Instrument],
    made_from: Mapping[int, int],
    derived: Collection[int],
) -> dict[int, Entry]:
    """`made_from` gives the channel that each automatic result goes with."""
    found = {each.id: each for each in _implied([info for key, info in sensors.items() if key not in derived])}
    for key, instrument in registered.items():
        found.setdefault(key, Entry(key, instrument, True))
        found[key].instrument, found[key].registered = instrument, True
    homes = {sensor: each.id for each in found.values() for sensor in each.sensors}
    homes |= {sensor: key for key, instrument in registered.items() for sensor in instrument.channels}
    names = {
        (each.instrument.site, each.instrument.name.casefold()): key for key, each in found.items() if each.registered
    }
    for key, info in sensors.items() if names else ():
        own = info.identity
        texts = (
            [info.name]
            if key in derived
            else [info.name, own.name, own.logger * (not any(own.device)), own.device[0], own.device[2]]
        )
        named = (names[info.site, start] for text in texts for start in _openings(text) if (info.site, start) in names)
        if key not in homes and not info.role and (home := next(named, None)):
            homes[key] = home
    homes |= {key: homes[source] for key, source in made_from.items() if source in homes}
    for each in found.values():
        each.sensors = []
    for key in sensors:
        if key in homes:
            found[homes[key]].sensors.append(key)
    return found
