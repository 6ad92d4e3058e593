"""A simulated dam and two crack sites, with at least one event of every kind."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from damqc_desktop.engine.demo_instruments import REGISTER, instrument_files
from damqc_desktop.engine.demo_site import PLACES, furnish
from damqc_desktop.engine.running import run
from damqc_desktop.ingest import folders, importing
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.job import Job
from damqc_desktop.model.records import Limit
from damqc_desktop.numerics.lags import lagged
from damqc_desktop.project import edits
from damqc_desktop.project.registering import enter_register
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.decisions import decide
from damqc_desktop.review.queue import Review

TITLE = "Simulated dam"
_END = "2025-01-01"
_GROUPS = {
    "Reservoir": "Loads",
    "Air": "Loads",
    "Rain": "Loads",
    "Pendulum": "Pendulums",
    "GNSS": "GNSS",
    "Piezometer": "Piezometers",
    "Seepage": "Seepage",
}


def _wander(random: np.random.Generator, days: np.ndarray, memory: float) -> np.ndarray:
    """Smooth weather of unit size. The first half is dropped, as the average has not settled there."""
    twice = np.append(days - days[-1] - days[1], days)
    values = lagged(twice, lagged(twice, random.normal(size=len(twice)), memory), memory / 5)[len(days) :]
    return values / values.std()


def dam_readings(random: np.random.Generator) -> pd.DataFrame:
    times = pd.date_range("2018-01-01", _END, inclusive="left")
    days = np.arange(len(times), dtype=float)
    year = 2 * np.pi * days / 365.25
    rain = np.round(random.gamma(0.6, 9, len(days)) * (random.random(len(days)) < 0.3 + 0.15 * np.cos(year)), 1)
    air = 11 - 10 * np.cos(year - 0.3) + 2.2 * _wander(random, days, 4)
    level = 412 + 7 * np.sin(year - 1.2) + 1.5 * np.sin(2 * year) + 1.2 * _wander(random, days, 60)
    head, concrete = (level - 395) / 30, lagged(days, air, 30.0) - 11

    def noise(size: float) -> np.ndarray:
        return random.normal(0, size, len(days))

    columns = {
        "Reservoir level (m)": level,
        "Air temperature (°C)": air,
        "Rain (mm)": rain,
        "Pendulum P1 (mm)": 24 * head**2 - 0.55 * concrete + noise(0.12),
        "Pendulum P2 (mm)": 19 * head**2 - 0.42 * concrete + noise(0.12),
        "Pendulum P3 (mm)": 9 * head**2 - 0.2 * concrete + noise(0.1),
        "GNSS G1 east (mm)": 14 * head**2 - 0.4 * concrete + noise(0.9),
        "GNSS G1 north (mm)": 4 * head**2 - 0.1 * concrete + noise(0.8),
        "GNSS G1 up (mm)": 0.35 * concrete - days / 2000 + noise(1.6),
        "Piezometer PZ1 (m)": 371 + 14 * lagged(days, head, 6.0) + noise(0.03),
        "Piezometer PZ2 (m)": 366 + 9 * lagged(days, head, 18.0) + noise(0.03),
        "Piezometer PZ3 (m)": 362 + 5 * lagged(days, head, 35.0) + noise(0.02),
        "Seepage weir W1 (l/min)": 6 + 22 * head**3 + 0.25 * lagged(days, rain, 8.0) + noise(0.15),
    }
    table = pd.DataFrame(columns, times.rename("Date"))
    creep = np.maximum(days - times.get_loc("2023-10-01"), 0) / 365.25
    table["Pendulum P2 (mm)"] += 2.2 * creep
    table["Pendulum P3 (mm)"] += 1.1 * creep
    table["GNSS G1 east (mm)"] += 45 * (np.maximum(days - days[-150], 0) / 150) ** 3
    table.loc["2024-06-12":, "Piezometer PZ2 (m)"] += 0.9
    table.loc["2024-09-02":"2024-11-10", "Seepage weir W1 (l/min)"] += 3 * np.hanning(70)
    table.loc["2024-05-06":"2024-05-27", "Piezometer PZ1 (m)"] = table.loc["2024-05-06", "Piezometer PZ1 (m)"]
    table.loc["2024-03-03":"2024-03-24", table.columns.str.startswith("GNSS")] = np.nan
    table.loc["2024-11-20":, "Piezometer PZ3 (m)"] = np.nan
    table.loc["2024-02-11", "Air temperature (°C)"] = -187.3
    for date, column, size in (
        ("2021-06-09", 3, 4),
        ("2024-10-17", 3, -15),
        ("2022-02-21", 6, 14),
        ("2023-07-30", 6, -11),
        ("2024-12-05", 8, 21),
    ):
        table.iloc[times.get_loc(date), column] += size
    return table.round(2)


def _cracks(random: np.random.Generator) -> pd.DataFrame:
    times = pd.date_range("2023-04-01", _END, freq="3h", inclusive="left")
    days = np.arange(len(times)) / 8
    years = days / 365.25
    movements = {
        ("Spillway wall", "S1"): 0 * days,
        ("Spillway wall", "S2"): 0.07 * (times >= "2024-12-12"),
        ("Spillway wall", "S3"): 0.09 * years,
        ("Spillway wall", "S4"): 0.06 * (times >= "2024-10-08"),
        ("Inspection gallery", "G1"): 0 * days,
        ("Inspection gallery", "G2"): 0.16 * (times >= "2024-11-19") + 0.18 * (times >= "2024-12-20"),
        ("Inspection gallery", "G3"): 0 * days,
    }
    weather = (
        11 + 9 * np.sin(2 * np.pi * years - 0.3) + 3 * np.sin(2 * np.pi * days - 2) + 1.5 * _wander(random, days, 3)
    )
    parts = []
    for (site, crack), movement in movements.items():
        warmth = weather * (1 if site == "Spillway wall" else 0.4) + random.normal(0, 0.15, len(days))
        width = 0.2 - 0.003 * (lagged(days, warmth, 0.1) - 11) + movement + random.normal(0, 0.003, len(days))
        parts.append(
            pd.DataFrame(
                {
                    "site": site,
                    "crack": crack,
                    "time": times,
                    "width (mm)": width.round(2),
                    "temperature (°C)": warmth.round(1),
                }
            )
        )
    return pd.concat(parts)


def build_demo(path: Path, job: Job, reviewer: str = "") -> Project:
    """Goes through the same import and run as a user's files."""
    random = np.random.default_rng(7)
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, "simulated_dam.csv"), Path(scratch, "simulated_cracks.csv")]
        (dam := dam_readings(random)).to_csv(files[0])
        _cracks(random).to_csv(files[1], index=False)
        for name, table in instrument_files(random, dam).items():
            files.append(Path(scratch, name))
            table.to_csv(files[-1], index=False)
        sources = folders.read_files(files, {}, None, job)
    project = Project.open(path, reviewer, create=True)
    importing.commit_import(project, importing.plan_import(project, sources, job), job)
    project = project.reloaded()
    records: list[tuple[str, object, object]] = [
        ("title", "project", TITLE),
        ("settings", "project", {"gauge_reads": "width"}),
    ]
    for key, info in project.sensors.items():
        if not info.site and info.identity.origin != files[0].stem:
            records.append(("sensor", key, {"site": TITLE}))
        elif not info.site:
            kind = {"kind": "displacement"} if info.name.startswith("GNSS") else {}
            records.append(
                (
                    "sensor",
                    key,
                    {"site": TITLE, "group": _GROUPS[info.name.split()[0]], "name": info.name.split(" (")[0], **kind},
                )
            )
        elif info.kind == "temperature":
            records.append(("sensor", key, {"name": f"{info.identity.logger} temperature"}))
    project.record(records)
    enter_register(project.reloaded(), [*REGISTER, *PLACES])
    furnish(project := project.reloaded(), TITLE)
    edits.set_loads(project, edits.suggested_loads(project, TITLE))
    edits.set_limits(project, {project.find("Piezometer PZ2").id: [Limit(warning_high=373.8, action_high=375.0)]})
    run(project.reloaded(), job)
    review = Review(project := project.reloaded())
    settling = [
        item for item in review.open if project.sensors[item.sensor].name.startswith("CP") and item.may_be_movement
    ]
    decide(project, settling, Verdict.EXPLAINED, "The fill is settling, and more slowly each year.")
    return project.reloaded()
