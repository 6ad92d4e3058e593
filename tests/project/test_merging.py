import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from damqc_desktop.model.events import REJECTED, Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.project.registering import enter_register
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review import merges
from damqc_desktop.review.decisions import decide, decide_readings, sign_off
from damqc_desktop.review.queue import Review
from tests.helpers import KILLER, add, damqc, exported, history, items, key, pdf_text, rerun, table
from tests.simulated import noise

ROWS = table(
    300,
    **{name: noise(300, seed).round(2) + 30 * (np.arange(300) >= 170 + 60 * seed) for seed, name in enumerate("AB")},
)
ROWS.loc[[50, 120, 215, 280], "A"] += 40


def copy(project, name):
    return Project.open(Path(shutil.copy(project.path, project.path.with_name(f"{name}.damqc"))), name)


def merged(project, other):
    merges.merge(project.reloaded(), other.path, Job())
    return project.reloaded()


def outputs(project, folder):
    assert damqc("export", project.path, "--out", folder, "--no-pdf") == 0
    return {file.name: file.read_text("utf-8") for file in folder.iterdir()}


@pytest.fixture
def pair(path, write):
    project = add(path, write(ROWS[:200]), run=True)[0]
    return copy(project, "Ann"), copy(project, "Bo")


def work(project, chance, write):
    """One thing that a person might do."""
    project, name = project.reloaded(), chance.choice("AB")
    sensor, roll = key(project, name), chance.randrange(10)
    if roll < 2:
        add(project, write(ROWS[: chance.choice([240, 300])]), run=chance.random() < 0.8)
    elif roll < 5:
        decide(project, [chance.choice(items(project))], chance.choice(list(Verdict)), project.reviewer)
    elif roll == 5:
        edits.set_limits(
            project, {sensor: [Limit(chance.choice(["", "2024-03-01"]), action_high=chance.choice([20, 25]))]}
        )
        rerun(project)
    elif roll == 6:
        decide_readings(
            Review(project), history(project, name), np.arange(10, chance.choice([11, 15])), chance.random() < 0.5
        )
    elif roll == 7:
        edits.edit_sensors(project, [sensor], notes=project.reviewer)
    elif roll == 8:
        sign_off(project, [""], Period.parse("2024-02", "2024-06"))
    elif action := undo.next_to_undo(project):
        undo.insist(project, action, False)


@pytest.mark.parametrize("seed", range(8))
def test_either_order_gives_the_same_project_and_twice_changes_nothing(pair, write, tmp_path, seed):
    chance, (ann, bo) = random.Random(seed), pair
    for turn in range(2):
        for _ in range(7):
            work(chance.choice([ann, bo]), chance, write)
        ann_then, bo_then = copy(ann, f"a{turn}"), copy(bo, f"b{turn}")
        theirs, known = bo_then.path.read_bytes(), {item.id for each in (ann, bo) for item in items(each)}
        ann, bo = merged(ann, bo_then), merged(bo, ann_then)
        assert outputs(ann, tmp_path / f"ann{turn}") == outputs(bo, tmp_path / f"bo{turn}")
        assert [each.told for each in merges.matters(ann)] == [each.told for each in merges.matters(bo)]
        assert ann.actions.keys() == ann_then.actions.keys() | bo_then.actions.keys()
        assert {item.id for item in items(ann)} == known
        before = ann.path.read_bytes()
        merged(merged(ann, bo_then), bo)
        assert (ann.path.read_bytes(), bo_then.path.read_bytes()) == (before, theirs)
    assert [(each.id, each.is_open) for each in items(rerun(ann))] == [
        (each.id, each.is_open) for each in items(rerun(bo))
    ]


def test_work_comes_across_with_its_author_and_needs_no_new_analysis(pair, write, capsys):
    ann, bo = pair
    decide(ann, items(ann, "spike")[:1], Verdict.VALID)
    add(ann, write(ROWS, "ann.csv"), run=True)
    edits.add_note(
        bo := add(bo, write(ROWS, "bo.csv"), run=True)[0], key(bo, "A"), Period.parse("2024", "2024"), "Cleaned"
    )
    before = ann.path.read_bytes()
    assert damqc("merge", ann.path, bo.path, "--dry-run") == 0
    assert "It brings 1 note, by Bo." in capsys.readouterr().out and ann.path.read_bytes() == before
    ann = merged(ann, bo)
    assert [(each.reviewer, each.comment) for _, each in edits.notes_on(ann, key(ann, "A"))] == [("Bo", "Cleaned")]
    assert (ann.find("A").count, all(map(ann.is_current, ann.sensors))) == (300, True)


@pytest.mark.parametrize("order", [(Verdict.BAD, Verdict.UNEXPLAINED), (Verdict.UNEXPLAINED, Verdict.BAD)])
def test_a_disputed_movement_stays_open_with_its_readings_until_it_is_settled(pair, out, order):
    for project, verdict in zip(pair, order, strict=True):
        decide(project, items(project, "shift"), verdict)
        rerun(project)
    ann = rerun(merged(*pair))
    [shift], [matter] = items(ann, "shift"), merges.matters(ann)
    assert (shift.is_open, shift.stored.found, shift.verdict, history(ann, "A").rejected.any()) == (
        True,
        True,
        "",
        False,
    )
    exported(ann, out)
    assert "two copies of the project disagree" in pdf_text(out) and "DRAFT" in pdf_text(out)
    way = ("first", "second")["bad" in matter.ways[1]]
    assert damqc("settle", ann.path, 1, "--take", way, "--reviewer", "Cy") == 0
    bo = merged(pair[1], ann)
    assert (merges.matters(bo), items(bo, "shift")[0].verdict, history(bo, "A").decisions[170]) == (
        [],
        "bad reading",
        REJECTED,
    )


def test_edits_to_different_parts_go_together_and_those_to_one_part_disagree(pair):
    ann, bo = pair
    enter_register(ann, [{"sensor": "A", "type": "pendulum", "chainage": 1.0}])
    bo, sensor = merged(bo, ann), key(ann, "A")
    for project, since, facts, level in (
        (ann.reloaded(), "2024-02-01", {"chainage": 5.0}, 8),
        (bo, "2024-03-01", {"offset": 2.0}, 9),
    ):
        edits.set_rezeroes(project, sensor, [Rezero(since, 1.0)])
        edits.set_limits(project, {sensor: [Limit(action_high=level)]})
        enter_register(project, [{"sensor": "A", **facts}])
    ann = merged(ann, bo)
    assert (ann.entry_of(sensor).instrument.facts, len(ann.rezeroes(sensor))) == ({"chainage": 5, "offset": 2}, 2)
    [matter] = merges.matters(ann)
    assert matter.about == "The limits of A" and {way[:18] for way in matter.ways} == {
        "action high: 8 (An",
        "action high: 9 (Bo",
    }
    merges.settle(ann, matter, next(side for side in matter.disagreement.sides if side.action.reviewer == "Ann"))
    ann = ann.reloaded()
    assert (merges.matters(ann), ann.limits(sensor)) == ([], [Limit(action_high=8)])


def test_an_undone_import_that_the_other_copy_relies_on_is_a_disagreement(pair, write):
    ann = add(pair[0], write(ROWS[:240]))[0]
    bo = add(merged(pair[1], ann), write(ROWS))[0]
    undo.undo(ann, undo.last_import(ann))
    [matter] = merges.matters(ann := merged(ann, bo))
    merges.settle(ann, matter, matter.disagreement.sides[1])
    assert (merges.matters(ann.reloaded()), len(history(ann, "A").sensor)) == ([], 300)


def test_a_checker_confirms_or_queries_and_the_decision_stands(pair, out, capsys):
    ann, bo = pair
    decide(ann, [shift := items(ann, "shift")[0]], Verdict.EXPLAINED)
    merged(bo, ann)
    assert damqc("decide", ann.path, shift.id, "--as", "confirmed", "--reviewer", "Ann") == 2
    for word, is_open in (("queried", True), ("confirmed", False)):
        assert damqc("decide", bo.path, shift.id, "--as", word, "--reviewer", "Bo", "--comment", "Drains?") == 0
        row = exported(merged(ann, bo), out).set_index("id").loc[shift.id]
        assert row[["decision", "reviewer", "check", "checked_by", "open"]].tolist() == [
            "real and explained",
            "Ann",
            word,
            "Bo",
            is_open,
        ]


def test_an_unrelated_or_damaged_project_is_refused(pair, write, tmp_path, capsys):
    ann, bo = pair
    add(bo, write(ROWS))
    cut = write(bo.path.read_bytes()[:30_000], "cut.damqc")
    raw = ROWS.B.to_numpy()[200:].tobytes()
    bo.path.write_bytes(bo.path.read_bytes().replace(raw[:64], bytes(64)))
    other, before = add(tmp_path / "other.damqc", write(ROWS))[0], ann.path.read_bytes()
    for file, cause in ((other.path, "not a copy"), (cut, "damaged"), (bo.path, "damaged"), (ann.path, "itself")):
        assert damqc("merge", ann.path, file) == 2
        assert file.name in (said := capsys.readouterr().err) and cause in said
    assert ann.path.read_bytes() == before


def test_two_copies_of_a_format_1_project_merge(write, tmp_path):
    old = (Path(__file__).parents[1] / "data/format-1.damqc").read_bytes()
    ann, bo, untouched = (write(old, f"{name}.damqc") for name in ("ann", "bo", "untouched"))
    ann, bo = Project.open(ann, "Ann"), Project.open(bo, "Bo")
    decide(bo, [item := items(bo)[0]], Verdict.REREAD)
    assert damqc("merge", ann.path, untouched) == 0 and untouched.read_bytes() == old
    ann = merged(ann, bo)
    assert [each.id for each in items(ann)] == [each.id for each in items(bo)]
    assert (Review(ann).find([item.id])[0].decision.reviewer, merges.matters(ann)) == ("Bo", [])


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_leaves_the_whole_merge_or_none(pair, write, tmp_path):
    ann, bo = pair
    decide(bo := add(bo, write(ROWS), run=True)[0], items(bo)[:1], Verdict.VALID)
    (folder := tmp_path / "killed").mkdir()
    subprocess.run([sys.executable, "-c", KILLER, folder, "merge", ann.path, bo.path], check=True, capture_output=True)
    states = {
        (len(each.actions), len(history(each, "A").sensor), len(items(each)))
        for each in map(Project.open, folder.glob("*.damqc"))
    }
    assert states == {
        (len(each.actions), len(history(each, "A").sensor), len(items(each))) for each in (ann, bo.reloaded())
    }


def test_a_decision_made_without_seeing_a_query_does_not_answer_it(pair):
    ann, bo = pair
    decide(ann, first := items(ann)[:1], Verdict.BAD, "Cable")
    bo = merged(bo, ann)
    assert damqc("decide", bo.path, first[0].id, "--as", "queried", "--comment", "Which?", "--reviewer", "Bo") == 0
    decide(ann := ann.reloaded(), Review(ann).find([first[0].id]), Verdict.BAD, "Loose cable")
    [item] = Review(ann := merged(ann, bo)).find([first[0].id])
    assert item.is_open
    decide(ann, [item], Verdict.BAD, "The logger's cable")
    assert not Review(ann.reloaded()).find([item.id])[0].is_open


@pytest.mark.parametrize("verdict", [None, Verdict.UNEXPLAINED, Verdict.BAD])
def test_one_crossing_that_two_copies_found_under_two_ids_stays_one(pair, write, verdict):
    edits.set_limits(pair[0], {key(pair[0], "B"): [Limit(action_high=20)]})
    ann, bo = (
        add(own, write(ROWS[:end]), run=True)[0] for own, end in ((pair[0].reloaded(), 240), (merged(*pair[::-1]), 300))
    )

    def crossings(project):
        return [each for each in Review(project).items() if each.event.kind == "limit" and each.is_unsettled]

    assert crossings(ann)[0].id != crossings(bo)[0].id
    decide(ann, crossings(ann), Verdict.UNEXPLAINED, "Ann's")
    if verdict:
        decide(bo, crossings(bo), verdict, "Bo's")
    summary = merges.merge(ann.reloaded(), bo.path, Job())
    [item] = crossings(rerun(ann))
    assert summary.lines[0].startswith("It brings 120 readings") and len(summary.disagreements) == (
        verdict == Verdict.BAD
    )
    assert {each.comment for each in item.decisions} == {"Ann's", *["Bo's"] * bool(verdict)} and not item.is_withdrawn
