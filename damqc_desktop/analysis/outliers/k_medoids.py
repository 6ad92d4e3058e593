"""K-medoids: a reading far from every medoid is an outlier."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector, grade
from damqc_desktop.analysis.outliers.residuals import residuals
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import CommonSettings, setting
from damqc_desktop.numerics import kmedoids


@dataclass(frozen=True)
class MedoidSettings(CommonSettings):
    clusters: int = setting(3, "Clusters", "The number of medoids.", bounds=(1, 20))
    distance: float = setting(
        7.0,
        "Distance threshold",
        "From the nearest medoid, in multiples of the distance that four readings in five stay within.",
        bounds=(1, 100),
        published=3.0,
    )


def detect(series: Series, settings: MedoidSettings, job: Job) -> Detection:
    found = residuals(series, settings.published)
    # Clipped, so that a crowd of like outliers cannot win a medoid of its own.
    centres = kmedoids.medoids(found.z if settings.published else np.clip(found.z, -2, 2), settings.clusters)
    distances = np.abs(found.z - kmedoids.nearest(found.z, centres))
    usual = max(float(np.quantile(distances, 0.8)), 1e-9 if settings.published else 0.5)
    limit = settings.distance * usual / settings.sensitivity
    flags_from = (limit + float(np.abs(centres).max())) * found.scale
    return Detection(
        grade(distances / limit, settings.published), found.baseline, np.abs(found.z), flags_from=flags_from
    )


K_MEDOIDS = Detector("K-medoids", MedoidSettings, detect)
