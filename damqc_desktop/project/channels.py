"""Which of a logger's channels speak for the structure, and which only repeat another or keep house."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from damqc_desktop.model import units
from damqc_desktop.model.crack_gauges import pair_with_thermometers
from damqc_desktop.model.kinds import AMBIENT_KINDS, heading_words

if TYPE_CHECKING:
    from damqc_desktop.project.snapshot import SensorInfo

_CALENDAR = re.compile(r"year|month|day|hour|minute|second|doy|jday|julian day|day of year|week|record|[年月日时]")
_HOUSEKEEPING = re.compile(r"alarm|\b(rssi|signal|watchdog|status|counter)\b|cell\d*state")
_RATE = re.compile(r"\bvel(ocity)?\b|avgvel|速率")
_RAW = re.compile(r"\b(digits?|dg|ohms?|hz|freq(uency)?|raw)\b")
_SUMMARY = re.compile(r"\b(avg|ave|mean|std|sd|min|max|smoothed|running|moving|rolling|ma\d+)\b")


def logger_of(info: "SensorInfo") -> tuple[str, str]:
    own = info.identity
    return own.site, own.origin if own.logger in ("", own.name) else own.logger


def _words(info: "SensorInfo") -> str:
    return heading_words(info.identity.name.split(" (")[0])


def _by_logger(sensors: Iterable["SensorInfo"]) -> Iterable[list["SensorInfo"]]:
    found = defaultdict(list)
    for info in sensors:
        found[logger_of(info)].append(info)
    return found.values()


def _repeats(info: "SensorInfo", others: list["SensorInfo"]) -> bool:
    """Alone, a velocity, a frequency or a mean is all that there is to watch."""
    text = _words(info)
    if _RATE.search(text):
        return any(other.kind in ("crack", "displacement") for other in others)
    if _RAW.search(text) or _RAW.fullmatch(info.unit.lower()):
        own = set(_RAW.sub("", text).split())
        return any(
            own and own <= set(_words(other).split()) and other.kind not in ("other", "vibrating wire")
            for other in others
        )
    own = set(_SUMMARY.sub("", text).split())
    return bool(_SUMMARY.search(text)) and any(own == set(_words(other).split()) for other in others)


def auxiliary_channels(sensors: Collection["SensorInfo"], converted: Collection[int]) -> set[int]:
    """Those that raise no movement and confirm nothing. `converted` are the sources of derived sensors."""
    found = {info.id for info in sensors if info.kind == "voltage" or info.id in converted}
    sensors = [info for info in sensors if info.identity.origin != "derived"]
    for channels in _by_logger(sensors):
        structural = [info for info in channels if info.kind not in AMBIENT_KINDS]
        for info in (info for info in structural if not info.role):
            keeps_house = info.kind == "other" and (
                _CALENDAR.fullmatch(_words(info)) or _HOUSEKEEPING.search(_words(info))
            )
            # An engineer who gives a channel a kind of its own wants it watched.
            is_a_thermistor = info.kind == "other" and units.understood(info.unit) == "ohm" and "therm" in _words(info)
            if keeps_house or is_a_thermistor or (info.kind == info.identity.kind and _repeats(info, structural)):
                found.add(info.id)
    return found


def own_thermometers(sensors: Collection["SensorInfo"]) -> dict[int, int]:
    """For each gauge that has one: the only thermometer on its logger to share a word of its name."""
    found = {}
    for channels in _by_logger(sensors):
        thermometers = [(info.id, set(_words(info).split())) for info in channels if info.kind == "temperature"]
        for info in (info for info in channels if thermometers and info.kind not in AMBIENT_KINDS):
            if len(own := [key for key, names in thermometers if names & set(_words(info).split())]) == 1:
                found[info.id] = own[0]
    return found


def beside_cracks(sensors: Collection["SensorInfo"], kind: str) -> dict[int, int]:
    """Each crack's nearest sensor of this kind, such as its thermometer."""
    found = sorted((info for info in sensors if kind in (info.kind, info.role)), key=lambda info: info.role != kind)
    cracks = [info for info in sensors if info.kind == "crack"]
    paired = pair_with_thermometers(*([(info.site, *info.identity[1:3]) for info in each] for each in (cracks, found)))
    return {info.id: found[at].id for info, at in zip(cracks, paired, strict=True) if at is not None}
