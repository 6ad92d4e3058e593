"""Units of pressure, and of head of water."""

import re

_WATER = 9.80665  # kPa to the metre
_KILOPASCALS = {
    "pa": 0.001, "hpa": 0.1, "kpa": 1.0, "mpa": 1000.0, "mbar": 0.1, "mb": 0.1, "bar": 100.0, "atm": 101.325,
    "psi": 6.894757, "psia": 6.894757, "mmhg": 0.133322, "inhg": 3.386389, "kgf/cm2": 98.0665, "kg/cm2": 98.0665,
    "m": _WATER, "cm": _WATER / 100, "mm": _WATER / 1000, "ft": _WATER * 0.3048, "in": _WATER * 0.0254,
}  # fmt: skip


def kilopascals(unit: str) -> float | None:
    """In one of this unit; None if it is no unit of pressure that we know."""
    plain = re.sub(r"\s|(of)? ?(h[2₂]o|water|wc|ws)$", "", unit.casefold())
    return _KILOPASCALS.get(plain.replace("²", "2"))
