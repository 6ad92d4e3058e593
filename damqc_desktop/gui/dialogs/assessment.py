"""The engineer's assessment, recommendations and actions for a site, and the cover of its reports."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, cast

from PySide6.QtWidgets import QComboBox, QFileDialog, QHeaderView, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, column, holding, label, named, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.reporting import COVER_FIELDS, Assessment, Cover, Task
from damqc_desktop.model.site import OfASite
from damqc_desktop.project import photos
from damqc_desktop.project import site as records
from damqc_desktop.project.blobs import key_of
from damqc_desktop.project.journal import id_from, new_id
from damqc_desktop.review.assessing import assessment_of, newest_month

_COLUMNS = {"text": "Action", "owner": "Owner", "due": "Due", "closed": "Closed on", "outcome": "Progress or outcome"}
_ABOUT_ACTIONS = (
    "An action stands in every report until it is closed. Write dates as 2024-03-31. Clear a row to remove it."
)


class AssessmentDialog(Dialog):
    """What is typed for one site or period is kept while another is looked at, and all is saved together."""

    def __init__(self, parent: QWidget, session: Session, site: str, dates: tuple[str, str] = ("", "")) -> None:
        self.session, project = session, session.project
        self._made: dict[tuple[str, int], OfASite] = {}
        self._removed: list[OfASite] = []
        self._logos: list[bytes] = []
        self.sites = named(QComboBox(), tr("Site"))
        for each in project.sites:
            self.sites.addItem(each or project.title, each)
        self.sites.setCurrentIndex(max(self.sites.findData(site), 0))
        month = newest_month(project, self.sites.currentData())
        self.start, self.end = (
            named(QLineEdit(text or month), tr(name)) for text, name in zip(dates, ("From", "To"), strict=True)
        )
        self.text, self.recommendations = QPlainTextEdit(tabChangesFocus=True), QPlainTextEdit(tabChangesFocus=True)
        self.actions_sheet, self.cover, self.logo = (
            Sheet(list(map(tr, _COLUMNS.values()))),
            Form(COVER_FIELDS, with_help=True),
            label(look="faint"),
        )
        self.actions_sheet.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.actions_sheet.setColumnWidth(4, 200)
        self.actions_sheet.setTabKeyNavigation(True)
        self.tabs = QTabWidget()
        texts = (
            label(tr("Your assessment of the structure in this period")),
            (self.text, 3),
            label(tr("Recommendations, one to a line")),
            (self.recommendations, 2),
        )
        closing = row((label(tr(_ABOUT_ACTIONS), "faint", True), 1), button(tr("Close it today"), self._close_action))
        logo = row(
            button(tr("Choose a logo…"), lambda: self.attempt(self._choose_logo)),
            button(tr("No logo"), lambda: self._set_logo("")),
            (self.logo, 1),
        )
        for title, parts in (
            (tr("Assessment"), texts),
            (tr("Actions"), ((self.actions_sheet, 1), closing)),
            (tr("Cover"), (self.cover, logo, None)),
        ):
            self.tabs.addTab(holding(column(*parts, margin=4)), title)
        top = row((self.sites, 1), label(tr("From")), self.start, label(tr("To")), self.end)
        super().__init__(
            parent,
            tr("Assessment, actions and cover"),
            top,
            (self.tabs, 1),
            act=self._save,
            verb=tr("Save"),
            size=(800, 520),
        )
        self._show()
        for signal in (self.sites.activated, self.start.editingFinished, self.end.editingFinished):
            signal.connect(lambda *_: self.attempt(self._turn))
        self.text.setFocus()

    def _drafted(self, own: OfASite) -> OfASite:
        return self._made.get((own.topic, own.id), own)

    def _show(self) -> None:
        project, site = self.session.project, self.sites.currentData()
        self._assessment = cast(
            Assessment, self._drafted(assessment_of(project, site, self.start.text(), self.end.text()))
        )
        self._cover = cast(
            Cover, self._drafted(records.the(project, Cover, site) or Cover(id_from("cover", site), site))
        )
        drafts = (each for each in self._made.values() if isinstance(each, Task) and each.site == site)
        gone = {each.id for each in self._removed}
        self._tasks = [
            each
            for each in {each.id: each for each in (*records.kept(project, Task, site), *drafts)}.values()
            if each.id not in gone
        ]
        self._tasks.sort(key=lambda each: bool(each.closed))
        self.text.setPlainText(self._assessment.text)
        self.recommendations.setPlainText(self._assessment.recommendations)
        self.cover.show_values({name: getattr(self._cover, name) for name in COVER_FIELDS})
        self.actions_sheet.fill([[getattr(each, name) for name in _COLUMNS] for each in self._tasks], 12)
        self._set_logo(self._cover.logo)

    def _typed(self) -> tuple[list[OfASite], list[OfASite]]:
        """What has been changed, and the actions that have been cleared."""
        sheet, site, filled = self.actions_sheet, self._assessment.site, self.actions_sheet.filled_rows()
        cover: dict[str, Any] = dict.fromkeys(COVER_FIELDS, "") | self.cover.values()
        pairs: list[tuple[OfASite | None, OfASite]] = [
            (
                self._assessment,
                replace(
                    self._assessment,
                    text=self.text.toPlainText().strip(),
                    recommendations=self.recommendations.toPlainText().strip(),
                ),
            ),
            (
                self._cover,
                replace(self._cover, **cover, logo=self._logo),
            ),
        ]
        for line in filled:
            was = self._tasks[line] if line < len(self._tasks) else None
            typed = {name: sheet.text(line, at) for at, name in enumerate(_COLUMNS)}
            try:
                pairs.append(
                    (
                        was,
                        Task(
                            was.id if was else new_id(),
                            site,
                            raised=was.raised if was else self._assessment.start,
                            **typed,
                        ),
                    )
                )
            except DamQCError as error:
                raise DamQCError(tr("Action {}: {}").format(line + 1, error)) from None
        return [new for old, new in pairs if new != old], [
            each for line, each in enumerate(self._tasks) if line not in filled
        ]

    def _turn(self) -> None:
        """To another site or period."""
        changed, cleared = self._typed()
        assessment_of(self.session.project, self.sites.currentData(), self.start.text() or "?", self.end.text() or "?")
        self._made |= {(each.topic, each.id): each for each in changed}
        self._removed += cleared
        self._show()

    def _close_action(self) -> None:
        if (line := self.actions_sheet.currentRow()) in self.actions_sheet.filled_rows():
            self.actions_sheet.put(line, list(_COLUMNS).index("closed"), str(date.today()))

    def _set_logo(self, key: str) -> None:
        self._logo = key
        self.logo.setText(tr("The cover has a logo.") * bool(key))

    def _choose_logo(self) -> None:
        if name := QFileDialog.getOpenFileName(self, tr("Logo"), "", tr("Images (*.png *.jpg *.jpeg)"))[0]:
            self._logos.append(photos.scaled_down(Path(name), tr("the logo")))
            self._set_logo(key_of(self._logos[-1]))

    def has_unsaved_work(self) -> bool:
        try:
            return bool(self._made or self._removed) or any(self._typed())
        except DamQCError:
            return True

    def _save(self) -> None:
        self._turn()
        self.session.refuse_during_import()
        gone, known = (
            {each.id for each in self._removed},
            {each.id for each in records.kept(self.session.project, Task)},
        )
        photos.keep_photos(self.session.project, self._logos)
        made = [each for each in self._made.values() if each.id not in gone]
        self.session.change(
            lambda project: records.save(project, made, [each for each in self._removed if each.id in known])
        )
