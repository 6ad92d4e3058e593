"""Notices when a site's files stop arriving, and when a watched gauge stops giving sound readings."""

import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import numpy as np

from damqc_desktop.model.crack_advice import FAULTY, SILENT
from damqc_desktop.model.times import DAY, show_duration
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.cracks import crack_ratings
from damqc_desktop.review.queue import Review
from damqc_desktop.review.silence import silent_sensors

_SOONEST_DAYS, _FIRST_DAYS = 1 / 24, 2.0  # the least wait; and that until the files have shown how often they come
_LATE = 3.0  # times the usual wait
_REMEMBERED = 12


def _patience_days(project: Project, site: str) -> float:
    """Each import ends later than the last by as long as the files take to come, whatever this computer's clock."""
    sensors = [info for info in project.sensors.values() if info.site == site]
    ends = np.unique([batch.last for info in sensors[:_REMEMBERED] for batch in info.batches])[-_REMEMBERED:]
    step = min((own["step_days"] for info in sensors if (own := project.summary(info.id))), default=0.0)
    usual = float(np.diff(ends).max()) / DAY if len(ends) > 2 else _FIRST_DAYS / _LATE
    return max(_LATE * usual, _LATE * step, _SOONEST_DAYS)


class Arrivals:
    """Each silence is told once, and so is its end."""

    def __init__(self, late_after_hours: float = 0.0) -> None:
        self.late_after_hours = late_after_hours
        self._changed: dict[str, tuple[float, Path]] = {}  # by site: when its newest file last changed
        self._patience: tuple[str, dict[str, float]] = "", {}
        self._late: dict[str, str] = {}
        self._failed: set[int] = set()

    def saw(self, file: Path, changed: float, sites: Iterable[str]) -> None:
        for site in sites:
            self._changed[site] = max(self._changed.get(site, (0, file)), (min(changed, time.time()), file))

    @property
    def late(self) -> list[str]:
        return list(self._late.values())

    def _days_allowed(self, project: Project, site: str) -> float:
        if self._patience[0] != project.journal.seal:
            self._patience = project.journal.seal, {}
        if site not in self._patience[1]:
            self._patience[1][site] = self.late_after_hours / 24 or _patience_days(project, site)
        return self._patience[1][site]

    def of_files(self, project: Project) -> tuple[list[str], list[str]]:
        """The sites that have newly become late, and those whose files have come again."""
        before, self._late = self._late, {}
        for site, (changed, file) in self._changed.items():
            if (days := (time.time() - changed) / 86_400) > self._days_allowed(project, site):
                self._late[site] = (
                    f"Files have stopped arriving{f' for {site}' * bool(site)}. The last was {file.name}, "
                    f"on {datetime.fromtimestamp(changed):%Y-%m-%d %H:%M}, {show_duration(days)} ago."
                )
        again = [
            f"Files are arriving again{f' for {site}' * bool(site)}." for site in before.keys() - self._late.keys()
        ]
        return [text for site, text in self._late.items() if site not in before], again

    def of_gauges(self, review: Review, watched: Iterable[int]) -> list[str]:
        """Those that have newly failed, although their files still come."""
        project, ratings = review.project, crack_ratings(review)
        silent = silent_sensors(project)
        failed = {
            key: f"It has given no reading for {show_duration(silent[key])}."
            for key in watched
            if key in silent and key not in ratings
        }
        failed |= {key: each.reason for key, each in ratings.items() if each.state in (SILENT, FAULTY)}
        new = [f"{project.sensors[key].full_name}: {text}" for key, text in failed.items() if key not in self._failed]
        self._failed = set(failed)
        return new
