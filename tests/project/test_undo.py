"""Taking actions back."""

import numpy as np

from damqc_desktop.project import edits
from damqc_desktop.review.decisions import decide_readings
from damqc_desktop.review.queue import Review
from tests.helpers import add, history, spiky, table


def test_an_import_can_be_undone_and_new_readings_are_not_passed_unseen(path, write):
    project, _ = add(path, write(spiky()), run=True)
    project, _ = add(project, write(table(30, "2023-01-01"), "earlier.csv"))
    flags = history(project).result.flags
    assert (set(flags[:30]), flags[80], project.is_current(1)) == ({2}, 4, False)
    edits.undo(project, edits.last_import(project))
    assert (len(history(project).sensor), project.reloaded().is_current(1)) == (200, True)


def test_a_missing_value_code_stays_missing_through_an_edit_and_an_undo(path, write):
    project, _ = add(path, write(table(3, LEVEL=[10, -9999, 12])), run=True)
    decide_readings(Review(project), history(project), np.arange(3), reject=True)
    edits.undo(project := project.reloaded(), edits.next_to_undo(project))
    assert np.nanmean(history(project).cleaned) == 11
