"""The default detector and pre-classification: accuracy, and speed beside SaQC."""

from functools import partial

import numpy as np
import pandas as pd
import saqc
from sklearn.ensemble import IsolationForest

import damqc_desktop as damqc
from benchmarks.timing import REAL_DATA, best, race, show
from damqc_desktop.numerics.isolation import distinct_rows, isolation_scores
from tests.simulated import dam_table, flagged, noise, sensor


def against_labels(name, record, labelled):
    result = damqc.analyse(record)
    found = np.isin(result.flags, (3, 4)) | (np.isnan(record.values) & ~np.isnan(record.raw))
    hits = (found & labelled).sum()
    told = found.copy()
    for event in (event for event in result.events if event.kind != "gap" and event.rule != "trend"):
        told |= (record.times >= event.start) & (record.times <= event.end)
    show(
        f"{name}: precision and recall of {labelled.sum():,} labelled readings",
        f"{hits / found.sum():.2f}, {hits / labelled.sum():.2f}; {told[labelled].mean():.2f} lie in an event",
    )


def main(scratch):
    table = dam_table(1, 3650, seed=5)
    values = table.P0.to_numpy() + (np.arange(len(table)) % 250 == 99)
    peer = best(lambda: saqc.SaQC(pd.DataFrame({"x": values}, table.time)).flagUniLOF("x"))
    race(
        "auto on 87,600 readings, with denoising",
        best(partial(damqc.analyse, damqc.Sensor("x", table.time, values)), 5),
        peer,
        "flagUniLOF",
        "3x",
    )
    million = sensor(np.resize(np.append(values, values[::-1]), 10**6), "h", "1900-01-01")
    show("auto on a million", f"{best(partial(damqc.analyse, million)):.2f} s", "linear")
    show(
        "Flags on a million clean Gaussian readings",
        f"{sum(len(flagged(damqc.analyse(sensor(noise(5000, seed), 'h')))) for seed in range(200))}",
        "100",
    )
    rows = np.round(noise(87_600), 2)[:, None]
    theirs = best(lambda: IsolationForest().fit(rows).score_samples(rows))
    ours = best(lambda: isolation_scores(*distinct_rows(rows)[::2], 100, 0))
    race("Isolation Forest on 87,600 residuals", ours, theirs, "scikit-learn")
    if REAL_DATA.is_dir():
        raw, validated = (
            damqc.read_sensors(REAL_DATA / f"labelled/traval_DEUR033_{name}.csv")[0] for name in ("raw", "validated")
        )
        against_labels("traval", raw, np.isnan(validated.values))
        river = REAL_DATA / "labelled/logan_MainStreet2019.csv"
        for name in ("temp", "stage"):
            against_labels(
                f"Logan River {name}",
                damqc.read_sensors(river, columns=name)[0],
                pd.read_csv(river)[f"{name}_qual"].notna().to_numpy(),
            )
