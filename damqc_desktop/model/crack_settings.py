"""A crack's settings, and what its gauge reads."""

import re
from dataclasses import dataclass

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.kinds import heading_words
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.settings import CommonSettings, setting
from damqc_desktop.model.times import to_days

WIDTH, POSITION = "width", "position"
_WIDTH_WORDS = r"width|aperture|breite|weite|ancho|largeur|larghezza|宽|寬|幅|폭"
_CHANGE_WORDS = r"change|variation|disp|delta|δ|move|position|exten|änderung|变化|變化|変[位化]|位移|변[위화]"
# In mm. A gauge is zeroed when it is fixed, or set in the middle of its travel.
_ZEROED, _WIDEST_USUAL, _WIDEST = 0.02, 5.0, 25.0
CARD_DIVISION = 0.05
_HAND_SCALES = (CARD_DIVISION, 0.02, 0.01, 0.005, 0.001)
_BY_VISIT_DAYS = 14.0  # between readings, beyond which each is a visit


@dataclass(frozen=True)
class CrackSettings(CommonSettings):
    allowable_width: float = setting(
        0.4, "Allowable width", "Wider than this is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    initial_width: float = setting(
        0.0,
        "Initial width",
        "The crack's width at its first reading, for a gauge that reads a position. At 0 it is not known.",
        unit="mm",
        bounds=(0, 1e4),
    )
    gauge_reads: str = setting(
        "auto",
        "The gauge reads",
        "'width': the crack's true width. 'position': only its changes mean anything. 'adc': converter counts. "
        "'auto' goes by the heading and the first readings.",
        choices=("auto", POSITION, WIDTH, "adc"),
    )
    major_width: float = setting(
        0.5, "Major width", "From here an alarm is graded major.", unit="mm", bounds=(0.001, 1e4)
    )
    jump: float = setting(
        0.1, "Jump", "A change this large between readings is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    least_movement: float = setting(
        0.04,
        "Least movement",
        "A movement must be this large, and last, to count as an anomaly.",
        unit="mm",
        bounds=(0, 1e4),
    )
    cycle: str = setting("1 month", "Cycle", "Such as '1 month', '2 weeks' or '10 days'. Set it for the whole project.")
    weather: str = setting(
        "report",
        "Weather",
        "'report' gives the differences in temperature and humidity beside each anomaly; with 'score' they also "
        "count in finding anomalies. Set it for the whole project.",
        choices=("report", "score"),
    )
    visit_days: int = setting(
        180,
        "Routine visit every",
        "For a logged site where nothing calls for one sooner.",
        unit="days",
        bounds=(1, 3660),
    )
    adc_bits: int = setting(10, "Converter bits", "For a gauge that reads counts.", bounds=(1, 32))
    adc_travel: float = setting(25.0, "Gauge travel", "The length at full count.", unit="mm", bounds=(0.001, 1e4))


def millimetres_in(unit: str, heading: str, settings: CrackSettings) -> float | None:
    """In one unit of a gauge's readings. None if it states a unit that is no length that we know."""
    if settings.gauge_reads == "adc":
        return settings.adc_travel / (2**settings.adc_bits - 1)
    return units.factor(units.stated_unit(unit, heading) or "mm", "mm")


def what_it_reads(sensor: Sensor, settings: CrackSettings) -> str:
    """WIDTH or POSITION; empty where neither the settings, the heading nor the readings make that clear."""
    if settings.gauge_reads != "auto" or settings.initial_width:
        return WIDTH if settings.gauge_reads == WIDTH else POSITION
    heading, millimetres = (
        heading_words(sensor.channel or sensor.name),
        millimetres_in(sensor.unit, sensor.channel, settings),
    )
    if re.search(_CHANGE_WORDS, heading):
        return POSITION
    readings = sensor.values[~np.isnan(sensor.values)]
    if not millimetres or not len(readings):
        return ""
    first = float(np.sort(readings[:3])[(len(readings[:3]) - 1) // 2]) * millimetres
    if first < _ZEROED:
        return POSITION
    if re.search(_WIDTH_WORDS, heading):
        return WIDTH if first <= _WIDEST_USUAL else ""
    return POSITION if first > _WIDEST or (readings < 0).mean() > 0.05 else ""


def scale_division(millimetres: np.ndarray) -> float:
    """The coarsest scale that all these hand readings lie on. A few readings seldom show it by their changes."""
    return next(
        (each for each in _HAND_SCALES if np.allclose(millimetres / each, np.round(millimetres / each), 0, 1e-6)), 0.0
    )


def is_read_by_visit(times: np.ndarray) -> bool:
    return len(times) < 2 or bool(np.median(np.diff(to_days(times[-12:]))) > _BY_VISIT_DAYS)
