"""Ranges and labelled ticks for a plot's axes, the same on screen and on paper."""

import math

import numpy as np

from damqc_desktop.model.figures import Panel
from damqc_desktop.model.times import TIME, to_seconds

_TIME_STEPS = (
    ("s", (1, 5, 15, 30)),
    ("m", (1, 5, 15, 30)),
    ("h", (1, 3, 6, 12)),
    ("D", (1, 2, 7, 14)),
    ("M", (1, 2, 3, 6)),
    ("Y", (1, 2, 5, 10, 20, 50, 200)),
)


def number_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    rough = (high - low) / most
    power = math.floor(math.log10(rough))
    step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= rough)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step + 0.0
    if len(values) < 3 and most < 8:  # one or two numbers are no scale
        return number_ticks(low, high, most + 1)
    return [
        (value, f"{value:.{decimals}f}" if decimals < 9 and abs(value) < 1e10 else f"{value:.4g}") for value in values
    ]


def log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """For an axis of common logarithms."""
    powers = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / most))
    return [(float(power), f"{10.0**power:g}") for power in powers]


def x_ticks(panel: Panel, low: float, high: float, most: int, room: float) -> list[tuple[float, str]]:
    """No more than fit in `room` letters."""
    if panel.x_names:
        ticks = [tick for tick in panel.x_names if low <= tick[0] <= high]
    else:
        ticks = (log_ticks if panel.log_x else number_ticks if panel.x_label else time_ticks)(low, high, most)
    if len(ticks) < 2:
        return ticks
    apart = room * (ticks[-1][0] - ticks[0][0]) / (len(ticks) - 1) / (high - low)
    return ticks[:: math.ceil((max(len(text) for _, text in ticks) + 2) / max(apart, 0.1))]


def right_ticks(panel: Panel, low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Placed on the left axis's scale."""
    assert panel.right
    _, scale, shift = panel.right
    ends = sorted((scale * low + shift, scale * high + shift))
    return [((value - shift) / scale, text) for value, text in number_ticks(ends[0], ends[1], most)]


def y_ticks(panel: Panel, low: float, high: float, most: int) -> list[tuple[float, str]]:
    return (log_ticks if panel.log_y else number_ticks)(low, high, most)


def time_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    first, last = np.datetime64(int(low), "s"), np.datetime64(int(high), "s")
    for unit, sizes in _TIME_STEPS:
        start, stop = (int(time.astype(f"M8[{unit}]").astype(np.int64)) for time in (first, last))
        for size in sizes:
            if (stop - start) / size <= (most if unit in "DMY" else most - 2):
                times = np.arange(start // size * size, stop + 1, size).astype(f"M8[{unit}]")
                labels = np.datetime_as_string(times, "m" if unit == "h" else unit)  # type: ignore[call-overload]
                return [
                    (x, label.replace("T", " "))
                    for x, label in zip(to_seconds(times.astype(TIME)), labels, strict=True)
                    if low <= x <= high
                ]
    return []


def padded(low: float, high: float, share: float) -> tuple[float, float]:
    margin = (high - low) * share if high - low > 1e-12 * abs(high) else max(abs(high) * 0.01, 1)
    return low - margin, high + margin


def round_below(value: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that does not exceed it."""
    power = 10.0 ** math.floor(math.log10(value))
    return max(size * power for size in (1, 2, 5) if size * power <= value * (1 + 1e-9))
