"""The window. Nothing outside this package imports Qt."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path


def has_display() -> bool:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if platform.startswith(("offscreen", "minimal")):
        return False
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def launch(paths: Sequence[Path], demo: bool = False) -> int:
    from damqc_desktop.gui.application import run

    return run(paths, demo)
