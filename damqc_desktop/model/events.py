"""Events: what a reviewer is shown and decides on."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

# Most urgent first: possible movement of the structure, then faults in the data.
MOVEMENT_KINDS = ("limit", "crack", "shift", "drift", "behaviour")
FAULT_KINDS = ("range", "stuck", "spike")
EVENT_KINDS = (*MOVEMENT_KINDS, *FAULT_KINDS, "gap")
WHOLE_RECORD_RULES = ("growth", "trend")  # such an event has no moment at which it began


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    start: np.datetime64
    end: np.datetime64
    size: float  # in the sensor's unit; days for a gap
    score: float  # how far beyond the ordinary; ranks events of one kind
    reason: str
    returned: bool | None = None  # None: too early to say
    loads_moved: bool | None = None  # None: no loads are known
    digest: int = 0  # of the raw readings from start to end, to notice when one changes
    rule: str = ""  # tells apart events of one kind that can cover the same readings


class Verdict(StrEnum):
    BAD = "bad reading"
    VALID = "valid"
    INSTRUMENT = "instrument change"
    EXPLAINED = "real and explained"
    UNEXPLAINED = "real and unexplained"
    REREAD = "awaiting a re-read"


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    reviewer: str
    at: str
    comment: str
    action: int


# What a reviewer has said of one reading.
UNDECIDED, KEPT, REJECTED = 0, 1, 2
READING_DECISIONS = ("", "kept", "rejected")
