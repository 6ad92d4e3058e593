"""A young record, a silent load or a gap makes the model less certain, and no more than that."""

import numpy as np
import pytest

from damqc_desktop import analyse, read_sensors
from damqc_desktop.model.events import DEPARTURE_KINDS
from tests.analysis.test_movement import DAM, DAY, day_of, movements, ramp
from tests.simulated import noise, sensor


@pytest.mark.parametrize("days", [90, 180, 260])
@pytest.mark.parametrize("power", [1, 2])
def test_creep_in_a_young_record_is_an_event_that_names_the_seasons(days, power):
    [event] = analyse(sensor(50 * np.linspace(0, 1, days) ** power + noise(days, size=0.05), unit="mm")).events
    assert (event.kind, event.size) == (("drift", "acceleration")[power - 1], pytest.approx(50, rel=0.1))
    assert "seasons" in event.reason


def test_a_staircase_is_movement():
    events = analyse(sensor(np.arange(120) // 4 + noise(120, size=0.05), unit="mm")).events
    assert sum(event.size for event in events if event.kind in DEPARTURE_KINDS) == pytest.approx(29, abs=4)


def test_a_dozen_monthly_readings_show_a_step():
    [shift] = analyse(sensor(noise(12, size=0.05) + 4 * (np.arange(12) >= 8), "730h")).events
    assert (shift.kind, shift.size) == ("shift", pytest.approx(4, abs=0.3))


def test_a_rise_after_fifteen_months_with_loads():
    _, events = movements(5 * ramp(365, 90), slice(455))
    assert sum(event.size for event in events) == pytest.approx(5, rel=0.2)


def test_an_excursion_while_the_rain_gauge_is_silent():
    rain = np.where((DAY > 2000) & (DAY < 2160), np.nan, np.abs(noise(len(DAY))).round(1))
    [event] = movements(1.3 * (ramp(2040, 30) - ramp(2090, 30)), rain=rain)[1]
    assert (event.size, day_of(event.start)) == (pytest.approx(1.3, abs=0.3), pytest.approx(2040, abs=20))


def test_a_silent_reservoir_gauge_raises_nothing_then_or_after():
    level = np.where((DAY > 2000) & (DAY < 2120), np.nan, DAM["Reservoir level"])
    assert [movements(0, slice(end), level=level)[1] for end in (2060, 2150, 2400)] == [[], [], []]


@pytest.mark.parametrize("after", [1, 200])
def test_a_high_first_reading_after_a_gap_is_not_good(after):
    result, _ = movements(2.0 * (DAY == 2160), np.r_[:2100, 2160 : 2160 + after])
    assert result.flags[2100] >= 3
    assert [day_of(event.start) for event in result.events if event.kind == "spike"] == [2160]


def test_a_flood_of_one_reading_is_never_failed():
    level = DAM["Reservoir level"] + 4.0 * (DAY == 2200)
    result, _ = movements(0, base=0.5 * level + noise(len(DAY), size=0.03), level=level)
    assert result.flags[2200] < 4


def test_an_overflow_code_is_out_of_range():
    assert analyse(sensor(np.array([101.0, 99999808, 102]))).flags[1] == 4


def test_the_smallest_movement_that_matters():
    record = sensor(noise(600, size=0.01) + 0.3 * (np.arange(600) >= 450))
    assert [len(analyse(record, smallest_movement=least).events) for least in (0.2, 0.4)] == [1, 0]


def test_zions_upper_gauge_closes_and_its_lower_one_is_thermal(real_data):
    sensors = {each.name: each for each in read_sensors(real_data / "crack/zion_crackmeters_toa5.dat")}

    def moved(name):
        result = analyse(sensors[f"Disp_{name}"], loads={"temperature": sensors[f"TT_{name}"]})
        return [event.size for event in result.events if event.kind in DEPARTURE_KINDS]

    assert (moved("Upper"), moved("Lower")) == ([pytest.approx(-1.1, abs=0.3)], [])


@pytest.mark.parametrize("seed", range(3))
def test_a_slide_of_a_few_days_has_its_whole_size(seed):
    events = analyse(sensor(200 / (1 + np.exp(-(np.arange(1200) - 700) / 2.5)) + noise(1200, seed, 0.1))).events
    assert max(event.size for event in events) == pytest.approx(200, rel=0.15)


def test_monthly_readings_that_double_are_an_acceleration():
    events = analyse(sensor(np.array([0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 35]) + noise(12, size=0.05), "730h")).events
    assert [event.kind for event in events] == ["acceleration"]
