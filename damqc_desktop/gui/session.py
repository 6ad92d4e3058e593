"""The open project, which every view reads and none owns."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from damqc_desktop import engine
from damqc_desktop.gui.jobs import Jobs
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model import words
from damqc_desktop.model.about import remember_reviewer
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.project.freshness import outdated_by
from damqc_desktop.project.journal import Author, new_id
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.undo import next_to_undo
from damqc_desktop.review.alarms import news_since
from damqc_desktop.review.audit import describe
from damqc_desktop.review.evidence import Witnesses
from damqc_desktop.review.queue import Review

_PAUSE_MS = 700  # the analysis waits for a pause in the decisions, so as not to slow them


class Session(QObject):
    opened = Signal()  # another project, or none
    changed = Signal()
    said = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self._review: Review | None = None
        self._witnesses: Witnesses | None = None
        self._run_again = False
        self._outdated: set[int] = set()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._catch_up)

    @property
    def is_idle(self) -> bool:
        return self.jobs.idle and not self._pause.isActive()

    def _catch_up(self) -> None:
        outdated, self._outdated = self._outdated, set()
        self.run(outdated, quietly=True)

    def stop(self) -> None:
        self._pause.stop()
        self.jobs.shut_down()

    @property
    def is_open(self) -> bool:
        return self._review is not None

    @property
    def review(self) -> Review:
        assert self._review is not None
        return self._review

    @property
    def project(self) -> Project:
        return self.review.project

    @property
    def witnesses(self) -> Witnesses:
        # Decisions change no event, so the index outlives them.
        known = self._witnesses

        def basis(project: Project) -> tuple:
            return project.sensors, project.contents_key, project.records["instrument"], project.records["axis"]

        if not known or basis(known.project) != basis(self.project):
            known = self._witnesses = Witnesses(self.review)
        return known

    def adopt(self, review: Review | None) -> None:
        self.jobs.drop_visible()
        self._pause.stop()
        self._outdated = set()
        self._review, self._witnesses, self._run_again = review, None, False
        self.opened.emit()
        self.changed.emit()

    def refresh(self, newer: Review | None = None) -> None:
        """`newer` was read by a job, and spares the window from reading that job's results."""
        earlier = newer or self.review
        self._review = Review(earlier.project.reloaded(self.project.author), earlier)
        self.changed.emit()

    def refuse_during_import(self) -> None:
        if self.jobs.running("import"):
            raise DamQCError(tr("An import is being saved. Try again when it has finished."))

    def change(self, edit: Callable[[Project], object], then_run: bool = False) -> None:
        """Saves an edit at once. A DamQCError leaves all as it was, and goes to the caller."""
        self.refuse_during_import()
        before = self.project
        edit(before)
        self.refresh()
        if then_run:
            self.run()
            return
        self._outdated.update(outdated_by(before, self.project))  # as when a reading is rejected
        if self._outdated:
            self._pause.start()

    def set_reviewer(self, name: str) -> None:
        """Another person cannot undo what the last one did."""
        remember_reviewer(name)
        author = self.project.author
        session = author.session if author.name in ("", name) else new_id()
        self._review = Review(self.project.reloaded(Author(name, session)), self.review)
        self.changed.emit()

    def tell_last_action(self) -> None:
        if action := next_to_undo(self.project):
            self.said.emit(tr("Done: {}. Ctrl+Z undoes it.").format(describe(self.project, action)))

    def work(self, key: str, title: str, task: Callable[[Project, Job], Any], done: Callable[[Any], object]) -> None:
        """Runs a job that changes the project, and shows the project as that leaves it."""
        review = self.review

        def in_background(job: Job) -> tuple[Any, Review]:
            outcome = task(review.project, job)
            return outcome, Review(review.project.reloaded(), review)

        def finished(pair: tuple[Any, Review]) -> None:
            self.refresh(pair[1])
            done(pair[0])

        self.jobs.start(key, title, in_background, finished)

    def run(self, only: Collection[int] | None = None, quietly: bool = False) -> None:
        if self.jobs.running("run"):
            self._run_again = True
            return

        def finished(report: Any) -> None:
            if report.failures:
                self.jobs.failed.emit(DamQCError("\n".join(report.failures[:10])))
            done = (
                tr("Analysed {}.").format(words.count(report.analysed, "sensor"))
                if report.analysed or report.cracks
                else tr("Everything is up to date.")
            )
            if not quietly:
                news = news_since(before, self.review)
                self.said.emit(f"{done} {news}{tr('Open events: {:,}.').format(sum(self.review.open_counts.values()))}")
            if self._run_again:
                self.run(quietly=quietly)

        self._run_again, before = False, self.review
        self.work("run", tr("Analysing"), lambda project, job: engine.run(project, job, only), finished)
