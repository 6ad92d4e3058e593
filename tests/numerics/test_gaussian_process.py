"""The Gaussian process and the matched filter, against plain reference implementations."""

import numpy as np
import pytest
from scipy import optimize, stats

from damqc_desktop.analysis.movement.shapes import candidates
from damqc_desktop.numerics import gaussian_process, matched_filter

RANDOM = np.random.default_rng(0)
DAYS = np.cumsum(RANDOM.uniform(1, 9, 90))
MEMORY = np.exp(-np.abs(DAYS[:, None] - DAYS) / 20)


def test_the_variances_are_those_that_scipy_finds():
    parts = np.array([np.eye(len(DAYS)), MEMORY])
    values = np.random.default_rng(1).multivariate_normal(0 * DAYS, 0.5 * parts[0] + 2 * parts[1])

    def cost(logs):
        return -stats.multivariate_normal(cov=np.tensordot(np.exp(logs), parts, 1)).logpdf(values)

    bounds = np.zeros(2), np.full(2, 100.0)
    found = gaussian_process.likeliest_variances(parts, 0 * MEMORY, values, np.ones(2), bounds, 80, np.inf)
    assert found == pytest.approx(np.exp(optimize.minimize(cost, [0, 0]).x), rel=1e-3)


def test_averaged_noise_has_the_covariance_of_a_fine_grid():
    middles, widths = np.array([2.0, 7.0, 20.0]), np.array([4.0, 6.0, 1.0])
    fine = middles[:, None] + widths[:, None] * (np.arange(300) + 0.5 - 150) / 300
    reference = np.exp(-np.abs(fine[:, None, :, None] - fine[None, :, None, :]) / 5).mean((2, 3))
    assert gaussian_process.fading(middles, widths, 5.0) == pytest.approx(reference, rel=1e-3)


def test_every_shape_is_fitted_as_by_generalised_least_squares():
    covariance, values, weights = MEMORY + np.eye(len(DAYS)), np.sin(DAYS), np.cos(DAYS / 30)
    precision = gaussian_process.precision(gaussian_process.cholesky(covariance))
    kinds, firsts, lasts = grid = candidates(len(DAYS), False)
    steps = matched_filter.increments(DAYS, kinds, firsts, lasts), firsts, lasts
    shapes = weights * np.array(
        [matched_filter.profile(kind, (DAYS - DAYS[a]) / (DAYS[b] - DAYS[a])) for kind, a, b in grid.T]
    )
    pulls = np.linalg.solve(covariance, shapes.T).T
    table = matched_filter.step_table(precision, weights)
    assert matched_filter.information(table, *steps) == pytest.approx((pulls * shapes).sum(1), abs=1e-6)
    assert matched_filter.products(precision @ values * weights, *steps) == pytest.approx(pulls @ values, abs=1e-6)
