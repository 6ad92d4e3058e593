"""What the record suggests has happened at a site, before anyone has entered it as a site event."""

from collections import defaultdict

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import show_date
from damqc_desktop.project.journal import id_from
from damqc_desktop.project.site import site_events
from damqc_desktop.review.queue import Item, Review

_MOST, _SAME_DAYS = 5, np.timedelta64(3, "D")


def unrecorded(review: Review, site: str) -> list[SiteEvent]:
    """The latest days on which several instruments jumped together, with no site event near them."""
    project, jumps = review.project, defaultdict[str, list[Item]](list)
    for key, info in project.sensors.items():
        for item in review.by_sensor[key] if info.site == site and project.can_move(key) else ():
            if item.event.kind == "shift" and not item.is_withdrawn:
                jumps[show_date(item.event.start)].append(item)
    known, found = [each.span for each in site_events(project, site)], []
    for day, items in sorted(jumps.items(), reverse=True):
        start = min(item.event.start for item in items)
        names = list(
            dict.fromkeys(
                entry.instrument.name
                if (entry := project.entry_of(item.sensor))
                else project.sensors[item.sensor].short_name
                for item in items
            )
        )
        if len(names) > 1 and not any(span.overlaps(start - _SAME_DAYS, start + _SAME_DAYS) for span in known):
            found.append(
                SiteEvent(
                    id_from("site event", site, day),
                    site,
                    "other",
                    day,
                    name=f"{words.listed(names, 3)} jumped together",
                )
            )
    return found[:_MOST]
