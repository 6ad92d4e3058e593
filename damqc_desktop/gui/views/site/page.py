"""A site as a whole: its plan and sections on a date, its events, and what a higher pool would bring."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from damqc_desktop.gui.dialogs.axis import AxisDialog
from damqc_desktop.gui.dialogs.drawing import DrawingDialog
from damqc_desktop.gui.dialogs.sections import SectionDialog
from damqc_desktop.gui.picture_view import PictureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.views.site.date_bar import DateBar
from damqc_desktop.gui.views.site.events import EventsTab
from damqc_desktop.gui.views.site.plan_tab import PlanTab
from damqc_desktop.gui.views.site.sections import CrestTab, SectionsTab
from damqc_desktop.gui.views.site.what_if import WhatIfTab
from damqc_desktop.gui.widgets import column, named, tr
from damqc_desktop.model.site import Section
from damqc_desktop.project.layout import Layout


class SitePage(QWidget):
    event_opened = Signal(object)
    sensor_opened = Signal(object, object)  # and a span of time, or None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.state = session, SiteState(self, session)
        self.tabs, self.sites, self.dates = QTabWidget(), named(QComboBox(), tr("Site")), DateBar(self.state)
        self.plan, self.sections, self.crest = PlanTab(self.state), SectionsTab(self.state), CrestTab(self.state)
        self.events, self.what_if = EventsTab(self.state), WhatIfTab(self.state)
        titles = tr("Plan"), tr("Sections"), tr("Along the crest"), tr("Site events"), tr("What if")
        for tab, title in zip((self.plan, self.sections, self.crest, self.events, self.what_if), titles, strict=True):
            self.tabs.addTab(tab, title)
        self.sites.setMinimumContentsLength(12)
        self.sites.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.tabs.setCornerWidget(self.sites)
        self.setLayout(column((self.tabs, 1), self.dates))
        self.sites.activated.connect(lambda: self.state.choose(self.sites.currentData()))
        self.tabs.currentChanged.connect(self._tab_changed)
        self.state.changed.connect(self._list_sites)
        for signal in (self.state.changed, self.state.dated):
            signal.connect(self.refresh)
        self.plan.instrument_opened.connect(self._open_instrument)
        self.plan.section_opened.connect(self._open_section)
        self.plan.axis_wanted.connect(self.edit_axis)
        self.plan.drawing_wanted.connect(self.edit_drawing)
        self.sections.edit_wanted.connect(self.edit_section)
        for signal in (self.sections.sensor_opened, self.what_if.sensor_opened):
            signal.connect(lambda key: self.sensor_opened.emit(key, None))
        self.events.sensor_opened.connect(self.sensor_opened)
        self.events.compared.connect(lambda: self.tabs.setCurrentWidget(self.plan))
        session.opened.connect(lambda: self.tabs.setCurrentIndex(0))

    @property
    def tab(self) -> Any:
        return self.tabs.currentWidget()

    @property
    def figure_view(self) -> PictureView:
        return getattr(self.tab, "view", self.plan.view)

    @property
    def subject(self) -> str:
        return self.state.site or self.session.project.title

    def showEvent(self, event: QShowEvent) -> None:
        self.state.want(True)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.state.want(False)

    def _tab_changed(self) -> None:
        self.dates.setVisible(self.tab in (self.plan, self.sections, self.crest))
        self.refresh()
        if not self.tabs.tabBar().hasFocus() or self.tab is self.what_if:
            self.tab.setFocus()

    def refresh(self) -> None:
        if self.isVisible():
            self.tab.refresh()

    def _list_sites(self) -> None:
        project = self.session.project if self.session.is_open else None
        self.sites.clear()
        for site in project.sites if project else ():
            self.sites.addItem(site or self.session.project.title, site)
        self.sites.setCurrentIndex(self.sites.findData(self.state.site))
        self.sites.setVisible(self.sites.count() > 1)

    def _open_instrument(self, at: int) -> None:
        if view := self.state.view:
            item = view.worst_event(at, self.state.day)
            self.event_opened.emit(item) if item else self.sensor_opened.emit(view.layout.items[at].results[0], None)

    def _open_section(self, section: Section) -> None:
        self.tabs.setCurrentWidget(self.sections)
        self.sections.chooser.setCurrentIndex(self.sections.chooser.sections.index(section))

    def _layout(self) -> Layout:
        project = self.session.project
        return Layout(project, self.state.site if self.state.site in project.sites else next(iter(project.sites), ""))

    def edit_axis(self) -> None:
        AxisDialog(self, self.session, self._layout()).open()

    def edit_drawing(self, path: Path | None = None) -> None:
        (dialog := DrawingDialog(self, self.session, self._layout())).open()
        if path:
            dialog.load(path)

    def edit_section(self, section: Section | None) -> None:
        if self.state.view:
            SectionDialog(self, self.session, self.state.view, section).open()
