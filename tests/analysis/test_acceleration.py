"""Movement that speeds up, and the time of failure."""

import numpy as np
import pytest

from damqc_desktop import Sensor, analyse, read_sensors
from tests.simulated import noise, sensor

MINUTE, DAY = np.timedelta64(1, "m"), np.timedelta64(1, "D")


def speeding(record, until):
    kept = record.times <= until
    events = analyse(Sensor("", record.times[kept], record.values[kept], unit=record.unit, kind=record.kind)).events
    return next((event for event in events if event.kind == "acceleration"), None)


def failure_range(event):
    return np.array(event.motion[4:], "M8[us]")


@pytest.mark.parametrize(
    ("name", "failed", "unit"), [("chambon", "2015-07-04T12", DAY), ("kabasan", "2003-11-14T06:50:27", MINUTE)]
)
def test_real_slopes_are_told_early_and_their_failure_lies_in_the_range(real_data, name, failed, unit):
    [record], failed = read_sensors(real_data / f"movement/{name}.csv"), np.datetime64(failed)
    assert all(speeding(record, failed - left * unit) for left in range(2, 13))
    event = speeding(record, failed - 2 * unit)
    earliest, latest = failure_range(event)
    assert earliest < failed < latest < earliest + 20 * unit
    assert "an extrapolation, and not a prediction" in event.reason


@pytest.mark.parametrize("step", ["1s", "1h", "1D"])
@pytest.mark.parametrize("sign", [1, -1])
def test_inverse_velocity_points_to_the_failure_at_any_pace(step, sign):
    record = sensor(sign * -30 * np.log(400 - np.arange(400.0)) + noise(400, size=0.05), step)
    earliest, latest = failure_range(speeding(record, record.times[370]))
    assert earliest < record.times[-1] < latest


@pytest.mark.parametrize(
    "path", [lambda x: 50 * x, lambda x: 50 * np.sqrt(x), lambda x: 50 * np.minimum(2 * x, 1) ** 3]
)
def test_movement_that_is_steady_or_slows_is_no_acceleration(path):
    record = sensor(path(np.linspace(0, 1, 500)) + noise(500, size=0.05))
    assert analyse(record).events
    assert speeding(record, record.times[-1]) is None


@pytest.mark.parametrize("name", ["clay_core_dam", "gnss_two_stations"])
def test_sound_structures_get_no_time_of_failure(real_data, name):
    for record in read_sensors(real_data / f"movement/{name}.csv")[:4]:
        for until in record.times[[45, 200, 700, 1400]]:
            event = speeding(record, until)
            assert not (event and event.motion.failure_time)
