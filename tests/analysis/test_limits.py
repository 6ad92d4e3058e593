"""Limit crossings are episodes on the readings that nobody has rejected."""

import numpy as np
import pytest

from damqc_desktop import DamQCError, analyse, engine
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.project import edits, undo
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.life import steps_of
from tests.helpers import add, damqc, exported, history, items, key, pdf_text, rerun, table
from tests.simulated import kinds, noise, sensor

LIMIT = Limit(warning_high=12, action_high=15)


def crossings(values, step="1D"):
    return [event for event in analyse(sensor(values, step), limits=[LIMIT]).events if event.kind == "limit"]


@pytest.mark.parametrize(("wild", "verdict"), [(40, Verdict.BAD), (40, Verdict.VALID), (40, None), (7999, None)])
@pytest.mark.parametrize(("step", "later"), [("1D", 5), ("1h", 3)])
def test_a_real_crossing_after_a_wild_reading_is_a_new_event_and_a_new_alarm(
    path, write, out, wild, verdict, step, later
):
    values = (10 + noise(330, size=0.1) + 8 * (np.arange(330) >= 200 + later)).round(2)
    values[200] = wild
    rows = table(330, step=step, LEVEL=values)
    file = write(rows[: 200 + later], "in/logger.csv")
    project, _ = add(path, file)
    edits.set_limits(project, {key(project): [LIMIT]})
    watcher = engine.Watcher(file.parent)
    assert len(watcher.poll(project, Job()).alarms) == 1
    [first] = items(project, "limit")
    if verdict:
        decide(project, [first], verdict)
    write(rows, "in/logger.csv")
    [alarm] = watcher.poll(project, Job()).alarms
    assert "above the action level" in alarm
    events = exported(project, out).query("kind == 'limit'").set_index("id")
    [real] = events.drop(first.id).itertuples()
    assert (real.open, real.state, real.level, float(real.peak)) == (
        True,
        "active",
        "action",
        values[200 + later :].max(),
    )
    assert real.start == rows.time[200 + later].isoformat()
    assert events.state[first.id] == ("withdrawn" if verdict == Verdict.BAD else "ended")
    assert ("lie beyond a limit" in pdf_text(out)) == (verdict == Verdict.BAD)


def test_each_clear_crossing_is_an_event_with_its_level_and_peak():
    values = 10 + 3.2 * np.sin(np.arange(200) / 3) * np.linspace(1, 2, 200)
    found = crossings(values)
    assert len(found) == np.count_nonzero(np.diff((values > 12).astype(int)) == 1)
    assert [event.crossing.level for event in (found[0], found[-1])] == ["warning", "action"]
    assert max(event.crossing.peak for event in found) == values.max()
    assert sum(event.crossing.readings for event in found) == np.count_nonzero(values > 12)


@pytest.mark.parametrize("values", [12 + noise(2000, size=0.05), 11 + 1.5 * np.sin(np.arange(2000) * 2 * np.pi / 24)])
def test_a_reading_that_hovers_at_a_level_or_breathes_across_it_is_one_episode(values):
    assert len(crossings(values, "1h")) == 1


def test_a_code_in_the_midst_of_a_warning_does_not_hide_the_action_that_follows():
    values = np.linspace(10, 14, 200) + noise(200, size=0.01)
    values[150] = 7999
    assert sorted((event.crossing.level, event.crossing.readings) for event in crossings(values)) == [
        ("action", 1),
        ("warning", 99),
    ]


def test_calling_a_crossing_bad_rejects_only_the_readings_beyond_the_level(path, write):
    values = 12 + noise(100, size=0.05)
    project, _ = add(path, write(table(100, step="h", LEVEL=values)))
    edits.set_limits(project, {key(project): [LIMIT]})
    decide(project := rerun(project), items(project, "limit"), Verdict.BAD)
    assert (history(project).excluded == (values > 12)).all()


def test_no_all_clear_is_given_on_readings_that_have_not_been_analysed(path, write, out):
    rows = table(LEVEL=np.linspace(0, 20, 200))
    project, _ = add(path, write(rows[:100]))
    edits.set_limits(project, {key(project): [LIMIT]})
    exported(rerun(project), out)
    assert "No limit was crossed." in pdf_text(out)
    exported(add(project.reloaded(), write(rows))[0], out)
    assert "LEVEL has 80 readings beyond a limit, not yet analysed" in pdf_text(out)
    assert "None is open" not in pdf_text(out)


def test_limits_are_dated_and_ignore_flags():
    values = noise(200, size=0.1)
    values[[50, 150]] = 30
    result = analyse(
        sensor(values), limits=[Limit(warning_high=40), Limit("2020-04-01", warning_high=10, action_high=20)]
    )
    crossings = [event for event in result.events if event.kind == "limit"]
    assert (result.flags[150], [(str(event.start)[:10], event.size) for event in crossings]) == (
        4,
        [("2020-05-30", 10)],
    )
    assert "action level" in crossings[0].reason
    ramp = sensor(np.clip(np.arange(400) - 200, 0, 48) / 24 + noise(400, size=0.02), "1h")
    assert [kinds(analyse(ramp, limits=[Limit(warning_rate=rate)])).count("limit") for rate in (0.8, 1.3)] == [
        1,
        0,
    ]
    with pytest.raises(DamQCError, match="must rise"):
        Limit(warning_high=5, action_high=4)


def watched(path, write, values):
    """A project with limits, and a function that lets its logger's file grow and returns the alarms."""
    rows = table(len(values), LEVEL=(values + noise(len(values), size=0.03)).round(2))
    file = write(rows[:40], "in/logger.csv")
    project, _ = add(path, file)
    edits.set_limits(project, {key(project): [LIMIT]})
    watcher = engine.Watcher(file.parent)
    return project, lambda count: write(rows[:count], "in/logger.csv") and watcher.poll(project, Job()).alarms


@pytest.mark.parametrize("verdict", [Verdict.BAD, Verdict.EXPLAINED, None])
@pytest.mark.parametrize(("earlier", "days"), [(22, 1), (15.4, 1), (15.5, 10)])
def test_a_second_action_crossing_during_a_warning_is_a_new_event_and_a_new_alarm(path, write, verdict, earlier, days):
    values = np.repeat([10, 13, earlier, 13, 16.0], [50, 50, days, 15 - days, 40])
    project, grows_to = watched(path, write, values)
    assert (len(grows_to(99)), len(grows_to(101))) == (1, 1)
    if verdict:
        decide(project, items(project, "limit"), verdict)
        assert history(project).excluded.sum() == (verdict == Verdict.BAD)
    grows_to(114)
    known = {item.id for item in items(project, "limit")}
    assert "above the action level" in grows_to(120)[-1]
    [new] = [item for item in items(project, "limit") if item.id not in known]
    assert (str(new.event.start)[:10], new.is_open, new.event.crossing.level) == ("2024-04-25", True, "action")


def test_a_decided_crossing_alarms_again_when_it_gets_worse_and_not_as_it_goes_on(path, write):
    project, grows_to = watched(path, write, np.repeat([10, 16, 19.0], [50, 30, 20]))
    grows_to(60)
    decide(project, items(project, "limit"), Verdict.EXPLAINED)
    assert (len(grows_to(70)), items(project, "limit")[0].is_open, len(grows_to(90))) == (0, True, 1)


def test_calling_a_codes_rate_bad_rejects_that_reading_alone(path, write):
    values = 10 + noise(300, size=0.05)
    values[100] = 7999
    project, _ = add(path, write(table(300, step="h", LEVEL=values)))
    edits.set_limits(project, {key(project): [Limit(action_rate=2)]})
    decide(project, items(rerun(project), "limit"), Verdict.BAD)
    assert (np.flatnonzero(history(project).decisions).tolist(), items(rerun(project), "limit")[0].is_withdrawn) == (
        [100],
        True,
    )


def test_a_limit_that_is_not_yet_in_force_and_loggers_that_have_stopped_get_no_all_clear(path, write, out):
    project, _ = add(path, write(table()))
    edits.set_limits(project, {key(project): [Limit("2042-01-01", action_high=-5)]})
    exported(rerun(project), out, "--start", "2024-07", "--end", "2024-07")
    assert all(text in pdf_text(out) for text in ("No limit was in force", "LEVEL has had no value for 14 days"))


def test_a_decision_stands_again_when_a_changed_limit_is_undone(path, write):
    project, _ = add(path, write(table(LEVEL=np.repeat([10, 12.2, 10], [80, 40, 80]) + noise(200, size=0.01))))
    edits.set_limits(project, {key(project): [LIMIT]})
    decide(project, items(rerun(project), "limit"), Verdict.EXPLAINED)
    edits.set_limits(project, {key(project): [Limit(warning_high=11)]})
    [item] = items(project := rerun(project), "limit")
    assert (item.is_open, steps_of(item)[-1].what) == (True, "Revised, as the limits have changed")
    undo.undo(project, undo.next_to_undo(project))
    assert [each.verdict for each in items(rerun(project), "limit")] == ["real and explained"]


@pytest.mark.parametrize(("decided", "left"), [("limit", []), ("spike", ["limit"])])
def test_a_crossing_takes_its_spike_along_but_a_spike_never_closes_a_crossing(path, write, decided, left):
    project, _ = add(path, write(table(LEVEL=10 + noise(200, size=0.1) + 9 * (np.arange(200) == 90))))
    edits.set_limits(project, {key(project): [LIMIT]})
    assert damqc("decide", path, items(rerun(project), decided)[0].id, "--as", "valid", "--reviewer", "A") == 0
    assert [item.event.kind for item in items(project) if item.is_open] == left
