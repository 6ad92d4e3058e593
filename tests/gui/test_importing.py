"""The import dialog, by real clicks and keys."""

import numpy as np

from tests.helpers import add, history, names, table
from tests.simulated import dam_table, noise


def pick_row(user, line):
    rows = user.dialog.columns.table
    user.click(rows.viewport(), rows.visualRect(rows.cells.index(line, 0)).center())


def answer(user, text):
    user.click(next(each for each in user.dialog.answers if each.text() == text))


def test_enter_sets_the_loads(user, write):
    user.load(write(dam_table(2, 200, step="D")))
    assert {info.role for info in user.project.sensors.values()} == {"", "level", "temperature"}


def test_a_level_with_nothing_to_judge_against_it_is_not_made_a_load(user, write):
    user.load(write(table(**{"Water level (m)": noise(200), "Air temperature": noise(200, 1)})))
    assert not any(info.role for info in user.project.sensors.values())


def test_cracks_and_thermometers_are_proposed_and_can_be_changed(user, write):
    columns = ("Disp_A (mm)", "Disp_B (mm)", "Disp_C (mm)", "TT_A (°C)", "TT_B (°C)")
    user.drop(write(table(40, **{name: noise(40, seed) for seed, name in enumerate(columns)}), "crackmeters.csv"))
    assert "Cracks: Disp_A (mm), Disp_B (mm) and Disp_C (mm)" in user.dialog.totals.text()
    user.dialog.columns.thermometer.setFocus()
    user.press("Down")
    pick_row(user, 2)
    user.choose(user.dialog.columns.use, "displacement")
    user.click(user.dialog.ok)
    sensors, cracks = user.project.sensors, filter(user.project.is_crack, user.project.sensors)
    assert {sensors[crack].name[5]: sensors[user.project.thermometer(crack)].name[3] for crack in cracks} == {
        "A": "B",
        "B": "B",
    }


def test_columns_are_left_out_and_taken_and_the_encoding_is_changed(user, write):
    user.drop(write("time,A,Ж,Status\n2024-01-01,1,2,3\n".encode("cp1251")))
    user.choose(user.dialog.form.fields["encoding"], "cp1251")
    user.click(user.dialog.columns.take)
    pick_row(user, 2)
    assert user.dialog.columns.table.cells.text(2, 0) == "Status"
    user.click(user.dialog.columns.take)
    user.click(user.dialog.ok)
    assert names(user.project) == ["Ж", "Status"]


def test_a_question_is_answered_with_one_click_and_other_files_are_named(user, path, write):
    user.drop(add(path, write(table(30, **{"PZ1 (m)": np.arange(30) % 3})))[0].path)
    write(b"%PDF", "in/manual.pdf")
    user.drop(write(table(30, "2024-02-01", **{"PZ1 (mH2O)": 1.5}), "in/next.csv").parent)
    assert (user.dialog.ok.isEnabled(), "has the unit mH2O" in user.dialog.problem.text()) == (False, True)
    answer(user, "The same sensor")
    assert "Not read: manual.pdf" in user.dialog.totals.text()
    user.click(user.dialog.ok)
    assert len(history(user.project, "PZ1 (m)").sensor) == 60


def test_enter_imports_after_a_question_is_answered(user, write):
    user.drop(write("t,x\n03/04/2024,1\n04/04/2024,2\n"))
    user.dialog.answers[0].setFocus()
    user.press("Space", "Return")
    assert names(user.project) == ["x"]


def test_a_load_comes_back_when_another_column_gives_it_up(user, write):
    user.drop(write(dam_table(2, 200, step="D")))
    pick_row(user, 3)
    user.choose(user.dialog.columns.use, "role:level")
    user.choose(user.dialog.columns.use, "piezometer")
    user.click(user.dialog.ok)
    assert user.project.find("Reservoir level").role == "level"


def test_a_held_file_is_answered_from_its_alarm(user, path, write):
    user.drop(add(path, write(table(30, **{"PZ1 (m)": 1.5})))[0].path)
    user.answer_file_dialog(
        "getExistingDirectory", str(write(table(30, "2024-02-01", **{"PZ1 (mH2O)": 1.5}), "in/b.csv").parent)
    )
    user.window.watching.toggle()
    user.qtbot.waitUntil(user.window.watching.held.isVisible, timeout=30_000)
    user.click(user.window.watching.held.action)
    answer(user, "The same sensor")
    user.click(user.dialog.ok)
    user.qtbot.waitUntil(user.window.watching.held.isHidden, timeout=30_000)
    user.window.watching.stop()
    assert len(history(user.project, "PZ1 (m)").sensor) == 60
