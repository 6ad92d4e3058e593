"""Optimised VMD with a kernel density threshold (Chen and others)."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers import ovmd_search
from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.even_spacing import EvenSeries, evenly_spaced
from damqc_desktop.analysis.outliers.kde_threshold import Threshold, ThresholdSettings
from damqc_desktop.analysis.series import Series
from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.figures import SERIES_COLOURS, Figure, Panel, Trace, axis_label
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import show_duration
from damqc_desktop.numerics import metrics, vmd
from damqc_desktop.numerics.entropy import sample_entropy

# A mean of one standard deviation, in place of the record's own, holds the first mode on the trend in any datum.
_ANCHOR = 1.0


@dataclass(frozen=True)
class OvmdSettings(ThresholdSettings):
    modes: int = setting(0, "Modes K", "With α also set, skips the search. 0 searches.", bounds=(0, 20))
    alpha: float = setting(0.0, "Penalty α", "As in vmdpy. With K also set, skips the search.", bounds=(0, 1e8))
    objective: str = setting(
        "cross-validation",
        "Objective",
        "What the search minimises. The paper's envelope entropy barely tracks the error.",
        choices=tuple(ovmd_search.OBJECTIVES),
        published="envelope-entropy",
    )
    population: int = setting(40, "Population", "Candidates in the search.", bounds=(4, 5000), published=500)
    iterations: int = setting(6, "Iterations", "Rounds of the search.", bounds=(1, 500), published=20)
    subpopulations: int = setting(2, "Sub-populations", "Each has its own thread.", bounds=(1, 32), published=5)
    entropy_limit: float = setting(0.2, "Sample entropy limit", "A mode above this may be noise.", bounds=(0, 5))
    correlation_limit: float = setting(0.2, "Correlation limit", "A mode below this may be noise.", bounds=(0, 1))
    keep: str = setting("", "Kept modes", "Numbers such as 1,2,4 overrule the screening. Empty screens.")


@dataclass(frozen=True)
class _Modes:
    values: np.ndarray
    frequencies: np.ndarray
    entropies: np.ndarray
    correlations: np.ndarray
    kept: np.ndarray


def _chosen_modes(keep: str, count: int) -> np.ndarray:
    numbers = keep.replace(",", " ").split()
    if not all(number.isdecimal() for number in numbers):
        raise DamQCError(f"Kept modes must be numbers such as 1,2,4, not '{keep}'.")
    return np.isin(np.arange(1, count + 1), [int(number) for number in numbers])


def _screened_modes(values: np.ndarray, count: int, alpha: float, settings: OvmdSettings) -> _Modes:
    spectrum = ovmd_search.Spectrum.of(values)
    limits = (ovmd_search.PAPER_TOLERANCE, 498) if settings.published else (1e-4, 60)
    spectra, _ = spectrum.decompose(count, alpha, *limits)
    # The centres again, without the mean, which would drag the first mode's towards zero.
    frequencies = spectra[:, 1:] ** 2 @ spectrum.frequencies[1:] / ((spectra[:, 1:] ** 2).sum(1) + 1e-300)
    over_noise = spectrum.over_noise(spectra)
    modes = vmd.to_series(spectra)
    entropies = np.array([sample_entropy(mode) for mode in modes])
    correlations = np.array([metrics.pcc(values, mode) for mode in modes])
    orderly, related = entropies <= settings.entropy_limit, correlations >= settings.correlation_limit
    if settings.keep:
        kept = _chosen_modes(settings.keep, count)
    elif settings.published:
        kept = orderly | related
    else:
        # Noise can be orderly and a real cycle can be small, so power has the last word.
        kept = (over_noise > ovmd_search.ABOVE_NOISE) | (orderly & related & (over_noise > 2))
        kept[0] = True
    return _Modes(modes, frequencies, entropies, correlations, kept)


def _without_spikes(series: Series, even: EvenSeries) -> np.ndarray:
    """A spike rings through every mode and would take its neighbours with it."""
    values = even.values.copy()
    sound = np.ones(len(values), bool)
    sound[even.slots[series.spike_flags != Flag.GOOD]] = False
    values[~sound] = np.interp(np.flatnonzero(~sound), np.flatnonzero(sound), values[sound])
    return values


def _density_panel(threshold: Threshold, mu: float, unit: str) -> Panel:
    low, centre, high = threshold.limits(mu)
    x = np.linspace(centre - 2.5 * (centre - low), centre + 2.5 * (high - centre), 400)
    traces = [
        Trace("Density", x, np.log10(np.maximum(threshold.density.relative(x), 1e-5)), "denoised"),
        Trace("μ", x[[0, -1]], np.full(2, np.log10(mu)), "warning", "dashes"),
        Trace("Limits", np.array([low, high]), np.zeros(2), "action", "marks"),
    ]
    return Panel("log10 of density / peak", traces, "Density of the noise", axis_label("Noise", unit))


def _noise_panel(series: Series, threshold: Threshold, mu: float) -> Panel:
    flags = threshold.flags(mu)
    traces = [series.trace("", threshold.noise, "raw")]
    traces += [
        series.points(flag.label, threshold.noise, flags == flag, flag.label) for flag in (Flag.SUSPECT, Flag.FAIL)
    ]
    return Panel(axis_label("Noise", series.unit), traces, weight=2)


def _evidence(
    series: Series,
    even: EvenSeries,
    modes: _Modes,
    threshold: Threshold,
    alpha: float,
    history: np.ndarray,
    settings: OvmdSettings,
) -> Figure:
    panels, table = [], [["Mode", "Period", "Sample entropy", "Correlation", "Use"]]
    for index, mode in enumerate(modes.values):
        frequency, kept = modes.frequencies[index], modes.kept[index]
        period = show_duration(even.step_days / frequency) if frequency * len(mode) > 1 else "trend"
        trace = series.trace(
            "", (mode[even.slots] - _ANCHOR * (index == 0)) * even.scale, "denoised" if kept else "noise"
        )
        panels.append(Panel(axis_label(f"IMF {index + 1}", series.unit), [trace]))
        measures = [f"{modes.entropies[index]:.3f}", f"{modes.correlations[index]:.3f}"]
        table.append([f"IMF {index + 1}", period, *measures, "kept" if kept else "noise"])

    def panels_at(mu: float) -> list[Panel]:
        return [_noise_panel(series, threshold, mu), _density_panel(threshold, mu, series.unit)]

    panels += panels_at(settings.mu)
    if history.size:
        rounds = np.arange(history.shape[1], dtype=float)
        traces = [
            Trace("", rounds, costs, SERIES_COLOURS[row % len(SERIES_COLOURS)]) for row, costs in enumerate(history)
        ]
        panels.append(
            Panel(settings.objective.replace("-", " ").capitalize(), traces, "Convergence of the search", "Iteration")
        )
    caption = f"K = {len(modes.values)}, α = {words.amount(alpha)}, μ = {words.amount(settings.mu)}."
    facts = {"panels_at": panels_at, "threshold": threshold, "mu": settings.mu, "kept": modes.kept, "alpha": alpha}
    return Figure(panels, caption, table, facts)


def detect(series: Series, settings: OvmdSettings, job: Job) -> Detection:
    even = evenly_spaced(series, settings.seed)
    values = even.values if settings.published else _without_spikes(series, even)
    values = values + _ANCHOR
    count, alpha, history = settings.modes, settings.alpha, np.empty((0, 0))
    if not (count and alpha):
        sizes = settings.population, settings.iterations, settings.subpopulations
        count, alpha, history = ovmd_search.search(values, settings.objective, *sizes, settings.seed, job)
    modes = _screened_modes(values, count, alpha, settings)
    denoised = (modes.values[modes.kept].sum(0)[even.slots] - _ANCHOR * modes.kept[0]) * even.scale + even.datum
    threshold = Threshold.fit(series.values - denoised, series.resolution, settings)
    evidence = _evidence(series, even, modes, threshold, alpha, history, settings)
    return Detection(threshold.flags(settings.mu), denoised, threshold.scores(settings.mu), evidence=evidence)


OVMD_KDE = Detector("OVMD-KDE", OvmdSettings, detect)
