"""The project's record in the window: names, histories, undo, new normals and amendments."""

import numpy as np
from PySide6.QtWidgets import QMessageBox

from damqc_desktop import engine
from damqc_desktop.gui.widgets import Table
from damqc_desktop.model.about import remember_reviewer, remembered_reviewer
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits
from damqc_desktop.project.sign_offs import sign_offs
from tests.helpers import add, history, items, key, rerun, spiky, table, with_loads
from tests.simulated import dam_table, noise

STEP = table(300, LEVEL=noise(300) + 30 * (np.arange(300) >= 150), Other=noise(300, 1))


def cells(user):
    shown = user.dialog.findChild(Table).cells
    return [[shown.text(row, column) for column in range(len(shown.headings))] for row in range(shown.count)]


def say_yes(user):
    user.click(user.dialog.button(QMessageBox.StandardButton.Yes))


def test_the_first_decision_asks_for_a_name(user, write):
    remember_reviewer("")
    user.load(write(spiky()))
    user.press("Space", "1", "Return")
    assert "needs a name" in user.dialog.problem.text()
    user.press("Esc")
    assert len(user.window.queue.items) == 2
    user.press("1")
    user.type("Kim")
    user.press("Return", "2")
    assert ([item.decision.reviewer for item in items(user.project)], remembered_reviewer()) == (["Kim", "Kim"], "Kim")


def test_an_event_that_asks_again_shows_what_was_decided(user, write):
    user.load(write(STEP[:151]))
    user.press("Space", "C")
    user.type("cable")
    user.press("Return", "2")
    user.load(write(STEP))
    user.press("Space")
    assert all(
        part in user.window.queue.bar.status.text() for part in ("Open again", "it was valid", "Tester", "Cable")
    )
    user.press("H")
    assert [row[2] for row in cells(user)] == ["First found", "Valid: cable", "Revised"]


def test_undo_takes_back_the_decision_and_not_the_watchers_readings(user, write):
    file = write(spiky()[:150], "in/logger.csv")
    user.load(file)
    user.press("Space", "1")
    user.answer_file_dialog("getExistingDirectory", str(file.parent))
    user.window.command_actions["watch"].trigger()
    write(spiky(), "in/logger.csv")
    user.qtbot.waitUntil(lambda: user.project.find("LEVEL").count == 200, timeout=60_000)
    user.press("Ctrl+Z")
    assert (len(history(user.project).sensor), history(user.project).decisions.any()) == (200, False)


def test_anothers_sign_off_is_undone_only_from_the_log_and_after_a_question(user, path, write):
    project, _ = add(path, write(spiky()), run=True)
    engine.sign_off(project, [""], Period.parse("2024", "2024"), "", Job())
    user.drop(path)
    user.press("Ctrl+Z", "Ctrl+H")
    log = user.dialog
    user.click(log.table.viewport(), log.table.visualRect(log.table.cells.index(0, 0)).center())
    user.click(log.toggle)
    assert ("Sign off 2024-01-01" in user.dialog.text(), len(sign_offs(user.project))) == (True, 1)
    say_yes(user)
    assert not sign_offs(user.project)


def test_the_loads_dialog_is_undone_in_one_step(user, path, write):
    user.drop(add(path, write(dam_table(1, 200, step="D")))[0].path)
    user.press("Ctrl+L")
    user.type("2015-05", user.dialog.until)
    user.press("Return")
    assert user.project.settings(["site:"]) and user.project.find("Reservoir level").role
    user.press("Ctrl+Z")
    assert (user.project.settings(["site:"]), user.project.find("Reservoir level").role) == ({}, "")


def test_a_rejection_withdraws_its_limit_event_and_is_an_amendment_once_signed(user, path, write):
    project, _ = add(path, write(spiky(spikes=[190])))
    edits.set_limits(project, {key(project): [Limit(action_high=20)]})
    user.drop(rerun(project).path)
    user.press("Ctrl+Shift+F", "Return")
    say_yes(user)
    user.press("Space", "Space", "1")
    assert (user.window.queue.items, items(user.project, "limit")[0].is_withdrawn) == ([], True)
    user.window.command_actions["amendments"].trigger()
    user.wait()
    assert any("went from undecided to rejected" in row[4] for row in cells(user))


def test_a_new_normal_is_accepted_from_the_queue(user, path, write):
    rows = dam_table(1, 2400, 3, "D")
    rows["P0"] += 2.0 * (np.arange(2400) >= 1800)
    user.drop(with_loads(add(path, write(rows))[0]).path)
    user.press("Space", "A", "Return")
    [item] = items(user.project)
    assert (item.verdict, user.project.baselines(item.sensor)[-1].since) == ("real and explained", item.event.start)
    assert np.abs(history(user.project, "P0").result.expected - rows.P0)[-300:].mean() < 0.1


def test_unexplained_movement_of_a_removed_sensor_can_still_be_closed(user, write):
    user.load(write(STEP))
    user.press("Space", "5")
    user.pick("LEVEL")
    user.press("Ctrl+Del")
    queue = user.window.queue
    user.choose(queue.state, "Unexplained")
    queue.table.setFocus()
    user.press("Space")
    assert "its sensor was removed" in queue.bar.status.text()
    user.press("3")
    assert queue.items == []


def test_ctrl_z_asks_before_it_takes_back_a_sign_off(user, write):
    user.load(write(table(LEVEL=noise(200))))
    user.press("Ctrl+Shift+F", "Return")
    user.press("Ctrl+Z")
    assert len(sign_offs(user.project)) == 1
    say_yes(user)
    assert not sign_offs(user.project)


def test_a_run_says_what_it_has_put_at_the_head_of_the_queue(user, write):
    user.load(write(STEP[:140]))
    user.load(write(STEP))
    assert "New or open again: 1 possible movement." in user.window.statusBar().currentMessage()
