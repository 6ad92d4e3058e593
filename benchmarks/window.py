"""The real window. Run it on a display, or under `xvfb-run -s "-screen 0 1366x768x24"`."""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.timing import in_new_process, show
from damqc_desktop.gui import application
from damqc_desktop.model.about import remember_reviewer
from damqc_desktop.model.events import Verdict
from damqc_desktop.project import edits, results
from damqc_desktop.review.queue import Review
from tests.helpers import add, rerun, table
from tests.simulated import crack_table, dam_table, noise, plant_faults

START = """
from PySide6.QtWidgets import QApplication
from damqc_desktop.gui import application
qt = QApplication([]); window = application.open_window(); qt.processEvents(); window.repaint()
"""


def frames(name, act, count, target, page=None):
    """Each time includes painting the whole window, or the one page that has changed."""
    times = []
    for index in range(count):
        started = time.perf_counter()
        act(index)
        if not page:
            QApplication.processEvents()
        # Qt would put the painting off until the next frame is due.
        (page or next(each for each in QApplication.topLevelWidgets() if each.isVisible())).repaint()
        times.append(1000 * (time.perf_counter() - started))
    show(name, f"median {np.median(times):.1f} ms, 95% {np.quantile(times, 0.95):.1f} ms", target)


def until_idle(window):
    """Seconds until the jobs end, and the longest that the event loop was held up meanwhile."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), window.session.is_idle and loop.quit()))
    timer.start()
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return ticks[-1] - ticks[0], 1000 * np.diff(ticks).max()


def megabytes():
    return int(Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]) / 1000


def project_of(scratch, name, rows):
    rows.to_csv(scratch / f"{name}.csv", index=False)
    return add(scratch / f"{name}.damqc", scratch / f"{name}.csv")[0]


def with_many_events(project):
    """Copies of one real event, as no honest record of this size raises 100,000."""
    model, contents, times = (
        Review(project).ranked[-1].stored,
        dict(project.analysed),
        np.datetime64("2015-01-02", "us") + np.arange(400) * np.timedelta64(20, "h"),
    )
    with project.database.writing() as connection:
        for key in list(project.sensors)[:250]:
            events = [
                replace(
                    model,
                    id=f"E{key}-{number}",
                    event=replace(model.event, kind="shift", start=time, end=time, returned=False, score=float(number)),
                )
                for number, time in enumerate(times)
            ]
            contents[key, "readings"] = results.put(connection, contents[key, "readings"].stored, events)
        results.set_contents(connection, contents)


def main(scratch):
    os.environ["DAMQC_HOME"] = str(scratch)
    ours, bare = (
        min(in_new_process(code)[0] for _ in range(3)) for code in (START, "import PySide6.QtWidgets, pyqtgraph")
    )
    show("Window on screen, against importing Qt and pyqtgraph", f"{ours:.2f} s; {ours / bare:.1f} times", "4 times")
    remember_reviewer("Benchmark")
    _qt = QApplication.instance() or QApplication([])
    window = application.open_window()
    window.resize(1366, 740)
    application.prepare(window)
    until_idle(window)

    def job(name, start, target="100 ms"):
        start()
        show(name, "{:.2f} s; longest stall {:.0f} ms".format(*until_idle(window)), target)

    rows = dam_table(300, 395)
    planted = plant_faults(rows, 365 * 24)
    dam = project_of(scratch, "dam", rows)
    edits.set_loads(dam, edits.suggested_loads(dam, ""))
    window.projects.open(dam.path)
    until_idle(window)
    job("Run all: 300 hourly sensors, 13 months", window.session.run)
    queued = {
        window.session.project.sensors[item.sensor].name
        for item in window.queue.events
        if item.event.end >= rows.time[365 * 24]
    }
    show(
        "  20 faults planted in the last month",
        f"{len(queued & planted.keys())} queued, among {len(window.queue.items)} incidents",
        "20, among 40",
    )
    window.session.adopt(None)
    job("Opening that project", lambda: window.projects.open(dam.path), "1 s")
    frames("Next event on screen", lambda index: window.queue.step(1), 19, "100 ms")
    window.queue.step(-99)
    frames(
        "A decision saved, and the next event on screen", lambda index: window.queue.decide(Verdict.VALID), 15, "100 ms"
    )
    until_idle(window)
    leaves, used = list(window.tree.leaves.values()), []
    for count in (100, 500):
        frames(
            f"{count} switches of sensor", lambda index: window.tree.tree.setCurrentItem(leaves[index % 300]), count, ""
        )
        until_idle(window)
        used.append(megabytes())
    show("  memory before and after the 500", "{:.0f} MB, {:.0f} MB".format(*used), "flat")
    job("Opening the decomposition of a sensor", window.show_decomposition)
    window.show_decomposition()

    with_many_events(dam.reloaded())
    job("Opening a project with 100,000 events", lambda: window.projects.open(dam.path), "")
    frames(
        f"Scrolling {len(window.queue.items):,} incidents",
        lambda index: window.queue.table.verticalScrollBar().setValue(index * 997),
        100,
        "16 ms",
    )

    window.queue.step(1)
    frames("  an incident of 250 sensors decided", lambda index: window.queue.decide(Verdict.VALID), 10, "100 ms")
    window.queue.toggle_parts()
    for verdict in (Verdict.EXPLAINED, Verdict.BAD):  # rejections start a run, once the keys pause
        frames(
            f"  '{verdict}' saved among them, and the next event on screen",
            lambda index, verdict=verdict: window.queue.decide(verdict),
            30,
            "100 ms",
        )
        job("  the runs that those decisions start", lambda: None)

    million = project_of(
        scratch,
        "million",
        table(
            10**6,
            step="min",
            A=(5 * np.sin(np.arange(10**6) / 40_000) + noise(10**6) + 30 * (np.arange(10**6) % 5000 == 9)).round(3),
        ),
    )
    window.projects.open(million.path)
    until_idle(window)
    job("Analysing a million readings", window.session.run)
    job("Showing them", lambda: window.tree.tree.setCurrentItem(next(iter(window.tree.leaves.values()))))
    view = window.sensor_page.series.view
    assert view.isVisible()
    frames("Panning the whole million", lambda index: view.step(pan=0.004 * (-1) ** (index // 10)), 100, "16 ms")
    frames(
        "Zooming from a million to a hundred and back",
        lambda index: view.step(zoom=0.83 if index < 50 else 1 / 0.83),
        100,
        "16 ms",
    )

    cracks = rerun(project_of(scratch, "cracks", crack_table(1000, 1826, step="7D")))
    window.projects.open(cracks.path)
    until_idle(window)
    window.pages.setCurrentWidget(window.cracks)
    window.cracks.open_site(None, every_crack=True)
    grid = window.cracks.grid
    frames(
        f"Scrolling 1,000 cracks by {len(grid.columns)} cycles",
        lambda index: grid.verticalScrollBar().setValue(index * 11),
        100,
        "16 ms",
    )
    window.close()
