"""The default: the spikes that the search for steps finds, and the smoothest curve that the readings support."""

from dataclasses import replace

from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.series import Series
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import CommonSettings
from damqc_desktop.numerics.smoothing import denoise


def detect(series: Series, settings: CommonSettings, job: Job) -> Detection:
    smooth = denoise(series.days, series.values, series.spike_flags == Flag.GOOD, series.resolution)
    return Detection(series.spike_flags, smooth, series.spike_scores)


AUTO = Detector("Automatic", CommonSettings, detect, least_readings=12, from_paper=False)
SPIKES_ALONE = replace(
    AUTO, detect=lambda series, settings, job: Detection(series.spike_flags, series.values.copy(), series.spike_scores)
)
