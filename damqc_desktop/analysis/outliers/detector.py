"""What a detector is given and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from damqc_desktop.analysis.series import Series
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.job import Job

_FAIL_DEPTH = 3.0


@dataclass(eq=False)
class Detection:
    flags: np.ndarray  # good, suspect or fail
    denoised: np.ndarray
    scores: np.ndarray  # how many times the ordinary scatter each flagged reading is off
    pattern: str = ""
    evidence: Figure | None = None
    flags_from: float | None = None  # how far off its curve a reading must be, where one size says that


@dataclass(frozen=True)
class Detector:
    """`detect(series, settings, job)`. Unless the preset is `published`, it is given the series
    with its steps taken out, so that no method can flag or smooth away a movement."""

    label: str
    settings: type
    detect: Callable[[Series, Any, Job], Detection]
    least_readings: int = 30
    from_paper: bool = True  # False: there is no published form, and the preset is ignored


def grade(depth: np.ndarray, published: bool) -> np.ndarray:
    """Flags from each reading's distance, where 1 is the detector's threshold. The papers fail all beyond it."""
    flags = np.full(len(depth), Flag.GOOD, np.uint8)
    flags[depth > 1] = Flag.SUSPECT
    flags[depth > (1 if published else _FAIL_DEPTH)] = Flag.FAIL
    return flags
