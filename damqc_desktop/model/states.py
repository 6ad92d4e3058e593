"""How a sensor stands, and the colour that shows it in the queue, the overview, the plan and the report."""

from enum import IntEnum


class State(IntEnum):
    """Worse is higher."""

    NO_DATA = 0
    NOT_EVALUATED = 1
    GOOD = 2
    REVIEWED = 3
    FAULT = 4
    MOVEMENT = 5
    SPEEDING = 6
    WARNING = 7
    ACTION = 8

    @property
    def label(self) -> str:
        return _LOOKS[self][0]

    @property
    def sign(self) -> str:
        """Tells the states apart without colour."""
        return _LOOKS[self][3]

    def colour(self, dark: bool = False) -> str:
        return _LOOKS[self][2 if dark else 1]


# Its name, its colour on light and on dark, and its sign.
_LOOKS = {
    State.NO_DATA: ("no reading", "#ffffff", "#161b21", ""),
    State.NOT_EVALUATED: ("not evaluated", "#c3cad1", "#77838f", "?"),
    State.GOOD: ("normal", "#add3ee", "#35678b", ""),
    State.REVIEWED: ("reviewed", "#7ccbb0", "#4fb596", "✓"),
    State.FAULT: ("data fault", "#f3dd72", "#e3cb58", "×"),
    State.MOVEMENT: ("possible movement", "#dc9cc3", "#d98fb9", "◆"),
    State.SPEEDING: ("speeding up", "#7b3294", "#a060e0", "▲"),
    State.WARNING: ("warning level crossed", "#f08c00", "#f59b1e", "!"),
    State.ACTION: ("action level crossed", "#c1121f", "#f0444f", "!!"),
}
