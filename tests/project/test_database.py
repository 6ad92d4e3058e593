"""The project file under faults."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from damqc_desktop import DamQCError
from damqc_desktop.project import database, edits
from damqc_desktop.project.schema import FORMAT_VERSION
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.audit import audit_log
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, history, rerun, spiky, table
from tests.simulated import dam_table


@pytest.fixture
def project(tmp_path, write):
    return add(tmp_path / "site #1 é.damqc", write(spiky()), run=True)[0]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_file_of_each_format_opens_whole(request, write, tmp_path, version):
    stored = Project.open(write((request.path.parents[1] / f"data/format-{version}.damqc").read_bytes(), "old.damqc"))
    found = history(stored, "PZ 1")
    assert (len(found.sensor), found.sensor.raw[50], found.decisions[50], found.info.unit) == (200, 40.36, 2, "m")
    assert [item.decision.comment for item in Review(stored).items() if item.decision] == ["Cable was cut"]
    assert (stored.limits(1)[0].warning_high, stored.rezeroes(1)[0].offset, len(audit_log(stored))) == (30, 0.5, 5)
    assert stored.rating(stored.find("C0").id).statuses == ["X"]
    assert damqc("run", stored.path) == damqc("export", stored.path, "--out", tmp_path / "out") == 0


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
                connection.execute("SELECT (SELECT count(*) FROM blobs), (SELECT count(*) FROM chunks)").fetchone()
            )
    assert len(set(sizes)) == 1


# Forks once for each kill, so that the libraries load only once. The child dies at a seeded
# random step of SQLite's engine, with a cache so small that the file is always half written.
KILLER = """
import itertools, os, random, shutil, signal, sys
from damqc_desktop.cli import main
from damqc_desktop.engine import running
from damqc_desktop.ingest import importing
from damqc_desktop.project.database import Database

folder, *command = sys.argv[1:]
running._SAVE_EVERY_SECONDS, connect, steps, fatal = 0, Database.connect, itertools.count(), -1

def dying(self):
    connection = connect(self)
    connection.execute("PRAGMA cache_size = 1")
    connection.set_progress_handler(lambda: next(steps) == fatal and os.kill(os.getpid(), signal.SIGKILL), 20)
    return connection

def attempt(name):
    main([command[0], shutil.copy(command[1], f"{folder}/{name}.damqc"), *command[2:]])

Database.connect = dying
attempt("whole")
total = next(steps)
for number in range(25):
    steps, fatal = itertools.count(), random.Random(number).randrange(total // 2, total)
    if not os.fork():
        attempt(number)
        os._exit(0)
    os.wait()
"""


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
