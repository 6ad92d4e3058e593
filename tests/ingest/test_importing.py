"""Appending files to a project."""

import numpy as np
import pytest

from damqc_desktop import DamQCError, engine
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits, undo
from tests.helpers import add, damqc, history, key, names, same, table
from tests.simulated import noise


@pytest.mark.parametrize(
    ("third", "values", "counts"),
    [(3, [1, 2, 3, 4, 5], {"new": 2, "identical": 1}), (9, [1, 2, 3, 9, 4, 5], {"new": 2, "conflicting": 1})],
)
def test_overlapping_downloads(path, write, third, values, counts):
    project, _ = add(path, write(table(3, LEVEL=[1, 2, 3]), "march.csv"))
    project, [found] = add(project, write(table(3, "2024-01-03", LEVEL=[third, 4, 5]), "april.csv"))
    assert +found == counts
    same(history(project).sensor.raw, values)
    assert ("same time" in history(project).reasons[1][history(project).reasons[0][2]]) == (third == 9)


def test_importing_twice_changes_nothing(path, write):
    file = write(table(LEVEL=np.where(np.arange(200) == 7, np.nan, noise(200))))
    project, _ = add(path, file)
    before = path.read_bytes()
    assert +add(project, file)[1][0] == {"identical": 200}
    assert path.read_bytes() == before


def test_a_later_download_fills_a_missing_reading(path, write):
    project, _ = add(path, write("t,LEVEL\n2024-01-01,1\n2024-01-02,NAN\n2024-01-03,3\n"))
    same(history(add(project, write("t,LEVEL\n2024-01-02,2\n"))[0]).sensor.values, [1, 2, 3])


def test_repeated_times_are_counted(path, write):
    project, [counts] = add(path, write("time (s),LEVEL\n0,1\n0,1\n0,2\n60,3\n60,4\n"), run=True)
    assert +counts == {"new": 2, "identical": 1, "conflicting": 2}
    assert len(history(project).sensor) == 4


@pytest.mark.parametrize("late", ["2024-01-01", "2024-01-01 00:07"])
def test_two_loggers_with_one_heading_stay_apart(path, write, late):
    project, _ = add(
        path,
        write(table(LEVEL=noise(200)), "north_1.csv"),
        write(table(start=late, LEVEL=noise(200, 1) + 9), "south_1.csv"),
    )
    assert names(project) == ["north_1 / LEVEL", "south_1 / LEVEL"]
    project, _ = add(project, write(table(10, "2025-01-01"), "south_2.csv"))
    assert [info.count for info in project.sensors.values()] == [200, 210]
    unclear = write(table(10, "2026-01-01"), "x.csv")
    with pytest.raises(DamQCError, match="--logger"):
        add(project, unclear)
    assert [info.count for info in add(project, unclear, logger="north_1")[0].sensors.values()] == [210, 210]


def test_files_in_different_zones_line_up(path, write):
    project, _ = add(
        path,
        write("t,A\n2024-01-01T12:00+01:00,1\n", "a.csv"),
        write('"Date Time, GMT-05:00",B\n2024-01-01 06:00,1\n', "b.csv"),
    )
    assert history(project, "A").sensor.times == history(project, "B").sensor.times == np.datetime64("2024-01-01T12:00")


def test_choices_are_remembered_for_the_next_file_of_that_shape(path, write):
    project, _ = add(path, write("day,LEVEL\n03/04/2024,1\n"), date_order="dmy")
    project, _ = add(project, write("day,LEVEL\n05/04/2024,2\n", "next.csv"))
    assert str(history(project).sensor.times[-1]).startswith("2024-04-05")


def test_the_later_zion_download_continues_the_earlier(path, real_data):
    project, _ = add(path, real_data / "formats/campbell_toa5_crackmeters.dat")
    project, _ = add(project, real_data / "crack/zion_crackmeters_toa5.dat")
    assert {info.count for info in project.sensors.values()} == {7842}


def test_a_renamed_sensor_still_takes_its_readings_and_removal_can_be_undone(path, write):
    project, _ = add(path, write(table(5)))
    edits.edit_sensors(project, list(project.sensors), name="PZ 1", group="Toe")
    project, _ = add(project.reloaded(), write(table(5, "2024-02-01")))
    edits.edit_sensors(project, list(project.sensors), removed=True)
    project = project.reloaded()
    assert not project.sensors
    undo.undo(project, undo.next_to_undo(project))
    assert [(info.name, info.group, info.count) for info in project.reloaded().sensors.values()] == [
        ("PZ 1", "Toe", 10)
    ]


def test_a_heading_in_other_brackets_continues_its_sensor_and_a_new_one_is_named(tmp_path, write, capsys):
    project, _ = add(tmp_path / "dam.damqc", write(table(**{"PL-2 (mm)": noise(200)})))
    later = table(start="2025-01-01", **{"PL-2 [mm]": noise(200, 1), "PL-3 [mm]": noise(200, 2)})
    assert damqc("import", project.path, write(later)) == 0
    assert "new to the project: PL-3 [mm]" in capsys.readouterr().out
    assert [info.count for info in project.reloaded().sensors.values()] == [400, 200]


def test_limits_from_a_sheet(tmp_path, write):
    project, _ = add(tmp_path / "p.damqc", write(table()))
    sheet = write(
        "Limits\nSensor;From;Warning upper;Action high (m)\nlevel;;1,5;2\nLEVEL;13.02.2024;;3\n", "limits.csv"
    )
    assert engine.limits_from_sheet(project, sheet) == {
        key(project): [Limit(warning_high=1.5, action_high=2), Limit("2024-02-13", action_high=3)]
    }
    with pytest.raises(DamQCError, match=r"line 2: 'high' cannot"):
        engine.limits_from_sheet(project, write("sensor,action low\nLEVEL,high\n"))
