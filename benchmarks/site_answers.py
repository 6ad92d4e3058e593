"""On two real dams: how often a prediction's range holds a later reading, and changes told on days with no event."""

import numpy as np
import pandas as pd

from benchmarks.timing import REAL_DATA, show
from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.model.site import SiteEvent
from damqc_desktop.project import edits
from damqc_desktop.review.site_readings import SiteReadings
from tests.helpers import add, rerun

DAYS_AHEAD, QUIET_DAYS = 60, 40


def analysed(scratch, rows, loads):
    rows.to_csv(file := scratch / f"{len(rows)}.csv")
    project, _ = add(file.with_suffix(".damqc"), file)
    edits.set_loads(project, {role: project.find(name).id for role, name in loads.items()})
    return rerun(project)


def main(scratch):
    arch = pd.read_excel(REAL_DATA / "dam/icold2022_themeA_arch_dam.xlsx", engine="calamine", index_col="Date")
    clay = pd.read_csv(REAL_DATA / "movement/clay_core_dam.csv", index_col=0, parse_dates=True)
    for name, rows, loads, first, last in (
        ("Arch dam", arch, {"level": "Water_Level", "temperature": "Tb", "rain": "Rainfall"}, "2006-03", "2012-09"),
        ("Clay-core dam", clay, {"level": "Level"}, "2017-09", "2020-06"),
    ):
        held = []
        for cut in pd.date_range(first, last, periods=6):
            project = analysed(scratch, rows[:cut], loads)
            what_if = engine.WhatIf(SiteReadings(project, "", Job()), Job())
            for _, row in rows[cut : cut + pd.Timedelta(days=DAYS_AHEAD)].dropna(subset=loads["level"]).iterrows():
                told = what_if.at(row[loads["level"]]).values()
                held += [abs(row[each.name] - each.expected) / each.band for each in told]
        held = np.array(held)[~np.isnan(held)]
        show(f"{name}: readings of the next two months inside the range", f"{np.mean(held <= 1):.0%} of {len(held):,}")
        changed = [
            each.changed
            for day in pd.date_range(first, last, periods=QUIET_DAYS)
            for each in engine.before_and_after(project, SiteEvent(0, "", "works", str(day.date())), Job()).changes
            if not np.isnan(each.times_usual)
        ]
        show("  sensors told as changed on arbitrary days", f"{np.mean(changed):.1%} of {len(changed):,}")
