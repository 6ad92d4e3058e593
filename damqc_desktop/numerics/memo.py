"""Lets a run take over what an earlier run worked out from the same inputs.

A long record is worked on in pieces counted from its start, so new readings change only the last.
Each result is filed under a digest of all that it rests on: with or without a memo, the answer is the same.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xxhash


def pieces(count: int, length: int, context: int) -> list[tuple[slice, slice]]:
    """(own rows, rows with context) of each piece. A short remainder joins the last piece."""
    starts = list(range(0, max(count - length // 4, 1), length))
    return [
        (slice(start, stop), slice(max(start - context, 0), min(stop + context, count)))
        for start, stop in zip(starts, [*starts[1:], count], strict=True)
    ]


def digest(*inputs: Any) -> str:
    """Of arrays, and of anything that its repr describes in full."""
    parts = [xxhash.xxh3_64_intdigest(each.ravel("K").data) if type(each) is np.ndarray else each for each in inputs]
    return xxhash.xxh3_64_hexdigest(repr(parts).encode())


class Memo:
    """`earlier` is the last run's `facts`, and `arrays` are its outputs, by name."""

    def __init__(
        self, earlier: Mapping[str, Any] | None = None, arrays: Mapping[str, np.ndarray] | None = None
    ) -> None:
        self._earlier = earlier or {}
        self.arrays = dict(arrays or {})
        self.facts: dict[str, Any] = {}

    def recall(self, key: str, make: Callable[[], Any]) -> Any:
        """For what JSON can hold."""
        self.facts[key] = self._earlier[key] if key in self._earlier else make()
        return self.facts[key]

    def recall_rows(self, key: str, name: str, rows: slice, make: Callable[[], np.ndarray]) -> np.ndarray:
        """For rows of an output, which the project holds already."""
        key = f"{key}:{rows.start}"
        self.facts[key] = name
        known = key in self._earlier and len(self.arrays.get(name, ())) >= rows.stop
        return self.arrays[name][rows] if known else make()
