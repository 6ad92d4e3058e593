"""The window, by real clicks and keys."""

import random
import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMenu, QMessageBox

from damqc_desktop import DamQCError, engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.views.start import recent_projects
from tests.gui.user import LEFT, NO_KEYS
from tests.helpers import add, damqc, history, spiky, table
from tests.simulated import crack_table, dam_table, noise, paper_case


def test_a_months_review_by_keys_and_clicks(user, write, tmp_path):
    values = noise(240).round(2) + 25 * (np.arange(240) >= 225)
    values[[215, 233]] += 40
    record = table(240, LEVEL=values)
    project, _ = add(tmp_path / "site.damqc", write(record[:213]), run=True)
    user.answer_file_dialog("getOpenFileName", (str(project.path), ""))
    user.answer_file_dialog("getOpenFileNames", ([str(write(record[200:], "august.csv"))], ""))
    user.press("Ctrl+O", "Ctrl+I")
    assert "27 new, 13 already" in user.dialog.totals.text()
    user.press("Return", "F5", "Space")
    queue = user.window.queue
    assert [item.event.kind for item in queue.items] == ["shift", "spike"]  # one row for the month's two spikes
    assert user.series.plot.x_range[0] > record.time[150].timestamp()
    user.press("C")
    user.type("1 mm after the storm")
    user.press("Return", "5", "2", "Ctrl+Z")
    assert (len(queue.items), len(queue.events)) == (1, 2)
    user.press("Space", "S", "1", "Ctrl+Shift+F", "Return", "Ctrl+W")
    assert not user.window.session.is_open

    user.window.close()
    user.start()
    recent = user.window.start.recent
    user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    user.press("Ctrl+E")
    user.type(str(tmp_path / "out"), user.dialog.folder)
    user.press("Return")
    events = pd.read_csv(tmp_path / "out/events.csv")
    assert events.decision.tolist() == ["bad reading", "real and unexplained", "bad reading"]
    assert events.comment[1] == "1 mm after the storm"
    assert pd.read_csv(tmp_path / "out/audit.csv").action.str[:4].tolist() == [
        "Impo",
        "Impo",
        "Real",
        "Vali",
        "Undo",
        "Bad ",
        "Sign",
    ]
    assert user.dialog is None
    user.press("Ctrl+E")
    assert user.dialog.folder.text() == str(tmp_path / "out")


def test_the_window_asks_about_day_and_month(user, write):
    user.drop(write("t,x\n03/04/2024,1\n04/04/2024,2\n"))
    dialog = user.dialog
    assert (dialog.ok.isEnabled(), "03/04/2024" in dialog.problem.text()) == (False, True)
    user.choose(dialog.form.fields["date_order"], "dmy")
    user.click(dialog.ok)
    assert str(history(user.project, "x").sensor.times[0]).startswith("2024-04-03")


def test_a_cancelled_import_leaves_no_project(user, write, tmp_path):
    user.drop(write("nothing here"))
    user.press("Esc")
    assert (user.window.session.is_open, recent_projects(), list(tmp_path.rglob("*.damqc"))) == (False, [], [])


def test_plot_tables_and_queue_are_linked(user, write):
    user.load(write(spiky()))
    user.pick("LEVEL")
    user.press("T")
    board, readings = user.series.view.board.viewport(), user.series.readings.table
    user.click(board, user.at_reading(120))
    assert (readings.selected_rows(), user.window.queue.current.event.start) == (
        [120],
        user.series.history.sensor.times[120],
    )
    user.click(readings.viewport(), readings.visualRect(readings.cells.index(119, 0)).center())
    assert user.series.selection.tolist() == [119]
    user.press("Ctrl+C")
    assert QApplication.clipboard().text().splitlines()[1].startswith("2024-04-29 00:00\t")
    QTest.mouseMove(board, user.at_reading(50))
    user.qtbot.waitUntil(lambda: "2024-02-20" in user.series.readout.text() and "fail" in user.series.readout.text())


def test_readings_are_rejected_restored_and_annotated_by_hand(user, write):
    user.load(write(spiky()))
    user.pick("LEVEL")
    user.click(user.series.tools["box"])
    user.drag(user.series.view, user.at_reading(30, 20), user.at_reading(140, 41.9))
    user.press("K")
    assert (np.flatnonzero(history(user.project).decisions).tolist(), user.window.queue.items) == ([50, 120], [])
    user.click(user.series.tools["range"])
    user.drag(user.series.view, user.at_reading(10, 20) - QPoint(2, 0), user.at_reading(20, 20) + QPoint(2, 0))
    user.press("N")
    user.type("<b>Cleaned</b>")
    user.press("Return", "R")
    assert np.flatnonzero(history(user.project).excluded).tolist() == list(range(10, 21))
    assert [action.comment for action in user.project.actions.values()][-2] == "<b>Cleaned</b>"


def test_dragging_the_threshold_moves_the_flags_at_once(user, write):
    user.load(write(table(600, LEVEL=paper_case(0, 600)[0].values)))
    user.pick("LEVEL")
    user.press("D")
    tab = user.window.sensor_page.tab
    user.click(tab.use)
    assert (tab.flagged, history(user.project).result.method) == (3, "ovmd-kde")
    during = []
    user.drag(
        tab.density,
        user.on_plot(tab.density, 0, -2),
        user.on_plot(tab.density, 0, -0.5),
        midway=lambda: during.append(tab.flagged),
    )
    assert during[0] > 10
    assert np.isin(history(user.project).result.flags, (3, 4)).sum() == pytest.approx(during[0], abs=2)
    before = history(user.project).result.denoised.std()
    user.click(tab.switches[1], QPoint(8, tab.switches[1].height() // 2))
    assert history(user.project).result.denoised.std() < before / 2


def test_pattern_loads_compare_and_what_it_would_catch(user, demo):
    user.drop(demo.path)
    user.pick("Pendulum P1")
    pattern = user.open_tab(2)
    user.choose(pattern.pattern, "seasonal")
    user.click(pattern.use)
    assert history(user.project, "Pendulum P1").result.pattern == "seasonal"
    loads = user.open_tab(3)
    for name in ("Components", "Against reservoir level", "Year over year"):
        user.choose(loads.which, name)
        assert loads.view.figure is loads.views[name]
    assert user.open_tab(4).table.cells.count == 6
    user.click(user.window.sensor_page.catch)
    assert "would show a spike of" in user.dialog.text()


def test_the_tree_filters_renames_overlays_and_removes_with_undo(user, demo):
    user.drop(demo.path)
    user.press("Ctrl+F")
    user.type("pendul")
    assert sum(not leaf.isHidden() for leaf in user.window.tree.leaves.values()) == 3
    user.pick("Pendulum P1")
    user.press("F2")
    user.type("Pendulum <b>&1")
    user.press("Return", "Ctrl+Del")
    assert len(user.project.sensors) == len(demo.sensors) - 1
    user.press("Ctrl+Z")
    user.pick("Pendulum <b>&1")
    user.press("Shift+Down")
    assert [trace.label for trace in user.series.plot.panel.traces][:2] == ["Pendulum <b>&1", "Pendulum P2"]


def test_loads_limits_settings_rezero_and_a_manual_reading(user, write):
    level = 5 * np.sin(np.arange(900) / 58)
    user.load(
        write(
            table(
                900, **{"Reservoir level": level, "PZ": level / 2 + noise(900, size=0.05) + 3 * (np.arange(900) >= 800)}
            )
        )
    )
    user.click(user.window.notice.action)
    user.press("Return", "Space")
    assert np.isfinite(user.series.history.result.expected).all()
    user.click(user.window.queue.bar.rezero)
    user.press("Return")
    assert user.window.queue.items == []
    user.press("Ctrl+Shift+L")
    user.dialog.table.setCurrentCell(0, 4)
    user.dialog.table.setFocus()
    user.press("2")
    user.type("2,55")
    user.press("Tab")
    user.click(user.dialog.ok)
    assert {item.event.kind for item in user.window.queue.items} == {"limit"}
    user.press("Ctrl+,")
    field = user.dialog.forms["General"].fields["resolution"]
    user.type("many", field)
    user.click(user.dialog.ok)
    assert "must be a number" in user.dialog.problem.text()
    user.type("0,0005", field)
    user.click(user.dialog.ok)
    assert user.project.settings(user.project.find("PZ").scopes[-1:]) == {"resolution": 0.0005}
    user.press("Ctrl+,")
    user.click(user.dialog.reset)
    user.click(user.dialog.ok)
    assert user.project.settings(user.project.find("PZ").scopes[-1:]) == {}
    user.press("Ctrl+M")
    user.type("250", user.dialog.form.fields["value"])
    assert "Read it again" in user.dialog.problem.text()


def test_the_overview_leads_to_the_readings(user, demo):
    user.drop(demo.path)
    user.press("Ctrl+1")
    grid = user.window.overview.grid
    row = user.window.overview.data.sensors.index(demo.find("Piezometer PZ2").id)
    user.click(grid.viewport(), grid.cell_rect(row, grid.columns.index("2024-06")).center())
    assert (user.series.history.info.name, user.window.queue.current.event.kind) == ("Piezometer PZ2", "shift")


def test_a_failure_is_shown_and_logged(user, demo, monkeypatch, caplog):
    user.drop(demo.path)
    monkeypatch.setattr(engine, "run", lambda *_: 1 / 0, raising=False)
    user.press("F5")
    assert "ZeroDivisionError" in user.dialog.detailedText()
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("ending", ["cancel", "close"])
@pytest.mark.parametrize("kind", ["run", "explain", "probe", "commit_import", "export", "build_demo"])
def test_each_kind_of_job_can_be_cancelled_or_closed_in_the_middle(user, write, tmp_path, monkeypatch, kind, ending):
    user.load(write(spiky()))
    user.pick("LEVEL")
    before, started, window = user.project.path.read_bytes(), threading.Event(), user.window

    def endless(*arguments):
        started.set()
        while not threading.Event().wait(0.002):
            next(each for each in arguments if hasattr(each, "check")).check()

    if kind == "commit_import":
        user.drop(write(table(5, "2025-01-01"), "more.csv"))
    monkeypatch.setattr(
        "damqc_desktop.report.export.export" if kind == "export" else f"damqc_desktop.engine.{kind}", endless
    )
    if name := {"run": "run", "explain": "imfs", "export": "export", "build_demo": "demo"}.get(kind):
        window.command_actions[name].trigger()
    if kind in ("probe", "export", "commit_import"):
        QTest.mouseClick(window.sensor_page.catch if kind == "probe" else user.dialog.ok, LEFT)
    assert started.wait(30)
    if ending == "close":
        window.close()
    else:
        user.dialog.reject() if user.dialog else window.command_actions["stop"].trigger()
    user.wait()
    assert user.project.path.read_bytes() == before
    assert not isinstance(user.dialog, QMessageBox)


def test_theme_help_shortcuts_and_a_small_screen(user, demo):
    user.drop(demo.path)
    keys = [command.keys for command in user.window.commands.values() if command.keys]
    assert len(keys) == len(set(keys))
    user.press("Space", "Ctrl+Shift+C")
    assert QApplication.clipboard().pixmap().width() > 600
    user.window.command_actions["dark"].trigger()
    user.window.close()
    user.start()
    assert theme.is_dark()
    user.drop(demo.path)
    user.pick("G2")
    for key in ("Ctrl+/", "Ctrl+H", "Ctrl+,", "Ctrl+L", "Ctrl+Shift+L", "Ctrl+E", "F2"):
        user.press(key)
        assert user.dialog.width() <= 1366 and user.dialog.height() <= 700
        user.press("Esc")
    assert user.window.minimumSizeHint().width() <= 910 and user.window.minimumSizeHint().height() <= 480


@pytest.mark.qt_no_exception_capture
def test_a_thousand_random_actions(user, write, monkeypatch):
    """A clear refusal is fine. Any other error, in a slot or a job, is not."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: errors.append(error))
    user.window.session.jobs.failed.connect(errors.append)
    files = [
        write(spiky(), "a.csv"),
        write(crack_table(3, 70, step="12h", movement=lambda years, n: 0.2 * (years > 0.1)), "b.csv"),
        write(table(2, X=[1, np.nan]), "c.csv"),
    ]
    for name, answer in (
        ("getOpenFileName", ("", "")),
        ("getOpenFileNames", ([], "")),
        ("getSaveFileName", ("", "")),
        ("getExistingDirectory", ""),
    ):
        user.answer_file_dialog(name, answer)
    window, chance = user.window, random.Random(1)
    user.load(files[0])
    names = [name for name in window.commands if name not in ("quit", "close", "demo", "dark", "manual", "export")]
    for step in range(1000):
        roll = chance.random()
        if isinstance(dialog := user.dialog, QDialog):
            dialog.ok.click() if hasattr(dialog, "ok") and roll < 0.6 else dialog.reject()
        elif roll < 0.03:
            window.projects.take([chance.choice(files)]) if not window.session.jobs.running("import") else None
        elif roll < 0.2 and window.tree.leaves:
            window.tree.tree.setCurrentItem(chance.choice(list(window.tree.leaves.values())))
        elif roll < 0.26:
            window.sensor_page.tabs.setCurrentIndex(chance.randrange(window.sensor_page.tabs.count()))
        elif roll < 0.45:
            target = chance.choice(
                [
                    each.viewport()
                    for each in (window.overview.grid, window.cracks.grid, window.queue.table, user.series.view.board)
                ]
                + [window.site.plan.view]
            )
            if target.isVisible():
                QTest.mouseClick(
                    target,
                    LEFT,
                    NO_KEYS,
                    QPoint(chance.randrange(1, target.width()), chance.randrange(1, target.height())),
                )
        else:
            window.command_actions[chance.choice(names)].trigger()
        user.wait() if step % 7 == 0 else QApplication.processEvents()
        assert not isinstance(QApplication.activePopupWidget(), QMenu)
    user.wait()
    for error in errors:
        if not isinstance(error, DamQCError):
            raise error
    assert len(user.project.actions) > 20


def test_a_choice_in_the_tree_does_not_carry_over_to_the_next_project(user, write, tmp_path):
    def open_project(name):
        project, _ = add(tmp_path / f"{name}.damqc", write(table(300, **{name: noise(300)}), f"{name}.csv"))
        user.answer_file_dialog("getOpenFileName", (str(project.path), ""))
        user.press("Ctrl+O")

    open_project("P1")
    user.pick("P1")
    open_project("W7")
    assert user.window.tree.selected() == []
    user.pick("W7")
    assert user.series.history.info.name == "W7"


def test_the_plot_says_when_a_load_gauge_has_fallen_silent(user, write, tmp_path):
    rows = dam_table(1, 2400, seed=3, step="D")
    rows["Rain"] = np.where(np.arange(2400) < 2000, np.abs(noise(2400)).round(1), np.nan)
    path, loads = tmp_path / "dam.damqc", ("--level", "Reservoir level", "--temperature", "Air temperature")
    assert damqc("import", path, write(rows), *loads, "--rain", "Rain") == damqc("run", path) == 0
    user.answer_file_dialog("getOpenFileName", (str(path), ""))
    user.press("Ctrl+O")
    user.pick("P0")
    shown = [each.text() for each in user.series.findChildren(QLabel) if each.isVisible()]
    assert any("Not fully checked against the loads: there is no rain after 2020-06" in text for text in shown)


def test_an_incident_opens_into_its_parts_and_an_acceleration_shows_its_velocity(user, write, tmp_path):
    day = np.arange(300)
    columns = {name: np.where(day // 10 == 10, np.nan, noise(300, seed)) for seed, name in enumerate("AB")}
    slope = -30 * np.log(320 - day) + noise(300, size=0.05)
    project, _ = add(tmp_path / "site.damqc", write(table(300, **columns, Slope=slope)), run=True)
    user.answer_file_dialog("getOpenFileName", (str(project.path), ""))
    user.press("Ctrl+O", "Space")
    queue = user.window.queue
    assert [item.event.kind for item in queue.items] == ["acceleration", "gap"]
    assert "inverse velocity reaches zero" in user.open_tab(5).view.figure.caption
    user.press("5", "P")
    assert len(queue.items) == 2
    user.press("2")
    assert [item.event.kind for item in queue.events] == ["gap"]
