"""Which sensor a column continues, month after month, and when that is a question."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from damqc_desktop import DamQCError, read_sensors
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits
from tests import loggers
from tests.helpers import add, damqc, history, items, key, names, same, table
from tests.simulated import noise

_PROJECTS = itertools.count()


def wave(count=60, start=0, level=100.0):
    return (level + np.sin((start + np.arange(count)) / 9) + noise(400)[start : start + count] / 50).round(3)


def month(heading, start=0, count=60, values=None, **others):
    values = wave(count, start) if values is None else values
    return table(count, pd.Timestamp("2024-01-01") + pd.Timedelta(days=start), **{heading: values}, **others)


def valued(project):
    found = {name: history(project, name).sensor for name in names(project)}
    return {name: (own.times[own.heard], own.values[own.heard]) for name, own in found.items()}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    seed=st.integers(0, 999),
    long=st.booleans(),
    encodings=st.lists(st.sampled_from(["utf-8", "utf-16", "cp1252", "utf-8-sig"]), min_size=5, max_size=5),
    order=st.permutations(range(5)),
    drops_empty=st.booleans(),
)
def test_monthly_pieces_in_any_order_give_what_one_file_does(
    tmp_path, write, seed, long, encodings, order, drops_empty
):
    random, days = np.random.default_rng(seed), pd.date_range("2024-01-01", "2024-05-31")
    columns = {"Höhe (m)": 1.0, "Riß (µm)": 0.15, "PZ1 (m)": 0.03, "PZ2 (m)": 0.03}
    whole = pd.DataFrame({name: random.normal(50, 2, len(days)).round(3) for name in columns}, days.rename("Date"))
    whole = whole.where(random.random(whole.shape) < list(columns.values()))
    whole = whole.astype(object)
    whole.loc[random.random(len(days)) < 0.02, "PZ1 (m)"] = "dry"

    def saved(rows, name, encoding="utf-8"):
        if long:
            rows = (
                rows.stack().dropna().rename_axis(["Date", "Sensor"]).rename("Head (m)").reset_index().set_index("Date")
            )
        return write((rows.dropna(axis=1, how="all") if drops_empty else rows).to_csv().encode(encoding), name)

    expected = valued(add(tmp_path / f"{next(_PROJECTS)}.damqc", saved(whole, "whole.csv"))[0])
    path = tmp_path / f"{next(_PROJECTS)}.damqc"
    for number in order:
        start = int(np.flatnonzero(days.month == number + 1)[0])
        rows = whole[max(start - random.integers(0, 20), 0) : start + days[start].days_in_month]
        project, [counts] = add(path, saved(rows, f"month {number}.csv", encodings[number]))
        assert not counts["conflicting"] + counts["unreadable"]
    # A last download of everything, to one decimal, adds nothing.
    coarse = whole[["Höhe (m)"]].astype(float).round(1)
    project, [counts] = add(path, saved(coarse, "again.csv"))
    assert +counts == {"identical": len(days)}
    found = valued(project)
    assert found.keys() == expected.keys()
    for name, (times, values) in expected.items():
        same(found[name][0], times)
        same(found[name][1], values)


def test_a_lone_reading_over_its_action_level_is_stored_and_told(path, write):
    project, _ = add(path, write(month("Level (m)", **{"PZ1 (m)": np.where(np.arange(60) % 30, np.nan, 104)})))
    edits.set_limits(project, {key(project, "PZ1 (m)"): [Limit(action_high=107)]})
    later = month("Level (m)", 60, 30, **{"PZ1 (m)": np.where(np.arange(30) == 9, 108, np.nan)})
    project, _ = add(project.reloaded(), write(later, "march.csv"), run=True)
    assert [item.event.crossing.peak for item in items(project, "limit")] == [108]


def test_the_icold_dam_by_the_month_loses_no_reading(tmp_path, write, real_data):
    whole = pd.read_excel(real_data / "dam/icold2022_themeA_arch_dam.xlsx", engine="calamine")
    whole = whole[whole.iloc[:, 0].dt.year.between(2007, 2009)]
    months = whole.groupby(whole.iloc[:, 0].dt.strftime("%Y-%m"))
    project, _ = add(tmp_path / "p.damqc", *(write(rows, f"{name}.csv") for name, rows in months))
    assert {name: len(own[0]) for name, own in valued(project).items()} == whole.iloc[:, 1:].count().to_dict()


def test_a_long_table_that_holds_one_of_its_sensors(path, write):
    project, _ = add(path, write("Sensor,Date,Head (m)\nP1,2024-01-01,1\nP2,2024-01-01,2\n"))
    project, _ = add(project, write("Sensor,Date,Head (m)\nP2,2024-02-01,2.5\n", "feb.csv"))
    assert [(info.name, info.count) for info in project.sensors.values()] == [("P1", 1), ("P2", 2)]


@pytest.mark.parametrize("heading", ["PZ1 (mH2O)", "PZ-1 (m)", "Piezo 1 (m)", "PZ1"])
def test_a_changed_heading_is_settled_by_an_overlap_or_else_asked_once(tmp_path, write, heading):
    first = write(month("PZ1 (m)", Rain=0.0))
    project, _ = add(tmp_path / "a.damqc", first)
    project, _ = add(project, write(month(heading, 50, Rain=0.0), "next.csv"))
    assert [info.count for info in project.sensors.values()] == [110, 110]

    project, _ = add(tmp_path / "b.damqc", first)
    apart = write(month(heading, 60, Rain=0.0), "next.csv")
    with pytest.raises(DamQCError, match=r"PZ1 \(m\).*--continues same"):
        add(project, apart)
    project, _ = add(project, apart, continues="same")
    project, _ = add(project, write(month(heading, 120, Rain=0.0), "third.csv"))
    same(history(project, "PZ1 (m)").sensor.values, wave(180))
    assert len(add(tmp_path / "c.damqc", first, apart, continues="new")[0].sensors) == 3


def test_another_unit_is_converted_and_the_raw_values_stay(path, write, out):
    project, _ = add(path, write(month("Level (m)")))
    project, _ = add(project, write(month("Level (cm)", 60, values=(wave(60, 60) * 100).round(1)), "next.csv"))
    same(history(project, "Level (m)").sensor.values, wave(120))
    assert damqc("export", path, "--out", out, "--no-pdf") == 0
    last = pd.read_csv(out / "readings.csv").iloc[-1]
    assert (last.raw, last.cleaned, last.observation) == (round(wave(120)[-1] * 100, 1), wave(120)[-1], "written in cm")


def test_a_new_logger_in_an_old_place_is_a_question(path, write):
    project, _ = add(path, write(loggers.toa5(*loggers.readings(30)), "a.dat"))
    later = write(loggers.toa5(*loggers.readings(30, "2024-03-01"), serial="78"), "b.dat")
    with pytest.raises(DamQCError, match="comes from Toe 78"):
        add(project, later)
    assert [info.count for info in add(project, later, continues="same")[0].sensors.values()] == [60, 60]


@pytest.mark.parametrize(("start", "step"), [("2024-01-01 00:20", "7D"), ("2024-03-01", "D")])
def test_two_loggers_files_of_one_name_far_apart_are_a_question(path, write, start, step):
    project, _ = add(path, write(month("LEVEL"), "north/data.csv"))
    other = write(table(8, start, step, LEVEL=wave(8, level=140)), "south/data.csv")
    with pytest.raises(DamQCError, match="--continues"):
        add(project, other)
    assert len(add(project, other, continues="new")[0].sensors) == 2


def test_a_great_jump_in_next_months_file_goes_in_unasked(path, write):
    project, _ = add(path, write(month("LEVEL"), "2024-01/data.csv"))
    project, _ = add(project, write(month("LEVEL", 60, values=wave(level=400)), "2024-03/data.csv"))
    assert [info.count for info in project.sensors.values()] == [120]


def test_many_conflicts_are_a_question(path, write):
    project, _ = add(path, write(month("LEVEL")))
    shifted = write(month("LEVEL", values=wave() + 0.3))
    with pytest.raises(DamQCError, match="other values than LEVEL at 60"):
        add(project, shifted)
    assert +add(project, shifted, continues="same")[1][0] == {"conflicting": 60}


def test_two_wells_with_one_heading(path, write):
    text = "Locatie,Filternummer,Peildatum,Stand (cm)\n{},001,14-0{}-2022,541\n"
    project, _ = add(path, write(text.format("B1", 1), "a.csv"), write(text.format("B2", 2), "b.csv"))
    assert project.sites == ["B1", "B2"]


def test_an_earlier_file_settles_the_dates_and_decimals_of_the_next(path, write):
    unclear = write('Date,P\n03/04/2024,"1,234"\n', "april.csv")
    project, _ = add(path, unclear, write('Date,P\n13/03/2024,"1,5"\n', "march.csv"))
    project, _ = add(project, write('Date,P\n02/05/2024,"1,236"\n', "may.csv"))
    own = history(project, "P").sensor
    assert (pd.DatetimeIndex(own.times).month.tolist(), own.values.tolist()) == ([3, 4, 5], [1.5, 1.234, 1.236])


def test_a_column_that_was_once_taken_by_choice_stays_taken(path, write):
    project, _ = add(path, write("Date,P,Status\n2024-01-01,1,5\n"), also_take="Status")
    project, _ = add(project, write("Date,Status,P,Q\n2024-02-01,6,2,3\n", "next.csv"))
    assert history(project, "Status").sensor.values.tolist() == [5, 6]


def stacked(shift):
    return pd.concat([month("P"), month("P", values=wave(level=140)).assign(time=lambda rows: rows.time + shift)])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (stacked(pd.Timedelta(0)), "60 readings of P have the time of another"),
        (stacked(pd.Timedelta(hours=1)), "runs back"),
        (pd.concat([month("P"), table(20, "2000-01-01", P=wave(20))]), "runs back"),
        (table(30, Sensor=[f"P{number}" for number in range(30)], Tip=wave(30)), "30 sensors of one reading"),
        (table(40, Brunnen=["A", "B"] * 20, P=wave(40) + [0, 9] * 20), "'Brunnen', which may name"),
    ],
)
def test_a_layout_that_looks_misread_is_a_question(path, write, rows, cause):
    with pytest.raises(DamQCError, match=cause):
        read_sensors(write(rows))
    assert damqc("import", path, write(rows)) == 2 and not path.exists()
    assert damqc("import", path, write(rows), "--layout", "accept") == 0


def test_rows_in_any_order_are_no_question(write):
    same(read_sensors(write(month("P").sample(frac=1, random_state=1)))[0].values, wave())


def test_every_file_column_and_row_is_taken_or_named(path, write, capsys):
    rows = "".join(f"2024-01-{day:02},{'#DIV/0!' if day % 3 else day},Kim,,7\n" for day in range(1, 13))
    write("Date,P,Read by,Spare,Record\n" + rows, "in/sheet.csv")
    write("Call the office first.", "in/readme.txt")
    write(b"\x88", "in/well.hobo")
    assert damqc("import", path, write(b"\xff\xd8\xff", "in/photo.jpg").parent) == 0
    told = capsys.readouterr().out
    for each in ("readme.txt: not read", "HOBOware", "photo.jpg", "Read by", "Spare", "Record", "8 to 9 and 11 to 12"):
        assert each in told


def test_many_rows_with_one_time_and_many_columns(path, write):
    crowd = write(pd.DataFrame({"time": "2024-01-01", "P": np.arange(80_000) / 2}))
    project, _ = add(path, crowd, layout="accept")
    assert +add(project, crowd)[1][0] == {"identical": 80_000}
    assert len(read_sensors(write(table(2, **{f"P{number}": [1.5, 2] for number in range(5000)})))) == 5000


@pytest.mark.parametrize("heading", ["Pool elevation (m)", "Reservoir_level (m)"])
def test_a_heading_that_takes_anothers_place_is_a_question(path, write, heading):
    project, _ = add(path, write(month("Reservoir level (m)"), "2024-01.csv"))
    with pytest.raises(DamQCError, match="under another heading"):
        add(project, write(month(heading, 60), "2024-03.csv"))
    assert names(add(project, write(month(heading, 40), "2024-02.csv"))[0]) == ["Reservoir level (m)"]


def test_a_file_sent_again_with_one_column_corrected_is_a_question(path, write):
    project, _ = add(path, write(month("A", B=wave(level=7)), "first.csv"))
    with pytest.raises(DamQCError, match="the rest of the file agrees"):
        add(project, write(month("A", B=wave(level=9)), "corrected.csv"))


@pytest.mark.parametrize(
    "text",
    ["Piezometer {name}\nDate,Level\n{date},{value}\n", "Date,Piezo,Level\n{date},{name},{value}\n"],
)
def test_a_file_that_names_its_instrument_is_never_anothers(path, write, text):
    files = [write(text.format(name=f"PZ{at}", date=f"2024-0{at}-15", value=at), f"{at}.csv") for at in (1, 2)]
    assert len(add(path, *files)[0].sensors) == 2


def test_a_sheet_continues_the_sheet_of_its_name(path, tmp_path):
    for number, sheets in enumerate((["PZ2"], ["PZ1", "PZ2"])):
        with pd.ExcelWriter(file := tmp_path / f"{number}.xlsx", engine="xlsxwriter") as book:
            for sheet in sheets:
                month("Level", 60 * number).to_excel(book, sheet_name=sheet, index=False)
        project, _ = add(path, file)
    assert {info.name: info.count for info in project.sensors.values()} == {"PZ2 / Level": 120, "PZ1 / Level": 60}


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("Date,P\n,m\n2024-01-01,100\n", "Date,P\n2024-02-01,330\n", "has no unit"),
        ("Date,P\n2024-01-01,997\n", "Date,P\n2024-02-01,1.030\n", "--decimal"),
        (
            "Date,P\n13/01/2024,1\n14/01/2024,1\n15/01/2024,1\n",
            "Date,P\n03/02/2024,1\n03/03/2024,1\n03/04/2024,1\n",
            "--date-order",
        ),
    ],
)
def test_what_the_project_knows_can_raise_a_doubt(path, write, first, second, cause):
    project, _ = add(path, write(first))
    with pytest.raises(DamQCError, match=cause):
        add(project, write(second, "next.csv"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Location: PZ1\nDate,P\n2024-01-01,1\nLocation: PZ2\nDate,P\n2024-01-02,9\n", "of another logger"),
        ("Date,P\n,m\n2024-01-01,1\nDate,P\n,ft\n2024-01-02,9\n", "in other units"),
    ],
)
def test_a_second_table_is_not_read_as_more_of_the_first(write, text, cause):
    with pytest.raises(DamQCError, match=cause):
        read_sensors(write(text))
