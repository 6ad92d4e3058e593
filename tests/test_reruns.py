"""A rerun gives what a first run would."""

import numpy as np
import pytest

from damqc_desktop import analyse
from damqc_desktop.engine import edits
from damqc_desktop.engine.history import read_history
from damqc_desktop.model.records import Rezero
from damqc_desktop.numerics import smoothing
from tests.helpers import add, history, rerun, same
from tests.simulated import dam_table, noise, sensor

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


def test_the_pieces_of_a_long_curve_meet():
    hours = np.arange(40_000)
    truth = 5 * np.sin(hours / 1400) + np.sin(2 * np.pi * hours / 24)
    errors = analyse(sensor(truth + noise(len(hours), size=0.2), "h")).denoised - truth
    assert errors.std() < 0.03
    assert np.abs(np.diff(errors))[8191::8192].max() < 0.03


def test_a_record_that_changes_its_schedule_is_smoothed_well_on_both():
    days = np.append(np.arange(9000.0), 9000 + np.arange(20_000) / 24)
    truth = 3 * np.sin(days / 58) + np.sin(2 * np.pi * days)
    curve = smoothing.denoise(days, truth + noise(len(days), size=0.2), np.ones(len(days), bool), 0.0)
    assert (curve - truth)[:8000].std() < 0.06
    assert (curve - truth)[-10_000:].std() < 0.06
