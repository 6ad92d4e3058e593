"""A Gaussian process whose covariance is a weighted sum of known parts."""

import ctypes
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from damqc_desktop.numerics.jit import kernel

_JITTER = 1e-12  # of the largest variance, which keeps a record with no noise factorable


_controller = cache(ThreadpoolController)


def one_thread_each() -> AbstractContextManager[object]:
    """On matrices this small, more threads are slower. Sums then also add up alike on any machine."""
    return _controller().limit(limits=1)


@cache
def _routine(name: str) -> Callable[..., None]:
    from numba.extending import get_cython_function_address

    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)(
        get_cython_function_address("scipy.linalg.cython_lapack", name)
    )


def _in_place(name: str, matrix: np.ndarray) -> np.ndarray:
    """A LAPACK routine on the lower triangle of a copy. SciPy's own wrappers would hold up every other thread."""
    own, size, failed = np.array(matrix, float, order="F"), ctypes.c_int(len(matrix)), ctypes.c_int()
    _routine(name)(b"L", ctypes.byref(size), own.ctypes.data, ctypes.byref(size), ctypes.byref(failed))
    if failed.value:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return own


@kernel
def _mirror(upper: np.ndarray) -> None:
    for i in range(len(upper)):
        for j in range(i):
            upper[i, j] = upper[j, i]


def cholesky(covariance: np.ndarray) -> np.ndarray:
    """The factor is its lower triangle."""
    steadied = covariance.copy()
    steadied.flat[:: len(covariance) + 1] += _JITTER * len(covariance) * covariance.diagonal().max()
    return _in_place("dpotrf", steadied.T)


def precision(factor: np.ndarray) -> np.ndarray:
    """The inverse of the covariance that has this factor."""
    _mirror(whole := _in_place("dpotri", factor).T)
    return whole


def whitened(factor: np.ndarray, values: np.ndarray, transposed: bool = False) -> np.ndarray:
    """Each value's error, in standard deviations, when it is forecast from those before it."""
    return lapack.dtrtrs(factor, values, lower=True, trans=int(transposed))[0]


def likeliest_variances(
    parts: np.ndarray,
    known: np.ndarray,
    values: np.ndarray,
    start: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    rounds: int,
    clip: float,
) -> np.ndarray:
    """The weights of `parts` that, added to `known`, maximise the marginal likelihood. By MacKay's fixed point.

    Whitened values count only up to `clip`, as in Huber's estimate of scale, so a few wild ones inflate nothing."""
    variances, flat = start.clip(*bounds), parts.reshape(len(parts), -1)
    for _ in range(rounds):
        factor = cholesky((variances @ flat).reshape(known.shape) + known)
        inverse, pull = precision(factor), whitened(factor, whitened(factor, values).clip(-clip, clip), transposed=True)
        seen, foreseen = (parts @ pull) @ pull, flat @ inverse.ravel()
        change = np.divide(seen, foreseen, out=np.ones(len(seen)), where=foreseen > 0)
        variances = (variances * change.clip(1e-3, 1e3)).clip(*bounds)
    return variances


@kernel
def fading(days: np.ndarray, widths: np.ndarray, memory: float) -> np.ndarray:
    """The covariance of noise of unit variance and exponential memory, averaged over spans that do not overlap."""
    out = np.empty((len(days), len(days)))
    lengths = np.maximum(widths / memory, 1e-4)
    reach = -np.expm1(-lengths) / lengths  # a span's covariance with its own edge
    across = np.exp(-np.maximum(np.diff(days) - (widths[1:] + widths[:-1]) / 2, 0) / memory)
    through = np.exp(-lengths)
    for i in range(len(days)):
        out[i, i], carried = 2 * (1 - reach[i]) / lengths[i], reach[i]
        for j in range(i + 1, len(days)):
            carried = carried * across[j - 1] if carried > 1e-20 else 0.0
            out[i, j] = out[j, i] = carried * reach[j]
            carried *= through[j]
    return out


def kriged(
    inverse: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    variances: np.ndarray,
    wanted: np.ndarray,
    of_process: tuple[np.ndarray, float] | None = None,
) -> tuple[float, float, np.ndarray]:
    """Universal kriging: the mean and variance of `wanted` times the sizes of `columns`, and those sizes.

    `inverse` is the process's precision. A size whose variance is infinite is left to the values. `of_process` adds
    a term of the process itself, by its covariance with the values and its own variance."""
    shared, own = of_process or (np.zeros(len(values)), 0.0)
    columns = columns * (variances > 0)
    pulls = inverse @ columns
    information = columns.T @ pulls + np.diag(1 / np.where(variances > 0, variances, np.inf))
    scales = np.where(information.diagonal() > 0, information.diagonal(), 1) ** -0.5
    covariance = np.linalg.pinv(information * np.outer(scales, scales), 1e-11, hermitian=True) * np.outer(
        scales, scales
    )
    sizes, left, pull = covariance @ (pulls.T @ values), wanted - pulls.T @ shared, inverse @ shared
    return float(left @ sizes + pull @ values), max(float(own - shared @ pull + left @ covariance @ left), 0.0), sizes
