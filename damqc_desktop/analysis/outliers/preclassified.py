"""Pre-classification: a random forest names the pattern, and the pattern picks the detector."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, Detector
from damqc_desktop.analysis.outliers.historical_extremes import HISTORICAL_EXTREMES, ExtremeSettings
from damqc_desktop.analysis.outliers.isolation_forest import ISOLATION_FOREST, ForestSettings
from damqc_desktop.analysis.outliers.k_medoids import K_MEDOIDS, MedoidSettings
from damqc_desktop.analysis.outliers.patterns import PATTERNS, forest
from damqc_desktop.analysis.outliers.patterns.features import LABELS, Features, extract
from damqc_desktop.analysis.outliers.three_sigma import THREE_SIGMA, TREND_CYCLE, SigmaSettings
from damqc_desktop.analysis.series import Series
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure, Panel, Trace, axis_label, quantity_label
from damqc_desktop.model.job import Job
from damqc_desktop.model.settings import setting
from damqc_desktop.model.times import show_duration

ROUTES = dict(zip(PATTERNS, (K_MEDOIDS, THREE_SIGMA, ISOLATION_FOREST, TREND_CYCLE, HISTORICAL_EXTREMES), strict=True))
_SHAPES = (
    "a smooth wave", "a wave with straight sides", "a season of highs or lows in each cycle",
    "a trend, with at most a weak cycle", "neither a steady trend nor a cycle that sets its shape",
)  # fmt: skip


@dataclass(frozen=True)
class PreclassifiedSettings(SigmaSettings, MedoidSettings, ForestSettings, ExtremeSettings):
    pattern: str = setting(
        "classify", "Pattern", "Overrules the class that was found.", choices=("classify", *PATTERNS)
    )


def _panels(series: Series, features: Features) -> list[Panel]:
    fitted = features.trend + features.cycle * features.has_a_cycle
    curve = series.trace("Trend and main cycle" if features.has_a_cycle else "Trend", fitted, "denoised")
    record = Panel(quantity_label(series.kind, series.unit), [series.trace("Readings", series.readings, "raw"), curve])
    if not features.has_a_cycle:
        return [record]
    in_hours = features.period_days < 2
    # A day starts at midnight; any other cycle at the first reading.
    start = 0 if abs(features.period_days - 1) < 1e-6 else series.days[0]
    phase = (series.days - start) % features.period_days * (24 if in_hours else 1)
    order = np.argsort(phase)[:: len(phase) // 3000 | 1]
    rest, reach = series.readings - features.trend - features.cycle, features.period_days / 2
    edges, total = series.days.searchsorted([series.days - reach, series.days + reach]), np.append(0, np.cumsum(rest))
    level = (total[edges[1]] - total[edges[0]]) / np.maximum(edges[1] - edges[0], 1)
    folded = [
        Trace(
            "Readings less their running mean", phase[order], (features.cycle + rest - level)[order], "noise", "points"
        ),
        Trace("Main cycle", phase[order], features.cycle[order], "denoised"),
    ]
    label = f"{'Hours' if in_hours else 'Days'} into the cycle"
    return [record, Panel(axis_label("Departure", series.unit), folded, "All cycles laid over each other", label)]


def detect(series: Series, settings: PreclassifiedSettings, job: Job) -> Detection:
    # A step is part of a record's shape.
    features = extract(series.days, series.readings, by_statsmodels=settings.published)
    shares = forest.probabilities(features.values, forest.shipped())
    if not features.has_a_cycle:  # then it is none of the three kinds of cycle
        shares = np.append(np.zeros(3), (shares[3:] + 1e-9) / (shares[3:] + 1e-9).sum())
    named = PATTERNS[int(shares.argmax())]
    pattern = named if settings.pattern == "classify" else settings.pattern
    # The paper found nothing that works on growth; K-medoids scored best there.
    route = ROUTES[pattern] if ROUTES[pattern].from_paper or not settings.published else K_MEDOIDS
    detection = route.detect(series, settings, job)

    sentences = [
        f"This record is classed as {named}: {_SHAPES[PATTERNS.index(named)]} ({shares.max():.0%} of the votes).",
        f"Its main cycle lasts {show_duration(features.period_days)}."
        if features.has_a_cycle
        else "It has no clear cycle.",
        *[f"You chose {pattern} instead."] * (pattern != named),
        f"Bad readings are looked for with the method '{route.label}'.",
    ]
    table = [["Evidence", "Value"]]
    table += [[f"Votes for {name}", f"{share:.0%}"] for name, share in zip(PATTERNS, shares, strict=True)]
    table += [[label, words.amount(value)] for label, value in zip(LABELS, features.values, strict=True)]
    facts = {"period_days": features.period_days if features.has_a_cycle else None}
    detection.pattern, detection.evidence = (
        pattern,
        Figure(_panels(series, features), " ".join(sentences), table, facts),
    )
    return detection


PRECLASSIFIED = Detector("Pre-classified", PreclassifiedSettings, detect)
