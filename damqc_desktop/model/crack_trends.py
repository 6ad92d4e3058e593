"""The paper's status of a crack in one cycle, and the trend that three statuses make."""

from typing import NamedTuple

NO_DATA = "No data"
TOO_FEW_CYCLES = "Too few cycles"
NOT_RATED = "Not rated"


class Status(NamedTuple):
    label: str  # a word, and the paper's code
    meaning: str


# Worst first.
STATUSES = {
    "Ao": Status("Alarm (Ao)", "Over the allowable width, or a jump"),
    "Ap": Status("Unusual (Ap)", "A movement that is unusual both in its cycle and against the history"),
    "Ac": Status("Moved (Ac)", "A movement that is unusual in at most one of the two"),
    NO_DATA: Status(NO_DATA, "No sound readings"),
    "X": Status("Normal (X)", "Nothing detected"),
}
# Fill and text, on light and on dark. The status is always written too, so colour is never the only cue.
STATUS_COLOURS = {
    "Ao": (("#a63603", "#ffffff"), ("#c2410c", "#ffffff")),
    "Ap": (("#f08c3c", "#1b1b1b"), ("#f0a04b", "#1b1b1b")),
    "Ac": (("#f7e08a", "#1b1b1b"), ("#6b5a1a", "#fdf1cf")),
    NO_DATA: (("#d5dae0", "#33393f"), ("#46525e", "#e3e9ef")),
    "X": (("", "#6b7a88"), ("", "#8795a3")),
}

# Trend: (category, the three statuses that lead to it). Worst first.
TRENDS = {
    "Rapid Escalation": ("Escalation", "X X Ap, X Ap Ap, Ac Ap Ap"),
    "Sustained Escalation": ("Escalation", "Ap Ap Ap"),
    "Escalation": ("Escalation", "X X Ac, X Ac Ap, Ac Ac Ap"),
    "Rapid Fluctuation": ("Fluctuation", "Ap Ac Ap, Ap X Ap, Ac Ap X, Ac X Ap, X Ap X"),
    NOT_RATED: (NOT_RATED, ""),
    NO_DATA: (NO_DATA, ""),
    "Minor Fluctuation": ("Fluctuation", "Ap X Ac, Ac Ap Ac, Ac X Ac, X Ap Ac, X Ac X"),
    "Observation Sustained": ("Stable", "Ac Ac Ac, X Ac Ac"),
    "Mitigation": ("Mitigation", "Ap Ap Ac, Ap Ac X, Ac Ac X"),
    "Rapid Mitigation": ("Mitigation", "Ap Ap X"),
    TOO_FEW_CYCLES: (TOO_FEW_CYCLES, ""),
    "Sustained Mitigation": ("Mitigation", "Ap Ac Ac, Ap X X, Ac X X"),
    "Normal Sustained": ("Stable", "X X X"),
}
_TREND_OF = {tuple(case.split()): trend for trend, (_, cases) in TRENDS.items() for case in cases.split(", ")}


def trend_of(statuses: list[str]) -> str:
    """From the last three statuses, oldest first. Ao counts as Ap."""
    if statuses[-1] == NO_DATA:
        return NO_DATA
    trend = _TREND_OF[tuple({"Ao": "Ap", NO_DATA: "X"}.get(status, status) for status in statuses)]
    # A hole in the record may not hide a warning, and may not earn reassurance.
    warns = TRENDS[trend][0] in ("Escalation", "Fluctuation")
    return trend if warns or NO_DATA not in statuses else TOO_FEW_CYCLES
