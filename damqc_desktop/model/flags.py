"""QARTOD quality flags."""

from enum import IntEnum

import numpy as np


class Flag(IntEnum):
    GOOD = 1
    NOT_EVALUATED = 2
    SUSPECT = 3
    FAIL = 4
    MISSING = 9

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


# Precedence rises 9, 2, 1, 3, 4, which is not the order of the codes.
_PRECEDENCE = np.zeros(10, np.uint8)
_PRECEDENCE[[Flag.NOT_EVALUATED, Flag.GOOD, Flag.SUSPECT, Flag.FAIL]] = [1, 2, 3, 4]


def worst(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(_PRECEDENCE[first] >= _PRECEDENCE[second], first, second)


def is_flagged(flags: np.ndarray) -> np.ndarray:
    return (flags == Flag.SUSPECT) | (flags == Flag.FAIL)


def unevaluated(values: np.ndarray) -> np.ndarray:
    """The flags of readings that no method has judged."""
    return np.where(np.isnan(values), np.uint8(Flag.MISSING), np.uint8(Flag.NOT_EVALUATED))
