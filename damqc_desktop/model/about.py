"""The version, and where the shipped and the user's own files are."""

import os
from pathlib import Path

import platformdirs

VERSION = "0.3.0"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel or bundle holds these folders inside the package; a checkout holds them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = _SHIPPED / "resources"
DOCS = _SHIPPED / "docs"
FONT = RESOURCES / "fonts" / "wqy-microhei.ttc"
_REVIEWER = "reviewer.txt"


def user_folder() -> Path:
    """Holds preferences, the error log and projects not yet given a name."""
    folder = Path(os.environ.get("DAMQC_HOME") or platformdirs.user_data_dir("DamQC", appauthor=False))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def remembered_reviewer() -> str:
    """The name that this user gave at their first decision, in the window or to the command."""
    try:
        return (user_folder() / _REVIEWER).read_text("utf-8", "replace").strip()
    except OSError:  # none yet, or a scheduled task with no folder of its own
        return ""


def remember_reviewer(name: str) -> None:
    (user_folder() / _REVIEWER).write_text(name.strip(), "utf-8")
