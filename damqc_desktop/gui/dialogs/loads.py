"""Says which sensors are the loads of each site."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import label, tr
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.times import parse_time
from damqc_desktop.project import edits
from damqc_desktop.project.snapshot import Project


class LoadsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, site: str) -> None:
        form, self.site = QFormLayout(), QComboBox()
        self.roles = {
            role: QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            for role in ROLES
        }
        self.until = QLineEdit(placeholderText=tr("such as 2009-12-31; or leave it empty, and DamQC chooses"))
        form.addRow(tr("Site"), self.site)
        for role, box in self.roles.items():
            form.addRow(tr(ROLES[role]), box)
        form.addRow(tr("Fit until"), self.until)
        about = label(
            tr(
                "DamQC learns how each sensor follows these from its earlier readings, called its baseline, and "
                "tells you when it stops doing so. You may give the last day of the baseline."
            ),
            wrap=True,
        )
        super().__init__(parent, tr("Loads"), about, form, act=self._save, verb=tr("Save and analyse"), size=(520, 0))
        self.session = session
        for name in dict.fromkeys(info.site for info in session.project.sensors.values()):
            self.site.addItem(name or session.project.title, name)
        self.site.setCurrentIndex(max(self.site.findData(site), 0))
        self.site.activated.connect(self._show_site)
        self._show_site()

    def _show_site(self) -> None:
        project, site = self.session.project, self.site.currentData()
        sensors = [info for info in project.sensors.values() if info.site == site]
        chosen = {info.role: info.id for info in sensors if info.role} or edits.suggested_loads(project, site)
        for role, box in self.roles.items():
            box.clear()
            box.addItem(tr("None"), None)
            for info in sensors:
                box.addItem(info.name, info.id)
            box.setCurrentIndex(box.findData(chosen[role]) if role in chosen else 0)
        self.until.setText(project.settings([f"site:{site}"]).get("fit_until", ""))

    def _save(self) -> None:
        site, until = self.site.currentData(), self.until.text().strip()
        if until:
            parse_time(until)

        def save(project: Project) -> None:
            settings = {
                name: value for name, value in project.settings([f"site:{site}"]).items() if name != "fit_until"
            }
            with project.one_action() as together:
                edits.set_loads(together, {role: box.currentData() for role, box in self.roles.items()}, site)
                edits.set_settings(together, f"site:{site}", settings | ({"fit_until": until} if until else {}))

        self.session.change(save, then_run=True)
