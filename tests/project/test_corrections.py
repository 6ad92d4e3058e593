"""Re-zeroes and derived sensors."""

import numpy as np
import pytest

from damqc_desktop import DamQCError
from damqc_desktop.model.records import Conversion, Limit, Rezero
from damqc_desktop.project import edits, undo
from damqc_desktop.project.conversions import derive_sensor
from damqc_desktop.project.freshness import outdated_by
from damqc_desktop.review.decisions import decide_readings
from damqc_desktop.review.queue import Review
from tests.helpers import add, exported, history, items, key, pdf_text, rerun, same, table
from tests.simulated import noise


def wire(since="", **values):
    return Conversion(since, preset="wire", values={"source": "R", **values})


@pytest.mark.parametrize(
    ("heading", "reading", "constants", "expected"),
    [
        ("R", 6749, {"gauge_factor": -0.1795, "zero_reading": 9082}, 418.77),
        ("R", 4228, {"gauge_factor": 0.2223, "zero_reading": 3083}, 254.53),
        ("R (Hz)", 2768.5, {"gauge_factor": 1}, 7664.59),
        ("R", 20, {"a": 2, "b": 3, "zero_reading": 10}, 630),
    ],
)
def test_conversions_match_the_makers_check_values(path, write, heading, reading, constants, expected):
    project, _ = add(path, write(table(3, **{heading: [reading] * 3})))
    derive_sensor(project, "P", "kPa", [wire(**constants)])
    assert history(project, "P").sensor.values == pytest.approx(expected, abs=0.005)


def test_a_derived_sensor_follows_its_dated_calibrations(tmp_path, write):
    project, _ = add(
        tmp_path / "p.damqc", write(table(3, R=[10, 20, 30], Therm=[5, 6, 7], **{"Baro (kPa)": [100, 100, 101]}))
    )
    later = wire(
        "2024-01-03",
        gauge_factor=3,
        thermometer="Therm",
        thermal_factor=0.5,
        zero_temperature=5,
        barometer="Baro",
        zero_pressure=100,
    )
    derive_sensor(project, "P", "kPa", [wire(gauge_factor=2, zero_reading=10), later])
    same(history(rerun(project), "P").sensor.values, [0, 20, 90])
    same(history(project, "R").sensor.raw, [10, 20, 30])


def test_a_rezero_takes_a_shift_out_and_leaves_raw_values(tmp_path, write):
    values = noise(200) + 50 * (np.arange(200) >= 100)
    project, _ = add(tmp_path / "p.damqc", write(table(LEVEL=values)), run=True)
    [shift] = project.events(key(project))
    edits.set_rezeroes(project, key(project), [Rezero(str(shift.start), -shift.size)])
    project = rerun(project)
    assert not project.events(key(project))
    same(history(project).sensor.raw, values)
    undo.undo(project, undo.next_to_undo(project))
    assert len(rerun(project).events(key(project))) == 1


HOURS = np.arange(2400)
WEATHER = 101.3 + np.sin(HOURS / 90) + noise(2400, 1, 0.01)
CALIBRATION = wire(
    gauge_factor=-0.1,
    zero_reading=9000,
    thermometer="T",
    thermal_factor=-0.1,
    zero_temperature=10,
    barometer="Baro",
    zero_pressure=101.3,
)


def vibrating_wire(path, write, unit="kPa", calibration=CALIBRATION, **changed):
    """A piezometer under no water, so that 0 is right."""
    warmth = 10 + 2 * np.sin(HOURS / 300) + noise(2400, 2, 0.02)
    columns = {
        "R": 9000 - 10 * (WEATHER - 101.3) - (warmth - 10) + noise(2400, 3, 0.1),
        "T (°C)": warmth,
        "Baro (kPa)": WEATHER,
    } | changed
    project, _ = add(
        path, write(table(2400, step="h", **{name: each for name, each in columns.items() if each is not None}))
    )
    derive_sensor(project, "P", unit, [calibration])
    return rerun(project)


def lacking(project):
    derived = history(project, "P")
    assert np.nanmax(np.abs(derived.cleaned), initial=0) < 0.3
    rows = np.flatnonzero(np.isnan(derived.cleaned))
    return rows.tolist(), {derived.reasons[1][at] for at in derived.reasons[0][rows]}


def test_rejected_readings_are_out_of_what_is_derived_from_them(path, write):
    project = vibrating_wire(path, write)
    decide_readings(Review(project), history(project, "R"), np.arange(100, 140), reject=True)
    assert outdated_by(project, project.reloaded()) == [key(project, "R"), key(project, "P")]
    rows, [why] = lacking(rerun(project))
    assert (rows, "was rejected" in why) == (list(range(100, 140)), True)


@pytest.mark.parametrize("heading", ["T (°C)", "T"])
def test_an_impossible_thermistor_gives_no_value_and_is_named(path, write, out, heading):
    warmth = np.where((HOURS >= 500) & (HOURS < 800), -167, 10 + 2 * np.sin(HOURS / 300)) + noise(2400, 2, 0.02)
    project = vibrating_wire(path, write, **{"T (°C)": None} | {heading: warmth})
    rows, [why] = lacking(project)
    assert (rows, "thermometer" in why) == (list(range(500, 800)), True)
    [gap] = exported(project, out).query("sensor == 'P'").reason
    assert "thermometer" in gap and "P lacks 300 values, because its thermometer" in pdf_text(out)


def test_a_silent_barometer_is_bridged_for_an_hour_and_not_for_a_month(path, write):
    silent = ((HOURS >= 1000) & (HOURS < 1720)) | (HOURS == 50)
    rows, [why] = lacking(vibrating_wire(path, write, **{"Baro (kPa)": np.where(silent, np.nan, WEATHER)}))
    assert (rows, "barometer has no reading" in why) == (list(range(1000, 1720)), True)


@pytest.mark.parametrize(("unit", "per_kpa"), [("kPa", 1), ("m", 1 / 9.80665), ("psi", 0.1450377)])
def test_a_barometer_in_another_unit_is_converted(path, write, unit, per_kpa):
    own = wire(**CALIBRATION.values | {"gauge_factor": -0.1 * per_kpa, "thermal_factor": -0.1 * per_kpa})
    project = vibrating_wire(path, write, unit, own, **{"Baro (kPa)": None, "Baro (hPa)": 10 * WEATHER})
    np.testing.assert_allclose(history(project, "P").sensor.values, 0, atol=0.05)


@pytest.mark.parametrize(
    ("heading", "unit", "cause"),
    [("Baro", "kPa", "no stated unit"), ("Baro (hPa)", "digits", "cannot be taken off")],
)
def test_a_barometer_that_cannot_be_converted_is_refused(path, write, heading, unit, cause):
    with pytest.raises(DamQCError, match=cause):
        vibrating_wire(path, write, unit, **{"Baro (kPa)": None, heading: 10 * WEATHER})


def test_a_decision_on_a_derived_reading_outlives_a_new_calibration(path, write):
    project = vibrating_wire(path, write)
    decide_readings(Review(project), history(project, "P"), np.array([7]), reject=True)
    derive_sensor(project, "P", "kPa", [wire(gauge_factor=2)], key(project, "P"))
    assert np.flatnonzero(history(rerun(project), "P").excluded).tolist() == [7]


def test_a_failed_source_reading_still_crosses_the_derived_sensors_limit_until_it_is_rejected(path, write, out):
    project = vibrating_wire(path, write, R=9000 - 10 * (WEATHER - 101.3) + noise(2400, 3) - 900 * (HOURS == 700))
    edits.set_limits(project, {key(project, "P"): [Limit(action_high=50)]})
    [crossing] = items(rerun(project), "limit")
    assert (crossing.event.crossing.peak, np.isnan(history(project, "P").cleaned[700])) == (
        pytest.approx(90, abs=1),
        True,
    )
    decide_readings(Review(project), history(project, "R"), np.array([700]), reject=True)
    assert exported(rerun(project), out).query("kind == 'limit'").state.tolist() == ["withdrawn"]
    assert "readings of P lie beyond a limit" in pdf_text(out)
