"""Figures as plain data, which the screen and the PDF each draw."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model import units
from damqc_desktop.model.states import State

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
# Each style is (colour on light, colour on dark, marker).
STYLES = {
    "raw": ("#5b6b7a", "#a3b1bf", "o"),
    "denoised": ("#0072b2", "#56b4e9", "o"),
    "expected": ("#009e73", "#2fc59a", "o"),
    "extrapolated": ("#cc79a7", "#cc79a7", "+"),
    "load": ("#3f97cc", "#56b4e9", "o"),
    "noise": ("#9aa5b1", "#6d7a87", "o"),
    "suspect": ("#d48f00", "#e69f00", "t1"),
    "fail": ("#d55e00", "#ff7a33", "x"),
    "rejected": ("#222222", "#eeeeee", "s"),
    "kept": ("#009e73", "#2fc59a", "o"),
    "selected": ("#0072b2", "#56b4e9", "o"),
    "movement": ("#b5568c", "#e08fbd", "d"),
    "dry": ("#8c6d31", "#c9a55c", "t"),
    "overflowing": ("#0072b2", "#56b4e9", "t1"),
    "not read": ("#6d7a87", "#9aa5b1", "x"),
    "remark": ("#0072b2", "#56b4e9", "s"),
    "bound": ("#d48f00", "#e69f00", "s"),
    "warning": (State.WARNING.colour(), State.WARNING.colour(True), "o"),
    "action": (State.ACTION.colour(), State.ACTION.colour(True), "o"),
    "beyond": (State.ACTION.colour(), State.ACTION.colour(True), "o"),
    "site event": ("#6b4c1e", "#d9b779", "o"),
    "ink": ("#1d2730", "#e3e9ef", "o"),
    "faint": ("#5b6b7a", "#9aa8b6", "o"),
    "rule": ("#c9d1d9", "#46525e", "o"),
    "grid": ("#e3e8ed", "#262e36", "o"),
    "paper": ("#ffffff", "#161b21", "o"),
    "water": ("#d3e9f7", "#17384f", "o"),
    "ground": ("#e6e0d4", "#302d27", "o"),
    "fill": ("#f0e2bf", "#4d4330", "o"),
    "core": ("#d9bd94", "#6b5638", "o"),
    "drain": ("#dde6cf", "#3c4732", "o"),
    "concrete": ("#d5d9de", "#454c55", "o"),
}
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7f7f7f")
ABOUT_IMFS = (
    "The record is split into waves, from slow to fast, called IMFs; those that are kept add up to the denoised curve, "
    "and a reading that stands far off that curve is flagged."
)


def style_colour(style: str, dark: bool = False) -> str:
    """A style is a name from STYLES or a colour."""
    return STYLES[style][dark] if style in STYLES else style


@dataclass(eq=False)
class Trace:
    """`shape` is line, dashes, points, band (from `y` to `upper`), marks (upright lines at `x`) or path (a line whose
    `x` goes either way).

    Lines and bands need rising `x`. They skip NaN, and break after each index in `breaks`."""

    label: str
    x: np.ndarray
    y: np.ndarray
    style: str = "raw"
    shape: str = "line"
    upper: np.ndarray | None = None
    breaks: np.ndarray | None = None
    texts: Sequence[str] = ()  # one beside each of its points or marks
    on_the_right: bool = False  # it is read off the right axis, though `y` is on the left one's scale


class RightAxis(NamedTuple):
    """It shows `scale` times the left axis, plus `shift`."""

    label: str
    scale: float
    shift: float


@dataclass(eq=False)
class Panel:
    """One plot. Without an `x_label`, x is time in seconds and is shared with the figure's other such panels."""

    y_label: str
    traces: list[Trace]
    title: str = ""
    x_label: str = ""
    weight: int = 1
    downwards: bool = False  # y is a depth
    log_x: bool = False  # the traces hold the common logarithm of what the axis shows
    log_y: bool = False
    beside: "Panel | None" = None  # a small one to its right
    right: RightAxis | None = None
    x_names: Sequence[tuple[float, str]] = ()  # ticks in place of numbers


@dataclass(eq=False)
class Figure:
    panels: list[Panel]
    caption: str = ""
    table: list[list[str]] = field(default_factory=list)  # the first row is the heading
    facts: dict[str, Any] = field(default_factory=dict)  # for views that let the user act on the figure


def axis_label(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and unit not in name else name


_QUANTITIES = {
    "crack": "Crack gauge", "level": "Water level", "seepage": "Flow", "vibrating wire": "Vibrating wire",
    "barometer": "Air pressure",
}  # fmt: skip


def quantity_label(kind: str, unit: str, name: str = "") -> str:
    """What a sensor measures. Where its kind does not say, its name does."""
    is_length = units.is_length(unit)
    if re.search(r"\b(dips?|depth|easting|northing|height|head)\b", name, re.I) and name.endswith(")"):
        return name
    if kind == "piezometer":
        return axis_label("Water level" if is_length else "Pore pressure" if unit else "Piezometer", unit)
    if kind == "other" or (kind == "seepage" and is_length):
        return axis_label(name or "Value", unit)
    return axis_label(_QUANTITIES.get(kind, kind.capitalize()), unit)
