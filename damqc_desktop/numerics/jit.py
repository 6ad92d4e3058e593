"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Everything in fast-math except the assumptions that no value is NaN or infinite.
_VECTORISE = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cached on disk and free of the GIL. Callers bring their own threads: numba's
    `parallel=True` aborts the process when two threads enter it."""
    return numba.njit(function, nogil=True, cache=True, error_model="numpy")


def vector_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose sums may be reordered, so that its loops use the processor's vector units."""
    return numba.njit(function, nogil=True, cache=True, error_model="numpy", fastmath=_VECTORISE)
