"""The one way that kernels are compiled."""

import threading
from collections.abc import Callable
from typing import Any

# Everything in fast-math except the assumptions that no value is NaN or infinite.
_VECTORISE = {"reassoc", "contract", "arcp", "nsz"}
_LOCK = threading.Lock()


class _Kernel:
    """Loads numba at its first call, so that a job with no kernel in it does not wait half a second."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            self._bind_module()
        return self._compiled(*arguments)

    def _bind_module(self) -> None:
        """Kernels call each other by name, and numba must find its own objects under those names."""
        import numba

        with _LOCK:
            names = self._function.__globals__
            waiting = {name: each for name, each in names.items() if isinstance(each, _Kernel)}
            for name, each in waiting.items():
                names[name] = numba.njit(each._function, nogil=True, cache=True, error_model="numpy", **each._options)
            for name, each in waiting.items():
                each._compiled = names[name]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cached on disk and free of the GIL. Callers bring their own threads: numba's
    `parallel=True` aborts the process when two threads enter it."""
    return _Kernel(function)


def vector_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose sums may be reordered, so that its loops use the processor's vector units."""
    return _Kernel(function, fastmath=_VECTORISE)
