"""Writes a project's outputs: all of them, or none."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.files import staged
from damqc_desktop.model.job import Job
from damqc_desktop.model.reporting import Template
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.csv_files import ROWS_AT_ONCE, CsvStyle, has_fractions
from damqc_desktop.report.modes import MODE_COLUMNS, mode_columns
from damqc_desktop.report.options import ExportOptions, period_for, template_for
from damqc_desktop.report.tables import READING_COLUMNS, Tables, reading_columns
from damqc_desktop.review.queue import Review
from damqc_desktop.review.selection import Selection


def _contents(review: Review, options: ExportOptions, sensors: Sequence[int] | None) -> tuple[Contents, Template]:
    selection = Selection(review.project, sensors)
    if not selection.shown and not selection.removed:
        raise DamQCError(f"{review.project.path}: there are no sensors to export.")
    return Contents(review, selection, period_for(selection, options)), template_for(selection, options)


def _write_report(contents: Contents, template: Template, folder: Path, options: ExportOptions, job: Job) -> None:
    from damqc_desktop.report.composing import compose
    from damqc_desktop.report.parts.subject import Subject

    document = compose(Subject(contents, template, job), options.logo)
    if options.pdf:
        from damqc_desktop.report.pdf import write_pdf

        write_pdf(document, folder / "report.pdf", job)
    if options.docx:
        from damqc_desktop.report.word import write_word

        write_word(document, folder / "report.docx", job)


def _by_site(project: Project, sensors: Sequence[int] | None) -> dict[str, list[int]]:
    """By the name of each site's folder."""
    found: dict[str, list[int]] = {}
    for site in project.sites:
        name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", site)[:80].strip(" .") or "site"
        while name.casefold() in map(str.casefold, found) or re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name, re.I):
            name += "_"
        if own := [
            key for key in (project.sensors if sensors is None else sensors) if project.sensors[key].site == site
        ]:
            found[name] = own
    return found


def preview(project: Project, options: ExportOptions, job: Job, sensors: Sequence[int] | None = None) -> bytes:
    """The PDF that an export would write; the first site's, where each gets one."""
    sensors = next(iter(_by_site(project, sensors).values()), []) if options.each_site else sensors
    contents, template = _contents(Review(project), options, sensors)
    for done, key in enumerate(contents.selection.shown):
        job.step(done / len(contents.selection.shown), "Reading the sensors")
        contents.add(read_history(project, key))
    with tempfile.TemporaryDirectory() as scratch:
        _write_report(contents, template, Path(scratch), replace(options, pdf=True, docx=False), job)
        return Path(scratch, "report.pdf").read_bytes()


def export(
    project: Project,
    folder: Path,
    options: ExportOptions,
    job: Job,
    sensors: Sequence[int] | None = None,
    inputs: Sequence[Path] = (),
) -> list[Path]:
    """Returns the files written. Neither `inputs` nor the project's own sources are ever overwritten."""
    review, protected = Review(project), [project.path, *inputs, *project.source_paths]
    by_site = _by_site(project, sensors) if options.each_site else {}
    parts: dict[Path, Sequence[int] | None] = {folder / name: own for name, own in by_site.items()}
    # Whatever is wrong with one site's options is found before anything is written.
    wanted = {target: _contents(review, options, own) for target, own in (parts or {folder: sensors}).items()}
    return [file for target, each in wanted.items() for file in _write(*each, target, options, job, protected)]


def _write(
    contents: Contents, template: Template, folder: Path, options: ExportOptions, job: Job, protected: list[Path]
) -> list[Path]:
    project, keys, tables = contents.project, contents.selection.shown, Tables(contents, job)
    style = CsvStyle(options.csv_separator, options.csv_decimal)
    with staged(folder, protected) as scratch, ExitStack() as stack:
        book = None
        if options.workbook:
            from damqc_desktop.report.workbook import Workbook

            book = Workbook(scratch / "report.xlsx", tables.table_names)
            stack.callback(book.abandon)
        cleaned, any_fractions = {}, False
        with ExitStack() as files:
            file = files.enter_context((scratch / "readings.csv").open("wb"))
            style.start(file, READING_COLUMNS)
            modes = files.enter_context((scratch / "modes.csv").open("wb")) if options.write_modes else None
            if modes:
                style.start(modes, MODE_COLUMNS)
            for done, key in enumerate(keys):
                history = read_history(project, key)
                contents.add(history)
                rows = contents.period.rows(history.sensor.times)
                fractions = has_fractions(history.sensor.times)
                any_fractions |= fractions
                for start in range(rows.start, rows.stop, ROWS_AT_ONCE):
                    job.step(done / len(keys), "Writing the readings")
                    columns = reading_columns(history, slice(start, min(start + ROWS_AT_ONCE, rows.stop)))
                    style.write_columns(file, columns, fractions)
                    if book:
                        book.add_readings(columns)
                if modes:
                    for columns in mode_columns(project, history, contents.period, job):
                        style.write_columns(modes, columns, fractions)
                if options.wide:
                    known = np.flatnonzero(~np.isnan(history.accepted[rows])) + rows.start
                    cleaned[history.info.name] = history.sensor.times[known], history.accepted[known]
        for name, table in tables.tables().items():
            with (scratch / f"{name}.csv").open("wb") as file:
                style.write_table(file, table, any_fractions)
            if book:
                book.add_table(name, table)
        if options.wide:
            with (scratch / "cleaned.csv").open("wb") as file:
                style.write_wide(file, cleaned, job)
        if book:
            job.step(1, "Packing the workbook")
            book.close()
        if options.pdf or options.docx:
            _write_report(contents, template, scratch, options, job)
        job.check()
        return [folder / file.name for file in sorted(scratch.iterdir())]
