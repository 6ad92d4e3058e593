"""DamQC as a library: read sensor files, analyse a sensor, decompose a series."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from damqc_desktop.model.about import VERSION as __version__

if TYPE_CHECKING:
    from damqc_desktop.engine.library import analyse, rate_cracks
    from damqc_desktop.ingest.readers.files import read_sensors
    from damqc_desktop.model.errors import DamQCError
    from damqc_desktop.model.flags import Flag
    from damqc_desktop.model.sensor import Sensor
    from damqc_desktop.numerics.vmd import vmd

__all__ = ["DamQCError", "Flag", "Sensor", "__version__", "analyse", "rate_cracks", "read_sensors", "vmd"]

# Loaded on first use, so that the window and `--help` do not wait for numba and pandas.
_HOMES = {
    "DamQCError": "model.errors",
    "Flag": "model.flags",
    "Sensor": "model.sensor",
    "analyse": "engine.library",
    "rate_cracks": "engine.library",
    "read_sensors": "ingest.readers.files",
    "vmd": "numerics.vmd",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
