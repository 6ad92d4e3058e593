"""Watches a folder for the open project, and shows what that finds."""

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QSystemTrayIcon, QWidget

from damqc_desktop import engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs import reference
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.notice import Notice
from damqc_desktop.gui.widgets import label, preferences, tooltip, tr, without_options
from damqc_desktop.model import words
from damqc_desktop.model.job import Job
from damqc_desktop.project.freshness import digest
from damqc_desktop.review.alarms import standing_alarms

_EVERY_MS = 1000


class Watching(QObject):
    switched = Signal(bool)

    def __init__(self, window: QWidget, session: Session, take: Callable[[Sequence[Path]], object]) -> None:
        super().__init__(window)
        self.window, self.session, self.take = window, session, take
        self.alarm, self.held, self.late = Notice("alarm"), Notice("alarm"), Notice("alarm")
        self.status = label(look="faint")
        self.tray = QSystemTrayIcon(self)
        self.tray.messageClicked.connect(self._come_forward)
        self.tray.activated.connect(self._come_forward)
        self._watcher: Any = None
        self._folder, self._held, self._late, self._alarms = Path(), list[Path](), False, list[str]()
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._poll)
        session.opened.connect(self._resume)

    @property
    def _preference(self) -> str:
        """Kept on this computer, since a copy of the project elsewhere must not import from a folder unasked."""
        return f"watched/{digest(str(self.session.project.path))}"

    def _resume(self) -> None:
        self.stop()
        self.alarm.hide()
        self._alarms = []
        if self.session.is_open and (folder := preferences().value(self._preference)):
            self._start(Path(str(folder)))
            if undecided := standing_alarms(self.session.review):
                self._show_alarms(undecided, notify=False)

    def toggle(self) -> None:
        if self._timer.isActive():
            preferences().remove(self._preference)
            self.stop()
        elif name := QFileDialog.getExistingDirectory(
            self.window, tr("Watch a folder of logger files"), str(preferences().value("folder", str(Path.home())))
        ):
            preferences().setValue(self._preference, name)
            self._start(Path(name))
        self.switched.emit(self._timer.isActive())

    def _start(self, folder: Path) -> None:
        self._folder = folder
        self._timer.start()
        self._show_status(tr("no look yet"))
        self.tray.setIcon(theme.icon("app"))
        self.tray.setToolTip(tr("DamQC is watching {}").format(folder.name))
        self.tray.setVisible(QSystemTrayIcon.isSystemTrayAvailable())
        self.switched.emit(True)

    def stop(self) -> None:
        """Until the project is opened again."""
        self._timer.stop()
        self.session.jobs.drop("watch")
        self._watcher, self._held, self._late = None, [], False
        for each in (self.held, self.late, self.status, self.tray):
            each.hide()
        self.switched.emit(False)

    def _show_status(self, last_look: str) -> None:
        folder = self.status.fontMetrics().elidedText(str(self._folder), Qt.TextElideMode.ElideLeft, 220)
        self.status.setText(tr("Watching {}, {}   ").format(folder, last_look))
        self.status.setToolTip(tooltip(str(self._folder)))
        self.status.show()

    def _poll(self) -> None:
        if self.session.jobs.running("watch"):
            return
        project, watcher, folder = self.session.project, self._watcher, self._folder

        def poll(job: Job) -> tuple[Any, Any]:
            own = watcher or engine.Watcher(folder)
            return own, own.poll(project, job)

        def failed(error: Exception) -> None:
            self.stop()
            self._notify(tr("Watching has stopped, after an error."))
            self.session.jobs.failed.emit(error)

        self.session.jobs.start("watch", "", poll, self._polled, failed)

    def _polled(self, outcome: tuple[Any, Any]) -> None:
        self._watcher, news = outcome
        self._show_status(
            tr("which cannot be reached") if news.unreachable else tr("last look at {:%H:%M:%S}").format(datetime.now())
        )
        for line in (*news.imported, *news.problems):
            self.session.said.emit(without_options(line))
        if alarms := [*(each for each in news.silences if each not in news.late), *news.alarms]:
            self._show_alarms(alarms)
        self._show_late(
            [news.unreachable] if news.unreachable else news.late, any(each in news.late for each in news.silences)
        )
        if news.questions or news.held != self._held:
            self._show_held(news.held)
        if news.imported or news.analysed:
            self.session.run()

    def _notify(self, text: str) -> None:
        self.tray.showMessage(f"DamQC: {self.session.project.title}", text, QSystemTrayIcon.MessageIcon.Warning, 60_000)
        QApplication.beep()
        QApplication.alert(self.window)

    def _come_forward(self) -> None:
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowMinimized)
        self.window.activateWindow()

    def _list_alarms(self) -> None:
        reference.show_table(self.window, tr("Alarms"), [("Alarm",), *((each,) for each in self._alarms[::-1])])

    def _show_alarms(self, alarms: list[str], notify: bool = True) -> None:
        self._alarms += alarms
        text = alarms[-1] + tr(" (and {:,} more)").format(len(alarms) - 1) * (len(alarms) > 1)
        self.alarm.tell(tr("ALARM  {}").format(text), tr("All alarms"), self._list_alarms)
        if notify:
            self._notify(text)

    def _show_late(self, late: list[str], is_news: bool) -> None:
        if not late:
            self.late.hide()
        elif is_news or not self._late:
            self._alarms += late
            text = late[0] + tr(" So have those of {}.").format(words.count(len(late) - 1, "other site")) * (
                len(late) > 1
            )
            self.late.tell(text, tr("All alarms"), self._list_alarms)
            self._notify(text)
        self._late = bool(late)

    def _show_held(self, files: list[Path]) -> None:
        self._held = files
        if not files:
            return self.held.hide()
        names = words.listed([file.name for file in files], 3)
        text = tr("ALARM  The readings in {} are not being checked. The import has a question for you.").format(names)

        def answer() -> None:
            self.held.show()  # until the question is answered
            self.take(files)

        self.held.tell(text, tr("Answer it…"), answer)
        return self._notify(text)
