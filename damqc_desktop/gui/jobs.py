"""Runs engine jobs on QThreads."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.job import Job

_REPORT_EVERY_SECONDS = 0.05


class _Worker(QThread):
    progressed = Signal(float, str)

    def __init__(
        self,
        parent: QObject,
        key: str,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        super().__init__(parent)
        self.key, self.title, self.work, self.done, self.failed = key, title, work, done, failed
        self.job = Job(self._report)
        self.outcome: Any = None
        self.error: Exception | None = None
        self._reported_at = 0.0
        self.setStackSize(16 << 20)  # numba's compiler recurses deeper than macOS lets a thread by default

    def _report(self, fraction: float, text: str) -> None:
        if time.monotonic() - self._reported_at > _REPORT_EVERY_SECONDS:
            self._reported_at = time.monotonic()
            self.progressed.emit(fraction, text)

    def run(self) -> None:
        try:
            self.outcome = self.work(self.job)
        except Exception as error:
            self.error = error


class Jobs(QObject):
    """One job for each key. A new one replaces the old, whose late result is dropped."""

    changed = Signal()
    progressed = Signal(float, str)
    failed = Signal(object)
    cancelled = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, _Worker] = {}
        self._alive: list[_Worker] = []

    def start(
        self,
        key: str,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """A job with no title runs unseen, and the Cancel button leaves it alone."""
        self.drop(key)
        worker = self._current[key] = _Worker(self, key, title, work, done, failed or self.failed.emit)
        self._alive.append(worker)
        if title:
            worker.progressed.connect(self.progressed)
        worker.finished.connect(self._finished)
        worker.start()
        self.changed.emit()

    def _finished(self) -> None:
        worker = self.sender()
        if not isinstance(worker, _Worker) or worker not in self._alive:
            return
        worker.wait()
        self._alive.remove(worker)
        wanted = self._current.get(worker.key) is worker
        outcome, error, done, failed = worker.outcome, worker.error, worker.done, worker.failed
        del worker.outcome, worker.error, worker.work, worker.done, worker.failed, worker.job
        worker.deleteLater()
        try:
            if wanted:
                del self._current[worker.key]
                if isinstance(error, Cancelled):
                    self.cancelled.emit(worker.key)
                else:
                    failed(error) if error else done(outcome)
        finally:
            self.changed.emit()

    def running(self, key: str) -> bool:
        return key in self._current

    @property
    def idle(self) -> bool:
        return not self._alive

    @property
    def title(self) -> str:
        return next((worker.title for worker in reversed(self._current.values()) if worker.title), "")

    def drop(self, key: str) -> None:
        if worker := self._current.pop(key, None):
            worker.job.cancel()

    def drop_visible(self) -> None:
        for key in [key for key, worker in self._current.items() if worker.title or key == "watch"]:
            self.drop(key)

    def cancel(self) -> None:
        """A job that had already finished its work still delivers it."""
        for worker in self._current.values():
            if worker.title:
                worker.job.cancel()

    def shut_down(self) -> None:
        for key in list(self._current):
            self.drop(key)
        for worker in self._alive:
            worker.wait()
        self._alive.clear()
