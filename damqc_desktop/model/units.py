"""Units: how people spell them, and converting between them.

Pint does the arithmetic, on the units listed here alone. Its own list would read C as coulombs and mb as millibarns.
"""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

# Each unit's definition, and its other spellings in lower case without spaces or stops.
_UNITS = {
    "m": ("[length]", "meter meters metre metres 米 м masl mamsl maod mahd mnap mngf müm münn mslm msnm elm"),
    "km": ("1000 * m", ""),
    "dm": ("0.1 * m", ""),
    "cm": ("0.01 * m", "centimeter centimeters centimetre centimetres 厘米 см"),
    "mm": ("0.001 * m", "millimeter millimeters millimetre millimetres 毫米 мм"),
    "um": ("1e-6 * m", "μm micron microns micrometer micrometers micrometre micrometres 微米 мкм"),
    "nm": ("1e-9 * m", ""),
    "inch": ("0.0254 * m", "in inches"),
    "mil": ("0.001 * inch", "mils thou"),
    "ft": ("0.3048 * m", "feet foot ftasl"),
    "l": ("0.001 * m ** 3", "liter liters litre litres ltr л"),
    "ml": ("0.001 * l", "cc"),
    "gal": ("231 * inch ** 3", "usgal"),
    "s": ("[time]", "sec secs second seconds"),
    "ms": ("0.001 * s", ""),
    "minute": ("60 * s", "min mins minutes"),
    "h": ("3600 * s", "hr hrs hour hours"),
    "d": ("24 * h", "day days"),
    "yr": ("365.25 * d", "y year years"),
    "cfs": ("ft ** 3 / s", "cusec cusecs"),
    "gpm": ("gal / minute", ""),
    "lps": ("l / s", ""),
    "lpm": ("l / minute", ""),
    "hz": ("1 / s", "hertz"),
    "khz": ("1000 * hz", ""),
    "kg": ("[mass]", ""),
    "g": ("0.001 * kg", ""),
    "mg": ("0.001 * g", ""),
    "n": ("kg * m / s ** 2", ""),
    "kn": ("1000 * n", ""),
    "mn": ("1e6 * n", ""),
    "kgf": ("9.80665 * n", ""),
    "w": ("n * m / s", ""),
    "pa": ("n / m ** 2", ""),
    "hpa": ("100 * pa", ""),
    "kpa": ("1000 * pa", "кпа"),
    "mpa": ("1e6 * pa", "мпа"),
    "bar": ("1e5 * pa", "bars"),
    "mbar": ("100 * pa", "mb mbars millibar millibars"),
    "atm": ("101325 * pa", ""),
    "psi": ("0.45359237 * kgf / inch ** 2", "psia psig"),
    "psf": ("psi / 144", ""),
    "ksc": ("kgf / cm ** 2", "kg/cm2"),
    "kelvin": ("[temperature]", "k"),
    "celsius": ("kelvin; offset: 273.15", "c °c degc degreec degreesc degreescelsius 摄氏度"),
    "fahrenheit": ("5 / 9 * kelvin; offset: 459.67 * 5 / 9", "f °f degf degreef degreesf degreesfahrenheit"),
    "rad": ("[angle]", "radian radians"),
    "mrad": ("0.001 * rad", ""),
    "urad": ("1e-6 * rad", "μrad"),
    "deg": ("0.017453292519943295 * rad", "° degree degrees"),
    "arcmin": ("deg / 60", ""),
    "arcsec": ("deg / 3600", ""),
    "strain": ("[strain]", "ε"),
    "microstrain": ("1e-6 * strain", "με uε μstrain ustrain"),
    "v": ("[voltage]", "volt volts"),
    "mv": ("0.001 * v", "mvolts"),
    "amp": ("[current]", "a"),
    "ma": ("0.001 * amp", ""),
    "ohm": ("v / amp", "ohms ω"),
    "kohm": ("1000 * ohm", "kohms kω"),
    "microsiemens": ("1e-6 / ohm", "μs us"),
    "millisiemens_cm": ("0.001 / ohm / cm", "ms/cm"),
    "digit": ("[digit]", "digits"),
    "percent": ("[share]", "% %rh"),
    "ppm": ("1e-4 * percent", ""),
    "ntu": ("[turbidity]", ""),
}
_LIQUIDS = {"water": ("9806.65 * pa / m", "h2o wc ws water"), "mercury": ("133322.387415 * pa / m", "hg")}
_NAMES = {spelling: name for name, (_, others) in _UNITS.items() for spelling in (name, *others.split())}
_LIQUID_NAMES = {spelling: name for name, (_, spellings) in _LIQUIDS.items() for spelling in spellings.split()}
_HEAD = re.compile(rf"(.+?)(?:of)?({'|'.join(_LIQUID_NAMES)})")
_LENGTHS = ("km", "m", "dm", "cm", "mm", "um", "nm", "inch", "mil", "ft")
_PLACE = re.compile(
    r"left|right|top|bottom|mid(dle)?|upper|lower|inner|outer|in(side)?|out(side)?|north|south|east|west|crest|toe|"
    r"avg|mean|min|max|raw|old|new|[a-z]{0,3}\W?\d.*|[a-z]|.* .*|[左右上下中内外좌우상하중]\w?"
)
_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]{1,10})[)\]）]\s*$")
_ONE_AT_A_TIME = threading.Lock()  # Pint fills its caches without a lock


def _term(text: str) -> str | None:
    if text in _NAMES:
        return _NAMES[text]
    if text[-1:] in ("2", "3") and _NAMES.get(text[:-1]) in _LENGTHS:
        return f"{_NAMES[text[:-1]]}**{text[-1]}"
    head = _HEAD.fullmatch(text)
    return f"({_NAMES[head[1]]}*{_LIQUID_NAMES[head[2]]})" if head and _NAMES.get(head[1]) in _LENGTHS else None


@lru_cache(maxsize=4096)
def understood(unit: str) -> str | None:
    """One spelling for all the ways of writing a unit; None for what is no unit that we know."""
    if len(unit) > 24:
        return None
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).casefold().strip()
    text = re.sub(r"[\s._^]", "", re.sub(r"[ ·](\w+)\^?[-−]1$", r"/\1", text))
    terms = [_term(text)] if text in _NAMES else [_term(part) for part in re.split("/|per", text, maxsplit=1)]
    return None if None in terms else "/".join(filter(None, terms))


def same_unit(first: str, second: str) -> bool:
    return (understood(first) or first.casefold()) == (understood(second) or second.casefold())


def is_length(unit: str) -> bool:
    return understood(unit) in _LENGTHS


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(None)
    for name, (definition, _) in (_UNITS | _LIQUIDS).items():
        registry.define(f"{name} = {definition}")
    return registry


class Conversion(NamedTuple):
    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """To 13 digits, so that 0.0125 m is 12.5 mm and not 12.500000000000002."""
        if self == (1, 0):
            return values
        with np.errstate(all="ignore"):
            values = values * self.scale + self.shift
            last_digit = 10.0 ** (12 - np.floor(np.log10(np.abs(values) + abs(self.shift))).clip(-9, 12))
            return np.round(values * last_digit) / last_digit + 0.0


@lru_cache(maxsize=1024)
def conversion(unit: str, to: str, as_head: bool = False) -> Conversion | None:
    """None if either is unknown, or they measure different things. With `as_head`, a length is a head of water."""
    if same_unit(unit, to):
        return Conversion()
    ours, theirs = understood(unit), understood(to)
    if not ours or not theirs:
        return None
    if as_head:
        ours, theirs = (f"{each}*water" if each in _LENGTHS else each for each in (ours, theirs))
    with _ONE_AT_A_TIME:
        try:
            zero, much = (_registry().Quantity(value, ours).m_as(theirs) for value in (0.0, 1e6))
        except TypeError:  # as Pint's errors of dimension are
            return None
    return Conversion(float(f"{(much - zero) / 1e6:.15g}"), float(f"{zero:.15g}"))


def factor(unit: str, to: str, as_head: bool = False) -> float | None:
    """How many of `to` there are in one `unit`."""
    found = conversion(unit, to, as_head)
    return found.scale if found else None


def stated_unit(unit: str, heading: str) -> str:
    """The unit or, failing that, what the heading has in a unit's place: `Crack (div)`, but not `Crack (left)`."""
    bracketed = _BRACKETED.search(heading)
    return unit or (bracketed[1] if bracketed and not _PLACE.fullmatch(bracketed[1].strip().casefold()) else "")
