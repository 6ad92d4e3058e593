"""Optimised VMD with a kernel density threshold (Chen and others)."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers import ovmd_search
from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.even_spacing import EvenSeries, evenly_spaced
from damqc_desktop.analysis.outliers.kde_threshold import Threshold, ThresholdSettings
from damqc_desktop.analysis.outliers.mode_screening import PAPER_LIMIT, Indicators, as_chosen
from damqc_desktop.analysis.outliers.ovmd_figure import Decomposed, search_panel
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import setting
from damqc_desktop.numerics import vmd

# A mean of one standard deviation, in place of the record's own, holds the first mode on the trend in any datum.
_ANCHOR = 1.0


@dataclass(frozen=True)
class OvmdSettings(ThresholdSettings):
    modes: int = setting(
        0, "Modes K", "The number of modes. At 0, DamQC searches for the best K and α.", bounds=(0, 20)
    )
    alpha: float = setting(
        0.0, "Penalty α", "Higher makes each mode narrower. With K also set, there is no search.", bounds=(0, 1e8)
    )
    objective: str = setting(
        "cross-validation",
        "Objective",
        "What the search minimises. 'equation-6' is the paper's envelope entropy as it is printed; the usual one "
        "barely tracks the error.",
        choices=tuple(ovmd_search.OBJECTIVES),
        published="equation-6",
    )
    population: int = setting(40, "Population", "Candidates in the search.", bounds=(4, 5000), published=500)
    iterations: int = setting(6, "Iterations", "Rounds of the search.", bounds=(1, 500), published=20)
    subpopulations: int = setting(2, "Sub-populations", "Each has its own thread.", bounds=(1, 32), published=5)
    entropy_limit: float = setting(
        PAPER_LIMIT, "Sample entropy limit", "A mode above this may be noise.", bounds=(0, 5)
    )
    correlation_limit: float = setting(
        PAPER_LIMIT, "Correlation limit", "A mode below this may be noise.", bounds=(0, 1)
    )
    keep: str = setting("", "Kept modes", "The modes to keep, such as 1,2,4. Leave it empty, and DamQC chooses.")


def _without_spikes(series: Series, even: EvenSeries) -> np.ndarray:
    """A spike rings through every mode and would take its neighbours with it."""
    values = even.values.copy()
    sound = np.ones(len(values), bool)
    sound[even.slots[series.spike_flags != Flag.GOOD]] = False
    values[~sound] = np.interp(np.flatnonzero(~sound), np.flatnonzero(sound), values[sound])
    return values


def _decomposed(
    series: Series, even: EvenSeries, values: np.ndarray, count: int, alpha: float, settings: OvmdSettings
) -> Decomposed:
    spectrum = ovmd_search.Spectrum.of(values)
    limits = (ovmd_search.PAPER_TOLERANCE, 498) if settings.published else (1e-4, 60)
    spectra, _ = spectrum.decompose(count, alpha, *limits)
    # The centres again, without the mean, which would drag the first mode's towards zero.
    frequencies = spectra[:, 1:] ** 2 @ spectrum.frequencies[1:] / ((spectra[:, 1:] ** 2).sum(1) + 1e-300)
    centres = np.where(frequencies * len(values) > 1, even.step_days / (frequencies + 1e-300), np.inf)
    over_noise, amplitudes = (
        spectrum.over_noise(spectra),
        np.abs(spectra[:, 1:]) * even.scale * np.sqrt(2 / len(values)),
    )
    modes = vmd.to_series(spectra)
    indicators = Indicators.of(values, modes, settings.entropy_limit, settings.correlation_limit)
    screened = indicators.as_published() if settings.published else indicators.by_power(over_noise)
    screened = as_chosen(settings.keep, screened) if settings.keep else screened
    modes = modes[:, even.slots] * even.scale
    modes[0] -= _ANCHOR * even.scale
    threshold = Threshold.fit(series.values - even.datum - modes[screened.kept].sum(0), series.resolution, settings)
    modes[0] += even.datum + series.taken_out
    periods = even.step_days / spectrum.frequencies[1:]
    return Decomposed(series, modes, amplitudes, periods, centres, indicators, screened, threshold, alpha)


def detect(series: Series, settings: OvmdSettings, job: Job) -> Detection:
    even = evenly_spaced(series, settings.seed)
    values = (even.values if settings.published else _without_spikes(series, even)) + _ANCHOR
    count, alpha, search = settings.modes, settings.alpha, []
    if not (count and alpha):
        sizes = settings.population, settings.iterations, settings.subpopulations
        count, alpha, history = ovmd_search.search(values, settings.objective, *sizes, settings.seed, job)
        search = [search_panel(history, settings.objective)]
    found = _decomposed(series, even, values, count, alpha, settings)
    detection = found.threshold.detection(series.values, settings.mu)
    detection.evidence = found.figure(settings.mu, search)
    return detection


OVMD_KDE = Detector("OVMD-KDE", OvmdSettings, detect)
