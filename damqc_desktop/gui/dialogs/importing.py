"""Shows what was understood of each file, and what it would add, before anything is saved."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from damqc_desktop import engine
from damqc_desktop.figures.series import gaps_in
from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, column, holding, label, row, scrolling, tooltip, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import AmbiguousInput, DamQCError
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import say
from damqc_desktop.model.settings import describe
from damqc_desktop.model.sources import COUNTS, ONE_FILE_ONLY, ImportChoices, Source
from damqc_desktop.model.times import show_time, to_seconds
from damqc_desktop.project.snapshot import Project


@dataclass
class _File:
    path: Path
    chosen: dict[str, Any] | None = None  # None: as remembered for its shape
    source: Source | None = None
    error: DamQCError | None = None
    fresh: bool = False


def _read(files: list[_File], project: Project, job: Job) -> tuple[list[_File], Any]:
    read: list[_File] = []
    for file in files:
        job.step(len(read) / len(files), file.path.name)
        try:
            remembered = project if file.chosen is None else None
            source = (
                file.source
                if file.fresh
                else engine.read_files([file.path], file.chosen or {}, remembered, job.quiet())[0]
            )
            read.append(_File(file.path, file.chosen, source, None, True))
        except DamQCError as error:
            read.append(_File(file.path, file.chosen, error.source, error))
    while True:
        try:
            return read, engine.plan_import(
                project, [file.source for file in read if file.source and not file.error], job
            )
        except AmbiguousInput as error:
            next(file for file in read if file.source is error.source).error = error


class ImportDialog(Dialog):
    """With `unasked`, files that raise no question go straight in."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        paths: Sequence[Path],
        commit: Callable[[Any], None],
        unasked: bool = False,
    ) -> None:
        self.names, self.columns, self.table, self.view = QListWidget(), QListWidget(), Table(), FigureView()
        self.form = Form({name: about for name, about in describe(ImportChoices).items() if name != "columns"})
        self.notes, self.totals = QPlainTextEdit(readOnly=True), label(wrap=True)
        self.notes.setMaximumHeight(84)
        self.names.setMaximumHeight(130)
        self.table.setMinimumHeight(190)
        self.table.verticalHeader().show()
        choices = scrolling(self.form)
        leave_out = button(tr("Leave this file out"), self._leave_out)
        left = holding(
            column(
                label(tr("Files"), "faint"),
                self.names,
                leave_out,
                label(tr("Columns to import"), "faint"),
                (self.columns, 1),
            )
        )
        right = holding(column(label(tr("What was understood; change any of it"), "faint"), choices))
        left.setFixedWidth(240)
        right.setFixedWidth(320)
        body = row(left, (column((self.table, 1), (self.view, 1), self.notes), 1), right)
        super().__init__(
            parent,
            tr("Import"),
            (body, 1),
            self.totals,
            act=lambda: commit(self.plan),
            verb=tr("Import"),
            size=(1220, 620),
        )
        self.session, self.unasked = session, unasked
        self.files: list[_File] = []
        self.plan: Any = None
        self._columns_chosen = ""
        self.names.currentRowChanged.connect(self._show_file)
        self.columns.currentRowChanged.connect(self._show_column)
        self.columns.itemChanged.connect(self._columns_ticked)
        self.form.edited.connect(lambda: self.attempt(self._choices_edited))
        self.finished.connect(lambda: session.jobs.drop("read"))
        project = session.project
        self._start(lambda job: _read([_File(path) for path in engine.expand(paths)], project, job))

    def _start(self, work: Callable[[Job], Any]) -> None:
        self.ok.setEnabled(False)
        self.totals.setText(tr("Reading…"))
        self.session.jobs.start("read", tr("Reading files"), work, self._read_done)

    def _read_again(self) -> None:
        files, project = list(self.files), self.session.project
        self._start(lambda job: _read(files, project, job))

    @property
    def file(self) -> _File | None:
        return self.files[self.names.currentRow()] if 0 <= self.names.currentRow() < len(self.files) else None

    def _read_done(self, outcome: tuple[list[_File], Any]) -> None:
        self.files, self.plan = outcome
        failed = [index for index, file in enumerate(self.files) if file.error]
        current = self.names.currentRow()
        self.names.clear()
        for file in self.files:
            QListWidgetItem(f"{'⚠' if file.error else '✓'} {file.path.name}", self.names).setToolTip(
                tooltip(str(file.path))
            )
        self.names.setCurrentRow(
            current if current in failed else failed[0] if failed else min(max(current, 0), len(self.files) - 1)
        )
        totals = sum((each.counts for each in self.plan.files), Counter[str]())
        text = tr(
            "Readings: {:,} new, {:,} already in the project, {:,} conflicting (both values are kept). "
            "Unreadable rows or cells: {:,}. New sensors: {:,}."
        )
        text = text.format(
            *(totals[name] for name in COUNTS),
            sum(len(each.new_sensors) for each in self.plan.files),
        )
        self.totals.setText(
            tr("{} cannot be read as it stands. Change a choice, or leave it out.").format(
                words.count(len(failed), "file")
            )
            if failed
            else text
        )
        if not self.files:
            self.totals.setText(tr("There are no data files here."))
        self.ok.setEnabled(bool(self.files) and not failed)
        self.ok.setDefault(True)
        if self.unasked and self.ok.isEnabled() and not totals["conflicting"] + totals["unreadable"]:
            self.accept()
        self.unasked = False

    def _show_file(self) -> None:
        self.columns.blockSignals(True)
        self.columns.clear()
        file = self.file
        source = file.source if file and file.source else Source(Path(), "")
        taken = [] if not file or file.error else list(dict.fromkeys(sensor.channel for sensor in source.sensors))
        for heading in dict.fromkeys([*taken, *source.left_out]):
            item = QListWidgetItem(heading, self.columns)
            item.setToolTip(tooltip(heading))
            item.setCheckState(Qt.CheckState.Checked if heading in taken else Qt.CheckState.Unchecked)
        self.columns.setCurrentRow(0)
        self.columns.blockSignals(False)
        self._columns_chosen = source.chosen.get("columns", "")
        self.form.show_values(source.chosen, source.understood)
        width = min(max(map(len, source.preview), default=0), 200)
        self.table.cells.row_heading = lambda line: str(source.preview_from + line + 1)
        self.table.cells.show(
            [str(at + 1) for at in range(width)],
            len(source.preview),
            lambda line, at: "".join(source.preview[line][at : at + 1])[:60],
        )
        self.table.resizeColumnsToContents()
        self.complain(str(file.error).removeprefix(f"{file.path.parent}").lstrip("/\\") if file and file.error else "")
        if file and isinstance(file.error, AmbiguousInput):
            self.form.fields[file.error.choice].setFocus()
        planned = [each for each in self.plan.files if each.source is source]
        self.notes.setPlainText(
            "\n".join(map(say, [*source.problems, *(line for each in planned for line in each.conflicts)]))
        )
        self.notes.setVisible(bool(self.notes.toPlainText()))
        self._show_column()

    def _show_column(self) -> None:
        file, item = self.file, self.columns.currentItem()
        sensors = (
            [sensor for sensor in file.source.sensors if item and sensor.channel == item.text()]
            if file and file.source and not file.error
            else []
        )
        if not sensors:
            return self.view.say(tr("No readings to show."))
        sensor = sensors[0]
        x = to_seconds(sensor.times)
        caption = tr("{}: {}, {} to {}.").format(
            sensor.name, words.count(len(sensor), "reading"), show_time(sensor.times[0]), show_time(sensor.times[-1])
        )
        caption += tr(" This column holds {:,} sensors.").format(len(sensors)) if len(sensors) > 1 else ""
        return self.view.show_figure(
            Figure(
                [
                    Panel(
                        axis_label("Reading", sensor.unit),
                        [Trace("", x, sensor.values, breaks=gaps_in(x, sensor.values))],
                    )
                ],
                caption,
            )
        )

    def _columns_ticked(self) -> None:
        items = [self.columns.item(index) for index in range(self.columns.count())]
        self._columns_chosen = ";".join(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        self.attempt(self._choices_edited)

    def _choices_edited(self) -> None:
        if not (edited := self.file):
            return
        chosen = self.form.values() | ({"columns": self._columns_chosen} if self._columns_chosen else {})
        shared = {name: value for name, value in chosen.items() if name not in ONE_FILE_ONLY}
        for index, file in enumerate(self.files):
            if file is edited:
                self.files[index] = _File(file.path, chosen, file.source)
            elif file.source and edited.source and file.source.shape == edited.source.shape != "":
                own = {name: value for name, value in (file.chosen or {}).items() if name in ONE_FILE_ONLY}
                self.files[index] = _File(file.path, shared | own, file.source)
        self._read_again()

    def _leave_out(self) -> None:
        if self.file:
            del self.files[self.names.currentRow()]
            self.names.takeItem(self.names.currentRow())
            self._read_again()
