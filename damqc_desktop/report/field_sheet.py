"""A round as a sheet to carry and write on."""

from pathlib import Path

import numpy as np

from damqc_desktop.model.files import staged
from damqc_desktop.model.job import Job
from damqc_desktop.model.times import show_date
from damqc_desktop.project.snapshot import Project
from damqc_desktop.report.document import Block, Document, Grid, Heading, Text
from damqc_desktop.report.pdf import write_pdf
from damqc_desktop.review.rounds import Stop


def write_field_sheet(project: Project, rounds: dict[str, list[Stop]], path: Path, today: np.datetime64) -> None:
    blocks: list[Block] = []
    for site, stops in rounds.items():
        # The line break leaves room for handwriting.
        rows = [(stop.name, stop.due(today), stop.last_read, stop.last, " \n ", "") for stop in stops]
        heading = "Instrument", "Due", "Last read", "Last reading", "Reading, dry or blocked", "Remarks"
        blocks += [
            Heading(f"Field sheet: {site or project.title}"),
            Text("Date and time: ____________________    Read by: ____________________    Weather: ______________"),
            Grid("", heading, rows, (22, 15, 11, 12, 19, 21)),
        ]
    with staged(path.absolute().parent, [project.path]) as scratch:
        write_pdf(
            Document("Field sheet", f"What is due on {show_date(today)}", "", "A4", blocks), scratch / path.name, Job()
        )
