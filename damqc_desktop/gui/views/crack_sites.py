"""The portfolio: one row for each crack site, worst first."""

from datetime import datetime
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent

from damqc_desktop.gui import theme
from damqc_desktop.gui.widgets import Role, Table, tr
from damqc_desktop.model.crack_advice import Urgency
from damqc_desktop.model.crack_trends import STATUS_COLOURS
from damqc_desktop.model.times import show_date
from damqc_desktop.review.cracks import CrackSite

_HEADINGS = ("Site", "Visit", "Why", "Cracks", "Last reading", "Last visit", "Next visit")
_VISIT, _WHY = 1, 2
_MOST_FITTED = 40  # rows that grow to hold their whole reason
_COLOURS = {Urgency.THIS_WEEK: STATUS_COLOURS["Ao"], Urgency.THIS_MONTH: STATUS_COLOURS["Ac"]}


class CrackSites(Table):
    def __init__(self) -> None:
        super().__init__()
        self.sites: list[CrackSite] = []
        self._title = ""
        self.setWordWrap(True)
        self.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().lineSpacing() + 8)
        self.horizontalHeader().setStretchLastSection(False)
        self.cells.extras = {Role.BackgroundRole: self._fill, Role.ForegroundRole: self._ink}

    def show_sites(self, sites: list[CrackSite], title: str) -> None:
        """`title` names the cracks that have no site."""
        chosen = [self.sites[line].site for line in self.selected_rows()]
        self.sites, self._title = sites, title
        self.cells.show(list(map(tr, _HEADINGS)), len(sites), self._text)
        name = max((each.site or title for each in sites), key=len, default="")[:24]
        self.size_columns(
            f"{name}  ", "This month ", "", "Cracks", "Last reading", "2000-00-00", "due since 2000-00-00"
        )
        self.select([line for line, each in enumerate(sites) if each.site in chosen])
        self._widen_reason()

    def _widen_reason(self) -> None:
        others = sum(self.columnWidth(at) for at in range(len(_HEADINGS)) if at != _WHY)
        self.setColumnWidth(_WHY, max(self.viewport().width() - others, 260))
        for line in range(min(len(self.sites), _MOST_FITTED)):
            self.setRowHeight(line, self.sizeHintForRow(line) + 8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._widen_reason()

    def _text(self, line: int, at: int) -> str:
        site = self.sites[line]
        if at == _WHY:
            return site.reason
        visited = "" if site.last_visit is None else show_date(site.last_visit)
        named = site.site or self._title, tr(site.urgency.label).capitalize(), "", f"{len(site.ratings):,}"
        return (*named, site.last_reading, visited, tr(site.due(np.datetime64(datetime.now(), "us"))))[at]

    def _fill(self, line: int, at: int) -> Any:
        colours = _COLOURS.get(self.sites[line].urgency)
        return QColor(colours[theme.is_dark()][0]) if colours and at == _VISIT else None

    def _ink(self, line: int, at: int) -> Any:
        if not (colours := _COLOURS.get(self.sites[line].urgency)):
            return QColor(theme.colour("faint")) if at else None
        return QColor(colours[theme.is_dark()][1]) if at == _VISIT else None
