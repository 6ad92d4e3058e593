"""How OVMD-KDE sees a sensor, with its modes to switch and its threshold to drag."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QTabWidget

from damqc_desktop import engine
from damqc_desktop.gui.figure_view import FigureView
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.views.methods import MethodTab, beside
from damqc_desktop.gui.widgets import button, column, holding, label, row, scrolling, tr
from damqc_desktop.model import words
from damqc_desktop.model.figures import ABOUT_IMFS, Figure
from damqc_desktop.model.flags import is_flagged
from damqc_desktop.model.job import Job

_MOST_PLOTS = 12
_RECORD_LINES, _MODE_LINES = 10, 8  # of text, in height


class DecompositionTab(MethodTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Decomposition"))
        self.view.captioned, self.view.scrolls = False, True
        self.density, self.search = FigureView(captioned=False), FigureView()
        self.summary = label(look="faint", wrap=True)
        self.use = button(tr("Use OVMD-KDE for this sensor"), lambda: self.save_trial("ovmd-kde"))
        self.reset = button(
            tr("Reset"),
            lambda: self.try_setting("ovmd-kde", keep="", mu=0.01),
            tr("Let DamQC choose the modes again, and put the threshold back"),
        )
        self.switches: list[QCheckBox] = []
        self._switch_column = column(None)
        self._switch_column.setSpacing(0)
        self._switch_column.setContentsMargins(0, _RECORD_LINES * self.fontMetrics().height(), 0, 0)
        plots = scrolling(holding(row(holding(self._switch_column), (self.view, 1))))
        self.decision = QTabWidget()
        self.rule = label(look="faint", wrap=True)
        self.decision.addTab(holding(column((self.density, 1), self.rule)), tr("Threshold"))
        self.decision.addTab(self.search, tr("Search"))
        self.setLayout(
            column(
                label(tr(ABOUT_IMFS), wrap=True),
                row((self.summary, 1), self.view.legend, self.reset, self.use),
                (beside(plots, self.decision, 290), 1),
                margin=4,
            )
        )
        self.view.legend.setWordWrap(False)
        self.threshold = pg.InfiniteLine(
            angle=0,
            movable=True,
            bounds=(-5, np.log10(0.5)),
            pen=pg.mkPen("#d48f00", width=3),
            hoverPen=pg.mkPen("#d55e00", width=5),
            label=tr("μ: drag it"),
            labelOpts={"position": 0.18, "color": "#d48f00", "anchors": [(0.5, 1), (0.5, 1)]},
        )
        self.threshold.setZValue(100)
        self.threshold.setCursor(Qt.CursorShape.SizeVerCursor)
        self.threshold.sigDragged.connect(lambda: self._show_threshold(self._mu))
        self.threshold.sigPositionChangeFinished.connect(lambda: self.try_setting("ovmd-kde", mu=self._mu))
        self.evidence = Figure([])
        self.flagged = 0
        self.view.prepare(_MOST_PLOTS)

    @property
    def _mu(self) -> float:
        return float(f"{10 ** self.threshold.value():.2g}")

    def task(self) -> Callable[[Job], Figure]:
        assert self.history
        sensor, chosen = self.history.sensor, self.chosen
        return lambda job: engine.explain(sensor, chosen, "ovmd-kde", job)

    def _show_threshold(self, mu: float) -> None:
        found = self.evidence.facts["decomposed"]
        self.view.replace_panel(0, found.record_panel(mu))
        self.view.replace_panel(-1, found.noise_panel(mu))
        self.flagged = int(is_flagged(found.threshold.flags(mu)).sum())
        told = tr("K = {}, α = {}, μ = {}: {} beyond the threshold.").format(
            len(found.modes), words.amount(found.alpha), words.amount(mu), words.count(self.flagged, "reading")
        )
        self.summary.setText(told)
        self.view.figure = replace(self.view.figure, caption=told)
        self.density.show_figure(Figure([found.density_panel(mu)], told))
        if self.threshold.scene() is None:
            self.density.plots[0].canvas.addItem(self.threshold, ignoreBounds=True)
        self.rule.setText(found.threshold.rule(mu))

    def _switched(self) -> None:
        kept = [
            str(number)
            for number, switch in enumerate(self.switches, 1)
            if switch.isChecked() and not switch.isHidden()
        ]
        self.try_setting("ovmd-kde", keep=",".join(kept) or "0")

    def _show_switches(self, kept: np.ndarray) -> None:
        while len(self.switches) < len(kept):
            self.switches.append(QCheckBox(tr("Keep")))
            self.switches[-1].setAccessibleName(tr("Keep IMF {}").format(len(self.switches)))
            self.switches[-1].setFixedHeight(_MODE_LINES * self.fontMetrics().height())
            self.switches[-1].clicked.connect(self._switched)
            self._switch_column.insertWidget(len(self.switches) - 1, self.switches[-1])
        for index, switch in enumerate(self.switches):
            switch.setVisible(index < len(kept))
            switch.setChecked(bool(kept[index : index + 1].any()))

    def present(self, evidence: Figure) -> None:
        again, self.evidence = bool(self.evidence.panels), evidence
        found = evidence.facts.get("decomposed")
        self._show_switches(found.screened.kept if found else np.zeros(0))
        timed = [panel for panel in evidence.panels if not panel.x_label]
        self.view.show_figure(Figure(timed, evidence.caption), again)
        for each in (self.decision, self.reset, self.summary, self.view.legend):
            each.setVisible(bool(found))
        self.use.setVisible(bool(found) and self.chosen.get("method") != "ovmd-kde")
        if found:
            self.view.fix_heights(
                [
                    _RECORD_LINES * self.fontMetrics().height(),
                    *[_MODE_LINES * self.fontMetrics().height()] * (len(timed) - 1),
                ]
            )
            self.search.show_figure(Figure(evidence.panels[len(timed) + 1 :], evidence.caption))
            self.decision.setTabVisible(1, bool(self.search.plots))
            self.threshold.setValue(np.log10(evidence.facts["mu"]))
            self._show_threshold(evidence.facts["mu"])
