"""Readings far outside all that the sensor has shown before: the last check, which needs no model."""

from collections.abc import Iterator

import numpy as np

from damqc_desktop.model.events import Event
from damqc_desktop.model.messages import message
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.binning import binned

_LEAST_DAYS, _LEAST_MEANS = 20, 8  # of history
# How far outside the earlier range, in such ranges, by the years that it covers. The rest of a
# season, or a steady trend, goes at most half as far.
_YEARS, _MARGINS = (0.33, 0.5, 1, 2, 3.5), (4.5, 2.5, 1.2, 0.6, 0.33)
_WITH_LOADS = 2.0  # at most, since the loads will account for a season


def _is_the_season(days: np.ndarray, means: np.ndarray, history: int) -> bool:
    """Whether one annual wave follows the first year about as well as a curve follows its start."""

    def misfit(design: np.ndarray) -> float:
        return float(
            np.std(means[: len(design)] - design @ np.linalg.lstsq(design, means[: len(design)], rcond=None)[0])
        )

    year = days[days < days[0] + YEAR_DAYS] - days[0]
    wave = misfit(np.column_stack([np.ones(len(year)), robust.harmonics(year, YEAR_DAYS, 1)]))
    return wave < 3 * misfit(np.vander(year[:history] / YEAR_DAYS, 3))


def record_events(
    times: np.ndarray, clock: np.ndarray, values: np.ndarray, resolution: float, unit: str, has_loads: bool
) -> Iterator[tuple[Event, slice]]:
    """Each with the rows from the last within the old range to the furthest. `values` may be NaN.

    A day is set against the record up to half a year before it, so that slow movement cannot drag the range along."""
    starts, _, days, means = binned(clock, values, 1)
    if len(days) <= _LEAST_MEANS:
        return
    seen = days.searchsorted(np.maximum(days - YEAR_DAYS / 2, (days + days[0]) / 2), "right").clip(1) - 1
    lived = days[seen] - days[0]
    ranges = (
        np.maximum(np.maximum.accumulate(means) - np.minimum.accumulate(means), robust.LEAST_DIGITS * resolution)[seen]
        + 1e-300
    )
    margins = ranges * np.interp(lived / YEAR_DAYS, _YEARS, _MARGINS).clip(max=_WITH_LOADS if has_loads else None)
    margins[(lived < _LEAST_DAYS) | (seen < _LEAST_MEANS - 1)] = np.inf
    for sign in (1, -1):
        heights = sign * means
        tops = np.maximum.accumulate(heights)[seen]
        for first, stop in robust.joined_runs(heights - tops > margins, days, YEAR_DAYS / 2):
            top, peak = tops[first], first + int(heights[first:stop].argmax())
            start = int(np.flatnonzero(heights[:first] <= top)[-1]) + 1
            inside = np.flatnonzero(heights[peak:] <= top)
            end = peak + int(inside[0]) - 1 if len(inside) else peak
            young = lived[first] < YEAR_DAYS / 2
            if end == start or (young and len(inside)):
                continue
            if young and not has_loads and _is_the_season(days[: peak + 1], means[: peak + 1], seen[first] + 1):
                continue
            size = float(heights[peak] - top)
            reason = message(
                "extreme",
                size=sign * size,
                unit=unit,
                days=lived[first],
                range=ranges[first],
                returned=bool(len(inside)),
            )
            kind, score = "behaviour" if len(inside) else "drift", 3 * size / float(margins[first])
            event = Event(
                kind,
                times[starts[start]],
                times[starts[end]],
                sign * size,
                score,
                reason,
                bool(len(inside)),
                rule="record",
            )
            yield event, slice(starts[start - 1], starts[peak] + 1)
