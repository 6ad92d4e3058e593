"""Each step of each paper, as published, against a calculation that shares no code with the product."""

import numpy as np
import pandas as pd
import pytest
import pywt
import vmdpy
from scipy import signal, stats
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import RobustScaler
from statsmodels.tsa.seasonal import STL

import damqc_desktop as damqc
from damqc_desktop.analysis.cracks.crack import crack_of
from damqc_desktop.analysis.outliers import ovmd_search
from damqc_desktop.analysis.outliers.patterns import features
from damqc_desktop.model.crack_settings import CrackSettings
from damqc_desktop.model.job import Job
from damqc_desktop.numerics import jaya, kmedoids, vmd
from damqc_desktop.numerics.stl import stl
from tests.helpers import same
from tests.simulated import crack_table, flagged, noise, paper_case, paper_crack, sensor

CASE = paper_case(0, 800)[0]


@pytest.fixture(scope="module")
def ovmd():
    result = damqc.analyse(CASE, "ovmd-kde", preset="published", modes=6, alpha=60_000)
    return result, result.evidence.facts["decomposed"]


def mirrored_envelope(mode):
    return np.abs(signal.hilbert(np.append(mode, mode[::-1])))[: len(mode)]


def test_ovmd_step_1_the_objective_is_equations_6_and_7():
    envelopes = map(mirrored_envelope, vmd.vmd(CASE.values, 5, 9000, tol=0.01).modes[:2])
    expected = sum(-np.log2(each / each.sum()).sum() for each in envelopes)
    cost = ovmd_search.OBJECTIVES["equation-6"](ovmd_search.Spectrum.of(CASE.values), 5, 9000)
    assert cost == pytest.approx(expected, rel=1e-6)


def test_ovmd_step_1_jaya_moves_by_equation_5():
    tried = []
    jaya.minimise(lambda x: tried.append(x.copy()) or x.sum(1), np.full(2, -9.0), np.full(2, 9.0), 6, 1, 1, 3, Job())
    random = np.random.default_rng([3, 0])
    start, (first, second) = random.uniform(-9, 9, (6, 2)), random.random((2, 6, 2))
    best, *_, worst = sorted(start.tolist(), key=sum)
    for k, j in np.ndindex(6, 2):
        x = start[k, j]
        moved = x + first[k, j] * (best[j] - abs(x)) - second[k, j] * (worst[j] - abs(x))
        assert tried[1][k, j] == pytest.approx(min(max(moved, -9), 9))


def test_ovmd_step_1_the_search_does_as_well_as_a_grid():
    spectrum, cost = ovmd_search.Spectrum.of(CASE.values), ovmd_search.OBJECTIVES["equation-6"]
    grid = [cost(spectrum, count, alpha) for count in range(2, 11) for alpha in np.geomspace(200, 2e5, 12)]
    count, alpha, _ = ovmd_search.search(CASE.values, "equation-6", 500, 20, 5, 0, Job())
    assert cost(spectrum, count, alpha) <= min(grid) + 0.02 * np.ptp(grid)


def test_ovmd_step_2_the_modes_are_vmdpys_from_slow_to_fast(ovmd):
    theirs, _, centres = vmdpy.VMD(CASE.values, 60_000, 0, 6, 0, 1, 0)
    ours = damqc.vmd(CASE.values, 6, 60_000, init="uniform", tol=0)
    np.testing.assert_allclose(ours.modes, theirs[centres[-1].argsort()], atol=0.01)
    assert list(ovmd[1].centres) == sorted(ovmd[1].centres, reverse=True)


def test_ovmd_step_3_screens_by_sample_entropy_and_correlation(ovmd):
    def entropy(mode):
        runs = np.lib.stride_tricks.sliding_window_view(mode, 3)
        close = np.abs(runs[:, None] - runs[None]) < 0.2 * mode.std()
        return -np.log((close.all(2).sum() - len(runs)) / (close[..., :2].all(2).sum() - len(runs)))

    found = ovmd[1]
    entropies = np.array([entropy(mode) for mode in found.modes])
    correlations = np.array([stats.pearsonr(CASE.values, mode).statistic for mode in found.modes])
    np.testing.assert_allclose(found.indicators.entropies, entropies, atol=1e-3)
    np.testing.assert_allclose(found.indicators.correlations, correlations, atol=1e-6)
    same(found.screened.kept, np.arange(6) < np.argmax((entropies > 0.2) & (correlations < 0.2)))


def test_ovmd_step_4_eliminates_what_lies_under_the_density_threshold(ovmd):
    result, found = ovmd
    rest = CASE.values - found.modes[found.screened.kept].sum(0)
    bandwidth = 1.06 * min(rest.std(), stats.median_abs_deviation(rest, scale="normal")) * len(rest) ** -0.2
    density = stats.gaussian_kde(rest, bandwidth / rest.std(ddof=1))(rest)
    same(np.flatnonzero(result.flags == 4), np.flatnonzero(density < 0.01 * density.max()))


def test_ovmd_step_5_the_kept_modes_add_up_to_the_denoised_series(ovmd):
    result, found = ovmd
    np.testing.assert_allclose(result.denoised, sum(found.modes[found.screened.kept]), atol=1e-9)


def test_classification_the_regression_wavelet_and_cycle_features():
    days = np.arange(2048.0)
    values = np.sin(2 * np.pi * days / 128) + days / 1500 + noise(2048, size=0.1)
    found, line = features.extract(days, values), stats.linregress(days, values)
    bands = pywt.wavedec(signal.detrend(values), "db2", mode="periodization")[::-1]
    energies = [sum((band**2).sum() for band in bands[part]) for part in (slice(4), slice(4, 7), slice(7, None))]
    assert found.values[0] == pytest.approx(line.rvalue**2, abs=1e-3)
    np.testing.assert_allclose(found.values[1:4], energies / np.sum(energies), atol=0.01)
    assert found.period_days == pytest.approx(128, rel=0.005)


def test_classification_stl_is_statsmodels():
    values = np.sin(np.arange(96) * np.pi / 6) + noise(96).cumsum()
    theirs = STL(values, period=12, seasonal=13, seasonal_deg=0).fit()
    np.testing.assert_allclose(stl(values, 12, 13), [theirs.trend, theirs.seasonal], atol=1e-9)


RAW = np.sin(np.arange(900) / 30) + noise(900, 1, 0.2) + 4 * np.isin(np.arange(900), [300, 610, 777])


def as_published(method):
    return flagged(damqc.analyse(sensor(RAW), method, preset="published"))


def test_section_3_1_three_sigma():
    same(as_published("3-sigma"), np.flatnonzero(np.abs(stats.zscore(RAW)) > 3))


def test_section_3_2_k_medoids_by_algorithm_1():
    medoids = np.sort(kmedoids.medoids(RAW, 3))
    distances = np.abs(RAW[:, None] - medoids)  # lines 4 and 5
    for index, medoid in enumerate(medoids):  # lines 6 to 11: no reading of its cluster would cost less
        own = RAW[distances.argmin(1) == index]
        assert np.abs(own - medoid).sum() == pytest.approx(np.abs(own[:, None] - own).sum(1).min())
    nearest = distances.min(1)  # lines 14 and 15
    same(as_published("k-medoids"), np.flatnonzero(nearest > 3 * np.quantile(nearest, 0.8)))


def test_section_3_3_the_isolation_forest_is_scikit_learns():
    theirs = IsolationForest(contamination=0.01, random_state=0).fit_predict(stats.zscore(RAW)[:, None])
    same(as_published("isolation-forest"), np.flatnonzero(theirs < 0))


def test_section_3_4_historical_extremes():
    values = noise(400, 2)
    values[[250, 333]] = 6, -6
    beyond = (values > values[:200].max()) | (values < values[:200].min())
    result = damqc.analyse(sensor(values), "preclassified", preset="published")
    assert result.pattern == "disordered"
    same(flagged(result), np.flatnonzero(beyond))


def scaled_variations(rows):
    """Section 3.2 of the crack paper."""
    step = rows.width.diff().fillna(0)
    variations = [rows.width - rows.width.iloc[0], step, step.groupby(rows.time.dt.date).cumsum()]
    return RobustScaler().fit_transform(np.column_stack(variations))


def test_crack_step_a_the_variations_and_their_scaling(write):
    rows = paper_crack(0)[:2680]  # before the paper's cleaning would delete any
    own = damqc.read_sensors(write(rows))[0]
    crack = crack_of(own, CrackSettings(preset="published"), 0, np.zeros(len(rows), bool))
    np.testing.assert_allclose(crack.scaled_measures(), scaled_variations(rows), atol=1e-9)


def test_crack_step_a_the_differences_in_temperature_and_humidity(write):
    rows = paper_crack(0).assign(temperature=noise(2720).round(2) + 20, humidity=noise(2720, 1).round(2) + 50)
    sensors, by_time = damqc.read_sensors(write(rows)), rows.set_index("time")[["temperature", "humidity"]]
    plain, with_weather = (damqc.rate_cracks(sensors, preset="published", weather=on)[0] for on in ("report", "score"))
    assert plain.anomalies
    for each in plain.anomalies:
        time = pd.Timestamp(each.tick, unit="us")
        assert each[-4:] == pytest.approx((*by_time.loc[time], *by_time.diff().loc[time]))
    assert [each.alone for each in plain.anomalies] != [each.alone for each in with_weather.anomalies]


def test_crack_steps_b_and_c_two_forests_give_each_anomaly_three_statuses(write):
    def outliers(rows):
        return IsolationForest(contamination=0.001, random_state=0).fit_predict(rows) < 0

    rows, earlier = paper_crack(0)[:2680], paper_crack(1)[:2680].assign(crack="E1")
    sensors, history = damqc.read_sensors(write(rows)), damqc.read_sensors(write(earlier, "earlier.csv"))
    own, others = (
        crack_of(each[0], CrackSettings(preset="published"), 0, np.zeros(2680, bool)).scaled_measures()
        for each in (sensors, history)
    )
    votes = np.zeros((len(rows), 3), int)
    for run, end in enumerate(("2023-06", "2023-07", "2023-08")):
        count = (rows.time < end).sum()
        votes[:count, run] = 1 * outliers(own[:count]) + outliers(np.vstack([own[:count], others]))[:count]
    expected = {
        rows.time[row]: [("X", "Ac", "Ap")[each] for each in votes[row]] for row in np.flatnonzero(votes.any(1))
    }
    anomalies = damqc.rate_cracks(sensors, history, preset="published")[0].anomalies
    assert {pd.Timestamp(each.tick, unit="us"): each.statuses for each in anomalies} == expected


def test_one_crack_with_no_history_is_never_ap(write):
    rating = damqc.rate_cracks(damqc.read_sensors(write(crack_table(1, 120, step="h"))), preset="published")[0]
    assert {status for each in rating.anomalies for status in each.statuses} == {"X", "Ac"}
    assert "Ap" not in rating.statuses
