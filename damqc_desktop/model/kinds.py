"""What a sensor measures, guessed from its heading and unit, and what it cannot read."""

import math
import re
from functools import lru_cache

from damqc_desktop.model import units

KINDS = (
    "other", "crack", "displacement", "piezometer", "level", "seepage", "rain", "temperature", "humidity",
    "strain", "tilt", "vibrating wire", "voltage", "barometer",
)  # fmt: skip
AMBIENT_KINDS = ("temperature", "humidity", "voltage", "rain", "barometer")  # they cannot show the structure moving
ROLES = {"level": "Reservoir level", "tailwater": "Tailwater", "temperature": "Air temperature", "rain": "Rain"}

_SMALLEST_MILLIMETRES = {"crack": 0.02, "displacement": 0.05, "piezometer": 10.0, "level": 10.0}
_DEGREES = {"celsius": (-70.0, 120.0), "fahrenheit": (-94.0, 248.0)}  # and what a thermometer can read in them
CRACK_WORDS = r"crack|fissur|\briss|grieta|裂缝|缝宽|균열"
_RAIN_WORDS = r"\brain(fall|gau?ge)?\d*\b|precip|雨|강수|강우"

# First match wins: `crack temperature` is a temperature, and `rain level` is rain.
_HEADINGS = (
    ("other", r"\b(vel|velocity|alarm|variance)\b|速率"),
    (
        "temperature",
        r"\bte?mp([eé]rat\w*|air|avg|[cf]?\d*)\b|\b(tair|therm(istor|ometer))|^t ?[ab]?$|温度|气温|기온|온도",
    ),
    ("humidity", r"humid|feucht|\brh\b|湿度|습도"),
    ("rain", f"{_RAIN_WORDS}|pluie|niederschlag|lluvia"),
    ("vibrating wire", r"\bdigits?\b"),
    ("voltage", r"\bbatt(?!ers?\b)|\bvolt"),
    ("crack", rf"{CRACK_WORDS}|\bwidth|long term variation"),
    ("seepage", r"seep|leak|\bflow|discharge|\bweir|渗流|渗漏|누수"),
    ("piezometer", r"piez|standpipe|\bpz|\bwdep\b|\bwhd\b|pressure|\bhead\b|渗压|间隙水压"),
    ("level", r"level|reservoir|\bstage\b|tailwater|niveau|pegel|水位|수위"),
    (
        "displacement",
        r"disp|extensom|pendul|plumb|radial|tangential|settle|\b(east|north|up|easting|northing)\b|位移|沉降|변위",
    ),
    ("strain", r"strain|应变"),
    ("tilt", r"tilt|inclin|倾斜"),
)
# An ambient sensor is not watched for movement, so a unit or a word that speaks against it has the last say.
_STRUCTURAL_UNIT = re.compile(
    r"[kcmµμu]?m|in|ft|[km]pa|psi[ag]?|m ?h2o|[µμu](ε|strain)|m?rad|arcsec|[km]n|(m?l|m[3³])/\w+", re.I
)
_FLOW_UNIT = re.compile(r"m?l/(s|min)", re.I)
_RAIN_UNIT = re.compile(r"[cm]m|in", re.I)
_BAROMETER = re.compile(
    r"(baro(meter|metric)?|(atm(os\w*)?|air) ?press(ure)?|luftdruck|大?气压|気圧|기압)( press(ure)?)?($| [(\[\d]| avg)"
)
_ADJUSTED = re.compile(r"\b(corr(ected)?|comp(ensated)?|adjusted)\b|修正|补偿|보정")
_ROLE_HEADINGS = (
    ("tailwater", r"tail ?water|downstream.*level|下游水位"),
    ("level", r"reservoir|^water level|\b(pool|lake|upstream|headwater).*(level|elev)|库水位|上游水位|저수위"),
    ("temperature", r"\bair\b.*temp|temp.*\bair\b|ambient|^t ?(a|air)$|气温|기온"),
    ("rain", _RAIN_WORDS),
)


def heading_words(heading: str) -> str:
    return re.sub(r"[_\-.\s]+|(?<=[a-zA-Z])(?=[A-Z][a-z]{2})", " ", heading).strip().lower()


@lru_cache(maxsize=8192)
def guess_kind(heading: str, unit: str) -> str:
    if units.understood(unit) in _DEGREES and not (len(unit) == 1 and unit.isascii()):
        return "temperature"
    words = heading_words(heading)
    if _BAROMETER.match(words) and not _ADJUSTED.search(words):
        return "barometer"
    kinds = [kind for kind, pattern in _HEADINGS if re.search(pattern, words)]
    structural = [kind for kind in kinds if kind not in AMBIENT_KINDS]
    by_unit = _STRUCTURAL_UNIT.fullmatch(unit) and not (kinds[:1] == ["rain"] and _RAIN_UNIT.fullmatch(unit))
    right_hand = kinds[:1] == ["humidity"] and "%" not in unit and not re.search("humid|feucht|湿度|습도", words)
    if by_unit or (structural and (right_hand or _ADJUSTED.search(words))):
        kinds = structural
    return next(
        iter(kinds),
        "seepage" if _FLOW_UNIT.fullmatch(unit) else "vibrating wire" if units.understood(unit) == "digit" else "other",
    )


def kind_on_sheet(kind: str, unit: str, sheet: str) -> str:
    """A sheet called Standpipes or Weirs says what its lengths are. A weir's head is no piezometer's."""
    of_sheet = guess_kind(sheet, unit) if sheet and units.is_length(unit) else "other"
    says_more = kind == "other" or (kind, of_sheet) == ("piezometer", "seepage")
    return of_sheet if says_more and of_sheet not in AMBIENT_KINDS else kind


def suggest_role(name: str) -> str:
    """The load that a sensor of this name probably is, or an empty string."""
    return next((role for role, pattern in _ROLE_HEADINGS if re.search(pattern, heading_words(name))), "")


def possible_range(kind: str, unit: str) -> tuple[float, float]:
    """Beyond these a reading is a fault of the instrument, whatever the structure does.

    A heading alone can mislead, so a bound that depends on the unit needs the unit stated."""
    if kind == "temperature" and (degrees := _DEGREES.get(units.understood(unit) or "")):
        return degrees
    if kind == "humidity" and "%" in unit:
        return 0.0, 105.0
    if kind == "rain" and unit:
        return 0.0, math.inf
    return -math.inf, math.inf


def smallest_movement(kind: str, unit: str) -> float:
    """Below this an instrument of the kind shows nothing that matters, in its unit; 0 where that is not known."""
    if kind == "piezometer" and units.understood(unit) == "kpa":
        return 0.1
    if kind not in _SMALLEST_MILLIMETRES or not units.is_length(unit):
        return 0.0
    return _SMALLEST_MILLIMETRES[kind] / (units.factor(unit, "mm") or math.inf)
