"""Running the analysis on a project."""

import numpy as np
import pytest

from damqc_desktop import analyse, engine
from damqc_desktop.engine import running
from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.events import EVENT_KINDS
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.project import edits
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.overview import State, overview
from damqc_desktop.review.queue import Review
from tests.helpers import add, history, items, rerun, same, spiky, table
from tests.simulated import dam_table, noise, plant_faults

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


def with_loads(project):
    edits.set_loads(project, edits.suggested_loads(project, ""))
    return rerun(project)


def assert_as_a_first_run(project):
    loads = {role: read_history(project, key).sensor for role, key in project.loads(project.find("P0").id).items()}
    for name in ("P0", "P1"):
        stored = history(project, name)
        fresh = analyse(stored.sensor, loads=loads)
        same(stored.result.flags, fresh.flags)
        for output in ("denoised", "expected"):
            np.testing.assert_allclose(getattr(stored.result, output), getattr(fresh, output), atol=1e-8)
        told = [
            [(each.kind, each.start, each.end, each.reason) for each in result.events]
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
        lambda project: edits.undo(project, edits.last_import(project)),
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
    edits.set_settings(project, "sensor:2", {"method": "wavelet"})
    assert [rerun(project).summary(key)["method"] for key in (1, 2)] == ["3-sigma", "wavelet"]


def test_a_cancelled_run_changes_nothing(path, write, monkeypatch):
    project, _ = add(path, write(dam_table(20, 10)))
    monkeypatch.setattr(running, "_SAVE_EVERY_SECONDS", 0)
    job = Job(lambda fraction, text: fraction > 0.5 and job.cancel())
    with pytest.raises(Cancelled):
        engine.run(project, job)
    assert not project.reloaded().analysed


def test_a_method_that_fails_is_reported_and_is_not_a_pass(path, write, monkeypatch):
    project, _ = add(path, write(spiky()))
    monkeypatch.setattr(running, "analyse_with", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in engine.run(project, Job()).failures[0]
    assert (set(history(project).result.flags), project.reloaded().is_current(1)) == ({2}, False)


def test_the_demo_has_every_kind_of_event_and_shows_the_urgent_first(demo):
    assert {item.event.kind for item in items(demo)} == set(EVENT_KINDS)
    seen = overview(Review(demo))
    assert [
        seen.states[row].max() == State.LIMIT or key in seen.silent for row, key in enumerate(seen.sensors[:4])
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
    edits.set_limits(project, {1: [Limit(action_high=150)]})
    monkeypatch.setattr(running, "analyse_with", lambda *_: 1 / 0)
    assert running.run(project.reloaded(), Job()).failures
    assert [event.kind for event in project.reloaded().events(1)] == ["limit"]
