"""Works the window as a user does, by real clicks and keys."""

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from damqc_desktop.gui import application

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        self.start()

    def start(self):
        self.window = application.open_window()
        self.window.resize(1366, 730)
        self.qtbot.addWidget(self.window)
        self.series = self.window.sensor_page.series
        self.window.warm_up()
        self.wait()

    @property
    def project(self):
        return self.window.session.project

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def wait(self):
        self.qtbot.waitUntil(lambda: self.window.session.is_idle, timeout=120_000)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        (self.dialog or self.window).activateWindow()
        self.qtbot.wait(1)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.dialog or self.window, QKeySequence(key))
            self.wait()

    def type(self, text, field=None):
        field = field or QApplication.focusWidget()
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)

    def click(self, widget, at=None):
        QTest.mouseClick(widget, LEFT, NO_KEYS, at or widget.rect().center())
        self.wait()

    def choose(self, box, data):
        box.setFocus()
        self.press(
            *["Down" if box.findData(data) > box.currentIndex() else "Up"]
            * abs(box.findData(data) - box.currentIndex())
        )

    def answer_file_dialog(self, name, answer):
        self.monkeypatch.setattr(QFileDialog, name, lambda *_, **__: answer)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
        self.wait()

    def load(self, content):
        self.drop(content)
        self.press("Return")

    def pick(self, name):
        tree = self.window.tree.tree
        leaf = self.window.tree.leaves[self.project.find(name).id]
        tree.scrollToItem(leaf)
        self.click(tree.viewport(), tree.visualItemRect(leaf).center())

    def open_tab(self, index):
        bar = self.window.sensor_page.tabs.tabBar()
        self.click(bar, bar.tabRect(index).center())
        return self.window.sensor_page.tab

    def on_plot(self, view, x, y):
        view.board.repaint()
        return view.board.mapFromScene(view.plots[0].canvas.mapViewToScene(QPointF(x, y)))

    def at_reading(self, row, value=None):
        sensor = self.series.history.sensor
        return self.on_plot(
            self.series.view, sensor.times[row].astype(int) / 1e6, sensor.values[row] if value is None else value
        )

    def drag(self, view, start, end, keys=NO_KEYS, midway=lambda: None):
        target = view.board.viewport()
        QTest.mouseMove(target, start)
        self.qtbot.wait(20)
        QTest.mousePress(target, LEFT, keys, start)
        for share in (0.3, 0.6, 1):
            self.qtbot.wait(20)
            QTest.mouseMove(target, start + (end - start) * share)
        midway()
        QTest.mouseRelease(target, LEFT, keys, end)
        self.wait()
