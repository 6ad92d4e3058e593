"""Crack rating: false alarms, detection, and speed beside a plain script."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import signal
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import RobustScaler

import damqc_desktop as damqc
from benchmarks.timing import REAL_DATA, best, command, race, show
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


def weathered(seed, rate):
    """Four months from any season, with a lag of up to a month, damp that wanders, and a season of its own."""
    random, day = np.random.default_rng(seed), np.arange(-1600, 976) / 8

    def delayed(values, memory):
        keep = np.exp(-1 / 8 / memory)
        return signal.lfilter([1 - keep], [1, -keep], values - values[0]) + values[0]

    weather = np.interp(
        day, np.arange(-200, 123), signal.lfilter([random.uniform(0.7, 2)], [1, -0.7], random.normal(size=323))
    )
    year = 2 * np.pi * day / 365.25
    air = 12 - 12 * np.cos(year + random.uniform(0, 7)) + random.uniform(1, 5) * np.sin(2 * np.pi * day) + weather
    width = 0.25 - random.uniform(0.001, 0.01) * (air + delayed(air, np.exp(random.uniform(-2, 3.4))) - 24) / 2
    damp = delayed(np.append(0, random.normal(size=len(day) - 1)), random.uniform(3, 20))
    width += random.uniform(0.002, 0.008) * damp / damp.std() + random.uniform(0, 0.015) * np.sin(
        year + random.uniform(0, 7)
    )
    width += random.normal(0, 0.004, len(day)) + rate * day / 365.25
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"crack": f"C{seed}", "time": times, "width": width.round(2), "temperature": air.round(1)})[
        day >= 0
    ]


def four_months(rate):
    for name, make in (
        ("plain", lambda growth: crack_table(400, 122, 21, movement=lambda years, number: growth * years)),
        ("weathered", lambda growth: pd.concat(weathered(1000 + seed, growth) for seed in range(400))),
    ):
        healthy, grown = (rate(make(growth), allowable_width=2) for growth in (0, 0.6))
        show(
            f"Four months, {name}: 0.05 mm a month found",
            f"{np.mean([bool(each.growing) for each in grown]):.1%}",
            "95%",
        )
        worried = np.mean([each.category == "Escalation" or bool(each.growing) for each in healthy])
        still = np.mean([each.growing is False and each.state != "closing" for each in healthy])
        show("  healthy called growing or escalating; called still", f"{worried:.1%}; {still:.1%}", "1%")
        missed = np.mean([each.growing is False for each in grown])
        covered = np.mean([abs(each.growth - 0.6) < each.growth_margin for each in grown])
        show("  growing called not growing; margin covers the rate", f"{missed:.1%}; {covered:.1%}")


def dome():
    sensors = damqc.read_sensors(REAL_DATA / "crack/brunelleschi_dome.csv")
    kinds = {"DF": "crack", "TM": "temperature"}
    sensors = [replace(each, kind=kinds[each.name[:2]]) for each in sensors if each.name[:2] in kinds]
    for name, rows in (("all of 2014", slice(None)), ("its first four months", slice(41))):
        answers = Counter(each.state for each in damqc.rate_cracks([each.only(rows) for each in sensors]))
        show(f"Brunelleschi's dome, {name}", ", ".join(f"{count} {state}" for state, count in answers.most_common()))


def main(scratch):
    file = scratch / "cracks.csv"

    def rate(table, **settings):
        table.to_csv(file, index=False)
        return damqc.rate_cracks(damqc.read_sensors(file), **settings)

    four_months(rate)
    if REAL_DATA.exists():
        dome()
    jumps = {int(np.datetime64(time, "us").astype(int)) for time in PAPER_JUMPS}
    found = sum(
        jumps <= {each[0] for each in rate(paper_crack(seed), seed=seed)[0].detections} for seed in range(100, 120)
    )
    show("The paper's four jumps, all found", f"{found} of 20 seeds", "19")
    worried = [
        each.category == "Escalation" or bool(each.growing)
        for each in rate(crack_table(200, 548, 7), allowable_width=2)
    ]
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
    sensors = damqc.read_sensors(file)
    show("470,000 rows rated, once read", f"{best(lambda: damqc.rate_cracks(sensors)):.2f} s", "1 s")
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
