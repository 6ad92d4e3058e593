"""The project file under faults."""

import io
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout

import pytest

from damqc_desktop import DamQCError
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.project import database, edits
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import decide
from tests.helpers import KILLER, add, damqc, history, items, key, rerun, spiky, table
from tests.simulated import dam_table


@pytest.fixture
def project(tmp_path, write):
    return add(tmp_path / "site #1 é.damqc", write(spiky()), run=True)[0]


def test_a_copy_made_while_open_has_every_change(project, tmp_path):
    edits.set_title(project, "North dam")
    assert Project.open(shutil.copy(project.path, tmp_path / "stick.damqc")).title == "North dam"


def newer(data):
    return data[:60] + (99).to_bytes(4) + data[64:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer DamQC"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:-100], "damaged"),
        (lambda data: data[:8192] + b"\xff" * 30_000 + data[38_192:], "damaged"),
        (lambda data: data[:68] + b"\0\0\0\0" + data[72:], "not a DamQC project"),
        (lambda data: b"time,x\n", "not a DamQC project"),
        (lambda data: b"", "not a DamQC project"),
    ],
)
def test_a_newer_damaged_or_foreign_file_is_refused_untouched(project, write, capsys, spoil, cause):
    project.path.write_bytes(spoilt := spoil(project.path.read_bytes()))
    assert damqc("import", project.path, write(table())) == 2
    assert cause in capsys.readouterr().err
    assert project.path.read_bytes() == spoilt


def test_a_flipped_bit_in_the_readings_is_noticed(project):
    data = bytearray(project.path.read_bytes())
    data[data.index(history(project).sensor.raw[:4].tobytes()) + 3] ^= 1
    project.path.write_bytes(data)
    with pytest.raises(DamQCError, match="damaged"):
        history(project)


def test_a_second_writer_is_told_and_two_instances_see_each_other(project, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    other = Project.open(project.path)
    with project.database.writing(), pytest.raises(DamQCError, match="another program is writing"):
        edits.set_title(other, "B")
    edits.set_title(other, "B")
    assert project.reloaded().title == "B"


@pytest.mark.parametrize(("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = 1", "read-only")])
def test_a_full_disk_or_read_only_folder_loses_nothing(project, write, monkeypatch, pragma, cause):
    before, connect = project.path.read_bytes(), database.Database.connect
    monkeypatch.setattr(database.Database, "connect", lambda self: connect(self).execute(f"PRAGMA {pragma}").connection)
    with pytest.raises(DamQCError, match=cause):
        add(project, write(table(20_000, "2025-01-01", "h")))
    assert project.path.read_bytes() == before


def test_a_vanished_drive_is_reported_and_no_empty_project_appears(project):
    away = project.path.rename(project.path.with_suffix(".away"))
    with pytest.raises(DamQCError, match="still connected"):
        edits.set_title(project, "B")
    assert not project.path.exists()
    away.rename(project.path)
    edits.set_title(project, "B")


def test_reruns_do_not_grow_the_file(project):
    sizes = []
    for sensitivity in (0.6, 0.7, 0.8, 0.9, 1.1, 1.2):
        edits.set_settings(project, "project", {"sensitivity": sensitivity, "method": "wavelet", "seed": len(sizes)})
        with rerun(project).database.reading() as connection:
            sizes.append(
                connection.execute("SELECT (SELECT count(*) FROM kept), (SELECT count(*) FROM latest)").fetchone()
            )
    assert len(set(sizes)) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("command", ["import", "run"])
def test_a_kill_leaves_all_of_a_change_or_none(tmp_path, write, command):
    whole = dam_table(30, 20)
    start, _ = add(tmp_path / "start.damqc", write(whole[:300], "first.csv"), run=True)
    later = write(whole, "second.csv")
    if command == "run":
        add(start, later)
    subprocess.run(
        [sys.executable, "-c", KILLER, tmp_path, command, start.path, *[later] * (command == "import")],
        check=True,
        capture_output=True,
    )

    def state(name):
        opened = Project.open(tmp_path / f"{name}.damqc")
        with closing(sqlite3.connect(opened.path)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return [
            (info.count, opened.is_current(key), history(opened, info.name).result.flags.tobytes())
            for key, info in list(opened.sensors.items())[::6]
        ]

    assert list(tmp_path.glob("*-journal")), "no kill fell inside a transaction"
    before, after = state("start"), state("whole")
    assert before != after
    assert all(state(number) in (before, after) for number in range(25))


def outputs(path, folder):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        code = damqc("export", path, "--out", folder, "--no-pdf")
    return code, code or {file.name: file.read_bytes() for file in folder.iterdir()}


def test_500_flipped_bits_each_give_a_refusal_or_the_right_output(project, tmp_path):
    edits.set_rezeroes(project, key(project), [Rezero("2024-03-01", -3)])
    edits.set_limits(project, {key(project): [Limit(action_high=20)]})
    decide(project := rerun(project), items(project)[:2], Verdict.BAD, "Loose cable")
    assert damqc("sign", project.path, "--start", "2024", "--end", "2024", "--reviewer", "A") == 0
    whole, right, chance = project.path.read_bytes(), outputs(project.path, tmp_path / "right"), random.Random(0)
    used = [at for at, byte in enumerate(whole) if byte or at % 8192 < 120]  # most of a small file is empty
    refused = 0
    for at in [*chance.sample(range(100), 50), *chance.sample(used, 450)]:
        project.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
        found = outputs(project.path, tmp_path / "out")
        assert found in ((2, 2), right), at
        refused += found != right
    assert refused > 200


def test_opening_a_project_during_a_write_keeps_the_lock(project):
    intruder = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with project.database.writing():
        Project.open(project.path)
        assert b"locked" in subprocess.run([sys.executable, "-c", intruder, project.path], capture_output=True).stderr


def test_another_copy_put_in_the_files_place_is_read_afresh(project, write):
    other = Project.open(write(project.path.read_bytes(), "other.damqc"))
    for each, title in ((project, "Mine"), (other, "Theirs")):
        edits.set_title(each, title)
    project = project.reloaded()
    shutil.copy(other.path, project.path)
    assert project.reloaded().title == "Theirs"
