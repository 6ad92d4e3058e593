"""An inclinometer's surveys against depth, and one depth against time."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.model.figures import SERIES_COLOURS, Panel, Trace
from damqc_desktop.model.profiles import AXES, Profile
from damqc_desktop.model.times import LAST_TIME, show_date, to_seconds

_SURVEYS_SHOWN = 5


def chosen_surveys(profile: Profile, until: np.datetime64 = LAST_TIME) -> list[int]:
    """A few, evenly spread, with the latest."""
    rows = np.flatnonzero((profile.times <= until) & ~np.isnan(profile.increments).all((0, 2)))
    return rows[np.unique(np.linspace(len(rows) - 1, 0, min(len(rows), _SURVEYS_SHOWN)).round().astype(int))].tolist()


def _against_depth(profile: Profile, values: np.ndarray, surveys: Sequence[int], label: str) -> Panel:
    traces = [
        Trace(
            show_date(profile.times[survey]),
            values[survey],
            profile.depths,
            SERIES_COLOURS[(len(surveys) - at) % len(SERIES_COLOURS)],
            "path",
        )
        for at, survey in enumerate(surveys)
        if not np.isnan(values[survey]).all()
    ]
    return Panel("Depth (m)", traces, x_label=label, downwards=True)


def profile_panels(profile: Profile, axis: int, surveys: Sequence[int], checksums: bool = False) -> list[Panel]:
    name = AXES[axis].upper()
    shown = [
        (profile.cumulative, f"Cumulative {name} (mm)"),
        (profile.increments, f"Incremental {name} (mm)"),
    ]
    shown += [(profile.checksums, f"Checksum {name} (counts)")] if checksums and profile.checksums is not None else []
    return [panel for values, label in shown if (panel := _against_depth(profile, values[axis], surveys, label)).traces]


def depth_panel(profile: Profile, row: int) -> Panel:
    traces = [
        Trace(f"{name.upper()} axis", to_seconds(profile.times), values[:, row], colour)
        for name, values, colour in zip(AXES, profile.cumulative, SERIES_COLOURS, strict=False)
    ]
    return Panel("Displacement (mm)", traces, f"At {profile.depths[row]:g} m")
