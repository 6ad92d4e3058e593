"""What the engineer says of a site: its axis, drawing, sections, events and saved plots. Lengths are in metres.

Offsets are positive downstream."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import Period, parse_time, show_time

Points = tuple[tuple[float, float], ...]
DRAWING_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".dxf")
FARTHEST = 1e8  # beyond any grid's coordinates
_MOST_POINTS = 2000


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


def _check_points(points: Points, what: str, fewest: int) -> None:
    if points and len(set(points)) < fewest:
        raise DamQCError(f"{what} needs at least {fewest} different points.")
    if len(points) > _MOST_POINTS:
        raise DamQCError(f"{what} may have up to {_MOST_POINTS:,} points.")
    if not all(abs(number) < FARTHEST for point in points for number in point):
        raise DamQCError(f"{what} has a number that is too large to be a length in metres.")


@dataclass(frozen=True)
class OfASite:
    """One record of the project. Saving another with its id replaces it."""

    topic: ClassVar[str]
    id: int
    site: str

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Self:
        return cls(**{name: _as_tuples(value) for name, value in body.items()})

    @property
    def told(self) -> str:
        return f"the {self.topic}"


@dataclass(frozen=True)
class Axis(OfASite):
    """Ties chainage and offset to eastings and northings. A curved dam has more than two points."""

    topic = "axis"
    points: Points  # eastings and northings, by rising chainage
    start: float = 0.0  # the chainage of the first
    downstream: str = "right"  # or left, looking along it

    def __post_init__(self) -> None:
        _check_points(self.points, "The axis", 2)
        if any(first == second for first, second in zip(self.points, self.points[1:], strict=False)):
            raise DamQCError("The axis has the same point twice in a row.")
        if self.points[:1] == self.points[-1:]:
            raise DamQCError("The axis needs two different ends.")


class Place(NamedTuple):
    first: float  # a chainage, or an easting
    second: float  # an offset, or a northing
    on_grid: bool = False


@dataclass(frozen=True)
class Drawing(OfASite):
    """A picture under the plan, placed by two of its points."""

    topic = "drawing"
    name: str
    picture: str  # the key of a stored PNG or JPEG
    size: tuple[int, int]
    pixels: Points  # from its top left corner
    places: tuple[Place, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "places", tuple(Place(*each) for each in self.places))
        _check_points(tuple(each[:2] for each in self.places), "The drawing's place", 2)
        if math.dist(*self.pixels) < max(self.size) / 100:
            raise DamQCError("The two points are too close together on the drawing. Choose two that are far apart.")

    @property
    def told(self) -> str:
        return f"the drawing {self.name}"


@dataclass(frozen=True)
class Section(OfASite):
    """Its lines are offsets and elevations."""

    topic = "section"
    chainage: float
    name: str = ""
    ground: Points = ()
    zones: tuple[tuple[str, Points], ...] = ()  # each with its name and outline
    design: Points = ()  # the design phreatic or uplift line
    reach: float = 15.0  # instruments within so many metres of its chainage are drawn on it
    off_the_line: tuple[str, ...] = ()  # piezometers that the measured line must not pass through

    def __post_init__(self) -> None:
        _check_points(self.ground, "The ground", 2)
        _check_points(self.design, "The design line", 2)
        for name, outline in self.zones:
            _check_points(outline, f"The zone '{name}'", 3)

    @property
    def title(self) -> str:
        return f"{self.name}, chainage {self.chainage:g}" if self.name else f"Chainage {self.chainage:g}"

    @property
    def told(self) -> str:
        return f"the section at chainage {self.chainage:g}"


EVENT_KINDS = ("earthquake", "flood", "grouting", "drawdown", "blasting", "works", "other")


@dataclass(frozen=True)
class SiteEvent(OfASite):
    topic = "site event"
    kind: str
    start: str  # a day, or a day and time
    end: str = ""
    name: str = ""

    def __post_init__(self) -> None:
        if not self.start or Period.parse(self.start, self.start).end - self.span.start >= np.timedelta64(1, "D"):
            raise DamQCError("Give the day on which it began, as 2024-03-31 or 2024-03-31 14:30.")

    @classmethod
    def typed(cls, key: int, site: str, kind: str, start: str, end: str, name: str) -> Self:
        """With its dates written in one way."""
        dates = (
            text.strip() and (show_time(parse_time(text)) if ":" in text else text.strip()) for text in (start, end)
        )
        made = cls(key, site, kind, next(dates), next(dates), name.strip())
        if made.span.start > np.datetime64("today") + np.timedelta64(2, "D"):  # in any time zone
            raise DamQCError(f"{made.start} has not come yet. Record an event once it has begun.")
        return made

    @property
    def span(self) -> Period:
        return Period.parse(self.start, self.end or self.start)

    @property
    def title(self) -> str:
        return self.name or ("Site event" if self.kind == "other" else self.kind.capitalize())

    @property
    def when(self) -> str:
        return f"{self.start} to {self.end}" if self.end else self.start

    @property
    def told(self) -> str:
        return f"the site event '{self.title}' of {self.when}"


AGAINST_TIME, AGAINST_POOL = "time", "pool"
MOST_PLOTTED = 16


@dataclass(frozen=True)
class SavedPlot(OfASite):
    topic = "plot"
    name: str
    sensors: tuple[int, ...]
    against: str = AGAINST_TIME
    with_pool: bool = True
    downwards: bool = False  # for depths
    years: float = 0.0  # back from the newest reading; 0 shows the whole record

    def __post_init__(self) -> None:
        if not self.name:
            raise DamQCError("The plot needs a name.")
        if not 0 < len(self.sensors) <= MOST_PLOTTED:
            raise DamQCError(f"Choose between 1 and {MOST_PLOTTED} sensors for a plot.")

    @property
    def told(self) -> str:
        return f"the plot '{self.name}'"
