"""Crack rating: false alarms, detection, and speed beside a plain script."""

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import RobustScaler

import damqc_desktop as damqc
from benchmarks.timing import best, command, race, show
from tests.simulated import PAPER_JUMPS, crack_table, paper_crack


def plain_script(file):
    """The paper's steps as one would first write them: measures, scaling, two forests, three cycles."""
    table = pd.read_csv(file, parse_dates=["time"]).drop_duplicates().sort_values(["site", "crack", "time"])
    widths = table.groupby(["site", "crack"]).width
    table["long"], table["step"] = table.width - widths.transform("first"), widths.diff().fillna(0)
    table["short"] = table.groupby(["site", "crack", table.time.dt.floor("D")]).step.cumsum()
    features = ["long", "step", "short"]
    for rows in widths.groups.values():
        table.loc[rows, features] = RobustScaler().fit_transform(table.loc[rows, features])
    months, statuses = table.time.dt.to_period("M"), {}
    for month in sorted(months.unique())[-3:]:
        seen = table[months <= month]
        seen = seen.assign(overall=IsolationForest(contamination=0.001, random_state=0).fit_predict(seen[features]) < 0)
        for key, new in seen[months[seen.index] == month].groupby(["site", "crack"]):
            alone = IsolationForest(contamination=0.001, random_state=0).fit_predict(new[features]) < 0
            statuses.setdefault(key, []).append(("X", "Ac", "Ap")[(alone.astype(int) + new.overall).max()])
    return statuses


def main(scratch):
    file = scratch / "cracks.csv"

    def rate(table, **settings):
        table.to_csv(file, index=False)
        return damqc.rate_cracks(damqc.read_sensors(file), **settings)

    jumps = {int(np.datetime64(time, "us").astype(int)) for time in PAPER_JUMPS}
    found = sum(
        jumps <= {each[0] for each in rate(paper_crack(seed), seed=seed)[0].detections} for seed in range(100, 120)
    )
    show("The paper's four jumps, all found", f"{found} of 20 seeds", "19")
    worried = [each.category == "Escalation" or bool(each.growing) for each in rate(crack_table(200, 548, 7))]
    show("200 healthy cracks rated escalating or growing", f"{np.mean(worried):.1%}", "2%")
    grown = rate(crack_table(200, 548, 8, movement=lambda years, number: 0.08 * years))
    covered = np.mean([abs(each.growth - 0.08) < each.growth_margin for each in grown])
    show(
        "0.08 mm a year found at 18 months; interval covers it",
        f"{np.mean([each.growing for each in grown]):.1%}; {covered:.1%}",
        "95%",
    )
    jumped = rate(crack_table(200, 548, 9, movement=lambda years, number: 0.07 * (years > 1.47)))
    show(
        "A lasting 0.07 mm jump in the last cycle escalates",
        f"{np.mean([each.category == 'Escalation' for each in jumped]):.1%}",
    )
    rate(crack_table(64, 306, step="h", movement=lambda years, number: 0.07 * (years > 0.8) * (number % 4 == 0)))
    race(
        "470,000 rows from file to grid",
        best(lambda: damqc.rate_cracks(damqc.read_sensors(file))),
        best(lambda: plain_script(file), 1),
        "script",
        "5x",
    )
    show(
        "  by `damqc cracks`, with readings flagged and CSV written",
        "{:.1f} s, {:.0f} MB".format(*command("cracks", file, "--out", scratch / "out", "--no-pdf")),
        "1 GB",
    )
