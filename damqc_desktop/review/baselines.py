"""When a baseline is set, and when it grows. It never takes in unexplained movement by itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from damqc_desktop.model.baseline import Baseline, history_end
from damqc_desktop.model.events import DEPARTURE_KINDS, RESPONSE_RULE, WHOLE_RECORD_RULES, Verdict
from damqc_desktop.model.times import DAY, WHOLE_YEAR, YEAR_DAYS, Period, from_ticks, to_days
from damqc_desktop.review.queue import Item

_ONSET_MARGIN = np.timedelta64(90, "D")  # slow movement begins before the date at which it first shows
_LEAST_LAG_DAYS, _FIRST_DAYS = 180, 90
_JUST = np.timedelta64(1, "s")


def _holds_back(item: Item) -> bool:
    """A changed response does until it is accepted as the new normal: learned beside the old one, it would widen the
    band until nothing showed. A trend through the whole record is told whatever the baseline."""
    event = item.event
    if event.kind not in DEPARTURE_KINDS or event.rule in WHOLE_RECORD_RULES:
        return False
    return item.is_unsettled or (event.rule == RESPONSE_RULE and item.stored.found and item.verdict != Verdict.BAD)


def holding_back(baseline: Baseline, items: Sequence[Item]) -> list[Item]:
    """The movements that this baseline may not take in. What the history held when it was set is fitted around."""
    if baseline.until is None:
        return [
            item for item in items if _holds_back(item) and item.is_unexplained and item.event.end >= baseline.since
        ]
    return [item for item in items if _holds_back(item) and item.event.end > baseline.until]


def next_baseline(baseline: Baseline, span: Period, analysed_until: np.datetime64, items: Sequence[Item]) -> Baseline:
    """The sensor's newest baseline for a run on readings over this span.

    It grows only over readings that an earlier run has judged against it."""
    if baseline.until is not None and baseline.until > span.end + np.timedelta64(1, "D") and analysed_until > span.end:
        baseline = Baseline(baseline.since)  # the readings that it was set from have been taken back
    first, last = max(baseline.since, span.start), span.end if baseline.until is None else min(analysed_until, span.end)
    end = history_end(to_days(first), to_days(last))
    if baseline.until is not None and to_days(last) - end < _LEAST_LAG_DAYS:
        end = min(end, to_days(first) + _FIRST_DAYS)  # a new normal's first weeks cannot wait, or it has no model
    until = from_ticks(end * DAY + 0.5)
    if (end - to_days(first) < WHOLE_YEAR * YEAR_DAYS) if baseline.until is None else until <= baseline.until + _JUST:
        return baseline
    holding = holding_back(baseline, items)
    onset = min((item.event.start for item in holding if not item.event.returned), default=None)
    if onset is not None and onset < until + _ONSET_MARGIN:
        if baseline.until is not None:
            return baseline
        until = max(min(until, onset - _JUST), first)
    passed = [item.span for item in holding if item.event.returned and item.event.start <= until]
    # What was left out earlier comes back in once it has been explained.
    still = [
        span
        for span in baseline.left_out
        if any(_holds_back(item) and span.overlaps(item.event.start, item.event.end) for item in items)
    ]
    return replace(baseline, until=until, left_out=tuple(dict.fromkeys([*still, *passed])))
