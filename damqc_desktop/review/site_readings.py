"""A site's instruments with their readings day by day, and what is known of their state on any day."""

import numpy as np

from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.site_figures import Picture
from damqc_desktop.model.states import State
from damqc_desktop.model.times import DAY
from damqc_desktop.project.daily import Daily, Days, OnADay, day_of
from damqc_desktop.project.history import read_history
from damqc_desktop.project.layout import Layout
from damqc_desktop.project.photos import read_photo
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.queue import Review
from damqc_desktop.review.silence import silent_sensors


def readings_version(project: Project, key: int) -> tuple:
    """Changes whenever the sensor's accepted readings may have."""
    found = project.analysed.get((key, "readings"))
    return project.basis(key), found and found.result_key, len(project.about("readings", key))


class SiteReadings:
    """Slow to make, and quick to ask. Given the `earlier` one, only sensors that have changed are read."""

    def __init__(self, project: Project, site: str, job: Job, earlier: "SiteReadings | None" = None) -> None:
        self.project, self.layout = project, Layout(project, site)
        layout = self.layout
        self.highest: np.datetime64 | None = None  # the moment of the highest pool
        if layout.pool and not np.isnan((pool := read_history(project, layout.pool)).accepted).all():
            self.highest = pool.sensor.times[np.nanargmax(pool.accepted)]
        keys = [*(key for each in layout.items for key in each.results), *filter(None, (layout.pool, layout.tailwater))]
        self._versions: dict[int, tuple] = {key: (self.highest, *readings_version(project, key)) for key in keys}

        def read(key: int) -> Days:
            job.check()
            if earlier and earlier._versions.get(key) == self._versions[key]:
                return earlier.daily.series[key]
            return Days.of(read_history(project, key), self.highest)

        self.daily: Daily = Daily(dict(zip(keys, on_all_cores(read, keys), strict=True)), silent_sensors(project))
        self.picture: Picture | None = None
        if drawing := layout.drawing:
            same = earlier and earlier.picture and earlier.picture.key == drawing.picture
            self.picture = (
                earlier.picture
                if earlier and same
                else Picture(drawing.picture, read_photo(project, drawing.picture), drawing.size)
            )
        self.results = np.array([self.daily.place[key] for each in layout.items for key in each.results], int)
        self.owners = np.array([at for at, each in enumerate(layout.items) for _ in each.results], int)
        self.in_service = np.array([each.instrument.is_in_service for each in layout.items], bool)
        self.evaluated = np.array([all(map(self._is_evaluated, each.results)) for each in layout.items], bool)

    def _is_evaluated(self, key: int) -> bool:
        return self.project.is_current(key) and not self.project.summary(key).get("why_not_evaluated")

    @property
    def highest_day(self) -> int | None:
        return None if self.highest is None else day_of(self.highest)


class States:
    """Of each instrument. On the newest day, all that is unsettled counts, however long ago it ended."""

    def __init__(self, review: Review, readings: SiteReadings) -> None:
        self.readings, layout = readings, readings.layout
        keys = [key for key in layout.index if key in review.columns]
        own = {
            name: np.concatenate([review.columns[key][name] for key in keys] or [review.column(name)[:0]])
            for name in ("state", "start", "end", "is_unsettled", "is_active")
        }
        shown = own["state"] > State.GOOD
        counts = [len(review.columns[key]["state"]) for key in keys]
        self._owners = np.repeat(np.array([layout.index[key] for key in keys], int), counts)[shown]
        self._states, self._unsettled = own["state"][shown], own["is_unsettled"][shown]
        self._starts = own["start"][shown].view(np.int64) // DAY
        self._ends = np.where(own["is_active"], np.inf, own["end"].view(np.int64) // DAY)[shown]

    def on(self, day: int, read: OnADay, is_newest: bool) -> np.ndarray:
        """A row for each state, of the instruments that are in it. One may be in several."""
        readings = self.readings
        states = np.zeros(len(readings.layout.items), np.uint8)
        found = read.found[readings.results]
        states[readings.owners[found]] = np.where(readings.evaluated, State.GOOD, State.NOT_EVALUATED)[
            readings.owners[found]
        ]
        # An event on the reading that is shown counts, though that was taken some days before or after.
        shown = np.full(len(states), day)
        shown[readings.owners[found]] = read.days[readings.results[found]]
        own = shown[self._owners]
        counts = (self._starts <= np.maximum(own, day)) & (
            (self._ends >= np.minimum(own, day)) | (self._unsettled & is_newest)
        )
        counts &= (self._states > State.REVIEWED) | (states[self._owners] == State.GOOD)
        every = states == np.arange(len(State))[:, None]
        every[self._states[counts], self._owners[counts]] = True
        return every
