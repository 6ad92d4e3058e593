"""Taking actions back."""

import numpy as np
import pytest

from damqc_desktop import DamQCError, engine
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import decide, decide_readings
from damqc_desktop.review.queue import Review
from tests.helpers import add, history, items, key, rerun, spiky, table


def test_an_import_can_be_undone_and_new_readings_are_not_passed_unseen(path, write):
    project, _ = add(path, write(spiky()), run=True)
    project, _ = add(project, write(table(30, "2023-01-01"), "earlier.csv"))
    flags = history(project).result.flags
    assert (set(flags[:30]), flags[80], project.is_current(key(project))) == ({2}, 4, False)
    undo.undo(project, undo.last_import(project))
    assert (len(history(project).sensor), project.reloaded().is_current(key(project))) == (200, True)


def test_a_missing_value_code_stays_missing_through_an_edit_and_an_undo(path, write):
    project, _ = add(path, write(table(3, LEVEL=[10, -9999, 12])), run=True)
    decide_readings(Review(project), history(project), np.arange(3), reject=True)
    undo.undo(project := project.reloaded(), undo.next_to_undo(project))
    assert np.nanmean(history(project).cleaned) == 11


def test_undo_passes_over_the_watchers_imports(path, write):
    rows = spiky()
    file = write(rows[:150], "in/logger.csv")
    project, _ = add(path, file, run=True)
    decide(project, items(project)[:1], Verdict.BAD)
    write(rows, "in/logger.csv")
    assert engine.Watcher(file.parent).poll(project, Job()).imported
    undo.undo(project := project.reloaded(), undo.next_to_undo(project))
    assert (len(history(project).sensor), history(project).decisions.any()) == (200, False)
    with pytest.raises(DamQCError, match="later one"):  # the watcher's file rests on the first import
        undo.undo(project := project.reloaded(), undo.next_to_undo(project))


@pytest.mark.parametrize("name", ["Tester", "Another"])
def test_undo_does_not_reach_into_another_session(path, write, name):
    project, _ = add(path, write(spiky()), run=True)
    engine.sign_off(project, [""], Period.parse("2024", "2024"), "", Job())
    assert undo.next_to_undo(Project.open(path, name)) is None


def test_what_one_dialog_changed_is_undone_together(path, write):
    project, _ = add(path, write(spiky()))
    with project.one_action() as together:
        edits.set_loads(together, {"level": key(project)})
        edits.set_settings(together, "site:", {"fit_until": "2024-03"})
    undo.undo(project := project.reloaded(), undo.next_to_undo(project))
    assert (project.reloaded().find("LEVEL").role, project.reloaded().settings(["site:"])) == ("", {})


def test_a_redone_import_repeats_no_reading(path, write):
    project, _ = add(path, write(table(30)))
    undo.undo(project, first := undo.last_import(project))
    project, _ = add(project.reloaded(), write(table(40)))
    undo.undo(project, first, redo=True)
    assert len(history(rerun(project)).sensor) == 40
