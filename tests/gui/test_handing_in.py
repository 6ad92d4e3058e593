"""Writing the assessment, previewing the report and merging a colleague's copy, by real clicks and keys."""

import shutil

import pandas as pd

from damqc_desktop.model.events import Verdict
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.queue import Review
from tests.helpers import items, pdf_text, spiky


def test_what_is_written_in_the_window_is_previewed_and_exported(user, write, out):
    user.load(write(spiky()))
    user.press("Ctrl+Shift+A")
    user.type("The level is steady.", user.dialog.text)
    user.type("Clean the gauge.", user.dialog.recommendations)
    user.click(user.dialog.ok)
    user.press("Ctrl+E")
    user.type(str(out), user.dialog.folder)
    user.click(user.dialog.preview)
    pages = user.dialog.pages
    shown = " ".join(page.get_textpage().get_text_range() for page in pages.document)
    assert "The level is steady." in shown and not pages.picture(0).isNull() and not out.exists()
    user.click(user.dialog.ok)
    assert user.dialog is None and "Clean the gauge." in pdf_text(out)
    assert set(pd.read_csv(out / "events.csv").id) == {item.id for item in user.window.queue.events}


def test_a_dropped_copy_is_merged_and_its_disagreement_stays_open(user, write, tmp_path):
    user.load(write(spiky()))
    other = Project.open(shutil.copy(user.project.path, tmp_path / "other.damqc"), "Colleague")
    decide(other, items(other), Verdict.BAD, "Loose cable")
    user.window.session.change(lambda project: decide(project, items(project), Verdict.VALID, "Seen on site"))
    user.drop(other.path)
    assert "disagree on 1 matter" in user.dialog.summary.text() and not Review(user.project).items()[0].is_open
    user.click(user.dialog.ok)
    assert Review(user.project).items()[0].is_open
    user.click(user.dialog.take[["Loose cable" in way.text() for way in user.dialog.ways].index(True)])
    assert [item.verdict for item in Review(user.project).items() if not item.is_open] == [Verdict.BAD] * 2
