import numpy as np
import pandas as pd
import pytest

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.model.site import SavedPlot, Section
from damqc_desktop.project import edits
from damqc_desktop.project import site as records
from damqc_desktop.project.layout import Layout
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.queue import Review
from damqc_desktop.review.silence import silent_sensors
from tests.helpers import add, damqc, key, log_of, rerun, table
from tests.simulated import noise

DAYS = np.arange(1500)
POOL = 100 + 4 * np.sin(DAYS / 58) + 1.5 * np.sin(DAYS / 17)


def delayed(values, days):
    return pd.Series(values).ewm(alpha=1 - np.exp(-1 / days)).mean().to_numpy()


@pytest.fixture
def dam(path, write):
    """P1 steps by 0.5 m on 2021-06-01, inside its baseline. P2 and, far away, P3 drift from day 1200."""
    drift = 0.004 * np.maximum(DAYS - 1200, 0)
    columns = {
        "Reservoir level (m)": POOL,
        "P1 (m)": 50 + 0.45 * delayed(POOL, 10) + 0.5 * (DAYS >= 517),
        **{f"P{number} (m)": 72 + 0.2 * delayed(POOL, 25) + drift for number in (2, 3, 4)},
        "Weir (l/s)": 1 + 0.02 * (POOL - 90) ** 2,
    }
    readings = table(
        1500,
        "2020-01-01",
        **{name: each + noise(1500, seed, 0.01) for seed, (name, each) in enumerate(columns.items())},
    )
    register = (
        "sensor,type,chainage,offset,tip,warning "
        "high\nP1,piezometer,50,0,80,98\nP2,piezometer,50,20,80,\nP3,piezometer,900,20,80,\nP4,piezometer,55,40,80,\n"
    )
    assert (
        damqc(
            "import", path, write(readings), "--level", "Reservoir level", "--register", write(register, "register.csv")
        )
        == 0
    )
    return rerun(Project.open(path))


@pytest.mark.parametrize("level", [102, 108])
def test_predictions_hold_the_truth_with_the_movement_so_far(dam, out, level):
    assert damqc("predict", dam.path, "--at-level", level, "--out", out) == 0
    found = pd.read_csv(out / "predictions.csv", index_col="sensor")
    truth = pd.Series(
        {"P1 (m)": 50.5 + 0.45 * level, "P2 (m)": 73.2 + 0.2 * level, "Weir (l/s)": 1 + 0.02 * (level - 90) ** 2}
    )
    found, is_beyond = found.loc[truth.index], level > POOL.max()
    assert ((found.expected - truth).abs() < found.band).all() and (found.band < (1.5 if is_beyond else 0.35)).all()
    assert (found.extrapolated == is_beyond).all()
    assert found.finding["P1 (m)"].startswith("Over its warning level") == is_beyond
    earlier = pd.read_csv(out / "earlier_pools.csv")
    assert earlier.date.nunique() == 3 and (earlier.level - min(level, POOL.max())).abs()[0] < 0.2


def test_an_event_inside_the_baseline_is_not_explained_away_by_the_model(dam, capsys):
    assert damqc("event", dam.path, "--date", "2021-05-31 12:00", "--kind", "Earthquake") == 0
    assert "loads: P1 (m) by +0.5 m, which stays. No change beyond the usual on 4 sensors." in capsys.readouterr().out
    assert damqc("event", dam.path, "--date", "2021-05-31", "--remove") == 0
    assert [row.action[:6] for row in log_of(dam)][-2:] == ["Save t", "Remove"]


def test_only_near_instruments_confirm_slow_movement(dam):
    witnesses, sensor = Witnesses(Review(dam)), key(dam, "P2")
    assert witnesses.related(sensor, witnesses.movement_of(sensor)) == [key(dam, "P4")]
    assert "not moving with it: P1 (m) (20 m away)" in witnesses.company(sensor)


def test_a_saved_plot_has_true_elevations_a_second_axis_and_each_new_import(dam, write):
    assert damqc("plot", dam.path, "Both", "--sensor", "P1", "P2", "Weir") == 0
    project = add(dam, write(table(5, "2030-01-01", **{"P1 (m)": 97.0})))[0]
    [panel] = engine.saved_figure(project, records.kept(project, SavedPlot)[0]).panels
    traces = {each.label: each for each in panel.traces}
    assert (panel.y_label, panel.right.label, traces["P1 (m)"].y[-1]) == ("Elevation (m)", "Flow (l/s)", 97)
    assert traces["Reservoir level (m)"].y == pytest.approx(POOL, abs=0.05)
    flow = panel.right.scale * traces["Weir (l/s) (right)"].y + panel.right.shift
    assert flow == pytest.approx(1 + 0.02 * (POOL - 90) ** 2, abs=0.05)


@pytest.mark.parametrize(
    "sheet",
    [
        "chainage,line,offset,elevation\n50,Ground,-60,85.5\n50,ground,60,85.5\n50,design,0,99\n50,design,40,90\n",
        "Sections\n\nCH;Zone;Offset (cm);Level (m)\n0+050;ground;-6000;85,5\n;;6000;85,5\n\n;Design "
        "line;0;99\n;;4000;90\n",
    ],
)
def test_sections_from_a_sheet_are_drawn_and_go_with_a_renamed_site(dam, write, out, sheet, capsys):
    assert damqc("site", dam.path, "--sections", write(sheet, "sections.csv"), "--date", "highest", "--out", out) == 0
    assert (
        "above the design line at P4" in capsys.readouterr().out
        and "Design line" in (out / "section_50.svg").read_text()
    )
    edits.edit_sensors(project := dam.reloaded(), list(project.sensors), site="Upper dam")
    [section] = records.kept(project.reloaded(), Section, "Upper dam")
    assert (section.ground, section.design) == (((-60, 85.5), (60, 85.5)), ((0, 99), (40, 90)))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["predict", "--at-level", "1010", "--out", "x"], "nothing can be said of 1010"),
        (["event", "--date", "2021-06", "--kind", "flood"], "Give the day"),
        (["site", "--axis", "1,2", "1,2"], "2 different points"),
        (["plot", "x", "--sensor", "P9"], "no sensor called 'P9'"),
    ],
)
def test_bad_input_is_refused(demo, words, cause, capsys):
    assert damqc(words[0], demo.path, "--site", "Simulated dam", *words[1:]) == 2
    assert cause in capsys.readouterr().err


def test_one_survey_point_put_in_its_place_brings_the_rest(embankment):
    layout = Layout(embankment, "")
    layout.move(layout.index[key(embankment, "CP3 height")], 300 + 0j)
    layout = Layout(embankment.reloaded(), "")
    places = [layout.xy[layout.index[key(embankment, f"CP{number} height")]] for number in (1, 4)]
    assert places == pytest.approx([300 - 2 * np.hypot(100, 20), 300 + np.hypot(100, 20)], abs=0.1)
    assert engine.run(embankment, Job()).analysed == 0


@pytest.mark.parametrize(("last_survey", "silent"), [("2024-07-20", 0), ("2024-10-20", 1)])
def test_a_late_survey_does_not_make_the_loggers_silent(path, write, last_survey, silent):
    surveys = pd.DataFrame({"time": pd.date_range(end=last_survey, periods=9, freq="30D"), "Prism": noise(9)})
    project = add(path, write(table(182)), write(surveys, "survey.csv"), run=True)[0]
    assert len(silent_sensors(project)) == silent
