"""The commands that open a dialog on the chosen sensors or on the project."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.assessment import AssessmentDialog
from damqc_desktop.gui.dialogs.conversions import ConversionDialog
from damqc_desktop.gui.dialogs.corrections import ReadingDialog, RezeroDialog
from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.dialogs.instrument_history import InstrumentHistoryDialog
from damqc_desktop.gui.dialogs.limits import LimitsDialog
from damqc_desktop.gui.dialogs.loads import LoadsDialog
from damqc_desktop.gui.dialogs.merging import DisagreementsDialog
from damqc_desktop.gui.dialogs.record import AuditDialog, show_amendments
from damqc_desktop.gui.dialogs.register import RegisterDialog
from damqc_desktop.gui.dialogs.reviewer import REVIEWER, as_reviewer
from damqc_desktop.gui.dialogs.rounds import RoundDialog
from damqc_desktop.gui.dialogs.settings import SettingsDialog
from damqc_desktop.gui.dialogs.signing import SignOffDialog
from damqc_desktop.gui.dialogs.visits import VisitsDialog
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import message, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.kinds import KINDS
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import Period, show_time
from damqc_desktop.project import edits, undo
from damqc_desktop.project.journal import Action
from damqc_desktop.project.snapshot import SensorInfo
from damqc_desktop.review.amendments import Amendments, all_amendments
from damqc_desktop.review.audit import describe
from damqc_desktop.review.queue import Item
from damqc_desktop.review.rounds import Stop, round_of

_PROPERTIES = {
    "name": Setting("", "Name", "Later files still find the sensor by its heading."),
    "site": Setting("", "Site", "Sensors of one site share their loads."),
    "group": Setting("", "Group", "A heading in the project tree. A group can have its own settings."),
    "kind": Setting(
        "", "Kind", "Decides which readings are impossible. A crack is rated on the Cracks page.", choices=KINDS
    ),
    "unit": Setting("", "Unit", "What the readings are in. They are not converted; later files in other units are."),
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
        entry = self.session.project.entry_of(info.id)
        if item and entry and self.session.project.results_of(entry)[:1] == [info.id]:
            InstrumentHistoryDialog(self.window, self.session, entry, item.event).open()
        else:
            RezeroDialog(self.window, self.session, info, item.event if item else None).open()

    def convert(self) -> None:
        info = self._sensors()[0]
        if self.session.project.has_profile(info.id):
            raise DamQCError(tr("An inclinometer's constants are in the register: Project ▸ Instruments."))
        ConversionDialog(self.window, self.session, info).open()

    def instruments(self) -> RegisterDialog:
        (dialog := RegisterDialog(self.window, self.session)).open()
        return dialog

    def history(self) -> None:
        info = self._sensors()[0]
        if not (entry := self.session.project.entry_of(info.id)):
            raise DamQCError(
                tr("{} belongs to no instrument. Enter one under Project ▸ Instruments.").format(info.name)
            )
        InstrumentHistoryDialog(self.window, self.session, entry).open()

    def visits(self, site: str | None = None) -> None:
        sensors = self.session.project.sensors
        chosen = next((sensors[key].site for key in self.chosen()), None) if site is None else site
        VisitsDialog(self.window, self.session, chosen).open()

    def round(self) -> None:
        project, keys = self.session.project, self.chosen()
        sites = (
            [project.sensors[keys[0]].site]
            if keys
            else [*project.sites, *(each.instrument.site for each in project.entries.values())]
        )

        def first_with_stops(job: object) -> tuple[str, list[Stop]]:
            rounds = ((site, stops) for site in dict.fromkeys(sites) if (stops := round_of(project, site)))
            return next(rounds, (next(iter(sites), ""), []))

        self.session.jobs.start(
            "round",
            tr("Loading"),
            first_with_stops,
            lambda found: RoundDialog(self.window, self.session, *found).open(),
        )

    def enter_reading(self) -> None:
        ReadingDialog(self.window, self.session, self._sensors()[0]).open()

    def note(self, key: int, span: Period) -> None:
        about = tr("On {} to {}").format(show_time(span.start), show_time(span.end))

        def save(values: dict[str, Any]) -> None:
            self.session.change(lambda project: edits.add_note(project, key, span, values["text"]))

        fields = {"text": Setting("", "Note", "")}
        as_reviewer(self.window, self.session, lambda: ask(self.window, tr("Note"), fields, {}, save, about))

    def sign_off(self) -> None:
        sites = {self.session.project.sensors[key].site for key in self.chosen()}
        site = sites.pop() if len(sites) == 1 else None
        as_reviewer(self.window, self.session, lambda: SignOffDialog(self.window, self.session, site).open())

    def _with_amendments(self, show: Callable[[Amendments], object]) -> None:
        self.session.refresh()
        review = self.session.review
        self.session.jobs.start("record", tr("Loading"), lambda job: all_amendments(review, job), show)

    def audit_log(self) -> None:
        self._with_amendments(lambda found: AuditDialog(self.window, found, self._take_back).open())

    def amendments(self) -> None:
        self._with_amendments(lambda found: show_amendments(self.window, found))

    def assess(self) -> None:
        site = next((self.session.project.sensors[key].site for key in self.chosen()), "")
        as_reviewer(self.window, self.session, lambda: AssessmentDialog(self.window, self.session, site).open())

    def disagreements(self) -> None:
        DisagreementsDialog(self.window, self.session).open()

    def names(self) -> None:
        fields = {
            "reviewer": REVIEWER,
            "title": Setting("", "Project title", "Stands on the report, where the sensors have no site."),
        }

        def save(values: dict[str, Any]) -> None:
            self.session.set_reviewer(values["reviewer"])
            if values["title"] not in ("", self.session.project.title):
                self.session.change(lambda project: edits.set_title(project, values["title"]))

        ask(
            self.window,
            tr("Reviewer and title"),
            fields,
            {"reviewer": self.session.project.reviewer, "title": self.session.project.title},
            save,
        )

    def undo(self, redo: bool = False) -> None:
        if action := undo.next_to_undo(self.session.project, redo):
            if not redo and action.records[0].topic == "sign-off":  # one Ctrl+Z too many must not unsign a period
                self._ask_to_undo(action)
            else:
                self._take_back(action, redo)

    def undo_import(self) -> None:
        if action := undo.last_import(self.session.project):
            self._ask_to_undo(action)

    def _ask_to_undo(self, action: Action) -> None:
        told = describe(self.session.project, action)
        question = tr("Undo this, done by {} on {}?\n\n{}").format(action.reviewer, action.at[:10], told)
        message(self.window, question, if_yes=lambda: self._take_back(action, False))

    def _take_back(self, action: Action, redo: bool) -> None:
        self.session.change(lambda project: undo.undo(project, action, redo))
        told = describe(self.session.project, action)
        self.session.said.emit((tr("Redone: {}") if redo else tr("Undone: {}")).format(told))
