"""Opening, making and importing into projects."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.importing import ImportDialog
from damqc_desktop.gui.dialogs.merging import DisagreementsDialog, MergeDialog
from damqc_desktop.gui.dialogs.register import RegisterDialog
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.start import remember_project
from damqc_desktop.gui.widgets import preferences, tr
from damqc_desktop.model.about import remembered_reviewer, user_folder
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.site import DRAWING_SUFFIXES
from damqc_desktop.model.sources import SUFFIXES
from damqc_desktop.project.database import Database
from damqc_desktop.project.merging import Unrelated
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review import merges
from damqc_desktop.review.audit import describe
from damqc_desktop.review.queue import Review


def _unnamed_path(name: str) -> Path:
    """Work is saved from the first moment, here until the user chooses a place for it."""
    paths = (user_folder() / "projects" / f"{name[:80]}{f' {copy}' * (copy > 1)}.damqc" for copy in count(1))
    return next(path for path in paths if not path.exists())


class Projects(QObject):
    drawing_dropped = Signal(object)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session = window, session

    def _start_folder(self) -> str:
        return str(preferences().value("folder", str(Path.home())))

    def _load(self, title: str, make: Callable[[Job], Project], then: Callable[[], object] = lambda: None) -> None:
        def loaded(review: Review) -> None:
            if review.project.sensors:
                remember_project(review.project.path)
            self.session.adopt(review)
            if upgrade := review.project.just_upgraded:
                self.session.said.emit(f"{describe(review.project, upgrade)}.")
            then()

        self.session.jobs.start("open", title, lambda job: Review(make(job)), loaded)

    def open(self, path: Path, then: Callable[[], object] = lambda: None, create: bool = False) -> None:
        name = remembered_reviewer()
        self._load(tr("Opening"), lambda job: Project.open(path, name, create), then)

    def choose_project(self) -> None:
        if name := QFileDialog.getOpenFileName(
            self.window, tr("Open a project"), self._start_folder(), tr("DamQC projects (*.damqc)")
        )[0]:
            self.open(Path(name))

    def _choose_new_path(self, title: str, suggestion: str) -> Path | None:
        name, _ = QFileDialog.getSaveFileName(
            self.window,
            title,
            str(Path(self._start_folder(), suggestion)),
            tr("DamQC projects (*.damqc)"),
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        path = Path(name if name.lower().endswith(".damqc") else f"{name}.damqc")
        if name and path.exists():
            raise DamQCError(
                tr("{} already exists, and a project is never overwritten. Choose another name.").format(path)
            )
        return path if name else None

    def new(self) -> None:
        if path := self._choose_new_path(tr("New project"), "project.damqc"):
            self.open(path, create=True)

    def save_as(self) -> None:
        project = self.session.project
        if path := self._choose_new_path(tr("Save the project as"), project.path.name):

            def copy(job: Job) -> Project:
                project.database.copy_to(path)
                return Project(Database.open(path), project.author)

            self._load(tr("Saving"), copy)

    def choose_merge(self) -> None:
        if name := QFileDialog.getOpenFileName(
            self.window, tr("Merge another copy"), self._start_folder(), tr("DamQC projects (*.damqc)")
        )[0]:
            self.merge(Path(name))

    def merge(self, path: Path, or_open: bool = False) -> None:
        """Shows first what it would bring. With `or_open`, a project that is no copy of this one is opened."""
        session, project = self.session, self.session.project

        def merged(summary: merges.Summary) -> None:
            session.said.emit(tr("Merged. {}").format(" ".join(summary.lines)))
            session.run(quietly=True)
            if summary.disagreements:
                DisagreementsDialog(self.window, session).open()

        def start() -> None:
            session.refuse_during_import()
            session.work("import", tr("Merging"), lambda own, job: merges.merge(own, path, job), merged)

        def failed(error: Exception) -> None:
            self.open(path) if or_open and isinstance(error, Unrelated) else session.jobs.failed.emit(error)

        session.jobs.start(
            "open",
            tr("Comparing"),
            lambda job: merges.merge(project, path, job, trial=True),
            lambda summary: MergeDialog(self.window, path, summary, start, lambda: self.open(path)).open(),
            failed,
        )

    def demo(self) -> None:
        path, name = _unnamed_path("Simulated dam"), remembered_reviewer()
        self._load(tr("Building the simulated dam"), lambda job: engine.build_demo(path, job, name))

    def choose_files(self) -> None:
        kinds = tr("Sensor files ({});;All files (*)").format(
            " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        )
        self.take(
            [
                Path(name)
                for name in QFileDialog.getOpenFileNames(self.window, tr("Import files"), self._start_folder(), kinds)[
                    0
                ]
            ]
        )

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self.window, tr("Import a folder"), self._start_folder()):
            self.take([Path(name)])

    def take(self, paths: Sequence[Path], unasked: bool = False) -> None:
        """Whatever was dropped or named: a project is opened, and the rest imported."""
        projects = [path for path in paths if path.suffix.lower() == ".damqc"]
        files = [path for path in paths if path not in projects]
        if paths:
            preferences().setValue("folder", str(paths[0].absolute().parent))
        if len(paths) == len(projects) == 1 and self.session.is_open:
            self.merge(projects[0], or_open=True)
        elif projects:
            self.open(projects[0], lambda: self.take(files))
        elif files and not self.session.is_open:
            self.open(
                _unnamed_path(files[0].absolute().stem),
                lambda: self._import(files, unasked).rejected.connect(self._discard_if_empty),
                create=True,
            )
        elif len(files) == 1 and files[0].suffix.lower() in DRAWING_SUFFIXES:
            self.drawing_dropped.emit(files[0])
        elif len(files) == 1 and engine.is_a_register(files[0]):
            (dialog := RegisterDialog(self.window, self.session)).open()
            dialog.load(files[0])
        elif files:
            self._import(files, False)

    def _discard_if_empty(self) -> None:
        if self.session.is_open and not (project := self.session.project).actions:
            self.session.adopt(None)
            project.path.unlink(missing_ok=True)

    def _import(self, files: Sequence[Path], unasked: bool) -> ImportDialog:
        def saved(changed: bool) -> None:
            remember_project(self.session.project.path)
            self.session.run() if changed else self.session.said.emit(tr("These files hold nothing new."))

        def commit(plan: Any) -> None:
            self.session.work(
                "import", tr("Importing"), lambda project, job: engine.commit_import(project, plan, job), saved
            )

        self.session.refuse_during_import()
        dialog = ImportDialog(self.window, self.session, files, commit, unasked)
        dialog.open()
        return dialog
