"""Whatever is done to a project, in whatever order, its record holds."""

import random

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import DamQCError, engine
from damqc_desktop.model.events import REJECTED, Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit, Rezero
from damqc_desktop.model.reporting import BUILT_IN
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits, undo
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.parts.subject import Subject
from damqc_desktop.report.parts.summary import summary
from damqc_desktop.review.amendments import all_amendments
from damqc_desktop.review.decisions import decide, decide_readings
from damqc_desktop.review.queue import Review
from damqc_desktop.review.selection import Selection
from tests.helpers import add, table

MONTHS, DAYS = 12, 30


def lively_record(seed):
    """Two sensors with spikes, codes, steps and slow swings about their limits."""
    chance, day, columns = np.random.default_rng(seed), np.arange(MONTHS * DAYS), {}
    for name in "AB":
        values = 9 + 2 * np.sin(day / chance.uniform(15, 50)) + chance.normal(0, 0.1, len(day))
        for start in chance.integers(len(day), size=3):
            values[start:] += chance.choice([-2, 2])
        values[chance.integers(len(day), size=6)] += 9
        values[chance.integers(len(day))] = 7999
        columns[name] = values.round(2)
    return table(len(day), **columns)


class Reviewer:
    """Acts at random, and keeps its own account of what it did and saw."""

    def __init__(self, path, write, seed):
        self.chance, self.write, self.rows = random.Random(seed), write, lively_record(seed)
        self.project = Project.open(path, "A", create=True)
        self.imports, self.decisions, self.in_view, self.seen = {}, {}, {}, set()

    @property
    def review(self):
        self.project = self.project.reloaded()
        return Review(self.project)

    @property
    def last_action(self):
        return self.review.project.journal.actions[-1].id

    def any_sensor(self):
        return self.chance.choice(list(self.project.sensors))

    def imports_a_month(self):
        first = self.chance.randrange(MONTHS) * DAYS
        rows = self.rows[first : first + DAYS + self.chance.choice([0, 10])]
        before = len(self.project.actions)
        self.project, _ = add(self.project, self.write(rows))
        if len(self.project.actions) > before:
            self.imports[self.last_action] = set(rows.index)

    def runs(self):
        assert not engine.run(self.project, Job()).failures

    def decides(self):
        self.runs()
        review = self.review
        if pool := review.open if self.chance.random() < 0.8 else review.ranked:
            chosen, verdict = (
                self.chance.sample(pool, min(len(pool), self.chance.choice([1, 1, 4]))),
                self.chance.choice(list(Verdict)),
            )
            times = {key: set(read_history(self.project, key).sensor.times) for key in {item.sensor for item in chosen}}
            decide(self.project, chosen, verdict)
            self.decisions[self.last_action] = {item.id for item in chosen}, verdict
            self.in_view[self.last_action] = times

    def rejects_or_restores(self):
        history = read_history(self.project, self.any_sensor())
        first = self.chance.randrange(len(history.sensor))
        decide_readings(
            self.review, history, np.arange(len(history.sensor))[first : first + 4], self.chance.random() < 0.7
        )

    def sets_limits(self):
        level = self.chance.choice([10, 11, 12])
        limit = Limit(
            self.chance.choice(["", "2024-04-01"]),
            action_low=self.chance.choice([None, 6]),
            warning_high=level,
            action_high=level + 3,
        )
        edits.set_limits(self.project, {self.any_sensor(): [limit]})

    def changes_a_setting(self):
        settings = self.chance.choice([{}, {"sensitivity": 0.5}, {"sensitivity": 1.5}, {"method": "3-sigma"}])
        edits.set_settings(self.project, "project", settings)

    def rezeroes(self):
        edits.set_rezeroes(self.project, self.any_sensor(), [Rezero("2024-06-01", self.chance.choice([-2, 2]))])

    def undoes(self):
        redo = self.chance.random() < 0.3
        if action := undo.next_to_undo(self.project, redo):
            try:
                undo.undo(self.project, action, redo)
            except DamQCError as refusal:
                assert "later one" in str(refusal)

    def signs(self):
        first = max(self.project.sensors.values(), key=lambda info: info.span.start).span.start.item().month
        engine.sign_off(
            self.project, [""], Period.parse("2024-01", f"2024-{self.chance.randint(first, 12):02}"), "", Job()
        )
        amendments = all_amendments(self.review, Job())
        assert not [each for each in amendments.found if each.sign_off == amendments.sign_offs[-1]]

    def acts(self):
        weights = {
            self.imports_a_month: 5,
            self.runs: 4,
            self.decides: 6,
            self.rejects_or_restores: 1,
            self.sets_limits: 2,
        }
        weights |= {self.changes_a_setting: 1, self.rezeroes: 1, self.undoes: 3, self.signs: 1}
        self.chance.choices(list(weights), list(weights.values()))[
            0
        ]() if self.project.sensors else self.imports_a_month()


def beyond_a_limit(project, history):
    """Worked out apart from the product's own check."""
    values, beyond = pd.Series(history.sensor.values, history.sensor.times), pd.Series(False, history.sensor.times)
    for limit in project.limits(history.info.id):
        beyond = ((values > limit.warning_high) | (values < (limit.action_low or -np.inf))) & (
            values.index >= (limit.since or "2000")
        )
    return history.sensor.times[beyond.to_numpy() & (history.decisions != REJECTED)]


def check(reviewer):
    review, project = reviewer.review, reviewer.project
    items = {item.id: item for item in review.items()}
    assert len(items) == len(review.items()) and reviewer.seen <= items.keys()
    reviewer.seen = set(items)

    for action, (ids, verdict) in reviewer.decisions.items():
        for key in ids:
            made = [each.verdict for each in items[key].decisions if each.action == action]
            assert made == [verdict] * (action in project.standing)

    imported = sorted(set().union(*(rows for action, rows in reviewer.imports.items() if action in project.standing)))
    period = Period.parse(f"2024-{reviewer.chance.randint(1, 12):02}", None)
    contents, crossed = Contents(review, Selection(project), period), False
    assert len(project.sensors) == 2 * bool(imported)
    for key, info in project.sensors.items():
        contents.add(history := read_history(project, key))
        assert history.sensor.raw.tolist() == reviewer.rows[info.name][imported].tolist()
        for time in beyond_a_limit(project, history):
            crossed |= time >= period.start
            around = [
                item
                for item in review.by_sensor[key]
                if item.event.kind == "limit" and not item.is_withdrawn and item.span.overlaps(time, time)
            ]
            covered = any(item.is_open or time in reviewer.in_view[item.decision.action][key] for item in around)
            assert covered or not project.is_current(key), time

    subject = Subject(contents, BUILT_IN[0], Job())
    text = " ".join(getattr(block, "text", "") for block in summary(subject))
    marked = [item for item in items.values() if item.is_unexplained]
    moving = any(item.is_open and item.may_be_movement and item.event.kind != "limit" for item in items.values())
    stale, unjudged = (
        not all(map(project.is_current, project.sensors)),
        any(each.flags[2] for each in contents.facts.values()),
    )
    assert "No limit was crossed" not in text or not (crossed or stale)
    assert "No movement is open or marked" not in text or not (marked or moving or stale)
    assert "Every reading with a value was evaluated" not in text or not unjudged
    assert {item.id for item in marked} <= {item.id for each in subject.findings for item in each.items}


@pytest.mark.parametrize("seed", range(10))
def test_nothing_is_lost_and_no_all_clear_is_false(path, write, seed):
    reviewer = Reviewer(path, write, seed)
    for _ in range(70):
        reviewer.acts()
        check(reviewer)
    assert len(reviewer.decisions) >= 5
    assert [item.id for item in Review(Project.open(path)).ranked] == [item.id for item in reviewer.review.ranked]
