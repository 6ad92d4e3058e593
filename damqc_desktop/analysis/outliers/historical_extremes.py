"""For a record with no order in it: a reading beyond all that the sensor has read before is an outlier."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector, grade
from damqc_desktop.analysis.outliers.residuals import residuals
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.flags import Flag, worst
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import CommonSettings, setting


@dataclass(frozen=True)
class ExtremeSettings(CommonSettings):
    history_share: float = setting(
        0.2, "History", "The share of the record that only sets the extremes.", bounds=(0.01, 0.99), published=0.5
    )
    extremes_margin: float = setting(
        0.25, "Margin on the extremes", "As a share of the range between them.", bounds=(0, 100), published=0.0
    )


def _beyond(values: np.ndarray, low: np.ndarray | float, high: np.ndarray | float, margin: float) -> np.ndarray:
    """Above 1 where a value is outside the extremes and their margin."""
    half = np.maximum(np.subtract(high, low) / 2, 1e-300) * (1 + 2 * margin)
    return np.abs(values - np.add(high, low) / 2) / half * (1 - 1e-12)


def detect(series: Series, settings: ExtremeSettings, job: Job) -> Detection:
    found, values = residuals(series, settings.published), series.values
    count, margin = max(int(settings.history_share * len(values)), 2), settings.extremes_margin / settings.sensitivity
    if settings.published:
        return Detection(
            grade(_beyond(values, values[:count].min(), values[:count].max(), margin), True),
            found.baseline,
            np.abs(found.z),
        )
    # A reading that stays out there is movement, and widens the extremes. So does a last digit.
    sound = np.where(series.spike_flags == Flag.GOOD, values, np.median(values[:count]))
    low, high = (
        np.roll(each.accumulate(sound), 1) + side * series.resolution
        for each, side in ((np.minimum, -2), (np.maximum, 2))
    )
    depth, following = (_beyond(each, low, high, margin) for each in (values, np.append(values[1:], np.inf)))
    depth[:count], depth[(following > 1) | (np.abs(found.z) < 3)] = 0, 0
    # The extremes miss every error inside them, so the search for spikes counts too.
    flags = worst(grade(depth, False), series.spike_flags)
    return Detection(flags, found.baseline, np.maximum(np.abs(found.z), series.spike_scores))


HISTORICAL_EXTREMES = Detector("Historical extremes", ExtremeSettings, detect)
