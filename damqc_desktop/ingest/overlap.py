"""What two records' own readings say of whether they are one instrument's, and which readings are new."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.observations import Observations
from damqc_desktop.model.sensor import Sensor, locate
from damqc_desktop.numerics import robust

_FAR = 5.0  # times the range of either record


class Verdict(Enum):
    AGREES = auto()  # the same readings at the same times
    SILENT = auto()  # they do not overlap, or too little to tell
    CLOSE = auto()  # other readings over the same period, and much alike
    DIFFERS = auto()


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    shared: int = 0  # times at which both have a value
    conflicts: int = 0
    apart: float = 0.0  # how far the two usually lie, over the period that both cover


def last_digit(values: np.ndarray) -> float:
    """What a column was rounded to; 0 where it has too few different values to show."""
    values = np.unique(robust.thinned(values[np.abs(values) < 1e15], 2000))
    for decimals in range(10) if len(values) > 3 else ():
        if (np.round(values, decimals) == values).all():
            return 10.0**-decimals
    return 0.0


class Pairs(NamedTuple):
    """The rows of two records that have a value at the same time."""

    rows: np.ndarray
    others: np.ndarray
    agree: np.ndarray  # to the last digit of the coarser


def pair_up(incoming: Sensor, known: Sensor, step: float) -> Pairs:
    """`step` is the incoming readings' last digit, in the unit of the known."""
    valued = np.flatnonzero(~np.isnan(known.values))
    if not len(valued):
        return Pairs(valued, valued, valued > 0)
    at = valued[known.times[valued].searchsorted(incoming.times).clip(max=len(valued) - 1)]
    rows = np.flatnonzero((known.times[at] == incoming.times) & ~np.isnan(incoming.values))
    ours, theirs = incoming.values[rows], known.values[at[rows]]
    rounding = max(step, last_digit(known.values)) if len(rows) else 0.0
    slack = 0.5 * rounding * (1 + 1e-6) + 1e-12 * np.abs(ours)
    exact = locate(incoming.times[rows], ours, known.times, known.values) >= 0
    return Pairs(rows, at[rows], exact | (np.abs(ours - theirs) <= slack))


def _valued(sensor: Sensor) -> tuple[np.ndarray, np.ndarray]:
    rows = ~np.isnan(sensor.values)
    return sensor.times[rows].view(np.int64), sensor.values[rows]


def weigh(incoming: Sensor, known: Sensor, step: float) -> Evidence:
    (times, values), (known_times, known_values) = _valued(incoming), _valued(known)
    if not len(times) or not len(known_times):
        return Evidence(Verdict.SILENT)
    rows, others, agree = pair_up(incoming, known, step)
    spread = max(float(values.std()), float(known_values.std()))
    if len(rows):
        ours, theirs = incoming.values[rows], known.values[others]
        # Two rain gauges agree on most days. Only the readings that move tell anything.
        moving = np.append(len(rows) == 1, (np.diff(ours) != 0) | (np.diff(theirs) != 0))
        apart, conflicts = (
            float(np.median(np.abs(ours - theirs)[moving if moving.any() else slice(None)])),
            int((~agree).sum()),
        )
        if agree[moving].mean() >= 0.5 if moving.any() else agree.all():
            verdict = Verdict.AGREES if moving.any() else Verdict.SILENT
        elif len(rows) == 1 or (len(rows) <= len(times) / 2 and apart <= spread):  # a few readings were revised
            verdict = Verdict.SILENT
        else:
            verdict = Verdict.CLOSE if apart < spread / 2 else Verdict.DIFFERS
        return Evidence(verdict, len(rows), conflicts, apart)
    # Two loggers that started a minute apart share no time, but their readings alternate.
    within = (times > known_times[0]) & (times < known_times[-1])
    places = len(np.unique(known_times.searchsorted(times[within])))
    if places < 2 and not (places and are_far_apart(values[within], known_values)):
        return Evidence(Verdict.SILENT)
    apart = float(np.median(np.abs(values[within] - np.interp(times[within], known_times, known_values))))
    if apart > 2 * spread and (places >= 3 or are_far_apart(values[within], known_values)):
        return Evidence(Verdict.DIFFERS if places >= 3 else Verdict.CLOSE, apart=apart)  # it may only fill a gap
    alternate = places >= max(3, min(len(times), len(known_times)) / 2) and 0.2 < len(times) / len(known_times) < 5
    return Evidence(Verdict.CLOSE if alternate else Verdict.SILENT, apart=apart)


def distance(values: np.ndarray, others: np.ndarray) -> float:
    """The space between two records' ranges, as a multiple of the wider range."""
    values, others = values[~np.isnan(values)], others[~np.isnan(others)]
    if not len(values) or not len(others):
        return 0.0
    (low, high), (other_low, other_high) = (np.quantile(each, [0.02, 0.98]) for each in (values, others))
    space, wider = max(low - other_high, other_low - high, 0), max(high - low, other_high - other_low)
    return float(space / wider) if wider else np.inf if space else 0.0


def are_far_apart(values: np.ndarray, others: np.ndarray) -> bool:
    return min(len(values), len(others)) >= 3 and distance(values, others) > _FAR


class Sorted(NamedTuple):
    """What becomes of each incoming reading."""

    identical: np.ndarray
    conflicting: np.ndarray
    to_store: Sensor


def _says_more(incoming: Observations, rows: np.ndarray, known: Observations, others: np.ndarray) -> np.ndarray:
    pairs, which = np.unique(
        incoming.index[rows].astype(np.int64) * len(known.table) + known.index[others], return_inverse=True
    )
    both = ((incoming.table[pair // len(known.table)], known.table[pair % len(known.table)]) for pair in pairs.tolist())
    return np.array([theirs.together_with(ours).text != theirs.text for ours, theirs in both], bool)[which]


def sort_out(incoming: Sensor, known: Sensor, step: float) -> Sorted:
    """Both sides of a conflict are kept. A reading that comes again with other decimals stays as it first came."""
    times, raw, absent = incoming.times, incoming.raw, np.isnan(incoming.values)
    identical, clash = np.zeros(len(incoming), bool), np.zeros(len(incoming), bool)
    clock = times.view(np.int64)
    if len(repeats := np.flatnonzero(clock[1:] == clock[:-1]) + 1):
        order = np.lexsort((raw, clock))
        later, earlier = order[1:], order[:-1]
        identical[later] = (clock[later] == clock[earlier]) & ((raw[later] == raw[earlier]) | np.isnan(raw[later]))
        clash[repeats] = ~absent[repeats] & ~absent[repeats - 1]
    remarked = np.flatnonzero(
        identical & incoming.observations.where([bool(each.text) for each in incoming.observations.table])
    )
    if len(known):
        stands_at = locate(times, raw, known.times, known.raw)
        stands_at[~absent & np.isnan(known.values[stands_at])] = -1  # marked as no reading then, and received since
        at = known.times.searchsorted(times).clip(max=len(known) - 1)
        stands_at = np.where(np.isnan(raw) & (known.times[at] == times), at, stands_at)
        rows, others, agree = pair_up(incoming, known, step)
        stands_at[rows] = np.where(stands_at[rows] < 0, np.where(agree, others, -1), stands_at[rows])
        identical |= stands_at >= 0
        clash[rows] = True
        if incoming.observations:
            again = np.flatnonzero(stands_at >= 0)
            more = _says_more(incoming.observations, again, known.observations, stands_at[again])
            remarked = np.union1d(remarked[stands_at[remarked] < 0], again[more])
    to_store = incoming.only(np.flatnonzero(~identical)) if identical.any() else incoming
    if len(remarked):
        # With no number of its own, a remark joins the reading that stands at its time.
        remarks, nothing = incoming.only(remarked), np.full(len(remarked), np.nan)
        to_store = to_store.followed_by([Sensor("", remarks.times, nothing, observations=remarks.observations)])
    return Sorted(identical, clash & ~identical, to_store)
