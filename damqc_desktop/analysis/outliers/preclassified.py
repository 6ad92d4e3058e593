"""Pre-classification: a random forest names the pattern, and the pattern picks the detector."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.isolation_forest import ISOLATION_FOREST, ForestSettings
from damqc_desktop.analysis.outliers.k_medoids import K_MEDOIDS, MedoidSettings
from damqc_desktop.analysis.outliers.patterns import PATTERNS, forest
from damqc_desktop.analysis.outliers.three_sigma import THREE_SIGMA, TREND_CYCLE, SigmaSettings
from damqc_desktop.analysis.series import Series
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import show_duration

ROUTES = dict(zip(PATTERNS, (K_MEDOIDS, THREE_SIGMA, ISOLATION_FOREST, TREND_CYCLE), strict=True))


@dataclass(frozen=True)
class PreclassifiedSettings(SigmaSettings, MedoidSettings, ForestSettings):
    pattern: str = setting("classify", "Pattern", "Overrules the forest's class.", choices=("classify", *PATTERNS))


def detect(series: Series, settings: PreclassifiedSettings, job: Job) -> Detection:
    from damqc_desktop.analysis.outliers.patterns.features import LABELS, extract

    features = extract(series.days, series.values)
    shares = forest.probabilities(features.values, forest.shipped())
    named = PATTERNS[int(shares.argmax())]
    pattern = named if settings.pattern == "classify" else settings.pattern
    # The paper found nothing that works on growth; K-medoids scored best there.
    route = ROUTES[pattern] if ROUTES[pattern].from_paper or not settings.published else K_MEDOIDS
    detection = route.detect(series, settings, job)

    caption = f"The forest names this series {named}, with probability {shares.max():.0%}. "
    caption += f"You chose {pattern}. " if pattern != named else ""
    caption += f"It goes to {route.label}. The main cycle lasts {show_duration(features.period_days)}."
    table = [["Evidence", "Value"]]
    table += [[f"Probability: {name}", f"{share:.0%}"] for name, share in zip(PATTERNS, shares, strict=True)]
    table += [[label, words.amount(value)] for label, value in zip(LABELS, features.values, strict=True)]
    phase = (series.days - series.days[0]) % features.period_days
    order = np.argsort(phase)[:: len(phase) // 3000 | 1]
    fitted = [
        series.trace("Readings", series.values, "raw"),
        series.trace("Trend and main cycle", features.trend + features.cycle, "denoised"),
    ]
    folded = [
        Trace("Readings less the trend", phase[order], (series.values - features.trend)[order], "noise", "points"),
        Trace("Main cycle", phase[order], features.cycle[order], "denoised"),
    ]
    label = axis_label("Value", series.unit)
    panels = [Panel(label, fitted), Panel(label, folded, "All cycles laid over each other", "Days into the cycle")]
    detection.pattern, detection.evidence = pattern, Figure(panels, caption, table)
    return detection


PRECLASSIFIED = Detector("Pre-classified", PreclassifiedSettings, detect)
