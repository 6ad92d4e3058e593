"""Follows a folder of growing logger files and raises the alarms, once each."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from damqc_desktop.engine.arrivals import Arrivals
from damqc_desktop.engine.running import run
from damqc_desktop.ingest import folders, importing
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.sources import Knowledge
from damqc_desktop.project.journal import AUTOMATIC
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.alarms import alarm_text, raise_alarms
from damqc_desktop.review.queue import Review

QUIET_SECONDS = 5.0  # a file that has not changed for this long has stopped growing
_EXAMPLES = 5


@dataclass
class News:
    imported: list[str] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    analysed: bool = False
    questions: list[str] = field(default_factory=list)  # alarms too: each holds a file back
    held: list[Path] = field(default_factory=list)  # files that wait for an answer
    silences: list[str] = field(default_factory=list)  # files or gauges that have newly stopped
    late: list[str] = field(default_factory=list)  # all the files that have stopped
    unreachable: str = ""  # why nothing could be looked at
    waiting: bool = False  # for a file to stop growing, before its last line is taken


class Watcher:
    def __init__(self, folder: Path, choices: Mapping[str, Any] | None = None, late_after_hours: float = 0.0) -> None:
        self.folder, self.choices = folder, choices or {}
        self._seen: dict[Path, tuple[int, int]] = {}  # size and time of change, when it was last read to its end
        self._changed_at: dict[Path, tuple[tuple[int, int], float]] = {}
        self._held: dict[Path, str] = {}  # with how the project stood
        self._checked = "", ""  # how the project stood
        self._review: Review | None = None
        self._reported: set[tuple[Path, str]] = set()
        self._known: tuple[str | None, Knowledge] = None, Knowledge()
        self._failing = False
        self._arrivals = Arrivals(late_after_hours)
        self._sites: dict[Path, set[str]] = {}

    def _once(self, file: Path, lines: list[str]) -> list[str]:
        """A growing file is read whole each time, and what was said of it before is not said again."""
        new = [line for line in lines if (file, line) not in self._reported]
        self._reported.update((file, line) for line in new)
        return new

    def _is_growing(self, file: Path, version: tuple[int, int]) -> bool:
        """By this computer's clock too, as the folder may be on one whose clock is ahead."""
        if self._changed_at.get(file, (None, 0))[0] != version:
            self._changed_at[file] = version, time.monotonic()
        return max(time.time() - version[1] / 1e9, time.monotonic() - self._changed_at[file][1]) < QUIET_SECONDS

    def _import(self, project: Project, file: Path, growing: bool, news: News, job: Job) -> tuple[Project, bool]:
        """With whether all of the file has been seen."""
        try:
            source = folders.read_one(file, True, self.choices, self._knowledge(project), growing)
            plan = importing.plan_import(project, [source], job)
            plan.raise_question()
        except DamQCError as error:
            self._held.pop(file, None)
            if isinstance(error, AmbiguousInput):
                self._held[file] = project.journal.seal
                if self._once(file, [f"held for {error.choice}"]):
                    question = str(error).removeprefix(f"{file}: ")
                    news.questions.append(f"{file.name} is held unchecked until you import it by hand: {question}")
            else:
                news.problems += self._once(file, [str(error)])
            # The logger may have had it locked.
            return project, bool(error.source and error.source.sha256 and not error.source.unfinished)
        self._sites[file] = {
            project.every_sensor[target.id].site if target.id else target.identity.site
            for match in plan.files[0].matches
            if (target := match.target)
        }
        if self._held.pop(file, None):
            self._reported = {each for each in self._reported if each[0] != file}
        lines = [f"not read: {source.passed_over}"] if source.passed_over else plan.files[0].account(_EXAMPLES)
        if importing.commit_import(project, plan, job):
            news.imported.append(f"{file.name}: {plan.files[0].summary}")
            if project.sensors and plan.files[0].new_sensors:
                lines.append(f"new to the project, with no limits yet: {', '.join(plan.files[0].new_sensors)}")
            project = project.reloaded()
        news.problems += [f"{file.name}: {line}" for line in self._once(file, lines)]
        return project, not source.unfinished

    def _knowledge(self, project: Project) -> Knowledge:
        if self._known[0] != project.journal.seal:
            self._known = project.journal.seal, folders.knowledge_of(project)
        return self._known[1]

    def _look_at(self, project: Project, file: Path, news: News, job: Job) -> Project:
        try:
            status = file.stat()
        except OSError:  # moved away since the folder was listed
            return project
        version = status.st_size, status.st_mtime_ns
        # The question may since have been answered, by importing the file by hand.
        if self._seen.get(file) != version or self._held.get(file, project.journal.seal) != project.journal.seal:
            growing = self._is_growing(file, version)
            project, whole = self._import(project, file, growing, news, job)
            self._seen[file] = version if whole else (-1, -1)
            self._arrivals.saw(file, status.st_mtime, self._sites.get(file, ()))
            news.waiting |= growing and not whole
        return project

    def _check(self, project: Project, news: News, job: Job) -> None:
        """Analyses the sensors that have rules, ahead of the rest. The alarms are their new events."""
        watched = [key for key, info in project.sensors.items() if info.kind == "crack" or project.limits(key)]
        if (state := (project.journal.seal, project.contents_key)) == self._checked:
            return
        report = run(project, job, watched)
        news.problems += report.failures
        news.analysed = bool(report.analysed or report.cracks)
        review = self._review = Review(project.reloaded(), self._review)
        news.alarms += [alarm_text(review.project, item) for item in raise_alarms(review)]
        news.silences += self._arrivals.of_gauges(review, watched)
        # A failed analysis stays out of date, and must not be tried again every second.
        self._checked = state if not report.failures else (review.project.journal.seal, review.project.contents_key)

    def poll(self, project: Project, job: Job) -> News:
        """What could not be saved now, because the project was busy, is tried again at the next poll."""
        news = News()
        try:
            project = project.reloaded(AUTOMATIC)  # its imports are nobody's to undo with Ctrl+Z
            if not self.folder.is_dir():
                raise DamQCError(f"{self.folder}: the watched folder cannot be reached, so no alarm can be raised.")
            for file in folders.expand([self.folder]):
                if not file.name.startswith(project.path.name):
                    project = self._look_at(project, file, news, job)
            news.held = [file for file in self._held if file.exists()]
            self._check(project, news, job)
            stopped, again = self._arrivals.of_files(self._review.project if self._review else project)
            news.silences, news.late = [*stopped, *news.silences], self._arrivals.late
            news.problems += again + ["Watching has resumed."] * self._failing
            self._failing = False
        except DamQCError as error:
            news.problems += [] if self._failing else [str(error)]
            self._failing, news.unreachable = True, "" if self.folder.is_dir() else str(error)
        return news
