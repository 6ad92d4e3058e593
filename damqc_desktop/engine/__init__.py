"""The one way that the window, the command and the library run a job.

Reading and reviewing a project needs only numpy. The jobs below need numba, scipy or pandas, so each
is loaded when first called, which in the window is on a worker thread.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from damqc_desktop.analysis.comparison import compare, explain
    from damqc_desktop.analysis.settings import checked, method_labels, sections
    from damqc_desktop.engine.cracks import mark_cracks
    from damqc_desktop.engine.demo import build_demo
    from damqc_desktop.engine.library import warm_up
    from damqc_desktop.engine.running import run
    from damqc_desktop.engine.signing import sign_off
    from damqc_desktop.engine.views import crack_figure, load_views, probe
    from damqc_desktop.engine.watching import Watcher
    from damqc_desktop.figures.velocity import velocity_figure
    from damqc_desktop.ingest.importing import commit_import, expand, plan_import, read_files
    from damqc_desktop.ingest.limit_sheets import limits_from_sheet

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
    "sign_off",
    "velocity_figure",
    "warm_up",
]

_HOMES = {
    "analysis.comparison": ("compare", "explain"),
    "analysis.settings": ("checked", "method_labels", "sections"),
    "engine.cracks": ("mark_cracks",),
    "engine.demo": ("build_demo",),
    "engine.library": ("warm_up",),
    "engine.running": ("run",),
    "engine.signing": ("sign_off",),
    "engine.views": ("crack_figure", "load_views", "probe"),
    "figures.velocity": ("velocity_figure",),
    "engine.watching": ("Watcher",),
    "ingest.importing": ("commit_import", "expand", "plan_import", "read_files"),
    "ingest.limit_sheets": ("limits_from_sheet",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"damqc_desktop.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
