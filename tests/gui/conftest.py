import threading

import pytest
from PySide6.QtGui import QDesktopServices

from damqc_desktop.model.about import remember_reviewer
from tests.gui.user import User


@pytest.fixture
def user(qtbot, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    remember_reviewer("Tester")
    monkeypatch.setattr("damqc_desktop.gui.session._PAUSE_MS", 0)
    threads = threading.active_count()
    user = User(qtbot, monkeypatch)
    yield user
    while user.dialog:
        user.dialog.done(0)
    user.window.close()
    assert user.window.session.jobs.idle
    assert sum(not isinstance(each, threading._DummyThread) for each in threading.enumerate()) <= threads
