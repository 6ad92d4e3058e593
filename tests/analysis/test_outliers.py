"""The default detector: faults are flagged, and movement never is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import damqc_desktop as damqc
from damqc_desktop import analyse
from damqc_desktop.analysis.detection_limit import probe
from damqc_desktop.analysis.outliers.registry import DETECTORS
from damqc_desktop.model.events import DEPARTURE_KINDS
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import smoothing
from damqc_desktop.numerics.metrics import snr
from tests.helpers import same
from tests.simulated import flagged, kinds, noise, paper_case, sensor

QUICK_METHODS = [name for name in DETECTORS if name != "eemd"]


@pytest.mark.parametrize("size", [0, 0.1])
def test_a_spike_is_not_a_shift_and_a_shift_is_not_a_spike(size):
    spike = damqc.analyse(sensor(noise(80, size=size) + 10 * (np.arange(80) == 40)))
    assert (kinds(spike), flagged(spike).tolist()) == (["spike"], [40])
    assert spike.events[0].size == pytest.approx(10, abs=0.4)
    stepped = sensor(noise(80, size=size) + 10 * (np.arange(80) >= 40), unit="mm")
    shift = damqc.analyse(stepped)
    assert (kinds(shift), len(flagged(shift)), shift.events[0].start) == (["shift"], 0, stepped.times[40])
    assert "mm" in shift.events[0].reason


@pytest.mark.parametrize("method", QUICK_METHODS)
def test_no_method_flags_or_rounds_off_a_step(method):
    values = 5 * np.sin(np.arange(900) / 58) + noise(900, size=0.3) + 8 * (np.arange(900) >= 500)
    values[200] += 9
    result = damqc.analyse(sensor(values), method)
    assert 200 in flagged(result)
    assert not set(flagged(result)) & set(range(490, 510))
    assert kinds(result).count("shift") == 1
    assert result.denoised[500] - result.denoised[499] == pytest.approx(8, abs=0.7)


@pytest.mark.parametrize("method", QUICK_METHODS)
def test_the_newest_reading_is_suspect_until_later_ones_settle_it(method):
    values = noise(80) + 500 * (np.arange(80) == 58)
    result = damqc.analyse(sensor(values[:59]), method)
    assert (len(result.flags), result.flags[-1]) == (59, 3)
    assert damqc.analyse(sensor(values)).flags[58] == 4


@pytest.mark.parametrize("burst", [[20, 21, 19, 20], [30, -25, 40], [100, 37, 250]])
def test_a_short_burst_is_one_event(burst):
    values = noise(300)
    values[100 : 100 + len(burst)] += burst
    result = damqc.analyse(sensor(values))
    assert (kinds(result), flagged(result).tolist()) == (["spike"], list(range(100, 100 + len(burst))))


MOVEMENTS = {
    "ramp over 5 readings": lambda t: 40 * np.clip(t / 5, 0, 1),
    "ramp over 30": lambda t: 30 * np.clip(t / 30, 0, 1),
    "ramp over 200": lambda t: 20 * np.clip(t / 200, 0, 1),
    "flood": lambda t: 60 * np.clip(t / 3, 0, 1) * np.exp(-np.maximum(t - 3, 0) / 8),
    "flash flood": lambda t: 60 * (t >= 0) * np.exp(-np.maximum(t, 0) / 2.5),
    "smooth peak": lambda t: 50 * np.exp(-0.5 * (t / 3) ** 2),
    "small step": lambda t: 3.5 * (t >= 0),
    "plateau": lambda t: 20.0 * ((t >= 0) & (t < 20)),
    "creep that speeds up to the end": lambda t: 15 * (np.maximum(t, 0) / 800) ** 3,
    "slow creep to the end": lambda t: 10 * np.maximum(t, 0) / 800,
}


@pytest.mark.parametrize("step", ["1h", "1D"])
@pytest.mark.parametrize("name", MOVEMENTS)
def test_movement_is_an_event_and_is_neither_flagged_nor_smoothed_away(name, step):
    for seed in range(4):
        movement = MOVEMENTS[name](np.arange(2400.0) - 1600)
        result = damqc.analyse(sensor(noise(2400, seed) + movement, step))
        assert not set(flagged(result)) & set(np.flatnonzero(movement > 1))
        assert 1 <= sum(kind in DEPARTURE_KINDS for kind in kinds(result)) <= 3
        assert result.denoised.max() > 0.85 * movement.max()


def test_clean_noise_draws_at_most_one_flag_in_ten_thousand():
    results = [damqc.analyse(sensor(noise(count, seed), "1h")) for seed, count in enumerate([100_000, *[500] * 100])]
    assert sum(len(flagged(result)) for result in results) <= 15
    assert sum(len(result.events) for result in results) <= 15


def test_daily_cycles_changing_noise_and_coarse_steps_raise_nothing():
    t = np.arange(6000)
    sunrise = 4 * np.clip(np.sin(2 * np.pi * t / 96) * 8, 0, 1)
    for values in (
        sunrise + noise(6000, size=0.05),
        noise(6000) * np.interp(t, [2900, 3100], [1, 8]),
        np.round(np.sin(t / 300) + noise(6000, size=0.2)),
    ):
        result = damqc.analyse(sensor(values, "15min"))
        assert set(kinds(result)) <= {"spike"}
        assert np.count_nonzero(result.flags[3:-3] != 1) <= 1  # either end is too short to judge


def test_weekly_readings_followed_by_minute_logging():
    times = np.append(
        pd.date_range("2020-01-01", periods=150, freq="7D"), pd.date_range("2022-11-12", periods=3000, freq="min")
    )
    values = 10 * np.sin((times - times[0]) / np.timedelta64(58, "D")) + noise(len(times), size=0.05)
    values[[70, 2000]] += [12, 1]
    result = damqc.analyse(damqc.Sensor("S", times, values))
    assert (flagged(result).tolist(), kinds(result)) == ([70, 2000], ["spike", "spike"])


@pytest.mark.parametrize(("jump", "expected"), [(0, ["gap"]), (60, ["gap", "shift"])])
def test_seasonal_change_across_a_gap_is_no_shift_but_a_real_one_is(jump, expected):
    whole = sensor(10 * np.sin(np.arange(1500) / 58) + noise(1500, size=0.1) + jump * (np.arange(1500) > 720))
    kept = np.r_[:700, 760:1500]
    result = damqc.analyse(damqc.Sensor("S", whole.times[kept], whole.values[kept]))
    assert (kinds(result), result.events[0].size) == (expected, 61)


def test_stuck_through_missing_values_but_not_when_it_often_rests():
    values = noise(400).round(2) + 5
    values[200:260] = [5, np.nan] * 30
    stuck = damqc.analyse(sensor(values, "1h"))
    assert "stuck" in kinds(stuck)
    assert set(stuck.flags[202:260]) == {3, 9}
    dry = np.maximum(np.sin(np.arange(2000) / 40) + noise(2000, size=0.01), 0).round(3)
    assert "stuck" not in kinds(damqc.analyse(sensor(dry)))


def test_only_the_missing_reading_is_missing():
    assert damqc.analyse(sensor([1, np.nan, 1.1, 1.2])).flags.tolist() == [2, 9, 2, 2]


def test_7999_is_a_code_on_a_thermometer_and_a_reading_on_a_vibrating_wire():
    for level, expected in ((12, 4), (7999.5, 1)):
        values = level + noise(200).round(1)
        values[[50, 199]] = 7999
        assert damqc.analyse(sensor(values)).flags[[50, 199]].tolist() == [expected] * 2


def test_an_impossible_temperature_fails():
    result = damqc.analyse(sensor(np.append(noise(50) + 10, -180), unit="°C", kind="temperature"))
    assert (kinds(result), result.flags[-1]) == (["range"], 4)


@pytest.mark.parametrize("method", QUICK_METHODS)
@pytest.mark.parametrize(
    ("values", "reason"), [([3.0] * 100, "every reading is 3"), ([1, 2, 3], "3 usable"), ([], "0 usable")]
)
def test_a_constant_or_short_series_is_not_evaluated(method, values, reason):
    result = damqc.analyse(sensor(values), method)
    assert set(result.flags) <= {2}
    assert reason in result.note


@settings(max_examples=20)
@given(
    st.integers(0, 99),
    st.sampled_from([-1, 1e-4, -25.4, 1e5]),
    st.sampled_from([0, -300, 4e6]),
    st.sampled_from(["auto", "ovmd-kde", "preclassified"]),
)
def test_flags_do_not_depend_on_unit_datum_or_sign(seed, scale, datum, method):
    values = (paper_case(seed, 700)[0].values + 14 * (np.arange(700) > 300)).round(1)
    first, second = (damqc.analyse(sensor(each), method) for each in (values, (values + datum) * scale))
    same(first.flags, second.flags)
    assert kinds(first) == kinds(second)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 60, 3600, 86_400, 10**7]),
            st.one_of(st.sampled_from([0, 1, np.nan, -9999, 1e38]), st.floats(-9, 9, width=32)),
        ),
        max_size=90,
    ),
    st.sampled_from([name for name in QUICK_METHODS if name != "emd"]),
)
def test_any_series_gives_one_flag_for_each_reading(readings, method):
    times = np.datetime64("2020-01-01T00:00:00") + np.cumsum([step for step, _ in readings], dtype=int)
    values = np.array([value for _, value in readings], float)
    result = damqc.analyse(damqc.Sensor("S", times, values), method)
    same(result.flags == 9, np.isnan(values))
    assert all(event.start <= event.end and event.reason.endswith(".") for event in result.events)


def test_denoising_halves_the_papers_error_power():
    assert (
        np.median([snr(truth, damqc.analyse(case).denoised) for case, truth, _ in map(paper_case, range(20))]) >= 37.6
    )


def test_sensitivity_changes_what_would_be_caught():
    record = sensor(noise(1500), unit="mm")
    usual, keen = (probe(record, {"sensitivity": each}, Job()) for each in (1.0, 1.4))
    assert 3 < keen[0] < usual[0] < 8
    assert 0.5 < usual[1] < 8
    assert "mm" in usual[2]


def test_real_faults_and_steps(real_data):
    north = next(each for each in damqc.read_sensors(real_data / "gnss/P156_pbo.pos") if each.name == "north")
    assert (
        damqc.analyse(north).flags[
            np.argmin(north.values - pd.Series(north.values).rolling(9, center=True).median().fillna(-9))
        ]
        == 4
    )
    faulty = next(
        each for each in damqc.read_sensors(real_data / "crack/zion_crackmeters_toa5.dat") if each.name == "TT_CTRL"
    )
    assert any("sensor is faulty" in event.reason for event in damqc.analyse(faulty).events)
    shifts = [
        event
        for event in damqc.analyse(damqc.read_sensors(real_data / "gnss/BJFS_up.mom")[0]).events
        if event.kind == "shift"
    ]
    assert [str(event.start)[:7] for event in shifts] == ["2015-11"]


SLOW = {
    "steady": (lambda x: 10 * x, "drift"),
    "speeding up": (lambda x: 8 * np.exp(12 * (x - 1)), "acceleration"),
    "late ramp": (lambda x: 10 * np.maximum(x - 0.7, 0), "drift"),
    "step": (lambda x: 2.0 * (x > 0.6), "shift"),
}


@pytest.mark.parametrize(("count", "step"), [(1100, "1D"), (150, "7D"), (48, "730h")])
@pytest.mark.parametrize("name", SLOW)
def test_movement_shows_through_the_seasons_however_seldom_it_is_read(name, count, step):
    record = sensor(noise(count, size=0.05), step)
    record.values += 1.5 * np.sin((record.times - record.times[0]) / np.timedelta64(1, "D") * 2 * np.pi / 365.25)
    assert kinds(damqc.analyse(record)) == []
    record.values += SLOW[name][0](np.arange(count) / count)
    assert SLOW[name][1] in kinds(damqc.analyse(record))


def test_a_step_across_a_long_gap_in_a_short_record():
    whole, kept = sensor(noise(300, size=0.05) + 3 * (np.arange(300) >= 200)), np.r_[:150, 200:300]
    assert kinds(damqc.analyse(damqc.Sensor("S", whole.times[kept], whole.values[kept]))) == ["gap", "shift"]


def test_the_pieces_of_a_long_curve_meet():
    hours = np.arange(40_000)
    truth = 5 * np.sin(hours / 1400) + np.sin(2 * np.pi * hours / 24)
    errors = analyse(sensor(truth + noise(len(hours), size=0.2), "h")).denoised - truth
    assert errors.std() < 0.03
    assert np.abs(np.diff(errors))[8191::8192].max() < 0.03


def test_a_record_that_changes_its_schedule_is_smoothed_well_on_both():
    days = np.append(np.arange(9000.0), 9000 + np.arange(20_000) / 24)
    truth = 3 * np.sin(days / 58) + np.sin(2 * np.pi * days)
    curve = smoothing.denoise(days, truth + noise(len(days), size=0.2), np.ones(len(days), bool), 0.0)
    assert (curve - truth)[:8000].std() < 0.06
    assert (curve - truth)[-10_000:].std() < 0.06
