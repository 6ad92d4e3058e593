"""Progress and cancellation, and work spread over the machine's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from damqc_desktop.model.errors import Cancelled

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Job:
    """Handed to long work, which calls `step` now and then."""

    def __init__(self, report: Callable[[float, str], None] | None = None) -> None:
        self._report = report
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def step(self, fraction: float, text: str = "") -> None:
        self.check()
        if self._report:
            self._report(fraction, text)

    def quiet(self) -> "Job":
        """For one part of a larger job: it stops with the whole, but reports no progress."""
        part = Job()
        part._cancelled = self._cancelled
        return part


def cores() -> int:
    return min(os.cpu_count() or 1, 8)


def on_all_cores(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Like `map`, in order. Only a few items are in flight, so memory stays flat."""
    with ThreadPoolExecutor(cores()) as pool:
        pending: deque[Future[Outcome]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
