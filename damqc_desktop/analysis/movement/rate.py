"""The rate at which a sensor now moves of itself: net of its loads and seasons, and with no jump in it."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    BEND_Z,
    BESIDE,
    OWN_EVENT,
    RATE_DAYS,
    SEASONS_KNOWN,
    STILL_GOING,
    UNSEEN_SEASON,
)
from damqc_desktop.analysis.movement.findings import Findings
from damqc_desktop.analysis.movement.shapes import as_columns
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import cholesky, kriged, precision
from damqc_desktop.numerics.matched_filter import BUMP, RAMP

_HALF_YEARS_SHARE = np.array([1, 1, 1 / 3, 1 / 3])
_MOST_READINGS = 60


class Rate(NamedTuple):
    size: float  # a day
    margin: float  # half its 95% interval
    since: float  # the day from which it has held
    moved: float  # since then
    season: np.ndarray = np.zeros(4)  # the sizes of the annual harmonics, where no model has them


def _unseen_season(days: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Its columns, and their variances."""
    return robust.harmonics(days, YEAR_DAYS, 2), (spread * _HALF_YEARS_SHARE) ** 2


def _bend(days: np.ndarray, values: np.ndarray, columns: np.ndarray, after: float, least: float) -> float | None:
    """The day after this on which the rate has changed, if that halves the misfit and makes a difference of `least`.

    The first column is time. In a young record, one that goes back as fast as it came is the turn of a season."""
    tried = robust.thinned(days[2:-2][days[2:-2] > after], _MOST_READINGS)
    if not len(tried):
        return None
    left = np.column_stack([np.maximum(days[:, None] - tried, 0), values])
    columns = np.column_stack([columns, np.ones(len(days))])
    fitted = np.linalg.lstsq(columns, left, rcond=None)[0]
    left -= columns @ fitted
    match, energy = left[:, -1] @ left[:, :-1], (left[:, :-1] ** 2).sum(0) + 1e-12
    best = int((match**2 / energy).argmax())
    change = match[best] / energy[best]
    before = fitted[0, -1] - change * fitted[0, best]
    turns = (
        np.ptp(days) < SEASONS_KNOWN * YEAR_DAYS and 1 / OWN_EVENT < -before / (before + change + 1e-300) < OWN_EVENT
    )
    matters = abs(change) * min(tried[best] - days[0], days[-1] - tried[best]) >= least
    return (
        float(tried[best]) if matters and not turns and 2 * change * match[best] > left[:, -1] @ left[:, -1] else None
    )


class _Doubted:
    """The model, with some columns left wholly to the readings. Until the seasons have come round, it may have
    mistaken one for the trend, so they stay in doubt too."""

    def __init__(self, found: Findings, free: np.ndarray, largest_season: float, learns_again: bool) -> None:
        record, terms = found.record, found.record.terms
        self.record, self.model, self.inverse = record, found.search.model, found.search.precision
        if learns_again:
            self.model = record.learn(free / np.maximum(np.abs(free).max(0), 1e-12))
            self.inverse = precision(cholesky(record.covariance(self.model, found.search.resolution)))
        doubted = [(free, np.full(free.shape[1], np.inf))]
        if found.is_young:
            warmth = terms.named("temperature")
            thermal = float((record.sampled_columns @ (self.model.coefficients * warmth)).std())
            spread = UNSEEN_SEASON * thermal if warmth.any() else min(float(np.ptp(record.values)), largest_season)
            doubted.append(_unseen_season(found.days, spread))
            doubted.append((record.columns[:, warmth], np.full(warmth.sum(), record.values.var())))
        self.columns, self.variances = (np.concatenate(each, axis=-1) for each in zip(*doubted, strict=True))

    def estimate(self, wanted: np.ndarray, since: int = -1) -> tuple[float, float]:
        """Of this sum of the free columns, and of the model's own trend `since` a mean; with its standard error."""
        record = self.record
        ageing = (record.columns[-1] - record.columns[since]) * (record.terms.components == "time")
        priors = self.model.variances[record.terms.part_of] * ageing
        wanted = np.pad(wanted, (0, len(self.variances) - len(wanted)))
        of_process = record.columns @ priors, float(ageing @ priors)
        size, variance, _ = kriged(self.inverse, record.values, self.columns, self.variances, wanted, of_process)
        return size, self.model.wander * float(np.sqrt(variance))


def present_rate(found: Findings, jumps: np.ndarray, largest_season: float, least: float, is_moving: bool) -> Rate:
    """By the sensor's model. `jumps` are rows. Where the search has found that it `is_moving`, the variances are
    learned again around that movement, which has inflated them."""
    record, days = found.record, found.days
    spans = [days.searchsorted([each.start, each.end]) for each in found.shapes]
    slow = [
        not each.driver and each.kind != BUMP and last - first > BESIDE + 1
        for each, (first, last) in zip(found.shapes, spans, strict=True)
    ]
    changes = [
        days[first if len(days) - 1 - last <= max(BESIDE, STILL_GOING * (last - first)) else last]
        for (first, last), is_slow in zip(spans, slow, strict=True)
        if is_slow
    ]
    since, counted, model = max(changes, default=days[0]), [True, *slow, *[False] * len(jumps)], None
    free = np.column_stack([days - days[-1], as_columns(found.shapes, days, record.columns), record.means.after(jumps)])
    if bend := _bend(days, found.departures, np.hstack([free, record.step_columns]), since, least):
        bent = np.column_stack([free, np.maximum(days - bend, 0)])
        tried = _Doubted(found, bent, largest_season, True)
        size, error = tried.estimate(np.eye(bent.shape[1])[-1])
        if abs(size) > BEND_Z * error:
            free, since, counted, model = bent, bend, [*counted, True], tried
    model = model or _Doubted(found, free, largest_season, is_moving)
    # The mean rate of a curve says little of its present one.
    curved = [
        each.end - STILL_GOING * (each.end - each.start)
        for each in found.shapes
        if each.kind > RAMP and each.start >= since
    ]
    first = min(int(days.searchsorted(max(since, days[-1] - RATE_DAYS, *curved))), len(days) - 2)
    change, error = model.estimate((free[-1] - free[first]) * counted, first)
    lasted = days[-1] - days[first]
    start = min(int(days.searchsorted(since)), first)
    moved = model.estimate((free[-1] - free[start]) * counted, start)[0] if start < first else change
    return Rate(change / lasted, 1.96 * error / lasted, since, moved)


def rate_of_few(
    days: np.ndarray, values: np.ndarray, jumps: np.ndarray, noise: float, largest_season: float, least: float
) -> Rate:
    """Where there is too little to learn the model's variances from, they are stated."""
    rows = np.unique(np.linspace(0, len(days) - 1, _MOST_READINGS).round().astype(int))
    days, values = days[rows], values[rows] - values[0]
    season, spreads = _unseen_season(days, min(float(np.ptp(values)), largest_season))

    def estimate(free: np.ndarray, wanted: list[int]) -> tuple[float, float, np.ndarray]:
        variances = np.append(np.full(free.shape[1], np.inf), spreads)
        chosen = np.isin(np.arange(len(variances)), wanted).astype(float)
        size, variance, sizes = kriged(
            np.eye(len(days)) / noise**2, values, np.hstack([free, season]), variances, chosen
        )
        return size, 1.96 * float(np.sqrt(variance)), sizes[-len(spreads) :]

    free = np.column_stack([days - days[-1], np.ones(len(rows)), rows[:, None] >= jumps])
    if bend := _bend(days, values, free, days[0], least):
        bent = np.column_stack([np.maximum(days - bend, 0), free])
        if abs((change := estimate(bent, [0]))[0]) > BEND_Z / 1.96 * change[1]:
            rate, margin, sizes = estimate(bent, [0, 1])
            return Rate(rate, margin, bend, rate * (days[-1] - bend), sizes)
    rate, margin, sizes = estimate(free, [0])
    return Rate(rate, margin, days[0], rate * np.ptp(days), sizes)
