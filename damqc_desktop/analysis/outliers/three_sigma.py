"""The 3σ rule, and its form for weakly cyclical growth."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector, grade
from damqc_desktop.analysis.outliers.residuals import residuals
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import CommonSettings, setting


@dataclass(frozen=True)
class SigmaSettings(CommonSettings):
    sigmas: float = setting(
        4.5, "Threshold", "At 3, one clean reading in 370 is flagged.", unit="σ", bounds=(1, 50), published=3.0
    )


def detect(series: Series, settings: SigmaSettings, job: Job, local: bool = False) -> Detection:
    found = residuals(series, settings.published and not local, local)
    size, limit = np.abs(found.z), settings.sigmas / settings.sensitivity
    return Detection(
        grade(size / limit, settings.published and not local), found.baseline, size, flags_from=limit * found.scale
    )


THREE_SIGMA = Detector("3σ", SigmaSettings, detect)
# Growth changes its rate and its scatter, so the scale is local as well as the baseline.
TREND_CYCLE = Detector("Trend and cycle", SigmaSettings, partial(detect, local=True), from_paper=False)
