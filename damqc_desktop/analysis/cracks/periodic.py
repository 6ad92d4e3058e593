"""Isolation Forest on a crack's new data alone and with the history: Ap, Ac or X."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.model.crack_trends import NO_DATA
from damqc_desktop.model.job import Job
from damqc_desktop.numerics.isolation import distinct_rows, isolation_scores, library_outliers

_TREES = 100
_ISOLATED = 0.65
_PAPER_CONTAMINATION = 0.001
_STATUS = ("X", "Ac", "Ap")  # by the number of forests that found the reading


@dataclass(frozen=True)
class Detection:
    row: int
    size: float
    alone: float
    with_history: float
    cycle: int
    status: str
    persistence: tuple[str, ...]  # its status when the record is judged up to each of the last three cycles


def _scores(measures: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    # A quarter of the interquartile range is finer than the score needs, and makes most rows repeats.
    rows, place, counts = distinct_rows(np.round(measures * 4))
    chosen = np.zeros(len(rows), bool)
    chosen[place[wanted]] = True
    return isolation_scores(rows, counts, _TREES, seed, chosen)[place[wanted]]


def _statuses(votes: np.ndarray, stops: np.ndarray) -> tuple[str, ...]:
    """Of one reading in the last three runs, which saw the readings before `stops`."""
    return tuple(_STATUS[own] if stop else NO_DATA for own, stop in zip(votes, stops, strict=True))


class Movement(NamedTuple):
    """Lasting, and net of temperature."""

    start: int
    end: int
    size: float


def _sharpest(crack: Crack, movements: Sequence[Movement]) -> np.ndarray:
    """For each movement, the reading with the largest change."""
    steps = np.abs(np.diff(crack.change, prepend=0)) if movements else np.empty(0)
    return np.array([move.start + steps[move.start : move.end + 1].argmax() for move in movements], int)


def detect(
    cracks: Sequence[Crack],
    movements: Sequence[Sequence[Movement]],
    history: Sequence[Crack],
    edges: Sequence[np.ndarray],
    job: Job,
) -> list[list[Detection]]:
    """The forests rank; only a lasting movement of real size can be a detection, and each is at least Ac."""
    candidates = list(map(_sharpest, cracks, movements))
    found: list[list[Detection]] = [[] for _ in cracks]
    if not any(map(len, candidates)):
        return found
    seed, with_weather = cracks[0].settings.seed, cracks[0].settings.weather == "score"
    measures = [crack.scaled_measures(with_weather) for crack in (*cracks, *history)]
    offsets = np.cumsum([0, *map(len, measures)])
    everywhere = np.concatenate([rows + offset for rows, offset in zip(candidates, offsets, strict=False)])
    overall = np.split(_scores(np.vstack(measures), everywhere, seed), np.cumsum([len(rows) for rows in candidates]))
    for at in (at for at, rows in enumerate(candidates) if len(rows)):
        job.check()
        rows, own, against_all = candidates[at], measures[at], overall[at]
        bounds = cracks[at].times.searchsorted(edges[at])
        cycles = bounds.searchsorted(rows, "right") - 1
        alone, runs = np.zeros(len(rows)), np.zeros((3, len(rows)), int)
        for cycle in np.unique(cycles[cycles >= 0]):
            first = 0 if cracks[at].by_visit else bounds[cycle]  # one reading alone is never unusual
            alone[cycles == cycle] = _scores(own[first : bounds[cycle + 1]], rows[cycles == cycle] - first, seed)
        stops = np.append([0, 0], bounds)[-3:]
        for run, stop in zip(runs, stops, strict=True):
            if (seen := rows < stop).any():
                run[seen] = 1 + (np.minimum(_scores(own[:stop], rows[seen], seed), against_all[seen]) > _ISOLATED)
        for index in np.flatnonzero(cycles >= 0).tolist():
            scores = float(alone[index]), float(against_all[index])
            votes = 1 + (min(scores) > _ISOLATED)
            if cycles[index] >= len(bounds) - 4:  # the run that finds it is its own cycle's
                runs[cycles[index] - len(bounds) + 4, index] = votes
            lasting = _statuses(runs[:, index], stops)
            found[at].append(
                Detection(
                    int(rows[index]), movements[at][index].size, *scores, int(cycles[index]), _STATUS[votes], lasting
                )
            )
    return found


def detect_as_published(
    cracks: Sequence[Crack], history: Sequence[Crack], edges: np.ndarray, job: Job
) -> list[list[Detection]]:
    """For each of the last three cycles, the whole record so far is judged again, and a fixed share is flagged.

    With nothing else to compare a crack with there is no second analysis, so nothing can be Ap."""
    settings = cracks[0].settings

    def outliers(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        job.check()
        return library_outliers(rows, _TREES, _PAPER_CONTAMINATION, settings.seed)

    measures, earlier = (
        [crack.scaled_measures(settings.weather == "score") for crack in group] for group in (cracks, history)
    )
    stops = np.array([np.append([0, 0], crack.times.searchsorted(edges))[-3:] for crack in cracks])
    votes = [np.zeros((3, len(own)), np.int8) for own in measures]
    hits: list[list[tuple[int, int, float, float]]] = [[] for _ in cracks]
    for run, counts in enumerate(stops.T):
        so_far = [own[:count] for own, count in zip(measures, counts, strict=True)]
        everything = np.vstack(so_far + earlier)
        overall = outliers(everything) if 0 < counts.max() < len(everything) else None
        for at in np.flatnonzero(counts):
            scores, flags = outliers(so_far[at])
            own = slice(counts[:at].sum(), counts[: at + 1].sum())
            all_scores = overall[0][own] if overall else np.zeros(len(scores))
            votes[at][run, : len(flags)] = flags.astype(int) + (overall[1][own] if overall else 0)
            hits[at] += [(run, row, scores[row], all_scores[row]) for row in np.flatnonzero(votes[at][run]).tolist()]
    found = []
    for crack, own_hits, own_votes, own_stops in zip(cracks, hits, votes, stops, strict=True):
        steps = crack.measures()[:, 1]
        found.append(
            [
                Detection(
                    row,
                    float(steps[row]),
                    float(alone),
                    float(with_history),
                    len(edges) - 4 + run,
                    _STATUS[own_votes[run, row]],
                    _statuses(own_votes[:, row], own_stops),
                )
                for run, row, alone, with_history in own_hits
            ]
        )
    return found
