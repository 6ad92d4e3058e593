"""What an analysis says about one sensor."""

from dataclasses import dataclass, field

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.figures import Figure


def unchecked_note(why: str) -> str:
    return f"Not fully checked against the loads: {why}." if why else ""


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
    note: str = ""  # why readings were not evaluated
    model_note: str = ""  # how well the load model did, or why there is none
    unchecked: str = ""  # why it was not set against all its loads, where it should have been
    evidence: Figure | None = None  # how the method decided; not stored

    @classmethod
    def blank(cls, flags: np.ndarray, note: str = "") -> "Result":
        size = len(flags)
        return cls(flags, np.full(size, np.nan), np.full(size, np.nan), np.zeros(size, bool), note=note)
