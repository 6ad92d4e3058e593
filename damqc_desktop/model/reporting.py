"""What the engineer writes for the reports, and the templates that they follow."""

from dataclasses import dataclass

from damqc_desktop.model import words
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.settings import Setting
from damqc_desktop.model.site import OfASite
from damqc_desktop.model.times import Period, parse_time, show_date

SECTIONS = {
    "findings": "Summary",
    "assessment": "Assessment and recommendations",
    "site-events": "Site events",
    "loads": "Loads",
    "plan": "Plan and sections",
    "instruments": "Latest readings and limits",
    "cracks": "Cracks",
    "sensors": "Plots",
    "saved-plots": "Saved plots",
    "visits": "Visits and photographs",
    "events": "Events",
    "completeness": "Data quality",
    "excluded": "Excluded readings",
    "amendments": "Amendments",
    "methods": "Methods and sources",
}
APPENDICES = ("events", "completeness", "excluded", "amendments", "methods")
WHOLE, MONTH, YEAR, SINCE_EVENT = PERIODS = (
    "the whole record",
    "the last month",
    "the last year",
    "since the last site event",
)


def sections_in(text: str) -> tuple[str, ...]:
    wanted = text.replace(",", " ").split()
    if unknown := set(wanted) - SECTIONS.keys():
        raise DamQCError(f"'{min(unknown)}' is not a section. The sections are {words.listed(list(SECTIONS), 20)}.")
    return tuple(key for key in SECTIONS if key in wanted)


@dataclass(frozen=True)
class Template(OfASite):
    """It serves every site of the project."""

    topic = "template"
    name: str
    title: str
    period: str  # where no dates are given
    sections: tuple[str, ...] = tuple(SECTIONS)
    all_sensors: bool = False
    paper: str = "A4"

    @property
    def told(self) -> str:
        return f"the report template '{self.name}'"


def _without(*left_out: str) -> tuple[str, ...]:
    return tuple(key for key in SECTIONS if key not in left_out)


BUILT_IN = (
    Template(0, "", "standard", "Surveillance report", WHOLE),
    Template(0, "", "monthly", "Monthly surveillance report", MONTH),
    Template(0, "", "annual", "Annual surveillance report", YEAR, all_sensors=True),
    Template(0, "", "after-event", "After-event report", SINCE_EVENT, _without("saved-plots"), True),
    Template(0, "", "cracks", "Crack monitoring report", WHOLE, _without("loads", "instruments"), True),
)


COVER_FIELDS = {
    "structure": Setting("", "Structure", "Its name, as its owner knows it. Empty gives the site's name."),
    "owner": Setting("", "Owner", "The owner or client."),
    "prepared_by": Setting("", "Prepared by", "Empty gives the name of whoever writes the report."),
    "checked_by": Setting("", "Checked by", "The checker's name."),
    "approved_by": Setting("", "Approved by", "The approver's name."),
}


@dataclass(frozen=True)
class Cover(OfASite):
    topic = "cover"
    structure: str = ""  # as its owner calls it
    owner: str = ""
    prepared_by: str = ""
    checked_by: str = ""
    approved_by: str = ""
    logo: str = ""  # the key of a stored picture

    @property
    def told(self) -> str:
        return "the report's cover"


@dataclass(frozen=True)
class Assessment(OfASite):
    topic = "assessment"
    start: str
    end: str
    text: str = ""
    recommendations: str = ""

    @property
    def span(self) -> Period:
        return Period.parse(self.start, self.end)

    @property
    def told(self) -> str:
        return f"the assessment for {self.start} to {self.end}"


@dataclass(frozen=True)
class Task(OfASite):
    """An action. It stands in every report from that of the period for which it was raised, until it is closed."""

    topic = "action"
    text: str
    raised: str  # the first day of that period
    owner: str = ""
    due: str = ""
    closed: str = ""
    outcome: str = ""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise DamQCError("An action needs to say what is to be done.")
        for name in ("raised", "due", "closed"):
            if text := getattr(self, name):
                object.__setattr__(self, name, show_date(parse_time(text, end=name != "raised")))

    def is_reported_in(self, period: Period) -> bool:
        return bool(
            parse_time(self.raised) <= period.end and (not self.closed or parse_time(self.closed, True) >= period.start)
        )

    def standing(self, today: str) -> str:
        if self.closed:
            return f"Closed on {self.closed}. {self.outcome}".strip()
        return ("Overdue." if self.due and self.due < today else "Open.") + f" {self.outcome}" * bool(self.outcome)

    @property
    def told(self) -> str:
        return f"the action '{self.text[:60]}'" + ", as closed" * bool(self.closed)
