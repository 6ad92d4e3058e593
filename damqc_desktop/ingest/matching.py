"""Which of a project's sensors a file's column continues."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from sqlite3 import Connection

import numpy as np

from damqc_desktop.model import words
from damqc_desktop.model.errors import AmbiguousInput
from damqc_desktop.model.sensor import Sensor
from damqc_desktop.model.sources import Source
from damqc_desktop.model.times import Period, ticks
from damqc_desktop.project import readings

_BRACKETS = str.maketrans("[]", "()")


@dataclass
class Target:
    """A sensor of the project, or one that this import will make."""

    identity: readings.Identity
    id: int | None = None
    batches: Sequence[readings.Batch] = ()
    paths: set[str] = field(default_factory=set)
    pending: list[Sensor] = field(default_factory=list)

    def around(self, connection: Connection, incoming: Sensor) -> Sensor:
        """Its readings over the incoming ones' span. Others are not even loaded."""
        first, last = ticks(incoming.times[0]), ticks(incoming.times[-1])
        stored = [batch for batch in self.batches if batch.first <= last and batch.last >= first]
        parts = [readings.load(connection, stored), *self.pending]
        rows = [Period(incoming.times[0], incoming.times[-1]).rows(part.times) for part in parts]
        times, raw = (
            np.concatenate([getattr(part, name)[own] for part, own in zip(parts, rows, strict=True)])
            for name in ("times", "raw")
        )
        return Sensor("", times, raw)


def heading_key(name: str) -> str:
    """A heading typed again in another case, spacing or kind of bracket is the same heading."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().translate(_BRACKETS).split())


def same_time(incoming: Sensor, known: Sensor) -> tuple[np.ndarray, np.ndarray]:
    """Rows of each that have a value at a time when the other has one too."""
    valued = np.flatnonzero(~np.isnan(known.raw))
    if not len(valued):
        return valued, valued
    at = valued[known.times[valued].searchsorted(incoming.times).clip(max=len(valued) - 1)]
    rows = np.flatnonzero((known.times[at] == incoming.times) & ~np.isnan(incoming.raw))
    return rows, at[rows]


def _likeness(incoming: Sensor, known: Sensor) -> int:
    """1 if the overlap shows one instrument, -1 if it shows two, 0 if it shows nothing."""
    rows, others = same_time(incoming, known)
    differences = np.abs(incoming.raw[rows] - known.raw[others])
    if len(rows) and (differences == 0).mean() >= 0.5:
        return 1
    if len(rows) >= 2:
        revised = len(rows) <= len(incoming) / 2 and np.median(differences) <= np.nanstd(incoming.raw)
        return 0 if revised else -1
    if len(known) < 3:
        return 0
    # Two loggers that started a minute apart share no time, but their readings alternate.
    places = np.unique(known.times.searchsorted(incoming.times))
    return (
        -1 if len(places) >= max(3, min(len(incoming), len(known)) / 2) and 0.2 < len(incoming) / len(known) < 5 else 0
    )


def choose_target(connection: Connection, candidates: list[Target], incoming: Sensor, source: Source) -> Target | None:
    """The sensor that these readings continue, or None for a new one."""
    logger, path = incoming.logger.casefold(), str(source.path.absolute())
    is_identifier = incoming.logger == incoming.name
    units = incoming.unit.casefold()
    candidates = [each for each in candidates if each.identity.unit.casefold() in ("", units) or not units]
    named = [
        each
        for each in candidates
        if logger and logger in (each.identity.logger.casefold(), each.identity.origin.casefold())
    ]
    if named:
        return named[0]
    if source.chosen.get("logger"):
        return None
    candidates = [each for each in candidates if not logger or not each.identity.logger or is_identifier]
    likeness = [_likeness(incoming, each.around(connection, incoming)) for each in candidates]
    for matches in (
        [each for each, like in zip(candidates, likeness, strict=True) if like > 0],
        [each for each in candidates if path in each.paths],
    ):
        if matches:
            return max(matches, key=lambda each: path in each.paths)
    possible = [each for each, like in zip(candidates, likeness, strict=True) if like == 0]
    if len(possible) <= 1:
        return next(iter(possible), None)
    closeness = [
        SequenceMatcher(None, each.identity.origin.casefold(), source.path.stem.casefold()).ratio() for each in possible
    ]
    if closeness.count(max(closeness)) == 1 and max(closeness) >= 0.5:
        return possible[closeness.index(max(closeness))]
    loggers = [each.identity.logger or each.identity.origin for each in possible]
    error = AmbiguousInput(
        f"{source.path}: '{incoming.name}' could continue any of {words.listed(loggers)}. Name its logger (--logger).",
        "logger",
    )
    error.source = source
    raise error
