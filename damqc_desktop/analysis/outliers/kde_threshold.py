"""The kernel density threshold on what a decomposition leaves as noise."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.detector import Detection, grade
from damqc_desktop.model.settings import CommonSettings, setting
from damqc_desktop.numerics import kde, robust


@dataclass(frozen=True)
class ThresholdSettings(CommonSettings):
    mu: float = setting(
        0.01,
        "Density threshold μ",
        "The bounds lie where the noise's density falls to this share of its peak. Higher flags more.",
        bounds=(1e-5, 0.5),
    )
    margin: float = setting(
        1.5,
        "Margin",
        "A reading is suspect this many times beyond the bounds. At 1, clean noise is flagged too.",
        bounds=(1.0, 10.0),
        published=1.0,
    )


@dataclass(frozen=True)
class Threshold:
    noise: np.ndarray
    density: kde.Density
    margin: float
    floor: float  # a flickering last digit is no outlier
    literal: bool

    @classmethod
    def fit(cls, noise: np.ndarray, resolution: float, settings: ThresholdSettings) -> "Threshold":
        # Narrower than the resolution, the density would be a comb.
        bandwidth = max(kde.silverman(noise), 0 if settings.published else resolution / 2)
        margin = settings.margin / settings.sensitivity
        return cls(noise, kde.estimate(noise, bandwidth), margin, robust.LEAST_DIGITS * resolution, settings.published)

    def limits(self, mu: float) -> tuple[float, float, float]:
        """The noise's lower limit, centre and upper limit."""
        low, high = self.density.bounds(mu)
        centre = float(self.density.grid[self.density.density.argmax()])
        floor = 0 if self.literal else self.floor
        return (
            centre - max(self.margin * (centre - low), floor),
            centre,
            centre + max(self.margin * (high - centre), floor),
        )

    def rule(self, mu: float) -> str:
        _, centre, high = self.limits(mu)
        if self.literal:
            return "A reading is eliminated where the density is under μ."
        if high - centre <= self.floor * 1.001:
            return f"The threshold stays {robust.LEAST_DIGITS:g} steps of the resolution out, whatever μ is."
        return f"The threshold is {self.margin:.2g} times as far out as where the density falls to μ."

    def depth(self, mu: float) -> np.ndarray:
        """How far into the tail each reading is, where 1 is the limit."""
        low, centre, high = self.limits(mu)
        depth = np.maximum((self.noise - centre) / (high - centre), (centre - self.noise) / (centre - low))
        if self.literal:  # the paper asks only for the density, so outliers that cluster shelter each other
            return np.where(self.density.relative(self.noise) < mu, np.maximum(depth, 1.001), 0)
        return depth

    def flags(self, mu: float) -> np.ndarray:
        return grade(self.depth(mu), self.literal)

    def detection(self, values: np.ndarray, mu: float) -> Detection:
        low, _, high = self.limits(mu)
        return Detection(
            self.flags(mu), values - self.noise, 3 * self.margin * self.depth(mu), flags_from=(high - low) / 2
        )
