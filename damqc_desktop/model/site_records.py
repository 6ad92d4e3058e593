"""Each kind of record that belongs to a site, by its topic in the journal."""

from damqc_desktop.model.reporting import Assessment, Cover, Task, Template
from damqc_desktop.model.site import Axis, Drawing, OfASite, SavedPlot, Section, SiteEvent

SITE_RECORDS: dict[str, type[OfASite]] = {
    each.topic: each for each in (Axis, Drawing, Section, SiteEvent, SavedPlot, Template, Cover, Assessment, Task)
}
