"""Isolation Forest on a crack's new data alone and with the history: Ap, Ac or X."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.model.job import Job
from damqc_desktop.numerics.isolation import distinct_rows, isolation_scores

_TREES = 100
_ISOLATED = 0.65
_PAPER_CONTAMINATION, _PAPER_SAMPLE = 0.001, 256
_STATUS = ("X", "Ac", "Ap")  # by the number of forests that found the reading


@dataclass(frozen=True)
class Detection:
    row: int
    size: float
    alone: float
    with_history: float
    cycle: int
    status: str
    persistence: tuple[str, ...] = ()  # its status when the record is judged up to each of the last three cycles


def _scores(measures: np.ndarray, wanted: np.ndarray, seed: int) -> np.ndarray:
    # A quarter of the interquartile range is finer than the score needs, and makes most rows repeats.
    rows, place, counts = distinct_rows(np.round(measures * 4))
    chosen = np.zeros(len(rows), bool)
    chosen[place[wanted]] = True
    return isolation_scores(rows, counts, _TREES, seed, chosen)[place[wanted]]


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
    seed = cracks[0].settings.seed
    measures = [crack.scaled_measures() for crack in (*cracks, *history)]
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
        for run, stop in zip(runs, np.append([0, 0], bounds)[-3:], strict=True):
            if (seen := rows < stop).any():
                run[seen] = (_scores(own[:stop], rows[seen], seed) > _ISOLATED).astype(int) + (
                    against_all[seen] > _ISOLATED
                )
        for index in np.flatnonzero(cycles >= 0).tolist():
            status = "Ap" if min(alone[index], against_all[index]) > _ISOLATED else "Ac"
            scores = float(alone[index]), float(against_all[index])
            lasting = tuple(_STATUS[votes] for votes in runs[:, index])
            found[at].append(
                Detection(int(rows[index]), movements[at][index].size, *scores, int(cycles[index]), status, lasting)
            )
    return found


def detect_as_published(
    cracks: Sequence[Crack], history: Sequence[Crack], edges: np.ndarray, job: Job
) -> list[list[Detection]]:
    """For each of the last three cycles, the whole record so far is judged again, and a fixed share is flagged."""

    def outliers(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        job.check()
        distinct, place, counts = distinct_rows(rows)
        scores = isolation_scores(distinct, counts, _TREES, cracks[0].settings.seed, sample=_PAPER_SAMPLE)[place]
        return scores, scores > np.quantile(scores, 1 - _PAPER_CONTAMINATION)

    measures, earlier = ([crack.scaled_measures() for crack in group] for group in (cracks, history))
    found: list[list[Detection]] = [[] for _ in cracks]
    for cycle in range(max(len(edges) - 4, 0), len(edges) - 1):
        so_far = [
            own[: crack.times.searchsorted(edges[cycle + 1])] for crack, own in zip(cracks, measures, strict=True)
        ]
        if not any(map(len, so_far)):
            continue
        all_scores, all_flags = outliers(np.vstack(so_far + earlier))
        for crack, own, offset, detections in zip(
            cracks, so_far, np.cumsum([0, *map(len, so_far)]), found, strict=False
        ):
            if len(own):
                scores, flags = outliers(own)
                votes = flags.astype(int) + all_flags[offset : offset + len(own)]
                steps = crack.measures()[:, 1]
                detections += [
                    Detection(
                        int(row),
                        float(steps[row]),
                        float(scores[row]),
                        float(all_scores[offset + row]),
                        cycle,
                        _STATUS[votes[row]],
                    )
                    for row in np.flatnonzero(votes)
                ]
    return found
