"""A probe's two passes should add up to the same at every depth."""

import warnings

import numpy as np

from damqc_desktop.numerics import robust

_SOUND = (20.0, 40.0)  # counts: twice the makers' figures. The B sensor has no wheels to guide it
_SCATTERS = 6.0


def scatter(values: np.ndarray) -> float:
    """Of those that were read; 0 if none was."""
    known = values[~np.isnan(values)]
    return robust.robust_sd(known) if len(known) else 0.0


def strays(checksums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By axis, survey and depth: how far each is from its survey's and its depth's usual one; and if too far."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # medians of depths that were never read
        stray = checksums - np.nanmedian(checksums, 2, keepdims=True)
        if checksums.shape[1] >= 3:  # a joint in the casing shows at every survey
            stray = stray - np.nanmedian(stray, 1, keepdims=True)
        allowed = [max(least, _SCATTERS * scatter(own)) for least, own in zip(_SOUND, stray, strict=True)]
    return stray, np.abs(stray) > np.reshape(allowed, (-1, 1, 1))
