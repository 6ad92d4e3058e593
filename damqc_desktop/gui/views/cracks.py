"""The Cracks page: the sites, a site's grid, and the crack that was clicked in it."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSplitter, QStackedWidget, QWidget

from damqc_desktop.gui.editing import Editing
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.crack_detail import CrackDetail
from damqc_desktop.gui.views.crack_grid import CrackGrid
from damqc_desktop.gui.views.crack_sites import CrackSites
from damqc_desktop.gui.widgets import button, column, label, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.cracks import NOT_CHECKED, CrackRating
from damqc_desktop.review.cracks import CrackSite, crack_ratings, portfolio

_FILTERS: dict[str, Callable[[CrackRating], bool]] = {
    "All cracks": lambda rating: True,
    "To visit": lambda rating: rating.advised.urgency < Urgency.ROUTINE,
    "Growing": lambda rating: bool(rating.growing),
    "Escalating": lambda rating: rating.category == "Escalation",
    "Cannot tell yet": lambda rating: rating.is_rated and rating.growing is None,
    "Not rated": lambda rating: not rating.is_rated,
    "Limit not checked": lambda rating: rating.limit == NOT_CHECKED,
}
_MOST_TOLD = 3  # a site with no more cracks has them all told in words


class CracksPage(QWidget):
    event_wanted = Signal(object)  # a sensor

    def __init__(self, session: Session, editing: Editing) -> None:
        super().__init__()
        self.session, self.editing = session, editing
        self.ratings: dict[int, CrackRating] = {}
        self.portfolio: list[CrackSite] = []
        self.site: str | None = None  # that which is open
        self._every_crack = False
        self._version: object = None
        self.search, self.which = (
            QLineEdit(placeholderText=tr("Type to find a crack"), clearButtonEnabled=True),
            QComboBox(),
        )
        for name in _FILTERS:
            self.which.addItem(tr(name), name)
        self.back = button(tr("‹ All sites"), lambda: self.open_site(None), tr("Backspace"))
        self.every_crack = button(
            tr("Every crack"), lambda: self.open_site(None, True), tr("The grid of all sites together")
        )
        self.headline, self.told = label(look="strong"), label(wrap=True)
        self.sites, self.grid = CrackSites(), CrackGrid()
        self.detail = CrackDetail(
            session,
            button(
                tr("Review"),
                lambda: self.event_wanted.emit(self.detail.key),
                tr("Go to this crack's events in the queue"),
            ),
            button(
                tr("Limits…"),
                lambda: editing.settings(self.detail.key, "Cracks"),
                tr("Its allowable and initial width"),
            ),
            button(tr("Close"), self._close),
        )
        self.detail.hide()
        self.splitter = QSplitter(childrenCollapsible=False)
        self.splitter.addWidget(self.grid)
        self.splitter.addWidget(self.detail)
        self.empty = label(
            tr(
                "No cracks are rated yet. Import a table of site, crack, time and width, "
                "or choose a gauge in the tree, press F2 and set its kind to crack."
            ),
            "faint",
            wrap=True,
        )
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stack = QStackedWidget()
        for page in (self.empty, self.sites, self.splitter):
            self.stack.addWidget(page)
        self.search.setMaximumWidth(170)
        tools = button(tr("Visits…"), self.visits), button(tr("Settings…"), lambda: editing.settings(None, "Cracks"))
        bar = row(self.back, self.search, self.which, self.every_crack, None, *tools)
        self.setLayout(column(bar, self.headline, (self.stack, 1), self.told, margin=6))
        self.search.textChanged.connect(self._arrange)
        self.which.activated.connect(self._arrange)
        for signal in (self.sites.clicked, self.sites.activated):
            signal.connect(lambda index: self.open_site(self.sites.sites[index.row()].site))
        self.grid.chosen.connect(self._open_crack)
        session.opened.connect(self._start_afresh)
        session.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Backspace:
            return super().keyPressEvent(event)
        return self.open_site(None) if self.detail.key is None else self._close()

    def retheme(self) -> None:
        self.grid.retheme()
        self.detail.view.show_figure(self.detail.view.figure, keep_view=True)

    def visits(self) -> None:
        chosen = [self.sites.sites[line].site for line in self.sites.selected_rows()]
        own = self.ratings[key].site if (key := self.detail.key) in self.ratings and key else self.site
        self.editing.visits(next(iter(chosen), None) if own is None else own if self.isVisible() else None)

    def _start_afresh(self) -> None:
        self.site, self._every_crack, self._version, self.ratings, self.portfolio = None, False, None, {}, []
        self.detail.clear()
        self.which.setCurrentIndex(0)
        self.search.clear()

    def refresh(self) -> None:
        if not self.session.is_open or not self.isVisible():
            return
        review = self.session.review
        if (version := (review.project.contents_key, review.project.journal.seal)) != self._version:
            self._version, self.ratings = version, crack_ratings(review)
            self.portfolio = portfolio(review.project, self.ratings)
            self.site = self.site if any(each.site == self.site for each in self.portfolio) else None
            if (key := self.detail.key) and key in self.ratings:
                self.detail.show_crack(key, self.ratings[key])
            else:
                self.detail.clear()
            self._arrange()

    def open_site(self, site: str | None, every_crack: bool = False) -> None:
        self.site, self._every_crack = site, every_crack
        self.detail.clear()
        self._arrange()
        self.setFocus()

    def _arrange(self) -> None:
        if not self.session.is_open:
            return
        wanted, passes, title = (
            self.search.text().casefold(),
            _FILTERS[self.which.currentData()],
            self.session.project.title,
        )
        shown = {
            key: each
            for key, each in self.ratings.items()
            if self.site in (None, each.site) and passes(each) and wanted in f"{each.site} {each.crack}".casefold()
        }
        has_sites = len(self.portfolio) > 1
        as_sites = has_sites and self.site is None and not self._every_crack
        if as_sites:
            having = {each.site for each in shown.values()}
            self.sites.show_sites([each for each in self.portfolio if each.site in having], title)
        else:
            self.grid.show_ratings(shown, title)
        self.stack.setCurrentWidget(self.empty if not self.ratings else self.sites if as_sites else self.splitter)
        self.setFocusProxy(self.sites if as_sites else self.grid)
        self.back.setVisible(has_sites and not as_sites)
        self.every_crack.setVisible(as_sites)
        self._tell(list(shown.values()) if not as_sites else [])
        if self.ratings and not shown:
            self.told.setText(tr("No crack matches the filter."))
            self.told.show()

    def _tell(self, shown: list[CrackRating]) -> None:
        sites = [each for each in self.portfolio if self.site in (None, each.site)]
        if len(sites) == 1:
            self.headline.setText(
                tr("{}: visit {}").format(sites[0].site or self.session.project.title, tr(sites[0].urgency.label))
                if sites[0].urgency < Urgency.ROUTINE
                else sites[0].site or self.session.project.title
            )
        else:
            counts = Counter(each.urgency for each in sites)
            text = tr("{}: {:,} to visit this week, {:,} this month")
            self.headline.setText(
                text.format(words.count(len(sites), "site"), counts[Urgency.THIS_WEEK], counts[Urgency.THIS_MONTH])
                * bool(sites)
            )
        told = shown if len(shown) <= _MOST_TOLD else [each for each in shown if each.advised.urgency < Urgency.ROUTINE]
        lines = [f"{each.crack}: {each.reason} {each.advice}" for each in told[:_MOST_TOLD]] * (len(sites) == 1)
        self.told.setText("\n".join(lines))
        self.told.setVisible(bool(lines) and self.detail.key is None)

    def _close(self) -> None:
        self.detail.clear()
        self._arrange()

    def _open_crack(self, at: int, cycle: int) -> None:
        key, was_hidden = self.grid.chosen_key, self.detail.isHidden()
        assert key is not None
        span = (self.grid.edges[cycle], self.grid.edges[cycle + 1]) if cycle >= 0 else None
        self.detail.show_crack(key, self.grid.rating(at), span)
        self.told.hide()
        if was_hidden:
            self.splitter.setSizes([430, 670])
