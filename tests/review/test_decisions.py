"""Decisions on events and on readings."""

import sqlite3
from collections import Counter

import numpy as np
import pytest

from damqc_desktop import engine
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.project.entering import Entered, enter_readings
from damqc_desktop.review.asking_again import GOES_ON, WORSE_LEVEL
from damqc_desktop.review.decisions import decide, decide_readings
from damqc_desktop.review.queue import Review
from damqc_desktop.review.typing_check import doubt_about
from tests.helpers import add, exported, history, items, key, log_of, pdf_text, rerun, spiky, table
from tests.simulated import noise


def test_decisions_survive_earlier_rows_and_a_rerun(path, write):
    project, _ = add(path, write(spiky()), run=True)
    decide_readings(Review(project), history(project), np.array([10]), reject=True)
    decide(project, items(project, "spike")[:1], Verdict.VALID, "seen on site")
    project, _ = add(project.reloaded(), write(table(30, "2023-12-02"), "earlier.csv"), run=True)
    assert np.flatnonzero(history(project).decisions == 2).tolist() == [40]
    assert Counter(item.decision and item.decision.comment for item in items(project, "spike")) == {
        "seen on site": 1,
        None: 1,
    }
    assert np.isnan(history(project).cleaned).sum() == 2


def test_a_decision_reopens_if_its_reading_changes(path, write):
    project, _ = add(path, write(spiky(spikes=[50])), run=True)
    decide(project, items(project), Verdict.BAD)
    project, _ = add(project.reloaded(), write(table(1, "2024-02-20", LEVEL=[41.5]), "again.csv"), run=True)
    assert [item.is_open for item in items(project)] == [True]


def test_a_dismissed_newest_spike_comes_back_as_a_shift(path, write):
    whole = table(LEVEL=noise(200) + 30 * (np.arange(200) >= 150))
    project, _ = add(path, write(whole[:151]), run=True)
    assert items(project)[0].may_be_movement
    decide(project, items(project), Verdict.BAD)
    project, _ = add(project.reloaded(), write(whole), run=True)
    assert [(item.event.kind, item.is_open) for item in items(project)] == [("shift", True)]


def test_a_crossing_asks_again_for_readings_that_nobody_has_seen_and_says_why(path, write):
    whole = table(LEVEL=np.linspace(0, 20, 200))
    project, _ = add(path, write(whole[:150]))
    edits.set_limits(project, {key(project): [Limit(warning_high=10, action_high=16)]})
    [first] = items(project := rerun(project), "limit")
    for rows, why in ((155, GOES_ON), (165, WORSE_LEVEL)):
        decide(project, items(project, "limit"), Verdict.EXPLAINED)
        assert not any(item.is_open for item in items(rerun(project), "limit"))
        project, _ = add(project.reloaded(), write(whole[:rows]), run=True)
        assert [(item.id, item.verdict, item.asks_again) for item in items(project, "limit")] == [(first.id, "", why)]


def test_the_audit_log_keeps_undo_redo_and_amendments(path, write):
    project, _ = add(path, write(spiky()), run=True)
    engine.sign_off(project, [""], Period.parse("2024-02", "2024-02"), "", Job())
    for item in sorted(items(project), key=lambda item: item.event.start):
        decide(project, [item], Verdict.BAD)
    for redo in (False, False, True):
        undo.undo(project := project.reloaded(), undo.next_to_undo(project, redo), redo)
    assert [(row.action[:4], row.state, bool(row.amendment)) for row in log_of(project)[2:] if row.number] == [
        ("Bad ", "stands", True),
        ("Bad ", "undone", False),
        ("Undo", "", False),
        ("Undo", "", True),
        ("Redo", "", True),
    ]
    for name in ("journal", "kept"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"), project.database.writing() as connection:
            connection.execute(f"DELETE FROM {name}")


def test_a_manual_reading_warns_when_far_off_and_is_kept(path, write):
    project, _ = add(path, write(table()), run=True)
    when = np.datetime64("2024-07-19T09:00", "us")
    assert not doubt_about(project, history(project), when, 0.5)
    assert "Read it again" in doubt_about(project, history(project), when, 50)
    enter_readings(project, when, [Entered(key(project), 50)])
    assert history(project).sensor.raw[-1] == 50


def test_an_explained_acceleration_stays_a_finding_and_asks_again_while_it_lasts(path, write, out):
    whole = table(300, Slope=-30 * np.log(330 - np.arange(300)) + noise(300, size=0.05))
    project, _ = add(path, write(whole[:295]), run=True)
    decide(project, items(project), Verdict.EXPLAINED)
    assert not exported(project.reloaded(), out).open.any()
    assert "No movement is open" not in pdf_text(out)
    [item] = items(add(project.reloaded(), write(whole[:296]), run=True)[0])
    assert item.asks_again == "it is still speeding up"
