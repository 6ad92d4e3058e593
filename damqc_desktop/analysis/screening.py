"""Checks that every method shares: logger codes, impossible values, stuck values and gaps."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.flags import Flag, unevaluated
from damqc_desktop.model.kinds import possible_range
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.observations import BOUND
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.times import ticks
from damqc_desktop.numerics import robust, schedule

_CODES = (99.99, 999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 32767, 32768, 65535, 99999, 999999)
_SIGNED_CODES = np.array([*_CODES, *(-code for code in _CODES), -99, -99.9])
_SAME_EVENT = 48  # readings: faults closer than this are one event
_SHORTEST_STUCK = 8
_FOLLOWS = 0.8  # the correlation of the changes in a gauge and in its thermometer
_OVERFLOW = 1e6


@dataclass(frozen=True)
class Screening:
    flags: np.ndarray  # NOT_EVALUATED marks the readings that go on to the detector
    events: list[Event]


def _logger_codes(values: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """7999 is a code on a thermometer, and an ordinary reading on a vibrating wire."""
    sizes = np.abs(raw)
    if sizes.max() >= _OVERFLOW and (ordinary := sizes < _OVERFLOW).mean() > 0.5:
        # A code may have been rounded or scaled on its way, as 99999808 has. No reading comes near it.
        wild = sizes > max(_OVERFLOW, 1000 * sizes[ordinary].max())
        if wild.any() and not (wild[-3:].all()):
            wild[~wild] = _logger_codes(values[~wild], raw[~wild])
            return wild
    near = _SIGNED_CODES[(raw.min() <= _SIGNED_CODES) & (raw.max() >= _SIGNED_CODES)]
    coded = np.isin(raw, near) if len(near) else np.zeros(1, bool)
    if not coded.any() or coded.all():
        return np.zeros(len(values), bool)
    low, high = np.quantile(robust.thinned(values[~coded]), [0.005, 0.995])
    margin = max(2 * (high - low), 0.05 * abs(high))
    return coded & ((values < low - margin) | (values > high + margin))


def _stuck_runs(values: np.ndarray, kind: str) -> list[tuple[int, int]]:
    """Runs of one value that are too long for a sensor that otherwise moves as this one does."""
    repeats = values[1:] == values[:-1]
    starts, stops = robust.runs(repeats)
    lengths = stops - starts
    found = []
    if not len(long := np.flatnonzero(lengths >= _SHORTEST_STUCK - 1)):
        return []
    firsts, lasts = np.maximum(starts[long] - 150, 0), np.minimum(stops[long] + 150, len(repeats))
    so_far = np.append(0, np.cumsum(repeats))
    around, repeated = lasts - firsts - lengths[long], so_far[lasts] - so_far[firsts] - lengths[long]
    for run in long[(around >= 10) & (((repeated + 1) / (around + 2)) ** lengths[long] <= 1e-9)]:
        start, stop, length, value = starts[run], stops[run], lengths[run], values[starts[run]]
        if start == 0 and 2 * length > len(values):  # at rest until now: what is news is that it moves
            continue
        if value == 0 and kind in ("rain", "seepage"):
            continue
        elsewhere = lengths[values[starts] != value]
        if len(elsewhere) >= 10 and length < 4 * np.quantile(elsewhere, 0.95):
            continue
        rests = np.count_nonzero((values[starts] == value) & (lengths >= min(length / 8, _SHORTEST_STUCK)))
        nearby = np.concatenate([values[max(0, start - 150) : start], values[stop + 1 : stop + 151]])
        usual = np.quantile(np.abs(np.diff(nearby)), 0.8)
        leapt_there = abs(value - values[max(start - 1, 0)]) > 20 * usual > 0
        # A stuck sensor catches up with a jump. An empty reservoir leaves its floor gently,
        # and a value that is merely calm creeps there or away by its last digit.
        ends = values[max(start - 4, 0) : start + 1], values[stop : stop + 5]
        creeps = any(len(end) == 5 and np.ptp(end) < 2.5 * robust.resolution(nearby) for end in ends)
        left_gently = (np.abs(values[stop + 1 : stop + 8] - value) <= usual).any()
        at_floor = left_gently and min((nearby < value).mean(), (nearby > value).mean()) < 0.05
        if leapt_there or not (rests >= 3 or at_floor or (creeps and length < 100)):
            found.append((int(start), int(stop) + 1))
    return found


def _gap_events(sensor: Sensor, present: np.ndarray, days: np.ndarray) -> list[Event]:
    if present[-1] != len(sensor) - 1:  # missing readings at the end are a gap that is still open
        present = np.append(present, len(sensor) - 1)
    events = []
    for at, length, usual in zip(*schedule.long_steps(robust.picked(days, present), schedule.GAP_STEPS), strict=True):
        start, end = sensor.times[present[at]], sensor.times[present[at + 1]]
        reason = message("gap", days=length, after=ticks(start), usual=usual)
        events.append(Event("gap", start, end, float(length), float(length / usual), reason))
    return events


def _range_events(sensor: Sensor, rows: np.ndarray, bad: np.ndarray, cause: Message, whole: bool) -> list[Event]:
    values, events = sensor.values[rows], []
    middle = float(np.median(values[~bad])) if not bad.all() else 0.0
    spans = [(0, len(rows))] if whole else robust.joined_runs(bad, np.arange(len(rows)), _SAME_EVENT)
    for start, stop in spans:
        wrong = values[start:stop][bad[start:stop]]
        wildest = float(wrong[np.abs(wrong - middle).argmax()])
        code = "range.faulty" if whole else "range.one" if len(wrong) == 1 else "range.several"
        reason = message(code, value=wildest, unit=sensor.unit, cause=cause, count=len(wrong), share=bad.mean())
        first, last = sensor.times[rows[start]], sensor.times[rows[stop - 1]]
        events.append(Event("range", first, last, wildest - middle, float(len(wrong)), reason))
    return events


def _following(sensor: Sensor, rows: np.ndarray, thermometer: Sensor) -> np.ndarray:
    """Which of these rows the logger has corrected by a failed thermometer, as shown by their moving with it."""
    low, high = possible_range(thermometer.kind, thermometer.unit)
    if not ((thermometer.values < low) | (thermometer.values > high)).any():
        return np.zeros(len(rows), bool)
    at = thermometer.times.searchsorted(sensor.times[rows]).clip(0, len(thermometer) - 1)
    warmth = np.where(thermometer.times[at] == sensor.times[rows], thermometer.values[at], np.nan)
    failed = (warmth < low) | (warmth > high)
    changes = np.diff([sensor.values[rows], warmth])[:, failed[1:] | failed[:-1]]
    changes = changes[:, ~np.isnan(changes[1])]
    if (
        changes.shape[1] < _SHORTEST_STUCK
        or not np.ptp(changes, axis=1).all()
        or abs(np.corrcoef(changes)[0, 1]) < _FOLLOWS
    ):
        return np.zeros(len(rows), bool)
    return failed | (failed.mean() > 0.5)  # a faulty thermometer's possible readings are no better than the rest


def screen(sensor: Sensor, days: np.ndarray, thermometer: Sensor | None = None) -> Screening:
    flags = unevaluated(sensor.values)
    rows = np.flatnonzero(flags != Flag.MISSING)
    heard = np.flatnonzero(sensor.heard) if sensor.observations else rows
    events = _gap_events(sensor, heard, days) if len(heard) else []
    if not len(rows):
        return Screening(flags, events)

    coded = _logger_codes(robust.picked(sensor.values, rows), robust.picked(sensor.raw, rows))
    if coded.any():
        events += _range_events(sensor, rows, coded, message("cause.code"), whole=False)
        flags[rows[coded]] = Flag.FAIL
        rows = rows[~coded]

    low, high = possible_range(sensor.kind, sensor.unit)
    values = robust.picked(sensor.values, rows)
    impossible = (values < low) | (values > high)
    if impossible.any():
        faulty = impossible.mean() > 0.5 and len(rows) >= 10
        cause_code = "cause.outside" if np.isfinite(high) else "cause.below"
        bounds = message(cause_code, kind=sensor.kind, low=low, high=high, unit=sensor.unit)
        events += _range_events(sensor, rows, impossible, bounds, faulty)
        if faulty:
            flags[rows] = Flag.SUSPECT
        flags[rows[impossible]] = Flag.FAIL
        rows = rows[flags[rows] == Flag.NOT_EVALUATED]
        values = sensor.values[rows]

    if thermometer and len(rows) > 1 and (following := _following(sensor, rows, thermometer)).any():
        for start, stop in robust.joined_runs(following, np.arange(len(rows)), _SAME_EVENT):
            reason = message("follows_thermometer", count=int(following[start:stop].sum()))
            events.append(
                Event("range", sensor.times[rows[start]], sensor.times[rows[stop - 1]], 0.0, stop - start, reason)
            )
        flags[rows[following]] = Flag.SUSPECT
        rows, values = rows[~following], values[~following]

    for start, stop in _stuck_runs(values, sensor.kind):
        if sensor.observations[rows[stop - 1]].meaning == BOUND:  # out of its range, and the file says so
            continue
        # The first reading of the run may well be true.
        flags[rows[start + 1 : stop]] = Flag.SUSPECT
        lasted = days[rows[stop - 1]] - days[rows[start]]
        reason = message("stuck", value=values[start], unit=sensor.unit, count=stop - start, days=lasted)
        first, last = sensor.times[rows[start + 1]], sensor.times[rows[stop - 1]]
        events.append(Event("stuck", first, last, 0.0, float(stop - start), reason))
    return Screening(flags, events)
