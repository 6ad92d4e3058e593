"""The site that the window shows, and the date. Its readings are fetched in the background, and only when looked at."""

from PySide6.QtCore import QObject, Signal

from damqc_desktop.gui.session import Session
from damqc_desktop.gui.surface import decoded
from damqc_desktop.model.job import Job
from damqc_desktop.project.layout import has_places
from damqc_desktop.project.snapshot import Project
from damqc_desktop.review.site_readings import SiteReadings
from damqc_desktop.review.site_view import SiteView

_MOVE_NOTHING = ("decision", "check", "note", "sign-off", "alarm")


def _version(project: Project, site: str) -> tuple:
    """Decisions change states, which are quick to work out. Anything else has the site read again."""
    actions = {
        topic: [each.action for each in records]
        for topic, records in project.records.items()
        if records and topic not in _MOVE_NOTHING
    }
    return project.path, site, project.contents_key, actions


class SiteState(QObject):
    changed = Signal()  # the site, its readings or its states
    dated = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session, self.site = session, ""
        self.view: SiteView | None = None
        self.chosen_day: int | None = None  # None follows the newest reading
        self.other_day: int | None = None  # shown beside it
        self._is_wanted = self._is_chosen = False
        self._loaded: object = None
        session.opened.connect(self._forget)
        session.changed.connect(self.refresh)

    @property
    def day(self) -> int:
        assert self.view
        return self.view.last_day if self.chosen_day is None else min(self.chosen_day, self.view.last_day)

    @property
    def days(self) -> list[int]:
        """As they stand from left to right."""
        return [self.day] if self.other_day is None else [self.other_day, self.day]

    def _forget(self) -> None:
        self.session.jobs.drop("site")
        self.view = self._loaded = self.chosen_day = self.other_day = None
        self._is_chosen = False
        self.changed.emit()

    def choose(self, site: str) -> None:
        if site != self.site:
            self._forget()
        self.site, self._is_chosen = site, True
        self.refresh()

    def set_days(self, day: int | None, other: int | None) -> None:
        self.chosen_day, self.other_day = (
            None if not self.view or day is None or day >= self.view.last_day else day,
            other,
        )
        self.dated.emit()

    def want(self, wanted: bool) -> None:
        self._is_wanted = wanted
        self.refresh()

    def refresh(self) -> None:
        if not (self._is_wanted and self.session.is_open):
            return
        review, project = self.session.review, self.session.project
        if not self._is_chosen or self.site not in project.sites:
            self.site = next(iter(has_places(project) or project.sites), "")
        if (version := _version(project, self.site)) == self._loaded:
            if self.view and self.view.review is not review:
                self.view.follow(review)
                self.changed.emit()
            return
        self._loaded, site, earlier = version, self.site, self.view.readings if self.view else None

        def read(job: Job) -> SiteView:
            view = SiteView(review, SiteReadings(project, site, job, earlier))
            if view.readings.picture:
                decoded(view.readings.picture)
            for section in view.layout.sections:
                view.readings_of(section)
            return view

        self.session.jobs.start("site", "", read, self._present)

    def _present(self, view: SiteView) -> None:
        self.view = view
        view.follow(self.session.review)
        self.changed.emit()
