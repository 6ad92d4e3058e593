"""The tabs that show how a method sees a sensor. Each works in the background, and only when looked at."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from damqc_desktop import engine
from damqc_desktop.analysis.outliers.patterns import PATTERNS
from damqc_desktop.figures.together import together
from damqc_desktop.gui import theme
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, column, holding, label, row, scrolling, tr
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.project.history import History, read_history

_PATTERN = "DamQC first names the shape of the record, and then looks for bad readings by the method that suits it."
_MOST_TOGETHER = 5
_COMPARE = "Each method draws its own smooth curve through the same record, and flags the readings far off it."


def beside(view: QWidget, other: QWidget, width: int) -> QSplitter:
    splitter = QSplitter()
    splitter.addWidget(view)
    splitter.addWidget(other)
    splitter.setSizes([1100 - width, width])
    return splitter


class MethodTab(QWidget):
    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.history: History | None = None
        self.view = FigureView()
        self.trial: dict[str, Any] = {}  # settings being tried here, and not yet saved
        self._shown: object = None
        session.jobs.cancelled.connect(self._cancelled)

    def _cancelled(self, key: str) -> None:
        if key == self.title:
            self._shown = None
            self.present_nothing(tr("Cancelled. Open this tab again to start over."))

    @property
    def chosen(self) -> dict[str, Any]:
        assert self.history
        return self.session.project.settings(self.history.info.scopes) | self.trial

    def show_history(self, history: History) -> None:
        project, key = self.session.project, history.info.id
        version = project.path, key, project.basis(key), theme.is_dark(), history.site_events
        for view in self.findChildren(FigureView):
            view.site_events = history.site_events
        if version != self._shown:
            if not self.history or self.history.info.id != key or not self._shown:
                self.trial = {}
                self.present_nothing(tr("Working…"))
            self.history, self._shown = history, version
            self.compute()

    def compute(self) -> None:
        self.session.jobs.start(self.title, self.title, self.task(), self.present)

    def save_trial(self, method: str) -> None:
        assert self.history
        scope = self.history.info.scopes[-1]
        settings = self.session.project.settings([scope]) | self.trial | {"method": method}
        self.session.change(lambda project: edits.set_settings(project, scope, settings), then_run=True)

    def try_setting(self, method: str, **settings: Any) -> None:
        """On a sensor that uses the method, a change here changes its flags. On another it is a preview."""
        self.trial |= settings
        self.save_trial(method) if self.chosen.get("method") == method else self.compute()

    def task(self) -> Callable[[Job], Any]:
        raise NotImplementedError

    def present(self, outcome: Any) -> None:
        raise NotImplementedError

    def present_nothing(self, text: str) -> None:
        self.present(Figure([], text))


class PatternTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Pattern"))
        self.table, self.pattern = Table(), QComboBox()
        self.view.setMinimumHeight(22 * self.fontMetrics().height())
        for name in ("classify", *PATTERNS):
            self.pattern.addItem(tr("Choose automatically") if name == "classify" else tr(name), name)
        self.pattern.activated.connect(lambda: self.try_setting("preclassified", pattern=self.pattern.currentData()))
        self.use = button(tr("Use pre-classification for this sensor"), lambda: self.save_trial("preclassified"))
        self.setLayout(
            column(
                label(tr(_PATTERN), wrap=True),
                row(label(tr("Class")), self.pattern, None, self.use),
                (beside(scrolling(self.view), self.table, 400), 1),
                margin=4,
            )
        )

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        sensor, chosen = self.history.sensor, self.chosen
        self.pattern.setCurrentIndex(self.pattern.findData(chosen.get("pattern", "classify")))
        self.use.setVisible(chosen.get("method") != "preclassified")
        return lambda job: engine.explain(sensor, chosen, "preclassified", job)

    def present(self, evidence: Figure) -> None:
        self.view.show_figure(evidence)
        self.table.show_rows(evidence.table)


class LoadsTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Loads"))
        self.table, self.which = Table(), QComboBox()
        self.which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.which.activated.connect(self._show_chosen)
        self.views: dict[str, Figure] = {}
        self.setLayout(
            column(row(label(tr("View")), self.which, None), (beside(self.view, self.table, 220), 1), margin=4)
        )

    def task(self) -> Callable[[Job], dict[str, Figure]]:
        assert self.history
        project, history = self.session.project, self.history
        return lambda job: engine.load_views(project, history, job)

    def present_nothing(self, text: str) -> None:
        self.views = {}
        self.view.say(text)
        self.table.hide()

    def present(self, views: dict[str, Figure]) -> None:
        self.views, before = views, self.which.currentData()
        self.which.clear()
        for name in views:
            self.which.addItem(tr(name), name)
        self.which.setCurrentIndex(max(self.which.findData(before), 0))
        self._show_chosen()

    def _show_chosen(self) -> None:
        if figure := self.views.get(self.which.currentData()):
            self.view.show_figure(figure)
            self.table.show_rows(figure.table)
            self.table.setVisible(bool(figure.table))


class VelocityTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Velocity"))
        self.setLayout(column(self.view, margin=4))

    def show_history(self, history: History) -> None:
        """It draws the stored result, which a run can change with no change of the sensor's inputs."""
        if history is not self.history:
            self._shown = None
        super().show_history(history)

    def task(self) -> Callable[[Job], Figure]:
        history = self.history
        assert history
        return lambda job: engine.velocity_figure(history)

    def present(self, figure: Figure) -> None:
        self.view.show_figure(figure)


class CompareTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Compare"))
        self.table, self.caption = Table(), label(look="faint", wrap=True)
        self.view.captioned, self.view.scrolls = False, True
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(
            column(
                row((label(tr(_COMPARE), wrap=True), 1), self.view.legend),
                (beside(scrolling(self.view), holding(column((self.table, 1), (scrolling(self.caption), 1))), 500), 1),
                margin=4,
            )
        )

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        sensor, chosen = self.history.sensor, self.chosen
        return lambda job: engine.compare(sensor, chosen, job)

    def present(self, figure: Figure) -> None:
        self.view.show_figure(figure)
        self.view.legend.setWordWrap(False)
        self.view.legend.show()
        self.view.setMinimumHeight(7 * self.fontMetrics().lineSpacing() * len(figure.panels))
        self.table.show_rows(figure.table)
        self.caption.setText(figure.caption if figure.panels else "")


class TogetherTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Moves with"))
        self.answer = label(look="strong", wrap=True)
        self.view.captioned = False
        self.setLayout(column(self.answer, (self.view, 1), margin=4))

    def show_history(self, history: History) -> None:
        """It rests on other sensors' results too."""
        self._shown = None
        super().show_history(history)

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        project, witnesses, key = self.session.project, self.session.witnesses, self.history.info.id
        self.answer.setText(told := witnesses.company(key))
        if not (event := witnesses.movement_of(key)):
            return lambda job: Figure([])
        keys = [key, *witnesses.related(key, event)][:_MOST_TOGETHER]
        return lambda job: together([read_history(project, each) for each in keys], event.start, told)

    def present(self, figure: Figure) -> None:
        self.view.show_figure(figure)
