"""Simulated records with known truth, for the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy import signal

from damqc_desktop import Sensor


def sensor(values, step="1D", start="2020-01-01", name="S", **details):
    return Sensor(
        name, pd.date_range(start, periods=len(values), freq=step).to_numpy(), np.array(values, float), **details
    )


def noise(count, seed=0, size=1.0):
    return np.random.default_rng(seed).normal(0, size, count)


def flagged(result):
    return np.flatnonzero(np.isin(result.flags, (3, 4)))


def kinds(result):
    return [event.kind for event in result.events]


def paper_case(seed, count=2000):
    """Equation 19 of the OVMD paper, with unit noise and outliers of 10: sensor, truth and the outliers' rows."""
    random = np.random.default_rng(seed)
    t = np.arange(1, count + 1)
    truth = 10 * np.sin(2 * np.pi * (t - 90) / 365) + np.cos(2 * np.pi * t / 365) + 2 * np.log(t / 100 + 1)
    values = truth + random.normal(size=count)
    rows = np.sort(random.choice(count, count // 200, replace=False))
    values[rows] += 10 * random.choice([-1, 1], len(rows))
    return sensor(values), truth, rows


def pattern_case(pattern, seed):
    """Written apart from the training generator: other shapes, red noise, whole years and rounded values."""
    random = np.random.default_rng([seed, len(pattern)])
    year = random.uniform(340, 390)
    t = np.arange(int(random.uniform(3, 9) * 365))
    angle = 2 * np.pi * t / year + random.uniform(0, 7)
    if pattern == "sinusoidal":
        clean = np.sin(angle) * (1 + 0.08 * np.sin(t / 700))
    elif pattern == "triangular":
        clean = signal.sawtooth(angle, random.uniform(0.25, 0.75))
    elif pattern == "seasonal":
        clean = 2 * sum(
            random.uniform(0.75, 1.1) * np.exp(-0.5 * ((t - centre) / random.uniform(22, 42)) ** 2)
            for centre in np.arange(-1, 11) * year + random.uniform(0, year)
        )
    elif pattern == "disordered":
        knots = np.sort(random.choice(t, len(t) // 25, replace=False))
        clean = np.interp(t, knots, random.normal(0, 0.7, len(knots)))
    else:
        clean = 3 * (1 - np.exp(-t / (0.7 * len(t)))) / 0.76 + random.uniform(0.05, 0.35) * np.sin(angle + t**2 / 2e6)
    size = random.uniform(0.02, 0.1)
    values = clean + signal.lfilter([0.95], [1, -0.3], random.normal(0, size, len(t)))
    rows = np.sort(random.choice(np.arange(10, len(t) - 10, 7), len(t) // 120, replace=False))
    values[rows] += size * random.uniform(7, 20, len(rows)) * random.choice([-1, 1], len(rows))
    return sensor((values * random.choice([-12, 12]) + 100).round(2)), rows


def crack_table(count, days, seed=0, step="3h", movement=lambda years, number: 0.0):
    """Healthy cracks that follow their temperature with a lag, read in steps of 0.01 mm."""
    random = np.random.default_rng(seed)
    times = pd.date_range(
        "2023-01-01", pd.Timestamp("2023-01-01") + pd.Timedelta(days=days), freq=step, inclusive="left"
    )
    day = (times - times[0]).total_seconds().to_numpy() / 86_400
    spacing, parts = day[1], []
    for number in range(count):
        weather = np.interp(day, np.arange(days + 1), signal.lfilter([2], [1, -0.7], random.normal(size=days + 1)))
        air = (
            12 - 12 * np.cos(2 * np.pi * day / 365.25 - 0.3) + random.uniform(1, 5) * np.sin(2 * np.pi * day) + weather
        )
        keep = np.exp(-spacing / random.uniform(0.1, 5))
        inner = signal.lfilter([1 - keep], [1, -keep], air - air[0]) + air[0]
        width = random.uniform(0.1, 0.3) - random.uniform(0.001, 0.005) * (air + inner - 24) / 2
        width += random.normal(0, 0.004, len(day)) + movement(day / 365.25, number)
        columns = {"site": f"Site {number // 8}", "crack": f"C{number}", "time": times}
        parts.append(pd.DataFrame(columns | {"width": width.round(2), "temperature": air.round(1)}))
    return pd.concat(parts)


PAPER_JUMPS = {"2023-04-18 00:00": 0.245, "2023-06-28 20:00": 0.05, "2023-07-05 10:00": 0.155, "2023-07-22 07:00": 0.07}


def paper_crack(seed):
    """The crack paper's 2,720 hourly rows: increase, hold, increase, with its four jumps."""
    times = pd.date_range("2023-04-01", periods=2720, freq="h")
    width = np.interp(np.arange(2720), [0, 400, 2100, 2720], [0, 0.04, 0.005, 0.03]) + noise(2720, seed, 0.004)
    for time, size in PAPER_JUMPS.items():
        width += size * (times >= time)
    return pd.DataFrame({"site": "D site", "crack": "D1", "time": times, "width": width.round(3)})


def dam_table(count, days, seed=0, step="h"):
    """Level, air temperature and `count` healthy instruments that answer them with lags of their own."""
    random = np.random.default_rng(seed)
    times = pd.date_range(
        "2015-01-01", pd.Timestamp("2015-01-01") + pd.Timedelta(days=days), freq=step, inclusive="left"
    )
    day = (times - times[0]).total_seconds().to_numpy() / 86_400

    def delayed(values, memory):
        keep = np.exp(-day[1] / memory)
        return signal.lfilter([1 - keep], [1, -keep], values - values[0]) + values[0]

    def weather(memory):
        return delayed(
            np.interp(day, np.arange(days + 1), signal.lfilter([1], [1, -0.9], random.normal(size=days + 1))), memory
        )

    level = 410 + 6 * np.sin(2 * np.pi * day / 365.25) + 0.6 * weather(8)
    air = 11 - 10 * np.cos(2 * np.pi * day / 365.25) + 3 * np.sin(2 * np.pi * day) + weather(0.5)
    columns = {"time": times, "Reservoir level": (level + random.normal(0, 0.004, len(day))).round(3)}
    columns["Air temperature"] = (air + random.normal(0, 0.2, len(day))).round(1)
    for number in range(count):
        head = (delayed(level, random.uniform(0.1, 20)) - 395) / 20
        values = random.uniform(3, 12) * head**2 - random.uniform(0, 0.3) * delayed(air, random.uniform(0.5, 30))
        columns[f"P{number}"] = (values + random.normal(0, 0.05, len(day))).round(3)
    return pd.DataFrame(columns)


def plant_faults(table, first_row, seed=0):
    """Twenty faults of five kinds, on twenty sensors of a `dam_table`. Returns {sensor: time}."""
    random = np.random.default_rng(seed)
    planted = {}
    for number, name in enumerate(random.choice(table.columns[3:], 20, replace=False)):
        values, at = table[name].to_numpy(copy=True), first_row + random.integers(48, 500)
        if number % 5 == 0:
            values[at] += 0.6
        elif number % 5 == 1:
            values[at:] -= 0.7
        elif number % 5 == 2:
            values[at : at + 40] = values[at]
        elif number % 5 == 3:
            values[at : at + 60] = np.nan
        else:
            values[at:] += 2.5 * np.clip(np.arange(len(values) - at) / 72, 0, 1)
        table[name], planted[name] = values.round(3), table.time[at]
    return planted


def crack_site(days=122, seed=0, **movements):
    """One site's logged cracks. Each movement is a function of the day."""
    names = list(movements)
    rows = crack_table(len(names), days, seed, movement=lambda years, number: movements[names[number]](years * 365.25))
    return rows.assign(site="Wall", crack=rows.crack.map(lambda name: names[int(name[1:])]))


def card_readings(**widths):
    """Read by eye to 0.05 mm, every two months."""
    count = max(map(len, widths.values()))
    columns = {
        f"{name} width (mm)": [np.nan] * (count - len(own)) + list(np.round(own, 2)) for name, own in widths.items()
    }
    return pd.DataFrame({"date": pd.date_range("2023-03-10", periods=count, freq="61D"), **columns})
