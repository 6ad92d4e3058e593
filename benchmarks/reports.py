"""The report on 300 sensors, as PDF and Word; and the workbook beside pandas."""

import pandas as pd

from benchmarks.timing import best, race, show
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions
from tests.helpers import add, rerun
from tests.simulated import dam_table, plant_faults


def analysed(scratch, name, table):
    table.to_csv(scratch / f"{name}.csv", index=False)
    project, _ = add(scratch / f"{name}.damqc", scratch / f"{name}.csv")
    edits.set_loads(project, edits.suggested_loads(project, ""))
    return rerun(project)


def main(scratch):
    table, out = dam_table(298, 1826, seed=11, step="D"), scratch / "out"
    plant_faults(table, len(table) // 2)
    project = analysed(scratch, "dam", table)
    for name, options in (("report.pdf", {}), ("report.docx", {"pdf": False, "docx": True})):
        annual = ExportOptions("annual", **options)
        seconds = best(lambda annual=annual: export(project, out, annual, Job()), 2)
        size = (out / name).stat().st_size / 1e6
        show(
            f"Annual {name} with 300 sensors plotted, and the CSV files",
            f"{seconds:.1f} s, {size:.1f} MB",
            "5 s, 20 MB",
        )
    for count, days in ((3, 700), (23, 4000)):
        project = analysed(scratch, f"book {count}", dam_table(count, days, seed=12, step="D"))
        ours = best(lambda project=project: export(project, out, ExportOptions(pdf=False, workbook=True), Job()), 2)
        readings = pd.read_csv(out / "readings.csv", parse_dates=["time"], low_memory=False)
        peer = best(lambda rows=readings: rows.to_excel(scratch / "peer.xlsx", index=False, engine="xlsxwriter"), 1)
        race(f"Workbook of {len(readings):,} readings, and the CSV files", ours, peer, "to_excel", "2x")
