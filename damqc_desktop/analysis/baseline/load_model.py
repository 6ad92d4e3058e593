"""Predicts a sensor from its loads: classic HST, or a blend of lagged ridge models.

Only readings of the baseline inform the fit, the blend and the band.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.analysis.baseline.past_movement import Change, find_changes, offsets, settled
from damqc_desktop.analysis.baseline.terms import HST_TERMS, Terms
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.messages import message
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned

COVERAGE = 0.99
WEATHER = 3  # bands: with no loads to go by, weather moves a sensor from its seasons for months on end
_OFF = 1e9
# Each row is one candidate's ridge penalties. The last are barely shrunk, for instruments with little noise.
_PENALISED = ("none", "loads", "interplay", "trend", "walk", "gain")
_CANDIDATES = np.array(
    [
        *product([0], [0.005], [_OFF, 0.01], [_OFF, 0.1], [_OFF, 0.09, 0.009], [_OFF, 0.03, 0.003]),
        *product([0], [1e-5], [_OFF, 1e-4], [_OFF, 1e-5], [_OFF], [_OFF]),
    ]
)
_FOLDS = 4
_MOST_ROWS = 2500
_LEAST_ROWS = 24
_LEAST_DAYS = 20


@dataclass(frozen=True)
class LoadSettings:
    load_model: str = setting(
        "lagged",
        "Load model",
        "'hst' is the classic model; 'lagged' predicts better.",
        choices=("lagged", "hst", "none"),
    )
    fit_until: str = setting(
        "", "Fit until", "The last day of the baseline, such as 2009-12-31. Empty leaves it to DamQC."
    )


@dataclass(frozen=True)
class LoadModel:
    terms: Terms
    coefficients: np.ndarray  # the constant first
    until: float  # days
    changes: list[Change]  # inside the baseline; they were taken out before the fit
    band: float
    slow_band: float  # the same for a drift
    explained: float  # R² on readings that the model had not seen

    @property
    def years_seen(self) -> float:
        return (self.terms.end - self.terms.start) / YEAR_DAYS

    def _sum(self, weights: np.ndarray) -> np.ndarray:
        return np.concatenate([columns @ weights[1:] for columns in self.terms.in_pieces()]) + weights[0]

    def expected(self) -> np.ndarray:
        return self._sum(self.coefficients) + offsets(self.terms.days, self.changes)

    def component(self, name: str) -> np.ndarray:
        weights = self.coefficients * np.append(False, self.terms.components == name)
        own = self._sum(weights)
        return own + offsets(self.terms.days, self.changes) if name == "time" else own

    def ageing(self, days: np.ndarray) -> np.ndarray:
        """The component that time alone accounts for, on these days."""
        known, columns = self.terms.daily_ageing
        return np.interp(days, known, columns @ self.coefficients[1:][self.terms.components == "time"])

    def hst_coefficients(self) -> dict[str, float]:
        return dict(zip(HST_TERMS, self.coefficients.tolist(), strict=True))


def _solve(design: np.ndarray, weights: np.ndarray, target: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """One column of coefficients for each row of penalties."""
    if not penalties.any():
        return np.linalg.lstsq(design * np.sqrt(weights)[:, None], target * np.sqrt(weights), rcond=None)[0][:, None]
    weighted = design.T * (weights / weights.sum())
    systems = np.repeat((weighted @ design)[None], len(penalties), 0)
    systems.reshape(len(penalties), -1)[:, :: design.shape[1] + 1] += penalties
    return np.linalg.solve(systems, weighted @ target).T


def _weights(days: np.ndarray, design: np.ndarray, target: np.ndarray, penalties: np.ndarray, even: bool) -> np.ndarray:
    """Gross errors get no say. With `even`, nor does a spell of frequent readings get more than its share."""
    spacing = np.gradient(days)
    weights = np.clip(spacing, 1e-6, 2 * np.quantile(spacing, 0.75) + 1e-6) if even else np.ones(len(days))
    errors = np.abs(target - design @ _solve(design, weights, target, penalties.min(0, keepdims=True))[:, 0])
    return weights * (errors <= 6 * np.quantile(errors, 0.9))


def _baseline_rows(
    days: np.ndarray, values: np.ndarray, loads: Loads, until: float, hst: bool
) -> tuple[Terms, np.ndarray]:
    """The model's terms, and the rows that it may learn from."""
    count = days.searchsorted(until, "right")
    usable, aligned = ~np.isnan(values[:count]), loads.at(days)
    covered = {role: usable & ~np.isnan(load[:count, 0]) for role, load in aligned.items()}
    # A load that covers little of the baseline would throw the rest of it away.
    aligned = {
        role: aligned[role] for role in aligned if 2 * np.count_nonzero(covered[role]) > np.count_nonzero(usable)
    }
    if hst:
        if "level" not in aligned:
            raise NotEvaluated(message("why.hst_level"))
        aligned = {"level": aligned["level"]}
    for role in aligned:
        usable &= covered[role]
    rows = np.flatnonzero(usable)
    if len(rows) < _LEAST_ROWS or days[rows[-1]] - days[rows[0]] < _LEAST_DAYS:
        raise NotEvaluated(message("why.short_baseline", readings=_LEAST_ROWS, days=_LEAST_DAYS))
    if np.ptp(values[rows]) == 0:
        raise NotEvaluated(message("why.constant_baseline"))
    key = tuple(aligned), rows[0], rows[-1], hst
    return loads.shared(days, key, lambda: Terms(days, aligned, slice(rows[0], rows[-1] + 1), hst)), rows


def fit(days: np.ndarray, values: np.ndarray, loads: Loads, until: float, hst: bool) -> LoadModel:
    """`values` is NaN where a reading must not be used."""
    terms, rows = _baseline_rows(days, values, loads, until, hst)
    if len(rows) > _MOST_ROWS and not hst:
        rows = rows[np.linspace(0, len(rows) - 1, _MOST_ROWS).astype(int)]
    changes, coefficients, *quality = _learn(terms, rows, values[rows], hst)
    return LoadModel(terms, np.array(coefficients), until, changes, *quality)


def _learn(terms: Terms, rows: np.ndarray, values: np.ndarray, hst: bool) -> list[Any]:
    """The changes, then all that `_blend` gives. HST is left as the textbooks have it.

    A model with enough terms finds changes in any real dam, so each must prove itself on unseen readings."""
    when, columns, kinds, level = terms.days[rows], terms.columns(rows), terms.penalties, terms.level(rows)
    caution = 1 if terms.loads else WEATHER
    plain = _blend(when, columns, kinds, level, values, hst)
    by_loads = columns[:, np.isin(kinds, ("loads", "interplay"))]
    changes = [] if hst else find_changes(when, by_loads, values, robust.LEAST_DIGITS * robust.resolution(values))
    while changes:
        sound = settled(when, changes)
        try:
            allowing = _blend(
                when[sound], columns[sound], kinds, level[sound], (values - offsets(when, changes))[sound], hst
            )
        except NotEvaluated:
            break
        band, narrowed = allowing[1], allowing[1] / plain[1]
        least = caution * band * (2 if narrowed <= 0.75 else 4 if narrowed <= 1.1 else np.inf)
        smallest = min(changes, key=lambda each: abs(each.size))
        if abs(smallest.size) >= least:
            return [changes, *allowing]
        changes.remove(smallest)
    return [[], *plain]


def _blend(
    when: np.ndarray, columns: np.ndarray, kinds: np.ndarray, level: np.ndarray, values: np.ndarray, hst: bool
) -> tuple[list[float], float, float, float]:
    """Coefficients, the two bands and the share explained. Candidates count by how well they foresaw later years."""
    means = columns.mean(0)
    # The walks keep their own scale: each step of one is as likely as any other.
    scales = np.where(np.isin(kinds, ("walk", "gain")), 1, np.maximum(columns.std(0), 1e-3))
    design = np.column_stack([np.ones(len(when)), (columns - means) / scales])
    used = sorted({_PENALISED.index(kind) for kind in kinds})
    candidates = np.unique(_CANDIDATES[:, used], axis=0)[:, [used.index(_PENALISED.index(kind)) for kind in kinds]]
    penalties = np.pad(candidates, ((0, 0), (1, 0)))  # the constant goes free
    datum = values.mean()
    target = values - datum
    weights = _weights(when, design, target, penalties, even=not hst)

    fold = min(YEAR_DAYS, (when[-1] - when[0]) / (2 * _FOLDS))
    trials, familiar = [], []
    for cut in when[-1] - fold * np.arange(1, _FOLDS + 1):
        seen, unseen = (
            slice(when.searchsorted(cut)),
            np.flatnonzero((when >= cut) & (when <= cut + 2 * fold) & (weights > 0)),
        )
        if len(unseen) and np.count_nonzero(weights[seen]) >= _LEAST_ROWS / 2:
            errors = (
                design[unseen] @ _solve(design[seen], weights[seen], target[seen], penalties) - target[unseen, None]
            )
            trials.append((unseen, errors))
            familiar.append(
                np.abs(level[unseen] - (level[seen].min() + level[seen].max()) / 2) <= 0.75 * np.ptp(level[seen])
            )
    if not trials:
        raise NotEvaluated(message("why.late_readings"))
    losses = np.exp(
        np.mean([np.log(np.average(errors**2, 0, weights[unseen]) + 1e-300) for unseen, errors in trials], 0)
    )
    blend = (losses.min() / losses) ** 2
    blend /= blend.sum()

    if sum(map(np.count_nonzero, familiar)) >= _LEAST_ROWS:
        # A model of a half-filled reservoir cannot foresee a full one, and that says nothing of the band.
        trials = [
            (unseen[own], errors[own]) for (unseen, errors), own in zip(trials, familiar, strict=True) if own.any()
        ]
    misses = np.concatenate([errors @ blend for _, errors in trials])
    slow = np.concatenate([binned(when[unseen], errors @ blend, 1).means for unseen, errors in trials])
    # Where the errors are mostly noise, a month's mean shows a drift that no single day would.
    monthly = np.concatenate([binned(when[unseen], errors @ blend, 30).means for unseen, errors in trials])
    slow_band = min(np.quantile(np.abs(slow), COVERAGE), 2 * np.abs(monthly).max() if len(monthly) >= 12 else np.inf)
    fitted = _solve(design, weights, target, penalties) @ blend
    slopes = fitted[1:] / scales
    floor = (
        2 * robust.resolution(values) * (len(np.unique(target)) < len(target) / 2)
        + 1e-6 * target.std()
        + 1e-12 * abs(datum)
        + 1e-300
    )
    return (
        np.append(datum + fitted[0] - slopes @ means, slopes).tolist(),
        max(float(np.quantile(np.abs(misses), COVERAGE)), float(floor)),
        max(float(slow_band), float(floor)),
        1 - float(np.mean(misses**2) / (target[weights > 0].var() + 1e-300)),
    )
