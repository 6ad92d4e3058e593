"""Which sensors are crack gauges, and which thermometer goes with each."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from damqc_desktop.model.units import is_length


def likely_cracks(sensors: Sequence[Any]) -> list[Any]:
    """Among sensors known to come from a crack site, the crack gauges."""
    unknown = [
        sensor
        for sensor in sensors
        if sensor.kind in ("other", "displacement") and "variation" not in sensor.name.lower()
    ]
    lengths = [
        sensor for sensor in unknown if is_length(sensor.unit) or (sensor.kind == "displacement" and not sensor.unit)
    ]
    return (
        [sensor for sensor in sensors if sensor.kind == "crack"]
        or lengths
        or [sensor for sensor in unknown if not sensor.unit]
    )


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> set[str]:
    """Its words; and the number in DF204, whole and by its first digits, which TM204 and TM201 share in turn."""
    name = re.sub(r"\(.*", "", name).casefold()
    numbers = {number[:end] for number in re.findall(r"\d+", name) for end in range(1, len(number) + 1)}
    return set(re.split(r"[\W_]+", name)) - {""} | {f"#{each}" for each in numbers}


def _thermometer_for(crack: tuple[str, str, str], thermometers: Sequence[tuple[str, str, str]]) -> int | None:
    """Which thermometer goes with a crack, from (site, logger, name): its own, its logger's, or its site's."""
    site, logger, name = crack
    near = [index for index, other in enumerate(thermometers) if other[0] in (site, "")]
    own = [index for index in near if thermometers[index][1] == logger] or near
    return max(own, key=lambda index: len(_name_parts(name) & _name_parts(thermometers[index][2])), default=None)


def pair_with_thermometers(
    cracks: Sequence[tuple[str, str, str]], thermometers: Sequence[tuple[str, str, str]]
) -> list[int | None]:
    """In a long table, a crack's own row has its temperature."""
    own = {origin[:2]: index for index, origin in enumerate(thermometers)}
    return [
        own[each[:2]] if each[1] == each[2] and each[:2] in own else _thermometer_for(each, thermometers)
        for each in cracks
    ]
