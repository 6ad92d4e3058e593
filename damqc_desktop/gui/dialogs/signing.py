"""Signs off a site's period."""

from PySide6.QtWidgets import QComboBox, QWidget

from damqc_desktop import engine
from damqc_desktop.gui.dialogs.forms import Dialog, Form
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import label, message, row, tr
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.times import Period, show_date
from damqc_desktop.review.decisions import open_in, still_open

_FIELDS = {
    "start": Setting("", "From", "Such as 2024-03-01."),
    "end": Setting("", "To", "Such as 2024-03-31."),
    "comment": Setting("", "Comment", ""),
}


class SignOffDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, site: str | None) -> None:
        project = session.project
        self.site, self.form = QComboBox(), Form(_FIELDS)
        self.sites = [project.sites] + [[each] for each in project.sites] * (len(project.sites) > 1)
        self.site.addItems([tr("All sites") if len(each) > 1 else each[0] or project.title for each in self.sites])
        self.site.setCurrentIndex(next((at for at, each in enumerate(self.sites) if each == [site]), 0))
        about = tr(
            "Signing as {}. The period's readings, flags, events and decisions are kept as they stand now, "
            "and any later difference shows as an amendment."
        ).format(project.reviewer)
        parts = label(about, wrap=True), row(label(tr("Site")), (self.site, 1)), self.form
        super().__init__(parent, tr("Sign off a period"), *parts, act=self._sign, verb=tr("Sign off"))
        self.session, self.owner = session, parent
        self.site.activated.connect(self._show_last_month)
        self._show_last_month()
        self.form.fields["start"].setFocus()

    def _show_last_month(self) -> None:
        sites = self.sites[self.site.currentIndex()]
        last = show_date(max(info.span.end for info in self.session.project.sensors.values() if info.site in sites))
        self.form.show_values(self.form.values() | {"start": f"{last[:7]}-01", "end": last})

    def _sign(self) -> None:
        values, sites, session = self.form.values(), self.sites[self.site.currentIndex()], self.session
        if not {"start", "end"} <= values.keys():
            raise DamQCError(tr("Give the first and the last day of the period."))
        period = Period.parse(values["start"], values["end"])

        def save() -> None:
            session.work(
                "sign",
                tr("Signing off"),
                lambda project, job: engine.sign_off(project, sites, period, values.get("comment", ""), job),
                lambda _: session.said.emit(tr("Signed off. Later changes to this period will show as amendments.")),
            )

        if waiting := open_in(session.review, sites, period):
            question = tr("This period still has {}. Sign it off anyway?").format(still_open(waiting, period))
            message(self.owner, question, if_yes=save)
        else:
            save()
