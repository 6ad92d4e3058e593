"""The sections across the dam, and the profile along its crest."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTabBar, QWidget

from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.picture_view import Painted
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.widgets import button, column, label, plain_tab, row, scrolling, tr
from damqc_desktop.model.site import Section
from damqc_desktop.model.site_figures import Pipe, SectionFigure
from damqc_desktop.report.section import SectionPainter
from damqc_desktop.report.surface import Box, Surface

if TYPE_CHECKING:
    from damqc_desktop.report.figure_files import Drawn


class SectionView(Painted):
    opened = Signal(object)  # a sensor

    def __init__(self) -> None:
        super().__init__()
        self.painter: SectionPainter | None = None
        self.setMouseTracking(True)

    def show_section(self, figure: SectionFigure | None) -> None:
        self.painter = SectionPainter(figure) if figure else None
        self.update()

    def paint(self, surface: Surface, box: Box) -> None:
        if self.painter:
            self.painter.draw(surface, box)

    def sheet(self, title: str) -> "Drawn | None":
        from damqc_desktop.report.site_files import section_sheet

        return section_sheet(title, self.painter.figure) if self.painter else None

    def _under(self, event: QMouseEvent) -> Pipe | None:
        point = self.in_points(event.position())
        near = [
            (abs(spot - point), pipe)
            for spot, pipe in (self.painter.spots if self.painter else ())
            if abs(spot - point) < 14
        ]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._under(event) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (pipe := self._under(event)):
            self.opened.emit(pipe.sensor)


class SectionChooser(QTabBar):
    """It starts at the section whose instruments are in the worst state."""

    def __init__(self, state: SiteState) -> None:
        super().__init__(drawBase=False, expanding=False)
        self.state, self.sections = state, list[Section]()

    @property
    def section(self) -> Section | None:
        return self.sections[self.currentIndex()] if self.sections else None

    def refresh(self) -> None:
        view, chosen = self.state.view, self.section
        if (sections := view.layout.sections if view else []) == self.sections:
            return
        added = [each for each in sections if each not in self.sections] if chosen else []
        self.blockSignals(True)
        self.sections = sections
        while self.count():
            self.removeTab(0)
        for each in sections:
            self.addTab(plain_tab(each.title))
        if view and sections:
            states = view.on(view.last_day)[1]
            worst = max(sections, key=lambda each: sorted(states[view.layout.on(each)].tolist(), reverse=True))
            same = (each for each in sections if chosen and each.id == chosen.id)
            self.setCurrentIndex(sections.index(added[0] if len(added) == 1 else next(same, worst)))
        self.blockSignals(False)


class SectionsTab(QWidget):
    sensor_opened = Signal(object)
    edit_wanted = Signal(object)  # a section, or None for a new one

    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state, self.chooser = state, SectionChooser(state)
        self.other, self.view = self.views = SectionView(), SectionView()
        self.caption = label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        told = scrolling(self.caption)
        told.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 4)
        self.edit = button(
            tr("Edit…"),
            lambda: self.edit_wanted.emit(self.chooser.section),
            tr("Draw its ground, zones and design line"),
        )
        self.new = button(tr("New section…"), lambda: self.edit_wanted.emit(None))
        self.setLayout(
            column(
                row((self.chooser, 1), self.edit, self.new), (row((self.other, 1), (self.view, 1)), 1), told, margin=4
            )
        )
        self.chooser.currentChanged.connect(self.refresh)
        for each in self.views:
            each.opened.connect(self.sensor_opened)
        self.setFocusProxy(self.chooser)

    def refresh(self) -> None:
        self.chooser.refresh()
        view, section = self.state.view, self.chooser.section
        self.other.setVisible(self.state.other_day is not None)
        self.edit.setEnabled(section is not None)
        if not (view and section):
            for each in self.views:
                each.show_section(None)
            self.caption.setText(
                tr(
                    "A section appears wherever two piezometers have the same chainage. Give them their "
                    "chainage, offset and levels under Project ▸ Instruments."
                )
            )
            return
        figures = [view.section(section, day) for day in self.state.days[::-1]]
        for each, figure in zip(self.views[::-1], figures, strict=False):
            each.show_section(figure)
        undrawn = tr(" Press Edit to draw the dam's outline.") * (not section.ground and not section.zones)
        self.caption.setText(tr("On the right: ") * (len(figures) > 1) + figures[0].caption + undrawn)


class CrestTab(QWidget):
    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state, self.view = state, FigureView()
        self.setLayout(column(scrolling(self.view), margin=4))

    def refresh(self) -> None:
        self.view.show_figure(self.state.view.crest(self.state.days[::-1])) if self.state.view else self.view.say("")
        self.view.setMinimumHeight(10 * self.fontMetrics().height() * len(self.view.plots))
