"""Import and export beside pandas and matplotlib."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from benchmarks.timing import best, command, race, show
from damqc_desktop import read_sensors
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.project.history import read_history
from damqc_desktop.report.export import export
from damqc_desktop.report.options import ExportOptions
from tests import loggers
from tests.helpers import add, rerun, table
from tests.simulated import dam_table, noise


def with_matplotlib(project, path):
    loads = [read_history(project, key).sensor for key in list(project.sensors)[:2]]
    with PdfPages(path) as pages:
        for key in project.sensors:
            history, figure = read_history(project, key), Figure((8.3, 5))
            sensor, result = history.sensor, history.result
            axes = figure.subplots(3, sharex=True, height_ratios=[5, 2, 2])
            axes[0].fill_between(sensor.times, result.expected - result.band, result.expected + result.band)
            axes[0].plot(sensor.times, sensor.values, sensor.times, result.denoised)
            for each, load in zip(axes[1:], loads, strict=True):
                each.plot(load.times, load.values)
            pages.savefig(figure)


def main(scratch):
    count, numbers = 10**6, itertools.count()
    rows = table(count, step="min", A=noise(count).round(3))
    for name, options, spelling in (
        ("ISO", {}, "%Y-%m-%d %H:%M:%S"),
        ("day-first, decimal comma", {"sep": ";", "decimal": ","}, "%d.%m.%Y %H:%M"),
    ):
        rows.to_csv(file := scratch / "million.csv", index=False, date_format=spelling, **options)
        peer = best(
            lambda file=file, options=options, spelling=spelling: pd.read_csv(
                file, parse_dates=["time"], date_format=spelling, **options
            )
        )
        race(f"Reading a million rows, {name}", best(lambda file=file: read_sensors(file)), peer, "read_csv", "0.5x")
        race(
            "  and saving them in a new project",
            best(lambda file=file: add(scratch / f"{next(numbers)}.damqc", file)),
            peer,
            "read_csv",
            "0.5x",
        )
    times, values = loggers.readings(count // 2, step="min")
    for writer in loggers.FORMATS:
        (own := scratch / "logger.dat").write_bytes(writer(times, values))
        show(f"A million readings of {writer.__name__}", f"{best(lambda own=own: read_sensors(own), 2):.2f} s", "2 s")
    project, _ = add(scratch / "million.damqc", file, run=True)
    ours = best(lambda: export(project, scratch / "out", ExportOptions(pdf=False), Job()))
    frame = pd.read_csv(scratch / "out/readings.csv", parse_dates=["time"])
    race(
        "Exporting a million readings to CSV",
        ours,
        best(lambda: frame.to_csv(scratch / "peer.csv", index=False), 2),
        "to_csv",
        "2x",
    )

    dam_table(300, 30).to_csv(file, index=False)
    project, _ = add(scratch / "month.damqc", file)
    edits.set_loads(project, edits.suggested_loads(project, ""))
    project = rerun(project)
    assert np.isfinite(read_history(project, list(project.sensors)[2]).result.band)
    ours = best(lambda: export(project, scratch / "out", ExportOptions(all_sensors=True), Job()), 2)
    race(
        "A month's report with 300 sensors plotted, and the CSV files",
        ours,
        best(lambda: with_matplotlib(project, scratch / "peer.pdf"), 1),
        "matplotlib",
        "2x",
    )
    show("  its size", f"{(scratch / 'out/report.pdf').stat().st_size / 1e6:.1f} MB", "20 MB")
    rows[:2000].to_csv(file, index=False)
    show(
        "`damqc check` on 2,000 readings, with the PDF",
        "{:.1f} s, {:.0f} MB".format(*command("check", file, "--out", scratch / "out")),
    )
