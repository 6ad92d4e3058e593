"""Isolation Forest: a reading that few random cuts set apart is an outlier."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector, grade
from damqc_desktop.analysis.outliers.residuals import residuals
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import CommonSettings, setting
from damqc_desktop.numerics.isolation import distinct_rows, isolation_scores, library_outliers


@dataclass(frozen=True)
class ForestSettings(CommonSettings):
    trees: int = setting(100, "Trees", "The size of the forest.", bounds=(10, 2000))
    contamination: float = setting(
        0.1,
        "Contamination",
        "The share of the readings that are looked at as possible outliers.",
        bounds=(1e-5, 0.5),
        published=0.01,
    )
    least_size: float = setting(
        4.5,
        "Least size",
        "A possible outlier is flagged only if it is this far off. At 0, something is always flagged.",
        unit="σ",
        bounds=(0, 50),
        published=0.0,
    )


def detect(series: Series, settings: ForestSettings, job: Job) -> Detection:
    found = residuals(series, settings.published)
    if settings.published:
        _, isolated = library_outliers(found.z[:, None], settings.trees, settings.contamination, settings.seed)
    else:
        rows, place, counts = distinct_rows(np.round(found.z, 2)[:, None])
        scores = isolation_scores(rows, counts, settings.trees, settings.seed)[place]
        isolated = scores >= np.quantile(scores, 1 - settings.contamination)
    size, limit = np.abs(found.z), settings.least_size / settings.sensitivity
    depth = isolated * (size / limit if limit else 1.001)
    return Detection(grade(depth, settings.published), found.baseline, size, flags_from=limit * found.scale)


ISOLATION_FOREST = Detector("Isolation Forest", ForestSettings, detect)
