"""The one way that the window, the command and the library run a job.

Reading and reviewing a project needs only numpy. The jobs below need numba, scipy or pandas, so each
is loaded when first called, which in the window is on a worker thread.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from damqc_desktop.engine.crack_figures import crack_figure
    from damqc_desktop.engine.cracking import mark_cracks
    from damqc_desktop.engine.demo import build_demo
    from damqc_desktop.engine.importing import commit_import, expand, plan_import, read_files
    from damqc_desktop.engine.limit_sheets import limits_from_sheet
    from damqc_desktop.engine.load_figures import load_views
    from damqc_desktop.engine.options import checked, method_labels, sections
    from damqc_desktop.engine.running import run
    from damqc_desktop.engine.trials import compare, explain, probe, warm_up
    from damqc_desktop.engine.watching import Watcher

__all__ = [
    "Watcher",
    "build_demo",
    "checked",
    "commit_import",
    "compare",
    "crack_figure",
    "expand",
    "explain",
    "limits_from_sheet",
    "load_views",
    "mark_cracks",
    "method_labels",
    "plan_import",
    "probe",
    "read_files",
    "run",
    "sections",
    "warm_up",
]

_HOMES = {
    "crack_figures": ("crack_figure",),
    "cracking": ("mark_cracks",),
    "demo": ("build_demo",),
    "importing": ("commit_import", "expand", "plan_import", "read_files"),
    "limit_sheets": ("limits_from_sheet",),
    "load_figures": ("load_views",),
    "options": ("checked", "method_labels", "sections"),
    "running": ("run",),
    "trials": ("compare", "explain", "probe", "warm_up"),
    "watching": ("Watcher",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
