"""Writes a project's outputs: all of them, or none."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.files import staged
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import Period
from damqc_desktop.project.history import read_history
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.contents import READING_COLUMNS, Contents, reading_columns
from damqc_desktop.report.csv_files import ROWS_AT_ONCE, CsvStyle, has_fractions
from damqc_desktop.report.modes import MODE_COLUMNS, mode_columns
from damqc_desktop.report.options import ExportOptions
from damqc_desktop.review.queue import Review
from damqc_desktop.review.selection import Selection


def export(
    project: Project,
    folder: Path,
    options: ExportOptions,
    job: Job,
    sensors: Sequence[int] | None = None,
    inputs: Sequence[Path] = (),
) -> list[Path]:
    """Returns the files written. Neither `inputs` nor the project's own sources are ever overwritten."""
    selection = Selection(project, sensors)
    keys = selection.shown
    if not keys and not selection.removed:
        raise DamQCError(f"{project.path}: there are no sensors to export.")
    style = CsvStyle(options.csv_separator, options.csv_decimal)
    contents = Contents(Review(project), selection, Period.parse(options.start, options.end))
    protected = [project.path, *inputs, *project.source_paths]
    with staged(folder, protected) as scratch, ExitStack() as stack:
        book = None
        if options.workbook:
            from damqc_desktop.report.workbook import Workbook

            book = Workbook(scratch / "report.xlsx", contents.table_names)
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
        for name, table in contents.tables().items():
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
        if options.pdf:
            from damqc_desktop.report.pdf import Report

            Report(scratch / "report.pdf", contents, options, job).write()
        job.check()
        return [folder / file.name for file in sorted(scratch.iterdir())]
