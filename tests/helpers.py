import numpy as np
import pandas as pd

from damqc_desktop import engine
from damqc_desktop.cli import main
from damqc_desktop.model.job import Job
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.queue import Review
from tests.simulated import noise


def damqc(*words):
    return main([str(word) for word in words])


def table(count=200, start="2024-01-01", step="1D", **columns):
    columns = columns or {"LEVEL": noise(count).round(2)}
    return pd.DataFrame({"time": pd.date_range(start, periods=count, freq=step), **columns})


def spiky(count=200, spikes=(50, 120), size=40):
    values = noise(count).round(2)
    values[list(spikes)] += size
    return table(count, LEVEL=values)


def add(project, *files, run=False, **choices):
    """Imports into a project, or makes one at a path. Returns the project and each file's counts."""
    project = project if isinstance(project, Project) else Project.open(project, "Tester", create=True)
    plan = engine.plan_import(project, engine.read_files(files, choices, project, Job()), Job())
    engine.commit_import(project, plan, Job())
    return rerun(project) if run else project.reloaded(), [file.counts for file in plan.files]


def rerun(project):
    assert not engine.run(project.reloaded(), Job()).failures
    return project.reloaded()


def history(project, name="LEVEL"):
    project = project.reloaded()
    return read_history(project, project.find(name).id)


def same(first, second):
    np.testing.assert_array_equal(first, second)


def items(project, kind=None):
    return [item for item in Review(project.reloaded()).ranked if kind in (None, item.event.kind)]


def names(project):
    return [info.name for info in project.sensors.values()]
