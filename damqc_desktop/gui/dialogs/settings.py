"""Settings for a sensor, its group, its site or the project."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QComboBox, QListWidget, QStackedWidget, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, label, row, scrolling, tr
from damqc_desktop.model.settings import Setting, default_of
from damqc_desktop.project import edits
from damqc_desktop.project.snapshot import PROJECT_SCOPE, Project, SensorInfo


class SettingsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        sections: Mapping[str, Mapping[str, Setting]],
        info: SensorInfo | None,
        page: str = "General",
    ) -> None:
        self.scope, self.titles, pages = QComboBox(), QListWidget(), QStackedWidget()
        self.forms = {title: Form(settings, with_help=True) for title, settings in sections.items()}
        for title, form in self.forms.items():
            pages.addWidget(scrolling(form))
            self.titles.addItem(tr(title))
        self.titles.setFixedWidth(150)
        self.reset = button(tr("Back to the defaults"), lambda: self._show({}))
        hint = label(
            tr("An empty field, or a choice in brackets, follows the group, the site or the project."), "faint"
        )
        top = row(label(tr("Apply to")), (self.scope, 1), self.reset)
        super().__init__(
            parent,
            tr("Settings"),
            top,
            hint,
            (row(self.titles, (pages, 1)), 1),
            act=self._save,
            verb=tr("Save and analyse"),
            size=(820, 580),
        )
        self.session = session
        self.scopes = list(info.scopes) if info else [PROJECT_SCOPE]
        self.scope.addItem(tr("The whole project"))
        if info:
            self.scope.addItems(
                [
                    tr("Site: {}").format(info.site or session.project.title),
                    tr("Group: {}").format(info.group),
                    tr("Sensor: {}").format(info.name),
                ]
            )
        self._level = len(self.scopes) - 1
        self._edited = {scope: session.project.settings([scope]) for scope in self.scopes}
        self.scope.setCurrentIndex(self._level)
        self.scope.activated.connect(self._change_scope)
        self.titles.currentRowChanged.connect(pages.setCurrentIndex)
        self.titles.setCurrentRow(list(sections).index(page))
        self.forms["General"].edited.connect(lambda: self.attempt(lambda: self._show(self._values())))
        self._show(self._edited[self.scopes[self._level]])

    def _values(self) -> dict[str, Any]:
        return engine.checked({name: value for form in self.forms.values() for name, value in form.values().items()})

    def _show(self, values: dict[str, Any]) -> None:
        above = {name: value for scope in self.scopes[: self._level] for name, value in self._edited[scope].items()}
        for form in self.forms.values():
            form.show_values(
                values, {name: default_of(about, above | values) for name, about in form.settings.items()} | above
            )

    def _keep(self) -> None:
        self._edited[self.scopes[self._level]] = self._values()

    def _change_scope(self, level: int) -> None:
        if self.attempt(self._keep):
            self._level = level
            self._show(self._edited[self.scopes[level]])
        self.scope.setCurrentIndex(self._level)

    def _save(self) -> None:
        self._keep()

        def save(project: Project) -> None:
            with project.one_action() as together:
                for scope, values in self._edited.items():
                    edits.set_settings(together, scope, values)

        self.session.change(save, then_run=True)
