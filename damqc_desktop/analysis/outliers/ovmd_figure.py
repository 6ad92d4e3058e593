"""How OVMD-KDE has decided on a record: the record, each mode with its spectrum, the noise, and the search."""

from dataclasses import dataclass

import numpy as np

from damqc_desktop.analysis.outliers.kde_threshold import Threshold
from damqc_desktop.analysis.outliers.mode_screening import Indicators, Screened
from damqc_desktop.analysis.series import Series
from damqc_desktop.model import words
from damqc_desktop.model.figures import SERIES_COLOURS, Figure, Panel, Trace, axis_label, quantity_label
from damqc_desktop.model.flags import Flag
from damqc_desktop.model.times import show_duration

OBJECTIVE_LABELS = {
    "cross-validation": "Cross-validated error of the fit",
    "envelope-entropy": "Envelope entropy",
    "equation-6": "Envelope entropy",
}
_SPECTRUM_POINTS = 240


@dataclass(frozen=True)
class Decomposed:
    """In the sensor's unit. The first mode has the datum, and any steps that were taken out."""

    series: Series
    modes: np.ndarray  # at each reading
    amplitudes: np.ndarray  # of each mode, at each of `periods`
    periods: np.ndarray  # days, the longest first
    centres: np.ndarray  # each mode's own period; infinite for a trend
    indicators: Indicators
    screened: Screened
    threshold: Threshold
    alpha: float

    def _flagged(self, values: np.ndarray, mu: float) -> list[Trace]:
        flags = self.threshold.flags(mu)
        # Not "suspect" and "failed": the checks that all methods share have the last word on those.
        labels = {Flag.SUSPECT: "Outlier", Flag.FAIL: "Eliminated" if self.threshold.literal else "Far outlier"}
        return [self.series.points(label, values, flags == flag, flag.label) for flag, label in labels.items()]

    def record_panel(self, mu: float) -> Panel:
        series = self.series
        curves = (
            series.trace("Readings", series.readings, "raw"),
            series.trace("Denoised", series.readings - self.threshold.noise, "denoised"),
        )
        return Panel(quantity_label(series.kind, series.unit), [*curves, *self._flagged(series.readings, mu)], weight=2)

    def noise_panel(self, mu: float) -> Panel:
        noise, (low, _, high) = self.threshold.noise, self.threshold.limits(mu)
        line = self.series.trace("", noise, "raw")
        limits = [
            Trace("Threshold" * (each == high), line.x[[0, -1]], np.full(2, each), "action", "dashes")
            for each in (low, high)
        ]
        return Panel(
            axis_label("Noise", self.series.unit),
            [line, *limits, *self._flagged(noise, mu)],
            "What the kept IMFs leave",
        )

    def density_panel(self, mu: float) -> Panel:
        low, centre, high = self.threshold.limits(mu)
        x = np.linspace(centre - 2.5 * (centre - low), centre + 2.5 * (high - centre), 400)
        traces = [
            Trace("Density", x, np.log10(np.maximum(self.threshold.density.relative(x), 1e-5)), "denoised"),
            Trace("μ", x[[0, -1]], np.full(2, np.log10(mu)), "warning", "dashes"),
            Trace("Threshold", np.array([low, high]), np.zeros(2), "action", "marks"),
        ]
        return Panel(
            "Share of the peak", traces, "Density of the noise", axis_label("Noise", self.series.unit), log_y=True
        )

    def _period(self, index: int) -> str:
        return show_duration(self.centres[index]) if np.isfinite(self.centres[index]) else "trend"

    def mode_panels(self) -> list[Panel]:
        starts = np.unique(np.geomspace(1, len(self.periods), _SPECTRUM_POINTS).astype(int)) - 1
        x, unit, panels = np.log10(self.periods[starts])[::-1], self.series.unit, []
        for index, (mode, kept, reason) in enumerate(
            zip(self.modes, self.screened.kept, self.screened.reasons, strict=True)
        ):
            style, name = "denoised" if kept else "noise", f"IMF {index + 1}"
            spectrum = Trace("", x, np.maximum.reduceat(self.amplitudes[index], starts)[::-1], style)
            beside = Panel(
                axis_label("Amplitude", unit), [spectrum], f"Spectrum of {name}", "Period (days)", log_x=True
            )
            about = f"about {self._period(index)}" if index else "the slowest"
            title = f"{name}, {about}. {'Kept' if kept else 'Noise'}: {reason}"
            panels.append(Panel(axis_label(name, unit), [self.series.trace("", mode, style)], title, beside=beside))
        return panels

    def table(self) -> list[list[str]]:
        own = zip(
            self.indicators.entropies,
            self.indicators.correlations,
            self.screened.kept,
            self.screened.reasons,
            strict=True,
        )
        rows = [
            [
                f"IMF {index + 1}",
                self._period(index),
                f"{entropy:.3f}",
                f"{correlation:.3f}",
                "kept" if kept else "noise",
                reason,
            ]
            for index, (entropy, correlation, kept, reason) in enumerate(own)
        ]
        return [["Mode", "Period", "Sample entropy", "Correlation", "Use", "Why"], *rows]

    def figure(self, mu: float, search: list[Panel]) -> Figure:
        panels = [self.record_panel(mu), *self.mode_panels(), self.noise_panel(mu), self.density_panel(mu), *search]
        caption = f"K = {len(self.modes)}, α = {words.amount(self.alpha)}, μ = {words.amount(mu)}."
        return Figure(panels, caption, self.table(), {"decomposed": self, "mu": mu})


def search_panel(history: np.ndarray, objective: str) -> Panel:
    rounds = np.arange(history.shape[1], dtype=float)
    traces = [
        Trace(f"Sub-population {row + 1}", rounds, costs, SERIES_COLOURS[row % len(SERIES_COLOURS)])
        for row, costs in enumerate(history)
    ]
    return Panel(OBJECTIVE_LABELS[objective], traces, "The search for K and α", "Iteration")
