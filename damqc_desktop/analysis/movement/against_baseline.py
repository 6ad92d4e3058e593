"""Sets the readings that one baseline judges against that baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.analysis.baseline.constants import LEAST_FOR_LOADS, LEAST_MEANS, SEASONS_KNOWN, UNLEARNED_DAYS
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.baseline.terms import Terms
from damqc_desktop.analysis.movement.events import Teller
from damqc_desktop.analysis.movement.expectation import Expectation, LoadSettings
from damqc_desktop.analysis.movement.findings import Findings
from damqc_desktop.analysis.movement.held_pool import PoolResponse, pool_response
from damqc_desktop.analysis.movement.learning import Readings, learn, watch
from damqc_desktop.analysis.movement.search import Search
from damqc_desktop.analysis.movement.shapes import Shape
from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.analysis.spikes.spike_or_step import Shapes
from damqc_desktop.analysis.spikes.steps import pair_off, step_event, with_their_slopes
from damqc_desktop.model.baseline import Baseline, history_end
from damqc_desktop.model.caching import cached_property
from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import FIRST_TIME, WHOLE_YEAR, YEAR_DAYS, Period, parse_time, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.matched_filter import BUMP


@dataclass(frozen=True, eq=False)
class Judged:
    """A sensor's readings, and what is known of them before its model is."""

    times: np.ndarray
    days: np.ndarray
    values: np.ndarray
    usable: np.ndarray  # the rows that passed the screening, which `series` and `shapes` hold
    rejected: np.ndarray
    series: Series
    shapes: Shapes
    sudden: np.ndarray  # the readings of the series that are part of a step or peak, before the loads explain any


class BaselinePeriod:
    """A record has one, and one more for each new normal that the engineer has accepted."""

    def __init__(
        self, judged: Judged, baseline: Baseline, rows: slice, loads: Loads | None, settings: LoadSettings
    ) -> None:
        self.judged, self.baseline, self.rows, self.settings = judged, baseline, rows, settings
        self.days, self.times = judged.days[rows], judged.times[rows]
        self.part = slice(*judged.usable.searchsorted([rows.start, rows.stop]).tolist())  # of the series
        self.own = judged.usable[self.part] - rows.start  # where those lie among its own readings
        self.loads = loads if settings.load_model != "none" else None
        self.why_no_loads: Message | None = None
        self.findings: Findings | None = None  # once `movement` has looked

    def _whole_steps(self) -> list[Step]:
        """Not kept, since the loads explain some steps away between the expected values and the search."""
        return with_their_slopes(self.judged.shapes.steps, self.judged.series)

    def _steps(self, steps: Sequence[Step]) -> list[Step]:
        """Those inside the period, by its own rows. The jump to a new normal is no news."""
        first, own = self.part.start, self.own
        inside = (step for step in steps if first < step.start and step.end < self.part.stop)
        return [replace(step, start=int(own[step.start - first]), end=int(own[step.end - first])) for step in inside]

    @cached_property
    def _baseline_rows(self) -> np.ndarray:
        """The engineer's own date comes first."""
        own = self.own[~self.judged.rejected[self.rows][self.own]]
        stated = parse_time(self.settings.fit_until, end=True) if self.settings.fit_until else FIRST_TIME
        until = stated if stated > self.baseline.since else self.baseline.until
        if not len(own):
            return own
        end = history_end(*self.days[own[[0, -1]]]) if until is None else to_days(until)
        return own[: max(own.searchsorted(self.days.searchsorted(end, "right")), LEAST_MEANS)]

    @cached_property
    def _terms(self) -> Terms:
        rows, (least, least_days), hst = self._baseline_rows, LEAST_FOR_LOADS, self.settings.load_model == "hst"
        span, aligned = slice(rows[0], rows[-1] + 1), self.loads.at(self.days) if self.loads else {}
        # A load that covers little of the baseline can teach little.
        aligned = {
            role: load
            for role, load in aligned.items()
            if 2 * np.count_nonzero(robust.picked(load.silent, rows)) < len(rows) and (role == "level" or not hst)
        }
        if self.loads and (len(rows) < least or np.ptp(self.days[rows[[0, -1]]]) < least_days):
            aligned, self.why_no_loads = {}, message("why.short_baseline", readings=least, days=least_days)
        elif self.loads and not aligned:
            self.why_no_loads = message("why.hst_level" if hst else "why.loads_cover")
        if not (self.loads and aligned):
            return Terms(self.days, {}, span, False)
        return self.loads.shared(
            self.days, (tuple(aligned), rows[0], rows[-1], hst), lambda: Terms(self.days, aligned, span, hst)
        )

    def _readings(self, flags: np.ndarray, whole_steps: list[Step]) -> Readings:
        """`flags` are the series'."""
        kept = ~self.judged.rejected[self.rows][self.own]
        good = flags[self.part] == Flag.GOOD
        sudden = self.judged.sudden.copy()
        for step in set(whole_steps) - set(self.judged.shapes.steps):
            sudden[step.start : step.end], sudden[step.end] = True, False
        teaching = sound = self.own[kept & good & ~sudden[self.part]]
        for period in self.baseline.left_out:
            teaching = teaching[(self.times[teaching] < period.start) | (self.times[teaching] > period.end)]
        steps = self._steps([step for step in whole_steps if step.lasting])
        return Readings(
            self._terms, self.judged.values[self.rows], self.own[kept], self.own[kept & good], sound, teaching, steps
        )

    @cached_property
    def expectation(self) -> Expectation | None:
        if not (self.loads and self._has_a_baseline and self._terms.loads):
            return None
        readings = self._readings(self.judged.shapes.flags, self._whole_steps())
        record = readings.taught_until(self._terms.end, forecasts=True)
        return Expectation(learn(record), readings.values, readings.teaching) if record else None

    def pool_response(self, levels: np.ndarray) -> PoolResponse | None:
        if not (self.loads and self._has_a_baseline and "level" in self._terms.loads):
            return None
        readings = self._readings(self.judged.shapes.flags, self._whole_steps())
        record = readings.as_record(readings.sound, forecasts=True)
        return pool_response(record, readings.sound, levels) if record else None

    @property
    def _has_a_baseline(self) -> bool:
        return len(self._baseline_rows) >= LEAST_MEANS

    @property
    def note(self) -> Message | None:
        if self.expectation:
            return self.expectation.note(self.judged.series.unit)
        return self.why_no_loads and message("model.none", cause=self.why_no_loads)

    @property
    def unchecked(self) -> Message | None:
        """What made the search for movement less certain than it could be."""
        if not self._has_a_baseline:
            return message("unchecked.few")
        terms, last = self._terms, self.own[-1:]
        if self.why_no_loads:
            return message("unchecked", cause=self.why_no_loads)
        if silent := [role for role in terms.loads if terms.silent(role, last)[0]]:
            since = min(self.times[np.flatnonzero(~terms.silent(role))[-1]] for role in silent)
            cause = message("why.silent", loads=[message(f"load.{role}") for role in silent], since=ticks(since))
            return message("unchecked", cause=cause)
        if terms.loads:
            return (
                message("unchecked", cause=message("why.young"))
                if terms.end - terms.start < WHOLE_YEAR * YEAR_DAYS
                else None
            )
        return message("unchecked.seasons") if np.ptp(self.days) < SEASONS_KNOWN * YEAR_DAYS else None

    def _findings(self, flags: np.ndarray, steps: list[Step], smallest: float, sensitivity: float) -> Findings | None:
        if not self._has_a_baseline:
            return None
        # A flickering last digit is no movement, and a logger may have been changed for a coarser one.
        readings, series = self._readings(flags, steps), self.judged.series
        digit = max(series.resolution, robust.local_resolution(series.values, self.part.stop - 1))
        if not (whole := readings.as_record(readings.sound, newest_apart=True)):
            return None
        smallest = max(smallest, robust.LEAST_DIGITS * digit / 2)
        # The search needs to know how the sensor varies now, so the noise is learned from later readings too.
        terms = self._terms
        is_settled = bool(terms.loads) and terms.end - terms.start >= WHOLE_YEAR * YEAR_DAYS
        learned = learn(
            readings.taught_until(max(terms.end, whole.means.days[-1] - UNLEARNED_DAYS[is_settled])) or whole
        )
        left_out = [Shape(BUMP, to_days(each.start) - 1, to_days(each.end)) for each in self.baseline.left_out]
        learned = replace(learned, shapes=[*learned.shapes, *left_out])
        return Findings(
            readings, *watch(learned, lambda model, proven: Search(whole, model, proven, smallest, sensitivity, digit))
        )

    def movement(self, flags: np.ndarray, scores: np.ndarray, smallest: float, sensitivity: float) -> list[Event]:
        """Also amends the series' flags. A reading or two far off the model is suspect; one that carries on a movement
        is good."""
        series, steps = self.judged.series, self._whole_steps()
        findings = self._findings(flags, steps, smallest, sensitivity)
        if findings and len(rows := findings.carried_on()):
            flags[self.part.start + self.own.searchsorted(rows)] = Flag.GOOD
            findings = self._findings(flags, steps, smallest, sensitivity)
        self.findings = findings
        sudden = [step for step in self._steps(pair_off(steps)) if abs(step.size) >= smallest]
        if not findings:
            return [step_event(self.days, self.times, step, series.unit) for step in sudden]
        events = Teller(findings, self.times, series.unit, sudden, series.kind == "seepage").events()
        for event in (event for event in events if event.kind == "spike"):
            span = Period(event.start, event.end).rows(self.times)
            own = slice(*(self.part.start + self.own.searchsorted([span.start, span.stop])).tolist())
            flags[own], scores[own] = np.maximum(flags[own], Flag.SUSPECT), event.score
        return events


def baseline_periods(
    judged: Judged, baselines: Sequence[Baseline], loads: Loads | None, settings: LoadSettings
) -> list[BaselinePeriod]:
    """Those that have readings, oldest first."""
    starts = [int(judged.times.searchsorted(baseline.since)) for baseline in baselines]
    return [
        BaselinePeriod(judged, baseline, rows, loads, settings)
        for baseline, rows in zip(baselines, map(slice, starts, [*starts[1:], len(judged.times)]), strict=True)
        if rows.stop > rows.start
    ]
