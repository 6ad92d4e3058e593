"""Puts an inclinometer's channels together into its surveys.

Its record has `nodes`, each a sensor with its depth, channel and the factor to its plain unit, and says what they read.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from damqc_desktop.model.observations import Observations
from damqc_desktop.model.profiles import AXES, Profile
from damqc_desktop.model.times import TIME, parse_since
from damqc_desktop.numerics import robust
from damqc_desktop.numerics.checksums import strays
from damqc_desktop.project.derived import LACKING, Derived, Input

READS = COUNTS, DEGREES, SLOPE, INCREMENTS, CUMULATIVE = "counts", "degrees", "mm/m", "increments", "cumulative"


def _of_surveys(times: np.ndarray, body: Mapping[str, Any]) -> np.ndarray:
    """A probe takes a while to go down the hole, and its day is its survey."""
    return times.astype("M8[D]").astype(TIME) if body["reads"] == COUNTS else times


def survey_times(times: Sequence[np.ndarray], body: Mapping[str, Any]) -> np.ndarray:
    found = times[0] if all(np.array_equal(each, times[0]) for each in times) else np.concatenate(times)
    return np.unique(_of_surveys(found, body))


def _changes(deviations: np.ndarray, start: int, bad: np.ndarray | bool = False) -> np.ndarray:
    """Since each interval's first sound value from the baseline survey on."""
    later = np.where(bad, np.nan, deviations)[:, min(start, deviations.shape[1] - 1) :]
    return deviations - np.take_along_axis(later, np.isfinite(later).argmax(1)[:, None], 1)


def profile_of(body: Mapping[str, Any], find: Callable[[int], Input]) -> Profile:
    nodes, reads = body["nodes"], body["reads"]
    inputs = [find(node[0]) for node in nodes]
    times, depths = survey_times([each.sensor.times for each in inputs], body), np.unique([node[1] for node in nodes])
    # Each interval reaches to the next reading down.
    lengths = 1000 * (
        np.append(np.diff(depths), depths[-1] - depths[-2])
        if reads != COUNTS
        else np.full(len(depths), np.median(np.diff(depths)))
    )
    passes = np.full((2, len(AXES), len(times), len(depths)), np.nan)
    written = np.zeros(passes.shape, bool)
    for (_, depth, channel, factor), own in zip(nodes, inputs, strict=True):
        there = ~np.isnan(own.sensor.values)
        rows = times.searchsorted(_of_surveys(own.sensor.times[there], body))
        values = factor * robust.blanked(own.sensor.values, own.bad)[there]
        place = int(channel[1:] == "180"), AXES.index(channel[0]), rows, depths.searchsorted(depth)
        passes[place], written[place] = values, True
    there, back = passes
    unread = ~(written[0] & (written[1] | (reads != COUNTS)))
    unread &= ~unread.all(2, keepdims=True) & (reads != CUMULATIVE)
    if not len(times):
        return Profile(times, depths, there, unread)
    start = int(times.searchsorted(parse_since(body["baseline"])))
    if reads == COUNTS:
        deviations = lengths * (there - back) / 2 / body["constant"]
        return Profile(
            times,
            depths,
            _changes(deviations, start, strays(there + back)[1]),
            unread,
            there + back,
            lengths[0] / body["constant"],
        )
    if reads == CUMULATIVE:
        there = there - np.append(there[..., 1:], np.zeros_like(there[..., :1]), -1)
    deviations = {DEGREES: lengths * np.sin(np.radians(there)), SLOPE: lengths * there / 1000}.get(reads, there)
    return Profile(times, depths, _changes(deviations, start), unread)


def displacement(profile: Profile, body: Mapping[str, Any]) -> Derived:
    """Against time, along one axis at one depth."""
    values = profile.cumulative[AXES.index(body["axis"]), :, profile.row_at(body["depth"])].round(9)
    lacking = np.where(np.isnan(values), LACKING.index("input_bad"), 0).astype(np.uint8)
    nothing = np.full(len(values), np.nan)
    return Derived(profile.times, values, lacking, nothing, np.zeros(len(values), bool), Observations.all(len(values)))
