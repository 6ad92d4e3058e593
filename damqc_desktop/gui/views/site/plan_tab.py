"""The front page of a site: its plan, and in a sentence what needs attention."""

import html
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.site_state import SiteState
from damqc_desktop.gui.views.site.card import Card
from damqc_desktop.gui.views.site.plan import PlanView
from damqc_desktop.gui.widgets import button, column, label, row, tr
from damqc_desktop.model.states import State
from damqc_desktop.project.layout import Layout
from damqc_desktop.review.queue import Item
from damqc_desktop.review.site_view import SiteView

_MOST_NAMED = 9
_TOLD = (State.ACTION, State.WARNING, State.SPEEDING, State.MOVEMENT, State.NO_DATA, State.NOT_EVALUATED)


class PlanTab(QWidget):
    instrument_opened = Signal(int)
    section_opened = Signal(object)
    axis_wanted, drawing_wanted = Signal(), Signal()

    def __init__(self, state: SiteState) -> None:
        super().__init__()
        self.state = state
        self._event: list[Item] = []
        self.summary = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumWidth(1)
        self.summary.setMinimumHeight(
            2 * self.fontMetrics().lineSpacing() + 3
        )  # so that the plan stays still as the date moves
        self.summary.linkActivated.connect(lambda at: self.instrument_opened.emit(int(at)))
        self.hint, self.arrange = label(look="faint", wrap=True), QCheckBox(tr("Move instruments"))
        self.arrange.setToolTip(tr("Drag an instrument to its place, or carry it with Ctrl and the arrow keys"))
        self.other, self.view = self.views = PlanView(), PlanView()
        self.drawing, self.axis = (
            button(tr("Drawing…"), self.drawing_wanted.emit),
            button(tr("Axis…"), self.axis_wanted.emit),
        )
        self.setLayout(
            column(
                self.summary,
                (row((self.other, 1), (self.view, 1)), 1),
                row((self.hint, 1), self.arrange, self.drawing, self.axis),
                margin=4,
            )
        )
        self.card = Card(self, state)
        for view, twin in (self.views, self.views[::-1]):
            view.pointed.connect(partial(self._pointed, view))
            view.opened.connect(self.instrument_opened)
            view.section_opened.connect(self.section_opened)
            view.placed.connect(self._placed)
            view.viewed.connect(partial(twin.look_at, tell=False))
        self.arrange.toggled.connect(self._arranging)
        self.setFocusProxy(self.view)
        self._site: object = None

    def _arranging(self, wanted: bool) -> None:
        for view in self.views:
            view.arranging = wanted

    def _placed(self, at: int, to: complex) -> None:
        session, view = self.state.session, self.state.view
        if view:
            # The plan must not jump from under the hand, unless a survey point is bringing others with it.
            self.view.look_at(self.view.painter.view if self.view.painter and np.isnan(view.layout.grid[at]) else None)
            key = view.layout.items[at].results[0]
            session.change(lambda project: (layout := Layout(project, self.state.site)).move(layout.index[key], to))
            session.tell_last_action()

    def _light(self, items: list[Item]) -> None:
        """Their instruments, and those that move with them."""
        view, lit = self.state.view, set[int]()
        if view and items:
            first = items[0]
            is_here = first.sensor in view.layout.index and first.sensor in self.state.session.project.sensors
            others = (
                self.state.session.witnesses.related(first.sensor, first.event)
                if is_here and first.may_be_movement
                else []
            )
            lit = {
                view.layout.index[key]
                for key in (*(each.sensor for each in items), *others)
                if key in view.layout.index
            }
        for each in self.views:
            each.lit = lit
            each.update()

    def show_incident(self, items: list[Item]) -> None:
        self._event = items
        if self.isVisible():
            self._light(items)

    def _pointed(self, plan: PlanView, at: int | None) -> None:
        view = self.state.view
        if at is None or not view or not plan.painter or np.isnan(spot := plan.painter.spots[at]):
            self.card.hide()
            return self._light(self._event)
        day = self.state.days[-1 if plan is self.view else 0]
        self.card.tell(at, plan.mapTo(self, plan.in_pixels(spot).toPoint()), day)
        return self._light([item] if (item := view.worst_event(at, day)) else self._event)

    def _summary(self, view: SiteView) -> str:
        parts, names = [], view.base.names
        for state in _TOLD:
            if len(own := view.in_state(state, self.state.day)):
                links = [
                    f'<a href="{at}" style="text-decoration:none">{html.escape(names[at][:30])}</a>'
                    for at in own[:_MOST_NAMED]
                ]
                more = tr(" and {:,} more").format(len(own) - _MOST_NAMED) * (len(own) > _MOST_NAMED)
                dot = f'<span style="color:{state.colour(theme.is_dark())}">●</span>&nbsp;' * (state > State.NO_DATA)
                parts.append(
                    f"{dot}<b>{tr(state.label).capitalize().replace(' ', '&nbsp;')}:</b>&nbsp;{', '.join(links)}{more}."
                )
        return " &nbsp; ".join(parts) or tr("No instrument is over a limit or shows movement.") * bool(names)

    def refresh(self) -> None:
        state, view = self.state, self.state.view
        self.other.setVisible(state.other_day is not None)
        self.card.hide()
        if self._site != (site := view and (view.readings.project.path, state.site)):
            self._site = site
            self.view.look_at(None)
        if not view:
            self.summary.setText(tr("Loading…"))
            return self.view.show_plan(None)
        for each, day in zip(self.views[::-1], state.days[::-1], strict=False):
            each.show_plan(view.plan(day))
        self.summary.setText(self._summary(view))
        if self.view.painter and len(self.view.painter.unplaced):
            self.hint.setText(
                tr(view.to_do[-1])
                if len(view.to_do) > 1
                else tr("Drag the instruments that are not placed onto the plan.")
            )
        else:
            self.hint.setText(next(map(tr, view.to_do), tr("Point at an instrument to see it, and click to open it.")))
        return self._light(self._event)
