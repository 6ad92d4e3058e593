"""The report's pages on crack sites and visits."""

import io

import numpy as np
from reportlab.lib.utils import ImageReader

from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.crack_answer import CHANGE_DAYS
from damqc_desktop.model.crack_trends import STATUS_COLOURS, STATUSES
from damqc_desktop.model.cracks import ABOUT_ANOMALIES, anomaly_rows, shared_columns
from damqc_desktop.model.job import Job
from damqc_desktop.project.photos import read_photo
from damqc_desktop.report.contents import Contents
from damqc_desktop.report.cracks import visits_in, work_done
from damqc_desktop.report.pages import FAINT, Pages
from damqc_desktop.review.cracks import CrackSite

_CYCLES_SHOWN = 6
_ANOMALIES_SHOWN = 4  # of each crack
_PHOTOS_ACROSS, _PHOTO_GAP = 3, 6
_FILLS = {each.label: STATUS_COLOURS[code][0] for code, each in STATUSES.items()} | {
    Urgency.THIS_WEEK.label.capitalize(): STATUS_COLOURS["Ao"][0],
    Urgency.THIS_MONTH.label.capitalize(): STATUS_COLOURS["Ac"][0],
}


def _anomalies(pages: Pages, site: CrackSite, job: Job) -> None:
    rows = [(rating.crack, *row) for rating in site.ratings for row in anomaly_rows(rating, _ANOMALIES_SHOWN)[1:]]
    if rows:
        count = sum(len(rating.detections) for rating in site.ratings)
        more = f" These are each crack's newest {_ANOMALIES_SHOWN}; crack_anomalies.csv has all {count:,}."
        pages.need(70)
        pages.paragraph(
            ABOUT_ANOMALIES + more * (count > len(rows)),
            8,
            FAINT,
            2,
        )
        pages.table(
            ("Crack", *anomaly_rows(site.ratings[0], 1)[0]), rows, (13, 15, 8, 13, 17, 12, 12, 10), each_row=job.check
        )


def _site(pages: Pages, site: CrackSite, name: str, job: Job) -> None:
    pages.heading(name, level=1, room=min(110 + 45 * len(site.ratings), 320))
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
    pages.table(heading, rows, (15, 14, 12, 7.5, 7.5, 7.5, 13, 12, 11.5), each_row=job.check)
    # Cracks of which there is nothing to say but that they are still have said it in the table.
    for each in (each for each in site.ratings if each.growing is not False or each.state != "still" or each.note):
        pages.paragraph(
            f"{each.crack}: {each.reason} {each.note} {each.advice}".replace("  ", " "), 8, after=1.5, bullet=True
        )
    pages.y -= 6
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
    pages.table(("Crack", *(labels[at] for at in shown), "Trend"), statuses, shares, _FILLS, job.check)
    _anomalies(pages, site, job)


def write_cracks(pages: Pages, contents: Contents, job: Job) -> None:
    sites, today = contents.crack_sites, np.datetime64("today", "us")
    rows = [
        (each.site or contents.selection.title, each.urgency.label.capitalize(), each.reason, each.due(today))
        for each in sites
    ]
    pages.paragraph(" ".join(contents.later_than_the_period))
    pages.table(("Site", "Visit", "Why", "Next visit"), rows, (16, 11, 61, 12), _FILLS, job.check)
    pages.paragraph(
        "Lengths are in mm, and each answer is as of the crack's last reading. Changes are net of temperature where "
        "there is a thermometer, and a rate has its 95% margin. "
        + " ".join(f"{each.label}: {each.meaning.lower()}." for each in STATUSES.values()),
        8,
        FAINT,
    )
    for site in sites:
        _site(pages, site, site.site or contents.selection.title, job)


def write_visits(pages: Pages, contents: Contents, job: Job) -> None:
    width = (pages.width - _PHOTO_GAP * (_PHOTOS_ACROSS - 1)) / _PHOTOS_ACROSS
    height = 0.75 * width
    for visit in visits_in(contents.selection, contents.period):
        job.check()
        title = ", ".join(filter(None, (visit.date, visit.site, visit.inspector)))
        pages.heading(title, level=2, room=50 + height * bool(visit.photos))
        for text in (visit.notes, work_done(contents.selection, visit)):
            pages.paragraph(text, 8.5, after=3)
        for at, key in enumerate(visit.photos):
            if not at % _PHOTOS_ACROSS:
                pages.need(height + _PHOTO_GAP)
                pages.y -= height + _PHOTO_GAP
            picture = ImageReader(io.BytesIO(read_photo(contents.project, key)))
            left = pages.left + at % _PHOTOS_ACROSS * (width + _PHOTO_GAP)
            pages.canvas.drawImage(
                picture, left, pages.y + _PHOTO_GAP, width, height, preserveAspectRatio=True, anchor="nw"
            )
