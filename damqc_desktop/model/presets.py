"""The usual conversions. Each only writes a formula, so that all are worked out and checked in one way."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from damqc_desktop.model import units
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting

SENSOR_FIELDS = ("source", "other", "thermometer", "barometer")  # the rest are numbers, but for `baseline`
FIELDS = {
    "source": Setting("", "Reading", "The sensor that is converted."),
    "other": Setting("", "Other sensor", ""),
    "top": Setting(0.0, "Top of casing", "The level that dips are measured from.", "m"),
    "tip": Setting(0.0, "Tip elevation", "", "m"),
    "gauge_factor": Setting(0.0, "Gauge factor G", "In G (R − R₀). For a sheet's G (R₀ − R), enter −G.", "per digit"),
    "zero_reading": Setting(0.0, "Field zero R₀", "Digits are Hz² / 1000.", "digits"),
    "a": Setting(0.0, "Polynomial A", "For A R² + B R + C in place of G. The field zero fixes C."),
    "b": Setting(0.0, "Polynomial B", ""),
    "thermometer": Setting("", "Thermometer", "Gives T, for + K (T − T₀). A thermistor's ohms are converted."),
    "thermal_factor": Setting(0.0, "Thermal factor K", "", "per °C"),
    "zero_temperature": Setting(0.0, "Temperature T₀", "At the field zero.", "°C"),
    "barometer": Setting("", "Barometer", "For an unvented piezometer: gives S, for − (S − S₀)."),
    "zero_pressure": Setting(0.0, "Barometer S₀", "At the field zero. Empty subtracts it all.", "kPa", (0, 115)),
    "angle": Setting(90.0, "Notch angle", "", "°", (20, 120)),
    "width": Setting(0.0, "Crest width", "", "m", (0, 100)),
    "contractions": Setting(0, "End contractions", "0 where the weir spans its channel; 2 for a notch.", bounds=(0, 2)),
    "baseline": Setting("", "Baseline date", "The first reading from this date is zero. Empty takes the first of all."),
}  # fmt: skip
_LOWEST_AIR_KPA = 50.0

Values = Mapping[str, Any]
UnitOf = Callable[[str], str]


def _number(value: float) -> str:
    return f"{value:.15g}"


def _plus(value: float) -> str:
    return f" {'-' if value < 0 else '+'} {_number(abs(value))}"


def _less(term: str, value: float) -> str:
    return f"({term}{_plus(-value)})" if value else term


def in_unit(name: str, unit: str, unit_of: UnitOf) -> str:
    """A sensor with no unit is never taken to be in the one that is wanted."""
    if not units.conversion(own := unit_of(name), unit, as_head=True):
        raise DamQCError(
            f"{name} is in {own or 'no stated unit'}, which cannot be converted to {unit}. Give it its unit."
        )
    return f"[{name}]" if units.same_unit(own, unit) else f"[{name} in {unit}]"


def wire_terms(values: Values, reading: str, warmth: str) -> str:
    """`reading` gives digits, and `warmth` degrees."""
    zero = values["zero_reading"]
    if values["a"] or values["b"]:
        text = f"{_number(values['a'])} * ({reading} ^ 2 - {_number(zero)} ^ 2)"
        text += f"{_plus(values['b'])} * {_less(reading, zero)}"
    else:
        text = f"{_number(values['gauge_factor'])} * {_less(reading, zero)}"
    return text + (f"{_plus(values['thermal_factor'])} * {_less(warmth, values['zero_temperature'])}" if warmth else "")


def _vibrating_wire(values: Values, unit: str, unit_of: UnitOf) -> str:
    source, thermometer, barometer = (values[name] for name in ("source", "thermometer", "barometer"))
    if not (values["gauge_factor"] or values["a"] or values["b"]):
        raise DamQCError("it needs a gauge factor, or a polynomial's A and B.")
    in_hertz = units.conversion(unit_of(source), "Hz")
    reading = f"({in_unit(source, 'Hz', unit_of)} ^ 2 / 1000)" if in_hertz else f"[{source}]"
    warmth = ""
    if thermometer and units.conversion(unit_of(thermometer), "ohm"):
        warmth = f"thermistor({in_unit(thermometer, 'ohm', unit_of)})"
    elif thermometer:
        warmth = in_unit(thermometer, "°C", unit_of) if unit_of(thermometer) else f"[{thermometer}]"
    text = wire_terms(values, reading, warmth)
    if not barometer:
        return text
    if 0 < values["zero_pressure"] < _LOWEST_AIR_KPA:
        raise DamQCError(f"the barometer's S₀ is in kPa, and no air is as thin as {values['zero_pressure']:g} kPa.")
    if not (per_kilopascal := units.factor("kPa", unit, as_head=True)):
        raise DamQCError(f"a barometer cannot be taken off a result in {unit or 'no stated unit'}.")
    return f"{text} - {_less(in_unit(barometer, unit, unit_of), values['zero_pressure'] * per_kilopascal)}"


def _scaled(text: str, given: str, unit: str) -> str:
    if (factor := units.factor(given, unit)) is None:
        raise DamQCError(f"it gives {given}, which cannot be converted to {unit or 'no stated unit'}.")
    return text if factor == 1 else f"({text}) * {_number(factor)}"


def _v_notch(values: Values, unit: str, unit_of: UnitOf) -> str:
    head, opening = in_unit(values["source"], "m", unit_of), math.tan(math.radians(values["angle"] / 2))
    return _scaled(f"{1380 * opening:.6g} * max({head}, 0) ^ 2.5", "l/s", unit)


def _rectangular(values: Values, unit: str, unit_of: UnitOf) -> str:
    """Francis' formula."""
    if not values["width"]:
        raise DamQCError("it needs the crest's width.")
    head, width = in_unit(values["source"], "m", unit_of), _number(values["width"])
    width = f"({width} - {values['contractions'] / 10:g} * {head})" if values["contractions"] else width
    return _scaled(f"1840 * {width} * max({head}, 0) ^ 1.5", "l/s", unit)


def change_of(term: str, baseline: str) -> str:
    return f'{term} - first({term}, "{baseline}")' if baseline else f"{term} - first({term})"


def _own_or(name: str, unit: str, unit_of: UnitOf) -> str:
    return in_unit(name, unit, unit_of) if unit and unit_of(name) else f"[{name}]"


def _both(sign: str) -> Callable[[Values, str, UnitOf], str]:
    return lambda values, unit, unit_of: f" {sign} ".join(
        _own_or(values[name], unit, unit_of) for name in ("source", "other")
    )


@dataclass(frozen=True)
class Preset:
    label: str
    fields: tuple[str, ...]
    unit: str  # empty: its source's
    kind: str
    _write: Callable[[Values, str, UnitOf], str]

    def formula(self, given: Values, unit: str, unit_of: UnitOf) -> str:
        values = {name: FIELDS[name].checked(given.get(name, FIELDS[name].default)) for name in self.fields}
        if lacking := [
            name for name in ("source", "other", "top", "tip") if name in values and given.get(name) in (None, "")
        ]:
            raise DamQCError(f"it needs the {FIELDS[lacking[0]].label.lower()}.")
        return self._write(values, unit, unit_of)


def _level(name: str, sign: str) -> Callable[[Values, str, UnitOf], str]:
    return lambda values, unit, unit_of: _scaled(
        f"{_number(values[name])} {sign} {in_unit(values['source'], 'm', unit_of)}", "m", unit
    )


WIRE_FIELDS = (
    "source", "gauge_factor", "zero_reading", "a", "b", "thermometer", "thermal_factor", "zero_temperature",
    "barometer", "zero_pressure",
)  # fmt: skip
PRESETS = {
    "dip": Preset("Dip to elevation", ("source", "top"), "m", "piezometer", _level("top", "-")),
    "wire": Preset("Vibrating wire to pressure, head or displacement", WIRE_FIELDS, "kPa", "", _vibrating_wire),
    "pressure": Preset("Pressure to elevation", ("source", "tip"), "m", "piezometer", _level("tip", "+")),
    "v-notch": Preset("V-notch weir", ("source", "angle"), "l/s", "seepage", _v_notch),
    "rectangular": Preset("Rectangular weir", ("source", "width", "contractions"), "l/s", "seepage", _rectangular),
    "change": Preset(
        "Change from a baseline", ("source", "baseline"), "", "",
        lambda values, unit, unit_of: change_of(_own_or(values["source"], unit, unit_of), values["baseline"]),
    ),
    "sum": Preset("Sum", ("source", "other"), "", "", _both("+")),
    "difference": Preset("Difference", ("source", "other"), "", "", _both("-")),
}  # fmt: skip
