"""What the search has found, as paths through time: each movement, and what the loads leave of the readings."""

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    BACK,
    BESIDE,
    EBBING_MEANS,
    OWN_EVENT,
    RESPONSE_MEANS,
    RUNAWAY,
    SEASONS_KNOWN,
    SET_OFF,
    SUDDEN_READINGS,
)
from damqc_desktop.analysis.movement.learning import Readings
from damqc_desktop.analysis.movement.paths import Movement, movements_along
from damqc_desktop.analysis.movement.search import Search
from damqc_desktop.analysis.movement.shapes import Shape, as_columns
from damqc_desktop.analysis.series import Step
from damqc_desktop.analysis.spikes.spike_or_step import SETTLING
from damqc_desktop.model.caching import cached_property
from damqc_desktop.numerics import robust

_MOST_POINTS = 96
_PARTS = 8


def _sets_in_with(other: Movement, first: int, last: int, path: np.ndarray) -> bool:
    """Whether it is part of the changed response that has this path, and set in between these means."""
    if other.driver:
        return first <= other.last + BESIDE
    is_near = first - RESPONSE_MEANS[-1] <= other.first <= last + BESIDE and other.last >= first - BESIDE
    return is_near and bool(np.abs(other.path).max() < OWN_EVENT * np.abs(path).max())


class Findings:
    def __init__(self, readings: Readings, search: Search, shapes: list[Shape]) -> None:
        self.readings, self.search, self.record, self.days = readings, search, search.record, search.days
        self.shapes, self._covariance, self._pull = search.sized(shapes)
        self._units = as_columns(self.shapes, self.days, self.record.columns)
        self._in_time, terms = np.array([not shape.driver for shape in self.shapes], bool), self.record.terms
        self.is_young = self.record.years < SEASONS_KNOWN
        coefficients = search.model.variances[terms.part_of] * (self.record.columns.T @ self._pull)
        # In a young record the seasons may be standing in for movement, so they are not taken out.
        own = (terms.components == "time") | (self.is_young & terms.named("year", "half year", "changing year"))
        self._followed, self._ageing = coefficients * ~own, self.record.columns @ (coefficients * own)
        self.wandering = self.record.columns @ (coefficients * terms.named("wandering"))
        self.paths = self._units * [shape.size for shape in self.shapes]

    @cached_property
    def movements(self) -> list[Movement]:
        """A changed response takes in the movement with which it began."""
        spans = [self.days.searchsorted([shape.start, shape.end]).tolist() for shape in self.shapes]
        knots = [knot for shape, span in zip(self.shapes, spans, strict=True) if not shape.driver for knot in span]
        found = movements_along(self.days, self.paths[:, self._in_time].sum(1), knots, self.search.smallest / 2)
        for shape, (first, last), path in zip(self.shapes, spans, self.paths.T, strict=True):
            if shape.driver:
                parts = [each for each in found if _sets_in_with(each, first, last, path)]
                first, path = min([first, *(each.first for each in parts)]), path + sum(each.path for each in parts)
                found = [*(each for each in found if each not in parts), Movement(first, last, path, shape.driver)]
        return found

    def margin(self, movement: Movement, at: int) -> float:
        """Half the 95% interval of its height at this mean."""
        until = at if movement.driver else min(at, movement.last)
        own = (self._units[until] - self._units[movement.first]) * (self._in_time | bool(movement.driver))
        return 1.96 * self.search.model.wander * float(np.sqrt(max(own @ self._covariance @ own, 0)))

    @cached_property
    def lasting_steps(self) -> dict[Step, tuple[float, float]]:
        """How much of each sudden step has lasted, by the model, and the standard error of that."""
        columns, priors = self.record.step_columns, self.record.step_variances
        errors = np.sqrt((priors - priors**2 * (columns * (self.search.precision @ columns)).sum(0)).clip(0))
        sizes = priors * (columns.T @ self._pull)
        return dict(zip(self.record.steps, zip(sizes.tolist(), errors.tolist(), strict=True), strict=True))

    def rate(self, at: int) -> float:
        """A day, into this mean: of the trend and all movement, but for a changed response."""
        rows = [max(at, 1) - 1, max(at, 1)]
        return float(
            np.diff(self._ageing[rows] + self.paths[rows][:, self._in_time].sum(1))[0] / np.diff(self.days[rows])[0]
        )

    def departure(self, rows: np.ndarray) -> np.ndarray:
        """These readings, net of the loads and seasons."""
        return self.readings.values[rows] - self.followed(rows)

    def followed(self, rows: np.ndarray) -> np.ndarray:
        """What the loads and seasons add to these readings."""
        return self.record.terms.columns(rows) @ self._followed

    @property
    def swing(self) -> float:
        """The range of that."""
        return float(np.ptp(self.record.sampled_columns @ self._followed))

    @property
    def departures(self) -> np.ndarray:
        """The same for the means."""
        return self.record.values - self.record.columns @ self._followed

    @property
    def is_at_its_furthest(self) -> bool:
        """Whether the record ends by going further than it has ever been, and by more than its noise."""
        earlier, last = self.departures[:-3], self.departures[-3:]
        beyond = max(last[-1] - earlier.max(), earlier.min() - last[-1])
        return bool(beyond > OWN_EVENT * self.search.model.roughness and np.prod(np.diff(last)) > 0)

    def levels_after(self, step: Step, until: int) -> np.ndarray:
        """At even times after a step, how far the reading stands from its old level, as a share of the step.

        They run for some means, or to this one, but stop at a step the other way."""
        rows, days = self.readings.unflagged, self.record.terms.days
        end = max(days[step.end] + EBBING_MEANS * self.record.means.span, self.days[until])
        against = (each.start for each in self.record.steps if each.end > step.end and each.size * step.size < 0)
        first, after, stop = rows.searchsorted([step.start, step.end, min([days.searchsorted(end, "right"), *against])])
        if stop - after < _PARTS or not first:
            return np.empty(0)
        later = rows[np.linspace(after, stop - 1, 5 * _PARTS).astype(int)]
        rows = np.append(rows[max(first - 3, 0) : first], later)
        values = self.departure(rows) - np.interp(days[rows], self.days, self._ageing * (not self.is_young))
        levels = np.median(values[-len(later) :].reshape(_PARTS, -1), 1) - np.median(values[: -len(later)])
        return levels / step.size

    def gain(self, movement: Movement) -> float | None:
        """A changed response as a share of the old one, if there was one to speak of."""
        assert movement.driver
        driven = movement.driver.at(self.record.columns)
        before = np.polyfit(driven, self.record.columns @ self._followed, 1)[0]
        change = (
            np.polyfit(driven[movement.last - 1 :], movement.path[movement.last - 1 :], 1)[0]
            if movement.last < len(driven) - 2
            else 0
        )
        return (
            float(change / before) if change and abs(before) > max(abs(change) / 10, self.search.model.noise) else None
        )

    def mean_at(self, row: int) -> int:
        means = self.record.means
        return max(int(means.rows[means.starts].searchsorted(row, "right")) - 1, 0)

    def carried_on(self) -> np.ndarray:
        """The newest readings, flagged as too new to judge, if they only carry on the movement before them."""
        usable, rate = self.readings.usable, self.rate(len(self.days) - 1)
        rows = usable[usable.searchsorted(self.readings.unflagged[-1]) - 1 :]
        if not 2 < len(rows) <= SETTLING + 2:
            return rows[:0]
        steps, spacing = np.diff(self.departure(rows)), np.diff(self.record.terms.days[rows])
        if (
            abs(steps[0]) > OWN_EVENT * self.search.smallest and len(rows) > 3
        ):  # too few readings have moved to be fitted
            rate = max(rate, steps[0] / spacing[0], key=abs)
        going = (steps * rate > 0) & (np.abs(steps) < RUNAWAY * abs(rate) * spacing)
        return rows[2:] if going[1:].all() else rows[:0]

    def rows_between(self, start: float, end: float) -> np.ndarray:
        sound, days = self.readings.sound, self.record.terms.days
        return sound[slice(*sound.searchsorted([days.searchsorted(start), days.searchsorted(end, "right")]))]

    def rows_of(self, first: int, last: int) -> np.ndarray:
        """The sound readings from one mean to another."""
        edges, widths = self.days[[first, last]], self.record.means.widths[[first, last]]
        return self.rows_between(edges[0] - widths[0] / 2 - 1e-7, edges[1] + widths[1] / 2 + 1e-7)

    def dated(self, movement: Movement) -> tuple[int, int, bool]:
        """Its first reading off the old level, its first on the new, and whether that was sudden.

        Means blur a quick movement, so its ramp is fitted again to the readings themselves."""
        rows = self.rows_between(self.days[movement.first] + 1e-7, self.days[movement.last] + 1e-7)
        if movement.last - movement.first > BESIDE + 1 or movement.has_returned or not len(rows):
            rows = rows if len(rows) else self.rows_of(movement.last, movement.last)
            return int(rows[0]), int(rows[-1]), False
        rows = self.rows_of(max(movement.first - 1, 0), min(movement.last + 1, len(self.days) - 1))
        stride = len(rows) // _MOST_POINTS + 1
        rows = rows[(len(rows) - 1) % stride :: stride]
        values, (firsts, lasts) = self.departure(rows), np.triu_indices(len(rows), 1)
        ramps = ((np.arange(len(rows)) - firsts[:, None]) / (lasts - firsts)[:, None]).clip(0, 1)
        ramps -= ramps.mean(1, keepdims=True)
        explained = (np.sign(movement.path[-1]) * ramps @ (values - values.mean())).clip(0) ** 2 / (ramps**2).sum(1)
        noise = max(values.var() - explained.max() / len(rows), 0)
        best = (explained + 9 * noise * (lasts == firsts + 1)).argmax()
        sudden = lasts[best] == firsts[best] + 1 or (lasts[best] - firsts[best]) * stride <= SUDDEN_READINGS
        return int(rows[firsts[best] + 1]), int(rows[lasts[best]]), bool(sudden)

    def set_off(self, first: int, last: int, size: float) -> int:
        """The last of these rows that is still at the old level. A fitted shape can start long before."""
        rows = self.readings.unflagged
        rows = robust.thinned(rows[slice(*rows.searchsorted([first, last + 1]))])
        shares = (self.departure(rows) - self.departure(rows[:1])) / size
        return int(rows[np.flatnonzero(shares < SET_OFF)[-1]])

    def peak(self, movement: Movement) -> tuple[float, np.ndarray]:
        """The height of a passing or very new movement; and its readings, if one or two make up all of it."""
        height, none = float(movement.path[movement.top]), np.empty(0, int)
        if movement.last - movement.first > 2 * BESIDE:
            return height, none
        rows = self.rows_of(movement.first, movement.last)
        beside = [movement.first, *[movement.last] * movement.has_returned]
        offsets = (self.departure(rows) - self.record.datum - (self.departures - movement.path)[beside].mean()) / height
        off = offsets > BACK * offsets.max()
        if (offsets.max() - 1) * abs(height) < 2 * OWN_EVENT * self.search.model.scatter and off.sum() > 2:
            return height, none
        return height * float(offsets.max()), rows[off] if off.sum() <= 2 else none
