"""A crack's settings, and its rating cycle by cycle."""

from dataclasses import dataclass, field, replace

from damqc_desktop.model import units
from damqc_desktop.model.messages import Message, say
from damqc_desktop.model.settings import CommonSettings, setting

NO_DATA = "No data"
TOO_FEW_CYCLES = "Too few cycles"
NOT_RATED = "Not rated"
STATUSES = {
    "Ao": "Over a real-time limit",
    "Ap": "Unusual in this cycle and against the history",
    "Ac": "Unusual in one of the two",
    NO_DATA: "No readings",
    "X": "Nothing detected",
}
# Fill and text. The status is always written too, so colour is never the only cue.
STATUS_COLOURS = {
    "Ao": ("#a63603", "#ffffff"),
    "Ap": ("#f08c3c", "#1b1b1b"),
    "Ac": ("#f7e08a", "#1b1b1b"),
    NO_DATA: ("#c9ced4", "#33393f"),
    "X": ("#dcecf7", "#3d5668"),
}

# Trend: (category, the three statuses that lead to it, advice). Worst first.
TRENDS = {
    "Rapid Escalation": ("Escalation", "X X Ap, X Ap Ap, Ac Ap Ap", "Inspect now, and confirm the reading on site."),
    "Sustained Escalation": ("Escalation", "Ap Ap Ap", "High for three cycles. Plan a repair."),
    "Escalation": ("Escalation", "X X Ac, X Ac Ap, Ac Ac Ap", "Rising. Add this crack to the next inspection."),
    "Rapid Fluctuation": (
        "Fluctuation",
        "Ap Ac Ap, Ap X Ap, Ac Ap X, Ac X Ap, X Ap X",
        "Large movements come and go. Find what drives them.",
    ),
    NOT_RATED: (NOT_RATED, "", "Its unit is not known as a length. Give the sensor its unit, such as mm or µm."),
    NO_DATA: (NO_DATA, "", "No readings in the last cycle. Check the gauge and its logger."),
    "Minor Fluctuation": (
        "Fluctuation",
        "Ap X Ac, Ac Ap Ac, Ac X Ac, X Ap Ac, X Ac X",
        "Small movements come and go. Keep the readings coming.",
    ),
    "Observation Sustained": ("Stable", "Ac Ac Ac, X Ac Ac", "Slightly unusual, again. Keep it under observation."),
    "Mitigation": ("Mitigation", "Ap Ap Ac, Ap Ac X, Ac Ac X", "Easing. Keep to the usual reading schedule."),
    "Rapid Mitigation": ("Mitigation", "Ap Ap X", "Suddenly quiet. Check that the gauge still works."),
    TOO_FEW_CYCLES: (TOO_FEW_CYCLES, "", "A trend needs readings in three cycles in a row."),
    "Sustained Mitigation": ("Mitigation", "Ap Ac Ac, Ap X X, Ac X X", "Calmer for two cycles. Extra checks can stop."),
    "Normal Sustained": ("Stable", "X X X", "Nothing unusual in three cycles. Routine readings are enough."),
}
_TREND_OF = {tuple(case.split()): trend for trend, (_, cases, _) in TRENDS.items() for case in cases.split(", ")}


def trend_of(statuses: list[str]) -> str:
    """From the last three statuses, oldest first. Ao counts as Ap."""
    if statuses[-1] == NO_DATA:
        return NO_DATA
    trend = _TREND_OF[tuple({"Ao": "Ap", NO_DATA: "X"}.get(status, status) for status in statuses)]
    # A hole in the record may not hide a warning, and may not earn reassurance.
    warns = TRENDS[trend][0] in ("Escalation", "Fluctuation")
    return trend if warns or NO_DATA not in statuses else TOO_FEW_CYCLES


@dataclass
class CrackRating:
    """Lists have one entry for each cycle. Widths are in mm. Holds only what JSON can."""

    site: str
    crack: str
    cycles: list[str]
    edges: list[int]  # microseconds; one more than there are cycles
    statuses: list[str]
    counts: list[int]
    scores: list[float | None]
    widths: list[float | None]
    allowable: float
    width_known: bool
    growth: float | None = None  # mm a year
    growth_margin: float | None = None
    growing: bool | None = None  # None: the record is too short
    limit_date: str = ""
    opening: float = 0.0  # net of temperature, where it has opened in each of the last two cycles
    notes: list[Message] = field(default_factory=list)
    # time, size, score alone, score with the history, status, and its status in the last three runs
    detections: list[list] = field(default_factory=list)

    def until(self, tick: int) -> "CrackRating":
        """Without the cycles that start after this time."""
        kept = slice(sum(edge <= tick for edge in self.edges[:-1]))
        lists: dict = {name: getattr(self, name)[kept] for name in ("cycles", "statuses", "counts", "scores", "widths")}
        return replace(self, **lists)

    @property
    def note(self) -> str:
        return " ".join(map(say, self.notes))

    @property
    def last_three(self) -> list[str]:
        return ([NO_DATA] * 3 + self.statuses)[-3:]

    @property
    def trend(self) -> str:
        unknown_unit = any(note["code"] == "crack.unknown_unit" for note in self.notes)
        return NOT_RATED if unknown_unit else trend_of(self.last_three)

    @property
    def category(self) -> str:
        return TRENDS[self.trend][0]

    @property
    def advice(self) -> str:
        if self.growing and self.category in ("Stable", "Mitigation"):
            return "No sudden change, but it is growing steadily. Inspect it well before the limit date."
        if self.is_opening and self.category != "Escalation" and not {"Ao", "Ap"} & set(self.last_three):
            return (
                f"It has opened by {self.opening:.2f} mm in two cycles, too soon to tell from the season. "
                "Keep checking."
            )
        return TRENDS[self.trend][2]

    @property
    def is_opening(self) -> bool:
        """In a record too short for a growth rate."""
        return self.growing is None and self.opening > 0

    @property
    def persistence(self) -> int:
        """Cycles in a row, up to the last, with a detection or an alarm."""
        quiet = [index for index, status in enumerate(self.statuses) if status in ("X", NO_DATA)]
        return len(self.statuses) - 1 - max(quiet, default=-1)

    @property
    def rank(self) -> tuple[bool, bool, bool, int, float]:
        """Sorts the worst first."""
        urgent = self.category == "Escalation" or self.last_three[-1] == "Ap"
        return (
            self.last_three[-1] != "Ao",
            not urgent,
            not (self.growing or self.is_opening),
            list(TRENDS).index(self.trend),
            -(self.growth or 0),
        )

    @property
    def growth_text(self) -> str:
        if self.trend == NOT_RATED:
            return "unit not known"
        return "too short" if self.growth is None else f"{round(self.growth, 3) + 0.0:+.3f} ± {self.growth_margin:.3f}"


@dataclass(frozen=True)
class CrackSettings(CommonSettings):
    allowable_width: float = setting(
        0.4, "Allowable width", "Wider than this is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    initial_width: float = setting(
        0.0,
        "Initial width",
        "The crack's width at its first reading. At 0, only the change counts.",
        unit="mm",
        bounds=(0, 1e4),
    )
    gauge_reads: str = setting(
        "position",
        "The gauge reads",
        "'position': only its changes mean anything. 'width': the crack's true width. 'adc': converter counts.",
        choices=("position", "width", "adc"),
    )
    major_width: float = setting(
        0.5, "Major width", "From here an alarm is graded major.", unit="mm", bounds=(0.001, 1e4)
    )
    jump: float = setting(
        0.1, "Jump", "A change this large between readings is an alarm.", unit="mm", bounds=(0.001, 1e4)
    )
    least_movement: float = setting(
        0.04, "Least movement", "A periodic detection needs a lasting movement this large.", unit="mm", bounds=(0, 1e4)
    )
    cycle: str = setting("1 month", "Cycle", "Such as '1 month', '2 weeks' or '10 days'. Set it for the whole project.")
    adc_bits: int = setting(10, "Converter bits", "For a gauge that reads counts.", bounds=(1, 32))
    adc_travel: float = setting(25.0, "Gauge travel", "The length at full count.", unit="mm", bounds=(0.001, 1e4))


def millimetres_in(unit: str, heading: str, settings: CrackSettings) -> float | None:
    """In one unit of a gauge's readings. None if it states a unit that is no length that we know."""
    if settings.gauge_reads == "adc":
        return settings.adc_travel / (2**settings.adc_bits - 1)
    return units.factor(units.stated_unit(unit, heading) or "mm", "mm")


def allowable_reading(first: float, millimetres: float, settings: CrackSettings) -> float:
    """What a gauge that began at `first` reads when its crack has the allowable width."""
    if settings.gauge_reads == "width":
        return settings.allowable_width / millimetres
    return first + (settings.allowable_width - settings.initial_width) / millimetres
