"""The simulated dam's instruments that need converting, as their files would come, and their register."""

import numpy as np
import pandas as pd

from damqc_desktop.engine.demo_site import AXIS
from damqc_desktop.model.register_columns import Row
from damqc_desktop.numerics.lags import lagged

REGISTER: list[Row] = [
    {"sensor": "SP1", "type": "standpipe", "chainage": 250.0, "offset": 24.0, "top": 416.4, "tip": 392.0},
    {"sensor": "SP1", "warning_high": 402.0, "action_high": 404.0, "every": 30.0, "route": 1.0},
    {"sensor": "SP1", "since": "2022-06-01", "history": "casing extended", "change": 0.5, "note": "New berm."},
    {"sensor": "SP2", "type": "standpipe", "chainage": 250.0, "offset": 0.0, "top": 425.3, "tip": 398.0},
    {"sensor": "SP3", "type": "standpipe", "chainage": 250.0, "offset": 55.0, "top": 403.2, "tip": 390.0},
    {"sensor": "V1", "type": "V-notch weir", "chainage": 228.0, "offset": 98.0, "every": 30.0, "route": 2.0},
    {
        "sensor": "VW1", "type": "vibrating-wire piezometer", "chainage": 250.0, "offset": 27.0, "tip": 385.0,
        "gauge_factor": -0.11, "zero_reading": 9000.0, "thermal_factor": -0.05, "zero_temperature": 10.0,
    },
    {"sensor": "Head difference", "formula": "[SP1] - [VW1]"},
]  # fmt: skip


def _inclinometer(random: np.random.Generator) -> pd.DataFrame:
    """It is sheared at 6 m, and one survey has a bad pass."""
    dates, depths = pd.date_range("2022-03-01", periods=12, freq="3MS"), np.arange(1, 21) / 2
    tilt = np.tile([150 + 8 * depths, 3 * depths - 60], (len(dates), 1, 1))
    tilt[:, 0, depths == 6] += 25 * np.arange(len(dates))[:, None]
    there, back = (np.round(sign * tilt + 4 + random.normal(0, 1.5, tilt.shape)) for sign in (1, -1))
    back[7, 0, 3:6] += 90
    passes = {"A0": there[:, 0], "A180": back[:, 0], "B0": there[:, 1], "B180": back[:, 1]}
    places = {"Hole": "IN1", "Date": dates.repeat(len(depths)), "Depth (m)": np.tile(depths, len(dates))}
    return pd.DataFrame(places | {name: counts.ravel() for name, counts in passes.items()})


def _prisms(random: np.random.Generator) -> pd.DataFrame:
    dates = pd.date_range("2018-03-01", "2024-12-01", freq="3MS")
    # On the embankment's crest, which has all but stopped settling.
    chainages, settled = np.repeat([175, 290, 385], len(dates)), np.tile(1 - np.exp(-np.arange(len(dates)) / 12), 3)
    settled *= 0.03 * np.sin((chainages - 130) / 300 * np.pi)
    along = complex(*AXIS[1]) - complex(*AXIS[0])
    grid = complex(*AXIS[0]) + (chainages - 0.5j * settled) * along / abs(along)
    places = np.column_stack([grid.real, grid.imag, 425 - settled])
    read = pd.DataFrame(
        places + random.normal(0, 0.0006, places.shape), columns=["Easting (m)", "Northing (m)", "Height (m)"]
    ).round(4)
    return pd.DataFrame({"Point": np.repeat(["CP1", "CP2", "CP3"], len(dates)), "Date": np.tile(dates, 3)}).join(read)


def instrument_files(random: np.random.Generator, dam: pd.DataFrame) -> dict[str, pd.DataFrame]:
    dates, days = dam.index, np.arange(len(dam), dtype=float)
    head = (dam["Reservoir level (m)"].to_numpy() - 395) / 30
    water, warmth = 394 + 9 * lagged(days, head, 12.0), 10 + np.sin(2 * np.pi * days / 365.25)
    kilopascals = (water - 3 - 385) * 9.80665 + random.normal(0, 0.1, len(days))
    digits = 9000 - (kilopascals + 0.05 * (warmth - 10)) / 0.11
    logged = pd.DataFrame(
        {
            "Date": dates,
            "VW1 (digits)": digits.round(1),
            "VW1 temperature (°C)": (warmth + random.normal(0, 0.03, len(days))).round(2),
        }
    )
    dips = 416.4 + 0.5 * (dates >= "2022-06-01") - water + random.normal(0, 0.02, len(days))
    by_hand = pd.DataFrame(
        {
            "Date": dates,
            "SP1 dip (m)": dips.round(2),
            "SP2 dip (m)": (425.3 - 395 - 20 * lagged(days, head, 6.0) + random.normal(0, 0.02, len(days))).round(2),
            "SP3 dip (m)": (403.2 - 391 - 3 * lagged(days, head, 25.0) + random.normal(0, 0.02, len(days))).round(2),
            "V1 head (mm)": (40 + 45 * head + random.normal(0, 0.4, len(days))).round(),
        }
    )
    return {
        "simulated_logger.csv": logged,
        "simulated_rounds.csv": by_hand[dates.day == 15],
        "simulated_inclinometer.csv": _inclinometer(random),
        "simulated_prisms.csv": _prisms(random),
    }
