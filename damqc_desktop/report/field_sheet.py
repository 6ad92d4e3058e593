"""A round as a sheet to carry and write on."""

from pathlib import Path

import numpy as np

from damqc_desktop.model.files import staged
from damqc_desktop.model.times import show_date
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.pages import Pages
from damqc_desktop.review.rounds import Stop


def write_field_sheet(project: Project, rounds: dict[str, list[Stop]], path: Path, today: np.datetime64) -> None:
    with staged(path.absolute().parent, [project.path]) as scratch:
        pages = Pages(scratch / path.name, "A4", "Field sheet", f"What is due on {show_date(today)}", "")
        for site, stops in rounds.items():
            pages.heading(f"Field sheet: {site or project.title}", room=200)
            pages.paragraph(
                "Date and time: ____________________    Read by: ____________________    Weather: ______________",
                after=10,
            )
            # The line break leaves room for handwriting.
            rows = [(stop.name, stop.due(today), stop.last_read, stop.last, " \n ", "") for stop in stops]
            pages.table(
                ("Instrument", "Due", "Last read", "Last reading", "Reading, dry or blocked", "Remarks"),
                rows,
                (22, 15, 11, 12, 19, 21),
            )
        pages.save()
