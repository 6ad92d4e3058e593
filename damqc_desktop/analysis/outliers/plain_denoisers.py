"""The OVMD paper's baselines, and a wavelet denoiser, each followed by the same KDE threshold."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.even_spacing import evenly_spaced
from damqc_desktop.analysis.outliers.kde_threshold import Threshold, ThresholdSettings
from damqc_desktop.analysis.outliers.mode_screening import Indicators
from damqc_desktop.analysis.outliers.ovmd_search import PAPER_ALPHA, PAPER_TOLERANCE
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.errors import NotEvaluated
from damqc_desktop.model.job import Job
from damqc_desktop.model.messages import message
from damqc_desktop.numerics import robust, vmd

_LONGEST_EMD = 100_000
_LONGEST_EEMD = 20_000


def _signal_modes(values: np.ndarray, modes: np.ndarray) -> np.ndarray:
    """Slowest comes first."""
    return modes[Indicators.of(values, modes).as_published().kept].sum(0)


def _plain_vmd(values: np.ndarray, seed: int, job: Job) -> np.ndarray:
    return _signal_modes(values, vmd.vmd(values, 10, 3000 * PAPER_ALPHA, init="uniform", tol=PAPER_TOLERANCE).modes)


def _emd(values: np.ndarray, seed: int, job: Job, ensemble: bool = False) -> np.ndarray:
    from PyEMD import EEMD, EMD

    longest = _LONGEST_EEMD if ensemble else _LONGEST_EMD
    if len(values) > longest:
        raise NotEvaluated(message("why.too_long", most=longest))

    class Stoppable(EMD):
        def extract_max_min_spline(self, *arguments: Any) -> Any:
            job.check()
            return super().extract_max_min_spline(*arguments)

    sifter = Stoppable(MAX_ITERATION=100)
    if ensemble:
        sifter = EEMD(25, 0.1 / np.ptp(values), sifter, parallel=False, separate_trends=True)
        sifter.noise_seed(seed)
    with np.errstate(all="ignore"):
        modes = sifter(values)[::-1]
    # An ensemble's slowest modes are averages over different trials and no longer sum to the series.
    modes[0] += values - modes.sum(0)
    return _signal_modes(values, modes)


def _wavelet(values: np.ndarray, seed: int, job: Job) -> np.ndarray:
    """Donoho's universal soft threshold on a symlet decomposition."""
    import pywt

    smooth, *details = pywt.wavedec(values, "sym6")
    limit = robust.robust_sd(details[-1]) * np.sqrt(2 * np.log(len(values)))
    shrunk = [np.sign(detail) * np.maximum(np.abs(detail) - limit, 0) for detail in details]
    return pywt.waverec([smooth, *shrunk], "sym6")[: len(values)]


def _detect(
    denoiser: Callable[[np.ndarray, int, Job], np.ndarray], series: Series, settings: ThresholdSettings, job: Job
) -> Detection:
    even = evenly_spaced(series, settings.seed)
    denoised = denoiser(even.values, settings.seed, job)[even.slots] * even.scale + even.datum
    return Threshold.fit(series.values - denoised, series.resolution, settings).detection(series.values, settings.mu)


VMD = Detector("Plain VMD", ThresholdSettings, partial(_detect, _plain_vmd))
EMD = Detector("EMD", ThresholdSettings, partial(_detect, _emd))
EEMD = Detector("EEMD", ThresholdSettings, partial(_detect, partial(_emd, ensemble=True)))
WAVELET = Detector("Wavelet", ThresholdSettings, partial(_detect, _wavelet))
