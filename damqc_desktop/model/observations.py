"""What a file says of a reading besides its number: "dry", `>50`, a remark, a quality mark, another unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# What an observation means. Where a reading has several, the later in this list stands.
MEANINGS = REMARK, UNREADABLE, DOUBTED, BOUND, VOID, STATE, OVERFLOWING, DRY, OUT = (
    "remark", "unreadable", "doubted", "bound", "void", "state", "overflowing", "dry", "out of service",
)  # fmt: skip
STATES = STATE, OVERFLOWING, DRY  # the instrument was visited, and this is what was found in place of a value


class Observation(NamedTuple):
    text: str = ""  # the file's own words
    meaning: str = REMARK
    unit: str = ""  # that of the raw value, where it is not the sensor's

    def together_with(self, other: "Observation") -> "Observation":
        texts = dict.fromkeys(filter(None, (*self.text.split("; "), *other.text.split("; "))))
        meaning = max(self.meaning, other.meaning, key=MEANINGS.index)
        return Observation("; ".join(texts), meaning, self.unit or other.unit)

    @property
    def beside_a_value(self) -> "Observation":
        """What said that there was no value is a mere remark once another file has given one."""
        return self if self.meaning in (DOUBTED, BOUND) else self._replace(meaning=REMARK)

    @property
    def shown(self) -> str:
        return "; ".join(filter(None, (self.text, self.unit and f"written in {self.unit}")))


NOTHING = Observation()


@dataclass(frozen=True, eq=False)
class Observations:
    """One for each reading, as an index into the few that differ."""

    index: np.ndarray
    table: Sequence[Observation]

    @classmethod
    def all(cls, count: int, observation: Observation = NOTHING) -> "Observations":
        return cls(np.broadcast_to(np.int32(0), count), [observation])

    @classmethod
    def end_to_end(cls, parts: Sequence["Observations"]) -> "Observations":
        if not any(parts):
            return cls.all(sum(len(part.index) for part in parts))
        places: dict[Observation, int] = {}
        moved = [np.array([places.setdefault(each, len(places)) for each in part.table], np.int32) for part in parts]
        return cls(np.concatenate([own[part.index] for own, part in zip(moved, parts, strict=True)]), list(places))

    def __bool__(self) -> bool:
        return any(each != NOTHING for each in self.table)

    def __getitem__(self, row: int) -> Observation:
        return self.table[self.index[row]]

    def of_rows(self, rows: np.ndarray | slice, count: int) -> "Observations":
        """`count` is how many rows those are."""
        if len(self.table) == 1 or not count:
            return Observations.all(count, self.table[0] if count else NOTHING)
        used, index = np.unique(self.index[rows], return_inverse=True)
        return Observations(index.astype(np.int32), [self.table[at] for at in used.tolist()])

    def where(self, chosen: Sequence[bool]) -> np.ndarray:
        """`chosen` has an entry for each of the table's."""
        return np.array(chosen)[self.index] if any(chosen) else np.zeros(len(self.index), bool)

    def meaning(self, *meanings: str) -> np.ndarray:
        return self.where([each.meaning in meanings for each in self.table])

    def together_with(self, other: "Observations") -> "Observations":
        if not self or not other:
            return self or other
        pairs, index = np.unique(self.index.astype(np.int64) * len(other.table) + other.index, return_inverse=True)
        both = (divmod(pair, len(other.table)) for pair in pairs.tolist())
        return Observations(index.astype(np.int32), [self.table[a].together_with(other.table[b]) for a, b in both])
