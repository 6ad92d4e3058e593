"""Following a folder of logger files."""

import os
import time

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.project.snapshot import Project
from tests.helpers import add, damqc, history, table
from tests.simulated import crack_table


def test_watching_raises_each_alarm_once_across_restarts_and_waits_for_whole_lines(tmp_path, write, capsys):
    project = Project.open(tmp_path / "p.damqc", create=True)
    file = write(crack_table(1, 5)[["site", "crack", "time", "width"]].assign(width=0.2), "in/logger.csv")
    watcher = engine.Watcher(file.parent)
    assert watcher.poll(project, Job()).alarms == []
    with file.open("a") as growing:
        growing.write("Site 0,C0,2023-01-06 00:00:00,0.3")
        growing.flush()
        assert watcher.poll(project, Job()).imported == []
        growing.write("2\n")
    [alarm] = watcher.poll(project, Job()).alarms
    assert "opens by 0.12 mm" in alarm
    with file.open("a") as growing:
        growing.write("Site 0,C0,2023-01-06 03:00:00,0.32\nSite 0,C0,2023-01-06 06:00:00,0.9\n")
    for expected in (2, 0):
        assert damqc("watch", project.path, file.parent, "--once") == 0
        assert capsys.readouterr().out.count("ALARM") == expected


def test_a_last_line_with_no_end_is_taken_once_the_file_rests(path, write):
    project = Project.open(path, create=True)
    file = write("Date,Höhe\r\n2024-01-01,1.5\r\n2024-01-02,1.6".encode("utf-16"), "in/logger.csv")
    watcher = engine.Watcher(file.parent)
    assert watcher.poll(project, Job()).waiting and len(history(project, "Höhe").sensor) == 1
    os.utime(file, (0, 0))
    assert not watcher.poll(project, Job()).waiting and len(history(project, "Höhe").sensor) == 2


def test_a_file_in_doubt_is_an_alarm_and_is_held_until_it_is_imported_by_hand(path, write):
    project, _ = add(path, write(table(30, **{"PZ1 (m)": 1.5})))
    rows = table(32, "2024-02-01", **{"PZ1 (mH2O)": 1.5}, Record=1)
    file, _ = write(rows[:30], "in/next.csv"), write(b"%PDF", "in/manual.pdf")
    watcher = engine.Watcher(file.parent)
    news = watcher.poll(project, Job())
    assert ("next.csv is held" in news.questions[0], "manual.pdf: not read" in news.problems[0]) == (True, True)
    news = watcher.poll(project, Job())
    assert (news.questions, news.problems, news.held) == ([], [], [file])
    add(project, file, continues="same")
    write(rows, "in/next.csv")
    news = watcher.poll(project, Job())
    assert (news.held, "Record" in news.problems[0], len(history(project, "PZ1 (m)").sensor)) == ([], True, 62)


def test_it_says_once_when_files_stop_arriving_and_when_a_gauge_dies(path, write):
    rows = crack_table(2, 20)
    file, project = write(rows[rows.time < "2023-01-10"], "in/logger.csv"), Project.open(path, create=True)
    watcher = engine.Watcher(file.parent)
    os.utime(file, (time.time() - 86_400,) * 2)
    assert watcher.poll(project, Job()).silences == []
    watcher = engine.Watcher(file.parent, late_after_hours=12)
    [stopped] = watcher.poll(project, Job()).silences
    assert "Files have stopped arriving for Site 0. The last was logger.csv" in stopped
    assert ((news := watcher.poll(project, Job())).silences, len(news.late)) == ([], 1)
    write(rows[(rows.time < "2023-01-10") | (rows.crack == "C0")], "in/logger.csv")
    news = watcher.poll(project, Job())
    assert (news.late, "arriving again" in news.problems[-1]) == ([], True)
    assert [each[:26] for each in news.silences] == ["Site 0 C1: It is not rated"]
