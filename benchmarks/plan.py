"""A site of a thousand instruments in the window: panning its plan, moving its date, and its questions."""

import time

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtWidgets import QApplication

from benchmarks.timing import command
from benchmarks.window import frames, until_idle
from damqc_desktop.gui import application


def big_site(scratch):
    random, days = np.random.default_rng(19), np.arange(0, 3650, 7)
    pool = 100 + 4 * np.sin(days / 58) + np.sin(days / 23)
    columns = {
        f"P{at} (m)": 60
        + 0.3 * pool
        + random.normal(0, 0.02, len(days))
        + (at % 17 == 0) * (days > random.integers(2600, 3600))
        for at in range(1000)
    }
    times = pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D")
    pd.DataFrame({"time": times, "Reservoir level (m)": pool, **columns}).to_csv(
        scratch / "site.csv", index=False, float_format="%.2f"
    )
    at = np.arange(1000)
    register = {"sensor": [f"P{each}" for each in at], "type": "piezometer", "tip": 80}
    pd.DataFrame(register | {"chainage": 25 * (at // 20), "offset": 22 * (at % 20) - 100}).to_csv(
        scratch / "register.csv", index=False
    )
    path = scratch / "site.damqc"
    command("import", path, scratch / "site.csv", "--level", "Reservoir level", "--register", scratch / "register.csv")
    command("run", path)
    Image.fromarray(random.integers(150, 255, (300, 600, 3), np.uint8)).resize((4000, 2000)).save(scratch / "air.jpg")
    return path


def main(scratch):
    path, qt = big_site(scratch), QApplication.instance() or QApplication([])
    window = application.open_window()
    window.resize(1366, 768)
    application.prepare(window)
    site, plan = window.site, window.site.plan.view

    def timed(name, start):
        began = time.perf_counter()
        start()
        until_idle(window)
        print(f"{name}: {time.perf_counter() - began:.2f} s")

    def slide(index):
        site.dates.slider.setValue(site.dates.slider.minimum() + 30 * index)

    for name in ("the bare axis", "a photograph"):
        timed(f"Opening on {name}", lambda: window.projects.open(path))
        qt.processEvents()
        for zoom in (1, 0.4):
            plan.step(zoom=zoom)
            frames(
                f"Pan 1,000 instruments over {name}, at {1 / zoom:g} times",
                lambda index: plan._pan((-1) ** index * 9),
                100,
                "16 ms",
                site,
            )
            frames("  the date slider", slide, 100, "16 ms", site)
        frames("  zoom", lambda index: plan.step(zoom=1.1 ** (-1) ** index), 20, "50 ms", site)
        command(
            "site",
            path,
            "--drawing",
            scratch / "air.jpg",
            "--point",
            "0,30=-50,0",
            "--point",
            "100,30=1300,0",
            "--date",
            "2015-01-01",
        )
    window.show_site(site.sections)
    frames("The date slider on a section of 20 piezometers", slide, 100, "16 ms", site)
    timed("What if, the first time", lambda: window.show_site(site.what_if))
    frames(
        "What if, another level",
        lambda index: (site.what_if.level.setText(f"{100 + index}"), site.what_if._answer()),
        5,
        "100 ms",
        site,
    )
    window.close()
