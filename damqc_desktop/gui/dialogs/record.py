"""The project's record: an event's history, the audit log, and what has changed since each sign-off."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.dialogs.reference import show_table
from damqc_desktop.gui.widgets import Table, button, label, message, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.times import show_date, show_time
from damqc_desktop.project.journal import Action
from damqc_desktop.project.snapshot import Project
from damqc_desktop.project.undo import can_be_undone
from damqc_desktop.review.amendments import Amendments, period_text
from damqc_desktop.review.audit import AuditRow, audit_log, describe
from damqc_desktop.review.life import size_text, standing, steps_of
from damqc_desktop.review.queue import Item

_WIDEST = 520
_MOST_WRAPPED = 500  # rows; a later one is read by pointing at it


def _minute(at: str) -> str:
    return at[:16].replace("T", " ")


def show_history(parent: QWidget, project: Project, item: Item) -> None:
    info = project.every_sensor[item.sensor]
    rows = [
        (
            *(_minute(step.at), step.by, step.what, tr(step.kind), show_time(step.start), show_time(step.end)),
            size_text(step.kind, step.size, info.unit, item.event.rule),
            "" if step.newest_reading is None else show_date(step.newest_reading),
        )
        for step in steps_of(item)
    ]
    heading = ("When", "By", "What happened", "Kind", "Start", "End", "Size", "Newest reading then")
    now = label(tr("Now: {} ({})").format(item.event.reason, standing(item)), wrap=True)
    show_table(parent, tr("History of {} on {}").format(item.id, info.name), [heading, *rows], now, size=(1100, 380))


def show_amendments(parent: QWidget, amendments: Amendments) -> None:
    title, changes, rows = amendments.project.title, amendments.merged(), []
    for signed in reversed(amendments.sign_offs):
        about = period_text(signed), signed.site or title, f"{signed.action.reviewer}, {signed.action.at[:10]}"
        own = [(words.listed(names), each.text) for each, names in changes if each.sign_off == signed]
        rows += [(*about, *change) for change in own or [("", tr("Nothing has changed."))]]
    heading = ("Period", "Site", "Signed by", "Sensors", "What has changed since")
    hint = label(tr("No period has been signed off yet.") * (not rows), "faint")
    table = show_table(parent, tr("Sign-offs and amendments"), [heading, *rows], hint)
    table.setWordWrap(True)
    for line in range(min(len(rows), _MOST_WRAPPED)):
        table.resizeRowToContents(line)


class AuditDialog(Dialog):
    """Any person's action can be undone from here, or put back, after a question that names it."""

    def __init__(self, parent: QWidget, amendments: Amendments, take_back: Callable[[Action, bool], None]) -> None:
        self.rows: list[AuditRow] = audit_log(amendments)[::-1]
        self.table, self.toggle = Table(), button(tr("Undo this action…"), self._ask)
        self.whole = label(look="faint", wrap=True)
        cells = [(each.number or "", _minute(each.at), *each[2:]) for each in self.rows]
        self.table.show_rows([[name.capitalize() for name in AuditRow._fields], *cells])
        for at in range(len(AuditRow._fields)):
            self.table.setColumnWidth(at, min(self.table.columnWidth(at), _WIDEST if at == 3 else 170))
        super().__init__(parent, tr("Audit log"), (self.table, 1), row((self.whole, 1), self.toggle), size=(1200, 520))
        self.project, self.owner, self.take_back = amendments.project, parent, take_back
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self._selected()

    @property
    def _action(self) -> Action | None:
        lines = self.table.selected_rows()
        number = self.rows[lines[0]].number if len(lines) == 1 else None
        return self.project.journal.actions[number - 1] if number else None

    def _selected(self) -> None:
        action, lines = self._action, self.table.selected_rows()
        self.whole.setText(self.rows[lines[0]].action[:600] if lines else "")
        self.toggle.setEnabled(action is not None and can_be_undone(action))
        undone = action is not None and action.verb == "do" and action.id not in self.project.standing
        self.toggle.setText(tr("Redo this action…") if undone else tr("Undo this action…"))

    def _ask(self) -> None:
        if action := self._action:
            redo, take_back = action.id not in self.project.standing, self.take_back
            question = tr("Redo this, done by {} on {}?\n\n{}") if redo else tr("Undo this, done by {} on {}?\n\n{}")
            self.reject()
            text = question.format(action.reviewer, action.at[:10], describe(self.project, action))
            message(self.owner, text, if_yes=lambda: take_back(action, redo))
