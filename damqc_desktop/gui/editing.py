"""The commands that open a dialog on the chosen sensors or on the project."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.corrections import CalibrationDialog, ReadingDialog, RezeroDialog
from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.dialogs.limits import LimitsDialog
from damqc_desktop.gui.dialogs.loads import LoadsDialog
from damqc_desktop.gui.dialogs.settings import SettingsDialog
from damqc_desktop.gui.session import Session, reviewer
from damqc_desktop.gui.widgets import message, preferences, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import KINDS
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import Period, show_date, show_time
from damqc_desktop.project import edits
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.review.queue import Item

_PROPERTIES = {
    "name": Setting("", "Name", "Later files still find the sensor by its heading."),
    "site": Setting("", "Site", "Sensors of one site share their loads."),
    "group": Setting("", "Group", "Sensors of one group count as related."),
    "kind": Setting(
        "", "Kind", "Decides which readings are impossible. A crack is rated in the risk grid.", choices=KINDS
    ),
    "unit": Setting("", "Unit", "A label only: readings are not converted."),
    "notes": Setting("", "Notes", "Shown with the sensor and in the report."),
}


class Editing:
    def __init__(self, window: QWidget, session: Session, chosen: Callable[[], list[int]]) -> None:
        self.window, self.session, self.chosen = window, session, chosen

    def _sensors(self) -> list[SensorInfo]:
        if not (keys := self.chosen()):
            raise DamQCError(tr("Choose a sensor in the project tree first."))
        return [self.session.project.sensors[key] for key in keys]

    def properties(self) -> None:
        sensors = self._sensors()
        fields = {name: about for name, about in _PROPERTIES.items() if name != "name" or len(sensors) == 1}
        shared = {
            name: getattr(sensors[0], name) for name in fields if len({getattr(info, name) for info in sensors}) == 1
        }

        def save(values: dict[str, Any]) -> None:
            if changes := {
                name: value
                for name, value in values.items()
                if value != shared.get(name, "") and (value or name != "kind")
            }:
                self.session.change(
                    lambda project: edits.edit_sensors(project, [info.id for info in sensors], **changes), then_run=True
                )

        ask(
            self.window,
            sensors[0].name if len(sensors) == 1 else words.count(len(sensors), "sensor"),
            fields,
            shared,
            save,
        )

    def remove(self) -> None:
        keys = [info.id for info in self._sensors()]
        self.session.change(lambda project: edits.edit_sensors(project, keys, removed=True))
        self.session.said.emit(tr("Removed {}. Ctrl+Z undoes it.").format(words.count(len(keys), "sensor")))

    def settings(self, key: int | None, page: str = "General") -> None:
        def show(sections: Any) -> None:
            SettingsDialog(
                self.window, self.session, sections, self.session.project.sensors.get(key or -1), page
            ).open()

        self.session.jobs.start("settings", tr("Loading"), lambda job: engine.sections(), show)

    def loads(self) -> None:
        keys = self.chosen()
        LoadsDialog(self.window, self.session, self.session.project.sensors[keys[0]].site if keys else "").open()

    def limits(self) -> None:
        LimitsDialog(self.window, self.session, self.chosen()).open()

    def rezero(self, item: Item | None = None) -> None:
        info = self.session.project.sensors[item.sensor] if item else self._sensors()[0]
        RezeroDialog(self.window, self.session, info, item.event if item else None).open()

    def calibrate(self) -> None:
        CalibrationDialog(self.window, self.session, self._sensors()[0]).open()

    def enter_reading(self) -> None:
        ReadingDialog(self.window, self.session, self._sensors()[0]).open()

    def note(self, key: int, span: Period) -> None:
        about = tr("On {} to {}").format(show_time(span.start), show_time(span.end))
        ask(
            self.window,
            tr("Note"),
            {"text": Setting("", "Note", "")},
            {},
            lambda values: self.session.change(lambda project: edits.add_note(project, key, span, values["text"])),
            about,
        )

    def sign_off(self) -> None:
        last = max(info.span.end for info in self.session.project.sensors.values())
        fields = {
            "start": Setting("", "From", "Such as 2024-03-01."),
            "end": Setting("", "To", "Such as 2024-03-31."),
            "comment": Setting("", "Comment", ""),
        }

        def sign(values: dict[str, Any]) -> None:
            period = Period.parse(values["start"], values["end"] or show_date(last))

            def save() -> None:
                self.session.change(lambda project: edits.sign_off(project, period, values["comment"]))
                self.session.said.emit(tr("Signed off. Later changes to this period will show as amendments."))

            waiting = sum(
                item.is_open and period.overlaps(item.event.start, item.event.end)
                for item in self.session.review.items()
            )
            if waiting:
                message(
                    self.window,
                    tr("This period still has {}. Sign it off anyway?").format(words.count(waiting, "open event")),
                    if_yes=save,
                )
            else:
                save()

        about = tr("Signing as {}. Later changes to the period show as amendments.").format(reviewer())
        ask(
            self.window,
            tr("Sign off a period"),
            fields,
            {"start": f"{show_date(last)[:7]}-01", "end": show_date(last)},
            sign,
            about,
            tr("Sign off"),
        )

    def names(self) -> None:
        fields = {
            "reviewer": Setting("", "Reviewer", "Stands beside each decision."),
            "title": Setting("", "Project title", "Stands on the report."),
        }

        def save(values: dict[str, Any]) -> None:
            preferences().setValue("reviewer", values["reviewer"])
            self.session.refresh()
            if values["title"] not in ("", self.session.project.title):
                self.session.change(lambda project: edits.set_title(project, values["title"]))

        ask(
            self.window,
            tr("Reviewer and title"),
            fields,
            {"reviewer": reviewer(), "title": self.session.project.title},
            save,
        )

    def undo(self, redo: bool = False) -> None:
        self._take_back(edits.next_to_undo(self.session.project, redo), redo)

    def undo_import(self) -> None:
        if action := edits.last_import(self.session.project):
            message(
                self.window, tr("Undo this?\n{}").format(action.label), if_yes=lambda: self._take_back(action, False)
            )

    def _take_back(self, action: Any, redo: bool) -> None:
        if action:
            before = self.session.project
            self.session.change(lambda project: edits.undo(project, action, redo))
            self.session.said.emit((tr("Redone: {}") if redo else tr("Undone: {}")).format(action.label))
            after = self.session.project
            if any(
                not after.is_current(key) and (key not in before.sensors or before.is_current(key))
                for key in after.sensors
            ):
                self.session.run()
