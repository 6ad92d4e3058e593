"""The project tree: sites, groups, instruments and sensors, with their open events as badges."""

import re
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, column, tooltip, tr
from damqc_desktop.project.snapshot import Project, SensorInfo
from damqc_desktop.report.text import spelt_out


class _Place(NamedTuple):
    path: tuple[str, ...]
    name: str
    stands_for_it: bool = False  # it is its instrument's one result, and has that branch for its own row
    is_raw: bool = False


def _shortened(info: SensorInfo) -> str:
    """Without the site's name, which stands above it."""
    return spelt_out(
        info.name.removeprefix(info.site).lstrip(" /_-")
        if re.match(rf"{re.escape(info.site)}[ /_-]+\w", info.name)
        else info.name
    )


def _places(project: Project) -> dict[int, _Place]:
    """Instruments come first, each with its results before its raw channels."""
    found = {}
    for entry in project.entries.values():
        each, results = entry.instrument, project.results_of(entry)
        group = tr(each.group) if each.type or not results else project.sensors[results[0]].group or tr(each.group)
        path = each.site or project.title, group, each.name
        for key in dict.fromkeys([*results, *entry.sensors]):
            is_raw = key not in results and bool(results)
            below = (*path, tr("Raw channels")) if is_raw and len(results) > 1 else path
            found[key] = _Place(below, _shortened(project.sensors[key]), results == [key], is_raw)
    for key, info in project.sensors.items():
        group = tr("Loads") if info.role else info.group * (info.group != info.site)
        found.setdefault(key, _Place((info.site or project.title, *filter(None, [group])), _shortened(info)))
    return found


class ProjectTree(QWidget):
    chosen = Signal(list)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.search = QLineEdit(placeholderText=tr("Type to find a sensor (Ctrl+F)"), clearButtonEnabled=True)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(13)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("● 000") + 10)
        self.setLayout(column(self.search, self.tree, margin=4))
        self.leaves: dict[int, QTreeWidgetItem] = {}
        self._branches: dict[tuple[str, ...], tuple[QTreeWidgetItem, list[int]]] = {}
        self._structure: object = None
        self._places: dict[int, _Place] = {}
        self._counts: dict[int, int] = {}
        self.search.returnPressed.connect(self._choose_first_match)
        self.search.textChanged.connect(self._filter)
        self.tree.itemSelectionChanged.connect(lambda: self.chosen.emit(self.selected()))
        session.changed.connect(self.refresh)
        session.opened.connect(self.tree.clearSelection)

    def _branch(self, path: tuple[str, ...], key: int) -> QTreeWidgetItem:
        parent = self.tree.invisibleRootItem()
        for depth in range(1, len(path) + 1):
            if path[:depth] not in self._branches:
                self._branches[path[:depth]] = QTreeWidgetItem(parent, [path[depth - 1]]), []
                self._branches[path[:depth]][0].setExpanded(depth == 1 or (depth == 2 and self._is_small))
            parent, below = self._branches[path[:depth]]
            below.append(key)
        return parent

    def _rebuild(self) -> None:
        chosen = [key for key, leaf in self.leaves.items() if leaf.isSelected()]
        branches = [path for path, (branch, _) in self._branches.items() if branch.isSelected()]
        self.tree.blockSignals(True)
        self.tree.clear()
        self.leaves, self._branches, self._counts = {}, {}, {}
        self._is_small = sum(not place.is_raw for place in self._places.values()) <= 400
        for key, place in self._places.items():
            if place.stands_for_it:
                self.leaves[key] = self._branch(place.path, key)
            else:
                self.leaves[key] = QTreeWidgetItem(self._branch(place.path, key), [place.name])
            self.leaves[key].setData(0, Role.UserRole, key)
            self.leaves[key].setToolTip(0, tooltip(place.name))
        for key in chosen:
            if key in self.leaves:
                self.leaves[key].setSelected(True)
        for path in self._branches.keys() & branches:
            self._branches[path][0].setSelected(True)
        self.tree.blockSignals(False)
        self._filter()

    def refresh(self, again: bool = False) -> None:
        project = self.session.project if self.session.is_open else None
        structure = project and (
            project.path,
            project.title,
            project.every_sensor,
            project.records["instrument"],
            project.records["conversions"],
        )
        if structure != self._structure or again:
            self._structure, earlier, self._places = structure, self._places, _places(project) if project else {}
            again |= list(earlier.items()) != list(self._places.items()) or not self._places
        if again:
            self._rebuild()
        counts = self.session.review.open_counts if project else {}
        changed = {key for key, count in counts.items() if key in self.leaves and count != self._counts.get(key)}
        self._counts = counts
        branches = [pair for pair in self._branches.values() if not changed.isdisjoint(pair[1])]
        for item, keys in [*((self.leaves[key], [key]) for key in changed), *branches]:
            count = sum(counts[key] for key in keys)
            is_leaf = item.data(0, Role.UserRole) is not None
            item.setText(1, f"{'●' * is_leaf} {count if count < 1000 else '999+'}" if count else "")
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(1, QColor(theme.colour("alert" if is_leaf else "faint")))
            item.setToolTip(1, tr("Open events: {:,}").format(count))

    def _filter(self) -> None:
        text = self.search.text().casefold()
        for key, leaf in self.leaves.items():
            place = self._places[key]
            leaf.setHidden(
                text not in " ".join((*place.path, place.name, self.session.project.sensors[key].name)).casefold()
            )
        for branch, keys in self._branches.values():
            branch.setHidden(all(self.leaves[key].isHidden() for key in keys))
            if text and branch.data(0, Role.UserRole) is None:
                branch.setExpanded(True)

    def _choose_first_match(self) -> None:
        if leaf := next((leaf for leaf in self.leaves.values() if not leaf.isHidden()), None):
            self.tree.setCurrentItem(leaf)
            self.tree.setFocus()

    def selected(self) -> list[int]:
        """A site or group stands for the sensors in it that pass the filter, but for instruments' raw channels."""
        items = set(self.tree.selectedItems())
        inside = set[int]()
        for branch, keys in self._branches.values():
            if branch in items and branch.data(0, Role.UserRole) is None:
                inside.update([key for key in keys if not self._places[key].is_raw] or keys)
        return [key for key, leaf in self.leaves.items() if leaf in items or (key in inside and not leaf.isHidden())]

    def point_at(self, key: int) -> None:
        self.tree.blockSignals(True)
        self.tree.setCurrentItem(self.leaves[key])
        self.tree.blockSignals(False)
