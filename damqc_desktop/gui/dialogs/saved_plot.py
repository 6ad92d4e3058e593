"""Sets up a plot that the project keeps."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, tr
from damqc_desktop.model import words
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.site import AGAINST_POOL, AGAINST_TIME, SavedPlot
from damqc_desktop.project import site as records
from damqc_desktop.project.journal import new_id

_FIELDS = {
    "name": Setting("", "Name", "Empty names it after its sensors."),
    "against": Setting(AGAINST_TIME, "Against", "", choices=(AGAINST_TIME, AGAINST_POOL)),
    "with_pool": Setting(True, "Draw the pool too", "Water levels share its axis. Anything else has the other axis."),
    "downwards": Setting(False, "Depths go downwards", ""),
    "years": Setting(0.0, "Only the last", "0 shows the whole record.", "years", (0, 200)),
}


class SavedPlotDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        plot: SavedPlot | None,
        chosen: Sequence[int],
        saved: Callable[[SavedPlot], object],
    ) -> None:
        self.session, self.plot, self.saved, project = session, plot, saved, session.project
        ticked = plot.sensors if plot else chosen
        self.form, self.list = Form(_FIELDS), QListWidget()
        self.search = QLineEdit(placeholderText=tr("Type to find a sensor"), clearButtonEnabled=True)
        are_dips = bool(ticked) and all(
            key in project.raw_channels and project.sensors[key].kind == "piezometer" for key in chosen
        )
        self.form.show_values({name: getattr(plot, name) for name in _FIELDS} if plot else {"downwards": are_dips})
        for key in sorted(project.listed, key=lambda key: (key not in ticked, not project.can_move(key))):
            item = QListWidgetItem(project.sensors[key].name, self.list)
            item.setData(Role.UserRole, key)
            item.setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
        super().__init__(
            parent,
            tr("Saved plot"),
            self.form,
            self.search,
            (self.list, 1),
            act=self._save,
            verb=tr("Save"),
            size=(440, 480),
        )
        self.search.textChanged.connect(self._filter)

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(at) for at in range(self.list.count())]

    def _filter(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.casefold() not in item.text().casefold() and item.checkState() != Qt.CheckState.Checked)

    def _save(self) -> None:
        sensors = [
            self.session.project.sensors[each.data(Role.UserRole)]
            for each in self._items()
            if each.checkState() == Qt.CheckState.Checked
        ]
        values: dict[str, Any] = {
            "name": words.listed([info.short_name for info in sensors], 4) or "?"
        } | self.form.values()
        made = SavedPlot(
            self.plot.id if self.plot else new_id(),
            sensors[0].site if sensors else "",
            sensors=tuple(info.id for info in sensors),
            **values,
        )
        self.session.change(lambda project: records.save(project, [made]))
        self.saved(made)
