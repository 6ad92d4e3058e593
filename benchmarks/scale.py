"""A whole dam through the command: 300 hourly sensors with loads, for one year and for ten."""

from benchmarks.timing import command, show
from tests.simulated import dam_table

LOADS = ("--level", "Reservoir level", "--temperature", "Air temperature")


def main(scratch):
    table, totals = dam_table(298, 3680), []
    for years in (1, 10):
        project, file = scratch / f"{years}.damqc", scratch / "record.csv"
        table[: years * 8760].to_csv(file, index=False)
        (imported, first_peak), (ran, second_peak) = command("import", project, file, *LOADS), command("run", project)
        totals.append(imported + ran)
        measured = f"{imported:.1f} + {ran:.1f} s, {max(first_peak, second_peak):.0f} MB"
        show(f"Import and analysis of {years * 8760 * 300:,} readings", measured, "60 s, 1500 MB" * (years == 10))
    show(
        "  ten years against one; project file",
        f"{totals[1] / totals[0]:.1f} times; {project.stat().st_size / 1e6:.0f} MB",
        "12 times",
    )
    table[87_600:].to_csv(file, index=False)
    imported, ran = command("import", project, file)[0], command("run", project)[0]
    show(
        "Adding a month and running again",
        f"{imported:.1f} + {ran:.1f} s; {(imported + ran) / totals[1]:.2f} of the first",
        "0.1",
    )
    show(
        "Exporting that month, with the PDF",
        "{:.1f} s, {:.0f} MB".format(*command("export", project, "--out", scratch / "out", "--start", "2024-12-29")),
    )
