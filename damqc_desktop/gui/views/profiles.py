"""An inclinometer's profiles for chosen dates, and its displacement at a chosen depth."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QListWidget

from damqc_desktop.figures.profiles import chosen_surveys, depth_panel, profile_panels
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.methods import MethodTab
from damqc_desktop.gui.widgets import column, holding, label, row, tr
from damqc_desktop.model.events import SHEAR_RULE
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.job import Job
from damqc_desktop.model.profiles import AXES, Profile
from damqc_desktop.model.times import show_time
from damqc_desktop.project.history import accepted_profile

_MOST_SURVEYS = 12


class ProfilesTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Profiles"))
        self.profile: Profile | None = None
        self.dates, self.depths = QListWidget(), QComboBox()
        self.dates.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.dates.setToolTip(tr("Ctrl+click chooses several surveys"))
        self.increments, self.checksums, self.at_depth = FigureView(), FigureView(), FigureView()
        side = holding(column(label(tr("Surveys")), (self.dates, 1), label(tr("Depth against time")), self.depths))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("Depth against time")) + 4)
        self.views = self.view, self.increments, self.checksums
        for each in self.views:
            each.captioned = False
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self.setLayout(
            column(self.legend, (row(side, *((each, 2) for each in self.views), (self.at_depth, 3)), 1), margin=4)
        )
        self.dates.itemSelectionChanged.connect(self._draw)
        self.depths.activated.connect(self._draw)

    def task(self) -> Callable[[Job], Profile | Figure]:
        assert self.history
        project, key = self.session.project, self.history.info.id
        return lambda job: accepted_profile(project, key) if project.has_profile(key) else Figure([])

    def present(self, outcome: Profile | Figure) -> None:
        self.profile = None
        self.dates.clear()
        self.depths.clear()
        if isinstance(outcome, Figure) or not self.history:
            for each in (*self.views, self.at_depth):
                each.say("")
            return
        self.dates.addItems([show_time(time).removesuffix(" 00:00") for time in outcome.times[::-1]])
        for survey in chosen_surveys(outcome):
            self.dates.item(len(outcome.times) - 1 - survey).setSelected(True)
        self.depths.addItems([f"{depth:g} m" for depth in outcome.depths])
        zones = [event.message["top"] for event in self.history.result.events if event.rule == SHEAR_RULE]
        self.depths.setCurrentIndex(outcome.row_at(zones[0]) if zones else 0)
        self.profile = outcome
        self._draw()

    def _draw(self) -> None:
        if not self.profile or not self.history or not self.session.project.has_profile(self.history.info.id):
            return
        rows = sorted(each.row() for each in self.dates.selectedIndexes())[:_MOST_SURVEYS]
        axis = AXES.index(self.session.project.latest("conversions", self.history.info.id)["axis"])
        panels = profile_panels(
            self.profile, axis, [len(self.profile.times) - 1 - each for each in reversed(rows)], checksums=True
        )
        for at, each in enumerate(self.views):
            each.show_figure(Figure(panels[at : at + 1]))
            each.setVisible(at < max(len(panels), 1))
        self.legend.setText(self.view.legend.text())
        self.at_depth.show_figure(Figure([depth_panel(self.profile, self.depths.currentIndex())]))
