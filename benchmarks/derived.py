"""What 100 derived sensors of ten hourly years add to a run, beyond their own analysis."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from damqc_desktop import engine
from damqc_desktop.model.job import Job, on_all_cores
from damqc_desktop.project.history import read_history
from damqc_desktop.project.registering import enter_register
from damqc_desktop.project.snapshot import Project


def main(scratch: Path) -> None:
    random, times = np.random.default_rng(1), pd.date_range("2015-01-01", periods=87_660, freq="h")
    columns = {f"VW{at} (digits)": random.normal(8000, 1, len(times)).round(1) for at in range(100)}
    pd.DataFrame({"time": times, "Temperature (°C)": random.normal(10, 0.1, len(times)).round(2), **columns}).to_csv(
        scratch / "wires.csv", index=False
    )
    air = pd.DataFrame(
        {"time": times + pd.Timedelta(minutes=20), "Barometer (hPa)": random.normal(1013, 1, len(times)).round(1)}
    )
    air.to_csv(scratch / "air.csv", index=False)
    project = Project.open(scratch / "wires.damqc", create=True)
    engine.commit_import(
        project,
        engine.plan_import(project, engine.read_files(sorted(scratch.glob("*.csv")), {}, None, Job()), Job()),
        Job(),
    )
    constants = {
        "type": "VW piezometer", "tip": 80.0, "gauge_factor": -0.11, "zero_reading": 9000.0, "thermal_factor": -0.05,
        "zero_temperature": 10.0, "thermometer": "Temperature", "zero_pressure": 101.3,
    }  # fmt: skip
    start = time.perf_counter()
    enter_register(project.reloaded(), [{"sensor": f"VW{at}", **constants} for at in range(100)])
    print(f"Entering the register: {time.perf_counter() - start:.2f} s")
    project = project.reloaded()
    engine.run(project, Job(), [key for key in project.sensors if not project.inputs(key)])
    project = project.reloaded()
    derived = [key for key in project.sensors if project.inputs(key)]
    start = time.perf_counter()
    count = sum(on_all_cores(lambda key: len(read_history(project, key, with_result=False).sensor), derived))
    print(f"Working out {len(derived)} derived sensors, {count:,} values: {time.perf_counter() - start:.2f} s")
