"""Which modes of a decomposition are the structure's movement, and which are noise."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.numerics import metrics
from damqc_desktop.numerics.entropy import sample_entropy

PAPER_LIMIT = 0.2  # of the sample entropy, and of the correlation
ABOVE_NOISE = 5.0  # times the power that noise alone would put in a mode's band
_JUST_ABOVE_NOISE = 2.0


@dataclass(frozen=True)
class Screened:
    kept: np.ndarray
    reasons: list[str]


@dataclass(frozen=True)
class Indicators:
    """Of each mode, the slowest first."""

    entropies: np.ndarray
    correlations: np.ndarray
    is_orderly: np.ndarray
    is_related: np.ndarray

    @classmethod
    def of(
        cls, values: np.ndarray, modes: np.ndarray, entropy: float = PAPER_LIMIT, correlation: float = PAPER_LIMIT
    ) -> "Indicators":
        entropies = np.array([sample_entropy(mode) for mode in modes])
        correlations = np.array([metrics.pcc(values, mode) for mode in modes])
        return cls(entropies, correlations, entropies <= entropy, correlations >= correlation)

    def as_published(self) -> Screened:
        """The paper parts slow modes from fast ones at one point. Each test only marks a candidate, so the fast ones
        start at the first that both mark; where none is, after the last that follows the record."""
        marked = np.flatnonzero(~self.is_orderly[1:] & ~self.is_related[1:])
        kept = np.arange(len(self.is_related)) <= min(marked, default=max(np.flatnonzero(self.is_related), default=0))
        reasons = [
            f"it is {'regular' if orderly else 'irregular'}, {'and' if orderly == related else 'but'} "
            f"{'follows' if related else 'hardly follows'} the record"
            + (", and is faster than the last that is kept" if not own and (orderly or related) else "")
            for orderly, related, own in zip(self.is_orderly, self.is_related, kept, strict=True)
        ]
        return Screened(kept, reasons)

    def by_power(self, over_noise: np.ndarray) -> Screened:
        """Noise can be regular and a real cycle can be small, so power has the last word."""
        close = self.is_orderly & self.is_related & (over_noise > _JUST_ABOVE_NOISE) & (over_noise <= ABOVE_NOISE)
        kept = (over_noise > ABOVE_NOISE) | close | (np.arange(len(close)) == 0)
        reasons = [
            f"{times:,.{int(times < 10)}f} times the power of noise"
            + (", regular, and follows the record" if is_close else "" if own else f", under {ABOVE_NOISE:g}")
            for times, own, is_close in zip(over_noise.clip(max=1e9).tolist(), kept, close, strict=True)
        ]
        return Screened(kept, ["it carries the trend", *reasons[1:]])


def as_chosen(keep: str, screened: Screened) -> Screened:
    numbers = keep.replace(",", " ").split()
    if not all(number.isdecimal() for number in numbers):
        raise DamQCError(f"Kept modes must be numbers such as 1,2,4, not '{keep}'.")
    kept = np.isin(np.arange(len(screened.kept)) + 1, [int(number) for number in numbers])
    agreed = zip(screened.reasons, kept == screened.kept, strict=True)
    return Screened(kept, [reason if same else "you chose so" for reason, same in agreed])
