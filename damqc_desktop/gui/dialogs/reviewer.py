"""Asks who is reviewing, at the first decision."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting

REVIEWER = Setting("", "Your name", "Stands beside each decision, and in the report.")


def as_reviewer(parent: QWidget, session: Session, act: Callable[[], object]) -> None:
    """Does this now, or once the reviewer has given a name."""
    if session.project.reviewer:
        act()
        return

    def save(values: dict[str, Any]) -> None:
        if not values["reviewer"]:
            raise DamQCError(tr("A decision needs a name beside it."))
        session.set_reviewer(values["reviewer"])

    about = tr("Who is reviewing? The name is kept on this computer; change it under Project ▸ Reviewer and title.")
    ask(parent, tr("Reviewer"), {"reviewer": REVIEWER}, {}, save, about).accepted.connect(act)
