"""Tells spikes (faults in the data) from steps and peaks (the structure) in one stretch of readings."""

from dataclasses import dataclass, replace
from math import hypot
from statistics import median

import numpy as np

from damqc_desktop.analysis.series import Series, Step
from damqc_desktop.model.flags import Flag
from damqc_desktop.numerics import pulses, robust, schedule

SETTLING = 3  # readings on a new level before it counts as one
_SURE = 6  # readings that must follow a spike before it can be failed

# A shape must be unlikely (z), and large beside the sensor's ordinary changes (in scatters).
# On a smooth record a smaller one counts too, if nothing else in the record comes near its z.
_PROPOSED_Z = 4.2
_LEAST_Z = 5.0
_OUTSTANDING_Z = 7.0
_SPIKE_SCATTERS = 5.0
_BURST_SCATTERS = 5.7
_STEP_SCATTERS = 7.0
_BEYOND_DOUBT = 12.0
_EDGE = 0.55  # of a fault's size, which it must cover in one change going out and in one coming back
_MINOR = 0.3  # of the largest shape in a cluster


@dataclass(eq=False)
class Shapes:
    flags: np.ndarray
    scores: np.ndarray
    moving: np.ndarray  # readings in a step or a true peak
    steps: list[Step]

    @classmethod
    def none(cls, size: int) -> "Shapes":
        return cls(np.full(size, Flag.GOOD, np.uint8), np.zeros(size), np.zeros(size, bool), [])


def _trust(series: Series) -> np.ndarray:
    """How much smaller the usual change is than the usual change over each longer interval."""
    lags = np.ones(len(series) - 1)
    after, lengths, usual = schedule.long_steps(series.days, 1.01)
    lags[after] = lengths / usual
    if not len(after) or lags.max() < 1.2:
        return np.ones(len(lags))
    tried = 2 ** np.arange(int(np.log2(min(2 * lags.max(), len(series) / 3))) + 1)
    # The jumps under judgement must not count towards what is usual.
    changes = np.diff(series.values, prepend=series.values[0]) * np.append(0, lags < 3)
    largest = 8 * max(robust.quantile(np.abs(changes), 0.8), series.resolution)
    values = np.cumsum(changes.clip(-largest, largest))
    stride = len(values) // 600 | 1
    typical = [robust.quantile(np.abs(values[lag::stride] - values[:-lag:stride]), 0.8) for lag in tried]
    growth = np.maximum.accumulate(np.maximum(typical, max(series.resolution, 1e-9)))
    beyond = np.sqrt(np.maximum(lags / tried[-1], 1))
    return growth[0] / (np.interp(lags, tried, growth) * beyond)


def _clusters(found: pulses.Scan) -> list[np.ndarray]:
    """Shapes that touch, less those that are small beside the largest among them."""
    if not len(found.start):
        return []
    ends = np.maximum.accumulate(found.start + found.width)
    groups = np.split(np.arange(len(ends)), np.flatnonzero(found.start[1:] > ends[:-1] + 1) + 1)
    sizes = np.abs(found.size)
    return [group[sizes[group] >= _MINOR * sizes[group].max()] for group in groups]


def _rises_then_falls(offsets: np.ndarray) -> bool:
    size = offsets * np.sign(offsets[np.abs(offsets).argmax()])
    top = int(size.argmax())
    return bool(size.min() > 0 and (np.diff(size[: top + 1]) > 0).all() and (np.diff(size[top:]) < 0).all())


class _Judge:
    """The autoregression proposes shapes; each is then checked against the readings themselves."""

    def __init__(self, series: Series, sensitivity: float) -> None:
        self.series, self.sensitivity = series, sensitivity
        self.trust = _trust(series)
        self.found = found = pulses.scan(
            np.diff(series.values), self.trust, series.resolution, max(_PROPOSED_Z / sensitivity, 2.8)
        )
        self.shapes = Shapes.none(len(series))
        self.changes = np.diff(series.values, prepend=series.values[0])  # entry i leads to reading i
        self.square = np.zeros(len(found.start), bool)
        self.calm = self.changes.copy()  # with square pulses taken out, so that one cannot hide the next
        for index in np.flatnonzero(found.width):
            start, stop, height = found.start[index], found.start[index] + found.width[index], found.size[index]
            if self.is_square(height, start, stop):
                self.square[index] = True
                self.calm[start] -= height
                self.calm[stop] += height

    @staticmethod
    def beside(changes: np.ndarray, start: int, stop: int, count: int) -> list[float]:
        return changes[max(1, start - count) : start].tolist() + changes[stop + 1 : stop + 1 + count].tolist()

    def own_changes(self, start: int, stop: int) -> np.ndarray:
        """The changes into, within and out of a span, less the slope around it."""
        return self.changes[start : stop + 1] - median(self.beside(self.changes, start, stop, 3) or [0.0])

    def is_square(self, size: float, start: int, stop: int) -> bool:
        """A fault jumps away, stays level and jumps back. A flood rises or recedes by degrees."""
        changes = (self.own_changes(start, stop) / size).tolist()
        edge, inner = min(changes[0], -changes[-1]), max(map(abs, changes[1:-1]), default=0)
        noise = 4 * float(self.found.scatter[start]) / abs(size)
        return edge > _EDGE and inner < max(_EDGE, min(noise, edge))

    def is_alone(self, size: float, start: int, stop: int) -> bool:
        """False in the midst of fast filling, where the changes next to it are as large."""
        around = self.beside(self.calm, start, stop, 4) or [0.0]
        slope = sum(around) / len(around)
        unrest = hypot(*(change - slope for change in around)) / len(around) ** 0.5
        return abs(size) * self.sensitivity > (1.5 if stop - start == 1 else 3) * unrest

    def stands_out(self, size: float, z: float, start: int, stop: int, scatters: float) -> bool:
        found, z, size = self.found, z * self.sensitivity, abs(size) * self.sensitivity
        if size < robust.LEAST_DIGITS * self.series.resolution or z < _LEAST_Z * found.tail:
            return False
        if size < robust.LEAST_DIGITS * robust.local_resolution(self.series.values, start):
            return False
        size *= self.trust[max(start - 1, 0) : stop].max()
        if size >= scatters * found.scatter[start]:
            return True
        # At either end the autoregression has neighbours on one side only, and z runs high.
        inside = start > pulses.ORDER and stop < len(self.series) - pulses.ORDER
        return inside and z >= _OUTSTANDING_Z * found.tail**2 * scatters / _SPIKE_SCATTERS

    def beyond_doubt(self, size: float, z: float, start: int, stop: int) -> bool:
        series = self.series
        if stop - start > 3 or start < _SURE or stop > len(series) - _SURE or series.kind == "seepage":
            return False
        if min(z, abs(size) / self.found.scatter[start]) < _BEYOND_DOUBT * self.found.tail:
            return False
        if series.days[stop] - series.days[start - 1] < 0.5:
            return True
        # Between readings a day apart, a real peak can come and go; one beyond the whole range cannot.
        low, high = np.quantile(series.values, [0.02, 0.98])
        return bool(abs(size) > high - low)

    def flag(self, size: float, z: float, start: int, stop: int) -> None:
        self.shapes.flags[start:stop] = Flag.FAIL if self.beyond_doubt(size, z, start, stop) else Flag.SUSPECT
        self.shapes.scores[start:stop] = max(abs(size) / self.found.scatter[start], _LEAST_Z)

    def spike(self, size: float, z: float, start: int, stop: int) -> bool:
        # A gust or a shower can pass for a small burst, unless all around it is still.
        plain = stop - start == 1 or self.is_alone(size / 2.5, start, stop)
        scatters = _SPIKE_SCATTERS if plain else _BURST_SCATTERS
        unmistakable = z > _BEYOND_DOUBT * self.found.tail
        if self.stands_out(size, z, start, stop, scatters) and self.is_alone(size * (1 + unmistakable), start, stop):
            self.flag(size, z, start, stop)
            return True
        return False

    def step(self, size: float, z: float, start: int, stop: int) -> None:
        count = len(self.series)
        scatters = _STEP_SCATTERS if self.is_alone(size / 1.5, start, stop) else _BEYOND_DOUBT
        if start > count - SETTLING:
            # Too new to tell from a fault, and too important to drop because its neighbours move too.
            if self.stands_out(size, z, start, count, min(scatters, 2 * _SPIKE_SCATTERS) * 0.75):
                self.flag(size, z, start, count)
        elif stop < SETTLING:
            self.spike(size, z, 0, stop)
        elif self.stands_out(size, z, start, stop, scatters):
            self.shapes.moving[start - 1 : stop + 1] = True
            self.shapes.steps.append(Step(start, stop, float(size), abs(size) / float(self.found.scatter[start])))

    def judge(self, group: np.ndarray) -> None:
        found = self.found
        starts, widths, sizes = found.start[group], found.width[group], found.size[group]
        start, stop, z = int(starts.min()), int((starts + widths).max()), float(found.z[group].max())
        if len(group) == 1 and not widths[0]:
            return self.step(float(sizes[0]), z, start, stop)
        if len(group) == 1 and self.square[group[0]]:
            self.spike(float(sizes[0]), z, start, stop)
            return None
        offsets = np.cumsum(self.own_changes(start, stop))
        height = float(offsets[np.abs(offsets).argmax()])
        returns = abs(offsets[-1]) < 0.35 * abs(height)
        if (
            returns
            and stop - start >= 3
            and _rises_then_falls(offsets[:-1])
            and not self.is_square(height, start, stop)
        ):
            return self.peak(height, z, start, stop)
        if returns and 0 < stop - start <= pulses.WIDEST:  # a burst of unequal errors
            off = np.flatnonzero(np.abs(offsets[:-1]) > _MINOR / 2 * abs(height))
            first, last = start + int(off[0]), start + int(off[-1]) + 1
            weaker_edge = min(abs(self.changes[first]), abs(self.changes[last]))
            if weaker_edge > _BEYOND_DOUBT * found.scatter[start] and self.spike(weaker_edge / 2, z, first, last):
                return self.flag(height, z, first, last)
        for index in group[self.square[group]]:
            first, last = int(found.start[index]), int(found.start[index] + found.width[index])
            # The crest of a flash flood falls away too, but goes on falling.
            recedes = (
                self.changes[min(last + 1, len(self.changes) - 1)] / self.changes[last] > 0.4
                if self.changes[last]
                else False
            )
            if not recedes and self.spike(float(found.size[index]), float(found.z[index]), first, last):
                offsets[first - start : last - start] -= found.size[index]
        net = float(offsets[-1])
        if not returns or abs(net) > 0.5 * np.abs(offsets).max():
            left = int(np.argmax(np.abs(offsets) >= 0.25 * abs(net)))
            arrived = int(np.argmax(np.abs(offsets - net) <= 0.25 * abs(net)))
            self.step(net, z, start + left, start + max(left, arrived))
        elif not self.shapes.scores[start:stop].any():
            self.peak(height, z, start, stop)
        return None

    def steps_under_spikes(self) -> None:
        """A spike is no reason to overlook that the readings after it are on another level."""
        shapes, last = self.shapes, len(self.series) - SETTLING
        for start, stop in np.transpose(robust.runs(shapes.scores > 0)).tolist():
            if start < SETTLING or stop > last or shapes.moving[start - 1 : stop + 1].any():
                continue
            net, scatter = float(self.own_changes(start, stop).sum()), float(self.found.scatter[start])
            beside = max(map(abs, self.beside(self.changes, start, stop, 3)))
            least = max(
                _STEP_SCATTERS * scatter, robust.LEAST_DIGITS * self.series.resolution, (stop - start + 2) * beside
            )
            if abs(net) * self.sensitivity > least:
                shapes.steps.append(Step(stop, stop, net, abs(net) / scatter))
        shapes.steps.sort(key=lambda step: step.start)

    def peak(self, height: float, z: float, start: int, stop: int) -> None:
        """Movement that came and went. A large one is still worth an event."""
        self.shapes.moving[start:stop] = True
        score = abs(height) / float(self.found.scatter[start])
        if score * self.sensitivity > 2 * _STEP_SCATTERS and self.stands_out(height, z, start, stop, _STEP_SCATTERS):
            self.shapes.steps.append(Step(start, stop, height, score, lasting=False))


def find_shapes(series: Series, sensitivity: float) -> Shapes:
    # Rounded in the series' own scale, so that ties fall the same way in any unit and datum.
    scale = float(np.abs(np.diff(series.values)).mean()) or 1.0
    values = np.round((series.values - series.values[0]) / scale, 6)
    scaled = Series(series.days, values, round(series.resolution / scale, 6) or 1e-6, kind=series.kind)
    judge = _Judge(scaled, sensitivity)
    for group in _clusters(judge.found):
        judge.judge(group)
    judge.steps_under_spikes()
    judge.shapes.steps = [replace(step, size=step.size * scale) for step in judge.shapes.steps]
    return judge.shapes
