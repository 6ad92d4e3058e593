"""The register, instruments' results and histories, survey points and rounds."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import DamQCError, engine
from damqc_desktop.project import edits, undo
from damqc_desktop.project.conversions import conversions_of, derive_sensor
from damqc_desktop.project.register_rows import register_rows
from damqc_desktop.project.registering import enter_register
from damqc_desktop.review.silence import silent_sensors
from tests.embankment import CONSTANTS, LOADS
from tests.helpers import add, damqc, exported, history, items, key, names, rerun, same, table
from tests.simulated import noise


@pytest.fixture
def register(write):
    def register(project, text):
        return enter_register(project.reloaded(), engine.read_register(write(text, "register.csv")).rows)

    return register


@pytest.fixture
def project(path, write):
    return add(
        path, write(table(60, step="7D", **{"SP1 (m)": 5 + noise(60, 1, 0.02).round(2), "W1 (mm)": 100 + noise(60)}))
    )[0]


def test_the_embankment_is_set_up_by_one_command(real_data, write, out):
    folder = real_data / "simulated/embankment"
    sheet = pd.concat([pd.read_csv(folder / "register.csv"), pd.read_csv(write(CONSTANTS))])
    sheet = pd.concat([sheet[sheet.Since.isna()].groupby("Sensor", as_index=False).first(), sheet[sheet.Since.notna()]])
    assert damqc("check", folder, "--register", write(sheet, "register.csv"), *LOADS, "--no-pdf", "--out", out) == 0
    readings = pd.read_csv(
        out / "readings.csv", parse_dates=["time"], index_col=["sensor", "time"], low_memory=False
    ).sort_index()
    raw, cleaned = readings.raw, readings.cleaned
    pressure = -0.11 * (raw["VW2_Dg"] - 9000) - 0.05 * (raw["VW2_T"] - 10) - (raw["Baro"] - 101.3)
    for name, right in {
        "VW2": 85 + pressure / 9.807,
        "W2": 1380 * (raw[next(name for name in raw.index.levels[0] if name.startswith("W2 "))] / 1000) ** 2.5,
        "SP3": 98.2 + 0.5 * (raw["SP3 (m)"].index >= "2022-06-01") - raw["SP3 (m)"],
        "CP3 height": 1000 * (raw["CP3 / Height (m)"] - raw["CP3 / Height (m)"].iloc[0]),
    }.items():
        assert (cleaned[name] - right).abs().max() < 0.001 and cleaned[name].count() > 0.99 * len(right)
    counts = pd.read_csv(folder / "inclinometer.csv").set_index(["Date", "Depth (m)"])
    tilt = ((counts.A0 - counts.A180) / 2 / 25000 * 500).unstack()
    right = (tilt - tilt.iloc[0]).to_numpy()[:, ::-1].cumsum(1)[:, ::-1]
    np.testing.assert_allclose(pd.read_csv(out / "profiles.csv").a, right.ravel(), atol=1e-5)
    events = pd.read_csv(out / "events.csv")
    assert set(events.query("kind == 'acceleration'").sensor) == {"IN1 A axis", "SP5", "W2", "CP3 height"}
    assert events.query("sensor.str.startswith('CP3')").incident.nunique() == 1


@pytest.mark.parametrize(
    "text",
    [
        "sensor,type,top,tip\nSP1,standpipe,100.5,80\n",
        "Piezometer register\n\nINSTRUMENT ID;Type;TOC (m);Tip level\n\nsp1;Open Standpipe;100,5;80\n",
        "Sensor,Type,Top of casing (mm),Unit\nSP1,Casagrande,100500,m\n",
        "Sensor,Type,Top,Tip,Unit\n,,cm,cm,\nSP1,standpipe,10050,8000,m\n",
        "sensor,formula,unit\nSP1,100.5 - [SP1 (m)],m\n",
    ],
)
def test_a_register_as_people_write_it(project, register, text):
    assert register(project, text) == []
    same(history(project, "SP1").sensor.values, 100.5 - history(project, "SP1 (m)").sensor.values)
    assert not project.reloaded().can_move(key(project, "SP1 (m)"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensor,top\nSP1,abc\n", "line 2: 'abc' cannot be read"),
        ("sensor,top,tip\nSP1,80,100\n", "tip of SP1 is above"),
        ("sensor,formula\nA,[B]\nB,[A]+1\n", "cycle: A needs B needs A"),
        ("sensor,type,warning high\nW1,weir,3\n", "no result yet"),
        ("sensor,type,top,warning high (l/s)\nSP1,standpipe,100,3\n", "limits are in l/s"),
        ("sensor,history\nSP1,replaced\n", "needs its date"),
    ],
)
def test_a_bad_register_changes_nothing(project, register, text, cause):
    with pytest.raises(DamQCError, match=cause):
        register(project, text)
    assert project.reloaded().actions.keys() == project.actions.keys()


def test_the_exported_register_loads_again_and_one_undo_takes_it_all_back(project, register, out):
    register(
        project,
        "sensor,type,top,since,history,change,formula,action high\nSP1,standpipe,100,,,,,96\nSP1,,101,2024-06-01,,,,\n"
        "SP1,,,2024-09-01,re-zeroed,0.1,,\nTwice,,,,,,2 * [Flow],\nFlow,,,,,,[W1] + 1,\nW1,v-notch,,,,,,\n",
    )
    exported(before := project.reloaded(), out, "--no-pdf")
    assert before.limits(key(project, "SP1"))[0].action_high == 96 and "Twice" in names(before)
    register(project, (out / "instruments.csv").read_bytes())
    assert project.reloaded().actions.keys() == before.actions.keys()
    undo.undo(before, undo.next_to_undo(before))
    assert names(project.reloaded()) == names(project)


def test_a_corrected_constant_is_an_amendment(project, register, out):
    register(project, "sensor,type,top\nSP1,standpipe,100\n")
    assert damqc("sign", rerun(project).path, "--start", "2024-01", "--end", "2024-06", "--reviewer", "Tester") == 0
    register(project, "sensor,top\nSP1,100.2\n")
    exported(rerun(project), out, "--no-pdf")
    assert pd.read_csv(out / "amendments.csv").query("sensor == 'SP1'").change.str.contains("onversion").any()


def test_a_result_waits_for_its_readings_and_moves_with_them(path, write, register):
    project, _ = add(path, write(table(5, Other=range(5))))
    assert "No sensor bears" in register(project, "sensor,type,top\nSP9,standpipe,100\n")[0]
    project, _ = add(project.reloaded(), write(table(5, **{"SP9 dip (m)": [2] * 5}), "dips.csv"))
    edits.edit_sensors(project, [key(project, "SP9")], site="Left bank")
    project, _ = add(project.reloaded(), write(table(7, **{"SP9 dip (m)": [2] * 7}), "dips.csv"))
    assert (names(project), history(project, "SP9").cleaned.tolist()) == (["Other", "SP9 dip (m)", "SP9"], [98] * 7)


@pytest.mark.parametrize(
    ("entry", "events"), [("note,", 1), ("re-zeroed,-2", 0), ("replaced,", 0), ("out of service,", 0)]
)
def test_what_its_history_knows_raises_nothing(path, write, register, entry, events):
    project, _ = add(
        path, write(table(**{"P1 (m)": noise(200, 1, 0.02) + 2 * (np.arange(200) >= 121), "P2": noise(200)}))
    )
    register(project, f"sensor,since,history,change\nP1,2024-05-01,{entry}\n")
    project = rerun(project)
    assert (len(items(project)), silent_sensors(project)) == (events, {})


def test_an_instrument_change_is_corrected_from_the_command(path, write):
    project, _ = add(path, write(table(LEVEL=noise(200) + 50 * (np.arange(200) >= 100))), run=True)
    assert damqc("decide", path, items(project)[0].id, "--as", "instrument", "--correct", "--reviewer", "Tester") == 0
    assert np.ptp(history(project).accepted) < 10


def test_survey_points_in_a_row_are_told_along_and_across(path, write):
    rows = [
        (f"P{at}", date, 1000 + 30 * at + 0.008 * moved, 5000 + 40 * at - 0.006 * moved, 100)
        for at in range(3)
        for moved, date in enumerate(["2024-01-15", "2024-02-15", "2024-03-15"])
    ]
    project, _ = add(
        path, write(pd.DataFrame(rows, columns=["Point", "Date", "Easting (m)", "Northing (m)", "Height (m)"]))
    )
    np.testing.assert_allclose(
        [history(project, f"P1 {way}").cleaned for way in ("across", "along")], [[0, 10, 20], [0, 0, 0]], atol=0.01
    )


def test_a_round_lists_what_is_due_in_route_order(project, register, tmp_path, capsys):
    register(project, "sensor,type,route,every\nSP1,standpipe,3,7\nW1,v-notch,1,7\nSP2,standpipe,2,7\n")
    assert damqc("round", project.path, "--out", tmp_path / "sheet.pdf") == 0
    lines = capsys.readouterr().out.splitlines()[1:4]
    assert [line.split()[0] for line in lines] == ["W1", "SP2", "SP1"] and "overdue" in lines[0] and "never" in lines[1]
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")


def test_the_real_strings_are_a_handful_of_instruments(real_data, path):
    project, _ = add(path, real_data / "native/in_place_inclinometers.csv")
    assert 1 < len(project.entries) < 10 and sum(len(each.nodes) for each in project.entries.values()) > 300


def test_a_factor_in_psi_and_levels_in_feet(path, write, register):
    project, _ = add(path, write(table(3, **{"V2 (digits)": [8000] * 3})))
    register(
        project, "sensor,type,tip (ft),Gauge factor (psi/digit),R0,action high (m)\nV2,VWP,100,-0.016,9000,30.48\n"
    )
    assert history(project, "V2").cleaned == pytest.approx(100 + 16 * 2.30666, abs=0.001)
    assert project.reloaded().limits(key(project, "V2"))[0].action_high == 100


def test_an_extension_counts_once_through_a_rewritten_formula_and_a_new_name(project, register):
    register(
        project, "sensor,type,top,since,history,change\nSP1,standpipe,100,,,\nSP1,,,2024-06-01,casing extended,0.5\n"
    )
    project, right = project.reloaded(), history(project, "SP1").accepted
    enter_register(project, [row | {"sensor": "SP01"} for _, row in register_rows(project)], whole=True)
    project = project.reloaded()
    derive_sensor(project, "SP1", "m", conversions_of(project, key(project, "SP1")), key(project, "SP1"))
    same(history(project, "SP1").accepted, right)
    assert [len(each.instrument.history) for each in project.entries.values()] == [1]


def test_movement_passes_from_the_dips_to_the_elevation(path, write, register):
    project, _ = add(path, write(table(**{"SP1 dip (m)": noise(200, 1, 0.02) + (np.arange(200) > 120)})), run=True)
    register(project, "sensor,type,top\nSP1,standpipe,100\n")
    assert [item.sensor for item in items(rerun(project)) if item.is_open] == [key(project, "SP1")]


def test_a_result_outlives_the_import_that_made_it(project, write, register):
    register(project, "sensor,type,top\nSP9,standpipe,100\n")
    first, _ = add(project.reloaded(), write(table(3, **{"SP9 dip (m)": [2] * 3}), "dips.csv"))
    project, _ = add(first, write(table(3, "2024-01-04", **{"SP9 dip (m)": [3] * 3}), "dips.csv"))
    undo.undo(project, undo.last_import(first))
    assert history(project, "SP9").cleaned.tolist() == [97] * 3


def test_watch_sounds_a_results_limit(path, write, capsys):
    folder = write(table(30, **{"SP1 dip (m)": [5] * 29 + [2]}), "in/dips.csv").parent
    sheet = write("sensor,type,top,action high\nSP1,standpipe,100,97\n", "register.csv")
    assert damqc("watch", path, folder, "--once", "--register", sheet) == 0
    assert any(line.startswith("ALARM") and "98 m" in line for line in capsys.readouterr().out.splitlines())
