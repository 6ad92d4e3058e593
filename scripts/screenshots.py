"""Takes the manual's pictures from the demo. Run it on a display of at least 1366x768."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from damqc_desktop.engine.demo import dam_readings
from damqc_desktop.gui import application
from damqc_desktop.model.about import remember_reviewer

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def pause(seconds: float) -> None:
    """Qt's own wait holds Python's lock, which starves the workers."""
    for _ in range(round(seconds * 100)):
        QApplication.processEvents()
        time.sleep(0.01)


def main() -> None:
    remember_reviewer("Demo")
    window = application.open_window()
    window.resize(1366, 768)

    def take(name: str) -> None:
        pause(0.1)
        while not window.session.jobs.idle:
            pause(0.05)
        pause(0.1)
        (QApplication.activeModalWidget() or window).grab().save(str(IMAGES / f"{name}.png"))

    window.warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        dam_readings(np.random.default_rng(7)).to_csv(file := Path(scratch, "readings.csv"))
        window.projects.take([file])
        take("import")
        QApplication.activeModalWidget().reject()
    window.projects.demo()
    take("plan")
    window.site.tabs.setCurrentWidget(window.site.sections)
    take("section")
    window.pages.setCurrentWidget(window.overview)
    take("overview")
    window.queue.select(lambda item: item.event.kind == "drift" and item.event.rule != "shear")
    take("review")
    window.tree.tree.setCurrentItem(window.tree.leaves[window.session.project.find("GNSS G1 east").id])
    window.show_decomposition()
    take("decomposition")
    window.pages.setCurrentWidget(window.cracks)
    take("crack-sites")
    window.cracks.open_site(window.cracks.portfolio[0].site)
    window.cracks.grid.current = 0, -1
    window.cracks.grid.chosen.emit(0, -1)
    take("cracks")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DAMQC_HOME"] = home
        qt = QApplication([])
        main()
