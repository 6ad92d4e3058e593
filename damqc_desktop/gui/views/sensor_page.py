"""Everything about one sensor, or several laid over each other."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabWidget, QWidget

from damqc_desktop import engine
from damqc_desktop.figures.series import load_panel, readings_panel
from damqc_desktop.gui import theme
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.decomposition import DecompositionTab
from damqc_desktop.gui.views.methods import CompareTab, LoadsTab, MethodTab, PatternTab, TogetherTab, VelocityTab
from damqc_desktop.gui.views.profiles import ProfilesTab
from damqc_desktop.gui.views.series import SeriesView
from damqc_desktop.gui.widgets import button, column, holding, label, message, row, tr
from damqc_desktop.model import words
from damqc_desktop.model.figures import Panel
from damqc_desktop.model.kinds import ROLES
from damqc_desktop.model.settings import false_alarms_a_year
from damqc_desktop.model.times import Period
from damqc_desktop.project import edits
from damqc_desktop.project.history import History, read_history
from damqc_desktop.project.snapshot import Project

_IN_BACKGROUND_FROM = 300_000  # readings; fewer load faster than a thread starts to pay
_MOST_OVERLAID = 16
_PROFILES = 6  # its tab
_SENSITIVITIES = {"Lowest": 0.5, "Low": 0.75, "Normal": 1.0, "High": 1.25, "Highest": 1.5}


def _version(project: Project, key: int) -> tuple:
    info, result = project.sensors[key], [project.analysed.get((key, stage)) for stage in ("readings", "crack")]
    return (
        project.path,
        key,
        info.name,
        project.basis(key),
        [each and each.result_key for each in result],
        [record.action for topic in ("note", "readings") for record in project.about(topic, key)],
        [record.action for record in project.records["site event"]],
        [own.result_key for each in project.inputs(key) if (own := project.analysed.get((each, "readings")))],
    )


class _Later(QWidget):
    """Builds its tab when that is first opened, so that the window need not wait for it."""

    def __init__(self, build: Callable[[], MethodTab]) -> None:
        super().__init__()
        self._build = build
        self._tab: MethodTab | None = None

    @property
    def tab(self) -> MethodTab:
        if self._tab is None:
            self._tab = self._build()
            self.setLayout(column(self._tab))
        return self._tab


class SensorPage(QStackedWidget):
    named = Signal(str, str)  # what is shown, and more about it

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.keys: list[int] = []
        self._shown: object = None
        self._held = False
        self._load_panels: dict[int, tuple[tuple, Panel]] = {}
        self._zoom: tuple[Period, bool] | None = None
        self.method, self.sensitivity = QComboBox(), QComboBox()
        for box in (self.method, self.sensitivity):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMinimumWidth(90)
        for name, value in _SENSITIVITIES.items():
            shown = words.amount(rate, "", 2) if (rate := false_alarms_a_year(value)) > 0.001 else "<0.001"
            self.sensitivity.addItem(tr("{name}: {rate} false alarms a year").format(name=tr(name), rate=shown), value)
        self.sensitivity.setToolTip(
            tr("How often this sensor's scatter alone would raise an event. On a real dam it is a little more often.")
        )
        self.method.activated.connect(lambda: self._set(method=self.method.currentData()))
        self.sensitivity.activated.connect(lambda: self._set(sensitivity=self.sensitivity.currentData()))
        self.catch = button(
            tr("What would it catch?"),
            self.probe,
            tr("Tells the smallest spike and step that would be found on this sensor"),
        )
        self.controls = holding(
            row(label(tr("Method")), self.method, label(tr("Sensitivity")), self.sensitivity, self.catch, None)
        )
        self.series, self.tabs = SeriesView(session), QTabWidget()
        self.tabs.addTab(self.series, tr("Series"))
        for title, kind in (
            (tr("Decomposition"), DecompositionTab),
            (tr("Pattern"), PatternTab),
            (tr("Loads"), LoadsTab),
            (tr("Compare"), CompareTab),
            (tr("Velocity"), VelocityTab),
            (tr("Profiles"), ProfilesTab),
            (tr("Moves with"), TogetherTab),
        ):
            self.tabs.addTab(_Later(lambda kind=kind: kind(session)), title)  # type: ignore[misc]
        self.empty = FigureView()
        self.empty.say(tr("Choose a sensor in the project tree, or an event in the review queue."))
        self.addWidget(self.empty)
        self.addWidget(self.tabs)
        self.series.below.setLayout(column(self.controls))
        self.tabs.currentChanged.connect(self._show_tab)
        session.changed.connect(self._refresh)
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self.keys, self._load_panels = [], {}

    def set_methods(self, methods: dict[str, str]) -> None:
        for name, title in methods.items():
            self.method.addItem(tr(title), name)
        self._show_heading()

    @property
    def tab(self) -> MethodTab | None:
        page = self.tabs.currentWidget()
        return page.tab if isinstance(page, _Later) else None

    @property
    def subject(self) -> str:
        shown = [self.session.project.sensors[key] for key in self.keys]
        return ", ".join(dict.fromkeys(filter(None, [*(each.site for each in shown), *(each.name for each in shown)])))

    @property
    def figure_view(self) -> FigureView:
        return self.tab.view if self.tab else self.series.view

    def show_sensors(self, keys: Sequence[int], span: Period | None = None, mark: bool = True) -> None:
        self.keys, self._zoom = list(keys[:_MOST_OVERLAID]), (span, mark) if span else None
        if span or len(keys) > 1:
            self.tabs.setCurrentIndex(0)
        self._refresh()

    def _show_heading(self) -> None:
        if not self.keys:
            return
        project = self.session.project
        info, single = project.sensors[self.keys[0]], len(self.keys) == 1
        about = [
            info.name,
            info.site,
            info.unit,
            tr(ROLES[info.role]) if info.role else tr(info.kind) * (info.kind != "other"),
            info.notes,
        ]
        self.named.emit(
            info.name if single else tr("{} overlaid").format(len(self.keys)), " · ".join(filter(None, about)) * single
        )
        self.controls.setVisible(single)
        for index in range(1, self.tabs.count()):
            self.tabs.setTabEnabled(index, single)
        if self.tabs.isTabVisible(_PROFILES) != (has_profile := single and project.has_profile(info.id)):
            self.tabs.setTabVisible(_PROFILES, has_profile)
        chosen = project.settings(info.scopes)
        self.method.setCurrentIndex(self.method.findData(chosen.get("method", "auto")))
        self.sensitivity.setPlaceholderText(str(chosen.get("sensitivity")))
        self.sensitivity.setCurrentIndex(self.sensitivity.findData(chosen.get("sensitivity", 1.0)))

    def hold(self, held: bool) -> None:
        """Between a decision and the next event, the plot is drawn once and not twice."""
        self._held = held
        self._refresh()

    def _refresh(self) -> None:
        if self._held:
            return
        self.keys = [key for key in self.keys if self.session.is_open and key in self.session.project.sensors]
        self.setCurrentIndex(bool(self.keys))
        if not self.keys:
            self.named.emit("", "")
            self._shown = None
            self.session.jobs.drop("sensor")
            return
        if isinstance(self.tab, ProfilesTab) and not self.session.project.has_profile(self.keys[0]):
            self.tabs.setCurrentIndex(0)
        self._show_heading()
        project, keys = self.session.project, self.keys
        version = [_version(project, key) for key in keys], theme.is_dark()
        if version == self._shown:
            if not self.session.jobs.running("sensor"):
                self._apply_zoom()
            return
        self._shown = version

        def read() -> tuple[list[History], list[Panel]]:
            histories = [read_history(project, key) for key in keys]
            loads = [
                self._load_panel(project, role, load) for role in ROLES if (load := project.loads(keys[0]).get(role))
            ]
            return histories, [readings_panel(histories[0], project.limits(keys[0])), *loads]

        self.session.jobs.drop("sensor")
        if (
            sum(
                project.sensors[key].count
                for key in (*keys, *set(project.loads(keys[0]).values()) - self._load_panels.keys())
            )
            < _IN_BACKGROUND_FROM
        ):
            self._present(read())
        else:
            self.series.setEnabled(False)  # until then it holds the previous sensor
            self.session.jobs.start("sensor", tr("Loading"), lambda job: read(), self._present)

    def _load_panel(self, project: Project, role: str, key: int) -> Panel:
        version = (role, *_version(project, key))
        if key not in self._load_panels or self._load_panels[key][0] != version:
            self._load_panels[key] = version, load_panel(role, read_history(project, key))
        return self._load_panels[key][1]

    def _present(self, loaded: tuple[list[History], list[Panel]]) -> None:
        histories, panels = loaded
        before = self.series.history
        self.series.setEnabled(True)
        if len(histories) > 1:
            self.series.show_overlay(histories)
        else:
            self.series.show_history(
                histories[0],
                panels,
                before is not None
                and before.info.identity == histories[0].info.identity
                and before.info.id == histories[0].info.id,
            )
        self._apply_zoom()
        self._show_tab()

    def _apply_zoom(self) -> None:
        if self._zoom:
            self.series.zoom_to(*self._zoom)
        self._zoom = None

    def _show_tab(self) -> None:
        if self.tab and self.series.history and self.keys == [self.series.history.info.id]:
            self.tab.show_history(self.series.history)

    def retheme(self) -> None:
        self.series.retheme()
        self._refresh()

    def _set(self, **settings: object) -> None:
        scope = self.session.project.sensors[self.keys[0]].scopes[-1]
        self.session.change(
            lambda project: edits.set_settings(project, scope, project.settings([scope]) | settings), then_run=True
        )

    def probe(self) -> None:
        if history := self.series.history:
            project = self.session.project
            self.session.jobs.start(
                "probe",
                tr("Planting faults"),
                lambda job: engine.probe(project, history, job),
                lambda found: message(self, found[2], good=True),
            )
