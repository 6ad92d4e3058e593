"""What each instrument did at a site event, net of the loads."""

from dataclasses import replace

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.before_after import CLEAR, WATCHED_DAYS, change_across
from damqc_desktop.analysis.pipeline import newest_period
from damqc_desktop.engine.running import context_of, loads_of_each
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.model.kinds import smallest_movement
from damqc_desktop.model.observations import DRY
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.model.site_changes import (
    CAME_BACK,
    DRIED,
    NOT_BEFORE,
    NOT_READ,
    ORDER,
    STAYS,
    STILL_DRY,
    TOO_SHORT,
    UNCHANGED,
    UNMOVED,
    WETTED,
    BeforeAndAfter,
    SensorChange,
)
from damqc_desktop.model.times import LAST_TIME, YEAR_DAYS, Period, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import one_thread_each
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.site import site_events
from damqc_desktop.project.snapshot import Project

_MODEL_ERROR = 0.02, 0.15  # of the loads' effect: within the loads seen before, and beyond them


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


def _doubt(days: np.ndarray, expected: np.ndarray, extrapolated: np.ndarray, start: float, end: float) -> float:
    """How far the model may be out: for what the loads have done since the start, and in the month before it."""
    month, first, last = days.searchsorted([start - WATCHED_DAYS, start, end + WATCHED_DAYS])
    effect, after = np.abs(expected - expected[first - 1]), slice(first, max(last, first + 1))
    is_unseen = extrapolated[after].any() or start - days[0] < YEAR_DAYS
    return float(
        _MODEL_ERROR[int(is_unseen)] * effect[after].max() + _MODEL_ERROR[0] * effect[month:first].max(initial=0)
    )


def _dryness(history: History, values: np.ndarray, span: Period, blank: SensorChange) -> SensorChange | None:
    """For a pipe that was dry at its last reading before, or at all of those soon after."""
    times, dry = history.sensor.times, history.sensor.observations.meaning(DRY) & np.isnan(values)
    heard = np.flatnonzero(dry | ~np.isnan(values))
    before, after = heard[times[heard] < span.start][-1:], heard[times[heard] >= span.start]
    after = after[: max(int(to_days(times[after]).searchsorted(to_days(span.end) + WATCHED_DAYS)), 1)]
    if not len(before) or not len(after) or not (dry[before[0]] or dry[after].all()):
        return None
    finding = DRIED if not dry[before[0]] else STILL_DRY if dry[after].all() else WETTED
    rows = before[0], after[dry[after].argmin()], after[-1]
    return replace(
        blank,
        finding=finding,
        before=float(values[rows[0]]),
        after=float(values[rows[1]]),
        times=tuple(times[list(rows)]),
    )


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
    if of_dryness := _dryness(history, values, span, blank):
        return of_dryness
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
        _doubt(to_days(times[known]), expected[known], extrapolated[known], to_days(span.start), to_days(span.end))
        if is_net
        else 0.0
    )
    change = change_across(
        to_days(times[known]), net, doubt, to_days(span.start), to_days(span.end), to_days(stop), least
    )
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
    if (
        finding in (STAYS, CAME_BACK)
        and np.ptp(values[known[change.before : change.latest + 1]]) < abs(change.largest) / 10
    ):
        finding = UNMOVED
    return SensorChange(
        key,
        info.name,
        info.unit,
        instrument,
        finding,
        float(values[rows[0]]),
        float(values[rows[1]]),
        change.largest,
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
    order = {finding: place for place, alike in enumerate(ORDER) for finding in alike}
    changes.sort(key=lambda each: (order[each.finding], -np.nan_to_num(each.times_usual)))
    # Sizes in different units compare only by what is usual. Those in one unit are then put in order of size.
    changed = sorted((each for each in changes if order[each.finding] == 1), key=lambda each: abs(each.largest))
    by_unit = {unit: [each for each in changed if each.unit == unit] for unit in {each.unit for each in changed}}
    return BeforeAndAfter(event, [by_unit[each.unit].pop() if order[each.finding] == 1 else each for each in changes])
