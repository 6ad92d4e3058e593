"""Cracks month after month: decisions, visits, repairs and the portfolio."""

import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.cracks import crack_ratings, portfolio
from damqc_desktop.review.queue import Review
from tests.helpers import add, damqc, exported, history, items, key, pdf_text
from tests.simulated import crack_site, crack_table


def rating(path, name="A"):
    project = Project.open(path)
    return crack_ratings(Review(project))[key(project, name)]


def movements(path, name="A"):
    project = Project.open(path)
    own = (each for each in items(project) if each.sensor == key(project, name))
    return [each for each in own if each.may_be_movement and not each.is_withdrawn]


def until(rows, day):
    return rows[rows.time < pd.Timestamp("2023-01-01") + pd.Timedelta(days=day)]


@pytest.mark.parametrize("correct", [[], ["--correct"]])
def test_a_rezero_is_one_event_whose_decision_changes_grid_advice_and_watch(path, write, correct):
    rows = crack_site(150, A=lambda day: -0.3 * (day >= 70) + 0.25 * (day >= 140))
    rows = rows.assign(width=(rows.width - rows.width[:8].mean() + 0.33) * 1000).rename(columns={"width": "width (µm)"})
    for day in (70.1, 70.2, 100):  # its first reading alone, its second, and a month more
        add(path, write(until(rows, day)), run=True)
    [jump] = [each for each in items(Project.open(path)) if each.sensor == key(Project.open(path), "A")]
    before = rating(path)
    assert (jump.event.kind, before.state, before.limit, before.statuses[2]) == ("crack", "jumped", "not checked", "Ao")
    assert damqc("decide", path, jump.id, "--as", "instrument", "--reviewer", "R", *correct) == 0
    after = rating(path)
    assert (after.growing, after.limit, after.trend, after.advised.urgency.label) == (
        False,
        "within",
        "Normal Sustained",
        "routine",
    )
    assert after.width - before.answer.width == pytest.approx(0.3, abs=0.02)
    # The gauge reads under 0.4 mm after the next jump, and the crack is wider.
    news = engine.Watcher(write(rows, "in/logger.csv").parent).poll(Project.open(path), Job())
    assert sorted("over the allowable" in alarm for alarm in news.alarms) == [False, True]
    assert len({each.incident for each in movements(path) if each.is_open}) == 1


def test_growth_is_one_event_with_the_grids_rate_until_it_speeds_up(path, write):
    rows = crack_site(180, A=lambda day: 0.002 * day + 3e-4 * (day - 145).clip(0) ** 2)
    add(path, write(until(rows, 90)))
    assert damqc("run", path, "--allowable-width", "5") == 0
    [first] = movements(path)
    assert (first.event.size, first.event.reason.startswith(rating(path).reason[:60])) == (rating(path).growth, True)
    urgency = rating(path).advised.urgency
    assert damqc("decide", path, first.id, "--as", "explained", "--comment", "tunnelling", "--reviewer", "R") == 0
    add(path, write(until(rows, 120)), run=True)
    assert not any(each.is_open for each in movements(path))
    assert (rating(path).advised.urgency - urgency, "tunnelling" in rating(path).advice) == (1, True)
    add(path, write(rows), run=True)
    assert [each.event.kind for each in movements(path) if each.is_open] == ["acceleration"]
    assert (rating(path).state, rating(path).advised.urgency.label) == ("accelerating", "this week")


def test_a_limit_is_not_checked_until_the_width_is_known(path, write, out):
    rows = crack_site(A=lambda day: 0.35 + 0 * day).rename(columns={"width": "Crack (mm)"})
    project, _ = add(path, write(rows), run=True)
    exported(project, out)
    assert "Not checked against the allowable width: A" in pdf_text(out) and "No limit was crossed" not in pdf_text(out)
    assert damqc("visit", path, "--date", "2023-04-20", "--measured", "A=0.3") == 0
    assert (rating(path).limit, rating(path).width) == ("within", pytest.approx(0.3, abs=0.06))
    assert damqc("visit", path, "--date", "2023-04-20", "--remove") == damqc("run", path, "--gauge-reads", "width") == 0
    assert (rating(path).limit, [each.event.kind for each in movements(path)]) == ("over", ["limit"])


def test_a_repair_starts_a_new_baseline_and_a_new_gauge_carries_on(path, write, tmp_path, out):
    rows = crack_site(
        200, A=lambda day: 0.004 * day.clip(0, 100) - 0.2 * (day > 100.5), B=lambda day: 4 * (day > 100.6)
    )
    add(path, write(rows), run=True)
    assert rating(path, "B").limit == "over"
    Image.new("RGB", (4000, 3000), "grey").save(photo := tmp_path / "crack.png")
    visit = "visit", path, "--date", "2023-04-11", "--inspector", "R", "--notes", "=Injected <b>epoxy</b>"
    assert damqc(*visit, "--repaired", "A", "--replaced", "B", "--photo", write("no picture", "x.jpg")) == 2
    assert not Project.open(path).visits
    assert damqc(*visit, "--repaired", "A", "--replaced", "B", "--photo", photo) == 0
    repaired, carried = rating(path), rating(path, "B")
    assert (repaired.growing, repaired.limit, carried.limit, carried.last_three) == (
        False,
        "within",
        "within",
        ["X"] * 3,
    )
    assert abs(repaired.width) < 0.1 and not movements(path, "B")
    assert str(Project.open(path).baselines(key(Project.open(path), "A"))[-1].since)[:10] == "2023-04-12"
    assert len(history(Project.open(path), "A").visits) == 1
    exported(Project.open(path), out)
    assert pd.read_csv(out / "visits.csv").work.tolist() == ["A: repaired; B: gauge replaced"]
    assert "=Injected <b>epoxy</b>" in pdf_text(out) and "Repair" in pdf_text(out)
    assert [image.image.size for page in PdfReader(out / "report.pdf").pages for image in page.images] == [(1600, 1200)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--date", "2023-04"], "is not a day"), (["--date", "2999-01-01"], "has not come yet"),
        (["--notes", "x"], "--date"), (["--date", "2023-01-02", "--repaired", "Z"], "no crack called 'Z', only A"),
        (["--date", "2023-01-02", "--measured", "A=-1"], "between 0"),
        (["--date", "2023-01-02", "--measured", "A"], "Give the width"),
    ],
)  # fmt: skip
def test_a_visit_that_cannot_be_is_refused(path, write, capsys, words, cause):
    add(path, write(crack_site(3, A=lambda day: 0 * day)))
    assert (damqc("visit", path, *words), cause in capsys.readouterr().err) == (2, True)


def test_the_portfolio_is_worst_first_and_one_clients_export_has_no_others_visit(path, write, out):
    rows = crack_table(3, 122, movement=lambda years, number: 0.15 * (years > 0.32) * (number == 2))
    add(path, write(rows.assign(site=rows.crack.map({"C0": "Hall", "C1": "Pier", "C2": "Tower"}))), run=True)

    def sites():
        project = Project.open(path)
        return [(each.site, str(each.next_visit)[:10]) for each in portfolio(project, crack_ratings(Review(project)))]

    assert sites()[0] == ("Tower", "2023-05-02") and sites()[1][1] == "2023-10-29"
    assert damqc("visit", path, "--site", "Tower", "--date", "2023-05-04", "--notes", "Tower is shored") == 0
    assert sites()[0] == ("Tower", "2023-05-11")
    assert damqc("export", path, "--site", "Hall", "--out", out) == 0
    assert "Tower" not in pdf_text(out) + "".join(each.read_text() for each in out.glob("*.csv"))


def test_work_on_a_crack_hides_no_movement(path, write):
    rows = crack_site(A=lambda day: 2.5e-4 * (day - 85).clip(0) ** 2 + 3 * (day > 118.5), B=lambda day: 0 * day)
    add(path, write(rows), run=True)
    assert damqc("visit", path, "--date", "2023-04-29", "--replaced", "A", "--measured", "B=0.9") == 0
    measured = rating(path, "B")
    assert (rating(path).growth > 5, measured.state, measured.limit, measured.limit_date) == (
        True,
        "check width",
        "over",
        "2023-04-29",
    )
    assert measured.width < 0.4 and not movements(path, "B")
    assert damqc("visit", path, "--date", "2023-04-25", "--repaired", "A") == 0
    assert (rating(path).advised.urgency.label, "opened again" in rating(path).reason) == ("this week", True)
