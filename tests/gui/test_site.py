"""The plan, the sections and the owner's questions, by real clicks and keys."""

import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from damqc_desktop.model.states import State
from damqc_desktop.project.layout import Layout
from tests.gui.user import LEFT, NO_KEYS


def spot(user, name):
    view = user.window.site.plan.view
    view.repaint()
    return view.in_pixels(view.painter.spots[view.plan.base.names.index(name)]).toPoint()


def open_tab(user, tab):
    bar = user.window.site.tabs.tabBar()
    user.click(bar, bar.tabRect(user.window.site.tabs.indexOf(tab)).center())
    return tab


def place_of(user, name, site=""):
    layout = Layout(user.project, site)
    return layout.xy[[each.name for each in layout.items].index(name)]


def test_the_owners_five_questions_each_take_three_clicks_at_most(user, embankment):
    user.drop(embankment.path)
    site, plan = user.window.site, user.window.site.plan.view.plan
    speeding = {name for name, state in zip(plan.base.names, plan.states, strict=True) if state == State.SPEEDING}
    assert speeding == {"IN1", "CP3", "SP5", "W2"} and "Speeding&nbsp;up" in site.plan.summary.text()

    told = open_tab(user, site.sections).caption.text()
    assert "104.28 m at SP4 (3 m upstream), 97.20 m at SP5 (12 m downstream) and 90.11 m at SP6" in told
    told = open_tab(user, site.events).summary.text()
    assert told.startswith(
        "Changed, net of the loads: VW2 by +0.78 m, which has come back; VW3 by +0.36 m, which stays. No"
    )
    open_tab(user, site.what_if)
    user.type("111")
    sp5 = site.what_if.predictions[embankment.find("SP5").id]
    # A straight line through its readings before the seepage gives 97.47 m, and the seepage has added 1.35 m.
    assert (sp5.expected, sp5.extrapolated) == (pytest.approx(98.82, abs=0.3), True)
    assert site.what_if.summary.text().startswith("Extrapolation") and site.what_if.view.painter.figure.warning

    open_tab(user, site.plan)
    user.click(site.plan.view, spot(user, "SP5"))
    assert "With it: VW2 (2 m away) and W2." in user.open_tab(7).answer.text()


def test_one_slider_dates_the_plan_and_the_sections(user, demo):
    user.drop(demo.path)
    site = user.window.site
    assert site.plan.isVisible() and [each.name for each in site.state.view.layout.sections] == [
        "Spillway",
        "Embankment",
    ]
    user.click(site.dates.highest)
    assert site.plan.view.plan.title.endswith("pool 420.67 m") and site.plan.view.plan.states.max() < State.SPEEDING
    user.click(site.dates.compare, QPoint(8, site.dates.compare.height() // 2))
    user.press("Ctrl+5")
    site.dates.slider.setFocus()
    user.press("Left")
    earlier, later = (each.painter.figure for each in site.sections.views)
    assert (earlier.pool, later.title[-10:], later.line_name) == (420.67, "2024-12-30", "uplift line")
    assert [pipe.remark for pipe in later.pipes] == ["", "", "no reading"] and later.line == [[0, 1]]


def test_the_plan_by_mouse_and_by_keyboard(user, demo):
    user.drop(demo.path)
    tab, queue, site = user.window.site.plan, user.window.queue, "Simulated dam"
    QTest.mouseMove(tab.view, spot(user, "P2"))
    user.qtbot.waitUntil(lambda: tab.card.isVisible() and "Moves with Pendulum P3" in tab.card.text.text())
    tab.view.point_at(None)
    line = next(
        at
        for at, item in enumerate(queue.items)
        if item.event.kind == "drift" and "Pendulum" in demo.sensors[item.sensor].name
    )
    queue.table.scrollTo(index := queue.table.cells.index(line, 0))
    user.click(queue.table.viewport(), queue.table.visualRect(index).center())
    assert tab.isVisible() and {tab.view.plan.base.names[at] for at in tab.view.lit} == {"P2", "P3"}
    queue.table.clearSelection()
    user.wait()

    def drag(name):
        QTest.mousePress(tab.view, LEFT, NO_KEYS, start := spot(user, name))
        QTest.mouseMove(tab.view, start + QPoint(40, 0))
        QTest.mouseRelease(tab.view, LEFT, NO_KEYS, start + QPoint(40, 0))
        user.wait()

    before, pixel = place_of(user, "V1", site), spot(user, "V1")
    drag("V1")
    assert (place_of(user, "V1", site), spot(user, "V1")) == (before, pixel + QPoint(40, 0))  # that only pans
    tab.arrange.setChecked(True)
    drag("V1")
    assert place_of(user, "V1", site) - before == pytest.approx(40 / tab.view.scale / tab.view.view.scale, abs=1)
    user.press("Ctrl+Z", "Ctrl+0", "W")
    tab.view.repaint()
    user.press("Right", "Return")
    assert (place_of(user, "V1", site), user.series.history.info.name) == (before, "Pendulum P1")


def test_a_drawing_a_section_an_event_and_a_plot_are_set_up_in_the_window(user, embankment, tmp_path):
    user.drop(embankment.path)
    site = user.window.site
    Image.new("RGB", (1000, 400), "green").save(tmp_path / "air.JPG", "JPEG")
    user.drop(tmp_path / "air.JPG")
    for field, text in zip((*user.dialog.fields[0], *user.dialog.fields[1]), ("50", "10", "450", "10"), strict=True):
        user.type(text, field)
    user.click(user.dialog.ok)
    assert site.plan.view.plan.base.drawing[1:] == pytest.approx((90j, 0.5))

    user.click(open_tab(user, site.sections).edit)
    user.click((dialog := user.dialog).dimensions)
    for name, text in (("crest", "112"), ("base", "89,5")):
        user.type(text, user.dialog.findChild(type(dialog.form)).fields[name])
    user.click(user.dialog.ok)
    user.type("sp6, VW3", dialog.form.fields["off_the_line"])
    user.click(dialog.ok)
    figure = site.sections.view.painter.figure
    assert (figure.section.zones[0][1][0], figure.line) == ((-70.5, 89.5), [[0, 2]])

    user.click(open_tab(user, site.events).edit)
    user.press("Return")
    user.pick("SP5")
    user.press("Ctrl+P", "Return")
    for view in (user.series.view, user.window.plots.figure_view):
        assert view.plots[0].panel.traces[-1].texts == ["Earthquake"]
    user.press("Ctrl+0")
    for suffix in ("png", "svg", "pdf"):
        user.answer_file_dialog("getSaveFileName", (str(tmp_path / f"plan.{suffix}"), ""))
        user.window.command_actions["save-plot"].trigger()
        user.wait()
        assert (tmp_path / f"plan.{suffix}").stat().st_size > 10_000


def test_export_stays_on_the_toolbar_of_a_small_screen(user, demo):
    user.drop(demo.path)
    user.window.resize(910, 490)
    user.wait()
    assert user.window.toolbar.widgetForAction(user.window.command_actions["export"]).isVisible()
