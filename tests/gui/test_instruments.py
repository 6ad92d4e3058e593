"""The register, conversions, histories, profiles and rounds, in the window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from damqc_desktop.project import photos
from tests.helpers import history, table
from tests.simulated import noise


def push(user, text):
    user.click(next(each for each in user.dialog.findChildren(QPushButton) if each.text().startswith(text)))


def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    user.press("Ctrl+V")


@pytest.fixture
def standpipe(user, write):
    dips = 5 + noise(80, 1, 0.02).round(2) + 0.5 * (np.arange(80) >= 60)
    user.load(write(table(80, step="7D", **{"SP1 (m)": dips})))
    user.press("Ctrl+Shift+I")
    paste(user, "Type\tSensor\tTop of casing (m)\nstandpipe\tSP1\t100\n")
    user.click(user.dialog.ok)
    return dips


def test_a_pasted_register_gives_results_and_a_change_is_corrected_at_once(user, standpipe, tmp_path):
    assert history(user.project, "SP1").cleaned == pytest.approx(100 - standpipe)
    Image.new("RGB", (3200, 2400)).save(picture := tmp_path / "casing.png")
    user.answer_file_dialog("getOpenFileNames", ([str(picture)], ""))
    user.window.queue.table.setFocus()
    user.press("Space", "3")
    push(user, "Add photographs")
    user.click(user.dialog.ok)
    assert np.ptp(history(user.project, "SP1").accepted) < 0.2
    [entry] = user.project.entries.values()
    picture.write_bytes(photos.read_photo(user.project, entry.instrument.history[0].photos[0]))
    assert Image.open(picture).size == (1600, 1200)


def test_a_round_converts_and_checks_as_it_is_typed(user, standpipe):
    user.press("Ctrl+Shift+M")
    dialog = user.dialog
    user.type("2025-07-14", dialog.time)
    dialog.table.setFocus()
    for text, converted, doubted in (("55", "45 m", True), ("5,5", "94.5 m", False)):
        paste(user, text)
        assert (dialog.table.text(0, 5), bool(dialog.table.text(0, 6))) == (converted, doubted)
    push(user, "Add an instrument")
    user.type("SP2")
    user.press("Return")
    dialog.table.setFocus()
    user.press("d", "r", "y", "Return")
    user.click(dialog.ok)
    assert history(user.project, "SP1").sensor.values[-1] == 94.5
    assert history(user.project, "SP2 dip").sensor.observations[0].meaning == "dry"


def test_a_conversion_is_previewed_and_saved(user, write):
    user.load(write(table(5, **{"Weir head (mm)": [100] * 5})))
    user.pick("Weir head")
    user.press("Ctrl+K")
    dialog = user.dialog
    user.type("Flow", dialog.names.fields["name"])
    user.qtbot.waitUntil(lambda: dialog.newest.cells.count > 0)
    assert dialog.newest.cells.text(0, 2).startswith("4.36") and "1380" in dialog.formula.toPlainText()
    user.click(dialog.ok)
    assert history(user.project, "Flow").cleaned == pytest.approx(4.364, abs=0.001)


def test_the_demos_inclinometer_has_its_profiles(user, demo):
    user.drop(demo.path)
    user.pick("IN1 A axis")
    tab = user.open_tab(6)
    assert tab.depths.currentText() == "6 m" and len(tab.view.figure.panels[0].traces) > 2
