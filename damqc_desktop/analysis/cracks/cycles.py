"""The periods by which cracks are rated."""

import re

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import TIME

_MOST_CYCLES = 2000
_UNITS = {
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("M", 12),
}


def cycle_length(cycle: str) -> np.timedelta64:
    match = re.fullmatch(r"\s*([1-9]\d{0,3})?\s*([a-z]*?)s?\s*", cycle.lower())
    units = [unit for name, unit in _UNITS.items() if match and name.startswith(match[2] or "day")]
    if not match or not units or not cycle.strip():
        raise DamQCError(f"The cycle '{cycle}' is not a length such as '1 month', '2 weeks' or '10 days'.")
    return np.int64(int(match[1] or 1) * units[0][1]).astype(f"m8[{units[0][0]}]")


def cycles(first: np.datetime64, last: np.datetime64, cycle: str) -> tuple[np.ndarray, list[str]]:
    """Edges and labels. Months follow the calendar; other lengths count from the first day."""
    length = cycle_length(cycle)
    unit = f"M8[{np.datetime_data(length.dtype)[0]}]"
    starts = np.arange(first.astype(unit), last.astype(unit) + length + np.ones_like(length), length)[
        -_MOST_CYCLES - 1 :
    ]
    edges, labels = starts.astype(TIME), [str(start) for start in starts[:-1]]
    # A few quiet days of a new cycle must not turn last month's escalation into a thing of the past.
    if len(labels) > 1 and last - edges[-2] < (edges[-1] - edges[-2]) / 2:
        return np.append(edges[:-2], last + np.timedelta64(1, "us")), [*labels[:-2], labels[-2] + "+"]
    return edges, labels
