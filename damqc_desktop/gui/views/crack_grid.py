"""The risk-trend grid: each crack's plain answer beside the paper's statuses."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtGui import QResizeEvent

from damqc_desktop.gui import theme
from damqc_desktop.gui.views.heat_table import Cell, HeatTable, Side
from damqc_desktop.gui.widgets import tr
from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.crack_answer import CHANGE_DAYS, STILL, UNKNOWN
from damqc_desktop.model.crack_trends import STATUS_COLOURS, STATUSES, TRENDS
from damqc_desktop.model.cracks import NOT_CHECKED, OVER, CrackRating, shared_columns

_LEAST_CYCLES = 3
_NOTABLE = 0.02  # mm


class _Column(NamedTuple):
    title: str
    sample: str  # of its widest text
    text: Callable[[CrackRating], str]
    order: Callable[[CrackRating], Any]
    look: Callable[[CrackRating], str]  # a colour of the theme
    kept_until: int  # on a narrow screen, the lowest go first


def _by_urgency(rating: CrackRating) -> str:
    return (
        "alert"
        if rating.advised.urgency == Urgency.THIS_WEEK
        else "text"
        if rating.growing is not False or rating.advised.urgency < Urgency.ROUTINE
        else "faint"
    )


def _by_motion(rating: CrackRating) -> str:
    return _by_urgency(rating) if rating.answer.motion not in (STILL, UNKNOWN) else "faint"


def _by_limit(rating: CrackRating) -> str:
    return "alert" if rating.limit == OVER else "faint" if rating.limit == NOT_CHECKED else "text"


def _change(at: int) -> _Column:
    def size(rating: CrackRating) -> float:
        return (rating.answer.changes[at] or 0) * rating.is_rated

    def look(rating: CrackRating) -> str:
        return "text" if abs(size(rating)) >= _NOTABLE else "faint"

    return _Column(
        f"{CHANGE_DAYS[at]} days",
        "+0.00",
        lambda each: each.change_texts[at],
        lambda each: -size(each),
        look,
        (2, 6, 3)[at],
    )


_COLUMNS = (
    _Column(
        "Answer", "Cannot tell yet", lambda each: tr(each.state).capitalize(), lambda each: each.rank, _by_urgency, 9
    ),
    _Column(
        "Width / allowable", "00.00 / 0.4", lambda each: each.width_text, lambda each: -(each.width or 0), _by_limit, 8
    ),
    *map(_change, range(len(CHANGE_DAYS))),
    _Column(
        "Rate (mm a year)",
        "+0.00 ± 0.000",
        lambda each: each.rate_text,
        lambda each: -(each.growth or 0),
        _by_motion,
        7,
    ),
    _Column(
        "Limit date",
        "passed 2000-00-00",
        lambda each: each.limit_text,
        lambda each: each.limit_date or "~",
        _by_limit,
        5,
    ),
    _Column(
        "Last reading",
        "2000-00-00",
        lambda each: each.last_reading,
        lambda each: each.last_reading,
        lambda each: "faint" if each.is_rated else "alert",
        1,
    ),
)
_TREND = _Column(
    "Trend", "Observation Sustained", lambda each: tr(each.trend), lambda each: list(TRENDS).index(each.trend),
    lambda each: "faint" if each.trend == "Normal Sustained" else "text", 4,
)  # fmt: skip


class CrackGrid(HeatTable):
    def __init__(self) -> None:
        super().__init__(0)
        self.least_width = max(self.fontMetrics().horizontalAdvance(tr(each.label)) for each in STATUSES.values()) + 10
        self.rows: list[tuple[int, CrackRating] | str] = []
        self.edges: list[int] = []
        self._shown: dict[int, CrackRating] = {}
        self._title, self._order, self._reverse = "", "", False
        self._cells: dict[str, Cell] = {}
        self.cell, self.hint = self._cell, self._hint
        self.banner = lambda at: entry if isinstance(entry := self.rows[at], str) else ""
        self.heading_clicked.connect(self._sort)
        self.retheme()

    def retheme(self) -> None:
        dark = theme.is_dark()
        self._cells = {code: Cell(*STATUS_COLOURS[code][dark], tr(each.label)) for code, each in STATUSES.items()}
        self._inks = {name: theme.colour(name) for name in ("alert", "text", "faint")}
        self.viewport().update()

    def rating(self, at: int) -> CrackRating:
        entry = self.rows[at]
        assert not isinstance(entry, str)
        return entry[1]

    def _cell(self, at: int, column: int) -> Cell | None:
        return self._cells.get(self.rating(at).status_in(*self.edges[column : column + 2]))

    def _side(self, column: _Column) -> Side:
        metrics, title = self.fontMetrics(), tr(column.title)
        width = max(map(metrics.horizontalAdvance, (column.sample, *title.split()))) + 12
        return Side(
            title,
            width,
            lambda at: column.text(self.rating(at)),
            ink=lambda at: self._inks[column.look(self.rating(at))],
        )

    def _fit_columns(self) -> None:
        names = (self.fontMetrics().horizontalAdvance(each.crack) for each in self._shown.values())
        name = Side(tr("Crack"), min(max(names, default=0), 170) + 22, lambda at: self.rating(at).crack)
        sides = {column: self._side(column) for column in (*_COLUMNS, _TREND)}
        room = self.viewport().width() - name.width - self.least_width * min(len(self.columns), _LEAST_CYCLES)
        for column in sorted(sides, key=lambda each: each.kept_until)[:-1]:
            if sum(each.width for each in sides.values()) > room:
                del sides[column]
        self.set_sides(
            [name, *(sides[each] for each in _COLUMNS if each in sides)], [sides[_TREND]] if _TREND in sides else []
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def show_ratings(self, ratings: dict[int, CrackRating], title: str) -> None:
        """`title` names the cracks that have no site."""
        self._shown, self._title = ratings, title
        self._arrange()

    def _sort(self, heading: str) -> None:
        self._order, self._reverse = heading, heading == self._order and not self._reverse
        self._arrange()

    def _arrange(self) -> None:
        labels, self.edges = shared_columns(list(self._shown.values()))
        orders = {tr(each.title): each.order for each in (*_COLUMNS, _TREND)} | {tr("Crack"): lambda each: each.crack}
        if self._order in labels:
            span = self.edges[(at := labels.index(self._order)) : at + 2]
            orders[self._order] = lambda each: [*STATUSES, ""].index(each.status_in(*span))
        order, sites = orders.get(self._order, lambda each: each.rank), defaultdict(list)
        for key, rating in sorted(self._shown.items(), key=lambda pair: order(pair[1]), reverse=self._reverse):
            sites[rating.site].append((key, rating))
        chosen, self.rows = self.chosen_key, []
        for site, entries in sites.items():
            states = Counter(tr(rating.state.split(",")[0]) for _, rating in entries)
            summary = f"{site or self._title}: {', '.join(f'{count:,} {state}' for state, count in states.items())}"
            self.rows += [*[summary] * (len(sites) > 1), *entries]
        lines = (at for at, entry in enumerate(self.rows) if not isinstance(entry, str) and entry[0] == chosen)
        self.current = next(lines, -1), -1
        self.set_size(len(self.rows), labels)
        self._fit_columns()

    @property
    def chosen_key(self) -> int | None:
        entry = self.rows[self.current[0]] if 0 <= self.current[0] < len(self.rows) else ""
        return None if isinstance(entry, str) else entry[0]

    def _hint(self, at: int, column: int) -> str:
        rating = self.rating(at)
        if column < 0 or not (status := rating.status_in(*self.edges[column : column + 2])):
            return f"{rating.crack}: {rating.reason} {rating.note} {rating.advice}"
        hint = f"{rating.crack}, {self.columns[column]}: {tr(STATUSES[status].meaning)}."
        own = rating.cycles.index(self.columns[column]) if self.columns[column] in rating.cycles else None
        if own is None or not rating.counts[own]:
            return hint
        return f"{hint} {words.count(rating.counts[own], 'detection')}, " + tr("score {:.2f}.").format(
            rating.scores[own]
        )
