"""The search for VMD's number of modes K and bandwidth penalty α."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from damqc_desktop.analysis.outliers.mode_screening import ABOVE_NOISE
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import jaya, robust, vmd
from damqc_desktop.numerics.entropy import envelope_entropy

MODES = (2, 10)
_LOG_ALPHA = (2.0, 6.5)
PAPER_ALPHA = 2.0  # the paper's filter has 2α where ours has α
_PUBLISHED_LOG_ALPHA = tuple(np.log10(PAPER_ALPHA * np.array([1e2, 1e5])))
PAPER_TOLERANCE = 0.01
_BINS = 2048


@dataclass(frozen=True)
class Spectrum:
    """VMD's filters depend on power alone, so neighbouring coefficients can be searched as one."""

    sizes: np.ndarray
    frequencies: np.ndarray
    counts: np.ndarray
    noise: float  # variance of the white part

    @classmethod
    def of(cls, values: np.ndarray, bins: int | None = None) -> "Spectrum":
        sizes, frequencies = vmd.to_spectrum(values)
        noise = float(np.median(sizes[len(sizes) // 2 :] ** 2)) / 0.455 + 1e-24
        if bins is None or len(sizes) <= bins:
            return cls(sizes, frequencies, np.ones(len(sizes)), noise)
        starts = np.unique(np.append(0, np.geomspace(1, len(sizes), bins, endpoint=False).astype(int)))
        power = np.add.reduceat(sizes**2, starts)
        return cls(np.sqrt(power), robust.group_means(frequencies, starts), np.diff(starts, append=len(sizes)), noise)

    def decompose(self, modes: int, alpha: float, tol: float, most: int) -> tuple[np.ndarray, np.ndarray]:
        centres = vmd.starting_centres("peak", modes, self.sizes / np.sqrt(self.counts), self.frequencies)
        return vmd.solve(self.sizes, self.frequencies, centres, alpha, 0.0, tol, most)[:2]

    def gains(self, modes: np.ndarray) -> np.ndarray:
        return modes / np.where(self.sizes == 0, 1, self.sizes)

    def over_noise(self, modes: np.ndarray) -> np.ndarray:
        """Each mode's power over what white noise alone would give it."""
        return (modes**2).sum(1) / (self.noise * (self.gains(modes) ** 2 * self.counts).sum(1) + 1e-300)


def _cross_validated_error(spectrum: Spectrum, modes: int, alpha: float) -> float:
    """The kept modes are a linear filter, so their error on unseen readings can be estimated."""
    spectra, _ = spectrum.decompose(modes, alpha, 1e-4, 60)
    kept = spectrum.over_noise(spectra) > ABOVE_NOISE
    kept[0] = True
    signal = spectra[kept].sum(0)
    count = spectrum.counts.sum()
    spare = max(count - 1.4 * float((spectrum.gains(signal) * spectrum.counts).sum()), 1.0)
    # A mode more must earn its place, or every search ends on the largest K allowed.
    return float(((spectrum.sizes - signal) ** 2).sum() * count / spare**2 * (1 + 0.5 * modes / count))


def _envelope_entropy(spectrum: Spectrum, modes: int, alpha: float, weighted: bool = True) -> float:
    return float(envelope_entropy(spectrum.decompose(modes, alpha, PAPER_TOLERANCE, 498)[0][:2], weighted).sum())


OBJECTIVES: dict[str, Callable[[Spectrum, int, float], float]] = {
    "cross-validation": _cross_validated_error,
    "envelope-entropy": _envelope_entropy,
    # As printed, the entropy has no factor p. It is then least for an even envelope, and not for a sparse one.
    "equation-6": partial(_envelope_entropy, weighted=False),
}


def _parameters(position: np.ndarray) -> tuple[int, float]:
    # Steps of 2% in α are finer than the modes can tell, and let a converging search reuse its results.
    return round(position[0]), round(10 ** round(position[1], 2))


def search(
    values: np.ndarray, objective: str, population: int, iterations: int, subpopulations: int, seed: int, job: Job
) -> tuple[int, float, np.ndarray]:
    """K, α and the best cost of each sub-population at each iteration."""
    by_power = objective == "cross-validation"
    spectrum = Spectrum.of(values, _BINS if by_power else None)
    known: dict[tuple[int, float], float] = {}

    def cost(position: np.ndarray) -> float:
        parameters = _parameters(position)
        if parameters not in known:
            job.check()
            known[parameters] = OBJECTIVES[objective](spectrum, *parameters)
        return known[parameters]

    low, high = _LOG_ALPHA if by_power else _PUBLISHED_LOG_ALPHA
    best = jaya.minimise(
        lambda members: np.array([cost(member) for member in members.tolist()]),
        np.array([MODES[0], low]),
        np.array([MODES[1], high]),
        population, iterations, subpopulations, seed, job,
    )  # fmt: skip
    return *_parameters(best.position), best.history
