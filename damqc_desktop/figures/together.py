"""A sensor beside those that began to move when it did, each net of its loads."""

from collections.abc import Sequence

import numpy as np

from damqc_desktop.figures.series import gaps_in
from damqc_desktop.model.figures import Figure, Panel, Trace
from damqc_desktop.model.times import to_seconds
from damqc_desktop.project.history import History


def together(histories: Sequence[History], start: np.datetime64, caption: str) -> Figure:
    """From as long before the movement's start as has passed since."""
    first, panels = start - max(histories[0].sensor.times[-1] - start, np.timedelta64(7, "D")), []
    for history in (each.since(first) for each in histories):
        x, is_net = to_seconds(history.sensor.times), not np.isnan(history.result.expected).all()
        values = history.accepted - (history.result.expected if is_net else 0)
        began = Trace("", to_seconds(np.array([start])), np.zeros(1), "movement", "marks")
        title = f"{history.info.name}, {'net of the loads' if is_net else 'as read'}"
        panels.append(
            Panel(history.info.unit, [Trace("", x, values, "denoised", breaks=gaps_in(x, values)), began], title)
        )
    return Figure(panels, caption)
