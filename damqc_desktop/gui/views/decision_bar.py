"""Under the plot: the chosen event in full, the evidence, and the verdicts."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit

from damqc_desktop.gui.widgets import button, column, holding, label, row, scrolling, tr
from damqc_desktop.model.events import Verdict
from damqc_desktop.review.decisions import can_be_a_new_normal
from damqc_desktop.review.life import in_full, size_text
from damqc_desktop.review.queue import Item

if TYPE_CHECKING:
    from damqc_desktop.gui.views.queue import QueuePanel

# Each has its name, what it says of the structure, and what it does.
_VERDICTS = (
    ("Bad reading", "leave it out", "The reading is wrong. It is left out of the cleaned record."),
    ("Valid", "a false alarm", "The readings are right, and nothing has happened to the structure. They are kept."),
    ("Instrument", "gauge changed", "The gauge was moved, replaced or re-zeroed. You are offered the correction."),
    ("Real", "cause known", "Real and explained: the structure or its water did change, and you know why."),
    ("Real", "cause unknown", "Real and unexplained: it stays in every report until it gets another verdict."),
    ("Re-read", "stays open", "Someone must read it again on site. The event stays open."),
)


class DecisionBar(QFrame):
    def __init__(self, queue: "QueuePanel") -> None:
        super().__init__()
        self.setObjectName("decision")
        self.session = queue.session
        self.reason, self.evidence = label(wrap=True), label(look="faint", wrap=True)
        self.status = label(look="strong", wrap=True)
        self.comment = QLineEdit(placeholderText=tr("Type a comment first (C)"))
        self.similar = button(
            tr("Similar"), queue.select_similar, tr("Select the open events like this one, to decide them together (S)")
        )
        self.rezero = button(
            tr("Re-zero…"),
            lambda: queue.rezero_wanted.emit(queue.current),
            tr("Take this step out, as after replacing the instrument"),
        )
        self.parts = button(
            "", queue.toggle_parts, tr("Show or hide the events of this incident, to decide them one by one (P)")
        )
        self.history = button(
            tr("History"), queue.show_history, tr("How this event has changed, and every decision on it (H)")
        )
        self.new_normal = button(
            tr("New normal…"),
            queue.accept_new_normal,
            tr("Accept this movement, and judge later readings against it (A)"),
        )
        self.confirm = button(
            tr("Confirm"), partial(queue.check, True), tr("As a checker, agree with this decision (Y)")
        )
        self.query = button(
            tr("Query"),
            partial(queue.check, False),
            tr("As a checker, open it again with your comment. The decision stands (Q)"),
        )
        self.buttons = {}
        for key, (verdict, (name, meaning, effect)) in enumerate(zip(Verdict, _VERDICTS, strict=True), 1):
            self.buttons[verdict] = button(
                f"{key}  {tr(name)}\n{tr(meaning)}", partial(queue.decide, verdict), tr(effect)
            )
            self.buttons[verdict].setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.buttons[verdict].setMinimumWidth(60)
        texts = column(self.status, self.reason, self.evidence, None)
        texts.setSpacing(1)
        told = scrolling(holding(texts))
        told.setFixedHeight(
            4 * self.fontMetrics().lineSpacing() + 4
        )  # so that the plot stays still from one event to the next
        tools = row(
            (self.comment, 1),
            self.confirm,
            self.query,
            self.parts,
            self.similar,
            self.history,
            self.new_normal,
            self.rezero,
        )
        self.setLayout(column(told, tools, row(*((each, 1) for each in self.buttons.values())), margin=4))
        self.hide()

    def show_event(self, item: Item, selected: int, parts: int, is_opened: bool) -> None:
        lasting = can_be_a_new_normal(item) and item.sensor in self.session.project.sensors
        self.new_normal.setVisible(lasting)
        self.rezero.setVisible(lasting and bool(item.event.lasting_step))
        for each in (self.confirm, self.query):
            each.setVisible(bool(item.decision and item.decision.reviewer != self.session.project.reviewer))
        self.parts.setVisible(parts > 1)
        self.parts.setText(tr("Close up") if is_opened else tr("{:,} parts").format(parts))
        info, evidence = (
            self.session.project.every_sensor[item.sensor],
            self.session.witnesses.about(item.sensor, item.event),
        )
        together = tr("{:,} events selected. ").format(selected) * (selected > 1)
        self.reason.setText(f"{together}{info.name}: {item.event.reason} ({item.id})")
        answers = (f"{tr(question)} {answer[0].upper()}{answer[1:]}." for question, answer in evidence.answers)
        self.evidence.setText(" ".join([tr("Evidence: {}.").format(tr(evidence.conclusion)), *answers]))
        then, seen = "", item.decisions[-1].seen if item.asks_again else None
        if seen and (size := size_text(seen.kind, seen.size, info.unit, seen.rule)):
            then = tr(", at a size of {}").format(size)
        told = [line[0].upper() + line[1:].rstrip(".") for line in in_full(item, then)]
        self.status.setText(". ".join(told) + ".")
        self.status.setVisible(told != ["Open"])
