"""Dry, blocked, bounds and remarks, from the file to the exports."""

import numpy as np
import pandas as pd

from damqc_desktop import Flag, analyse, read_sensors
from damqc_desktop.figures.series import readings_panel
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits
from damqc_desktop.review.silence import silent_sensors
from tests.helpers import add, damqc, exported, history, items, key, pdf_text, rerun, table
from tests.simulated import noise


def with_cells(cells, count=120):
    values = (noise(count) + 20).round(2).astype(object)
    for rows, cell in cells.items():
        values[slice(*rows)] = cell
    return table(count, step="7D", LEVEL=values, Pool=noise(count, 1).round(2))


def test_a_dry_or_blocked_pipe_is_neither_a_gap_nor_silent(path, write, out):
    project, [counts] = add(path, write(with_cells({(40, 60): "Blocked", (100, 120): "DRY"})), run=True)
    assert (counts["unreadable"], items(project, "gap"), silent_sensors(project)) == (0, [], {})
    drawn = {trace.label: len(trace.x) for trace in readings_panel(history(project), []).traces}
    assert (drawn["Dry"], drawn["Could not be read"]) == (20, 20)
    assert damqc("export", path, "--out", out, "--all-sensors") == 0
    last = pd.read_csv(out / "readings.csv").iloc[119]
    assert (last.observation, last.reason, np.isnan(last.raw)) == ("DRY", "Found dry.", True)
    assert pd.read_csv(out / "sensors.csv").completeness[0] == 1
    assert "DRY (20 times)" in pdf_text(out)


def test_water_in_a_pipe_that_was_dry_is_one_event_month_after_month(path, write, out):
    rows = with_cells({(0, 100): "dry"})
    for end in (90, 101, 104, 120):
        project, _ = add(path, write(rows[:end]), run=True)
        assert len(items(project, "behaviour")) == (end > 100)
    [event] = exported(project, out).query("kind == 'behaviour'").itertuples()
    assert "holds water" in event.reason and event.start.startswith(str(rows.time[100].date()))


def test_a_pipe_that_dries_each_summer_is_no_news_but_overflowing_is(write):
    [level, _] = read_sensors(write(with_cells({(20, 35): "dry", (72, 87): "dry", (118, 120): "overflowing"})))
    assert [event.rule for event in analyse(level).events] == ["overflowing"]


def test_a_bound_is_never_good_or_left_out_and_crosses_limits(path, write):
    project, _ = add(path, write(with_cells({(50, 51): ">50"})))
    edits.set_limits(project, {key(project): [Limit(action_high=40)]})
    own = history(rerun(project))
    assert (own.result.flags[50], own.cleaned[50], own.sensor.observations[50].text) == (Flag.SUSPECT, 50, ">50")
    assert len(items(project, "limit")) == 1


def test_remarks_go_to_the_readings_that_they_speak_of(write):
    text = "Date,W1,W2,W2 clarity,W1 flag,Remarks\n2024-01-01,1,2 (est.),clear,,Rain\n2024-01-02,,2,cloudy,,W1 dry\n"
    first, second = read_sensors(write(text + "2024-01-03,5,2,clear,bad,\n"))
    assert [first.observations[row][:2] for row in range(3)] == [
        ("Rain", "remark"),
        ("W1 dry", "dry"),
        ("bad", "doubted"),
    ]
    assert [second.observations[row].text for row in range(3)] == ["2 (est.); clear; Rain", "cloudy", "clear"]


def test_a_remark_added_to_the_sheet_later_is_kept_once(path, write):
    text = "Date,LEVEL,Remarks\n2024-01-01,1.5,{}\n2024-01-02,1.6,\n"
    project, _ = add(path, write(text.format("")))
    project, _ = add(project, write(text.format("=cap loose")))
    before = path.read_bytes()
    own = history(add(project, write(text.format("=cap loose")))[0]).sensor
    assert (own.values.tolist(), own.observations[0].text, path.read_bytes()) == ([1.5, 1.6], "=cap loose", before)


def test_a_month_that_is_dry_only_by_its_remark(write):
    first, second = read_sensors(write("Date,P1,P2,Remarks\n2024-01-01,1.5,,P2 dry\n"))
    assert (bool(first.observations), second.observations[0].meaning) == (False, "dry")


def test_a_pipe_that_stays_blocked_is_a_fault_and_a_bound_says_so(write):
    [level, _] = read_sensors(write(with_cells({(30, 31): "frozen", (50, 51): ">50", (118, 120): "blocked"})))
    spike, blocked = sorted(analyse(level).events, key=lambda event: event.start)
    assert "only a bound, '>50'" in spike.reason and "could not be read at 2 visits" in blocked.reason
