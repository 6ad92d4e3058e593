"""Files of earlier formats open whole."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import DamQCError
from damqc_desktop.project import undo
from damqc_desktop.project.schema import FORMAT_VERSION
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.audit import describe
from damqc_desktop.review.queue import Review
from tests.helpers import KILLER, damqc, exported, history, items, log_of, pdf_text, rerun


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_file_of_each_format_opens_whole(request, write, tmp_path, version):
    stored = Project.open(write((request.path.parents[1] / f"data/format-{version}.damqc").read_bytes(), "old.damqc"))
    found = history(stored, "PZ 1")
    assert (len(found.sensor), found.sensor.raw[50], found.decisions[50], found.info.unit) == (200, 40.36, 2, "m")
    assert [made.comment for item in Review(stored).items() for made in item.decisions] == ["Cable was cut"]
    assert (stored.limits(found.info.id)[0].warning_high, stored.rezeroes(found.info.id)[0].offset) == (30, 0.5)
    assert sum(row.reviewer != "automatic" for row in log_of(stored)) == 5
    assert stored.rating(stored.find("C0").id).statuses == ["X"]
    assert damqc("run", stored.path) == damqc("export", stored.path, "--out", tmp_path / "out") == 0


@pytest.fixture
def small(request, write):
    return write((request.path.parents[1] / "data/format-1.damqc").read_bytes(), "old.damqc")


def test_the_old_file_is_copied_aside_and_two_copies_get_the_same_ids(small, write):
    old = small.read_bytes()
    write(b"an earlier backup", "old.format-1.bak")
    first, second = Project.open(small), Project.open(write(old, "copy.damqc"))
    assert small.with_name("old.format-1.2.bak").read_bytes() == old
    assert (first.sensors.keys(), list(first.actions)[:-1]) == (second.sensors.keys(), list(second.actions)[:-1])
    assert [item.id for item in items(first)] == [item.id for item in items(second)]
    assert undo.next_to_undo(first) is None


def test_a_decision_that_format_1_had_orphaned_comes_back_and_stays(small, out):
    lost = {
        "kind": "drift",
        "rule": "model",
        "start": 1709251200_000000,
        "end": 1714521600_000000,
        "size": 1.5,
        "score": 4,
        "digest": 1,
    }
    with closing(sqlite3.connect(small)) as old, old:
        action = old.execute(
            "INSERT INTO actions VALUES (NULL, '2024-05-02T09:00:00+00:00', 'A', 'do', NULL, 'x', 'Why?', 0, 0)"
        ).lastrowid
        old.execute(
            "INSERT INTO records VALUES (?, 'event', '1', ?)",
            (action, json.dumps(lost | {"verdict": "real and unexplained"})),
        )
    project = rerun(Project.open(small))
    [drift] = exported(project, out, "--start", "2024-07").query("kind == 'drift'").itertuples()
    assert (drift.decision, drift.comment, drift.size, drift.state) == ("real and unexplained", "Why?", 1.5, "ended")
    assert drift.id in pdf_text(out)


def test_the_released_formats_own_example_opens_whole(real_data, write, out):
    folder = real_data / "projects"
    project = Project.open(write((folder / "format-1.damqc").read_bytes(), "old.damqc"))
    old = {
        name: pd.read_csv(next(folder.glob(f"format-1-{name}.csv*")), low_memory=False)
        for name in ("readings", "events", "audit")
    }
    exported(project, out)
    new = {name: pd.read_csv(out / f"{name}.csv", low_memory=False) for name in old}
    pd.testing.assert_frame_equal(new["readings"][old["readings"].columns], old["readings"])
    old["audit"] = old["audit"].replace("Calibrate (.*) from .*", r"Set the conversion of \1", regex=True)
    pd.testing.assert_frame_equal(new["audit"][: len(old["audit"])], old["audit"], check_dtype=False)
    columns = ["sensor", "kind", "start", "end", "size", "reason", "decision", "reviewer", "decided_at", "comment"]
    assert len(old["events"][columns].merge(new["events"][columns])) == len(old["events"])
    assert pd.read_csv(out / "amendments.csv").empty
    for _ in range(2):
        events = exported(project, out)
        assert {f"comment {number}" for number in range(18)} <= set(events.comment)
        assert all(
            text in pdf_text(out) for text in ("drain cleaned", "casing extended", "Signed off 2018-01-13", "13.2536")
        )
        project = rerun(project)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_in_mid_upgrade_loses_nothing(small, tmp_path):
    subprocess.run([sys.executable, "-c", KILLER, tmp_path, "run", small], check=True, capture_output=True)
    assert list(tmp_path.glob("*-journal")), "no kill fell inside a transaction"

    def state(name):
        project = rerun(Project.open(tmp_path / f"{name}.damqc"))
        assert (tmp_path / f"{name}.format-1.bak").read_bytes() == small.read_bytes()
        return history(project, "PZ 1").cleaned.tobytes(), [(item.id, item.verdict) for item in items(project)]

    assert all(state(number) == state("whole") for number in range(25))


def test_a_damaged_old_file_is_refused_and_left_as_it_was(small):
    small.write_bytes(spoilt := small.read_bytes().replace(b'"verdict"', b'"verdicu"'))
    with pytest.raises(DamQCError, match="damaged"):
        Project.open(small)
    assert small.read_bytes() == spoilt


def test_calibrations_open_as_conversions(request, write):
    """Its R is 8000, 8100 and 8200, T is 12 °C, and the air is at 102.3 kPa."""
    project = Project.open(
        write((request.path.parents[1] / "data/format-1-calibrated.damqc").read_bytes(), "old.damqc")
    )
    np.testing.assert_allclose(history(project, "Linear").cleaned, [98.9, 88.9, 160])
    np.testing.assert_allclose(
        history(project, "Polynomial").cleaned, [1e-6 * (r**2 - 9000**2) - 0.1 * (r - 9000) for r in (8000, 8100, 8200)]
    )
    np.testing.assert_allclose(history(project, "Other unit").cleaned, [99, 89, 79])
    assert "values of Other unit have changed" in describe(project, project.just_upgraded)
