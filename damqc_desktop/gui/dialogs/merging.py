"""What a merge will bring, shown before it is made; and the disagreements that it leaves to settle."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.dialogs.reviewer import as_reviewer
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, label, named, row, tr
from damqc_desktop.review import merges


class MergeDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        summary: merges.Summary,
        merge: Callable[[], object],
        open_it: Callable[[], object],
    ) -> None:
        self.table, self.summary = Table(), label(" ".join(map(tr, summary.lines)), "strong", True)
        self.table.show_rows([("When", "By", "What"), *summary.actions])
        disputed = named(QListWidget(), tr("Disagreements"))
        disputed.setWordWrap(True)
        disputed.addItems(summary.disagreements)
        lists = [(disputed, 1)] * bool(summary.disagreements) + [(self.table, 2)]
        about = label(
            tr("{} is another copy of this project. It is only read. A merge cannot be undone as a whole.").format(
                path.name
            ),
            wrap=True,
        )
        super().__init__(parent, tr("Merge"), about, self.summary, *lists, act=merge, verb=tr("Merge"), size=(860, 440))
        self.instead = button(tr("Open it instead"), self.reject)
        self.instead.clicked.connect(lambda: open_it())
        self.buttons.addButton(self.instead, QDialogButtonBox.ButtonRole.ActionRole)


class DisagreementsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.session, self.matters = session, list[merges.Matter]()
        self.list, self.ways = named(QListWidget(), tr("Disagreements")), [label(wrap=True), label(wrap=True)]
        self.take = [button(tr("Take this"), partial(self._settle, number)) for number in range(2)]
        about = label(
            tr(
                "Two copies of the project were changed in different ways. Until you settle a matter, its event "
                "stays open, or the later change is used."
            ),
            wrap=True,
        )
        self.comment = named(QLineEdit(placeholderText=tr("Why, if you wish to say")), tr("Comment"))
        sides = (row((way, 1), take) for way, take in zip(self.ways, self.take, strict=True))
        super().__init__(parent, tr("Disagreements"), about, (self.list, 1), *sides, self.comment, size=(720, 380))
        self.list.currentRowChanged.connect(self._show_chosen)
        self._refresh()

    def _refresh(self) -> None:
        self.list.clear()
        self.matters = merges.matters(self.session.project)
        self.list.addItems([each.about for each in self.matters])
        self.list.setCurrentRow(0)
        self._show_chosen()

    def _show_chosen(self) -> None:
        at = self.list.currentRow()
        for way, take, text in zip(
            self.ways, self.take, self.matters[at].ways if at >= 0 else (tr("There are none."), ""), strict=True
        ):
            way.setText(text[:600])
            take.setEnabled(at >= 0)

    def _settle(self, number: int) -> None:
        matter = self.matters[self.list.currentRow()]

        def save() -> None:
            side, comment = matter.disagreement.sides[number], self.comment.text().strip()
            self.session.change(lambda project: merges.settle(project, matter, side, comment))
            self.comment.clear()
            self._refresh()

        as_reviewer(self, self.session, lambda: self.attempt(save))
