"""The card that tells of an instrument under the pointer: its state, its reading and a small plot."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from damqc_desktop.gui.picture_view import Painted
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.widgets import column, label, tr
from damqc_desktop.model import words
from damqc_desktop.model.figures import Panel, Trace
from damqc_desktop.model.states import State
from damqc_desktop.model.times import DAY, SECOND
from damqc_desktop.numerics.axes import padded
from damqc_desktop.project.daily import date_of
from damqc_desktop.report.plots import Column
from damqc_desktop.report.surface import Box, Surface
from damqc_desktop.review.life import headline

_SECONDS_A_DAY = DAY / SECOND


class _SmallPlot(Painted):
    panel = Panel("", [])
    span = 0.0, 1.0

    def paint(self, surface: Surface, box: Box) -> None:
        Column(box.x, box.width - 8, self.span, axis_width=32).draw(surface, self.panel, box.top - 3, box.height - 16)


class Card(QFrame):
    def __init__(self, parent: QWidget, state: SiteState) -> None:
        super().__init__(parent)
        self.state = state
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.title, self.text, self.plot = label(look="strong"), label(wrap=True), _SmallPlot()
        line = self.fontMetrics().height()
        self.plot.setFixedSize(20 * line, 6 * line)
        self.setLayout(column(self.title, self.text, self.plot, margin=7))
        self.hide()

    def tell(self, at: int, beside: QPoint, day: int) -> None:
        view = self.state.view
        assert view
        placed, project, (read, states) = view.layout.items[at], view.readings.project, view.on(day)
        item = view.worst_event(at, day)
        key = item.sensor if item and item.sensor in placed.results else placed.results[0]
        info, place, own = project.sensors[key], view.daily.place[key], view.daily.series[key]
        value = tr("dry") if np.isnan(read.values[place]) else words.rounded(read.values[place], info.unit)
        lines = [placed.instrument.told.capitalize()]
        lines += [tr("{}: {} on {}").format(info.short_name, value, date_of(read.days[place]))] * bool(
            read.found[place]
        )
        if item:
            lines.append(headline(project, item))
            if item.may_be_movement and (others := self.state.session.witnesses.related(item.sensor, item.event)):
                lines.append(tr("Moves with {}").format(self.state.session.witnesses.named(item.sensor, others)))
        self.title.setText(f"{placed.name}: {tr(State(states[at]).label)}")
        self.text.setText("\n".join(filter(None, lines)))
        x = own.days * _SECONDS_A_DAY
        now = Trace("", np.array([day * _SECONDS_A_DAY]), np.zeros(1), "movement", "marks")
        self.plot.panel = Panel("", [Trace("", x, own.values, "denoised"), now])
        self.plot.span = padded(x[0], max(x[-1], now.x[0]), 0.02) if len(x) else (0, 1)
        self.plot.update()
        width = self.plot.width() + 16
        self.resize(width, self.heightForWidth(width))
        room = self.parentWidget().size()  # type: ignore[union-attr]
        left = beside.x() + 20 if beside.x() + 20 + width < room.width() else beside.x() - 20 - width
        self.move(max(left, 0), max(min(beside.y() - 30, room.height() - self.height()), 0))
        self.show()
        self.raise_()
