"""A sensor's readings, and how sensors are told apart by name."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.figures import quantity_label
from damqc_desktop.model.observations import STATES, Observation, Observations
from damqc_desktop.model.times import TIME
from damqc_desktop.model.units import Conversion

_LARGEST = 1e39  # no logger can write more; sums of such numbers overflow, so they count as none, as infinity does


class Device(NamedTuple):
    """Where a file says that its readings come from."""

    station: str = ""
    serial: str = ""
    table: str = ""  # a logger's table or array, or a workbook's sheet

    @property
    def name(self) -> str:
        return " ".join(dict.fromkeys(filter(None, self)))


@dataclass(eq=False)
class Sensor:
    """Readings in time order. `raw` is as the file had it; `values` is what analyses see:
    missing-value codes are NaN there, other units are converted, and corrections are applied."""

    name: str
    times: np.ndarray
    values: np.ndarray
    unit: str = ""
    kind: str = "other"
    site: str = ""
    logger: str = ""  # the device's name, or the identifier in a long table
    channel: str = ""  # the column's heading
    utc_offset: int | None = None  # minutes; None where the file does not say
    raw: np.ndarray = field(default_factory=lambda: np.empty(0))
    observations: Observations = field(default_factory=lambda: Observations.all(0))
    device: Device = field(default_factory=Device)

    def __post_init__(self) -> None:
        self.times = np.ascontiguousarray(self.times, TIME)
        self.values = np.ascontiguousarray(self.values, float)
        if self.values.ndim != 1 or self.times.shape != self.values.shape or np.isnat(self.times).any():
            raise DamQCError(f"{self.name}: every value needs one time.")
        if not len(self.raw):
            self.raw = self.values
        if not len(self.observations.index):
            self.observations = Observations.all(len(self.times))
        if (no_number := np.abs(self.values) > _LARGEST).any():
            self.values = np.where(no_number, np.nan, self.values)
        clock = self.times.view(np.int64)
        if (clock[1:] < clock[:-1]).any():
            order = np.argsort(clock, kind="stable")
            self.times, self.values, self.raw = self.times[order], self.values[order], self.raw[order]
            self.observations = self.observations.of_rows(order, len(order))

    @property
    def label(self) -> str:
        """For the axis of a plot."""
        return quantity_label(self.kind, self.unit, self.name)

    def __len__(self) -> int:
        return len(self.times)

    def only(self, rows: np.ndarray | slice) -> "Sensor":
        times = self.times[rows]
        observations = self.observations.of_rows(rows, len(times))
        return replace(self, times=times, values=self.values[rows], raw=self.raw[rows], observations=observations)

    def followed_by(self, others: Sequence["Sensor"]) -> "Sensor":
        parts = [self, *others]
        times, values, raw = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("times", "values", "raw")
        )
        observations = Observations.end_to_end([part.observations for part in parts])
        return replace(self, times=times, values=values, raw=raw, observations=observations)

    def in_unit(self, unit: str, convert: Conversion) -> "Sensor":
        """The raw values stay as they were written, and each says in what."""
        if convert == Conversion():
            return replace(self, unit=unit)
        written = self.observations.together_with(Observations.all(len(self), Observation(unit=self.unit)))
        return replace(self, unit=unit, values=convert(self.values), observations=written)

    @property
    def heard(self) -> np.ndarray:
        """Where it has a value, or was found in a state such as dry. Neither is a gap."""
        valued = ~np.isnan(self.values)
        return valued | self.observations.meaning(*STATES) if self.observations else valued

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
    taken, copies = set[str](), Counter[str]()
    for index, name in enumerate(names):
        while names[index] in taken:
            copies[name] += 1
            names[index] = f"{name} ({copies[name] + 1})"
        taken.add(names[index])
    return names


def _as_pairs(times: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """Complex numbers sort by their real part and then by the other."""
    pairs = times.view(np.int64).astype(complex)
    pairs.imag = np.where(np.isnan(raw), np.inf, raw)
    return pairs


def locate(times: np.ndarray, raw: np.ndarray, in_times: np.ndarray, in_raw: np.ndarray) -> np.ndarray:
    """Where each reading, known by time and raw value, stands in a sorted record; -1 if absent."""
    if not len(in_times):
        return np.full(len(times), -1)
    wanted, pairs = _as_pairs(times, raw), _as_pairs(in_times, in_raw)
    order = np.argsort(pairs, kind="stable")
    at = order[pairs[order].searchsorted(wanted).clip(max=len(order) - 1)]
    return np.where((pairs[at] == wanted) & (in_times[at] == times), at, -1)


def without_codes(raw: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    return np.where(np.isin(raw, codes), np.nan, raw) if len(codes) else raw
