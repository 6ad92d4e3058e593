"""A whole dam: 300 hourly sensors with loads, for one year and for ten, and the month that follows."""

import shutil

from benchmarks.timing import best, command, show
from damqc_desktop import engine
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from tests.helpers import add, rerun
from tests.simulated import dam_table

LOADS = ("--level", "Reservoir level", "--temperature", "Air temperature")
TEN_YEARS, MONTH = 87_600, 720


def through_the_command(project, file):
    (imported, first_peak), (ran, second_peak) = command("import", project, file, *LOADS), command("run", project)
    return imported + ran, f"{imported:.1f} + {ran:.1f} s, {max(first_peak, second_peak):.0f} MB"


def through_the_engine(path, file):
    """As the window does it: with the libraries loaded."""

    def work():
        project, _ = add(path, file)
        edits.set_loads(project, edits.suggested_loads(project, ""))
        rerun(project)

    seconds = best(work, 1)
    return seconds, f"{seconds:.1f} s"


def main(scratch):
    table, files = dam_table(298, 3700), {}
    parts = {
        "year": table[:8760],
        "ten": table[:TEN_YEARS],
        "month": table[TEN_YEARS : TEN_YEARS + MONTH],
    }
    for name, rows in parts.items():
        rows.to_csv(files.setdefault(name, scratch / f"{name}.csv"), index=False)
    engine.warm_up(Job())
    for way in (through_the_command, through_the_engine):
        print(way.__name__.replace("_", " ").capitalize())
        folder = scratch / way.__name__
        project = folder / "ten.damqc"
        year, text = way(folder / "year.damqc", files["year"])
        show("  import and analysis of 2.6 million readings", text)
        first, text = way(project, files["ten"])
        show("  26 million", f"{text}; {first / year:.1f} times", "45 s, 1500 MB; 12 times")
        size, office = project.stat().st_size, shutil.copy(project, folder / "office.damqc")
        seconds, text = way(project, files["month"])
        show("  one more month", f"{text}; {seconds / first:.2f} of the first", "1")
        show("  the project file, before and after", f"{size / 1e6:.0f} MB, {project.stat().st_size / 1e6:.0f} MB")
        if way is through_the_command:
            exported = command("export", project, "--out", folder / "out", "--start", "2024-12-29")
            signed = command("sign", project, "--start", "2024-12-29", "--end", "2025-01-27", "--reviewer", "A")
            show("  signing off that month", "{:.1f} s, {:.0f} MB".format(*signed))
            show("  exporting that month, with the PDF", "{:.1f} s, {:.0f} MB".format(*exported))
            command("assess", office, "--action", "Read the weirs", "--reviewer", "B")
            merged = command("merge", office, project)
            show("  merging that month into another copy", "{:.1f} s, {:.0f} MB".format(*merged), "5 s")
        shutil.rmtree(folder)
