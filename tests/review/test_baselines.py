"""The baseline is a record: set once, and grown only over sound periods."""

import numpy as np
import pytest

from damqc_desktop.model.events import Verdict
from damqc_desktop.project import undo
from damqc_desktop.review.decisions import decide
from tests.helpers import add, damqc, exported, history, items, key, log_of, pdf_text, rerun, with_loads
from tests.simulated import dam_table

DAM = dam_table(1, 4400, 3, "D")
DAY = np.arange(len(DAM))


def until(project):
    return str(project.reloaded().baselines(key(project, "P0"))[-1].until)[:7]


def own(project):
    return [item for item in items(project) if item.sensor == key(project, "P0") and item.may_be_movement]


def imported(project, write, rows, *counts):
    for count in counts:
        project, _ = add(project.reloaded(), write(rows[:count]), run=True)
    return project


def test_it_is_set_once_and_grows_only_over_what_an_earlier_run_has_judged(path, write, out):
    project = with_loads(add(path, write(DAM[:1500]))[0])
    assert until(project) == "2016-12"
    assert until(imported(project, write, DAM, 4000)) == "2016-12"
    assert until(imported(project, write, DAM, 4030)) == "2021-12"
    told = [row.action for row in log_of(project) if "baseline" in row.action]
    assert told[0].startswith("Set the baseline") and told[-1].startswith("Extend the baseline")
    assert "P0 to 2021-12-31" in told[-1]
    exported(project, out)
    assert "extended on 20" in pdf_text(out)


@pytest.mark.parametrize(("verdict", "grows"), [(None, False), (Verdict.UNEXPLAINED, False), (Verdict.EXPLAINED, True)])
def test_it_never_takes_in_open_or_unexplained_movement(path, write, verdict, grows):
    rows = DAM.assign(P0=DAM.P0 + 2 * (DAY >= 1200))
    project = with_loads(add(path, write(rows[:1500]))[0])
    if verdict:
        decide(project, own(project), verdict)
    assert (until(imported(project, write, rows, 4000, 4030)) > "2018-04") == grows


def test_it_grows_past_an_unexplained_movement_that_came_back_and_leaves_it_out(path, write):
    bump = 2.5 * np.sin(np.pi * np.clip((DAY - 1200) / 120, 0, 1)) ** 2
    rows = DAM.assign(P0=DAM.P0 + bump)
    project = with_loads(add(path, write(rows[:1500]))[0])
    decide(project, own(project), Verdict.UNEXPLAINED)
    project = imported(project, write, rows, 4000, 4030)
    assert (until(project), len(project.baselines(key(project, "P0"))[-1].left_out)) == ("2021-12", 1)
    assert (rows.P0[1260] - history(project, "P0").result.expected[1260], own(project)[0].is_unexplained) == (
        pytest.approx(2.5, abs=0.2),
        True,
    )


def test_a_new_normal_starts_a_baseline_that_shows_the_next_movement_and_can_be_undone(path, write, out):
    rows = DAM.assign(P0=DAM.P0 * np.where(DAY >= 1600, 2, 1) + 1.5 * np.clip((DAY - 2900) / 200, 0, 1))
    project = imported(with_loads(add(path, write(rows[:1500]))[0]), write, rows, 2500)
    [change], before = own(project), history(project, "P0").result
    assert damqc("decide", path, change.id, "--as", "unexplained", "--new-normal") == 2
    assert damqc("decide", path, change.id, "--as", "explained", "--new-normal", "--reviewer", "A") == 0
    after = history(project, "P0").result
    np.testing.assert_allclose(after.expected[:1600], before.expected[:1600])
    assert np.abs(rows.P0[1600:2500] - after.expected[1600:]).max() < 0.6
    assert not [item for item in own(project) if item.is_open]
    project = imported(project, write, rows, 3150)
    [new] = [item.event for item in own(project) if item.is_open]
    assert (str(new.start)[:4], new.size) == ("2022", pytest.approx(1.5, abs=0.4))
    exported(project, out)
    assert "accepted as the new normal by A" in pdf_text(out)
    [accepted] = [action for action in project.journal.actions if action.reviewer == "A"]
    undo.undo(project, accepted)
    assert len(rerun(project).baselines(key(project, "P0"))) == 1


def test_it_is_set_again_when_the_import_that_it_came_from_is_undone(path, write):
    project = with_loads(add(path, write(DAM[:300]))[0])
    assert (until(project), "less than a year" in history(project, "P0").result.unchecked) == (
        "None",
        True,
    )
    project, _ = add(project, write(DAM[300:]), run=True)
    undo.undo(project, undo.last_import(project))
    assert until(rerun(project)) == "None"


def test_a_new_normal_after_a_drift_starts_where_it_settled_and_asks_nothing_more(path, write):
    rows = DAM.assign(P0=DAM.P0 + 3 * np.clip((DAY - 1600) / 300, 0, 1))
    project = imported(with_loads(add(path, write(rows[:1500]))[0]), write, rows, 2400)
    assert damqc("decide", path, own(project)[0].id, "--as", "explained", "--new-normal", "--reviewer", "A") == 0
    since = project.reloaded().baselines(key(project, "P0"))[-1].since
    assert abs(history(project, "P0").sensor.times.searchsorted(since) - 1900) < 60
    assert not [item for item in own(project) if item.is_open]
