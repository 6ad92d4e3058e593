"""The project tree: sites, groups and sensors, with their open events as badges."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.session import Session
from damqc_desktop.gui.widgets import Role, column, tooltip, tr


class ProjectTree(QWidget):
    chosen = Signal(list)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.search = QLineEdit(placeholderText=tr("Filter sensors (Ctrl+F)"), clearButtonEnabled=True)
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
        self._counts: dict[int, int] = {}
        self.search.returnPressed.connect(self._choose_first_match)
        self.search.textChanged.connect(self._filter)
        self.tree.itemSelectionChanged.connect(lambda: self.chosen.emit(self.selected()))
        session.changed.connect(self.refresh)
        session.opened.connect(self.tree.clearSelection)

    def _rebuild(self) -> None:
        chosen = self.selected()
        self.tree.blockSignals(True)
        self.tree.clear()
        self.leaves, self._branches, self._counts = {}, {}, {}
        project = self.session.project if self.session.is_open else None
        for key, info in project.sensors.items() if project else ():
            parent = self.tree.invisibleRootItem()
            path = (info.site or self.session.project.title, *filter(None, [info.group]))
            for depth in range(1, len(path) + 1):
                if path[:depth] not in self._branches:
                    self._branches[path[:depth]] = QTreeWidgetItem(parent, [path[depth - 1]]), []
                parent, below = self._branches[path[:depth]]
                below.append(key)
            leaf = self.leaves[key] = QTreeWidgetItem(parent, [info.name])
            leaf.setData(0, Role.UserRole, key)
            leaf.setToolTip(0, tooltip(info.name))
        self.tree.expandToDepth(1 if len(self.leaves) <= 400 else 0)
        for key in chosen:
            if key in self.leaves:
                self.leaves[key].setSelected(True)
        self.tree.blockSignals(False)
        self._filter()

    def refresh(self, again: bool = False) -> None:
        project = self.session.project if self.session.is_open else None
        structure = project and (
            project.path,
            project.title,
            [(key, info.name, info.site, info.group) for key, info in project.sensors.items()],
        )
        if structure != self._structure or again:
            self._structure = structure
            self._rebuild()
        counts = self.session.review.open_counts if project else {}
        changed = {key for key, count in counts.items() if key in self.leaves and count != self._counts.get(key)}
        self._counts = counts
        branches = [pair for pair in self._branches.values() if not changed.isdisjoint(pair[1])]
        for item, keys in [*((self.leaves[key], [key]) for key in changed), *branches]:
            count = sum(counts[key] for key in keys)
            item.setText(1, f"{'●' * (item.childCount() == 0)} {count if count < 1000 else '999+'}" if count else "")
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setForeground(1, QColor(theme.colour("faint" if item.childCount() else "alert")))
            item.setToolTip(1, tr("Open events: {:,}").format(count))

    def _filter(self) -> None:
        text = self.search.text().casefold()
        for key, leaf in self.leaves.items():
            info = self.session.project.sensors[key]
            leaf.setHidden(text not in f"{info.site} {info.group} {info.name}".casefold())
        for branch, keys in self._branches.values():
            branch.setHidden(all(self.leaves[key].isHidden() for key in keys))
            if text:
                branch.setExpanded(True)

    def _choose_first_match(self) -> None:
        if leaf := next((leaf for leaf in self.leaves.values() if not leaf.isHidden()), None):
            self.tree.setCurrentItem(leaf)
            self.tree.setFocus()

    def selected(self) -> list[int]:
        """A site or group stands for the sensors in it that pass the filter."""
        items = set(self.tree.selectedItems())
        inside = {key for branch, keys in self._branches.values() if branch in items for key in keys}
        return [key for key, leaf in self.leaves.items() if leaf in items or (key in inside and not leaf.isHidden())]

    def point_at(self, key: int) -> None:
        self.tree.blockSignals(True)
        self.tree.setCurrentItem(self.leaves[key])
        self.tree.blockSignals(False)
