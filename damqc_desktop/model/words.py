"""Numbers as they stand in a sentence."""

import math


def amount(value: float, unit: str = "", digits: int = 3) -> str:
    """`0.0123 mm`: a few significant digits, with no exponent at ordinary sizes."""
    if not math.isfinite(value):
        return ""
    if value and 1e-7 < abs(value) < 1e12:
        decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
        text = f"{value:.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
    else:
        text = f"{value + 0.0:.{digits}g}"
    return f"{text} {unit}".rstrip()


def reading(value: float, unit: str = "") -> str:
    """A reading, with enough digits for a datum of millions."""
    return amount(value, unit, 7 if abs(value) < 1e3 else 11)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: list[str], most: int = 5) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def signed(value: float, decimals: int) -> str:
    """`+0.02`, and never `-0.00`."""
    return f"{value:+.{decimals}f}" if round(value, decimals) else f"{0:.{decimals}f}"


def to_match(value: float, scale: float) -> str:
    """With the decimals that show two or three digits of `scale`."""
    decimals = 2 - math.floor(math.log10(2 * abs(scale))) if math.isfinite(scale) and scale else 2
    decimals = min(max(decimals - (decimals > 2), 0), 9)
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def rounded(value: float, unit: str = "") -> str:
    """A reading that has been worked out, without the digits that no instrument gives."""
    return reading(round(value, 3), unit) if abs(value) >= 0.1 else amount(value, unit)
