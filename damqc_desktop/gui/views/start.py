"""What the window shows before a project is open."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QToolButton, QWidget

from damqc_desktop.gui import theme
from damqc_desktop.gui.widgets import Role, column, label, preferences, row, tooltip, tr

_MOST_RECENT = 8


def recent_projects() -> list[Path]:
    return [Path(line) for line in str(preferences().value("recent", "")).splitlines()]


def remember_project(path: Path) -> None:
    paths = [path, *(other for other in recent_projects() if other != path)]
    preferences().setValue("recent", "\n".join(map(str, paths[:_MOST_RECENT])))


class StartPage(QWidget):
    def __init__(self, actions: Mapping[str, QAction], open_project: Callable[[Path], None]) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(theme.icon("app").pixmap(72, 72))
        self.buttons = {}
        for name, text in (
            ("import", tr("Import sensor files")),
            ("open", tr("Open a project")),
            ("demo", tr("Try the simulated dam")),
        ):
            self.buttons[name] = tool = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tool.setText(text)
            tool.setIconSize(QSize(34, 34))
            tool.setStyleSheet("QToolButton { border: 1px solid palette(mid); padding: 16px; min-width: 150px; }")
            tool.clicked.connect(actions[name].trigger)
        self.recent, self.recent_title = QListWidget(), label(tr("Recent projects"), "faint")
        self.recent.setMaximumHeight(190)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemActivated.connect(lambda item: open_project(item.data(Role.UserRole)))
        self.recent.itemClicked.connect(self.recent.itemActivated)
        heading = row(
            logo,
            column(
                label("DamQC", "hero"),
                label(tr("Find the bad readings. See whether the structure is moving."), "faint"),
            ),
            None,
        )
        heading.setSpacing(14)
        hint = label(tr("Or drop CSV, Excel, logger or GNSS files, or a folder of them, on this window."), "faint")
        middle = column(None, heading, row(*self.buttons.values()), hint, self.recent_title, self.recent, None)
        middle.setSpacing(14)
        self.setLayout(row(None, middle, None))

    def refresh(self) -> None:
        for name, tool in self.buttons.items():
            tool.setIcon(theme.icon(name))
        self.recent.clear()
        for path in recent_projects():
            item = QListWidgetItem(f"{path.stem}    {path.parent}", self.recent)
            item.setData(Role.UserRole, path)
            item.setToolTip(tooltip(str(path)))
        for each in (self.recent, self.recent_title):
            each.setVisible(self.recent.count() > 0)
