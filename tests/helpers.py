import numpy as np
import pandas as pd
import pypdf

from damqc_desktop import engine
from damqc_desktop.cli import main
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.amendments import all_amendments
from damqc_desktop.review.audit import audit_log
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


def key(project, name="LEVEL"):
    return project.reloaded().find(name).id


def log_of(project):
    return audit_log(all_amendments(Review(project.reloaded()), Job()))


def pdf_text(folder):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(folder / "report.pdf").pages).split())


def exported(project, folder, *options):
    """events.csv, with empty cells as empty texts."""
    assert damqc("export", project.path, "--out", folder, *options) == 0
    return pd.read_csv(folder / "events.csv", keep_default_na=False, dtype={"amendment": str})


def with_loads(project):
    edits.set_loads(project.reloaded(), edits.suggested_loads(project, ""))
    return rerun(project)


def months(rows, first):
    """What a logger's file holds after each month from this one on, and that month's last day."""
    for end in pd.date_range(pd.Timestamp(first) + pd.offsets.MonthEnd(), rows.time.max(), freq="ME"):
        yield rows[rows.time < end + pd.Timedelta(days=1)], str(end.date())


# Forks once for each kill, so that the libraries load only once. The child dies at a seeded
# random step of SQLite's engine, with a cache so small that the file is always half written.
KILLER = """
import itertools, os, random, shutil, signal, sys
from damqc_desktop.cli import main
from damqc_desktop.engine import running
from damqc_desktop.ingest import importing
from damqc_desktop.project.database import Database

folder, *command = sys.argv[1:]
running._SAVE_EVERY_SECONDS, connect, steps, fatal = 0, Database.connect, itertools.count(), -1

def dying(self):
    connection = connect(self)
    connection.execute("PRAGMA cache_size = 1")
    connection.set_progress_handler(lambda: next(steps) == fatal and os.kill(os.getpid(), signal.SIGKILL), 20)
    return connection

def attempt(name):
    main([command[0], shutil.copy(command[1], f"{folder}/{name}.damqc"), *command[2:]])

Database.connect = dying
attempt("whole")
total = next(steps)
for number in range(25):
    steps, fatal = itertools.count(), random.Random(number).randrange(total // 4, total)
    if not os.fork():
        attempt(number)
        os._exit(0)
    os.wait()
"""
