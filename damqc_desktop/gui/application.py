"""Starts Qt and shows the window."""

import gc
import logging
import signal
import sys
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication

from damqc_desktop.gui import theme
from damqc_desktop.gui.main_window import LOG_NAME, MainWindow
from damqc_desktop.gui.widgets import preferences
from damqc_desktop.model.about import FONT, user_folder


def _collect_on_this_thread(owner: QObject) -> None:
    """Left to itself, the collector may finalise a Qt object on a worker thread, and may stop
    the window for a tenth of a second to look through all that numba and pandas have loaded."""
    gc.disable()

    def collect() -> None:
        if gc.get_count()[0] > 2000:
            gc.collect(1)

    timer = QTimer(owner, interval=100)
    timer.timeout.connect(collect)
    timer.start()


def open_window() -> MainWindow:
    """With a QApplication already made."""
    chosen = preferences().value("theme")
    theme.apply_theme(chosen == "dark" if chosen else QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    window = MainWindow()
    window.show()
    return window


def prepare(window: MainWindow) -> None:
    """What can wait until the window is on screen."""
    # Painting calls into Python hundreds of times, and each call waits this long for a busy worker.
    sys.setswitchinterval(0.0002)
    _collect_on_this_thread(window)
    QFontDatabase.addApplicationFont(str(FONT))
    window.warm_up()


def run(paths: Sequence[Path], demo: bool) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("DamQC")
    handler = RotatingFileHandler(
        user_folder() / LOG_NAME, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    window = open_window()
    sys.excepthook = lambda _kind, error, _trace: window.show_error(error)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QApplication.exit())
    application.processEvents()
    prepare(window)
    window.projects.demo() if demo else window.projects.take(paths, unasked=True)
    code = application.exec()
    window.close()
    return code
