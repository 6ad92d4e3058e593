"""Cuts the sum of the fitted shapes into movements, whichever shapes happened to make it up."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from damqc_desktop.analysis.baseline.constants import BACK, BESIDE, MINOR, OWN_EVENT
from damqc_desktop.analysis.movement.shapes import Driver


@dataclass(eq=False)
class Movement:
    first: int  # the last mean before it
    last: int  # the mean by which it is complete
    path: np.ndarray  # at every mean, from where it set out
    driver: Driver | None = None  # of a changed response

    @property
    def top(self) -> int:
        return int(np.abs(self.path).argmax())

    @property
    def has_returned(self) -> bool:
        return not self.driver and bool(abs(self.path[-1]) < BACK * abs(self.path[self.top]))


def _stretch(total: np.ndarray, first: int, last: int) -> Movement:
    return Movement(first, last, total[np.arange(len(total)).clip(first, last)] - total[first])


def _carries_on(earlier: Movement, later: Movement, days: np.ndarray) -> bool:
    """What follows on or eases off, and what soon undoes it. Anything much faster is news."""
    height, change = earlier.path[earlier.top], later.path[-1]
    lasted, lasts = days[earlier.top] - days[earlier.first], days[later.last] - days[later.first]
    adjoins, left = later.first <= earlier.last + BESIDE, (earlier.path[-1] + change) / height
    if abs(change) < MINOR * abs(height) or (abs(height) < MINOR * abs(change) and lasted < OWN_EVENT * lasts):
        return adjoins
    if earlier.has_returned:
        return bool(adjoins and abs(left) < abs(earlier.path[-1] / height))  # the rest of its way back
    fastest = np.abs(np.diff(earlier.path) / np.diff(days)).max()
    if abs(change) / lasts > OWN_EVENT * fastest and earlier.top - earlier.first > OWN_EVENT * BESIDE:
        return False
    soon = days[later.first] - days[earlier.last] <= BESIDE * max(lasted, lasts)
    return bool(soon if abs(left) < BACK else adjoins and left > 0)


def movements_along(days: np.ndarray, total: np.ndarray, knots: list[int], smallest: float) -> list[Movement]:
    """`knots` are the means at which a shape starts, peaks or ends."""
    found: list[Movement] = []
    turns = np.flatnonzero(np.diff(np.sign(np.diff(total)))) + 1
    for first, last in pairwise(np.union1d(knots, turns).astype(int).tolist()):
        if total[last] != total[first]:
            later = _stretch(total, first, last)
            if found and _carries_on(found[-1], later, days):
                later = _stretch(total, found.pop().first, last)
            found.append(later)
    # A return that took several stretches is only now whole.
    joined: list[Movement] = []
    for later in (each for each in found if abs(each.path[each.top]) >= smallest):
        if joined and later.path[-1] * joined[-1].path[-1] < 0 and _carries_on(joined[-1], later, days):
            later = _stretch(total, joined.pop().first, later.last)
        joined.append(later)
    return joined
