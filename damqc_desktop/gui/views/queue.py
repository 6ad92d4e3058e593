"""The review queue: every sensor's open events, worked from the keyboard."""

from collections.abc import Callable
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QToolButton,
    QWidget,
)

from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.dialogs.record import show_history
from damqc_desktop.gui.dialogs.reviewer import as_reviewer
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.decision_bar import DecisionBar
from damqc_desktop.gui.views.queue_rows import QueueList, QueueRow, QueueRows
from damqc_desktop.gui.widgets import Role, column, holding, label, message, row, tooltip, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import EVENT_KINDS, FAULT_KINDS, Verdict
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.states import State
from damqc_desktop.model.times import FIRST_TIME, Period, parse_time, show_date, show_time, ticks
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import can_be_a_new_normal, check, decide, movement_readings, settled_at
from damqc_desktop.review.life import headline
from damqc_desktop.review.queue import Item, Review

_STATES: dict[str, Callable[[Review], list[Item]]] = {
    "Open": lambda review: review.open,
    "Unexplained": lambda review: [item for item in review.ranked if item.is_unexplained],
    "Decided": lambda review: [item for item in review.ranked if item.decision and not item.is_open],
    "To check": lambda review: [item for item in review.ranked if _awaits_a_check(item, review.project.reviewer)],
    "Withdrawn": lambda review: [item for item in review.ranked if item.is_withdrawn],
    "All events": lambda review: review.ranked,
}
_ORDERS = ("Most urgent first", "By sensor", "Newest first", "Largest first", "By decision")
_NEW_NORMAL = {
    "since": Setting("", "Normal from", "The first reading of the new behaviour, such as 2024-03-01."),
    "comment": Setting("", "Why", "Such as: drains cleaned."),
}
_REJECT_UNASKED = 24  # readings of a possible movement


def _awaits_a_check(item: Item, reviewer: str) -> bool:
    return bool(
        item.decision and not item.decision.checks and item.decision.reviewer != reviewer and not item.is_withdrawn
    )


def _status(item: Item) -> str:
    if item.decisions and item.decisions[-1].rival:
        return tr("disputed")
    if item.decision and item.decision.checks:
        return tr("queried" if item.decision.queries else "confirmed")
    if item.asks_again:
        return tr("asks again")
    return tr(item.verdict.removeprefix("real and ").removeprefix("awaiting a ")) or (
        "" if item.stored.found else tr("withdrawn" if item.is_withdrawn else "no longer found")
    )


class QueuePanel(QWidget):
    chosen = Signal(object)
    pointed = Signal(object)  # by a click or an arrow key in the list, which need not leave the plan
    selected = Signal(object)  # all the events that a decision would now serve
    rezero_wanted = Signal(object)
    moving_on = Signal(bool)  # while a decision is saved and the next event chosen

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.items: list[Item] = []  # one a row: an incident's most urgent event, or one part of an opened incident
        self.events: list[Item] = []  # all that pass the filters
        self._happenings = np.empty(0, int)  # the incident of each
        self._opened: set[str] = set()
        self.sensors: list[int] = []  # those chosen in the tree
        self._lists: list[list[Item]] = []
        self._quiet = self._decided = False
        self.state, self.kind, self.order = QComboBox(), QComboBox(), QComboBox()
        for name in _STATES:
            self.state.addItem(tr(name), name)
        for name in ("all kinds", "possible movement", "data faults", *EVENT_KINDS):
            self.kind.addItem(tr(name).capitalize(), name)
        self.order.addItems([tr(name) for name in _ORDERS])
        self.only_chosen = QCheckBox(tr("Chosen sensors only"))
        self.search = QLineEdit(placeholderText=tr("Type to search"), clearButtonEnabled=True)
        self.since = QLineEdit(placeholderText=tr("Type a date to start from"), clearButtonEnabled=True)
        for box in (self.state, self.kind, self.order):
            box.setMinimumWidth(60)
        self.filters = holding(
            column(row((self.kind, 1), (self.order, 1)), row(self.search, self.only_chosen), self.since)
        )
        self.filters.hide()
        self.more = QToolButton()
        self.more.setText(tr("Filter…"))
        self.more.setCheckable(True)
        self.more.toggled.connect(self._show_filters)
        self.count, self.table = label(look="faint", wrap=True), QueueList()
        self.table.setAccessibleName(tr("Review queue"))
        self.table.setItemDelegate(QueueRows(self.table, self._told))
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 6)
        self.table.cells.extras[int(Role.ToolTipRole)] = lambda line, at: tooltip(self.items[line].event.reason)
        self.bar = DecisionBar(self)
        self.comment = self.bar.comment
        heading = row(label(tr("Review queue"), "strong"), (self.state, 1), self.more)
        self.setLayout(column(heading, self.filters, (self.table, 1), self.count, margin=4))
        for signal in (
            self.state.activated,
            self.kind.activated,
            self.order.activated,
            self.only_chosen.toggled,
            self.search.textChanged,
            self.since.textChanged,
        ):
            signal.connect(lambda *_: self._filter())
        self.comment.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self.table.activated.connect(lambda: self.chosen.emit(self.current) if self.current else None)
        session.changed.connect(self._refresh)

    def _show_filters(self, shown: bool) -> None:
        """A filter that is out of sight must hide no event."""
        self.filters.setVisible(shown)
        if not shown:
            for widget in (self.search, self.since):
                widget.clear()
            self.only_chosen.setChecked(False)
            self.kind.setCurrentIndex(0)
            self._filter()

    def _incident(self, item: Item) -> list[Item]:
        return [self.events[at] for at in np.flatnonzero(self._happenings == item.happening).tolist()]

    def _row(self, item: Item) -> list[Item]:
        """The events that its row stands for."""
        return [item] if item.incident in self._opened else self._incident(item)

    def _rows(self) -> list[Item]:
        _, firsts = np.unique(self._happenings, return_index=True)
        heads = [self.events[at] for at in np.sort(firsts).tolist()]
        if not self._opened:
            return heads
        return [part for head in heads for part in (self._incident(head) if head.incident in self._opened else [head])]

    def toggle_parts(self) -> None:
        if (item := self.current) and (item.incident in self._opened or len(self._incident(item)) > 1):
            self._opened ^= {item.incident}
            self._filter()
            self.select(lambda other: other is item, quietly=True)

    def _told(self, line: int) -> QueueRow:
        item, project = self.items[line], self.session.project
        parts = self._row(item)
        others = len({each.sensor for each in parts}) - 1
        names = project.every_sensor[item.sensor].name + f" +{others:,}" * bool(others)
        what = headline(project, item) + tr(" ({:,} events)").format(len(parts)) * (len(parts) > others + 1)
        colour = (State.NOT_EVALUATED if item.state == State.GOOD else item.state).colour(theme.is_dark())
        return QueueRow(names, show_date(item.event.start), what, _status(item), colour, item.incident in self._opened)

    def _text(self, line: int, at: int) -> str:
        """For copying, and for a screen reader."""
        told = self._told(line)
        return f"{told.names}, {told.when}: {self.items[line].event.reason} {told.status}".strip()

    def _refresh(self) -> None:
        lists = list(self.session.review.by_sensor.values()) if self.session.is_open else []
        if len(lists) == len(self._lists) and all(new is old for new, old in zip(lists, self._lists, strict=True)):
            self.table.viewport().update()
            return
        self._lists = lists
        self._filter()

    def _filter(self) -> None:
        before, selected = self.current, {self.items[line].id for line in self.table.selected_rows()}
        sensors = self.session.project.every_sensor if self.session.is_open else {}
        items = _STATES[self.state.currentData()](self.session.review) if self.session.is_open else []
        if (kind := self.kind.currentData()) != "all kinds":
            items = [
                item
                for item in items
                if kind in (item.event.kind, "possible movement" if item.may_be_movement else "data faults")
            ]
        if self.only_chosen.isChecked():
            chosen = set(self.sensors)
            items = [item for item in items if item.sensor in chosen]
        if text := self.search.text().casefold():
            named = {key for key, info in sensors.items() if text in f"{info.site} {info.group} {info.name}".casefold()}
            items = [
                item for item in items if item.sensor in named or text in f"{item.id} {item.event.reason}".casefold()
            ]
        try:
            since = parse_time(self.since.text())
        except DamQCError:  # empty, or half typed
            since = FIRST_TIME
        items = [item for item in items if item.event.end >= since] if since != FIRST_TIME else items
        keys: dict[int, Callable[[Item], Any]] = {
            1: lambda item: sensors[item.sensor].name,
            2: lambda item: -ticks(item.event.start),
            3: lambda item: -abs(item.event.size),
            4: _status,
        }
        self.events = sorted(items, key=keys[self.order.currentIndex()]) if self.order.currentIndex() else items
        self._happenings = np.fromiter(map(attrgetter("happening"), self.events), int, len(items))
        self.items = self._rows()
        self.table.cells.show([tr("Event")], len(self.items), self._text)
        self.count.setText(
            tr("{} in {}. Press Space.").format(words.count(len(items), "event"), words.count(len(self.items), "row"))
            if items
            else tr("No events to show. When the review is done, sign off and export.")
        )
        if before and not self._decided:
            self._quiet = True
            lines = (line for line, item in enumerate(self.items) if item.id in selected)
            self.table.select(list(islice(lines, len(selected))))
            self._quiet = False
        self._describe()

    def follow(self, sensors: list[int]) -> None:
        """A key must never decide an event that is no longer on screen."""
        self.sensors = sensors
        if (item := self.current) and [item.sensor] != sensors:
            self.table.clearSelection()
        if self.only_chosen.isChecked():
            self._filter()

    @property
    def current(self) -> Item | None:
        selection = self.table.selectionModel()
        line = self.table.currentIndex().row()
        return self.items[line] if selection.hasSelection() and 0 <= line < len(self.items) else None

    def select(self, wanted: Callable[[Item], bool], quietly: bool = False) -> bool:
        found, line = next(filter(wanted, self.events), None), None
        if found:
            line = self.items.index(self._row(found)[0])
        self._quiet = quietly
        self.table.select([] if line is None else [line])
        self._quiet = False
        return line is not None

    def select_at(self, sensor: int, time: np.datetime64) -> None:
        here = [item for item in self.events if item.sensor == sensor and item.span.overlaps(time, time)]
        shortest = min(here, key=lambda item: item.event.end - item.event.start, default=None)
        if shortest and len(self._row(shortest)) > 1:  # a key must then decide this reading, and not all its incident
            self._opened.add(shortest.incident)
            self._filter()
        self.select(
            lambda item: item is shortest and (item.event.kind in FAULT_KINDS or item.event.start == time), quietly=True
        )

    def select_within(self, sensor: int, span: Period) -> bool:
        return self.select(lambda item: item.sensor == sensor and span.overlaps(item.event.start, item.event.end))

    def step(self, by: int) -> None:
        if self.items:
            line = min(max(self.table.currentIndex().row() + by if self.current else 0, 0), len(self.items) - 1)
            self.chosen.emit(self.current) if self.current is self.items[line] else self.table.select([line])
            self.table.setFocus()

    def select_similar(self) -> None:
        if item := self.current:
            similar = set(self.session.review.similar(item))
            self._quiet = True
            self.table.select([line for line, other in enumerate(self.items) if other in similar or other is item])
            self._quiet = False

    def _selected(self) -> None:
        self._describe()
        if not self._quiet:
            self.comment.clear()  # it was meant for another event
        if (item := self.current) and not self._quiet:
            (self.pointed if self.table.is_being_used else self.chosen).emit(item)

    def _describe(self) -> None:
        item = self.current
        if item or not self._decided:  # between a decision and the next event, the plot keeps its size
            self.bar.setVisible(item is not None)
        events = self._selected_events() if item else []
        if item:
            self.bar.show_event(item, len(events), len(self._incident(item)), item.incident in self._opened)
        self.selected.emit(events)

    def _selected_events(self) -> list[Item]:
        rows = [self.items[line] for line in self.table.selected_rows()]
        whole = np.isin(self._happenings, [item.happening for item in rows if item.incident not in self._opened])
        return list(dict.fromkeys([*rows, *(self.events[at] for at in np.flatnonzero(whole).tolist())]))

    def _chosen_items(self) -> list[Item]:
        items = self._selected_events()
        if not items:
            self.session.said.emit(tr("Choose an event first: press Space, or click one in the queue."))
        return items

    def show_history(self) -> None:
        if self._chosen_items() and self.current:
            show_history(self, self.session.project, self.current)

    def _move_on(self, items: list[Item], edit: Callable[[Project], object]) -> None:
        """Saves the edit, and goes to the next event after these."""
        first, done = min(self.table.selected_rows(), default=0), {item.id for item in items}
        upcoming = next((item.id for item in islice(self.items, first, None) if item.id not in done), None)
        self.moving_on.emit(True)
        try:
            self._decided = True
            self.session.change(edit)
            self.comment.clear()
            self.session.tell_last_action()
            self.table.clearSelection()
            if not (upcoming and self.select(lambda item: item.id == upcoming)) and self.items:
                self.table.select([len(self.items) - 1])
        finally:
            self._decided = False
            self.bar.setVisible(self.current is not None)
            self.moving_on.emit(False)

    def check(self, confirms: bool) -> None:
        if items := self._chosen_items():
            comment = self.comment.text()
            as_reviewer(
                self,
                self.session,
                lambda: self._move_on(items, lambda project: check(project, items, confirms, comment)),
            )

    def _save(self, items: list[Item], verdict: Verdict, comment: str, **new_normal: Any) -> None:
        """On the events as they were shown. If a run has made one worse since, it asks again."""
        items = self.session.review.with_their_parts(items)
        self._move_on(items, lambda project: decide(project, items, verdict, comment, **new_normal))
        steps = [item for item in items if item.event.lasting_step and not item.is_withdrawn]
        if verdict == Verdict.INSTRUMENT and len(steps) == 1 and steps[0].sensor in self.session.project.sensors:
            self.chosen.emit(steps[0])  # the offer must stand over its own plot
            self.rezero_wanted.emit(steps[0])
            if isinstance(dialog := QApplication.activeModalWidget(), QDialog):
                dialog.finished.connect(lambda: self.chosen.emit(self.current) if self.current else None)

    def decide(self, verdict: Verdict) -> None:
        if not (items := self._chosen_items()):
            return
        comment = self.comment.text()

        def save() -> None:
            as_reviewer(self, self.session, lambda: self._save(items, verdict, comment))

        made = [
            item.decision for item in items if item.decision and item.decision.verdict != verdict and not item.is_open
        ]
        if others := [each for each in made if each.reviewer not in (self.session.project.reviewer, "not named")]:
            question = tr(
                "{} decided this as '{}'. As a checker, query it instead (Q). Replace that decision with your own?"
            )
            message(self, question.format(others[0].reviewer, tr(others[0].verdict.value)), if_yes=save)
        elif verdict == Verdict.BAD and (count := movement_readings(self.session.project, items)) > _REJECT_UNASKED:
            question = tr("This rejects {:,} readings that may be real movement. Reject them all?").format(count)
            message(self, question, if_yes=save)
        else:
            save()

    def accept_new_normal(self) -> None:
        if not self._chosen_items() or not (item := self.current):
            return
        if not can_be_a_new_normal(item):
            self.session.said.emit(tr("Only a lasting shift, drift or change of behaviour can be a new normal."))
            return
        about = tr(
            "The event is closed as real and explained, and the sensor's baseline starts afresh from this date. "
            "Until the new baseline has seen a whole year, movement is harder to tell from the seasons."
        )
        values = {"since": show_time(settled_at(item.event)), "comment": self.comment.text()}

        def save(values: dict[str, Any]) -> None:
            self._save([item], Verdict.EXPLAINED, values["comment"], new_normal=True, since=parse_time(values["since"]))

        as_reviewer(
            self,
            self.session,
            lambda: ask(self, tr("Accept as the new normal"), _NEW_NORMAL, values, save, about, tr("Accept")),
        )

    def select_reopened(self, before: list[Item]) -> None:
        """After an undo, goes back to the event whose decision was taken back."""
        if len(self.events) > len(before):
            known = {item.id for item in before}
            self.select(lambda item: item.id not in known)
