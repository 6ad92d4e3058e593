"""Running the analysis on a project."""

import shutil

import numpy as np
import pytest

from damqc_desktop import analyse, engine
from damqc_desktop.engine import running
from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.events import EVENT_KINDS
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.project import edits, freshness, undo
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import decide_readings
from damqc_desktop.review.overview import State, overview
from damqc_desktop.review.queue import Review
from tests.helpers import add, exported, history, items, key, pdf_text, rerun, same, spiky, table, with_loads
from tests.simulated import crack_table, dam_table, noise, plant_faults

MONTH = 720


def worn_dam(seed, days=1500):
    """Hourly, with spikes, holes and a step on each instrument."""
    table, random = dam_table(2, days, seed), np.random.default_rng(seed)
    for name in table.columns[3:]:
        values = table[name].to_numpy(copy=True)
        values[random.integers(len(values), size=8)] += 2
        values[random.integers(len(values)) :] += 1
        for start in random.integers(len(values), size=4):
            values[start : start + random.integers(1, 60)] = np.nan
        table[name] = values.round(3)
    return table


def assert_as_a_first_run(project):
    loads = {role: read_history(project, load).sensor for role, load in project.loads(project.find("P0").id).items()}
    for name in ("P0", "P1"):
        stored = history(project, name)
        until = project.baselines(stored.info.id)[-1].until
        fresh = analyse(stored.sensor, loads=loads, fit_until=str(until))
        same(stored.result.flags, fresh.flags)
        for output in ("denoised", "expected"):
            np.testing.assert_allclose(getattr(stored.result, output), getattr(fresh, output), atol=1e-8)
        told = [
            sorted((each.kind, each.start, each.end, each.reason) for each in result.events)
            for result in (stored.result, fresh)
        ]
        assert told[0] == told[1]


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_changes_ends_where_one_run_would(tmp_path, write, seed):
    table = worn_dam(seed)
    table.loc[len(table) - 300 :, "P0"] += 1.5
    hole = slice(9000 + 2000 * seed, 9100 + 2000 * seed)
    project, _ = add(tmp_path / "dam.damqc", write(table[: -2 * MONTH].drop(table.index[hole])))
    project = with_loads(project)
    changes = [
        lambda project: add(project, write(table[-2 * MONTH : -MONTH])),
        lambda project: add(project, write(table[-MONTH:])),
        lambda project: add(project, write(table[hole].assign(P1=np.nan))),
        lambda project: edits.set_rezeroes(project, project.find("P1").id, [Rezero("2017-03-01", 5.0)]),
        lambda project: edits.set_rezeroes(project, project.find("Reservoir level").id, [Rezero("2018-12-01", 0.5)]),
        lambda project: undo.undo(project, undo.last_import(project)),
    ]
    for index in np.random.default_rng(seed).permutation(len(changes)):
        if index != 5 or len(project.sources) > 1:
            changes[index](project)
            project = rerun(project)
            assert_as_a_first_run(project)


def test_only_what_changed_is_run_and_appending_gives_the_same_result_as_one_run(path, write):
    whole = table(10_000, step="h", LEVEL=noise(10_000) + 9 * (np.arange(10_000) % 1500 == 700), B=noise(10_000, 1))
    project, _ = add(path, write(whole[:9300]), run=True)
    assert engine.run(project, Job()).analysed == 0
    project, _ = add(project, write(whole[["time", "LEVEL"]]))
    assert engine.run(project, Job()).analysed == 1
    stored = history(project)
    fresh = analyse(stored.sensor)
    same(stored.result.flags, fresh.flags)
    np.testing.assert_allclose(stored.result.denoised, fresh.denoised, atol=1e-9)
    assert stored.result.events == fresh.events


def test_the_narrowest_setting_wins(path, write):
    project, _ = add(path, write(table(A=noise(200), B=noise(200, 1))))
    edits.set_settings(project, "project", {"method": "3-sigma"})
    edits.set_settings(project, f"sensor:{key(project, 'B')}", {"method": "wavelet"})
    assert [rerun(project).summary(each)["method"] for each in project.sensors] == ["3-sigma", "wavelet"]


def test_a_cancelled_run_changes_nothing(path, write, monkeypatch):
    project, _ = add(path, write(dam_table(20, 10)))
    monkeypatch.setattr(running, "_SAVE_EVERY_SECONDS", 0)
    job = Job(lambda fraction, text: fraction > 0.5 and job.cancel())
    with pytest.raises(Cancelled):
        engine.run(project, job)
    assert not project.reloaded().analysed


def test_a_method_that_fails_is_reported_and_is_not_a_pass(path, write, monkeypatch):
    project, _ = add(path, write(spiky()))
    monkeypatch.setattr(running, "analyse_in_its_instrument", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in engine.run(project, Job()).failures[0]
    assert (set(history(project).result.flags), project.reloaded().is_current(key(project))) == ({2}, False)


def test_the_demo_has_every_kind_of_event_and_shows_the_urgent_first(demo):
    assert {item.event.kind for item in items(demo)} == set(EVENT_KINDS)
    seen = overview(Review(demo))
    assert [
        seen.states[row].max() >= State.WARNING or each in seen.silent for row, each in enumerate(seen.sensors[:4])
    ] == [True, True, True, False]
    assert Project.open(demo.path).title == "Simulated dam"


def test_a_month_of_300_sensors_queues_every_fault_and_little_else(path, write):
    month = dam_table(300, 30)
    planted = plant_faults(month, 0)
    project, _ = add(path, write(month), run=True)
    queued = items(project)
    assert planted.keys() <= {project.sensors[item.sensor].name for item in queued}
    assert len(queued) <= 40


def test_limits_are_checked_even_if_the_analysis_fails(tmp_path, write, monkeypatch):
    project, _ = add(tmp_path / "dam.damqc", write(table(LEVEL=np.arange(200.0))))
    edits.set_limits(project, {key(project): [Limit(action_high=150)]})
    monkeypatch.setattr(running, "analyse_in_its_instrument", lambda *_: 1 / 0)
    assert running.run(project.reloaded(), Job()).failures
    assert [event.kind for event in project.reloaded().events(key(project))] == ["limit"]


def test_a_result_is_out_of_date_when_the_code_changes_whatever_its_version(path, write, monkeypatch, tmp_path):
    project, _ = add(path, write(spiky()), run=True)
    edited = shutil.copytree(freshness.PACKAGE, tmp_path / "edited", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(freshness, "PACKAGE", edited)
    monkeypatch.setattr(freshness, "code_digest", freshness.code_digest.__wrapped__)
    assert engine.run(project, Job()).analysed == 0
    with (edited / "analysis/screening.py").open("a") as file:
        file.write("_SAME_EVENT = 50\n")
    assert engine.run(project, Job()).analysed == 1


def test_a_rejected_load_reading_is_out_of_every_sensors_expected_values(path, write):
    rows = dam_table(1, 1500, 3, "D")
    rows.loc[1300:1339, "Reservoir level"] += 3 * np.hanning(40)
    project = with_loads(add(path, write(rows))[0])
    assert np.nanmax(np.abs(history(project, "P0").result.expected - rows.P0)) > 0.5
    decide_readings(Review(project), history(project, "Reservoir level"), np.arange(1300, 1340), reject=True)
    assert np.isnan(history(rerun(project), "P0").result.expected[1305:1335]).all()


def test_a_rejected_thermometer_reading_does_not_move_its_crack(path, write):
    rows = crack_table(1, 60)
    rows.loc[200:210, "temperature"] += 30
    project, _ = add(path, write(rows), run=True)
    decide_readings(Review(project), history(project, "temperature"), np.arange(200, 211), reject=True)
    assert engine.run(project, Job()).cracks == 1
    project = project.reloaded()
    warmth = running.project_loads(project, project.loads(key(project, "C0"))).sensors["temperature"]
    assert np.isnan(warmth.values[200:211]).all() and not project.events(key(project, "C0"))


def test_a_run_that_another_program_overtakes_starts_again_and_keeps_its_events(path, write, monkeypatch):
    project, _ = add(path, write(spiky()))
    finish = running._Run.finish

    def overtaken(self):
        monkeypatch.setattr(running._Run, "finish", finish)
        other, _ = add(Project.open(path), write(spiky(300, (50, 120, 250))))
        assert running._attempt(other, Job(), None, ()).analysed == 1
        return finish(self)

    monkeypatch.setattr(running._Run, "finish", overtaken)
    engine.run(project, Job())
    assert (len(items(project)), len(history(project).sensor), set(history(project).result.flags)) == (3, 300, {1, 4})


def test_cracks_that_cannot_be_rated_cost_no_other_result_and_get_no_all_clear(path, write, out, monkeypatch):
    project, _ = add(path, write(crack_table(1, 60)))
    monkeypatch.setattr(running, "rate_project", lambda *_: 1 / 0)
    assert "could not be given their statuses" in engine.run(project, Job()).failures[0]
    exported(project, out)
    assert (history(project, "C0").result.method, "out of date for C0" in pdf_text(out)) == ("auto", True)
