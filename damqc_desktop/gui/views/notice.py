"""A line of news above the views."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from damqc_desktop.gui.widgets import button, label, row, tr


class Notice(QFrame):
    """A line above the views, with one thing to do about it."""

    def __init__(self, look: str = "notice") -> None:
        super().__init__()
        self.setObjectName(look)
        self._act: Callable[[], object] = self.hide
        self.text, self.action = label(wrap=True), button("", self._acted)
        self.setLayout(row((self.text, 1), self.action, button(tr("Dismiss"), self.hide), margin=4))
        self.hide()

    def _acted(self) -> None:
        self.hide()
        self._act()

    def tell(self, text: str, verb: str, act: Callable[[], object]) -> None:
        self._act = act
        self.text.setText(text)
        self.action.setText(verb)
        self.show()
