"""Sign-off keeps what was signed, and any later difference is an amendment."""

import numpy as np
import pandas as pd
import pytest

from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.review.decisions import decide_readings
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, exported, history, items, key, pdf_text, rerun, spiky, table
from tests.simulated import crack_table, noise

ROWS = spiky(spikes=(50, 89, 150)).assign(Other=noise(200, 1).round(2))


def sign(project, *options):
    assert damqc("sign", project.path, "--start", "2024-01", "--end", "2024-03", "--reviewer", "A", *options) == 0
    return project.reloaded()


def changes(project, out, *options):
    exported(rerun(project), out, *options)
    return pd.read_csv(out / "amendments.csv").change.tolist()


@pytest.fixture
def signed(path, write):
    return sign(add(path, write(ROWS.drop(20)))[0])


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (
            lambda p, _: damqc("run", p.path, "--method", "wavelet"),
            "method setting was changed from the default to wavelet",
        ),
        (
            lambda p, _: damqc("run", p.path, "--sensitivity", "0.25"),
            "sensitivity setting was changed from the default to 0.25",
        ),
        (lambda p, _: edits.edit_sensors(p, [key(p, "Other")], removed=True), "The sensor was removed"),
        (lambda p, _: edits.edit_sensors(p, [key(p)], unit="m"), "unit was changed from '' to 'm'"),
        (
            lambda p, _: edits.set_limits(p, {key(p): [Limit(action_high=9)]}),
            "limits changed from none to action high 9",
        ),
        (
            lambda p, _: edits.set_rezeroes(p, key(p), [Rezero("2024-02-01", 1)]),
            "corrected values in the period have changed",
        ),
        (
            lambda p, _: edits.add_note(p, key(p), Period.parse("2024-02", "2024-02"), "Cleaned"),
            "A note was added: Cleaned",
        ),
        (lambda p, write: add(p, write(ROWS)), "1 reading added at 2024-01-21 00:00"),
        (lambda p, write: add(p, write(table(9, Late=noise(9)), "late.csv")), "sensor was added, with 9 readings"),
        (
            lambda p, _: decide_readings(Review(p), history(p), np.arange(3), True),
            "3 readings from 2024-01-01 00:00 to 2024-01-03 00:00 went from undecided to rejected",
        ),
    ],
)
def test_each_kind_of_change_is_told_and_is_gone_once_undone(signed, write, out, change, told):
    assert changes(signed, out) == []
    change(signed, write)
    assert any(told in text for text in changes(signed, out))
    assert told in pdf_text(out)
    assert pd.read_csv(out / "audit.csv").query("amendment == 'amendment'").action.str.contains(told, regex=False).any()
    undo.undo(project := signed.reloaded(), project.journal.actions[-1])
    assert changes(project, out) == []


def test_a_month_that_turns_a_signed_reading_from_suspect_to_failed(path, write, out):
    project = sign(add(path, write(ROWS[:91]))[0])
    project, _ = add(project, write(ROWS))
    assert changes(project, out) == ["1 reading at 2024-03-30 00:00 went from suspect to failed."]


def test_later_months_and_later_limits_are_no_amendment(path, write, out):
    project = sign(add(path, write(ROWS[:120]))[0])
    edits.set_limits(project, {key(project): [Limit("2024-05-01", action_high=9)]})
    assert changes(add(project.reloaded(), write(ROWS))[0], out) == []


def test_of_two_events_decided_together_only_the_signed_one_is_amended(signed, out):
    first, _, last = sorted(items(signed, "spike"), key=lambda item: item.event.start)
    assert damqc("decide", signed.path, first.id, last.id, "--as", "valid", "--reviewer", "B") == 0
    events = exported(signed, out).set_index("id")
    assert events.amendment[[first.id, last.id]].tolist() == ["true", "false"]
    assert pdf_text(out).count(", amendment)") == 1
    assert set(pd.read_csv(out / "amendments.csv").changed_by) == {"B"}


def test_a_sign_off_is_for_its_own_site(path, write, out):
    project = sign(
        add(path, write(crack_table(9, 120, step="12h").assign(time=lambda rows: rows.time + pd.Timedelta(days=365))))[
            0
        ],
        "--site",
        "site 1",
    )
    for name, count in (("C0", 0), ("C8", 1)):
        edits.edit_sensors(project.reloaded(), [key(project, name)], name=f"{name} left")
        assert len(changes(project, out)) == count
    assert damqc("sign", path, "--start", "2024", "--end", "2024", "--site", "Site 7") == 2


def test_closing_what_a_signed_report_carried_from_earlier_is_an_amendment(path, write, out):
    project, _ = add(path, write(table(300, "2023-07-01", LEVEL=noise(300) + 30 * (np.arange(300) >= 50))), run=True)
    [shift] = items(project)
    assert damqc("decide", path, shift.id, "--as", "unexplained") == 0
    assert changes(sign(project), out) == []
    assert damqc("decide", path, shift.id, "--as", "valid") == 0
    assert changes(project, out) == [
        f"The shift event {shift.id} of 2023-08-20 00:00 was real and unexplained, and is now valid."
    ]


def test_signing_counts_what_is_carried_over_and_the_cover_tells_of_amendments(path, write, out, capsys):
    project, _ = add(path, write(table(LEVEL=noise(200) + 30 * (np.arange(200) >= 50))), run=True)
    assert damqc("sign", path, "--start", "2024-06", "--end", "2024-06", "--reviewer", "A") == 0
    assert "1 open event (1 carried over from before it)" in capsys.readouterr().out
    edits.edit_sensors(project.reloaded(), [key(project)], unit="m")
    exported(rerun(project), out, "--start", "2024-06", "--end", "2024-06")
    assert all(part in pdf_text(out) for part in ("DRAFT: 1 event open", "with 1 amendment since"))
