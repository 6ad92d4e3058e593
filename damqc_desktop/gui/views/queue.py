"""The review queue: every sensor's open events, worked from the keyboard."""

from collections.abc import Callable
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDialog, QGridLayout, QLineEdit, QSplitter, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.dialogs.record import show_history
from damqc_desktop.gui.dialogs.reviewer import as_reviewer
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, Table, button, column, holding, label, message, row, scrolling, tr
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.events import EVENT_KINDS, FAULT_KINDS, JUMP_RULE, Verdict
from damqc_desktop.model.figures import style_colour
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import FIRST_TIME, Period, parse_time, show_time
from damqc_desktop.review.decisions import can_be_a_new_normal, decide, movement_readings, settled_at
from damqc_desktop.review.life import in_full, size_text
from damqc_desktop.review.queue import Item, Review

_STATES: dict[str, Callable[[Review], list[Item]]] = {
    "Open": lambda review: review.open,
    "Unexplained": lambda review: [item for item in review.ranked if item.is_unexplained],
    "Decided": lambda review: [item for item in review.ranked if item.decision and not item.is_open],
    "Withdrawn": lambda review: [item for item in review.ranked if item.is_withdrawn],
    "All events": lambda review: review.ranked,
}
_SHORT = ("Bad reading", "Valid", "Instrument change", "Real, explained", "Real, unexplained", "Await a re-read")
_NEW_NORMAL = {
    "since": Setting("", "Normal from", "The first reading of the new behaviour, such as 2024-03-01."),
    "comment": Setting("", "Why", "Such as: drains cleaned."),
}
_REJECT_UNASKED = 24  # readings of a possible movement


def _status(item: Item) -> str:
    if item.asks_again:
        return tr("asks again")
    return tr(item.verdict) or (
        "" if item.stored.found else tr("withdrawn" if item.is_withdrawn else "no longer found")
    )


class QueuePanel(QWidget):
    chosen = Signal(object)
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
        self._order, self._reverse = -1, False
        self.state, self.kind = QComboBox(), QComboBox()
        for name in _STATES:
            self.state.addItem(tr(name), name)
        for name in ("all kinds", "possible movement", "data faults", *EVENT_KINDS):
            self.kind.addItem(tr(name).capitalize(), name)
        self.only_chosen = QCheckBox(tr("Chosen sensors"))
        self.search = QLineEdit(placeholderText=tr("Filter"), clearButtonEnabled=True)
        self.since = QLineEdit(placeholderText=tr("Since 2024-03"), clearButtonEnabled=True)
        self.count = label(look="faint")
        self.table = Table()
        self.table.cells.extras[int(Role.DecorationRole)] = self._swatch
        self.reason, self.evidence = label(wrap=True), label(look="faint", wrap=True)
        self.status = label(look="strong", wrap=True)
        self.comment = QLineEdit(placeholderText=tr("Comment for the next decision (C)"))
        self.similar = button(
            tr("Similar"), self.select_similar, tr("Select the open events like this one, to decide them together (S)")
        )
        self.rezero = button(
            tr("Re-zero…"),
            lambda: self.rezero_wanted.emit(self.current),
            tr("Take this step out, as after replacing the instrument"),
        )
        self.parts = button(
            "", self.toggle_parts, tr("Show or hide the events of this incident, to decide them one by one (P)")
        )
        self.history = button(
            tr("History"), self.show_history, tr("How this event has changed, and every decision on it (H)")
        )
        self.new_normal = button(
            tr("New normal…"),
            self.accept_new_normal,
            tr("Accept this movement, and judge later readings against it (A)"),
        )
        self.buttons, grid = {}, QGridLayout()
        grid.setSpacing(3)
        for index, (verdict, text) in enumerate(zip(Verdict, _SHORT, strict=True)):
            self.buttons[verdict] = button(f"{index + 1}  {tr(text)}", lambda verdict=verdict: self.decide(verdict))  # type: ignore[misc]
            self.buttons[verdict].setFocusPolicy(Qt.FocusPolicy.NoFocus)
            grid.addWidget(self.buttons[verdict], index // 3, index % 3)
        told = scrolling(holding(column(self.status, self.reason, self.evidence, None)))
        told.setMinimumHeight(40)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(
            holding(
                column(
                    row(
                        label(tr("Review queue"), "strong"),
                        self.state,
                        self.kind,
                        (self.search, 1),
                        (self.since, 1),
                        self.only_chosen,
                        (self.count, 1),
                    ),
                    self.table,
                )
            )
        )
        splitter.addWidget(
            holding(
                column(
                    (told, 1),
                    row((self.comment, 1), self.parts, self.similar, self.history, self.new_normal, self.rezero),
                    grid,
                )
            )
        )
        splitter.setSizes([860, 490])
        self.setLayout(column(splitter, margin=4))
        for signal in (
            self.state.activated,
            self.kind.activated,
            self.only_chosen.toggled,
            self.search.textChanged,
            self.since.textChanged,
        ):
            signal.connect(lambda *_: self._filter())
        self.comment.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        session.changed.connect(self._refresh)

    def _swatch(self, line: int, at: int) -> QColor | None:
        item = self.items[line]
        style = (
            "action"
            if item.event.kind == "limit"
            else "warning"
            if item.event.kind == "acceleration"
            else "movement"
            if item.may_be_movement
            else "noise"
            if item.event.kind == "gap"
            else "suspect"
        )
        return None if at else QColor(style_colour(style, theme.is_dark()))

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

    def _text(self, line: int, at: int) -> str:
        item = self.items[line]
        info, event = self.session.project.every_sensor[item.sensor], item.event
        if at < 2 and len(parts := self._row(item)) > 1:
            names = dict.fromkeys(self.session.project.every_sensor[each.sensor].name for each in parts)
            return words.listed(list(names), 2) if at else f"{tr(event.kind)} +{len(parts) - 1:,}"
        if at < 4:
            kind = tr(event.kind) + (f": {tr(event.crossing.level)}" if event.crossing else "")
            kind += f": {tr(event.rule if event.rule == JUMP_RULE else 'opening' if event.size > 0 else 'closing')}" * (
                event.kind == "crack" and bool(event.rule)
            )
            return (
                "· " * (item.incident in self._opened) + kind,
                info.name,
                show_time(event.start),
                size_text(event.kind, event.size, info.unit, event.rule),
            )[at]
        return _status(item) if at == 4 else event.reason

    def _refresh(self) -> None:
        lists = list(self.session.review.by_sensor.values()) if self.session.is_open else []
        if len(lists) == len(self._lists) and all(new is old for new, old in zip(lists, self._lists, strict=True)):
            self.table.viewport().update()
            return
        self._lists = lists
        self._filter()

    def _sort(self, at: int) -> None:
        """A second click turns the order round, and a third goes back to the most urgent first."""
        self._order, self._reverse = (at, False) if at != self._order else (-1, False) if self._reverse else (at, True)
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
        keys: dict[int, Callable[[Item], object]] = {
            1: lambda item: sensors[item.sensor].name,
            2: lambda item: item.event.start,
            3: lambda item: -abs(item.event.size),
            4: _status,
        }
        self.events = sorted(items, key=keys[self._order], reverse=self._reverse) if self._order in keys else items  # type: ignore[arg-type]
        self._happenings = np.fromiter(map(attrgetter("happening"), self.events), int, len(items))
        self.items = self._rows()
        self.table.cells.show(
            [tr("Kind"), tr("Sensor"), tr("Start"), tr("Size"), tr("Status"), tr("Reason")], len(self.items), self._text
        )
        self.table.size_columns(
            "limit: warning MMM", "Piezometer PZ-10 upper", "2024-00-00 00:00:0", "-0.00123 mm", "real and unexplained"
        )
        self.table.setColumnHidden(
            4,
            self.state.currentData() == "Open"
            and all(item.stored.found and not item.decisions for item in items[:2000]),
        )
        self.count.setText(
            tr("{:,} in {}").format(len(items), words.count(len(self.items), "row"))
            if len(self.items) < len(items)
            else words.count(len(items), "event")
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
            self.table.select(
                [min(max(self.table.currentIndex().row() + by if self.current else 0, 0), len(self.items) - 1)]
            )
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
            self.chosen.emit(item)

    def _describe(self) -> None:
        item = self.current
        for each in (*self.buttons.values(), self.similar, self.history, self.comment):
            each.setEnabled(item is not None)
        lasting = item is not None and can_be_a_new_normal(item) and item.sensor in self.session.project.sensors
        self.new_normal.setVisible(lasting)
        parts = len(self._incident(item)) if item else 0
        self.parts.setVisible(parts > 1)
        self.parts.setText(tr("Close up") if item and item.incident in self._opened else tr("{:,} parts").format(parts))
        self.rezero.setVisible(lasting and item is not None and bool(item.event.lasting_step))
        if not item:
            self.reason.setText(
                tr("Press Space to start at the most urgent event. Keys 1 to 6 decide it and move on.")
                if self.items
                else tr("No events to show. When the review is done, sign off and export.")
            )
            self.evidence.setText("")
            self.status.hide()
            return
        evidence, count = self.session.witnesses.about(item.sensor, item.event), len(self._selected_events())
        selected = tr("{:,} events selected. ").format(count) * (count > 1)
        self.reason.setText(f"{selected}{item.event.reason} ({item.id})")
        lines = [
            tr("Evidence: {}.").format(tr(evidence.conclusion)),
            *(f"{tr(question)} {answer[0].upper()}{answer[1:]}." for question, answer in evidence.answers),
        ]
        then, unit = "", self.session.project.every_sensor[item.sensor].unit
        seen = item.decisions[-1].seen if item.asks_again else None
        if seen and (size := size_text(seen.kind, seen.size, unit, seen.rule)):
            then = tr(", at a size of {}").format(size)
        told = [line[0].upper() + line[1:].rstrip(".") for line in in_full(item, then)]
        self.status.setText(". ".join(told) + ".")
        self.status.setVisible(told != ["Open"])
        self.evidence.setText(" ".join(lines))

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

    def _save(self, items: list[Item], verdict: Verdict, comment: str, **new_normal: Any) -> None:
        """On the events as they were shown. If a run has made one worse since, it asks again."""
        first = min(self.table.selected_rows(), default=0)
        items = self.session.review.with_their_parts(items)
        decided = {item.id for item in items}
        upcoming = next((item.id for item in islice(self.items, first, None) if item.id not in decided), None)
        self.moving_on.emit(True)
        try:
            self._decided = True
            self.session.change(lambda project: decide(project, items, verdict, comment, **new_normal))
            self.comment.clear()
            self.session.tell_last_action()
            self.table.clearSelection()
            if not (upcoming and self.select(lambda item: item.id == upcoming)) and self.items:
                self.table.select([len(self.items) - 1])
        finally:
            self._decided = False
            self.moving_on.emit(False)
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

        if verdict == Verdict.BAD and (count := movement_readings(self.session.project, items)) > _REJECT_UNASKED:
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
