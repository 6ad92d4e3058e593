"""The rate at which a sensor now moves of itself: net of its loads and seasons, and with no jump in it."""

from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.baseline.constants import BESIDE, RATE_DAYS, STILL_GOING, UNSEEN_SEASON
from damqc_desktop.analysis.movement.findings import Findings
from damqc_desktop.analysis.movement.shapes import as_columns
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.gaussian_process import cholesky, kriged, precision
from damqc_desktop.numerics.matched_filter import BUMP

_HALF_YEARS_SHARE = np.array([1, 1, 1 / 3, 1 / 3])
_MOST_READINGS = 60


class Rate(NamedTuple):
    size: float  # a day
    margin: float  # half its 95% interval
    since: float  # the day from which it has held
    season: np.ndarray = np.zeros(4)  # the sizes of the annual harmonics, where no model has them


def _unseen_season(days: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Its columns, and their variances."""
    return robust.harmonics(days, YEAR_DAYS, 2), (spread * _HALF_YEARS_SHARE) ** 2


def present_rate(found: Findings, jumps: np.ndarray, largest_season: float, is_moving: bool) -> Rate:
    """By the sensor's model, with the trend left to the readings. `jumps` are rows. Where the search has found that
    it `is_moving`, the variances are learned again around that movement, which has inflated them.

    Until the seasons have come round, the model may have mistaken one for the trend, so they stay in doubt."""
    record, days, model = found.record, found.days, found.search.model
    terms, means = record.terms, record.means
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
    since = max(changes, default=days[0])
    first = min(int(days.searchsorted(max(since, days[-1] - RATE_DAYS))), len(days) - 2)

    line = (days - days[-1]) / np.ptp(days)
    free = np.column_stack([line, as_columns(found.shapes, days, record.columns), means.after(jumps)])
    wanted = (free[-1] - free[first]) * np.array([True, *slow, *[False] * len(jumps)])
    inverse = found.search.precision
    if is_moving:
        model = record.learn(free)
        inverse = precision(cholesky(record.covariance(model, found.search.resolution)))
    doubted = [(free, np.full(len(wanted), np.inf))]
    if found.is_young:
        warmth = terms.named("temperature")
        thermal = float((record.sampled_columns @ (model.coefficients * warmth)).std())
        spread = UNSEEN_SEASON * thermal if warmth.any() else min(float(np.ptp(record.values)), largest_season)
        doubted += [
            _unseen_season(days, spread),
            (record.columns[:, warmth], np.full(warmth.sum(), record.values.var())),
        ]
    columns, variances = (np.concatenate(each, axis=-1) for each in zip(*doubted, strict=True))
    ageing = (record.columns[-1] - record.columns[first]) * (terms.components == "time")
    priors = model.variances[terms.part_of] * ageing
    change, variance, _ = kriged(
        inverse,
        record.values,
        columns,
        variances,
        np.pad(wanted, (0, len(variances) - len(wanted))),
        (record.columns @ priors, float(ageing @ priors)),
    )
    lasted = days[-1] - days[first]
    return Rate(change / lasted, 1.96 * model.wander * np.sqrt(variance) / lasted, since)


def rate_of_few(days: np.ndarray, values: np.ndarray, jumps: np.ndarray, noise: float, largest_season: float) -> Rate:
    """Where there is too little to learn the model's variances from, they are stated."""
    rows = np.unique(np.linspace(0, len(days) - 1, _MOST_READINGS).round().astype(int))
    free = np.column_stack([days[rows] - days[-1], np.ones(len(rows)), rows[:, None] >= jumps])
    season, spreads = _unseen_season(days[rows], min(float(np.ptp(values)), largest_season))
    variances = np.append(np.full(free.shape[1], np.inf), spreads)
    rate, variance, sizes = kriged(
        np.eye(len(rows)) / noise**2,
        values[rows] - values[0],
        np.hstack([free, season]),
        variances,
        np.eye(len(variances))[0],
    )
    return Rate(rate, 1.96 * np.sqrt(variance), days[0], sizes[-len(spreads) :])
