"""Sets the readings that one baseline judges against that baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from damqc_desktop.analysis.baseline.expectation import Expectation, expect
from damqc_desktop.analysis.baseline.load_model import LoadSettings
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.movement.departures import departure_events, with_later_ones
from damqc_desktop.analysis.movement.spike_or_step import SETTLING, Shapes
from damqc_desktop.analysis.movement.steps_against_loads import add_unexplained, clear_explained
from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.model.baseline import Baseline
from damqc_desktop.model.events import Event
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import ticks, to_days
from damqc_desktop.numerics import robust


@dataclass(frozen=True, eq=False)
class BaselinePeriod:
    """A record has one, and one more for each new normal that the engineer has accepted."""

    baseline: Baseline
    rows: slice  # of the sensor
    times: np.ndarray
    trusted: np.ndarray  # NaN where a reading failed the screening or was rejected
    loads: Loads | None
    settings: LoadSettings
    unit: str

    def _expect(self, loads: Loads | None) -> Expectation:
        return expect(to_days(self.times), self.trusted, loads, self.baseline, self.settings, self.unit)

    @cached_property
    def expectation(self) -> Expectation:
        return self._expect(self.loads)

    def _own(self, usable: np.ndarray) -> tuple[slice, np.ndarray]:
        """Its part of a series that holds the sensor's `usable` rows, and where that lies among its own readings."""
        part = slice(*usable.searchsorted([self.rows.start, self.rows.stop]).tolist())
        return part, usable[part] - self.rows.start

    def revise_steps(self, series: Series, usable: np.ndarray, shapes: Shapes) -> None:
        """Clears the jumps that the loads explain, and adds those that they hid."""
        if self.expectation.is_useful and (model := self.expectation.model):
            part, own = self._own(usable)
            from_loads = np.full(len(series), np.nan)
            from_loads[part] = self.expectation.from_loads(own)
            clear_explained(series.values, from_loads, shapes)
            add_unexplained(series.days, series.values, from_loads, model.band, shapes)

    def departures(
        self, series: Series, usable: np.ndarray, flagged: np.ndarray, steps: Sequence[Step]
    ) -> tuple[list[Event], Message | None]:
        """The events, and what could not be checked."""
        part, own = self._own(usable)
        if len(own) <= SETTLING:
            return [], None
        times, trusted = robust.picked(self.times, own), robust.picked(self.trusted, own)
        sound = replace(series.part(part), values=robust.blanked(trusted, flagged[part]))
        newest = trusted[len(own) - int(flagged[part][::-1][:SETTLING].argmin()) :]
        inside = [
            replace(step, start=step.start - part.start, end=step.end - part.start)
            for step in steps
            if part.start < step.start and step.end < part.stop
        ]

        def against(expectation: Expectation) -> tuple[list[Event], Message | None]:
            return departure_events(sound, times, own, inside, expectation, self.baseline, self.settings, newest)

        (events, unchecked), expected = against(self.expectation), self.expectation.values[: own[-1] + 1]
        if not (self.loads and self.expectation.is_useful and np.isnan(expected[-1])):
            return events, unchecked
        # A dead rain gauge must not blind every sensor, so from its last reading the other loads take over.
        silent, since = self.loads.silent_at(to_days(times[-1])), self.times[(robust.known_ends(expected) or (0, 0))[1]]
        events = with_later_ones(events, against(self._expect(self.loads.without(silent)))[0], since)
        cause = message("why.silent", loads=[message(f"load.{role}") for role in silent], since=ticks(since))
        return events, message("unchecked", cause=cause)


def baseline_periods(
    sensor: Sensor, trusted: np.ndarray, baselines: Sequence[Baseline], loads: Loads | None, settings: LoadSettings
) -> list[BaselinePeriod]:
    """Those that have readings, oldest first."""
    starts = [int(sensor.times.searchsorted(baseline.since)) for baseline in baselines]
    return [
        BaselinePeriod(baseline, rows, sensor.times[rows], trusted[rows], loads, settings, sensor.unit)
        for baseline, rows in zip(baselines, map(slice, starts, [*starts[1:], len(sensor)]), strict=True)
        if rows.stop > rows.start
    ]
