"""Shows what was understood of each file, and what it would add, before anything is saved."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QPushButton, QTabWidget, QWidget

from damqc_desktop import engine
from damqc_desktop.figures.series import preview
from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.dialogs.import_columns import ImportColumns
from damqc_desktop.gui.dialogs.import_files import ImportFile, read_and_plan
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import (
    Table,
    button,
    column,
    holding,
    label,
    row,
    scrolling,
    tooltip,
    tr,
    without_options,
)
from damqc_desktop.model import words
from damqc_desktop.model.crack_settings import POSITION, WIDTH
from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.job import Job
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.settings import describe
from damqc_desktop.model.sources import COUNTS, ENCODINGS, ONE_FILE_ONLY, ImportChoices, Source

_NOT_IN_THE_FORM = ("columns", "also_take", "leave_out", "continues", "layout")
_COLUMNS = ("time_column", "sensor_column", "site_column")
_OFFSETS = [f"{'+' if half >= 0 else '-'}{abs(half) // 2:02}:{half % 2 * 30:02}" for half in range(-24, 29)]


def _listed(chosen: dict[str, Any], name: str) -> list[str]:
    return [each.strip() for each in chosen.get(name, "").split(";") if each.strip()]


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
        self.names, self.table, self.view = QListWidget(), Table(), FigureView()
        self.columns, self.tabs = ImportColumns(session.project), QTabWidget()
        self.tabs.addTab(self.columns, tr("Columns"))
        self.tabs.addTab(self.table, tr("The file as it is written"))
        self.form = Form(
            {name: about for name, about in describe(ImportChoices).items() if name not in _NOT_IN_THE_FORM},
            listed=(*_COLUMNS, "encoding", "sheet", "utc_offset"),
        )
        self.form.offer("encoding", {name: f"{tr(script)} ({name})" for name, script in ENCODINGS.items()})
        self.notes, self.totals = QPlainTextEdit(readOnly=True), label(wrap=True)
        self.notes.setFixedHeight(62)
        self.view.setFixedHeight(185)
        self.table.verticalHeader().show()
        left = holding(
            column(label(tr("Files"), "faint"), (self.names, 1), button(tr("Leave this file out"), self._leave_out))
        )
        right = holding(column(label(tr("What was understood; change any of it"), "faint"), scrolling(self.form)))
        left.setFixedWidth(190)
        right.setFixedWidth(300)
        body = row(left, (column((self.tabs, 1), self.view, self.notes), 1), right)
        super().__init__(
            parent,
            tr("Import"),
            (body, 1),
            self.totals,
            act=lambda: commit(self.plan),
            verb=tr("Import"),
            size=(1280, 660),
        )
        self.session, self.unasked = session, unasked
        self.files: list[ImportFile] = []
        self.plan: Any = None
        self._had_no_columns = self._was_answered = False
        self.answers: list[QPushButton] = []
        self.names.currentRowChanged.connect(self._show_file)
        self.columns.picked.connect(self._show_column)
        self.columns.taking.connect(self._take)
        self.columns.continuing.connect(
            lambda labels, sensor: self._answer("continues", "; ".join(f"{each}={sensor}" for each in labels))
        )
        self.columns.set_up_changed.connect(self._set_up_changed)
        self.form.edited.connect(lambda: self.attempt(self._form_edited))
        self.finished.connect(lambda: session.jobs.drop("read"))
        project = session.project

        def first_reading(job: Job) -> Any:
            engine.zone_names()  # listed here, away from the window's thread
            return read_and_plan([ImportFile(*each) for each in engine.expand(paths).items()], project, job)

        self._start(first_reading)

    def _start(self, work: Callable[[Job], Any]) -> None:
        self._was_answered |= any(each.hasFocus() for each in self.answers)
        if self._was_answered or self.ok.hasFocus():
            self.names.setFocus()
        for part in (self.ok, *self.answers):
            part.setEnabled(False)
        self.totals.setText(tr("Reading…"))
        self.session.jobs.start("read", tr("Reading files"), work, self._read_done)

    def _read_again(self) -> None:
        self._start(partial(read_and_plan, list(self.files), self.session.project))

    @property
    def file(self) -> ImportFile | None:
        return self.files[self.names.currentRow()] if 0 <= self.names.currentRow() < len(self.files) else None

    def _read_done(self, outcome: tuple[list[ImportFile], Any]) -> None:
        self.files, self.plan = outcome
        if self.form.fields["utc_offset"].count() < 2:
            self.form.offer("utc_offset", {zone: zone for zone in (*_OFFSETS, *engine.zone_names().values())})
        self.columns.adopt(self.plan)
        failed = [index for index, file in enumerate(self.files) if file.question]
        taken = [index for index, file in enumerate(self.files) if file.source and file.source.sensors]
        current = self.names.currentRow()
        self.names.clear()
        for index, file in enumerate(self.files):
            sign = "⚠" if file.question else "✓" if index in taken else "–"
            QListWidgetItem(f"{sign} {file.path.name}", self.names).setToolTip(tooltip(str(file.path)))
        shown = failed or ([min(current, len(self.files) - 1)] if current >= 0 else taken) or [0]
        self.names.setCurrentRow(current if current in failed else shown[0])
        self._show_whether_ready()
        if (
            self.unasked
            and self.ok.isEnabled()
            and len(taken) == len(self.files)
            and not any(map(self._needs_a_look, self.plan.files))
        ):
            for target in self.plan.targets:  # a load is not watched for movement, so none is set unseen
                target.role = ""
            self.accept()
        self.unasked = False

    def _show_whether_ready(self) -> None:
        self._show_totals()
        is_taken = any(file.source and file.source.sensors for file in self.files)
        self.ok.setEnabled(is_taken and not self.columns.unsettled and not any(file.question for file in self.files))
        self.ok.setDefault(True)
        if self.ok.isEnabled() and self._was_answered:  # the button that had the focus has gone
            self.ok.setFocus()
        self._was_answered = False

    def _set_up_changed(self) -> None:
        self._was_answered = any(each.hasFocus() for each in self.answers)
        self._ask(self.file, (self.file and self.file.source) or Source(Path(), ""))
        self._show_whether_ready()

    @staticmethod
    def _needs_a_look(plan: Any) -> bool:
        return bool(plan.counts["conflicting"] + plan.counts["unreadable"] or plan.source.notices)

    def _show_totals(self) -> None:
        if failed := sum(bool(file.question) for file in self.files):
            return self.totals.setText(
                tr("{} cannot go in yet. Answer the question, change a choice, or leave the file out.").format(
                    words.count(failed, "file")
                )
            )
        totals = sum((each.counts for each in self.plan.files), Counter[str]())
        new = [target for target in self.plan.targets if not target.id]
        parts = [
            tr(
                "Readings: {:,} new, {:,} already in the project, {:,} conflicting (both values are kept). "
                "Unreadable rows or cells: {:,}. New sensors: {:,}."
            ).format(*(totals[name] for name in COUNTS), len(new)),
            *(f"{tr(ROLES[each.role])}: {each.shown}." for each in [each for each in new if each.role][:8]),
        ]
        if cracks := [each.shown for each in new if each.kind == "crack"]:
            parts.append(tr("Cracks: {}.").format(words.listed(cracks, 4)))
        if passed := [file.path.name for file in self.files if file.source and file.source.passed_over]:
            parts.append(tr("Not read: {}.").format(words.listed(passed, 4)))
        return self.totals.setText(" ".join(parts) if self.files else tr("There are no files here."))

    def _show_file(self) -> None:
        file = self.file
        source = file.source if file and file.source else Source(Path(), "")
        headings = {heading: heading for heading in source.headings[:300]}
        for name in _COLUMNS:
            self.form.offer(name, headings if name == "time_column" else {"none": tr("none"), **headings})
        self.form.offer("sheet", {sheet: sheet for sheet in source.sheets})
        encoding = source.understood.get("encoding", "")
        shown = {"encoding": f"{tr(ENCODINGS[encoding])}, {encoding}"} if encoding in ENCODINGS else {}
        self.form.show_values(source.chosen, {"sheet": "all" if source.sheets else ""} | source.understood | shown)
        width = min(max(map(len, source.preview), default=0), 200)
        self.table.cells.row_heading = lambda line: str(source.preview_from + line + 1)
        self.table.cells.show(
            [str(at + 1) for at in range(width)],
            len(source.preview),
            lambda line, at: "".join(source.preview[line][at : at + 1])[:60],
        )
        self.table.resizeColumnsToContents()
        self.columns.show_file(file)
        if self._had_no_columns != (not self.columns.matches):
            self._had_no_columns = not self.columns.matches
            self.tabs.setCurrentWidget(self.table if self._had_no_columns else self.columns)
        lines = (
            [tr("Not read: {}").format(source.passed_over)]
            if source.passed_over
            else file.plan.account()
            if file and file.plan
            else []
        )
        self.notes.setPlainText(without_options("\n".join(lines)))
        self.notes.setVisible(bool(lines))
        self._ask(file, source)

    def _ask(self, file: ImportFile | None, source: Source) -> None:
        for each in self.answers:
            self.buttons.removeButton(each)
            each.deleteLater()
        question = file and file.question
        text = str(question).removeprefix(str(source.path.parent)).lstrip("/\\") if question else ""
        if not question and source.repeated_hours:
            text = tr("An hour comes twice, as at a clock change. Choose the logger's zone to put it in order.")
        self.answers = []
        if not question and (gauges := [each.shown for each in self.columns.unsettled]):
            text = tr(
                "Are the readings of {} the crack's true width, or a gauge's position, of which only the "
                "changes count? "
                "A crack can be checked against its allowable width only once its own is known."
            ).format(words.listed(gauges, 6))
            answers = {WIDTH: tr("The crack's width"), POSITION: tr("A position"), "": tr("I don't know yet")}
            self.answers = [button(name, partial(self.columns.settle, reads)) for reads, name in answers.items()]
        self.complain(without_options(text))
        if isinstance(question, AmbiguousInput):
            self.answers = [
                button(tr(text), partial(self._answer, question.choice, value))
                for text, value in question.answers.items()
            ]
            if question.choice in self.form.fields:
                self.form.fields[question.choice].setFocus()
        if question and len(self.files) > 1:
            self.answers.append(button(tr("Leave it out"), self._leave_out))
        for each in self.answers:
            self.buttons.addButton(each, self.buttons.ButtonRole.ActionRole)

    def _show_column(self) -> None:
        chosen = self.columns.selected
        self.view.subject = chosen[0].sensor.name if chosen else ""
        self.view.show_figure(preview(chosen[0].sensor)) if chosen else self.view.say(tr("No readings to show."))

    @property
    def _chosen(self) -> dict[str, Any]:
        file = self.file
        return dict(file.source.chosen if file.source else file.chosen or {}) if file else {}

    def _choose(self, chosen: dict[str, Any]) -> None:
        """For the file that is shown, and for the others of its shape."""
        if not (edited := self.file):
            return
        shared = {name: value for name, value in chosen.items() if name not in ONE_FILE_ONLY}
        for index, file in enumerate(self.files):
            if file is edited:
                self.files[index] = file.with_choices(chosen)
            elif file.source and edited.source and file.source.shape == edited.source.shape != "":
                own = {name: value for name, value in file.source.chosen.items() if name in ONE_FILE_ONLY}
                if shared | own != file.source.chosen:
                    self.files[index] = file.with_choices(shared | own)
        self._read_again()

    def _form_edited(self) -> None:
        self._choose(
            {name: value for name, value in self._chosen.items() if name in _NOT_IN_THE_FORM} | self.form.values()
        )

    def _answer(self, choice: str, value: str) -> None:
        earlier = _listed(self._chosen, choice) if choice == "continues" else []
        self._choose(self._chosen | {choice: "; ".join([*earlier, value])})

    def _take(self, headings: list[str], take: bool) -> None:
        chosen = self._chosen
        for name, wanted in (("also_take", take), ("leave_out", not take)):
            others = [each for each in _listed(chosen, name) if each not in headings]
            chosen[name] = "; ".join(others + headings * wanted)
        self._choose({name: value for name, value in chosen.items() if value})

    def _leave_out(self) -> None:
        if self.file:
            del self.files[self.names.currentRow()]
            self.names.takeItem(self.names.currentRow())
            self._read_again()
