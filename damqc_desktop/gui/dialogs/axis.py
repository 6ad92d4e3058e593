"""The dam's axis, which ties chainages to eastings and northings."""

from PySide6.QtWidgets import QHeaderView, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.dialogs.sheet import Sheet
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import label, tr
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.site import FARTHEST, Axis
from damqc_desktop.project import site as records
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.layout import Layout

_ABOUT = (
    "The axis is needed where some things are placed by chainage and others by easting and northing. Give its "
    "two ends, "
    "by rising chainage, or more points for a curved dam. Clear them all to remove it."
)
_FIELDS = {
    "start": Setting(0.0, "Chainage of the first point", "", "m", (-FARTHEST, FARTHEST)),
    "downstream": Setting(
        "right", "Downstream is on the", "Looking along the axis, towards higher chainages.", choices=("right", "left")
    ),
}


class AxisDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, layout: Layout) -> None:
        self.session, self.site, axis = session, layout.site, layout.frame.axis
        self.table, self.form = Sheet([tr("Easting (m)"), tr("Northing (m)")]), Form(_FIELDS)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.fill([[f"{number:.12g}" for number in point] for point in axis.points] if axis else [], 20)
        self.form.show_values({"start": axis.start, "downstream": axis.downstream} if axis else {})
        super().__init__(
            parent,
            tr("Axis"),
            label(tr(_ABOUT), wrap=True),
            (self.table, 1),
            self.form,
            act=self._save,
            verb=tr("Save"),
            size=(460, 400),
        )

    def _save(self) -> None:
        points = tuple((self.table.number(line, 0), self.table.number(line, 1)) for line in self.table.filled_rows())
        made = [Axis(id_from("axis", self.site), self.site, points, **self.form.values())] if points else []
        earlier = [
            each for each in records.kept(self.session.project, Axis, self.site) if not made or each.id != made[0].id
        ]
        self.session.change(lambda project: records.save(project, made, earlier))
