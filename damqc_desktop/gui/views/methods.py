"""The tabs that show how a method sees a sensor. Each works in the background, and only when looked at."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSplitter, QWidget

from damqc_desktop import engine
from damqc_desktop.analysis.outliers.patterns import PATTERNS
from damqc_desktop.gui import theme
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Table, button, column, holding, label, row, scrolling, tr
from damqc_desktop.model import words
from damqc_desktop.model.figures import Figure
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.job import Job
from damqc_desktop.project import edits
from damqc_desktop.project.history import History

_MODE_HEIGHT = 54


def _beside(view: QWidget, other: QWidget, width: int) -> QSplitter:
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
        version = project.path, key, project.basis(key), theme.is_dark()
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


class DecompositionTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Decomposition"))
        self.view.captioned = False
        self.noise, self.density, self.search = (FigureView(captioned=False) for _ in range(3))
        self.summary = label(look="faint")
        self.use = button(tr("Use OVMD-KDE for this sensor"), lambda: self.save_trial("ovmd-kde"))
        self.reset = button(
            tr("Reset"),
            lambda: self.try_setting("ovmd-kde", keep="", mu=0.01),
            tr("Screen the modes again, with μ = 0.01"),
        )
        self.switches: list[QCheckBox] = []
        self._switch_column = column(None)
        self._switch_column.setSpacing(0)
        side = holding(self._switch_column)
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("entropy 0.000 · correlation 0.000") + 34)
        self.noise.setFixedHeight(125)
        self._scroll = scrolling(holding(row(side, (self.view, 1))))
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.hint = label(
            tr("What the kept modes leave. Drag the threshold on the right to move the flags."), "faint", wrap=True
        )
        self.hint.setFixedWidth(side.maximumWidth())
        below = row(self.hint, (self.noise, 1))
        below.addSpacing(self._scroll.verticalScrollBar().sizeHint().width())
        panes = _beside(
            holding(column((self._scroll, 1), below)), holding(column((self.density, 3), (self.search, 2))), 300
        )
        self.setLayout(column(row((self.summary, 1), self.reset, self.use), (panes, 1), margin=4))
        self.threshold = pg.InfiniteLine(
            angle=0,
            movable=True,
            bounds=(-5, np.log10(0.5)),
            pen=pg.mkPen("#d48f00", width=3),
            hoverPen=pg.mkPen("#d55e00", width=5),
        )
        self.threshold.setZValue(100)
        self.threshold.setCursor(Qt.CursorShape.SizeVerCursor)
        self.threshold.sigDragged.connect(lambda: self._show_threshold(self._mu))
        self.threshold.sigPositionChangeFinished.connect(lambda: self.try_setting("ovmd-kde", mu=self._mu))
        self.view.moved.connect(self.noise.follow)
        self.noise.moved.connect(self.view.follow)
        self.evidence = Figure([])
        self.flagged = 0

    @property
    def _mu(self) -> float:
        return float(f"{10 ** self.threshold.value():.2g}")

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        sensor, chosen = self.history.sensor, self.chosen
        return lambda job: engine.explain(sensor, chosen, "ovmd-kde", job)

    def _show_threshold(self, mu: float) -> None:
        facts = self.evidence.facts
        noise, density = facts["panels_at"](mu)
        density.traces = [trace for trace in density.traces if trace.shape != "dashes"]
        self.noise.show_figure(Figure([noise]), keep_view=True)
        self.density.show_figure(Figure([density]))
        if self.threshold.scene() is None:
            self.density.plots[0].canvas.addItem(self.threshold, ignoreBounds=True)
        self.flagged = int(is_flagged(facts["threshold"].flags(mu)).sum())
        self.summary.setText(
            tr(
                "K = {}, α = {}, μ = {}: {} beyond the threshold, which never comes within 3.5 steps of the resolution."
                if facts["threshold"].at_floor(mu)
                else "K = {}, α = {}, μ = {}: {} beyond the threshold."
            ).format(
                len(facts["kept"]), words.amount(facts["alpha"]), words.amount(mu), words.count(self.flagged, "reading")
            )
        )

    def _switched(self) -> None:
        kept = [
            str(number)
            for number, switch in enumerate(self.switches, 1)
            if switch.isChecked() and not switch.isHidden()
        ]
        self.try_setting("ovmd-kde", keep=",".join(kept) or "0")

    def present(self, evidence: Figure) -> None:
        again, self.evidence = bool(self.evidence.panels), evidence
        count = len(evidence.table[1:])
        while len(self.switches) < count:
            self.switches.append(QCheckBox())
            self.switches[-1].setFixedHeight(_MODE_HEIGHT)
            self.switches[-1].clicked.connect(self._switched)
            self._switch_column.insertWidget(len(self.switches) - 1, self.switches[-1])
        for index, switch in enumerate(self.switches):
            switch.setVisible(index < count)
            if index < count:
                name, period, entropy, correlation, use = evidence.table[index + 1]
                switch.setText(
                    tr("{}: {} · {}\nentropy {} · correlation {}").format(name, tr(use), period, entropy, correlation)
                )
                switch.setChecked(use == "kept")
        self.view.show_figure(Figure(evidence.panels[:count], evidence.caption), again)
        for plot in self.view.plots:
            plot.bottom.setStyle(showValues=False)
            plot.bottom.setHeight(1)
            plot.left.setLabel(None)
            plot.inset.setText("")
            plot.frame.setPreferredHeight(_MODE_HEIGHT)
        self.view.board.setFixedHeight(count * _MODE_HEIGHT)
        self.view.layout().setAlignment(self.view.board, Qt.AlignmentFlag.AlignTop)  # type: ignore[union-attr]
        self.search.show_figure(Figure(evidence.panels[count + 2 :]))
        for each in (self.noise, self.density, self.hint, self.reset, self.summary):
            each.setVisible(count > 0)
        self.use.setVisible(count > 0 and self.chosen.get("method") != "ovmd-kde")
        if count:
            self.threshold.setValue(np.log10(evidence.facts["mu"]))
            self._show_threshold(evidence.facts["mu"])
            self.noise.follow(*(self.view.x_range or (0, 1)))


class PatternTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Pattern"))
        self.table, self.pattern = Table(), QComboBox()
        for name in ("classify", *PATTERNS):
            self.pattern.addItem(tr("As the forest says") if name == "classify" else tr(name), name)
        self.pattern.activated.connect(lambda: self.try_setting("preclassified", pattern=self.pattern.currentData()))
        self.use = button(tr("Use pre-classification for this sensor"), lambda: self.save_trial("preclassified"))
        self.setLayout(
            column(
                row(label(tr("Class")), self.pattern, None, self.use),
                (_beside(self.view, self.table, 350), 1),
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
            column(row(label(tr("View")), self.which, None), (_beside(self.view, self.table, 220), 1), margin=4)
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
        self.view.captioned = False
        self.setLayout(
            column((_beside(scrolling(self.view), holding(column((self.table, 1), self.caption)), 500), 1), margin=4)
        )

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        sensor, chosen = self.history.sensor, self.chosen
        return lambda job: engine.compare(sensor, chosen, job)

    def present(self, figure: Figure) -> None:
        self.view.show_figure(figure)
        self.view.setMinimumHeight(90 * len(figure.panels))
        self.table.show_rows(figure.table)
        self.caption.setText(figure.caption if figure.panels else "")
