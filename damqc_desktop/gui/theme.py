"""One look, in light and dark."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from damqc_desktop.model.about import RESOURCES

# (light, dark)
_COLOURS = {
    "window": ("#f2f5f8", "#1f262d"),
    "base": ("#ffffff", "#161b21"),
    "stripe": ("#f7f9fb", "#1b2127"),
    "text": ("#1d2730", "#e3e9ef"),
    "faint": ("#5b6b7a", "#9aa8b6"),
    "disabled": ("#9aa5b1", "#62707e"),
    "line": ("#d3dae1", "#38434e"),
    "button": ("#ffffff", "#2b343d"),
    "accent": ("#0b68a0", "#2f86bd"),
    "link": ("#0b68a0", "#7cc4f0"),
    "hover": ("#dde9f3", "#31404e"),
    "notice": ("#fdf1cf", "#463a16"),
    "alarm": ("#fbd0c4", "#6b2314"),
    "alert": ("#a63603", "#ff9a5c"),
}
_STYLE = """
QToolBar {{ border: none; spacing: 2px; padding: 3px; }}
QToolButton {{ border: none; border-radius: 4px; padding: 4px 6px; }}
QToolButton:hover, QToolButton:checked {{ background: {hover}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 5px 10px; border: none; border-bottom: 2px solid transparent; color: {faint}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:focus {{ background: {hover}; }}
QTabBar::tab:hover {{ background: {hover}; }}
QHeaderView::section {{ background: {window}; color: {faint};
    border: none; border-bottom: 1px solid {line}; padding: 3px 5px; }}
QTableView, QTreeView, QListView, QTextBrowser {{ border: 1px solid {line}; }}
QSplitter::handle, QMainWindow::separator {{ background: {window}; width: 5px; height: 5px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {disabled}; background: {base}; }}
QLineEdit {{ border: 1px solid {disabled}; border-radius: 3px; padding: 2px; background: {base}; }}
QLineEdit:focus {{ border-color: {accent}; }}
QStatusBar::item {{ border: none; }}
QLabel[look="faint"] {{ color: {faint}; }}
QLabel[look="alert"] {{ color: {alert}; }}
QLabel[look="strong"] {{ font-weight: 600; }}
QLabel[look="title"] {{ font-size: 12pt; font-weight: 600; }}
QLabel[look="hero"] {{ font-size: 26pt; font-weight: 600; }}
QFrame#alarm {{ background: {alarm}; border: 2px solid {alert}; border-radius: 4px; }}
QFrame#card {{ background: {base}; border: 1px solid {disabled}; border-radius: 5px; }}
QFrame#decision {{ border-top: 1px solid {line}; }}
QFrame#notice {{ background: {notice}; border-radius: 4px; }}
"""


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def colour(name: str) -> str:
    return _COLOURS[name][is_dark()]


def apply_theme(dark: bool) -> None:
    own = {name: pair[dark] for name, pair in _COLOURS.items()}
    palette = QPalette(QColor(own["button"]), QColor(own["window"]))
    role = QPalette.ColorRole
    for name, roles in {
        "base": (role.Base, role.ToolTipBase),
        "stripe": (role.AlternateBase,),
        "text": (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        "faint": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Accent),
        "link": (role.Link,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(own[name]))
    palette.setColor(role.HighlightedText, QColor("white"))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(own["disabled"]))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**own))


@cache
def _drawn(name: str, ink: str) -> QIcon:
    svg = (RESOURCES / "icons" / f"{name}.svg").read_bytes().replace(b"currentColor", ink.encode())
    picture = QPixmap(*[256 if name == "app" else 80] * 2)  # large enough for any screen's scaling
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return QIcon(picture)


def icon(name: str) -> QIcon:
    return _drawn(name, colour("text"))
