"""Chooses what to export, and remembers it."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QWidget,
)

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.assessment import AssessmentDialog
from damqc_desktop.gui.dialogs.forms import Dialog, Form, ask
from damqc_desktop.gui.dialogs.reviewer import as_reviewer
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, button, column, label, named, preferences, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.reporting import SECTIONS
from damqc_desktop.model.settings import Setting, build, describe
from damqc_desktop.model.times import Period
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.options import ExportOptions, keep_template, templates, usual_dates, usual_template
from damqc_desktop.review.selection import Selection


def last_export() -> dict[str, Any]:
    return json.loads(str(preferences().value("export", "{}")))


_OF_THE_REPORT = ("start", "end", "title", "paper", "all_sensors")  # which each template sets afresh
_OF_THE_FILES = ("pdf", "docx", "workbook", "each_site", "wide", "write_modes", "csv_separator", "csv_decimal")


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, chosen: Sequence[int]) -> None:
        self.session, self.chosen, remembered, options = session, list(chosen), last_export(), describe(ExportOptions)
        self._folders, self._templates = (
            remembered.get("folders", {}),
            remembered.get("templates", {}),
        )  # each project has its own
        self._replace = Path()
        self.template = named(QComboBox(), tr("Template"))
        self.form, self.files = (
            Form({name: options[name] for name in names}) for names in (_OF_THE_REPORT, _OF_THE_FILES)
        )
        self.files.show_values(remembered)
        self.sections = QListWidget()
        for key, title in SECTIONS.items():
            QListWidgetItem(tr(title), self.sections).setData(Role.UserRole, key)
        self.folder = QLineEdit(
            self._folders.get(str(session.project.path)) or str(Path.home() / f"{session.project.path.stem} report")
        )
        self.only_chosen, self.open_after = (
            QCheckBox(tr("Only the sensors chosen in the tree")),
            QCheckBox(tr("Open the result")),
        )
        self.only_chosen.setEnabled(bool(chosen))
        self.open_after.setChecked(remembered.get("open", True))
        self.progress = QProgressBar()
        self.progress.hide()
        self.keep = button(
            tr("Keep as a template…"),
            self._ask_for_a_name,
            tr("The project keeps this title, paper and choice of sections"),
        )
        self.assess = button(tr("Assessment, actions and cover…"), self._assess)
        self.preview = button(tr("Preview"), lambda: self.attempt(self._preview))
        report = column(
            row(label(tr("Template")), (self.template, 1)), self.form, self.only_chosen, None, self.assess, self.keep
        )
        files = column(
            self.files,
            label(tr("Readings, events and the audit log are always written as CSV."), "faint", True),
            None,
            self.open_after,
        )
        target = row(label(tr("Folder")), (self.folder, 1), button(tr("Browse…"), self._browse))
        middle = row((report, 5), (column(label(tr("Sections of the report"), "faint"), self.sections), 4), (files, 4))
        super().__init__(
            parent,
            tr("Export"),
            target,
            (middle, 1),
            self.progress,
            act=self._start,
            verb=tr("Export"),
            size=(880, 400),
        )
        self.buttons.addButton(self.preview, QDialogButtonBox.ButtonRole.ActionRole)
        self._list_templates(
            self._templates.get(str(session.project.path)) or usual_template(Selection(session.project))
        )
        self.template.activated.connect(lambda: self.attempt(self._show_template))
        session.jobs.progressed.connect(self._progressed)
        self.finished.connect(lambda: session.jobs.drop("export"))

    @property
    def _sensors(self) -> list[int] | None:
        return self.chosen if self.only_chosen.isChecked() else None

    def _list_templates(self, chosen: str) -> None:
        self.template.clear()
        for name, each in templates(self.session.project).items():
            self.template.addItem(each.name if each.id else tr(each.name.capitalize()), name)
        self.template.setCurrentIndex(max(self.template.findData(chosen.casefold()), 0))
        self.attempt(self._show_template)

    def _show_template(self) -> None:
        project = self.session.project
        own, hints = (
            templates(project)[self.template.currentData()],
            {"start": tr("the first reading"), "end": tr("the last reading")},
        )
        shown = {"title": own.title, "paper": own.paper, "all_sensors": own.all_sensors}
        self.form.show_values(shown, hints)
        for at, key in enumerate(SECTIONS):
            self.sections.item(at).setCheckState(
                Qt.CheckState.Checked if key in own.sections else Qt.CheckState.Unchecked
            )
        self.form.show_values(
            shown | dict(zip(hints, usual_dates(Selection(project, self._sensors), own), strict=True)), hints
        )

    def _options(self) -> ExportOptions:
        ticked = [
            key for at, key in enumerate(SECTIONS) if self.sections.item(at).checkState() == Qt.CheckState.Checked
        ]
        if not ticked:
            raise DamQCError(tr("Choose at least one section."))
        values = (
            self.form.values()
            | self.files.values()
            | {"sections": " ".join(ticked), "template": self.template.currentData()}
        )
        Period.parse(values.get("start"), values.get("end"))
        return build(ExportOptions, values)

    def _ask_for_a_name(self) -> None:
        def keep(values: dict[str, Any]) -> None:
            self.session.change(lambda project: keep_template(project, values["name"], self._options()))
            self._list_templates(values["name"])

        fields = {"name": Setting("", "Name", "It replaces any template of that name, in this project.")}
        ask(self, tr("Keep as a template"), fields, {"name": self.template.currentText()}, keep, verb=tr("Keep"))

    def _assess(self) -> None:
        project, dates = self.session.project, (self.form.fields["start"].text(), self.form.fields["end"].text())
        site = project.sensors[self.chosen[0]].site if self.chosen else project.sites[0]

        def show() -> None:
            Period.parse(*dates)
            AssessmentDialog(self, self.session, site, dates if all(dates) else ("", "")).open()

        as_reviewer(self, self.session, lambda: self.attempt(show))

    def _work(self, task: Callable[[Project, Job], Any], done: Callable[[Any], object]) -> None:
        project = self.session.project

        def work(job: Job) -> Any:
            if not all(map(project.is_current, project.sensors)):  # as just after a rejection
                with suppress(DamQCError):  # a project that is read-only is exported as it stands, as a draft
                    engine.run(project, job)
            return task(project.reloaded(), job)

        self._set_busy(True)
        self.session.jobs.start("export", tr("Exporting"), work, done, self._failed)

    def _set_busy(self, is_busy: bool) -> None:
        self.progress.setVisible(is_busy)
        for each in (self.ok, self.preview):
            each.setEnabled(not is_busy)

    def _preview(self) -> None:
        options, sensors = self._options(), self._sensors

        def draw(project: Project, job: Job) -> bytes:
            from damqc_desktop.report.export import preview

            return preview(project, options, job, sensors)

        def show(data: bytes) -> None:
            from damqc_desktop.gui.dialogs.preview import PreviewDialog

            self.session.refresh()
            self._set_busy(False)
            PreviewDialog(self, data, self.accept).open()

        self._work(draw, show)

    def _browse(self) -> None:
        self.folder.setText(
            QFileDialog.getExistingDirectory(self, tr("Export to"), self.folder.text()) or self.folder.text()
        )

    def _progressed(self, fraction: float, text: str) -> None:
        self.progress.setValue(round(100 * fraction))
        self.progress.setFormat(tr(text))

    def accept(self) -> None:
        """It stays open while it works, so that Cancel is at hand."""
        self.attempt(self._start)

    def _start(self) -> None:
        options, folder, path = (
            self._options(),
            Path(self.folder.text().strip()).expanduser(),
            str(self.session.project.path),
        )
        if not self.folder.text().strip():
            raise DamQCError(tr("Choose a folder to export to."))
        if any(folder.glob("*/readings.csv" if options.each_site else "readings.csv")) and folder != self._replace:
            self._replace = folder
            raise DamQCError(
                tr("This folder already holds an export. Choose another, or press Export again to replace it.")
            )
        kept = {"folders": self._folders | {path: str(folder)}, "templates": self._templates | {path: options.template}}
        preferences().setValue("export", json.dumps(self.files.values() | kept | {"open": self.open_after.isChecked()}))
        sensors = self._sensors

        def write(project: Project, job: Job) -> list[Path]:
            from damqc_desktop.report.export import export

            return export(project, folder, options, job, sensors)

        self._work(write, self._done)

    def _failed(self, error: Exception) -> None:
        self._set_busy(False)
        self.complain(str(error)) if isinstance(error, DamQCError) else self.session.jobs.failed.emit(error)

    def _done(self, files: list[Path]) -> None:
        self.session.refresh()
        folder = Path(os.path.commonpath([file.parent for file in files]))
        self.session.said.emit(tr("Wrote {} in {}").format(words.count(len(files), "file"), folder))
        if self.open_after.isChecked():
            report = next(
                (file for file in reversed(files) if file.parent == folder and file.suffix in (".pdf", ".docx")), folder
            )
            QDesktopServices.openUrl(QUrl.fromLocalFile(report.absolute()))
        self.done(Dialog.DialogCode.Accepted)
