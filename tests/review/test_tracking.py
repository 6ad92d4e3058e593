"""An event's life over months of imports."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import engine
from damqc_desktop.engine import running
from damqc_desktop.model.events import DEPARTURE_KINDS, Event, Motion, Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.model.records import Rezero
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.review.asking_again import GROWN, NOW_MOVEMENT
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.life import state_reason, steps_of
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, exported, history, items, key, months, pdf_text, rerun, spiky, table, with_loads
from tests.simulated import dam_table, noise

STEP = table(300, LEVEL=noise(300) + 30 * (np.arange(300) >= 150))


def movements(project):
    return [item for item in items(project) if item.event.kind in DEPARTURE_KINDS and item.may_be_movement]


@pytest.mark.parametrize(("seed", "takes_days", "rise_days"), [(0, 1, 1), (1, 60, 90)])
def test_a_doubled_gain_is_one_event_in_every_later_report_and_hides_no_later_rise(
    path, write, out, seed, takes_days, rise_days
):
    rows = dam_table(0, 3290, seed, "D")
    level = rows["Reservoir level"]

    def after(date, days):
        return ((rows.time - pd.Timestamp(date)).dt.days / days).clip(0, 1)

    gain = 0.3 * (1 + after("2019-02-10", takes_days))
    rows["PZ"] = (
        380 + gain * (level - 405) + 1.5 * after("2023-03-01", rise_days) + noise(len(rows), seed, 0.05)
    ).round(3)
    project = with_loads(add(path, write(rows[rows.time < "2019"]))[0])
    band, asked = history(project, "PZ").result.band, 0
    for so_far, end in months(rows, "2019-01"):
        if not (end < "2019-08" or "2023-02" < end < "2023-08") and int(end[5:7]) % 6:  # else by the half year
            continue
        project, _ = add(project, write(so_far), run=True)
        if waiting := [item for item in movements(project) if item.is_open]:
            asked += 1
            decide(project, Review(project).with_their_parts(waiting), Verdict.UNEXPLAINED, "drains?")
            engine.sign_off(project, [""], Period.parse(end[:7], end), "", Job())
        if end in ("2020-12-31", "2022-12-31"):
            events = exported(project, out, "--start", end[:7]).query("sensor == 'PZ' and unexplained")
            assert events.incident.nunique() == 1
            assert "times as far with the loads" in pdf_text(out) and "No movement is open" not in pdf_text(out)
    change, rise = sorted(
        (item for item in movements(project) if item.host == item.id), key=lambda item: item.event.start
    )
    assert change.event.message["factor"] == pytest.approx(2, abs=0.15)
    assert rise.event.size == pytest.approx(1.5, abs=0.3)
    assert abs(rise.event.start - np.datetime64("2023-03-01")) < np.timedelta64(15, "D")
    assert history(project, "PZ").result.band == pytest.approx(band, rel=0.2)
    assert asked <= 8  # in five years


def test_the_icold_dam_by_the_month_loses_no_event_and_no_decision(path, write, out, real_data):
    rows = pd.read_excel(real_data / "dam/icold2022_themeA_arch_dam.xlsx", engine="calamine").rename(
        columns={"Date": "time"}
    )
    rows = rows[rows.time.between("1999", "2011")][["time", "Water_Level", "Tb", "Rainfall", "PZCB2", "PZCB3"]]
    assert (
        damqc(
            "import",
            path,
            write(rows[rows.time < "2007"]),
            "--level",
            "Water_Level",
            "--temperature",
            "Tb",
            "--rain",
            "Rainfall",
        )
        == 0
    )
    project, seen, marked = path, set(), set()
    for so_far, _ in months(rows, "2007-01"):
        project, _ = add(project, write(so_far), run=True)
        now = {item.id: item for item in items(project)}
        assert seen <= now.keys()
        assert all(now[each].is_unexplained for each in marked)
        if waiting := [item for item in movements(project) if item.is_open]:
            decide(project, waiting, Verdict.UNEXPLAINED)
        seen, marked = set(now), marked | {item.id for item in waiting}
    assert len(marked) >= 3
    assert marked <= set(exported(project, out, "--start", "2010-12").id)


def test_an_event_keeps_its_id_when_its_kind_is_revised_and_shows_its_history(path, write, out):
    project, _ = add(path, write(STEP[:151]), run=True)
    [spike] = items(project)
    decide(project, [spike], Verdict.VALID, "checked")
    project, _ = add(project.reloaded(), write(STEP), run=True)
    [shift] = items(project)
    assert (shift.id, shift.event.kind, shift.asks_again) == (spike.id, "shift", NOW_MOVEMENT)
    assert [(step.what, step.kind) for step in steps_of(shift)] == [
        ("First found", "spike"),
        ("Valid: checked", "spike"),
        ("Revised", "shift"),
    ]
    [row] = exported(project, out).itertuples()
    assert (row.id, row.state, row.first_seen, row.decision, row.open) == (
        spike.id,
        "active",
        "2024-05-30T00:00:00",
        "",
        True,
    )
    assert pd.read_csv(out / "event_history.csv").what.tolist()[1] == "Valid: checked"


def test_a_drift_that_grows_asks_again_and_stays_unexplained_until_a_person_closes_it(path, write, out):
    rows = dam_table(1, 2400, 3, "D")
    rows["P0"] += np.maximum(np.arange(2400) - 1900, 0) / 150
    project = with_loads(add(path, write(rows[:2050]))[0])
    decide(project, movements(project), Verdict.UNEXPLAINED)
    for count, why in ((2070, ""), (2400, GROWN)):
        project, _ = add(project.reloaded(), write(rows[:count]), run=True)
        assert [(item.asks_again, item.is_unexplained) for item in movements(project)] == [(why, True)]
    for verdict, stays in ((Verdict.REREAD, True), (Verdict.EXPLAINED, False)):
        decide(project, movements(project), verdict)
        assert movements(project)[0].is_unexplained == stays


def rezero(project):
    edits.set_rezeroes(project, key(project), [Rezero("2024-05-30", -30)])


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (rezero, "re-zero"),
        (lambda project: edits.set_settings(project, "project", {"resolution": 100}), "settings"),
        (lambda project: edits.edit_sensors(project, [key(project)], removed=True), "removed"),
        (lambda project: undo.undo(project, undo.last_import(project)), "readings have changed"),
    ],
)
@pytest.mark.parametrize("marked", [False, True])
def test_an_event_is_withdrawn_with_its_reason_and_comes_back_as_itself(path, write, out, change, why, marked):
    project, _ = add(path, write(STEP[:100].assign(Other=noise(100, 1))))
    project, _ = add(project, write(STEP[100:]), run=True)
    [shift] = items(project, "shift")
    if marked:
        decide(project, [shift], Verdict.UNEXPLAINED)
    change(project.reloaded())
    [gone] = items(project := rerun(project), "shift")
    assert (gone.id, gone.is_withdrawn, gone.is_open, why in state_reason(gone)) == (shift.id, True, False, True)
    assert exported(project, out).query("kind == 'shift'").state.tolist() == ["withdrawn"]
    assert (shift.id in pdf_text(out), "No movement is open or marked" in pdf_text(out)) == (True, not marked)
    undo.undo(project, undo.next_to_undo(project, redo="changed" in why), redo="changed" in why)
    [back] = items(rerun(project), "shift")
    assert (back.id, back.stored.state, back.is_open) == (shift.id, "active", not marked)


def test_movement_that_a_later_run_no_longer_finds_stays_in_the_queue(path, write, monkeypatch):
    project, _ = add(path, write(STEP[:200]), run=True)
    monkeypatch.setattr("damqc_desktop.analysis.movement.against_baseline.BaselinePeriod.movement", lambda *_: [])
    [shift] = items(add(project, write(STEP), run=True)[0])
    assert (shift.stored.state, shift.is_open, state_reason(shift)) == (
        "ended",
        True,
        "the analysis no longer finds it",
    )


def test_a_second_step_is_never_taken_for_a_decided_one(path, write):
    rows = table(300, LEVEL=STEP.LEVEL + 30 * (np.arange(300) >= 160))
    project, _ = add(path, write(rows[:158]), run=True)
    decide(project, items(project), Verdict.EXPLAINED)
    project, _ = add(project.reloaded(), write(rows), run=True)
    assert [
        (str(item.event.start)[:10], item.is_open) for item in sorted(items(project), key=lambda item: item.event.start)
    ] == [("2024-05-30", False), ("2024-06-09", True)]


def test_a_failed_analysis_withdraws_nothing(path, write, monkeypatch):
    project, _ = add(path, write(spiky()[:150]), run=True)
    monkeypatch.setattr(running, "analyse_in_its_instrument", lambda *_: 1 / 0)
    assert engine.run(add(project, write(spiky()))[0], Job()).failures
    assert [item.is_open for item in items(project)] == [True, True]


def test_copies_of_a_project_agree_on_ids_and_their_actions_do_not_clash(path, write):
    project, _ = add(path, write(spiky()[:100]), run=True)
    later = write(spiky().assign(New=spiky(spikes=[9]).LEVEL), "later.csv")
    copies = [add(write(path.read_bytes(), f"{name}.damqc"), later, run=True)[0] for name in "ab"]
    assert copies[0].sensors.keys() == copies[1].sensors.keys()
    assert {item.id for item in items(copies[0])} == {item.id for item in items(copies[1])}
    assert len(items(copies[0])) == 3
    assert copies[0].actions.keys() & copies[1].actions.keys() == project.actions.keys()


@pytest.mark.parametrize(("size", "backfilled", "told"), [(1.0, False, False), (1.0, True, True), (9.0, False, True)])
def test_a_faint_movement_in_readings_long_reviewed_is_not_raised_in_hindsight(
    path, write, monkeypatch, size, backfilled, told
):
    rows = table(900, LEVEL=noise(900))
    project, _ = add(path, write(rows[20 * backfilled : 870]), run=True)
    time = rows.time.to_numpy("M8[us]")[200]
    old = Event("shift", time, time, size, 5.0, message("text", text="A step."), False, motion=Motion(0.5, 0, 0))
    monkeypatch.setattr("damqc_desktop.analysis.movement.against_baseline.BaselinePeriod.movement", lambda *_: [old])
    assert len(items(add(project, write(rows), run=True)[0], "shift")) == told
