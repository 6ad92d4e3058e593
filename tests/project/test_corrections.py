"""Re-zeroes and derived sensors."""

import numpy as np
import pytest

from damqc_desktop.model.records import Calibration, Rezero
from damqc_desktop.project import corrections, edits
from tests.helpers import add, history, rerun, same, table
from tests.simulated import noise


def test_conversions_match_the_makers_check_values():
    assert corrections.convert(np.array(6749), Calibration(gauge_factor=-0.1795, zero_reading=9082)) == pytest.approx(
        418.77, abs=0.005
    )
    assert corrections.convert(np.array(4228), Calibration(gauge_factor=0.2223, zero_reading=3083)) == pytest.approx(
        254.53, abs=0.005
    )
    assert corrections.to_digits(np.array(2768.5)) == pytest.approx(7664.6, abs=0.05)
    assert corrections.convert(
        np.array([10.0, 20]), Calibration(form="polynomial", a=2, b=3, zero_reading=10)
    ).tolist() == [0, 630]


def test_a_derived_sensor_follows_its_dated_calibrations(tmp_path, write):
    project, _ = add(tmp_path / "p.damqc", write(table(3, R=[10, 20, 30], Therm=[5, 6, 7], Baro=[100, 100, 101])))
    later = Calibration(
        "2024-01-03",
        gauge_factor=3,
        thermometer="Therm",
        thermal_factor=0.5,
        zero_temperature=5,
        barometer="Baro",
        zero_pressure=100,
    )
    edits.derive_sensor(project, 1, "P", "kPa", [Calibration(gauge_factor=2, zero_reading=10), later])
    same(history(rerun(project), "P").sensor.values, [0, 20, 90])
    same(history(project, "R").sensor.raw, [10, 20, 30])


def test_a_rezero_takes_a_shift_out_and_leaves_raw_values(tmp_path, write):
    values = noise(200) + 50 * (np.arange(200) >= 100)
    project, _ = add(tmp_path / "p.damqc", write(table(LEVEL=values)), run=True)
    [shift] = project.events(1)
    edits.set_rezeroes(project, 1, [Rezero(str(shift.start), -shift.size)])
    project = rerun(project)
    assert not project.events(1)
    same(history(project).sensor.raw, values)
    edits.undo(project, edits.next_to_undo(project))
    assert len(rerun(project).events(1)) == 1
