"""Which sensors are crack gauges, and which thermometer goes with each."""

import re
from collections.abc import Sequence
from typing import Any

from damqc_desktop.model.kinds import MILLIMETRES


def likely_cracks(sensors: Sequence[Any]) -> list[Any]:
    """Among sensors known to come from a crack site, the crack gauges."""
    unknown = [
        sensor
        for sensor in sensors
        if sensor.kind in ("other", "displacement") and "variation" not in sensor.name.lower()
    ]
    lengths = [
        sensor
        for sensor in unknown
        if sensor.unit.lower() in MILLIMETRES or (sensor.kind == "displacement" and not sensor.unit)
    ]
    return (
        [sensor for sensor in sensors if sensor.kind == "crack"]
        or lengths
        or [sensor for sensor in unknown if not sensor.unit]
    )


def _name_parts(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", re.sub(r"\(.*", "", name).casefold())) - {""}


def thermometer_for(crack: tuple[str, str, str], thermometers: Sequence[tuple[str, str, str]]) -> int | None:
    """Which thermometer goes with a crack, from (site, logger, name): its own, its logger's, or its site's."""
    site, logger, name = crack
    near = [index for index, other in enumerate(thermometers) if other[0] in (site, "")]
    own = [index for index in near if thermometers[index][1] == logger] or near
    return max(own, key=lambda index: len(_name_parts(name) & _name_parts(thermometers[index][2])), default=None)
