"""What an analysis says about one sensor."""

from dataclasses import dataclass, field

import numpy as np

from damqc_desktop.model.crack_answer import CrackAnswer
from damqc_desktop.model.events import Event
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.messages import Message, say


@dataclass(eq=False)
class Result:
    """Each array has one entry for each of the sensor's readings."""

    flags: np.ndarray
    denoised: np.ndarray
    expected: np.ndarray  # the load model's prediction; NaN where there is none
    extrapolated: np.ndarray  # the loads were outside those that the model was fitted on
    events: list[Event] = field(default_factory=list)
    method: str = ""
    pattern: str = ""
    band: float = float("nan")  # half the width of the band around `expected`
    earlier_bands: list[tuple[int, float]] = field(default_factory=list)  # before each new normal: (its time, band)
    why_not_evaluated: Message | None = None
    about_model: Message | None = None  # how well the load model did, or why there is none
    why_unchecked: Message | None = None  # what the checks for movement had to leave out
    steps: list[int] = field(default_factory=list)  # when a thermometer or a battery stepped, with an event or not
    crack: CrackAnswer | None = None
    flags_from: float | None = None  # how far off its curve the method needs a reading to be; not stored
    evidence: Figure | None = None  # how the method decided; not stored

    @classmethod
    def blank(cls, flags: np.ndarray) -> "Result":
        size = len(flags)
        return cls(flags, np.full(size, np.nan), np.full(size, np.nan), np.zeros(size, bool))

    @property
    def note(self) -> str:
        return say(self.why_not_evaluated)

    @property
    def model_note(self) -> str:
        return say(self.about_model)

    @property
    def unchecked(self) -> str:
        return say(self.why_unchecked)

    def bands(self, times: np.ndarray) -> np.ndarray:
        ends, widths = [end for end, _ in self.earlier_bands], [band for _, band in self.earlier_bands]
        return np.array([*widths, self.band], float)[np.searchsorted(ends, times.view(np.int64), "right")]
