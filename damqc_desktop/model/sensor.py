"""A sensor's readings, and how sensors are told apart by name."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import TIME

_LARGEST = 1e39  # no logger can write more; sums of such numbers overflow, so they count as none, as infinity does


@dataclass(eq=False)
class Sensor:
    """Readings in time order. `raw` is as the file had it; `values` is what analyses see:
    missing-value codes are NaN there, and corrections are applied."""

    name: str
    times: np.ndarray
    values: np.ndarray
    unit: str = ""
    kind: str = "other"
    site: str = ""
    logger: str = ""  # a serial number, a sheet, or the identifier in a long table
    channel: str = ""  # the column's heading
    utc_offset: int | None = None  # minutes; None where the file does not say
    raw: np.ndarray = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        self.times = np.ascontiguousarray(self.times, TIME)
        self.values = np.ascontiguousarray(self.values, float)
        if self.values.ndim != 1 or self.times.shape != self.values.shape or np.isnat(self.times).any():
            raise DamQCError(f"{self.name}: every value needs one time.")
        if not len(self.raw):
            self.raw = self.values
        if (no_number := np.abs(self.values) > _LARGEST).any():
            self.values = np.where(no_number, np.nan, self.values)
        clock = self.times.view(np.int64)
        if (clock[1:] < clock[:-1]).any():
            order = np.argsort(clock, kind="stable")
            self.times, self.values, self.raw = self.times[order], self.values[order], self.raw[order]

    def __len__(self) -> int:
        return len(self.times)

    def digest(self, rows: slice) -> int:
        """Changes if one of these raw readings does."""
        return zlib.crc32(self.raw[rows].tobytes())


def distinct_names(origins: Sequence[tuple[str, str, str]]) -> list[str]:
    """One name for each (site, logger, name), qualified only where two would clash."""
    names = [name for _, _, name in origins]
    for depth in (1, 0):
        seen = Counter(names)
        for index, origin in enumerate(origins):
            if seen[names[index]] > 1 and origin[depth] not in ("", origin[2]):
                names[index] = f"{origin[depth]} / {names[index]}"
    taken: set[str] = set()
    for index, name in enumerate(names):
        copy = 1
        while names[index] in taken:
            copy += 1
            names[index] = f"{name} ({copy})"
        taken.add(names[index])
    return names


def locate(times: np.ndarray, raw: np.ndarray, in_times: np.ndarray, in_raw: np.ndarray) -> np.ndarray:
    """Where each reading, known by time and raw value, stands in a sorted record; -1 if absent."""
    found = np.full(len(times), -1)
    at, stop = in_times.searchsorted(times), in_times.searchsorted(times, "right")
    waiting = np.flatnonzero(at < stop)
    while len(waiting):
        other = in_raw[at[waiting]]
        same = (other == raw[waiting]) | (np.isnan(other) & np.isnan(raw[waiting]))
        found[waiting[same]] = at[waiting[same]]
        at[waiting] += 1
        waiting = waiting[~same & (at[waiting] < stop[waiting])]
    return found


def without_codes(raw: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    return np.where(np.isin(raw, codes), np.nan, raw) if len(codes) else raw
