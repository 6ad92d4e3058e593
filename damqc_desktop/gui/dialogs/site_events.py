"""Records or rewrites a site event."""

from typing import Any

from PySide6.QtWidgets import QWidget

from damqc_desktop.gui.dialogs.forms import ask
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.site import EVENT_KINDS, SiteEvent
from damqc_desktop.project import site as records
from damqc_desktop.project.journal import new_id

_FIELDS = {
    "start": Setting("", "Date", "Such as 2024-03-31, or 2024-03-31 14:30."),
    "kind": Setting("earthquake", "What happened", "", choices=EVENT_KINDS),
    "end": Setting("", "Until", "The last day, if it lasted, as grouting or a drawdown does."),
    "name": Setting("", "Name on the plots", "Such as: M5.1 earthquake. Empty gives its kind."),
}


def edit_site_event(parent: QWidget, session: Session, site: str, event: SiteEvent | None = None) -> None:
    """An event that the record only suggests lends its date."""
    is_recorded = event in records.site_events(session.project, site)
    shown = {name: getattr(event, name) for name in (_FIELDS if is_recorded else ["start"] if event else [])}

    def save(values: dict[str, Any]) -> None:
        made = SiteEvent.typed(event.id if event else new_id(), site, **values)
        session.change(lambda project: records.save(project, [made]))

    ask(parent, tr("Site event"), _FIELDS, shown, save, verb=tr("Save"))
