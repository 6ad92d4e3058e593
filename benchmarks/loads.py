"""The load model on the ICOLD arch dam, fitted to the end of 2009."""

from functools import partial

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

import damqc_desktop as damqc
from benchmarks.timing import REAL_DATA, best, race, show
from damqc_desktop.analysis.baseline.loads import Loads
from damqc_desktop.model.events import MOVEMENT_KINDS
from damqc_desktop.model.times import to_days
from tests.simulated import dam_table

# RMSE of plain HST on 2010 to 2012, from a separate implementation.
HST = {"CB2_236_196": 2.930, "CB3_195_161": 0.604, "C4_C5": 0.378, "PZCB2": 2.506, "PZCB3": 0.807, "Seepage": 4.226}
SPLIT = np.datetime64("2010-01-01", "us")


def icold():
    sensors = {each.name: each for each in damqc.read_sensors(REAL_DATA / "dam/icold2022_themeA_arch_dam.xlsx")}
    loads = {"level": sensors["Water_Level"], "temperature": sensors["Tb"], "rain": sensors["Rainfall"]}
    analyse = partial(damqc.analyse, loads=loads, fit_until="2009-12-31")
    ratios, inside, failed, false = [], [], 0, 0
    for name, hst in HST.items():
        result = analyse(sensors[name])
        errors = (sensors[name].values - result.expected)[sensors[name].times >= SPLIT]
        ratios.append(np.sqrt(np.mean(errors**2)) / hst)
        inside.append(np.mean(np.abs(errors) <= result.band))
        failed += (result.flags == 4).sum()
        false += sum(event.kind in MOVEMENT_KINDS and event.end >= SPLIT for event in result.events)
        show(f"  {name}: RMSE over HST's, and share inside the 99% band", f"{ratios[-1]:.2f}, {inside[-1]:.3f}")
    show(
        "Geometric mean of RMSE over HST's; mean coverage",
        f"{np.exp(np.mean(np.log(ratios))):.3f}; {np.mean(inside):.3f}",
        "0.65",
    )
    show("Validated readings failed", f"{failed}", "4")
    show("Movement events a sensor-year on the unchanged series, 2010 to 2012", f"{false / 18:.2f}")
    for name in ("CB2_236_196", "CB3_195_161"):
        own, delays = sensors[name], []
        for onset in np.array(["2010-01-01", "2010-07-01", "2011-01-01", "2011-07-01"], "M8[us]"):
            years = (own.times - onset) / np.timedelta64(1, "D") / 365.25
            for sign in (1, -1):
                values = own.values + sign * 0.75 * own.values.std() * years.clip(0)
                seen = (
                    years[row]
                    for row in np.flatnonzero(years > 0)
                    if any(
                        event.kind in MOVEMENT_KINDS and event.end > onset
                        for event in analyse(damqc.Sensor(name, own.times[: row + 1], values[: row + 1])).events
                    )
                )
                delays.append(365.25 * next(seen, np.inf))
        show(
            f"Days to report a drift on {name}: median and worst of 8",
            f"{np.median(delays):.0f}, {max(delays):.0f}",
            "365",
        )
    own = sensors["CB2_236_196"]
    days = to_days(own.times)
    rows = np.hstack([*(each.columns for each in Loads(loads).at(days).values()), days[:, None]])[own.times < SPLIT]
    peer = best(lambda: GradientBoostingRegressor(n_estimators=500).fit(rows, own.values[: len(rows)]))
    race(
        "Whole analysis of a weekly sensor, beside a fit alone",
        best(lambda: analyse(own)),
        peer,
        "boosting",
        "2x",
    )


def inside_the_reference_period():
    """Movement planted early in simulated daily records, with a drift of 0.5 in their last 300 days."""
    shapes = {
        "a step of 1": lambda days: 1.0 * (days >= 0),
        "a ramp of 0.5 in 30 days": lambda days: 0.5 * np.clip(days / 30, 0, 1),
        "a ramp of 1 in 300 days": lambda days: np.clip(days / 300, 0, 1),
        "a bump of 1 over 70 days": lambda days: np.sin(np.pi * np.clip(days / 70, 0, 1)) ** 2,
    }
    for name, shape in shapes.items():
        found = []
        for seed in range(100, 140):
            table = dam_table(1, 2000 + 50 * (seed - 100), seed, "D")
            level, air, own = (damqc.Sensor(column, table.time, table[column]) for column in table.columns[1:])
            days = np.arange(len(own))
            at = int(len(own) * np.random.default_rng(seed).uniform(0.2, 0.5))
            values = own.values + shape(days - at) + 0.5 * np.clip((days - days[-300]) / 300, 0, 1)
            result = damqc.analyse(damqc.Sensor("", own.times, values), loads={"level": level, "temperature": air})
            moves = [
                event
                for event in result.events
                if event.kind in MOVEMENT_KINDS and event.size > 0 and event.rule != "trend"
            ]
            spans = (own.times[[at - 20, at + 300]], own.times[[-100, -1]])
            found.append([any(event.start <= last and event.end >= first for event in moves) for first, last in spans])
        show(f"In the reference period, {name}: found; later drift found", "{:.0%}; {:.0%}".format(*np.mean(found, 0)))


def main(scratch):
    if REAL_DATA.is_dir():
        icold()
    inside_the_reference_period()
    table = dam_table(1, 3650)
    level, air, reading = (damqc.Sensor(name, table.time, table[name]) for name in table.columns[1:])
    show(
        "Whole analysis of ten hourly years with loads",
        f"{best(lambda: damqc.analyse(reading, loads={'level': level, 'temperature': air})):.2f} s",
    )
