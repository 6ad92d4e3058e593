"""Forms made from settings, and the frame that every dialog shares."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtCore import QLocale, QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QGridLayout, QLineEdit, QWidget

from damqc_desktop.gui.widgets import Part, column, label, message, tooltip, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting

_USUAL_LINE = 15  # pixels of text height, for which dialogs give their sizes


def _with_a_point(text: str) -> str:
    if re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text) and QLocale.system().decimalPoint() != ",":
        raise DamQCError(
            tr("'{}' could be {} or {}. Type one of those.").format(text, text.replace(",", ""), text.replace(",", "."))
        )
    return text.replace(",", ".").replace("−", "-")


def typed_number(text: str) -> float:
    """With a point or a comma, whatever the laptop's locale. A spin box would round and clip it."""
    return float(Setting(0.0, tr("The value"), "", bounds=(-1e300, 1e300)).checked(_with_a_point(text.strip())))


class Form(QWidget):
    """A field left empty takes the value that its placeholder shows."""

    edited = Signal()

    def __init__(self, settings: Mapping[str, Setting], with_help: bool = False, listed: Collection[str] = ()) -> None:
        """The fields that are `listed` are picked from what `offer` gives them."""
        super().__init__()
        self.settings = settings
        self.fields: dict[str, Any] = {}
        layout = QGridLayout(self)
        layout.setVerticalSpacing(2 if with_help else 4)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.setColumnStretch(1, 1)
        for name, about in settings.items():
            field: Any
            if about.is_a_switch:
                field = QCheckBox()
                field.clicked.connect(self.edited)
            elif about.choices or name in listed:
                field = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                field.addItem("", None)
                for choice in (choice for choice in about.choices if choice != "auto" or name == "method"):
                    field.addItem(tr(choice), choice)
                field.activated.connect(self.edited)
            else:
                field = QLineEdit()
                field.editingFinished.connect(self._finished)
            field.setToolTip(tooltip(tr(about.help)))
            line, title = layout.rowCount(), label(tr(about.label) + (f" ({about.unit})" if about.unit else ""))
            title.setMinimumWidth(title.sizeHint().width())
            title.setBuddy(field)
            layout.addWidget(title, line, 0)
            layout.addWidget(field, line, 1)
            if with_help:
                layout.addWidget(label(tr(about.help), "faint", wrap=True), line + 1, 1)
                layout.setRowMinimumHeight(line + 2, 6)
            self.fields[name] = field
        layout.setRowStretch(layout.rowCount(), 1)
        self.show_values({})

    def _finished(self) -> None:
        field = self.sender()
        if isinstance(field, QLineEdit) and field.isModified():
            field.setModified(False)
            self.edited.emit()

    def offer(self, name: str, values: Mapping[str, str]) -> None:
        """Each value with what is shown for it."""
        field = self.fields[name]
        field.clear()
        field.addItem("", None)
        for value, text in values.items():
            field.addItem(text, value)

    def show_values(self, values: Mapping[str, Any], inherited: Mapping[str, Any] | None = None) -> None:
        for name, field in self.fields.items():
            otherwise = (inherited or {}).get(name, self.settings[name].default)
            if isinstance(field, QCheckBox):
                field.setChecked(bool(values.get(name, otherwise)))
            elif isinstance(field, QComboBox):
                field.setItemText(0, f"({tr(otherwise or 'none')})")
                if values.get(name) and field.findData(values[name]) < 0 and not self.settings[name].choices:
                    field.addItem(values[name], values[name])
                field.setCurrentIndex(max(field.findData(values.get(name)), 0) if name in values else 0)
            else:
                field.setPlaceholderText(str(otherwise))
                field.setText(str(values.get(name, "")))

    def values(self) -> dict[str, Any]:
        found = {}
        for name, field in self.fields.items():
            about = self.settings[name]
            value = (
                field.isChecked()
                if isinstance(field, QCheckBox)
                else field.currentData()
                if isinstance(field, QComboBox)
                else field.text().strip()
            )
            if value not in (None, ""):
                found[name] = about.checked(_with_a_point(str(value)) if isinstance(about.default, float) else value)
        return found


class Dialog(QDialog):
    """If `act` raises a DamQCError, the dialog stays open with all that was typed, and says what is wrong."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *parts: Part,
        act: Callable[[], object] | None = None,
        verb: str = "",
        size: tuple[int, int] = (480, 0),
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.act = act
        self.problem = label(look="alert", wrap=True)
        self.problem.hide()
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel if act else standard.Close)
        self.ok = self.buttons.button(standard.Ok if act else standard.Close)
        self.ok.setText(verb or self.ok.text())
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(*parts, self.problem, self.buttons, margin=10))
        room, grown = self.screen().availableSize() - QSize(20, 50), max(self.fontMetrics().height() / _USUAL_LINE, 1)
        width = min(round(size[0] * grown), room.width())
        # Wrapped text needs its lines.
        self.resize(width, min(max(round(size[1] * grown), self.heightForWidth(width)), room.height()))

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def attempt(self, step: Callable[[], object]) -> bool:
        try:
            self.complain("")
            step()
        except DamQCError as error:
            self.complain(str(error))
            return False
        return True

    def accept(self) -> None:
        if not self.act or self.attempt(self.act):
            super().accept()

    def has_unsaved_work(self) -> bool:
        return False

    def reject(self) -> None:
        """One Esc too many must not lose a morning's typing."""
        if self.has_unsaved_work():
            message(self, tr("Close without saving what you have entered?"), if_yes=super().reject)
        else:
            super().reject()


def ask(
    parent: QWidget,
    title: str,
    settings: Mapping[str, Setting],
    values: Mapping[str, Any],
    act: Callable[[dict[str, Any]], object],
    about: str = "",
    verb: str = "",
) -> Dialog:
    """A small form. `act` gets every field, with defaults for those left empty."""
    form = Form(settings)
    form.show_values(values)
    defaults = {name: each.default for name, each in settings.items()}
    dialog = Dialog(
        parent,
        title,
        *([label(about, wrap=True)] if about else []),
        form,
        act=lambda: act(defaults | form.values()),
        verb=verb,
    )
    dialog.open()
    next(iter(form.fields.values())).setFocus()
    return dialog
