"""A record as a few hundred means, whether it holds a dozen readings or years of seconds."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.baseline.constants import MOST_MEANS, READINGS_TO_A_MEAN, SPANS


@dataclass(frozen=True, eq=False)
class Means:
    rows: np.ndarray  # the readings that were sampled, mean after mean
    starts: np.ndarray  # of each mean, among those
    counts: np.ndarray
    days: np.ndarray
    widths: np.ndarray  # days from a mean's first reading to its last
    span: float

    def __len__(self) -> int:
        return len(self.days)

    def of(self, sampled: np.ndarray) -> np.ndarray:
        """From a value, or a row of values, for each of `rows`."""
        return (np.add.reduceat(sampled, self.starts, dtype=float).T / self.counts).T

    def within(self, sampled: np.ndarray) -> np.ndarray:
        """Each reading less its mean."""
        return sampled - np.repeat(self.of(sampled), self.counts, axis=0)

    def after(self, rows: np.ndarray) -> np.ndarray:
        """A column for each of these rows: the share of each mean that lies at or after it."""
        later = (self.starts + self.counts)[:, None] - self.rows.searchsorted(rows)
        return (later / self.counts[:, None]).clip(0, 1)


def span_for(days: float) -> float:
    return next((span for span in SPANS if days <= MOST_MEANS * span), SPANS[-1])


def means_of(days: np.ndarray, sound: np.ndarray, span: float, to_an_octave: int, newest_apart: bool = False) -> Means:
    """Of the `sound` rows. Old means are longer. With `newest_apart`, the last is halved down to single readings."""
    clock = days[sound] if len(sound) < len(days) else days
    grid = np.arange(np.floor(clock[0] / span), np.floor(clock[-1] / span + 1e-6) + 1)
    octave = np.floor(np.log2(1 + (grid[-1] - grid) / to_an_octave))
    firsts = np.append(0, clock.searchsorted((grid[grid % 2**octave == 0] - 1e-6) * span))
    if newest_apart:
        halves = len(clock) - 2 ** np.arange(int(np.log2(max(len(clock) - firsts.max(), 1))))
        firsts = np.append(firsts, clock.searchsorted(clock[halves]))
    firsts = np.unique(firsts[firsts < len(clock)])
    sizes = np.diff(firsts, append=len(clock))
    counts = np.minimum(sizes, READINGS_TO_A_MEAN)
    starts = np.cumsum(counts) - counts
    first, size, count, start = (np.repeat(each, counts) for each in (firsts, sizes, counts, starts))
    picked = first + (2 * (np.arange(counts.sum()) - start) + 1) * size // (2 * count)
    middles = clock[0] + np.add.reduceat(clock[picked] - clock[0], starts) / counts
    return Means(sound[picked], starts, counts, middles, clock[firsts + sizes - 1] - clock[firsts], span)
