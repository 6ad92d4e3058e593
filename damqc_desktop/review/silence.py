"""Which sensors have fallen silent, while their site has gone on without them."""

from collections import defaultdict

import numpy as np

from damqc_desktop.model.times import DAY, from_ticks, ticks, to_days
from damqc_desktop.numerics import schedule
from damqc_desktop.project.snapshot import Project


def silence(times: np.ndarray, until: np.datetime64, interval: float | None = None) -> float:
    """Days since the last of these times, if the sensor is overdue; else 0."""
    days = float(to_days(until) - to_days(times[-1])) if len(times) else 0.0
    return days * schedule.is_overdue(days, interval or schedule.latest_step(to_days(times)))


class SiteClocks:
    """How far each site's record has got."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._ends: dict[str, dict[float, int]] = defaultdict(dict)  # by the days between readings
        for key, info in project.sensors.items():
            own, step = self._ends[info.site], self._step(key)
            own[step] = max(own.get(step, ticks(info.span.end)), ticks(info.span.end))

    def _step(self, key: int) -> float:
        """A single reading may be the first of any schedule."""
        usual = self.project.summary(key).get("step_days", 0.0) if self.project.sensors[key].count > 1 else 30.0
        return float(f"{self.project.interval(key) or usual:.2g}")

    def newest(self, site: str) -> np.datetime64:
        return from_ticks(max(self._ends[site].values()))

    def awaited_until(self, key: int) -> np.datetime64:
        """A survey made after the loggers were downloaded says nothing of them, until the next survey would be due."""
        own, ends = self._step(key), self._ends[self.project.sensors[key].site]
        return from_ticks(max(end - DAY * step * (step > max(2.0, 4 * own)) for step, end in ends.items()))


def silent_sensors(project: Project) -> dict[int, float]:
    """Days of silence."""
    clocks, found = SiteClocks(project), {}
    for key, info in project.sensors.items():
        summary = project.summary(key)
        if project.has_analysed_every_reading(key) and project.is_in_service(key) and not project.is_node(key):
            last = summary.get("last_heard", summary["last_value"])
            awaited, days = (
                (ticks(until) - (last or info.batches[0].first)) / DAY
                for until in (clocks.awaited_until(key), clocks.newest(info.site))
            )
            if schedule.is_overdue(awaited, project.interval(key) or summary["step_days"]) or last is None:
                found[key] = days
    return found
