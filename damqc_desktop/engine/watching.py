"""Follows a folder of growing logger files and raises the alarms, once each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from damqc_desktop.engine.running import run
from damqc_desktop.ingest import importing
from damqc_desktop.ingest.readers.files import expand, read_source
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import show_time
from damqc_desktop.project.journal import AUTOMATIC
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.alarms import raise_alarms
from damqc_desktop.review.queue import Review


@dataclass
class News:
    imported: list[str] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    analysed: bool = False


class Watcher:
    def __init__(self, folder: Path, choices: Mapping[str, Any] | None = None) -> None:
        if not folder.is_dir():
            raise DamQCError(f"{folder}: there is no such folder.")
        self.folder, self.choices = folder, choices or {}
        self._seen: dict[Path, tuple[int, int]] = {}
        self._checked = "", ""  # how the project stood
        self._review: Review | None = None
        self._reported: set[str] = set()
        self._failing = False

    def _import(self, project: Project, file: Path, news: News, job: Job) -> Project:
        try:
            status = file.stat()
        except OSError:  # moved away since the folder was listed
            return project
        version = status.st_size, status.st_mtime_ns
        if self._seen.get(file) != version:
            try:
                source = read_source(
                    file, self.choices, lambda shape: project.profiles.get(shape, {}), whole_lines=True
                )
                plan = importing.plan_import(project, [source], job)
            except DamQCError as error:
                # A new file has only its heading at first. It is tried again when it grows.
                if str(error) not in self._reported:
                    self._reported.add(str(error))
                    news.problems.append(str(error))
                if error.source and not error.source.sha256:  # the logger had it locked
                    return project
            else:
                if importing.commit_import(project, plan, job):
                    news.imported.append(f"{file.name}: {plan.files[0].summary}")
                    project = project.reloaded()
            self._seen[file] = version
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
        for item in raise_alarms(review):
            info = review.project.every_sensor[item.sensor]
            news.alarms.append(
                f"{show_time(item.event.start)}  {f'{info.site} {info.name}'.strip()}: {item.event.reason}"
            )
        # A failed analysis stays out of date, and must not be tried again every second.
        self._checked = state if not report.failures else (review.project.journal.seal, review.project.contents_key)

    def poll(self, project: Project, job: Job) -> News:
        """What could not be saved now, because the project was busy, is tried again at the next poll."""
        news = News()
        try:
            project = project.reloaded(AUTOMATIC)  # its imports are nobody's to undo with Ctrl+Z
            if not self.folder.is_dir():
                raise DamQCError(f"{self.folder}: the watched folder cannot be reached, so no alarm can be raised.")
            for file in expand([self.folder]):
                project = self._import(project, file, news, job)
            self._check(project, news, job)
            self._failing = False
        except DamQCError as error:
            news.problems += [] if self._failing else [str(error)]
            self._failing = True
        return news
