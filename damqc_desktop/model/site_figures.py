"""A plan and a section as plain data, which the screen and the report draw alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from damqc_desktop.model.site import Section
from damqc_desktop.model.states import State


class Picture(NamedTuple):
    key: str
    data: bytes  # PNG or JPEG
    size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class PlanBase:
    """What does not change with the date. Points are complex numbers, in metres."""

    names: Sequence[str]
    symbols: Sequence[str]  # each instrument's sort, as the legend names it
    xy: np.ndarray  # NaN where it has no place
    axis: np.ndarray | None
    start: float  # the chainage of the axis's first point
    side: int  # 1 where downstream is to the right of the axis, and else -1
    north: complex | None
    sections: Sequence[tuple[Section, complex, complex]]
    has_pool: bool
    drawing: tuple[Picture, complex, complex] | None  # with its top left corner, and the step of one pixel to the right
    longest_arrow: float  # mm, at any date


@dataclass(frozen=True, eq=False)
class Plan:
    base: PlanBase
    title: str
    states: np.ndarray
    arrows: np.ndarray  # mm; NaN where there is none


@dataclass(frozen=True)
class Pipe:
    """A piezometer on a section. Levels are metres, and NaN where there is none."""

    sensor: int
    name: str
    offset: float
    top: float
    tip: float
    level: float
    is_dry: bool
    remark: str  # such as the day on which it was read, if that is another
    state: State
    warning: float
    action: float
    band: float = np.nan  # of a level that is expected, and not read


@dataclass(frozen=True, eq=False)
class SectionFigure:
    section: Section
    title: str
    pipes: Sequence[Pipe]
    line: Sequence[Sequence[int]]  # runs of pipes
    line_name: str
    pool: float
    tailwater: float
    levels: tuple[float, float]  # the lowest and highest at any date, so that the scale stays
    unit: str  # in which levels are told
    per_metre: float
    caption: str
    warning: str = ""
    other: "SectionFigure | None" = None  # whose line is drawn faintly, for comparison

    def told(self, level: float) -> str:
        return f"{level * self.per_metre:.2f} {self.unit}"
