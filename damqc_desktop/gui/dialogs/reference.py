"""Things to look up: the imported files, the shortcuts and the manual."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QTextBrowser, QWidget

from damqc_desktop.gui.dialogs.forms import Dialog
from damqc_desktop.gui.widgets import Table, row, tr
from damqc_desktop.model.about import DOCS
from damqc_desktop.model.sources import COUNTS, account_of
from damqc_desktop.project.snapshot import Project

_PAGES = (
    "review",
    "site",
    "cracks",
    "record",
    "importing",
    "instruments",
    "movement",
    "methods",
    "papers",
    "reports",
    "merging",
    "command",
    "project-format",
    "install",
)
_PICTURE_WIDTH = 720


def show_table(
    parent: QWidget, title: str, rows: Sequence[Sequence[Any]], *below: QWidget, size: tuple[int, int] = (1100, 520)
) -> Table:
    table = Table()
    table.show_rows(rows)
    for at in range(len(rows[0])):
        table.setColumnWidth(at, min(table.columnWidth(at), 440))
    Dialog(parent, title, (table, 1), *below, size=size).open()
    return table


def show_sources(parent: QWidget, project: Project) -> None:
    sources, counts = project.sources[::-1], COUNTS
    rows = [
        (
            project.actions[source.action].at[:16].replace("T", " "),
            source.path or tr("entered by hand"),
            *(f"{source.report.get(name, 0):,}" for name in counts),
            source.sha256,
        )
        for source in sources
    ]
    notes = QPlainTextEdit(
        readOnly=True, placeholderText=tr("Choose a file to see its conflicts, and what was not taken.")
    )
    notes.setMaximumHeight(150)
    table = show_table(
        parent, tr("Imported files"), [("Imported", "File", *map(str.capitalize, counts), "SHA-256"), *rows], notes
    )
    table.selectionModel().currentRowChanged.connect(
        lambda index: notes.setPlainText("\n".join(account_of(sources[index.row()].report)))
    )


class _Manual(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind == QTextDocument.ResourceType.ImageResource:
            picture = QImage(str(DOCS / "images" / QUrl(name).fileName()))
            picture.setDevicePixelRatio(max(picture.width() / _PICTURE_WIDTH, 1))
            return picture
        return super().loadResource(kind, name)


def show_manual(parent: QWidget) -> None:
    titles, browser = QListWidget(), _Manual()
    titles.setFixedWidth(200)
    titles.addItems([(DOCS / f"{page}.md").read_text("utf-8").partition("\n")[0].lstrip("# ") for page in _PAGES])
    titles.currentRowChanged.connect(lambda line: browser.setSource(QUrl.fromLocalFile(DOCS / f"{_PAGES[line]}.md")))
    titles.setCurrentRow(0)
    Dialog(parent, tr("DamQC manual"), (row(titles, (browser, 1)), 1), size=(1020, 640)).show()
