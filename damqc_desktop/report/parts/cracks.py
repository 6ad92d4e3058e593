"""The report's tables on crack sites."""

import numpy as np

from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.crack_answer import CHANGE_DAYS
from damqc_desktop.model.crack_trends import STATUS_COLOURS, STATUSES
from damqc_desktop.model.cracks import ABOUT_ANOMALIES, anomaly_rows, shared_columns
from damqc_desktop.report.document import Blocks, Grid, Heading, Text
from damqc_desktop.report.parts.subject import Subject
from damqc_desktop.review.cracks import CrackSite

_CYCLES_SHOWN = 6
_ANOMALIES_SHOWN = 4  # of each crack
_FILLS = {each.label: STATUS_COLOURS[code][0] for code, each in STATUSES.items() if STATUS_COLOURS[code][0][0]} | {
    Urgency.THIS_WEEK.label.capitalize(): STATUS_COLOURS["Ao"][0],
    Urgency.THIS_MONTH.label.capitalize(): STATUS_COLOURS["Ac"][0],
}


def _site(site: CrackSite, told: set[str]) -> Blocks:
    """`told` are the answers that the summary has."""
    heading = (
        "Crack",
        "Answer",
        "Width / allowable",
        *(f"{days} days" for days in CHANGE_DAYS),
        "Rate a year",
        "Limit date",
        "Last reading",
    )
    rows = [
        (
            each.crack,
            each.state.capitalize(),
            each.width_text,
            *each.change_texts,
            each.rate_text,
            each.limit_text,
            each.last_reading,
        )
        for each in site.ratings
    ]
    yield Grid("Each crack's width and changes, in mm", heading, rows, (15, 14, 12, 7.5, 7.5, 7.5, 13, 12, 11.5))
    for each in site.ratings:
        # Of a crack that is still, the table has said all.
        is_said = each.reason in told or (each.growing is False and each.state == "still")
        said = " ".join(filter(None, (each.reason * (not is_said), each.note, each.advice * (not is_said))))
        yield Text(said and f"{each.crack}: {said}", "bullet")
    labels, edges = shared_columns(site.ratings)
    shown = range(max(len(labels) - _CYCLES_SHOWN, 0), len(labels))
    statuses = [
        (
            each.crack,
            *(STATUSES[own].label if (own := each.status_in(*edges[at : at + 2])) else "" for at in shown),
            each.trend,
        )
        for each in site.ratings
    ]
    shares = (15, *[11.5] * len(shown), 85 - 11.5 * len(shown))
    yield Grid("Status and risk trend", ("Crack", *(labels[at] for at in shown), "Trend"), statuses, shares, _FILLS)
    anomalies = [(rating.crack, *row) for rating in site.ratings for row in anomaly_rows(rating, _ANOMALIES_SHOWN)[1:]]
    count = sum(len(rating.detections) for rating in site.ratings)
    caption = "Anomalies" + f": each crack's newest {_ANOMALIES_SHOWN}, of the {count:,} in crack_anomalies.csv" * (
        count > len(anomalies)
    )
    heading = ("Crack", *anomaly_rows(site.ratings[0], 1)[0])
    yield Grid(caption, heading, anomalies, (13, 15, 8, 13, 17, 12, 12, 10)).without_empty_columns()


def cracks(subject: Subject) -> Blocks:
    if not (sites := subject.contents.crack_sites):
        return
    today, has_summary = np.datetime64("today", "us"), "findings" in subject.template.sections
    rows = [
        (
            subject.site_name(each.site) or "The site",
            each.urgency.label.capitalize(),
            f"{len(each.ratings):,}",
            each.last_reading,
            each.due(today),
        )
        for each in sites
    ]
    yield Grid(
        "When to visit", ("Site", "Visit", "Cracks", "Last reading", "Next visit"), rows, (34, 16, 12, 18, 20), _FILLS
    )
    for site in sites:
        if len(sites) > 1:
            yield Heading(subject.site_name(site.site) or "The site", 2)
        yield from _site(site, {line for each in subject.findings for line in each.lines if has_summary})
    yield Text(
        "Each answer is as of the crack's last reading. Changes are net of temperature where there is a "
        "thermometer, and a rate has its 95% margin. "
        + " ".join(f"{each.label}: {each.meaning.lower()}." for each in STATUSES.values())
        + f" {ABOUT_ANOMALIES}" * any(rating.detections for site in sites for rating in site.ratings),
        "note",
    )
