"""The files of an import, as the dialog's worker reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from damqc_desktop import engine
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.sources import Knowledge, Source
from damqc_desktop.project.snapshot import Project


@dataclass
class ImportFile:
    path: Path
    in_folder: bool
    chosen: dict[str, Any] | None = None  # None: as remembered for its shape
    source: Source | None = None  # as far as it was read
    error: DamQCError | None = None  # that of reading it
    plan: Any = None

    @property
    def question(self) -> DamQCError | None:
        return self.error or (self.plan and self.plan.question)

    def with_choices(self, chosen: dict[str, Any]) -> "ImportFile":
        """To be read again."""
        return ImportFile(self.path, self.in_folder, chosen)


def _read(file: ImportFile, knowledge: Knowledge) -> ImportFile:
    knowledge = knowledge if file.chosen is None else replace(knowledge, choices={})
    try:
        source = engine.read_one(file.path, file.in_folder, file.chosen or {}, knowledge)
    except DamQCError as error:
        return replace(file, source=error.source, error=error)
    return replace(file, source=source, error=None)


def read_and_plan(files: Sequence[ImportFile], project: Project, job: Job) -> tuple[list[ImportFile], Any]:
    knowledge, read = engine.knowledge_of(project), list[ImportFile]()
    for file in files:
        job.step(len(read) / len(files), file.path.name)
        read.append(replace(file) if file.source else _read(file, knowledge))
    if len(read) > 1:
        knowledge = engine.learned_from([file.source for file in read if file.source and not file.error], knowledge)
        read = [_read(file, knowledge) if isinstance(file.error, AmbiguousInput) else file for file in read]
    whole = [file for file in read if file.source and not file.error]
    plan = engine.plan_import(project, [file.source for file in whole if file.source], job)
    for file, own in zip(whole, plan.files, strict=True):
        file.plan = own
    engine.propose(plan, project)
    engine.pair_thermometers(plan, project)
    return read, plan
