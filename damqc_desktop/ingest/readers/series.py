"""One channel's rows as a sensor: in one unit, and without the blanks between its readings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.observations import STATES, UNREADABLE, VOID, Observations
from damqc_desktop.model.sensor import Sensor

_A_FEW = 8  # readings


def without_blanks(sensor: Sensor) -> Sensor:
    """Blanks between the weekly readings of a daily table are not missing readings."""
    written = ~np.isnan(sensor.raw) | sensor.observations.meaning(*STATES, UNREADABLE)
    rows = np.flatnonzero(written)
    sparse = len(rows) <= min(_A_FEW, len(sensor) / 2) or (len(rows) > 1 and np.median(np.diff(rows)) > 1)
    return sensor.only(rows) if sparse else sensor


def without_voids(sensor: Sensor) -> Sensor:
    if not sensor.observations:
        return sensor
    return replace(sensor, values=np.where(sensor.observations.meaning(VOID, *STATES), np.nan, sensor.values))


def in_one_unit(sensor: Sensor, carried_down: bool) -> Iterator[Sensor]:
    """Its readings say what units they were written in. Those that can be are converted to the earliest.

    Each other quantity makes a sensor of its own. With `carried_down`, a row with no unit has that of the last."""
    observed = sensor.observations
    names = ["", *dict.fromkeys(each.unit for each in observed.table if each.unit)]
    if len(names) == 1:
        yield sensor
        return
    written = np.array([names.index(each.unit) for each in observed.table])[observed.index]
    if carried_down:
        written = written[np.maximum.accumulate(np.where(written > 0, np.arange(len(written)), 0))]
    names[0] = sensor.unit or names[written[(written > 0).argmax()]]
    plain = Observations(observed.index, [each._replace(unit="") for each in observed.table])
    sensor = replace(sensor, observations=plain)
    parts: dict[str, list[Sensor]] = {}
    codes, firsts = np.unique(written, return_index=True)
    for code in codes[np.argsort(firsts)].tolist():
        tried = [*parts, *[names[0]] * (not carried_down), names[code]]
        unit, convert = next((unit, found) for unit in tried if (found := units.conversion(names[code], unit)))
        own = sensor if len(codes) == 1 else sensor.only(np.flatnonzero(written == code))
        parts.setdefault(unit, []).append(replace(own, unit=names[code]).in_unit(unit, convert))
    yield from (first.followed_by(others) for first, *others in parts.values())
