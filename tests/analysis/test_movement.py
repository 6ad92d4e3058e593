"""Movement that an engineer must be told of, in the right direction and at its real size."""

import numpy as np
import pandas as pd
import pypdf
import pytest
from scipy import signal

from damqc_desktop import Sensor, analyse, rate_cracks, read_sensors
from damqc_desktop.model.events import MOVEMENT_KINDS, Verdict
from damqc_desktop.project import edits
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, rerun, table
from tests.simulated import crack_table, dam_table, noise, sensor

DAM = dam_table(3, 2400, seed=3, step="D")
DAY = np.arange(len(DAM))
LOADS = ("--level", "Reservoir level", "--temperature", "Air temperature")


def ramp(start, days):
    return np.clip((DAY - start + 1) / days, 0, 1)


def movements(added, rows=slice(None), base=DAM.P0, **loads):
    """The result, and its movement events."""
    loads = {"level": DAM["Reservoir level"], "temperature": DAM["Air temperature"]} | loads
    result = analyse(
        Sensor("P", DAM.time[rows], (base + added)[rows]),
        loads={role: Sensor(role, DAM.time, values) for role, values in loads.items()},
    )
    return result, [event for event in result.events if event.kind in MOVEMENT_KINDS]


def day_of(time):
    return (time - DAM.time.to_numpy()[0]) / np.timedelta64(1, "D")


def findings(out):
    return " ".join(pypdf.PdfReader(out / "report.pdf").pages[1].extract_text().split())


@pytest.mark.parametrize("every", [1, 7, 30])
def test_healthy_dams_raise_next_to_nothing_however_often_they_are_read(every):
    events = []
    for seed in range(6):
        dam = dam_table(3, 1700 + 300 * seed, seed, "D")
        level, air, *instruments = (Sensor(name, dam.time, dam[name]) for name in dam.columns[1:])
        for each in instruments:
            read = Sensor("", each.times[::every], each.values[::every])
            result = analyse(read, loads={"level": level, "temperature": air})
            assert np.isfinite(result.band)
            events += [event for event in result.events if event.kind in MOVEMENT_KINDS]
    assert len(events) <= 2  # in 120 sensor-years


@pytest.mark.parametrize(
    ("earlier", "kind"),
    [(ramp(900, 1), "shift"), (ramp(900, 60), "drift"), (ramp(900, 30) - ramp(930, 30), "behaviour")],
)
def test_movement_in_the_reference_period_is_reported_and_hides_nothing_later(earlier, kind):
    result, (first, later) = movements(1.2 * earlier + 0.6 * ramp(2100, 300))
    assert (first.kind, first.size, day_of(first.start)) == (
        kind,
        pytest.approx(1.2, abs=0.25),
        pytest.approx(900, abs=20),
    )
    assert (later.kind, later.size) == ("drift", pytest.approx(0.6, abs=0.15))
    assert result.band < 1.3 * movements(0)[0].band


def test_a_drift_that_levels_off_keeps_its_onset_and_size():
    [drift] = movements(1.5 * ramp(2200, 25))[1]
    assert (day_of(drift.start), drift.size) == (pytest.approx(2200, abs=6), pytest.approx(1.5, abs=0.15))
    assert "has stayed there" in drift.reason


def test_a_drift_that_speeds_up_says_so_and_has_its_latest_size():
    added = 0.1 * np.expm1(np.maximum(DAY - 2250, 0) / 35)
    drift = movements(added)[1][-1]
    assert drift.size == pytest.approx(added[-2], abs=0.3)
    assert "speeding up" in drift.reason


def test_an_old_drift_hides_no_new_one_nor_does_its_decision(tmp_path, write):
    rows = DAM.assign(P0=DAM.P0 - 2 * ramp(1600, 800) + 3 * ramp(2300, 100))
    project, _ = add(tmp_path / "dam.damqc", write(rows[:2290]))
    edits.set_loads(project, edits.suggested_loads(project, ""))
    project = rerun(project)
    decide(project, Review(project).items(), Verdict.EXPLAINED)
    project, _ = add(project.reloaded(), write(rows), run=True)
    [new] = [item.event for item in Review(project).items() if item.is_open]
    assert (day_of(new.start), new.size) == (pytest.approx(2300, abs=15), pytest.approx(3, abs=0.4))


def test_settlement_that_dies_away_is_one_trend():
    [trend] = movements(-30 * np.log1p(DAY / 900))[1]
    assert (trend.rule, trend.size < 0) == ("trend", True)


@pytest.mark.parametrize("every", [1, 7])
def test_a_noisy_leak_is_never_said_to_fall(every):
    _, events = movements(25 * ramp(2300, 1) * (1 + noise(len(DAY), size=0.1)), slice(None, None, every))
    assert events[0].size == pytest.approx(25, abs=5)
    assert all(event.kind == "shift" for event in events)


def test_a_step_across_a_gap_is_sized_against_the_loads():
    [shift] = movements(-1.0 * ramp(2240, 1), (DAY < 2200) | (DAY >= 2240))[1]
    assert (shift.kind, day_of(shift.start), shift.size) == ("shift", 2240, pytest.approx(-1, abs=0.15))


@pytest.mark.parametrize(("every", "added"), [(1, [1, 2, 4, 8, 16]), (30, [0.6, 2])])
def test_readings_that_run_away_at_the_end_are_an_event_at_their_full_size(every, added):
    rows, offsets = DAY[::every], np.zeros(len(DAY))
    offsets[rows[-len(added) :]] = added
    result, _ = movements(offsets, rows)
    assert max(event.size for event in result.events) > 0.8 * added[-1]


def test_a_dead_load_gauge_blinds_nothing_and_is_named(write, tmp_path):
    rain = np.where(DAY < 2000, np.abs(noise(len(DAY))).round(1), np.nan)
    rows = DAM.assign(P0=DAM.P0 + ramp(2150, 250), Rain=rain)
    assert damqc("check", write(rows), "--out", tmp_path / "out", *LOADS, "--rain", "Rain") == 0
    events = pd.read_csv(tmp_path / "out/events.csv").query("kind == 'drift'")
    assert events.sensor.tolist() == ["P0"]
    assert "Not fully checked against the loads: there is no rain after 2020-06" in findings(tmp_path / "out")


def test_a_dry_weir_that_starts_to_leak():
    _, events = movements((ramp(2300, 1) * (0.1 + ramp(2300, 100))).round(2), base=0 * DAM.P0)
    assert (day_of(events[0].start), sum(event.size for event in events) > 0.8) == (pytest.approx(2300, abs=3), True)


def test_the_findings_name_every_moving_sensor_and_carry_them_into_the_next_month(write, tmp_path):
    steps = {f"S{size}": noise(400, size) + (10 + size) * (np.arange(400) >= 300) for size in range(15)}
    runaway = noise(400) + np.append(np.zeros(398), [80, 160])
    file = write(table(400, **steps, Runaway=runaway))
    for start in ("2024-01", "2025-01"):
        assert damqc("check", file, "--out", tmp_path / start, "--start", start) == 0
        text = findings(tmp_path / start)
        assert all(name in text for name in steps)
    assert "yet to confirm at Runaway" in findings(tmp_path / "2024-01")


def test_a_crack_that_has_lately_begun_to_open_is_growing(write):
    rows = crack_table(8, 1000, movement=lambda years, number: 0.5 * np.maximum(years - 2.45, 0) * (number < 4))
    ratings = {rating.crack: rating for rating in rate_cracks(read_sensors(write(rows)))}
    assert [ratings[f"C{number}"].growing for number in range(8)] == [True] * 4 + [False] * 4
    assert ratings["C0"].growth == pytest.approx(0.5, abs=0.08)


def without_loads(values, every=1):
    result = analyse(Sensor("P", DAM.time[: len(values) : every], np.asarray(values)[::every]))
    return [event for event in result.events if event.kind in MOVEMENT_KINDS]


@pytest.mark.parametrize(("days", "every"), [(2400, 1), (2400, 14), (540, 7), (540, 25)])
@pytest.mark.parametrize("power", [1, 3])
def test_a_reading_far_outside_its_whole_history_needs_no_loads(days, every, power):
    base = DAM.P0[:days].to_numpy()
    assert not without_loads(base, every)
    added = 4 * np.ptp(base) * ramp(days - 130, 110)[:days] ** power
    events = without_loads(base + added, every)
    assert all(event.size > 0 for event in events)
    assert sum(event.size for event in events) > 2.5 * np.ptp(base)


def test_the_seasons_of_a_young_record_are_seldom_taken_for_movement():
    starts, lengths = range(0, 360, 15), (60, 120, 240)
    events = [event for start in starts for days in lengths for event in without_loads(DAM.P1[start : start + days])]
    assert len(events) <= 3  # of 72 records


def test_a_spike_does_not_hide_the_step_that_follows_it():
    values = noise(60) + 12 * (np.arange(60) >= 50)
    values[50] += 60
    [shift] = without_loads(values)
    assert (shift.kind, shift.size) == ("shift", pytest.approx(12, abs=3))


def test_rises_that_ebb_away_do_not_add_up_to_a_fall():
    rain = np.random.default_rng(0).random(2400) < 0.012
    events = without_loads(signal.lfilter([1], [1, -0.98], rain) + noise(2400, size=0.02))
    assert len(events) > 10
    assert not [event for event in events if event.size < -1 and event.kind == "drift"]


def test_a_change_to_a_coarser_logger_is_no_flood():
    values = 5 * np.sin(np.arange(6000) / 700) + noise(6000, size=0.03)
    values[2000:] = np.round(values[2000:] * 2) / 2
    assert len(analyse(sensor(values, "h")).events) <= 3


def test_a_departure_that_has_come_back_is_not_said_to_stay():
    events = movements(3 * (ramp(2200, 60) - ramp(2330, 60)))[1]
    assert [(event.kind, round(event.size)) for event in events] == [("behaviour", 3)]


@pytest.mark.parametrize(
    "opening", [lambda years: 0.4 * np.clip(years * 4 - 1.65, 0, 1) ** 3, lambda years: 0.6 * years]
)
def test_a_young_crack_that_goes_on_opening_gets_no_reassurance(write, opening):
    rows = crack_table(1, 243, step="h", movement=lambda years, number: opening(years))
    [rating] = rate_cracks(read_sensors(write(rows)), allowable_width=1)
    assert rating.category == "Escalation" or "Keep checking" in rating.advice
