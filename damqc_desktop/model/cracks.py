"""What is known of one crack: the plain answer, and the paper's rating cycle by cycle."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import Advice, advise
from damqc_desktop.model.crack_answer import ACCELERATING, CLOSING, OPENING, STILL, UNKNOWN, CrackAnswer, Standing
from damqc_desktop.model.crack_trends import NO_DATA, NOT_RATED, STATUSES, TRENDS, trend_of
from damqc_desktop.model.events import Verdict
from damqc_desktop.model.messages import say
from damqc_desktop.model.times import from_ticks, show_date, show_time

_GROWING = {ACCELERATING: True, OPENING: True, CLOSING: False, STILL: False, UNKNOWN: None}
OVER, WITHIN, NOT_CHECKED = "over", "within", "not checked"


class Anomaly(NamedTuple):
    """One reading that a periodic analysis has found. The scores are those of the last run that found it."""

    tick: int
    size: float  # mm
    alone: float
    with_history: float  # 0 where there was nothing to compare with
    status: str
    statuses: list[str]  # when the record is judged up to each of the last three cycles
    temperature: float | None = None
    humidity: float | None = None
    temperature_difference: float | None = None  # since the reading before
    humidity_difference: float | None = None

    @property
    def trend(self) -> str:
        return trend_of(self.statuses)


@dataclass
class CrackRating:
    """Lists have one entry for each cycle; a hand-read gauge's cycles are its visits. Widths are in mm."""

    site: str
    crack: str
    cycles: list[str]
    edges: list[int]  # microseconds; one more than there are cycles
    statuses: list[str]
    counts: list[int]
    scores: list[float | None]
    widths: list[float | None]
    detections: list[list] = field(default_factory=list)  # the fields of each anomaly
    silent_days: float = 0.0
    answer: CrackAnswer = field(default_factory=CrackAnswer)
    standing: Standing = field(default_factory=Standing)
    judged_at: list[str] = field(default_factory=list)  # the last three cycles, where `until` has cut them off

    @classmethod
    def of(cls, cycles: Mapping[str, Any], answer: Mapping[str, Any] | None) -> "CrackRating":
        """From the two stored results. That of an earlier release has no answer but its growth rate."""
        own = {name: value for name, value in cycles.items() if name in cls.__dataclass_fields__}
        return cls(**own, answer=CrackAnswer(**answer) if answer else CrackAnswer.of_growth(cycles))

    def until(self, tick: int) -> "CrackRating":
        """Without the cycles that start after this time."""
        kept = slice(sum(edge <= tick for edge in self.edges[:-1]))
        lists: dict = {name: getattr(self, name)[kept] for name in ("cycles", "statuses", "counts", "scores", "widths")}
        judged_at = self.judged_at or self.cycles[-3:]
        return replace(
            self, **lists, detections=[each for each in self.detections if each[0] <= tick], judged_at=judged_at
        )

    @property
    def last_cycles(self) -> str:
        """Those that its anomalies' statuses belong to."""
        return ", ".join(self.judged_at or self.cycles[-3:])

    @property
    def anomalies(self) -> list[Anomaly]:
        # A rating stored by an earlier release may have no statuses.
        found = (Anomaly(*each) for each in self.detections)
        return [each if each.statuses else each._replace(statuses=[NO_DATA, NO_DATA, each.status]) for each in found]

    @property
    def is_rated(self) -> bool:
        is_the_gauges = self.standing.motion.verdict == Verdict.INSTRUMENT
        return self.standing.in_service and not (self.answer.fault or self.silent_days or is_the_gauges)

    @property
    def last_three(self) -> list[str]:
        return ([NO_DATA] * 3 + self.statuses)[-3:]

    @property
    def trend(self) -> str:
        return trend_of(self.last_three) if self.is_rated else NO_DATA if self.silent_days else NOT_RATED

    @property
    def category(self) -> str:
        return TRENDS[self.trend][0]

    @property
    def persistence(self) -> int:
        """Cycles in a row, up to the last, with a detection or an alarm."""
        quiet = [index for index, status in enumerate(self.statuses) if status in ("X", NO_DATA)]
        return len(self.statuses) - 1 - max(quiet, default=-1)

    @property
    def growth(self) -> float | None:
        """In mm a year."""
        return self.answer.rate if self.is_rated else None

    @property
    def growth_margin(self) -> float | None:
        return self.answer.margin if self.is_rated else None

    @property
    def growing(self) -> bool | None:
        """None where that cannot be told."""
        return _GROWING[self.answer.motion] if self.is_rated else None

    @property
    def width_known(self) -> bool:
        """A sudden fall may be a re-zero, which would make the gauge read too little from then on."""
        is_real = self.standing.fall.verdict in (Verdict.VALID, Verdict.EXPLAINED, Verdict.UNEXPLAINED)
        return self.answer.width_known and (self.answer.fall is None or is_real)

    @property
    def width(self) -> float | None:
        return self.answer.width if self.width_known else None

    @property
    def limit(self) -> str:
        if self.answer.measured and self.answer.measured["width"] > self.answer.allowable:
            return OVER
        return OVER if self.answer.is_over else WITHIN if self.width_known and self.is_rated else NOT_CHECKED

    @property
    def limit_date(self) -> str:
        if self.limit == OVER and self.answer.measured and not self.answer.is_over:
            return show_date(from_ticks(self.answer.measured["at"]))
        return "" if self.limit == NOT_CHECKED else self.answer.limit_date

    @property
    def last_reading(self) -> str:
        return "" if self.answer.last_reading is None else show_date(from_ticks(self.answer.last_reading))

    @property
    def width_text(self) -> str:
        return f"{'?' if self.width is None else f'{self.width:.2f}'} / {self.answer.allowable:g}"

    @property
    def change_texts(self) -> list[str]:
        return ["" if each is None or not self.is_rated else words.signed(each, 2) for each in self.answer.changes]

    @property
    def rate_text(self) -> str:
        return self.answer.rate_text * self.is_rated

    @property
    def limit_text(self) -> str:
        return {OVER: f"passed {self.limit_date}", WITHIN: self.limit_date, NOT_CHECKED: NOT_CHECKED}[self.limit]

    @cached_property
    def advised(self) -> Advice:
        return advise(self)

    @property
    def state(self) -> str:
        return self.advised.state

    @property
    def reason(self) -> str:
        return say(self.advised.reason)

    @property
    def advice(self) -> str:
        return say(self.advised.action)

    @property
    def note(self) -> str:
        return say(self.advised.caveats)

    @property
    def rank(self) -> tuple[int, bool, bool, int, float]:
        """Sorts the worst first."""
        urgency, place = self.advised.urgency, self.advised.place
        return urgency, self.state != ACCELERATING, self.limit != OVER, place, -abs(self.growth or 0)

    def status_in(self, start: int, end: int) -> str:
        """The worst of the cycles that start in this span; empty where none does."""
        own = self.statuses[bisect_left(self.edges, start) : bisect_left(self.edges, end)]
        return min(own, key=list(STATUSES).index, default="")


def shared_columns(ratings: Sequence[CrackRating]) -> tuple[list[str], list[int]]:
    """The labels and edges of a grid of these cracks: the cycles, or the visits where all are read by hand."""
    logged = [each for each in ratings if not each.answer.by_visit and each.cycles]
    if logged:
        longest = max(logged, key=lambda each: each.edges[-1])
        return longest.cycles, longest.edges[: len(longest.cycles) + 1]
    visits = dict(sorted({pair for each in ratings for pair in zip(each.edges, each.cycles, strict=False)}))
    return list(visits.values()), [*visits, max(visits, default=0) + 1]


ABOUT_ANOMALIES = (
    "Each anomaly is judged again at the end of each of the last three cycles: X is not found or not yet there, Ac "
    "unusual in one analysis, Ap in both. Its trend says whether it still stands out, not whether the crack "
    "still moves. "
    "Alarms (Ao) are no part of it."
)


def anomaly_rows(rating: CrackRating, newest: int | None = None) -> list[list[str]]:
    """For the screen and the page. The first row is the heading."""

    def weather(value: float | None, difference: float | None) -> str:
        return (
            ""
            if value is None
            else f"{value:.1f}" + ("" if difference is None else f" ({words.signed(difference, 1)})")
        )

    rows = [
        [
            show_time(from_ticks(each.tick)),
            words.signed(each.size, 3),
            ", ".join(each.statuses),
            each.trend,
            f"{each.alone:.2f}" + f" / {each.with_history:.2f}" * bool(each.with_history),
            weather(each.temperature, each.temperature_difference),
            weather(each.humidity, each.humidity_difference),
        ]
        for each in rating.anomalies[-newest if newest else 0 :]
    ]
    return [["Time", "Size (mm)", "Statuses", "Trend", "Scores", "Temp. (change)", "Humidity (change)"], *rows]
