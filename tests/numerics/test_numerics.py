"""Each kernel against an independent reference."""

import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import vmdpy
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats
from sklearn.ensemble import IsolationForest

import damqc_desktop as damqc
from damqc_desktop.model.errors import Cancelled
from damqc_desktop.model.flags import worst
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import (
    entropy,
    isolation,
    jaya,
    kde,
    kmedoids,
    lags,
    metrics,
    robust,
    smoothing,
    thinning,
    vmd,
)
from tests.simulated import noise, paper_case


@pytest.mark.parametrize(("modes", "alpha", "tau"), [(7, 65_600, 0), (3, 2000, 0), (2, 500, 0.05)])
def test_vmd_agrees_with_vmdpy(modes, alpha, tau):
    values = paper_case(0, 600)[0].values
    expected, _, centres = vmdpy.VMD(values, alpha, tau, modes, 0, 1, 0)
    found = damqc.vmd(values, modes=modes, alpha=alpha, tau=tau, init="uniform", tol=0, max_iterations=498)
    # vmdpy fills the Nyquist bin with a copy of its neighbour, which shows once tau puts noise there.
    np.testing.assert_allclose(found.modes, expected[np.argsort(centres[-1])], atol=0.05 if tau else 0.01)
    np.testing.assert_allclose(found.frequencies, np.sort(centres[-1]), atol=1e-4)


def test_vmd_keeps_an_odd_length_and_the_digits_of_a_large_datum():
    wave = 0.003 * np.sin(np.arange(1001) / 9)
    found = damqc.vmd(4_635_322 + wave, 2, 2000, init=[0, 0.018])
    np.testing.assert_allclose((found.modes.sum(0) - 4_635_322)[50:-50], wave[50:-50], atol=1e-4)


@pytest.mark.parametrize(
    "call", [{"values": [1, np.nan, 2]}, {"values": [1]}, {"modes": 0}, {"alpha": -1}, {"init": "x"}]
)
def test_vmd_refuses_bad_input(call):
    with pytest.raises(damqc.DamQCError):
        damqc.vmd(**{"values": noise(20), **call})


def test_envelope_entropy_agrees_with_the_hilbert_transform():
    values = np.sin(np.arange(500) / 3) * np.hanning(500) + 0.1
    envelope = np.abs(signal.hilbert(np.append(values, values[::-1])))[:500]
    assert entropy.envelope_entropy(vmd.to_spectrum(values)[0]) == pytest.approx(stats.entropy(envelope, base=2))


def exact_sample_entropy(values):
    close = np.abs(values[:, None] - values) < 0.2 * values.std()
    pairs = np.triu(close[:-2, :-2] & close[1:-1, 1:-1], 1)
    return np.log(pairs.sum() / (pairs & close[2:, 2:]).sum())


@pytest.mark.parametrize(("count", "tolerance"), [(500, 1e-9), (6000, 0.04)])
def test_sample_entropy_agrees_with_counting_every_pair(count, tolerance):
    values = np.sin(np.arange(count) / 4) + noise(count, size=0.2)
    assert entropy.sample_entropy(values) == pytest.approx(exact_sample_entropy(values), rel=tolerance)


def test_density_agrees_with_scipy_even_beside_a_wild_value():
    values = noise(3000)
    at = np.linspace(-3, 3, 50)
    density = kde.estimate(np.append(values, 1e30), 0.25)
    expected = stats.gaussian_kde(values, 0.25 / values.std(ddof=1))(at)
    np.testing.assert_allclose(np.interp(at, density.grid, density.density), expected, atol=5e-4)


def test_jaya_finds_a_minimum_on_several_threads_and_repeats():
    threads, together = set(), threading.Barrier(3)

    def cost(members):
        threads.add(threading.get_ident())
        together.wait(10)
        return ((members - [3, 7]) ** 2).sum(1)

    first, second = (jaya.minimise(cost, np.zeros(2), np.full(2, 10), 60, 30, 3, 1, Job()) for _ in range(2))
    np.testing.assert_allclose(first.position, [3, 7], atol=0.02)
    assert len(threads) >= 3
    assert np.array_equal(first.history, second.history)
    assert (np.diff(first.history) <= 0).all()


def test_jaya_can_be_cancelled():
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        jaya.minimise(lambda members: members.sum(1), np.zeros(2), np.ones(2), 10, 5, 2, 0, job)


def test_whittaker_smoother_agrees_with_a_dense_solve():
    random = np.random.default_rng(0)
    spacing, weights, values = random.uniform(0.5, 3, 39), random.uniform(0.1, 1, 40), noise(40)
    bends = np.diff(np.diff(np.eye(40), axis=0) / spacing[:, None], axis=0)
    hat = np.linalg.solve(
        np.diag(weights) + 50 * bends.T * (2 / (spacing[1:] + spacing[:-1])) @ bends, np.diag(weights)
    )
    rough, freedom = smoothing.roughness(spacing, weights, values[:, None].copy(), 50.0)
    np.testing.assert_allclose(rough[:, 0], values - hat @ values, atol=1e-9)
    assert freedom == pytest.approx(np.trace(hat))


def test_isolation_scores_agree_with_scikit_learn():
    rows = np.round(np.vstack([noise(1500).reshape(-1, 3), [[7, 0, 0], [4, 4, -4]]]) * 2)
    distinct, place, counts = isolation.distinct_rows(rows)
    expected = -IsolationForest(n_estimators=400, max_samples=1.0, random_state=0).fit(rows).score_samples(rows)
    np.testing.assert_allclose(isolation.isolation_scores(distinct, counts, 400, 0)[place], expected, atol=0.035)
    wanted = np.arange(len(distinct)) == place[-1]
    assert isolation.isolation_scores(distinct, counts, 400, 0, wanted)[place[-1]] == pytest.approx(
        expected[-1], abs=0.03
    )


def test_each_medoid_is_the_best_reading_of_its_cluster():
    values = np.concatenate([noise(41), noise(41, 1) + 12, noise(41, 2) + 30])
    for centre, cluster in zip(kmedoids.medoids(values, 3), values.reshape(3, -1), strict=True):
        assert centre == cluster[np.abs(cluster[:, None] - cluster).sum(1).argmin()]


def test_huber_fit_agrees_with_statsmodels():
    design = sm.add_constant(np.linspace(0, 1, 300))
    target = design @ [1, 2] + noise(300, size=0.1) + 5 * (np.arange(300) % 30 == 0)
    np.testing.assert_allclose(robust.huber_fit(design, target, 0)[0], sm.RLM(target, design).fit().params, atol=0.003)


def test_lagged_agrees_with_pandas():
    expected = pd.Series(noise(200)).ewm(alpha=1 - np.exp(-1 / 7)).mean()
    np.testing.assert_allclose(lags.lagged(np.arange(200.0), noise(200), 7.0), expected, atol=1e-9)


def test_metrics():
    truth = np.sin(np.arange(100.0))
    assert metrics.snr(truth, 0.9 * truth) == pytest.approx(20)
    assert metrics.ser(truth, 0.9 * truth) == pytest.approx(0.9)
    assert metrics.pcc(truth, noise(100)) == pytest.approx(stats.pearsonr(truth, noise(100))[0])


def test_flag_precedence_is_not_the_order_of_the_codes():
    assert worst(np.array([9, 2, 1, 3]), np.array([2, 1, 3, 4])).tolist() == [2, 1, 3, 4]


LONG = np.where(np.arange(700_000) % 97 == 0, np.nan, noise(700_000))
LONG[432_101] = 50
LONG_LINE = thinning.Line(np.arange(700_000.0), LONG)


@given(st.integers(0, 432_101), st.integers(1, 300_000), st.integers(50, 2000))
def test_a_spike_shows_at_every_zoom(before, after, bins):
    assert LONG_LINE.thinned(432_101 - before, 432_101 + after, bins)[1].max() == 50


def test_thinning_keeps_sparse_readings_and_never_bridges_a_gap():
    x = np.concatenate([np.arange(100) * 1e4, 2e6 + np.arange(200_000.0)])
    shown, _, joins = thinning.Line(x, noise(len(x)), np.array([99])).thinned(0, x[-1], 1000)
    assert set(x[:100]) <= set(shown)
    assert np.diff(shown)[joins[:-1]].max() <= 1e4


def test_scoring_each_distinct_row_once_gives_scikit_learns_own_outliers():
    rows = np.round(np.random.default_rng(0).standard_t(3, (3000, 3)))
    scores, outliers = isolation.library_outliers(rows, 100, 0.01, 4)
    model = IsolationForest(contamination=0.01, random_state=4).fit(rows)
    np.testing.assert_allclose(scores, -model.score_samples(rows))
    np.testing.assert_array_equal(outliers, model.predict(rows) < 0)
