"""Events: what the analysis finds, and the life that each then has in a project."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.messages import Message, say
from damqc_desktop.model.times import ticks

# Most urgent first: possible movement of the structure, then faults in the data.
DEPARTURE_KINDS = ("acceleration", "shift", "drift", "behaviour")  # from the sensor's own baseline
MOVEMENT_KINDS = ("limit", "acceleration", "crack", "shift", "drift", "behaviour")
FAULT_KINDS = ("range", "stuck", "spike")
EVENT_KINDS = (*MOVEMENT_KINDS, *FAULT_KINDS, "gap")
JUMP_RULE, GROWTH_RULE = "jump", "growth"  # of a crack; the size of its growth is in mm a year
WHOLE_RECORD_RULES = (GROWTH_RULE, "trend")  # such an event has no moment at which it began
PEAK_RULE = "peak"  # a spike in a flow, which may well have risen and fallen between two readings
SHEAR_RULE = "shear"  # at one depth of an inclinometer
RESPONSE_RULE = "response"  # a changed response to the loads, which takes the reading both ways


class Crossing(NamedTuple):
    """What a limit event has besides its start and end."""

    level: str  # warning or action; medium or major for a crack
    peak: float
    peak_time: int
    readings: int  # beyond a level


class Motion(NamedTuple):
    """What a movement has besides its size. Rates are a day, and times are microseconds."""

    margin: float  # half the 95% interval of the size
    rate_before: float
    rate_now: float
    failure_time: int | None = None  # extrapolated from inverse velocity
    failure_earliest: int | None = None
    failure_latest: int | None = None


@dataclass(frozen=True, slots=True)
class Event:
    """As one run found it."""

    kind: str
    start: np.datetime64
    end: np.datetime64
    size: float  # in the sensor's unit; days for a gap
    score: float  # how far beyond the ordinary; ranks events of one kind
    message: Message = field(hash=False)
    returned: bool | None = None  # None: too early to say
    loads_moved: bool | None = None  # None: no loads are known
    digest: int = 0  # of the raw readings from start to end, to notice when one changes
    rule: str = ""  # tells apart events of one kind that can cover the same readings
    repeats: int = 1  # the spikes, jumps or crossings in it
    crossing: Crossing | None = None
    motion: Motion | None = None

    @property
    def reason(self) -> str:
        return say(self.message)

    @property
    def lasting_step(self) -> float | None:
        """In the sensor's own unit, if it is a step that a re-zero can take out."""
        is_step = (self.kind == "shift" or self.rule == JUMP_RULE) and not self.returned
        return self.message.get("as_read", self.size) if is_step else None


_PLAIN = str.maketrans("IO", "89")  # an id is read off paper, where these look like 1 and 0
ACTIVE, ENDED, WITHDRAWN = "active", "ended", "withdrawn"


class Revision(NamedTuple):
    """One step in an event's life, and how the event stood after it. Times are microseconds."""

    at: str  # on the wall clock
    through: int  # the sensor's newest reading then
    state: str
    why: Message
    kind: str
    start: int
    end: int
    size: float

    @classmethod
    def of(cls, event: Event, at: str, through: int, state: str, why: Message) -> "Revision":
        return cls(at, through, state, why, event.kind, ticks(event.start), ticks(event.end), event.size)


def state_of(event: Event, through: int) -> str:
    """Of an event that is found in readings up to this time. Movement is active until the reading has come back."""
    over = event.returned if event.kind in MOVEMENT_KINDS else ticks(event.end) < through + (event.kind == "gap")
    return ENDED if over else ACTIVE


def new_event_id(sensor_name: str, event: Event, taken: set[str]) -> str:
    """From the event as first found, so that copies of a project that both find it agree. Adds to `taken`."""
    facts = [sensor_name, event.kind, event.rule, ticks(event.start), event.digest]
    while (
        key := "E"
        + base64.b32encode(hashlib.sha256(json.dumps(facts).encode()).digest()[:5]).decode().translate(_PLAIN)
    ) in taken:
        facts.append(0)
    taken.add(key)
    return key


@dataclass(frozen=True, slots=True)
class StoredEvent:
    """An event in a project. It keeps its id for life, and is never deleted."""

    id: str
    event: Event  # as it was last found
    revisions: tuple[Revision, ...]
    found: bool = True  # by the latest run
    part_of: str = ""  # the event that has taken it in

    @property
    def state(self) -> str:
        return self.revisions[-1].state


class Verdict(StrEnum):
    BAD = "bad reading"
    VALID = "valid"
    INSTRUMENT = "instrument change"
    EXPLAINED = "real and explained"
    UNEXPLAINED = "real and unexplained"
    REREAD = "awaiting a re-read"


class Seen(NamedTuple):
    """An event as its reviewer saw it."""

    kind: str
    rule: str
    start: int
    end: int
    size: float
    score: float
    digest: int
    returned: bool | None
    repeats: int | None  # format 1 kept neither this nor the next
    readings: int | None
    revisions: int


class Check(NamedTuple):
    """A second person's word on a decision, which leaves the decision as it is."""

    confirms: bool  # else it queries it
    reviewer: str
    at: str
    comment: str
    action: int

    @property
    def told(self) -> str:
        return f"{'confirmed' if self.confirms else 'queried'} by {self.reviewer}"


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    reviewer: str
    at: str
    comment: str
    action: int
    seen: Seen
    checks: tuple[Check, ...] = ()
    rival: str = ""  # while two copies of the project have decided the event differently: how

    @property
    def queries(self) -> list[Check]:
        """Those that their checkers have not since withdrawn, by confirming."""
        return [each for each in {each.reviewer: each for each in self.checks}.values() if not each.confirms]


def is_unexplained(decisions: Sequence[Decision]) -> bool:
    """By an event's decisions, oldest first. Asking for a re-read closes nothing."""
    last = [each for each in decisions if each.verdict != Verdict.REREAD][-1:]
    return any(each.verdict == Verdict.UNEXPLAINED or Verdict.UNEXPLAINED.value in each.rival for each in last)


# What a reviewer has said of one reading.
UNDECIDED, KEPT, REJECTED = 0, 1, 2
READING_DECISIONS = ("", "kept", "rejected")
