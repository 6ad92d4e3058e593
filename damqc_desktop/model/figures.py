"""Figures as plain data, which the screen and the PDF each draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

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
    "warning": ("#d48f00", "#e69f00", "o"),
    "action": ("#d55e00", "#ff7a33", "o"),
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


@dataclass(eq=False)
class Figure:
    panels: list[Panel]
    caption: str = ""
    table: list[list[str]] = field(default_factory=list)  # the first row is the heading
    facts: dict[str, Any] = field(default_factory=dict)  # for views that let the user act on the figure


def axis_label(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit and unit not in name else name
