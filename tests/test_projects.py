"""Appending, deciding and undoing: the record is never damaged."""

import sqlite3
from collections import Counter

import numpy as np
import pytest

from damqc_desktop import DamQCError, analyse, engine
from damqc_desktop.engine import edits, review, running
from damqc_desktop.engine.audit import audit_log
from damqc_desktop.engine.overview import State, overview
from damqc_desktop.engine.plausibility import doubt_about
from damqc_desktop.engine.project import Project
from damqc_desktop.engine.review import Review
from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.events import EVENT_KINDS, Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import Period
from tests.helpers import add, history, rerun, same, spiky, table
from tests.simulated import dam_table, noise, plant_faults


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.damqc"


def items(project, kind=None):
    return [item for item in Review(project.reloaded()).ranked if kind in (None, item.event.kind)]


def names(project):
    return [info.name for info in project.sensors.values()]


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
    edits.edit_sensors(project, [1], name="PZ 1", group="Toe")
    project, _ = add(project.reloaded(), write(table(5, "2024-02-01")))
    edits.edit_sensors(project, [1], removed=True)
    project = project.reloaded()
    assert not project.sensors
    edits.undo(project, edits.next_to_undo(project))
    assert [(info.name, info.group, info.count) for info in project.reloaded().sensors.values()] == [
        ("PZ 1", "Toe", 10)
    ]


def test_an_import_can_be_undone_and_new_readings_are_not_passed_unseen(path, write):
    project, _ = add(path, write(spiky()), run=True)
    project, _ = add(project, write(table(30, "2023-01-01"), "earlier.csv"))
    flags = history(project).result.flags
    assert (set(flags[:30]), flags[80], project.is_current(1)) == ({2}, 4, False)
    edits.undo(project, edits.last_import(project))
    assert (len(history(project).sensor), project.reloaded().is_current(1)) == (200, True)


def test_a_missing_value_code_stays_missing_through_an_edit_and_an_undo(path, write):
    project, _ = add(path, write(table(3, LEVEL=[10, -9999, 12])), run=True)
    review.decide_readings(Review(project), history(project), np.arange(3), reject=True)
    edits.undo(project := project.reloaded(), edits.next_to_undo(project))
    assert np.nanmean(history(project).cleaned) == 11


def test_decisions_survive_earlier_rows_and_a_rerun(path, write):
    project, _ = add(path, write(spiky()), run=True)
    review.decide_readings(Review(project), history(project), np.array([10]), reject=True)
    review.decide(project, items(project, "spike")[:1], Verdict.VALID, "seen on site")
    project, _ = add(project.reloaded(), write(table(30, "2023-12-02"), "earlier.csv"), run=True)
    assert np.flatnonzero(history(project).decisions == 2).tolist() == [40]
    assert Counter(item.decision and item.decision.comment for item in items(project, "spike")) == {
        "seen on site": 1,
        None: 1,
    }
    assert np.isnan(history(project).cleaned).sum() == 2


def test_a_decision_reopens_if_its_reading_changes(path, write):
    project, _ = add(path, write(spiky(spikes=[50])), run=True)
    review.decide(project, items(project), Verdict.BAD)
    project, _ = add(project.reloaded(), write(table(1, "2024-02-20", LEVEL=[41.5]), "again.csv"), run=True)
    assert [item.is_open for item in items(project)] == [True]


def test_a_dismissed_newest_spike_comes_back_as_a_shift(path, write):
    whole = table(LEVEL=noise(200) + 30 * (np.arange(200) >= 150))
    project, _ = add(path, write(whole[:151]), run=True)
    assert items(project)[0].may_be_movement
    review.decide(project, items(project), Verdict.BAD)
    project, _ = add(project.reloaded(), write(whole), run=True)
    assert [(item.event.kind, item.is_open) for item in items(project)] == [("shift", True)]


def test_a_warning_that_becomes_an_action_reopens(path, write):
    whole = table(LEVEL=np.linspace(0, 20, 200))
    project, _ = add(path, write(whole[:150]))
    edits.set_limits(project, {1: [Limit(warning_high=10, action_high=16)]})
    review.decide(project := rerun(project), items(project, "limit"), Verdict.EXPLAINED)
    for rows, is_open in ((155, False), (165, True)):
        project, _ = add(project.reloaded(), write(whole[:rows]), run=True)
        assert [item.is_open for item in items(project, "limit")] == [is_open]


def test_the_audit_log_keeps_undo_redo_and_amendments(path, write):
    project, _ = add(path, write(spiky()), run=True)
    edits.sign_off(project, Period.parse("2024-02", "2024-02"))
    for item in sorted(items(project), key=lambda item: item.event.start):
        review.decide(project, [item], Verdict.BAD)
    for redo in (False, False, True):
        edits.undo(project := project.reloaded(), edits.next_to_undo(project, redo), redo)
    log = audit_log(project.reloaded())
    assert [(row[3][:4], row[5], bool(row[6])) for row in log[2:]] == [
        ("Bad ", "stands", True),
        ("Bad ", "undone", False),
        ("Undo", "", False),
        ("Undo", "", True),
        ("Redo", "", True),
    ]
    with pytest.raises(sqlite3.IntegrityError, match="append-only"), project.database.writing() as connection:
        connection.execute("DELETE FROM decisions")


def test_only_what_changed_is_run_and_appending_gives_the_same_result_as_one_run(path, write):
    whole = table(10_000, step="h", LEVEL=noise(10_000) + 9 * (np.arange(10_000) % 1500 == 700), B=noise(10_000, 1))
    project, _ = add(path, write(whole[:9300]), run=True)
    assert engine.run(project, Job()).analysed == 0
    project, _ = add(project, write(whole[["time", "LEVEL"]]))
    assert engine.run(project, Job()).analysed == 1
    stored = history(project)
    fresh = analyse(stored.sensor)
    same(stored.result.flags, fresh.flags)
    np.testing.assert_allclose(stored.result.denoised, fresh.denoised, atol=1e-9)
    assert stored.result.events == fresh.events


def test_the_narrowest_setting_wins(path, write):
    project, _ = add(path, write(table(A=noise(200), B=noise(200, 1))))
    edits.set_settings(project, "project", {"method": "3-sigma"})
    edits.set_settings(project, "sensor:2", {"method": "wavelet"})
    assert [rerun(project).summary(key)["method"] for key in (1, 2)] == ["3-sigma", "wavelet"]


def test_a_cancelled_run_changes_nothing(path, write, monkeypatch):
    project, _ = add(path, write(dam_table(20, 10)))
    monkeypatch.setattr(running, "_SAVE_EVERY_SECONDS", 0)
    job = Job(lambda fraction, text: fraction > 0.5 and job.cancel())
    with pytest.raises(Cancelled):
        engine.run(project, job)
    assert not project.reloaded().analysed


def test_a_method_that_fails_is_reported_and_is_not_a_pass(path, write, monkeypatch):
    project, _ = add(path, write(spiky()))
    monkeypatch.setattr(running, "analyse_with", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in engine.run(project, Job()).failures[0]
    assert (set(history(project).result.flags), project.reloaded().is_current(1)) == ({2}, False)


def test_a_manual_reading_warns_when_far_off_and_is_kept(path, write):
    project, _ = add(path, write(table()), run=True)
    when = np.datetime64("2024-07-19T09:00", "us")
    assert not doubt_about(project, history(project), when, 0.5)
    assert "Read it again" in doubt_about(project, history(project), when, 50)
    edits.add_reading(project, 1, when, 50)
    assert history(project).sensor.raw[-1] == 50


def test_the_demo_has_every_kind_of_event_and_shows_the_urgent_first(demo):
    assert {item.event.kind for item in items(demo)} == set(EVENT_KINDS)
    seen = overview(Review(demo))
    assert [
        seen.states[row].max() == State.LIMIT or key in seen.silent for row, key in enumerate(seen.sensors[:4])
    ] == [True, True, True, False]
    assert Project.open(demo.path).title == "Simulated dam"


def test_a_month_of_300_sensors_queues_every_fault_and_little_else(path, write):
    month = dam_table(300, 30)
    planted = plant_faults(month, 0)
    project, _ = add(path, write(month), run=True)
    queued = items(project)
    assert planted.keys() <= {project.sensors[item.sensor].name for item in queued}
    assert len(queued) <= 40
