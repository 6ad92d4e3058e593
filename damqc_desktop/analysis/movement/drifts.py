"""Slow departures from what a model expects: when each began, how far it has gone, and whether it goes on."""

from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.messages import Message, message
from damqc_desktop.model.times import DAY, YEAR_DAYS, from_ticks, ticks, to_days
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import daily_means

# One day in a hundred is outside the band by chance, and such days come together.
BEYOND_BAND = 1.3
_LEAST = 3  # days with readings
_SHORTEST_DAYS = 14
_SEASON_DAYS = 90
_KNOTS = 100


@dataclass(frozen=True)
class _Drift:
    onset: float
    rate: float  # a day
    until: float = np.inf  # from when it holds its level

    def at(self, days: np.ndarray) -> np.ndarray:
        return self.rate * (np.clip(days, self.onset, self.until) - self.onset)


def _hinge(days: np.ndarray, means: np.ndarray) -> _Drift:
    """Least squares of zero until an onset and a straight line after, over every onset."""
    t = days - days[-1]

    def onward(terms: np.ndarray) -> np.ndarray:
        return np.cumsum(terms[::-1])[::-1]

    match = onward(t * means) - t * onward(means)
    energy = onward(t * t) - 2 * t * onward(t) + t * t * np.arange(len(t), 0, -1) + 1e-9
    best = int((match**2 / energy)[:-_LEAST].argmax())
    return _Drift(float(days[best]), float(match[best] / energy[best]))


def _levelling_off(days: np.ndarray, means: np.ndarray, hinge: _Drift) -> _Drift:
    """A ramp to a new level, where that fits much better than the hinge."""
    since = days >= hinge.onset
    days, means = days[since], means[since]
    knots = days[:-_LEAST][:: len(days) // _KNOTS + 1]
    if len(knots) < 2:
        return hinge
    hinges = np.maximum(days[:, None] - knots, 0)
    match, products = hinges.T @ means, hinges.T @ hinges
    first, last = np.triu_indices(len(knots), 1)
    match, energy = (
        match[first] - match[last],
        products[first, first] + products[last, last] - 2 * products[first, last],
    )
    best = int((match**2 / energy).argmax())
    ramp = _Drift(float(knots[first[best]]), float(match[best] / energy[best]), float(knots[last[best]]))
    misfits = [np.sum((means - each.at(days)) ** 2) for each in (ramp, hinge)]
    return ramp if misfits[0] < 0.5 * misfits[1] and days[-1] - ramp.until >= _SHORTEST_DAYS else hinge


def _has_left_the_band(days: np.ndarray, means: np.ndarray, hinge: _Drift, band: float) -> bool:
    length = days[-1] - hinge.onset
    size = hinge.rate * length
    latest = means[min(int(days.searchsorted(days[-1] - length / 6)), len(days) - _LEAST) :]
    reached = min(abs(size), robust.median(latest) * float(np.sign(size)))
    # Months of steady departure need not go as far as a few weeks must.
    if length < _SHORTEST_DAYS or reached < (BEYOND_BAND if length < _SEASON_DAYS else 0.85) * band:
        return False
    if robust.median(means[-_LEAST:]) * np.sign(size) < 0.4 * abs(size):  # it has come back
        return False
    moves, count = np.diff(means), np.count_nonzero(days >= hinge.onset)
    noise = max(robust.robust_sd(moves), robust.robust_sd(moves[-count:]))
    return bool(reached >= 6 * noise * np.sqrt(1.5 / count))


def _find(days: np.ndarray, means: np.ndarray, band: float) -> _Drift | None:
    if len(days) <= 2 * _LEAST or not _has_left_the_band(days, means, hinge := _hinge(days, means), band):
        return None
    return _levelling_off(days, means, hinge)


def _turn(days: np.ndarray, means: np.ndarray, first: _Drift, band: float) -> tuple[_Drift, _Drift] | None:
    """An old drift and a new one on top of it, which the old must not hide."""
    onset = _hinge(days, means - first.at(days)).onset
    for _ in range(2):  # the new one has pulled the first fit of the old one astray
        before = slice(days.searchsorted(onset, "right"))
        if not (old := _find(days[before], means[before], band)) or onset - old.onset < 2 * _SEASON_DAYS:
            return None
        onset = _hinge(days, means - old.at(days)).onset
    assert old
    rest = means - old.at(days)
    unrest = float(np.quantile(np.abs(rest[before]), 0.95))
    new = _find(days, rest, least := BEYOND_BAND * max(band, unrest))
    if not new or new.onset - old.onset < 2 * _SEASON_DAYS:
        return None
    # An old drift that has merely slowed has taken no turn.
    ends = np.array([new.onset, days[-1]])
    moved = float(np.diff(old.at(ends) + new.at(ends))[0])
    return (old, new) if moved * np.sign(new.rate) > least else None


def _event(times: np.ndarray, means: np.ndarray, drift: _Drift, band: float, unit: str, basis: Message) -> Event:
    start, until = (
        times[min(int(times.searchsorted(from_ticks(min(day, 1e6) * DAY))), len(times) - 1)]
        for day in (drift.onset, drift.until)
    )
    size, latest = float(drift.at(to_days(times[-1:]))[0]), robust.median(means[-_LEAST:])
    faster = (latest - size) * np.sign(size) > max(band, 0.1 * abs(size), 3 * robust.robust_sd(np.diff(means[-30:])))
    size = latest if faster else size
    code = (
        "drift" if faster or not np.isfinite(drift.until) else "drift.stayed" if latest / size > 0.7 else "drift.eased"
    )
    reason = message(
        code,
        start=ticks(start),
        end=ticks(until),
        size=size,
        unit=unit,
        basis=basis,
        rate=drift.rate * YEAR_DAYS,
        faster=faster,
        latest=latest,
    )
    return Event("drift", start, times[-1], size, abs(size) / band, reason, returned=False, rule="model")


def drift_events(times: np.ndarray, residuals: np.ndarray, band: float, unit: str, basis: Message) -> list[Event]:
    """A drift that has left the band and is still outside it; or an old drift, and the turn that it has taken."""
    days, means = daily_means(to_days(times), residuals)
    if len(days) <= 2 * _LEAST or abs((hinge := _hinge(days, means)).at(days[-1:])[0]) < band / 2:
        return []
    first = _find(days, means, band)
    if not (pair := _turn(days, means, first or hinge, band)):
        return [_event(times, means, first, band, unit, basis)] if first else []
    old, new = pair
    rest = means - old.at(days)
    turn = _event(times, rest, new, band, unit, message("basis.earlier_drift", basis=basis))
    before = slice(max(int(times.searchsorted(turn.start)), 1))
    earlier = _event(times[before], old.at(days[days <= new.onset]), old, band, unit, basis)
    if earlier.message["code"] == "drift":
        earlier = replace(earlier, message=earlier.message | message("drift.earlier", end=ticks(earlier.end)))
    return [earlier, replace(turn, rule="turn")]
