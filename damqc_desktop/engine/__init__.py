"""The one way that the window, the command and the library run a job.

Reading and reviewing a project needs only numpy. The jobs below need numba, scipy or pandas, so each
is loaded when first called, which in the window is on a worker thread.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from damqc_desktop.analysis.comparison import compare, explain
    from damqc_desktop.analysis.settings import checked, method_labels, sections
    from damqc_desktop.engine.cracks import mark_sensors
    from damqc_desktop.engine.demo import build_demo
    from damqc_desktop.engine.library import warm_up
    from damqc_desktop.engine.running import run
    from damqc_desktop.engine.signing import sign_off
    from damqc_desktop.engine.site_events import before_and_after
    from damqc_desktop.engine.views import crack_figure, load_views, probe
    from damqc_desktop.engine.watching import QUIET_SECONDS, Watcher
    from damqc_desktop.engine.what_if import WhatIf
    from damqc_desktop.figures.saved_plots import saved_figure
    from damqc_desktop.figures.velocity import velocity_figure
    from damqc_desktop.ingest.drawings import read_drawing
    from damqc_desktop.ingest.folders import expand, knowledge_of, learned_from, read_files, read_one
    from damqc_desktop.ingest.importing import commit_import, plan_import
    from damqc_desktop.ingest.proposals import pair_thermometers, propose, settle_gauges, thermometers_among
    from damqc_desktop.ingest.readers.zones import zone_names
    from damqc_desktop.ingest.sheets import (
        is_a_register,
        limits_from_sheet,
        pasted_register,
        read_register,
        sections_from_sheet,
    )

__all__ = [
    "QUIET_SECONDS", "Watcher", "WhatIf", "before_and_after", "build_demo", "checked", "commit_import", "compare",
    "crack_figure", "expand", "explain", "is_a_register", "knowledge_of", "learned_from", "limits_from_sheet",
    "load_views", "mark_sensors", "method_labels", "pair_thermometers", "pasted_register", "plan_import", "probe",
    "propose", "read_drawing", "read_files", "read_one", "read_register", "run", "saved_figure", "sections",
    "sections_from_sheet", "settle_gauges", "sign_off", "thermometers_among", "velocity_figure", "warm_up",
    "zone_names",
]  # fmt: skip

_HOMES = {
    "analysis.comparison": ("compare", "explain"),
    "analysis.settings": ("checked", "method_labels", "sections"),
    "engine.cracks": ("mark_sensors",),
    "engine.demo": ("build_demo",),
    "engine.library": ("warm_up",),
    "engine.running": ("run",),
    "engine.signing": ("sign_off",),
    "engine.views": ("crack_figure", "load_views", "probe"),
    "figures.velocity": ("velocity_figure",),
    "engine.watching": ("QUIET_SECONDS", "Watcher"),
    "ingest.folders": ("expand", "knowledge_of", "learned_from", "read_files", "read_one"),
    "ingest.importing": ("commit_import", "plan_import"),
    "ingest.proposals": ("pair_thermometers", "propose", "settle_gauges", "thermometers_among"),
    "ingest.readers.zones": ("zone_names",),
    "ingest.sheets": ("is_a_register", "limits_from_sheet", "pasted_register", "read_register", "sections_from_sheet"),
    "ingest.drawings": ("read_drawing",),
    "engine.site_events": ("before_and_after",),
    "engine.what_if": ("WhatIf",),
    "figures.saved_plots": ("saved_figure",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"damqc_desktop.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
