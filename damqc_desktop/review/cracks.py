"""The cracks' ratings as the reviewers' decisions leave them, and the sites in the order to visit them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.crack_answer import Said, Standing
from damqc_desktop.model.crack_settings import CrackSettings
from damqc_desktop.model.cracks import NOT_CHECKED, CrackRating
from damqc_desktop.model.events import GROWTH_RULE, Event
from damqc_desktop.model.times import DAY, from_ticks, show_date, ticks
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.asking_again import GOES_ON
from damqc_desktop.review.queue import Item, Review
from damqc_desktop.review.selection import Selection

_DAYS_BETWEEN = {Urgency.THIS_WEEK: 7, Urgency.THIS_MONTH: 30}


def _standing(rating: CrackRating, items: Sequence[Item], selection: Selection) -> Standing:
    decided = [item for item in items if item.decisions and item.stored.found and item.asks_again in ("", GOES_ON)]

    def said(is_it: Callable[[Event], bool]) -> Said:
        last = next((item.decisions[-1] for item in reversed(decided) if is_it(item.event)), None)
        return Said(last.verdict, selection.comment(selection.project.actions[last.action])) if last else Said()

    answer = rating.answer
    moved = answer.last_move["start"] if answer.last_move else None
    return Standing(
        said(lambda event: event.rule == GROWTH_RULE or event.kind == "acceleration"),
        said(lambda event: event.kind in ("crack", "shift", "drift") and ticks(event.start) == moved),
        said(lambda event: event.kind == "crack" and ticks(event.start) == answer.fall),
        said(lambda event: event.rule == "width" and ticks(event.end) > (answer.last_reading or 0) - DAY),
    )


def crack_ratings(review: Review, selection: Selection | None = None) -> dict[int, CrackRating]:
    """Worst first."""
    project, selection = review.project, selection or Selection(review.project)
    rated = []
    for key in selection.shown:
        if rating := project.rating(key):
            standing = _standing(rating, review.by_sensor[key], selection)._replace(
                in_service=project.is_in_service(key)
            )
            rated.append((key, replace(rating, standing=standing)))
    return dict(sorted(rated, key=lambda pair: pair[1].rank))


@dataclass(frozen=True)
class CrackSite:
    site: str
    ratings: list[CrackRating]  # worst first
    last_visit: np.datetime64 | None
    next_visit: np.datetime64 | None

    @property
    def urgency(self) -> Urgency:
        return self.ratings[0].advised.urgency

    @property
    def last_reading(self) -> str:
        return max(each.last_reading for each in self.ratings)

    @property
    def reason(self) -> str:
        """An all-clear names what it does not cover."""
        concerns = [each for each in self.ratings if each.advised.urgency < Urgency.ROUTINE or each.growing]
        if concerns:
            others = [f"{each.crack} ({each.state})" for each in concerns[1:]]
            return f"{concerns[0].crack}: {concerns[0].reason}" + f" Also {words.listed(others)}." * bool(others)
        by_state = defaultdict(list)
        for each in self.ratings:
            by_state[each.state.split(",")[0]].append(each.crack)
        told = [f"{state.capitalize()}: {words.listed(names, 4)}." for state, names in by_state.items()]
        unchecked = [each.crack for each in self.ratings if each.limit == NOT_CHECKED]
        return " ".join(told + [f"Limit not checked: {words.listed(unchecked, 4)}."] * bool(unchecked))

    def due(self, today: np.datetime64) -> str:
        if self.next_visit is None:
            return ""
        date = show_date(self.next_visit)
        return date if date > show_date(today) else "now" if self.urgency == Urgency.THIS_WEEK else f"due since {date}"


def _visit_dates(project: Project, site: str, ratings: Sequence[CrackRating]) -> tuple[int | None, int | None]:
    """The last and the next. A hand reading is a visit, but a concern that it has raised calls for another."""
    answers = [each.answer for each in ratings if each.answer.last_reading is not None]
    read = max((each.last_reading or 0 for each in answers), default=None)
    entered = [ticks(visit.span.start) for visit in project.visits if visit.site == site]
    last = max([*entered, *(each.last_reading or 0 for each in answers if each.by_visit)], default=None)
    if read is None:
        return last, None
    routine = project.settings(["project", f"site:{site}"]).get("visit_days", CrackSettings.visit_days)
    routine = min([routine, *(round(each.step_days) for each in answers if each.by_visit and each.step_days > 1)])
    worst = ratings[0]
    if (urgency := worst.advised.urgency) == Urgency.ROUTINE:
        return last, (read if last is None else last) + routine * DAY
    # A visit counts only if it could have seen what is the matter now.
    days, move = min(_DAYS_BETWEEN[urgency], routine), worst.answer.last_move
    arose = max(read - days * DAY, move["start"] - DAY if move else read - days * DAY)
    seen = [each for each in entered if each >= arose]
    return last, max(seen) + days * DAY if seen else read + days * DAY * (urgency != Urgency.THIS_WEEK)


def portfolio(project: Project, ratings: Mapping[int, CrackRating]) -> list[CrackSite]:
    """From ratings that are worst first, and so are the sites."""
    by_site = defaultdict(list)
    for rating in ratings.values():
        by_site[rating.site].append(rating)
    return [
        CrackSite(site, own, *(None if each is None else from_ticks(each) for each in _visit_dates(project, site, own)))
        for site, own in by_site.items()
    ]


def unsettled_gauges(ratings: Iterable[CrackRating]) -> list[str]:
    """Those of which it is not known whether they read a width or a position."""
    answers = ((each, each.answer) for each in ratings)
    return [
        f"{each.site} {each.crack}".strip()
        for each, answer in answers
        if answer.width is not None and not (answer.gauge_reads or answer.width_known)
    ]


def is_a_crack_project(project: Project) -> bool:
    """Whether cracks are most of what it watches."""
    moving = list(filter(project.can_move, project.sensors))
    return 2 * sum(map(project.is_crack, moving)) > len(moving)
