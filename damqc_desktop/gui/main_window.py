"""The main window: it lays out the views and connects them to each other."""

import logging
import traceback
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QMainWindow,
    QProgressBar,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from damqc_desktop import engine
from damqc_desktop.gui import commands, theme
from damqc_desktop.gui.dialogs import reference
from damqc_desktop.gui.dialogs.exporting import ExportDialog
from damqc_desktop.gui.editing import Editing
from damqc_desktop.gui.picture_view import PictureView
from damqc_desktop.gui.projects import Projects
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.cracks import CracksPage
from damqc_desktop.gui.views.notice import Notice
from damqc_desktop.gui.views.overview import OverviewPage
from damqc_desktop.gui.views.queue import QueuePanel
from damqc_desktop.gui.views.saved_plots import SavedPlotsPage
from damqc_desktop.gui.views.sensor_page import SensorPage
from damqc_desktop.gui.views.site.page import SitePage
from damqc_desktop.gui.views.start import StartPage
from damqc_desktop.gui.views.tree import ProjectTree
from damqc_desktop.gui.watching import Watching
from damqc_desktop.gui.widgets import column, holding, label, message, plain_tab, preferences, tooltip, tr
from damqc_desktop.model import words
from damqc_desktop.model.about import user_folder
from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits
from damqc_desktop.project.layout import has_places
from damqc_desktop.project.undo import next_to_undo
from damqc_desktop.review.audit import describe
from damqc_desktop.review.cracks import is_a_crack_project
from damqc_desktop.review.merges import matters
from damqc_desktop.review.queue import Item

LOG_NAME = "damqc.log"
_LAYOUT_VERSION = 2  # a layout that was saved with other panels is not restored
log = logging.getLogger(__name__)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session(self)
        self.tree, self.queue = ProjectTree(session), QueuePanel(session)
        self.notice, self.disagreements = Notice(), Notice()
        self.projects, self.editing = Projects(self, session), Editing(self, session, self.tree.selected)
        self.watching = watching = Watching(self, session, self.projects.take)
        self.overview, self.sensor_page = OverviewPage(session), SensorPage(session)
        self.cracks = CracksPage(session, self.editing)
        self.site, self.plots = SitePage(session), SavedPlotsPage(session, self.tree.selected)
        self.pages = QTabWidget()
        for page, title in (
            (self.site, tr("Site")),
            (self.overview, tr("Overview")),
            (self.cracks, tr("Cracks")),
            (self.plots, tr("Saved plots")),
            (self.sensor_page, tr("Sensor")),
        ):
            self.pages.addTab(page, title)
        self.pages.setCurrentWidget(self.overview)
        self.pages.setMinimumHeight(150)  # on a low screen a page is squeezed, and the window does not grow past it
        self.commands: dict[str, commands.Command] = {}
        self.command_actions: dict[str, QAction] = {}
        self._build_commands()
        self.start = StartPage(self.command_actions, self.projects.open)
        self.centre = QStackedWidget()
        self.centre.addWidget(self.start)
        self.centre.addWidget(
            holding(
                column(
                    watching.alarm,
                    watching.held,
                    watching.late,
                    self.notice,
                    self.disagreements,
                    (self.pages, 1),
                    self.queue.bar,
                )
            )
        )
        self.setCentralWidget(self.centre)
        self.docks = [self._dock("tree", tr("Project"), self.tree), self._dock("queue", tr("Review queue"), self.queue)]
        self.progress, self.where = QProgressBar(), label(look="faint")
        self.progress.setMaximumSize(280, 16)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().addPermanentWidget(watching.status)
        self.statusBar().addPermanentWidget(self.where)
        self._loads_offered = self._front_page_shown = False
        self.setAcceptDrops(True)
        self._connect()
        self.resize(QSize(1500, 900).boundedTo(self.screen().availableSize() - QSize(8, 40)))
        geometry, state = (preferences().value(name) for name in ("geometry", "layout"))
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        self.reset_layout()
        self._is_laid_out = isinstance(state, QByteArray) and self.restoreState(state, _LAYOUT_VERSION)
        self._show_icons()
        self._opened()
        self._changed()

    def _dock(self, name: str, title: str, content: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self, features=QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())  # on a small laptop the plot needs the height
        dock.setWidget(content)
        return dock

    def reset_layout(self) -> None:
        """The queue has a side of its own only where that leaves the plot enough."""
        line, is_wide = self.fontMetrics().height(), self.width() >= 110 * self.fontMetrics().height()
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.docks[0])
        self.addDockWidget(
            Qt.DockWidgetArea.RightDockWidgetArea if is_wide else Qt.DockWidgetArea.LeftDockWidgetArea, self.docks[1]
        )
        side = min(22 * line, self.width() * 2 // 7)
        self.resizeDocks(self.docks, [16 * line if is_wide else side, side], Qt.Orientation.Horizontal)
        if not is_wide:
            self.resizeDocks(self.docks, [self.height() * 3 // 10, self.height() // 2], Qt.Orientation.Vertical)

    def toggle_side(self) -> None:
        shown = self.docks[0].isHidden()
        for dock in self.docks:
            dock.setVisible(shown)

    def _build_commands(self) -> None:
        for title, entries in commands.menus(self).items():
            menu = self.menuBar().addMenu(title)
            for command in entries:
                if command is None:
                    menu.addSeparator()
                    continue
                action = QAction(
                    command.text,
                    self,
                    shortcut=QKeySequence(command.keys),
                    checkable=command.checkable,
                    iconText=command.short,
                )
                action.setToolTip(tooltip(f"{command.text.replace('&', '')}  {command.keys}"))
                # A key held down must not decide one event after another.
                action.setAutoRepeat(not (command.keys.isdigit() or command.keys in ("Y", "Q")))
                action.triggered.connect(lambda _=False, command=command: command.act())
                menu.addAction(action)
                self.commands[command.name], self.command_actions[command.name] = command, action
        self.toolbar = toolbar = self.addToolBar(tr("Main"))
        toolbar.setObjectName("toolbar")
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        toolbar.setIconSize(QSize(18, 18))
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for name in commands.TOOLBAR:
            toolbar.addAction(self.command_actions[name]) if name else toolbar.addSeparator()
        self.command_actions["redo"].setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        self.tree.tree.addActions([self.command_actions[name] for name in commands.TREE_MENU])

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the toolbar is short of room, its buttons lose their words, the best known first."""
        super().resizeEvent(event)
        for count in range(len(commands.KNOWN_BY_ICON) + 1):
            for at, name in enumerate(commands.KNOWN_BY_ICON):
                self.command_actions[name].setPriority(
                    QAction.Priority.LowPriority if at < count else QAction.Priority.NormalPriority
                )
            buttons = map(self.toolbar.widgetForAction, self.toolbar.actions())
            if sum(each.sizeHint().width() + 4 for each in buttons) + 10 < self.width():
                break

    def _connect(self) -> None:
        session, series = self.session, self.sensor_page.series
        session.opened.connect(self._opened)
        session.changed.connect(self._changed)
        session.said.connect(self.statusBar().showMessage)
        session.jobs.changed.connect(self._jobs_changed)
        session.jobs.progressed.connect(self._progressed)
        session.jobs.failed.connect(self.show_error)
        session.jobs.cancelled.connect(lambda: session.said.emit(tr("Cancelled. Nothing was changed.")))
        self.sensor_page.named.connect(self._name_sensor_tab)
        self.pages.currentChanged.connect(self._page_changed)
        self.pages.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tree.chosen.connect(self._sensors_chosen)
        self.queue.chosen.connect(self._event_chosen)
        self.queue.pointed.connect(self._event_pointed_at)
        self.queue.selected.connect(self.site.plan.show_incident)
        self.site.event_opened.connect(self._open_event)
        self.site.sensor_opened.connect(self._open_sensor)
        self.plots.saved.connect(lambda: self.pages.setCurrentWidget(self.plots))
        self.projects.drawing_dropped.connect(self._drawing_dropped)
        self.queue.moving_on.connect(self.sensor_page.hold)
        self.queue.rezero_wanted.connect(self.editing.rezero)
        self.overview.chosen.connect(self._month_chosen)
        series.reading_clicked.connect(lambda time: self.queue.select_at(self.sensor_page.keys[0], time))
        series.note_wanted.connect(self.editing.note)
        self.watching.switched.connect(self.command_actions["watch"].setChecked)
        self.cracks.event_wanted.connect(self._crack_events_wanted)

    def _page_changed(self) -> None:
        """Keys must reach the review, and must never decide an event that is not in view."""
        page = self.pages.currentWidget()
        if page is not self.sensor_page:
            (self.site.tab if page is self.site else page).setFocus()
            self.queue.table.clearSelection()

    def warm_up(self) -> None:
        """Called once the window is on screen."""

        def loaded(methods: dict[str, str]) -> None:
            self.sensor_page.set_methods(methods)
            self.session.jobs.start("warm", "", lambda job: engine.warm_up(job), lambda _: None)

        self.session.jobs.start("warm", "", lambda job: engine.method_labels(), loaded)

    def _opened(self) -> None:
        self._loads_offered = self._front_page_shown = False
        self.centre.setCurrentIndex(self.session.is_open)
        self.pages.setCurrentWidget(self.overview)
        self.notice.hide()
        for dock in self.docks:
            dock.setVisible(self.session.is_open)
        if self.session.is_open and not self._is_laid_out:  # hidden panels take no sizes
            self._is_laid_out = True
            self.reset_layout()
        self.statusBar().clearMessage()
        self.start.refresh()
        self.queue.table.setFocus()

    def _changed(self) -> None:
        project = self.session.project if self.session.is_open else None
        met = {"nothing": True, "project": project is not None, "sensors": bool(project and project.sensors)}
        for name, command in self.commands.items():
            self.command_actions[name].setEnabled(met[command.needs])
        self.setWindowTitle(f"{project.title} – DamQC".replace("[*]", "*") if project else "DamQC")
        self.where.setText(
            tr("Reviewer: {}   ").format(project.reviewer) * bool(project.reviewer)
            + tr("Saved in {}").format(project.path.name[:50])
            if project
            else ""
        )
        self.where.setToolTip(tooltip(str(project.path) if project else ""))
        self._jobs_changed()
        self.disagreements.hide()
        if not project:
            return
        if count := len(matters(project)):
            told = tr("Two merged copies disagree on {}.").format(words.count(count, "matter"))
            self.disagreements.tell(told, tr("Settle…"), self.editing.disagreements)
        for name, redo in (("undo", False), ("redo", True)):
            action = next_to_undo(project, redo)
            self.command_actions[name].setEnabled(action is not None)
            self.command_actions[name].setToolTip(
                tooltip(f"{self.commands[name].short}: {describe(project, action)}" if action else "")
            )
        if not self._front_page_shown and project.analysed and self.pages.currentWidget() is self.overview:
            front = self.cracks if is_a_crack_project(project) else self.site if has_places(project) else None
            self._front_page_shown = front is not None
            self.pages.setCurrentWidget(front or self.overview)
        if any(info.role for info in project.sensors.values()):
            self.notice.hide()
        elif project.sensors and not self._loads_offered:
            self._loads_offered = True
            if found := edits.suggested_loads(project, next(iter(project.sensors.values())).site):
                names = words.listed([project.sensors[key].name for key in found.values()])
                self.notice.tell(
                    tr(
                        "These look like loads on the structure: {}. Once they are set, movement is found sooner."
                    ).format(names),
                    tr("Set the loads…"),
                    self.editing.loads,
                )

    def _jobs_changed(self) -> None:
        title = self.session.jobs.title
        if title and self.progress.isHidden():
            self._progressed(0, title)
        self.progress.setVisible(bool(title))
        self.command_actions["stop"].setEnabled(bool(title))

    def _progressed(self, fraction: float, text: str) -> None:
        self.progress.setValue(round(100 * fraction))
        self.progress.setFormat(tr(text).replace("%", "％") or self.session.jobs.title)

    def _name_sensor_tab(self, name: str, about: str) -> None:
        name, at = (
            plain_tab(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 300)),
            self.pages.indexOf(self.sensor_page),
        )
        self.pages.setTabText(at, tr("Sensor: {}").format(name) if name else tr("Sensor"))
        self.pages.setTabToolTip(at, tooltip(about))

    def _sensors_chosen(self, keys: list[int]) -> None:
        self.queue.follow(keys)
        self.sensor_page.show_sensors(keys)
        if keys:
            self.pages.setCurrentWidget(self.sensor_page)

    def _go_to(self, key: int, span: Period | None, mark: bool) -> None:
        self.tree.point_at(key)
        self.pages.setCurrentWidget(self.sensor_page)
        self.sensor_page.show_sensors([key], span, mark)

    def _event_chosen(self, item: Item) -> None:
        if item.sensor in self.session.project.sensors:
            self._go_to(item.sensor, item.span, True)
        else:  # it has been removed, and another's plot must not stand in for it
            self.sensor_page.show_sensors([])

    def _event_pointed_at(self, item: Item) -> None:
        """On the plan it lights up its instruments, and Enter opens it."""
        view = self.site.state.view
        if not (self.site.plan.isVisible() and view and item.sensor in view.layout.index):
            self._event_chosen(item)

    def _open_event(self, item: Item) -> None:
        self.queue.select(lambda other: other.id == item.id, quietly=True)
        self._event_chosen(item)
        self.queue.table.setFocus()

    def _open_sensor(self, key: int, span: Period | None) -> None:
        if key in self.session.project.sensors:
            self.queue.follow([key])
            self._go_to(key, span, True)
            self.tree.tree.setFocus()

    def _drawing_dropped(self, path: Path) -> None:
        self.pages.setCurrentWidget(self.site)
        self.site.edit_drawing(path)

    def show_site(self, tab: QWidget) -> None:
        self.pages.setCurrentWidget(self.site)
        self.site.tabs.setCurrentWidget(tab)
        tab.setFocus()

    def _crack_events_wanted(self, key: int) -> None:
        self._month_chosen(key, None)
        if self.queue.items:
            self.queue.table.select([0])

    def _month_chosen(self, key: int, month: Period | None) -> None:
        self.queue.follow([key])
        if not (month and self.queue.select_within(key, month)):
            self._go_to(key, month, False)
        self.queue.table.setFocus()

    @property
    def figure_view(self) -> PictureView:
        page = self.pages.currentWidget()
        return (
            self.cracks.detail.view
            if page is self.cracks
            else getattr(page, "figure_view", self.sensor_page.figure_view)
        )

    def save_figure(self, view: PictureView, path: Path) -> None:
        """With the separator and the decimal mark of the last export."""
        from damqc_desktop.gui.dialogs.exporting import last_export
        from damqc_desktop.gui.saving_figures import save_sheet
        from damqc_desktop.report.csv_files import CsvStyle

        last = last_export()
        style = CsvStyle(last.get("csv_separator", "comma"), last.get("csv_decimal", "point"))
        pages = (page.subject for page in (self.sensor_page, self.site) if page.isAncestorOf(view))
        if not (sheet := view.sheet(view.subject or next(pages, view.window().windowTitle()))):
            return
        sources = list(self.session.project.source_paths) if self.session.is_open else []
        self.session.jobs.start(
            f"save {path}",
            tr("Saving the plot"),
            lambda job: save_sheet(sheet, path, style, sources, job),
            lambda _: self.session.said.emit(tr("Saved {}").format(path)),
        )

    def show_decomposition(self) -> None:
        self.pages.setCurrentWidget(self.sensor_page)
        self.sensor_page.tabs.setCurrentIndex(
            int(len(self.sensor_page.keys) == 1 and self.sensor_page.tabs.currentIndex() != 1)
        )

    def show_together(self) -> None:
        self.pages.setCurrentWidget(self.sensor_page)
        self.sensor_page.tabs.setCurrentIndex((self.sensor_page.tabs.count() - 1) * (len(self.sensor_page.keys) == 1))

    def undo(self) -> None:
        before = self.queue.events
        self.editing.undo()
        self.queue.select_reopened(before)

    def find_sensor(self) -> None:
        self.tree.search.setFocus()
        self.tree.search.selectAll()

    def export(self) -> None:
        ExportDialog(self, self.session, self.tree.selected()).open()

    def show_shortcuts(self) -> None:
        keys = [
            (QKeySequence(each.keys).toString(QKeySequence.SequenceFormat.NativeText), each.text.replace("&", ""))
            for each in self.commands.values()
            if each.keys
        ]
        mouse = [
            (tr("Shift+drag"), tr("Select readings in a box")),
            (tr("Ctrl+drag"), tr("Select a span of time")),
            (tr("Wheel"), tr("Zoom; over the left axis, zoom the values")),
        ]
        reference.show_table(self, tr("Shortcuts"), [("Keys", "What they do"), *keys, *mouse], size=(520, 620))

    def _show_icons(self) -> None:
        self.setWindowIcon(theme.icon("app"))
        self.command_actions["dark"].setChecked(theme.is_dark())
        for name in (*filter(None, commands.TOOLBAR), "new", "demo"):
            self.command_actions[name].setIcon(theme.icon(name))

    def toggle_theme(self) -> None:
        preferences().setValue("theme", "light" if theme.is_dark() else "dark")
        theme.apply_theme(not theme.is_dark())
        self._show_icons()
        self.start.refresh()
        self.tree.refresh(again=True)
        self.overview.refresh()
        self.sensor_page.retheme()
        self.cracks.retheme()
        self.site.refresh()
        self.plots.refresh()

    def show_error(self, error: BaseException) -> None:
        parent = QApplication.activeModalWidget() or self
        if isinstance(error, DamQCError):
            message(parent, str(error))
            return
        log.error("Unexpected error", exc_info=error)
        text = tr(
            "Something went wrong that should not have. Your work is saved, and you can go on. The details are in {}."
        ).format(user_folder() / LOG_NAME)
        if parent.objectName() != "unexpected":  # an error in painting would otherwise come again and again
            message(parent, text, "".join(traceback.format_exception(error))).setObjectName("unexpected")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.projects.take([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        if self.session.is_open:
            preferences().setValue("layout", self.saveState(_LAYOUT_VERSION))
        self.hide()
        self.watching.stop()
        self.session.stop()
