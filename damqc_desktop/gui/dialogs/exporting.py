"""Chooses what to export, and remembers it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QProgressBar, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, column, label, preferences, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import build, describe
from damqc_desktop.model.times import Period
from damqc_desktop.report.options import SECTIONS, ExportOptions


def last_export() -> dict[str, Any]:
    return json.loads(str(preferences().value("export", "{}")))


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, chosen: Sequence[int]) -> None:
        remembered = last_export()
        self._folders = remembered.get("folders", {})  # each project has its own
        self._replace = Path()
        self.form = Form({name: about for name, about in describe(ExportOptions).items() if name != "sections"})
        self.form.show_values(
            remembered, {"start": tr("the first reading; or 2024-03-01"), "end": tr("the last reading; or 2024-03-31")}
        )
        self.sections = {key: QCheckBox(tr(title)) for key, title in SECTIONS.items()}
        for key, box in self.sections.items():
            box.setChecked(key in remembered.get("sections", ExportOptions.sections).split())
        self.folder = QLineEdit(
            self._folders.get(str(session.project.path)) or str(Path.home() / f"{session.project.path.stem} report")
        )
        self.only_chosen = QCheckBox(tr("Only the sensors chosen in the tree"))
        self.only_chosen.setEnabled(bool(chosen))
        self.open_after = QCheckBox(tr("Open the result"))
        self.open_after.setChecked(remembered.get("open", True))
        self.progress = QProgressBar()
        self.progress.hide()
        right = column(
            label(tr("Sections of the PDF"), "faint"),
            *self.sections.values(),
            button(tr("Choose a logo…"), self._choose_logo),
            None,
            self.only_chosen,
            self.open_after,
        )
        target = row(label(tr("Folder")), (self.folder, 1), button(tr("Browse…"), self._browse))
        about = label(
            tr("Readings, events, sensors, crack trends and the audit log are always written as CSV."), "faint"
        )
        super().__init__(
            parent,
            tr("Export"),
            target,
            about,
            row((self.form, 1), right),
            self.progress,
            act=self._start,
            verb=tr("Export"),
            size=(720, 0),
        )
        self.session, self.chosen = session, list(chosen)
        session.jobs.progressed.connect(self._progressed)
        self.finished.connect(lambda: session.jobs.drop("export"))

    def _browse(self) -> None:
        self.folder.setText(
            QFileDialog.getExistingDirectory(self, tr("Export to"), self.folder.text()) or self.folder.text()
        )

    def _choose_logo(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("Logo"), "", tr("Images (*.png *.jpg *.jpeg)"))[0]:
            self.form.fields["logo"].setText(name)

    def _progressed(self, fraction: float, text: str) -> None:
        self.progress.setValue(round(100 * fraction))
        self.progress.setFormat(tr(text))

    def accept(self) -> None:
        """It stays open while it works, so that Cancel is at hand."""
        self.attempt(self._start)

    def _start(self) -> None:
        values = self.form.values() | {
            "sections": " ".join(key for key, box in self.sections.items() if box.isChecked())
        }
        options, folder, project = (
            build(ExportOptions, values),
            Path(self.folder.text().strip()).expanduser(),
            self.session.project,
        )
        Period.parse(options.start, options.end)
        if not self.folder.text().strip():
            raise DamQCError(tr("Choose a folder to export to."))
        if (folder / "readings.csv").exists() and folder != self._replace:
            self._replace = folder
            raise DamQCError(
                tr("This folder already holds an export. Choose another, or press Export again to replace it.")
            )
        # Last month's period is the one thing that must not carry over.
        kept = {name: value for name, value in values.items() if name not in ("start", "end")}
        preferences().setValue(
            "export",
            json.dumps(
                kept
                | {"folders": self._folders | {str(project.path): str(folder)}, "open": self.open_after.isChecked()}
            ),
        )
        sensors = self.chosen if self.only_chosen.isChecked() else None

        def work(job: Job) -> list[Path]:
            from damqc_desktop.report.export import export

            if not all(map(project.is_current, project.sensors)):  # as just after a rejection
                with suppress(DamQCError):  # a project that is read-only is exported as it stands, as a draft
                    engine.run(project, job)
            return export(project.reloaded(), folder, options, job, sensors)

        self.ok.setEnabled(False)
        self.progress.show()
        self.session.jobs.start("export", tr("Exporting"), work, self._done, self._failed)

    def _failed(self, error: Exception) -> None:
        self.ok.setEnabled(True)
        self.progress.hide()
        self.complain(str(error)) if isinstance(error, DamQCError) else self.session.jobs.failed.emit(error)

    def _done(self, files: list[Path]) -> None:
        self.session.refresh()
        self.session.said.emit(tr("Wrote {} in {}").format(words.count(len(files), "file"), files[0].parent))
        if self.open_after.isChecked():
            QDesktopServices.openUrl(
                QUrl.fromLocalFile(next((file for file in files if file.suffix == ".pdf"), files[0].parent).absolute())
            )
        self.done(Dialog.DialogCode.Accepted)
