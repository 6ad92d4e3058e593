"""Takes the manual's pictures from the demo. Run it on a display of at least 1366x768."""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from damqc_desktop.gui import application
from damqc_desktop.model.about import remember_reviewer

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def main() -> None:
    remember_reviewer("Demo")
    window = application.open_window()
    window.resize(1366, 768)

    def take(name: str) -> None:
        QTest.qWait(100)
        while not window.session.jobs.idle:
            QTest.qWait(50)
        QTest.qWait(100)
        window.grab().save(str(IMAGES / f"{name}.png"))

    window.warm_up()
    window.projects.demo()
    take("overview")
    window.queue.select(lambda item: item.event.kind == "drift")
    take("review")
    window.tree.tree.setCurrentItem(window.tree.leaves[window.session.project.find("GNSS G1 east").id])
    window.show_decomposition()
    take("decomposition")
    window.pages.setCurrentWidget(window.cracks)
    take("cracks")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DAMQC_HOME"] = home
        qt = QApplication([])
        main()
