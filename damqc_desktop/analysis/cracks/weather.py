"""The temperature and humidity at a crack's readings, and their differences from one reading to the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.crack_gauges import pair_with_thermometers
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import to_days
from damqc_desktop.numerics import alignment

_BRIDGED_DAYS = 0.25


class Weather(NamedTuple):
    thermometer: Sensor | None = None
    hygrometer: Sensor | None = None

    def at(self, days: np.ndarray) -> np.ndarray:
        """Columns: temperature, humidity, and the difference of each. NaN where it is not known."""
        values = np.full((len(days), 2), np.nan)
        for column, sensor in zip(values.T, self, strict=True):
            if sensor is not None and (known := ~np.isnan(sensor.values)).any():
                own = to_days(sensor.times[known])
                column[:] = alignment.between(days, own, sensor.values[known])
                column[alignment.is_silent(days, alignment.silences(own, _BRIDGED_DAYS))] = np.nan
        return np.hstack([values, np.diff(values, axis=0, prepend=values[:1])])


def weather_among(cracks: Sequence[Sensor], sensors: Sequence[Sensor]) -> list[Weather]:
    def nearest(kind: str) -> list[Sensor | None]:
        found = [sensor for sensor in sensors if sensor.kind == kind]
        paired = pair_with_thermometers(
            *([(each.site, each.logger, each.name) for each in own] for own in (cracks, found))
        )
        return [None if at is None else found[at] for at in paired]

    return [Weather(*pair) for pair in zip(nearest("temperature"), nearest("humidity"), strict=True)]
