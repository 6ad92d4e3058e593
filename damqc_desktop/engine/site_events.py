"""What each instrument did at a site event, net of the loads."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.before_after import CLEAR, WATCHED_DAYS, change_across
from damqc_desktop.analysis.pipeline import newest_period
from damqc_desktop.engine.running import context_of, loads_of_each
from damqc_desktop.model import words
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.kinds import smallest_movement
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.times import LAST_TIME, YEAR_DAYS, show_date, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.site import site_events
from damqc_desktop.project.snapshot import Project

STAYS, CAME_BACK, UNCHANGED = "Changed, and stays changed", "Changed, and has come back", "No change"
TOO_SHORT, NOT_READ, NOT_BEFORE = "Cannot tell: too few readings before", "Not read since", "Not read before"
_MODEL_ERROR = 0.02, 0.15  # of the loads' effect: within the loads seen before, and beyond them
COLUMNS = (
    "site", "event", "start", "end", "sensor", "unit", "finding", "before", "after", "change_at_once",
    "change_remaining", "times_usual", "net_of_loads", "extrapolated", "read_before", "read_after", "read_last",
)  # fmt: skip


@dataclass(frozen=True)
class SensorChange:
    sensor: int
    name: str
    unit: str
    instrument: str
    finding: str
    before: float = np.nan  # as read
    after: float = np.nan
    at_once: float = np.nan
    remaining: float = np.nan
    times_usual: float = np.nan
    is_net: bool = False
    extrapolated: bool = False
    times: tuple[Any, Any, Any] = (None, None, None)  # of the readings before, after and last

    @property
    def changed(self) -> bool:
        return self.finding in (STAYS, CAME_BACK)

    def size(self, value: float) -> str:
        return "" if np.isnan(value) else "+" * bool(value > 0) + words.amount(value, self.unit, 2)

    @property
    def remark(self) -> str:
        if np.isnan(self.at_once):
            return self.finding
        doubt = (
            "the loads are not allowed for"
            if not self.is_net
            else "the loads were beyond those seen before" * self.extrapolated
        )
        return f"{self.finding} ({doubt})" if doubt else self.finding


@dataclass(frozen=True)
class BeforeAndAfter:
    event: SiteEvent
    changes: list[SensorChange]  # the largest first

    @property
    def summary(self) -> str:
        def told(each: SensorChange) -> str:
            if each.finding == CAME_BACK:
                return f"{each.name} by {each.size(each.at_once)}, which has come back"
            return f"{each.name} by {each.size(each.remaining)}, which stays"

        changed = [told(each) for each in self.changes if each.changed]
        unknown = [each.instrument for each in self.changes if each.finding in (NOT_READ, TOO_SHORT)]
        same = sum(each.finding == UNCHANGED for each in self.changes)
        more = f"; and {len(changed) - 4:,} more" * (len(changed) > 4)
        sentences = [
            f"Changed: {'; '.join(changed[:4])}{more}." * bool(changed),
            f"No change beyond the usual on {words.count(same, 'sensor')}." * bool(same),
            f"Not known, for lack of readings: {words.listed(list(dict.fromkeys(unknown)), 8)}." * bool(unknown),
        ]
        return " ".join(filter(None, sentences)) or "No instrument was being read then."

    def shown(self) -> list[tuple[str, ...]]:
        """The first row is the heading."""

        def read(each: SensorChange, value: float, time: Any) -> str:
            return "" if time is None else f"{words.rounded(value, each.unit)} on {show_date(time)}"

        rows = [
            (
                each.name,
                each.size(each.at_once),
                each.size(each.remaining),
                words.amount(each.times_usual, "", 2),
                each.remark,
                read(each, each.before, each.times[0]),
                read(each, each.after, each.times[1]),
            )
            for each in self.changes
        ]
        return [("Sensor", "At once", "Remaining", "Times usual", "Finding", "Before", "After"), *rows]

    def rows(self) -> list[tuple[Any, ...]]:
        event = self.event
        return [
            (
                event.site,
                event.title,
                event.start,
                event.end,
                each.name,
                each.unit,
                each.finding,
                each.before,
                each.after,
                each.at_once,
                each.remaining,
                round(each.times_usual, 1),
                each.is_net,
                each.extrapolated,
                *each.times,
            )
            for each in self.changes
        ]


def _expected(
    project: Project, history: History, event: SiteEvent, loads: Loads, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """By a model that has not learned what the event did, and where that extrapolates."""
    key, result, start = history.info.id, history.result, event.span.start
    fitted = (project.summary(key).get("about_model") or {}).get("parts", [{}])[0].get("until")
    if not loads or (fitted is not None and fitted < ticks(start) and project.has_analysed_every_reading(key)):
        return result.expected, result.extrapolated
    baselines = [each for each in project.baselines(key) if each.since < start]
    baselines[-1:] = [Baseline(each.since, start - np.timedelta64(1, "us"), each.left_out) for each in baselines[-1:]]
    settings = project.settings(history.info.scopes) | {"fit_until": ""}
    period = newest_period(history.sensor, settings, context_of(project, history, loads, baselines), job)
    expected, extrapolated = np.full(len(history.sensor), np.nan), np.zeros(len(history.sensor), bool)
    if period and period.expectation:
        expected[period.rows], extrapolated[period.rows] = (
            period.expectation.from_loads,
            period.expectation.terms.extrapolated,
        )
    return expected, extrapolated


def _doubt(days: np.ndarray, expected: np.ndarray, extrapolated: np.ndarray, start: float) -> np.ndarray:
    """How far the model may be out: for what the loads have done since the start, and in the month before it."""
    before, month = days.searchsorted(start) - 1, slice(*days.searchsorted([start - WATCHED_DAYS, start]))
    since = np.abs(expected - expected[before]) * np.where(
        extrapolated | (start - days[0] < YEAR_DAYS), *_MODEL_ERROR[::-1]
    )
    return since + _MODEL_ERROR[0] * np.abs(expected[month] - expected[before]).max(initial=0)


def _change(project: Project, key: int, event: SiteEvent, stop: np.datetime64, loads: Loads, job: Job) -> SensorChange:
    job.check()
    history, span = read_history(project, key), event.span
    info, times = history.info, history.sensor.times
    instrument = entry.instrument.name if (entry := project.entry_of(key)) else info.name
    # What looks like a spike just then may be the very thing that happened, so only a person's rejection counts.
    soon = (times >= span.start) & (to_days(times) <= to_days(span.end) + WATCHED_DAYS) & ~history.rejected
    spiked = np.zeros(len(times), bool)
    for each in (each for each in history.result.events if each.kind == "spike"):
        spiked |= (times >= each.start) & (times <= each.end)
    values = np.where(soon & spiked, history.sensor.values, history.accepted)
    known, blank = np.flatnonzero(~np.isnan(values)), SensorChange(key, info.name, info.unit, instrument, NOT_BEFORE)
    if not len(known) or times[known[0]] >= span.start:
        return blank
    if times[known[-1]] < span.start:
        return replace(blank, finding=NOT_READ, before=float(values[known[-1]]), times=(times[known[-1]], None, None))
    expected, extrapolated = _expected(project, history, event, loads, job)
    first = int(times[known].searchsorted(span.start))
    is_net = not np.isnan(expected[known[first - 1 : first + 1]]).any()
    known = known[~np.isnan(expected[known])] if is_net else known
    least = max(smallest_movement(info.kind, info.unit), 2 * robust.resolution(values[known]))
    net = values[known] - (expected[known] if is_net else 0)
    doubt = (
        _doubt(to_days(times[known]), expected[known], extrapolated[known], to_days(span.start)) if is_net else 0 * net
    )
    change = change_across(
        to_days(times[known]), net, doubt, to_days(span.start), to_days(span.end), to_days(stop), least
    )
    assert change
    rows = known[[change.before, change.peak, change.latest]]
    finding = (
        TOO_SHORT
        if np.isnan(change.times_usual)
        else UNCHANGED
        if change.times_usual < CLEAR
        else STAYS
        if change.lasts
        else CAME_BACK
    )
    return SensorChange(
        key,
        info.name,
        info.unit,
        instrument,
        finding,
        float(values[rows[0]]),
        float(values[rows[1]]),
        change.at_once,
        change.remaining,
        change.times_usual,
        is_net,
        bool(extrapolated[rows[1:]].any()),
        (times[rows[0]], times[rows[1]], times[rows[2]]),
    )


def before_and_after(project: Project, event: SiteEvent, job: Job, among: list[int] | None = None) -> BeforeAndAfter:
    keys = [
        key for key in among or project.sensors if project.sensors[key].site == event.site and project.can_move(key)
    ]
    later = (each.span.start for each in site_events(project, event.site) if each.span.start > event.span.end)
    stop, loads = next(later, LAST_TIME), loads_of_each(project, keys)
    with one_thread_each():
        changes = list(on_all_cores(lambda key: _change(project, key, event, stop, loads[key], job.quiet()), keys))
    order = {STAYS: 0, CAME_BACK: 0, UNCHANGED: 1, TOO_SHORT: 2, NOT_READ: 3, NOT_BEFORE: 4}
    changes.sort(key=lambda each: (order[each.finding], -np.nan_to_num(each.times_usual)))
    # Sizes in different units compare only by what is usual. Those in one unit are then put in order of size.
    changed = sorted(
        (each for each in changes if each.changed), key=lambda each: max(abs(each.at_once), abs(each.remaining))
    )
    by_unit = {unit: [each for each in changed if each.unit == unit] for unit in {each.unit for each in changed}}
    return BeforeAndAfter(event, [by_unit[each.unit].pop() if each.changed else each for each in changes])
