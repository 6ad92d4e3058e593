"""The Cracks page, visits and watching, by clicks and keys."""

import os

import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSystemTrayIcon

from tests.simulated import card_readings, crack_site, crack_table, paper_crack


def shown(grid):
    return [entry[1] for entry in grid.rows if not isinstance(entry, str)]


def test_a_site_opens_into_its_grid_and_a_crack_into_its_plots(user, demo):
    user.drop(demo.path)
    user.press("Ctrl+2")
    page = user.window.cracks
    assert [page.sites.cells.text(line, at) for line in (0, 1) for at in (0, 1)] == [
        "Inspection gallery", "This week", "Spillway wall", "This month",
    ]  # fmt: skip
    user.click(page.sites.viewport(), page.sites.visualRect(page.sites.cells.index(1, 0)).center())
    assert {each.crack: each.state for each in shown(page.grid)}["S3"] == "opening"
    user.click(page.grid.viewport(), QPoint(20, 10))
    assert [each.crack for each in shown(page.grid)] == ["S1", "S2", "S3", "S4"]
    user.choose(page.which, "Growing")
    user.click(page.grid.viewport(), page.grid.cell_rect(0, len(page.grid.columns) - 1).center())
    assert (page.detail.title.text(), len(page.detail.view.plots)) == ("Spillway wall S3", 2)
    user.click(page.detail.scores)
    assert len(page.detail.view.plots) == 3
    user.click(page.back)
    assert page.sites.isVisible()


def test_each_anomaly_is_listed_with_its_own_trend(user, write):
    user.load(write(paper_crack(0).rename(columns={"width": "crack width (mm)"})))
    user.press("Ctrl+2")
    page = user.window.cracks
    user.click(page.grid.viewport(), page.grid.cell_rect(len(page.grid.rows) - 1, 0).center())
    user.click(page.detail.scores)
    cells = page.detail.detections.cells
    listed = {cells.text(line, 0): (cells.text(line, 2), cells.text(line, 3)) for line in range(cells.count)}
    assert listed["2023-07-05 10:00"] == ("X, X, Ap", "Rapid Escalation")


def test_zion_with_enter_alone(user, real_data):
    user.load(real_data / "crack/zion_crackmeters_toa5.dat")
    page = user.window.cracks
    told = dict(line.split(": ", 1) for line in page.told.text().splitlines())
    assert page.isVisible() and "is thermal" in told["Disp_Lower"] and "broken" in told["Disp_CTRL"]
    assert "is closing" in told["Disp_Upper"] and "no repair" in told["Disp_Upper"]
    assert next(each for each in shown(page.grid) if "Upper" in each.crack).answer.moved == pytest.approx(-1, abs=0.3)


def test_the_import_asks_whether_hand_readings_are_widths(user, write):
    rows = card_readings(A=[0.5] * 9, B=[0.2] * 9).rename(columns=lambda name: name.replace(" width", ""))
    user.drop(write(rows))
    assert not user.dialog.ok.isEnabled() and "true width" in user.dialog.problem.text()
    user.click(user.dialog.answers[0])
    user.click(user.dialog.ok)
    grid = user.window.cracks.grid
    assert ([each.limit for each in shown(grid)], grid.columns[0], len(grid.columns)) == (
        ["over", "within"],
        "2023-03-10",
        9,
    )


def test_a_jump_offers_its_rezero_and_the_grid_follows(user, write):
    user.load(write(crack_site(A=lambda day: -0.15 * (day > 100))))
    grid = user.window.cracks.grid
    assert shown(grid)[0].state == "jumped"
    user.press("Space", "3")
    assert float(user.dialog.form.fields["offset"].text()) == pytest.approx(0.15, abs=0.03)
    user.press("Return", "Ctrl+2")
    assert (shown(grid)[0].trend, shown(grid)[0].limit) == ("Normal Sustained", "within")


def test_a_visit_with_a_repair_and_a_photograph_is_saved_and_undone(user, write, tmp_path):
    user.load(write(crack_site(A=lambda day: 0.3 + 0 * day)))
    Image.new("RGB", (80, 60)).save(tmp_path / "a.png")
    user.press("Ctrl+Shift+V")
    dialog = user.dialog
    user.type("Sealed")
    user.type("2023-02-31", dialog.form.fields["date"])
    user.choose(dialog.cracks.cellWidget(0, 1), "repaired")
    add_photos = next(each for each in dialog.findChildren(type(dialog.ok)) if each.text() == "Add photographs…")
    for file, problem in ((write("text", "b.jpg"), "cannot be read as a picture"), (tmp_path / "a.png", "")):
        user.answer_file_dialog("getOpenFileNames", ([str(file)], ""))
        user.click(add_photos)
        assert problem in dialog.problem.text()
    user.click(dialog.ok)
    assert "not a date" in dialog.problem.text()
    user.type("2023-02-20", dialog.form.fields["date"])
    user.click(dialog.ok)
    [visit], page = user.project.visits, user.window.cracks
    assert (visit.notes, len(visit.photos), shown(page.grid)[0].limit) == ("Sealed", 1, "within")
    user.click(page.grid.viewport(), page.grid.cell_rect(0, 3).center())
    assert "Repair" in page.detail.view.legend.text()
    user.press("Ctrl+Z")
    assert (user.project.visits, shown(page.grid)[0].limit) == ([], "over")


def test_watching_notifies_resumes_with_the_project_and_says_when_files_stop(user, write, monkeypatch):
    notified = []
    monkeypatch.setattr(QSystemTrayIcon, "showMessage", lambda _, title, text, *__: notified.append(text))
    file = write(crack_table(1, 5), "in/logger.csv")
    user.load(file)
    user.answer_file_dialog("getExistingDirectory", str(file.parent))
    watching, path, switch = user.window.watching, user.project.path, user.window.command_actions["watch"]
    switch.trigger()
    user.press("Ctrl+W")
    with file.open("a") as growing:
        growing.write("Site 0,C0,2023-01-06 00:00:00,0.95,2\n")
    os.utime(file, (1e9, 1e9))
    user.drop(path)
    user.qtbot.waitUntil(watching.alarm.isVisible, timeout=60_000)
    assert "C0: Alarm" in watching.alarm.text.text() and "stopped arriving" in watching.late.text.text()
    assert switch.isChecked() and len(notified) == 2 and "in, last look at" in watching.status.text()
    user.press("Ctrl+W")
    user.drop(path)
    assert watching.alarm.isVisible()
    switch.trigger()
    user.press("Ctrl+W")
    user.drop(path)
    assert not switch.isChecked()
