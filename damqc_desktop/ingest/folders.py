"""The files that a list of files and folders comes to, and reading them all."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from damqc_desktop.ingest.formats.unread import known_by_suffix
from damqc_desktop.ingest.readers.files import read_source
from damqc_desktop.ingest.readers.headings import heading_key
from damqc_desktop.ingest.sheets import is_a_register
from damqc_desktop.model import words
from damqc_desktop.model.errors import AmbiguousInput, DamQCError, NoReadings
from damqc_desktop.model.job import Job
from damqc_desktop.model.sources import SUFFIXES, Knowledge, Source
from damqc_desktop.project.snapshot import Project

_A_REGISTER = (
    "it is a register of instruments, and holds no readings. Load it under Project ▸ Instruments (--register)."
)


def why_not_data(file: Path) -> str:
    """For a file of a folder; empty if it is worth reading."""
    if file.name.startswith((".", "~$")):
        return "it is a hidden or temporary file."
    if file.suffix.lower() in SUFFIXES:
        return ""
    return known_by_suffix(file.suffix) or "its name is not that of a data file. If it is one, import it by itself."


def expand(paths: Iterable[Path]) -> dict[Path, bool]:
    """Files as given, and those in and below each folder; with whether each was found in a folder."""
    files: dict[Path, bool] = {}
    for path in paths:
        if path.is_dir():
            files |= {file: True for file in sorted(path.rglob("*")) if file not in files and file.is_file()}
        else:
            files[path] = False
    return files


def knowledge_of(project: Project | None) -> Knowledge:
    if not project:
        return Knowledge()
    settled: dict[str, dict[str, Any]] = {}
    for source in project.sources:
        settled.setdefault(source.report.get("shape", ""), {}).update(source.report.get("settled", {}))
    settled.pop("", None)
    headings = {heading_key(info.identity.channel) for info in project.sensors.values()}
    return Knowledge(project.profiles, settled, headings)


def read_one(
    file: Path, in_folder: bool, choices: Mapping[str, Any], knowledge: Knowledge, growing: bool = False
) -> Source:
    """A file of a folder that holds no readings comes back with no sensors, and the reason."""
    if in_folder and (why := why_not_data(file)):
        return Source(file, "", passed_over=why)
    try:
        source = read_source(file, choices, knowledge, growing)
    except DamQCError as error:
        if is_a_register(file):
            return Source(file, "", passed_over=_A_REGISTER)
        if not (in_folder and isinstance(error, NoReadings)):
            raise
        return replace(error.source, sensors=[], passed_over=str(error).removeprefix(f"{file}: "))
    # A date of installation would make one reading of each of its numbers.
    lone = all(len(each) < 3 for each in source.sensors) and not set(knowledge.headings) & {
        heading_key(each.channel) for each in source.sensors
    }
    return Source(file, "", passed_over=_A_REGISTER) if lone and is_a_register(file) else source


def learned_from(sources: Iterable[Source], knowledge: Knowledge) -> Knowledge:
    """Files that come together settle one another, as they would if they came one by one."""
    settled = {shape: dict(own) for shape, own in knowledge.settled.items()}
    for source in sources:
        if source.shape and source.sensors:
            settled[source.shape] = source.settled | settled.get(source.shape, {})
    return replace(knowledge, settled=settled)


def read_files(paths: Sequence[Path], choices: Mapping[str, Any], project: Project | None, job: Job) -> list[Source]:
    files, knowledge = expand(paths), knowledge_of(project)
    sources: dict[Path, Source] = {}
    for file, in_folder in files.items():
        job.step(len(sources) / len(files), f"Reading {file.name}")
        try:
            sources[file] = read_one(file, in_folder, choices, knowledge)
        except AmbiguousInput:
            if len(files) == 1:
                raise
    knowledge = learned_from(sources.values(), knowledge)
    found = [sources.get(file) or read_one(file, in_folder, choices, knowledge) for file, in_folder in files.items()]
    if not any(source.sensors for source in found):
        reasons = "".join(f"\n  {source.path.name}: {source.passed_over}" for source in found)
        raise DamQCError(f"{words.listed([str(path) for path in paths])}: there are no data files here.{reasons}")
    return found
