"""Following a folder of logger files."""

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.project.snapshot import Project
from tests.helpers import damqc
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
