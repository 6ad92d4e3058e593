"""The plots that the project keeps. Each is drawn afresh after an import, and goes into the report."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from damqc_desktop import engine
from damqc_desktop.gui import theme
from damqc_desktop.gui.dialogs.saved_plot import SavedPlotDialog
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import button, column, named, row, tr
from damqc_desktop.model.site import SavedPlot
from damqc_desktop.project import site as records

_NONE = (
    "A saved plot shows several instruments with the pool, or one against the pool. It keeps up with each import, and "
    "goes into the report. Press New plot, or choose sensors in the tree and press Ctrl+P."
)


class SavedPlotsPage(QWidget):
    saved = Signal()

    def __init__(self, session: Session, chosen: Callable[[], list[int]]) -> None:
        super().__init__()
        self.session, self.chosen = session, chosen
        self.plots: list[SavedPlot] = []
        self._drawn: object = None
        self.which, self.figure_view = named(QComboBox(), tr("Saved plot")), FigureView()
        self.which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.new = button(tr("New plot…"), self.set_up)
        self.edit, self.remove = button(tr("Edit…"), lambda: self.set_up(self.plot)), button(tr("Remove"), self._remove)
        self.setLayout(column(row((self.which, 1), self.new, self.edit, self.remove), (self.figure_view, 1), margin=4))
        self.which.activated.connect(self.refresh)
        self.setFocusProxy(self.which)
        session.changed.connect(self.refresh)

    @property
    def plot(self) -> SavedPlot | None:
        return self.plots[self.which.currentIndex()] if self.plots else None

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def set_up(self, plot: SavedPlot | None = None) -> None:
        SavedPlotDialog(self, self.session, plot, [] if plot else self.chosen(), self._show_saved).open()

    def _show_saved(self, plot: SavedPlot) -> None:
        self.saved.emit()
        self.which.setCurrentIndex(self.which.findData(plot.id))
        self.refresh()

    def _remove(self) -> None:
        if plot := self.plot:
            self.session.change(lambda project: records.save(project, removed=[plot]))
            self.session.tell_last_action()

    def refresh(self) -> None:
        if not (self.session.is_open and self.isVisible()):
            return
        project, before = self.session.project, self.which.currentData()
        self.plots = records.kept(project, SavedPlot)
        self.which.clear()
        for each in self.plots:
            self.which.addItem(f"{each.site}: " * (len(project.sites) > 1 and bool(each.site)) + each.name, each.id)
        self.which.setCurrentIndex(max(self.which.findData(before), 0))
        for widget in (self.which, self.edit, self.remove):
            widget.setEnabled(bool(self.plots))
        if (version := (plot := self.plot, project, theme.is_dark())) == self._drawn:
            return
        self._drawn = version
        self.session.jobs.drop("saved plot")
        if not plot:
            self.figure_view.say(tr(_NONE))
            return
        self.figure_view.site_events, self.figure_view.subject = records.site_events(project, plot.site), plot.name
        self.session.jobs.start(
            "saved plot", "", lambda job: engine.saved_figure(project, plot), self.figure_view.show_figure
        )
