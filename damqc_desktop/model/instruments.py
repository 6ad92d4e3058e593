"""An instrument, as the register describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.register_columns import COLUMNS
from damqc_desktop.model.times import LAST_TIME, Period, parse_time

STANDPIPE, WIRE_PIEZOMETER, PIEZOMETER = "standpipe", "vibrating-wire piezometer", "piezometer"
V_NOTCH, RECTANGULAR_WEIR, CRACK_GAUGE, EXTENSOMETER = "V-notch weir", "rectangular weir", "crack gauge", "extensometer"
INCLINOMETER, IN_PLACE, SURVEY_POINT, GNSS = "inclinometer", "in-place inclinometer", "survey point", "GNSS station"


class Type(NamedTuple):
    words: str  # a pattern for the ways of writing it
    kind: str  # of its results
    group: str  # in the project tree


# The first that matches stands.
TYPES = {
    STANDPIPE: Type("stand ?pipe|casagrande|open (well|tube)|observation well|测压管", "piezometer", "Piezometers"),
    WIRE_PIEZOMETER: Type(r"\b(vw|vibrating).*piez|^vwp$|渗压计", "piezometer", "Piezometers"),
    PIEZOMETER: Type("piez|pressure|transducer", "piezometer", "Piezometers"),
    RECTANGULAR_WEIR: Type("rect.*weir|weir.*rect", "seepage", "Weirs"),
    V_NOTCH: Type("v.?notch|三角堰", "seepage", "Weirs"),
    "weir": Type("weir|flume|flow|seep", "seepage", "Weirs"),
    IN_PLACE: Type(r"in.?place|\b(ipi|saa)\b", "displacement", "Inclinometers"),
    INCLINOMETER: Type("inclino|测斜", "displacement", "Inclinometers"),
    GNSS: Type("gnss|gps", "displacement", "Survey points"),
    SURVEY_POINT: Type("survey|prism|monument|target|marker|benchmark", "displacement", "Survey points"),
    CRACK_GAUGE: Type("crack|joint|tell.?tale|测缝", "crack", "Cracks"),
    EXTENSOMETER: Type("extenso|settlement", "displacement", "Extensometers"),
    "pendulum": Type("pendul|plumb", "displacement", "Pendulums"),
}
PROFILED, POSITIONED = (INCLINOMETER, IN_PLACE), (SURVEY_POINT, GNSS)

HAPPENINGS = INSTALLED, REZEROED, EXTENDED, RECALIBRATED, REPLACED, OUT_OF_SERVICE, IN_SERVICE, NOTE = (
    "installed", "re-zeroed", "casing extended", "recalibrated", "replaced", "out of service", "back in service",
    "note",
)  # fmt: skip
STEPS = (REZEROED, EXTENDED, RECALIBRATED, REPLACED)  # the readings may jump then


@dataclass(frozen=True)
class Happening:
    """One entry of an instrument's history."""

    since: str
    what: str
    change: float | None = None  # added to its result from then on; for a casing, how much was added to that
    note: str = ""
    photos: tuple[str, ...] = ()  # keys of stored pictures

    def __post_init__(self) -> None:
        if self.change and self.what not in STEPS:
            raise DamQCError(f"An amount goes only with one of these: {', '.join(STEPS)}.")

    @property
    def told(self) -> str:
        change = f" ({self.change:+g})" if self.change else ""
        return f"{self.since}: {self.what}{change}. {self.note}".strip()


@dataclass(frozen=True)
class Instrument:
    name: str
    site: str = ""
    type: str = ""
    facts: Mapping[str, Any] = field(
        default_factory=dict
    )  # its place, levels, dates and constants, by the register's names
    later: tuple[Mapping[str, Any], ...] = ()  # constants that changed, each with its `since`
    history: tuple[Happening, ...] = ()
    channels: tuple[int, ...] = ()  # sensors that it has besides those that bear its name

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> "Instrument":
        history = tuple(Happening(**each | {"photos": tuple(each["photos"])}) for each in body["history"])
        return cls(
            body["name"],
            body["site"],
            body["type"],
            body["facts"],
            tuple(body["later"]),
            history,
            tuple(body["channels"]),
        )

    @property
    def group(self) -> str:
        return TYPES[self.type].group if self.type in TYPES else self.type.capitalize() or "Instruments"

    @property
    def told(self) -> str:
        placed = (
            f"{COLUMNS[name].label.lower()} {self.facts[name]:g} m"
            for name in ("chainage", "offset", "top", "tip")
            if name in self.facts
        )
        return ", ".join(filter(None, (self.type, *placed)))

    @property
    def outages(self) -> list[Period]:
        """While it was out of service."""
        spans, start = [], None
        for each in sorted(self.history, key=lambda each: parse_time(each.since)):
            if each.what == OUT_OF_SERVICE and start is None:
                start = parse_time(each.since)
            elif each.what in (IN_SERVICE, REPLACED) and start is not None:
                spans.append(Period(start, parse_time(each.since) - np.timedelta64(1, "us")))
                start = None
        return spans + ([] if start is None else [Period(start, LAST_TIME)])

    @property
    def is_in_service(self) -> bool:
        return self.facts.get("status") != OUT_OF_SERVICE and not any(each.end == LAST_TIME for each in self.outages)

    @property
    def dated_facts(self) -> list[dict[str, Any]]:
        """Its constants at the start, and after each change."""
        extended = [
            {"since": each.since, "raised": each.change}
            for each in self.history
            if each.what == EXTENDED and each.change
        ]
        dated = [{"since": "", **self.facts}]
        for change in sorted([*extended, *self.later], key=lambda each: parse_time(each["since"])):
            facts = dated.pop() if dated[-1]["since"] == change["since"] else dated[-1]
            raised = {"top": round(facts["top"] + change["raised"], 9)} if "raised" in change and "top" in facts else {}
            dated.append({name: value for name, value in (facts | raised | dict(change)).items() if name != "raised"})
        return dated
