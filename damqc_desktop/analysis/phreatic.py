"""The phreatic line across a section, drawn only where piezometers support it."""

import numpy as np

_TOGETHER = 4.0  # metres across the dam, within which piezometers are one location
_SAME_DEPTH = 1.0  # metres between tips that measure the same water


def phreatic_line(offsets: np.ndarray, tips: np.ndarray, levels: np.ndarray, dry: np.ndarray) -> list[list[int]]:
    """Runs of piezometers, each to be joined by straight lines. `offsets` rise; a level is NaN where there is none.

    At each location the shallowest wet tip speaks, since a deeper one measures the pressure there and not the water
    table. The line breaks at a location that has no reading, and where it would pass above a dry tip."""
    if not len(offsets):
        return []
    locations = [[0]]
    for at in range(1, len(offsets)):
        if offsets[at] - offsets[locations[-1][0]] > _TOGETHER:
            locations.append([])
        locations[-1].append(at)
    runs: list[list[int]] = [[]]
    passed: list[int] = []  # dry tips since the last point
    for own in locations:
        dry_tips = [at for at in own if dry[at]]
        wet = [at for at in own if not np.isnan(levels[at]) and not any(levels[at] > tips[each] for each in dry_tips)]
        if not wet:
            passed += dry_tips
            runs += [[]] * (not dry_tips or bool(np.isnan(tips[dry_tips]).any()))
            continue
        heights = np.nan_to_num(tips[wet], nan=-1e9)
        best = [at for at, height in zip(wet, heights, strict=True) if height >= heights.max() - _SAME_DEPTH]
        ends = [*runs[-1][-1:], best[0]]
        if any(np.interp(offsets[at], offsets[ends], levels[ends]) > tips[at] for at in passed):
            runs.append([])
        runs[-1], passed = [*runs[-1], *best], []
    return [run for run in runs if run]
