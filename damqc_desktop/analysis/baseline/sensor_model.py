"""The one model of what a sensor should read: loads, seasons, trend, known steps and correlated noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.baseline.constants import (
    CALIBRATING_MEANS,
    CLIP,
    FITTING_ROUNDS,
    LEARNING_CLIP,
    LEAST_MEANS,
    NOISE_MEMORIES,
    NOISIER,
    READINGS_TO_A_MEAN,
    SEASONS_KNOWN,
    SMOOTH_MEMORY,
    UNSEEN,
    WANDERING,
    WEATHER,
)
from damqc_desktop.analysis.baseline.means import Means
from damqc_desktop.analysis.baseline.terms import Terms
from damqc_desktop.analysis.series import Step
from damqc_desktop.model.caching import cached_property
from damqc_desktop.model.times import YEAR_DAYS
from damqc_desktop.numerics import gaussian_process, robust

_FREE = 25.0  # times the variance of the readings: a prior that leaves a size to the readings
_MOST_SILENCES = 12  # of a load; the longest count
_WITHIN_WEIGHT = 3.0  # independent readings that the readings within one mean are worth


@dataclass(frozen=True, eq=False)
class Model:
    """What was learned from one stretch of a record."""

    variances: np.ndarray  # of the parts of `Terms`, then of white noise, of each memory's noise, and of smooth noise
    coefficients: np.ndarray
    constant: float
    step_sizes: np.ndarray
    shape_sizes: np.ndarray
    scatter: float  # of readings about their mean, once the loads are allowed for
    roughness: float  # the usual second difference of the residuals
    noise: float  # the standard deviation of a reading about the model
    tail: float  # how much heavier than Gaussian the tails of its errors are
    wander: float  # how much more its errors add up than independent ones would
    deviance: float  # minus twice the log marginal likelihood, but for a constant


def _roughness(residuals: np.ndarray) -> np.ndarray:
    return np.abs(np.diff(residuals, 2)) / (0.6745 * np.sqrt(6))


class Record:
    """A stretch of a sensor's readings as means, with the covariance of each part of the model there."""

    def __init__(self, terms: Terms, values: np.ndarray, means: Means, steps: Sequence[Step], forecasts: bool) -> None:
        self.forecasts = forecasts  # it is for the expected values, and not for the search
        self.terms, self.means, self.sampled = terms, means, values[means.rows]
        self.datum = float(self.sampled[0])
        self.values = means.of(self.sampled - self.datum)
        self.steps = [step for step in steps if means.rows[0] < step.end <= means.rows[-1]]
        self.sampled_columns = terms.columns(means.rows)
        self.columns = means.of(self.sampled_columns)
        self.step_columns = means.after(np.array([step.end for step in self.steps], int))
        self.step_variances = np.array([4 * step.size**2 for step in self.steps])
        # A few readings do not average out a day's cycle, as a whole mean does.
        self._brief = np.maximum(1 - 2 * means.widths / means.span, 0)
        self.variance = float(self.sampled.var()) or 1e-12 * float(np.nanvar(values)) or 1e-24
        self.years = float(terms.days[means.rows[-1]] - terms.days[means.rows[0]]) / YEAR_DAYS

    def _unknown(self, role: str, memories: tuple[float, ...]) -> np.ndarray:
        """What a load did while it was silent is noise, and lingers in each delayed copy of it."""
        days, total = self.means.days, np.zeros((len(self.means), len(self.means)))
        silences = self.terms.loads[role].silences
        silences = silences[silences[:, 0] < days[-1]]
        for first, last in silences[np.argsort(silences[:, 0] - silences[:, 1])[:_MOST_SILENCES]]:
            edges = np.maximum(days[:, None, None] - [[first], [last]], 0) / np.maximum(memories, 1e-6)
            shares = np.diff(np.exp(-np.minimum(edges, 50)), axis=1)[:, 0]
            if len(felt := np.flatnonzero(shares.max(1) > 0.01)):
                own = slice(felt[0], felt[-1] + 1)
                fading = gaussian_process.fading(days[own].clip(first, last), 0 * days[own], 30.0)
                total[own, own] += (
                    shares[own] @ shares[own].T * fading * (2 * min((last - first) / 90, 1) / len(memories))
                )
        return total

    @cached_property
    def _parts(self) -> np.ndarray:
        means, terms = self.means, self.terms
        memories = [each for each in NOISE_MEMORIES if each >= means.span][:3]
        parts = np.zeros((len(terms.parts) + 2 + len(memories), len(means), len(means)))
        for index, part in enumerate(terms.parts):
            own = self.columns[:, terms.part_of == index]
            np.matmul(own, own.T.copy(), out=parts[index])
            if part.role:
                parts[index] += self._unknown(part.role, part.memories)
        parts[len(terms.parts)].flat[:: len(means) + 1] = 1 / means.counts
        for part, memory in zip(parts[len(terms.parts) + 1 : -1], memories, strict=True):
            part[:] = gaussian_process.fading(means.days, means.widths, memory)
        apart = np.abs(means.days[:, None] - means.days) / min(SMOOTH_MEMORY, 15 * means.span)
        parts[-1] = (1 + apart) * np.exp(-np.minimum(apart, 50))
        return parts

    def _free(self, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The constant, the known steps and these shapes as columns, and a variance for each."""
        wide = _FREE * self.variance
        variances = [wide, *self.step_variances, *[wide] * shapes.shape[1]]
        return np.column_stack([np.ones(len(self.means)), self.step_columns, shapes]), np.array(variances)

    @cached_property
    def _levelled(self) -> np.ndarray:
        jumps = np.cumsum([0.0, *(step.size for step in self.steps)])
        return (
            self.sampled
            - self.datum
            - jumps[np.searchsorted([step.end for step in self.steps], self.means.rows, "right")]
        )

    @cached_property
    def _within(self) -> tuple[np.ndarray, np.ndarray]:
        """Means cannot show how a sensor follows the hours of the day. These normal equations, from within them, do."""
        means = self.means
        columns, values = means.within(self.sampled_columns), means.within(self._levelled)
        gram, pull, spare = columns.T @ columns, columns.T @ values, len(values) - len(means)
        if spare < max(2 * len(pull), len(means)):
            return 0 * gram, 0 * pull
        left = values - columns @ np.linalg.solve(
            gram + 1e-6 * (gram.diagonal().mean() + 1e-30) * np.eye(len(pull)), pull
        )
        weight = min(_WITHIN_WEIGHT * len(means) / spare, 1) / (left.var() + 1e-9 * self.variance)
        return weight * gram, weight * pull

    def _scatter(self, residuals: np.ndarray) -> float:
        counts = np.repeat(self.means.counts, self.means.counts)
        offsets = (self.means.within(residuals) * np.sqrt(counts / np.maximum(counts - 1, 1)))[counts > 1]
        return robust.quantile(np.abs(offsets), 0.8) / 1.2816 if len(offsets) else 0.0

    def _first_guess(self, free: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The variances to start from, and their bounds. These rest on the baseline, less the known movement."""
        terms, count = self.terms, len(self._parts)
        left = self.values - free @ np.linalg.lstsq(free, self.values, rcond=None)[0]
        usual = float(left[: max(self.means.days.searchsorted(terms.end), LEAST_MEANS)].var())
        first = np.full(count, 0.3 * max(usual, 1e-6 * self.variance))
        first[len(terms.parts) :] = robust.median(_roughness(left)) ** 2 / 2
        least, most = np.full(count, 1e-10 * self.variance), np.full(count, _FREE * self.variance)
        for index, part in enumerate(terms.parts):
            if part.name in ("year", "half year") and self.years < SEASONS_KNOWN:
                # Until the seasons have come round, only a thermometer can show that there are none.
                least[index] += usual * (WEATHER if "temperature" in terms.loads else UNSEEN if terms.loads else 1)
            elif part.name == "changing year" and self.years < SEASONS_KNOWN:
                most[index] = least[index]
            elif part.name in ("curve", "interplay"):  # nor does anything show what an unseen pool level will do
                least[index] += UNSEEN * usual
            elif part.name == "wandering" and not self.forecasts:  # any more is a changed response, and must be told
                most[index] = least[index] + WANDERING * usual
            elif part.name == "day" and self.means.span >= 1:  # nor do means of whole days show the daily cycle
                least[index] = most[index] = least[index] + self.means.within(self._levelled).var()
        least[-1] += WEATHER * usual * (self.years < SEASONS_KNOWN and not terms.loads)
        return first, (least, most)

    def learn(self, shapes: np.ndarray) -> Model:
        """`shapes` are columns of movement to fit around."""
        terms, count, parts = self.terms, len(self.terms.parts), self._parts
        free, widths = self._free(shapes)
        known = (free * widths) @ free.T
        known.flat[:: len(known) + 1] += self._brief * self._scatter(self._levelled) ** 2
        variances = gaussian_process.likeliest_variances(
            parts, known, self.values, *self._first_guess(free), FITTING_ROUNDS, LEARNING_CLIP
        )

        whole = np.tensordot(variances, parts, 1) + known
        errors = gaussian_process.whitened(whole_factor := gaussian_process.cholesky(whole), self.values)
        sums = np.convolve(errors.clip(-CLIP, CLIP), np.ones(CALIBRATING_MEANS), "valid")
        priors = variances[terms.part_of]
        rest = np.tensordot(variances[count:], parts[count:], 1) + known
        rest.flat[:: len(rest) + 1] += (np.diagonal(whole - rest) - self.columns**2 @ priors).clip(0)
        factor = gaussian_process.cholesky(rest)
        design, target = (gaussian_process.whitened(factor, each) for each in (self.columns, self.values))
        gram, pull = self._within
        coefficients = np.linalg.solve(design.T @ design + gram + np.diag(1 / priors), design.T @ target + pull)
        sizes = widths * (free.T @ gaussian_process.whitened(factor, target - design @ coefficients, transposed=True))
        residuals = self._levelled - self.sampled_columns @ coefficients
        slow, scatter = variances[count + 1 :].sum(), self._scatter(residuals)
        return Model(
            variances,
            coefficients,
            self.datum + sizes[0],
            sizes[1 : 1 + len(self.steps)],
            sizes[1 + len(self.steps) :],
            scatter,
            robust.median(_roughness(residuals)),
            float(np.sqrt(slow + max(variances[count] / (READINGS_TO_A_MEAN if scatter else 1), scatter**2))),
            max(1.0, robust.quantile(np.abs(errors), 0.98) / 2.33),
            max(1.0, float(np.sqrt(np.mean(sums**2) / CALIBRATING_MEANS))),
            float(errors @ errors + 2 * np.log(whole_factor.diagonal()).sum()),
        )

    def posterior(self, model: Model, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of the coefficients, then of the constant, the steps' sizes and these shapes'."""
        count, (free, widths) = len(self.terms.parts), self._free(shapes)
        priors = np.append(model.variances[self.terms.part_of], widths)
        noise = np.tensordot(model.variances[count:], self._parts[count:], 1)
        noise.flat[:: len(noise) + 1] += self._brief * model.scatter**2 + 1e-9 * self.variance
        factor = gaussian_process.cholesky(noise)
        design = gaussian_process.whitened(factor, np.column_stack([self.columns, free])) * np.sqrt(priors)
        spread = np.sqrt(priors)[:, None] * np.linalg.inv(design.T @ design + np.eye(len(priors))) * np.sqrt(priors)
        mean = spread @ (design.T @ gaussian_process.whitened(factor, self.values) / np.sqrt(priors))
        mean[len(self.terms.part_of)] += self.datum
        return mean, spread

    def covariance(self, model: Model, resolution: float = 0.0) -> np.ndarray:
        means, (free, widths) = self.means, self._free(np.empty((len(self.means), 0)))
        covariance = np.tensordot(model.variances, self._parts, 1) + (free * widths) @ free.T
        # A leak that has begun is noisier than the weir was.
        rough = _roughness(self._levelled - self.sampled_columns @ model.coefficients)
        rough = np.pad(robust.local_quantile(rough, 9, 0.5), 5, "edge")
        local = means.of(np.maximum(rough[:-8], rough[8:]) ** 2)
        noisier = np.maximum(local - (NOISIER * max(model.roughness, model.noise / NOISIER)) ** 2, 0) / means.counts
        brief = self._brief * model.scatter**2
        covariance.flat[:: len(means) + 1] += noisier + brief + resolution**2 / 12 / means.counts
        return covariance
