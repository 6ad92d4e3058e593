"""OVMD-KDE and pre-classification, by default and as published."""

import numpy as np
import pandas as pd
import pytest

import damqc_desktop as damqc
from damqc_desktop.analysis.comparison import compare, explain
from damqc_desktop.analysis.outliers.patterns import PATTERNS, features, forest, train
from damqc_desktop.model.job import Job
from damqc_desktop.numerics.metrics import pcc, snr
from tests.helpers import damqc as command
from tests.helpers import same
from tests.helpers import table as sheet
from tests.simulated import flagged, noise, paper_case, pattern_case, sensor


def test_ovmd_kde_matches_the_paper_on_its_own_case():
    scores = []
    for case, truth, outliers in map(paper_case, range(20)):
        result = damqc.analyse(case, "ovmd-kde")
        hits = np.isin(flagged(result), outliers)
        scores.append((snr(truth, result.denoised), hits.mean(), hits.sum() / len(outliers)))
    assert (np.median(scores, 0) >= (34.59, 0.95, 0.95)).all()


def test_the_published_preset_runs_the_papers_search():
    case, truth, outliers = paper_case(0)
    result = damqc.analyse(case, "ovmd-kde", preset="published")
    search = result.evidence.panels[-1]
    assert (search.y_label, len(search.traces), len(search.traces[0].y)) == ("Envelope entropy", 5, 21)
    assert np.isin(outliers, flagged(result)).mean() >= 0.9
    assert snr(truth, result.denoised) > snr(truth, damqc.analyse(case, "vmd").denoised)


def test_the_papers_parameters_give_its_correlations():
    table = damqc.analyse(paper_case(0)[0], "ovmd-kde", preset="published", modes=7, alpha=65_600).evidence.table
    values = paper_case(0)[0].values
    correlations = [pcc(values, mode) for mode in damqc.vmd(values, 7, 65_600).modes[:2]]
    assert correlations == pytest.approx([0.207, 0.964], abs=0.02)
    assert [row[4] for row in table[1:]] == ["kept"] * 2 + ["noise"] * 5


def test_ovmd_kde_on_an_awkward_record():
    case, truth, _ = paper_case(1, 1501)
    kept = np.setdiff1d(np.arange(1501), np.r_[400:470, 800:1000:3])
    values = (truth + noise(1501)).round() / 1000 + 4_635_322
    values[[100, 1200]], values[300:305] = values[[100, 1200]] + 0.015, np.nan
    result = damqc.analyse(damqc.Sensor("S", case.times[kept], values[kept]), "ovmd-kde")
    assert kept[flagged(result)].tolist() == [100, 1200]
    assert np.nanstd((result.denoised - 4_635_322) * 1000 - truth[kept]) < 0.4


def test_a_higher_mu_flags_more_and_kept_modes_can_be_overruled():
    case = paper_case(2)[0]
    fixed = {"modes": 4, "alpha": 60_000}
    assert len(flagged(damqc.analyse(case, "ovmd-kde", mu=0.4, **fixed))) > len(
        flagged(damqc.analyse(case, "ovmd-kde", **fixed))
    )
    assert damqc.analyse(case, "ovmd-kde", keep="1", **fixed).denoised.std() < 0.5 * case.values.std()


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_class_is_named_and_its_outliers_found(pattern):
    named, scores = [], []
    for seed in range(15):
        case, outliers = pattern_case(pattern, seed)
        result = damqc.analyse(case, "preclassified")
        named.append(result.pattern == pattern)
        scores.append(2 * np.isin(flagged(result), outliers).sum() / (len(flagged(result)) + len(outliers)))
    assert np.mean(named) >= 0.9
    assert np.mean(scores) >= (0.95 if pattern == "disordered" else 0.97)  # its own turns are sharp too


@pytest.mark.parametrize(
    ("pattern", "method"),
    list(
        zip(PATTERNS, ("k-medoids", "3-sigma", "isolation-forest", "trend-cycle", "historical-extremes"), strict=True)
    ),
)
def test_an_overruled_class_routes_to_its_detector(pattern, method):
    case = paper_case(3)[0]
    result = damqc.analyse(case, "preclassified", pattern=pattern, sensitivity=2)
    assert result.pattern == pattern
    same(result.flags, damqc.analyse(case, method, sensitivity=2).flags)


def test_published_detectors_work_on_raw_values():
    values = noise(3000)
    same(
        flagged(damqc.analyse(sensor(values), "3-sigma", preset="published")),
        np.flatnonzero(np.abs(values - values.mean()) > 3 * values.std()),
    )
    assert len(flagged(damqc.analyse(sensor(values), "isolation-forest", preset="published"))) == pytest.approx(
        30, abs=3
    )
    assert len(flagged(damqc.analyse(sensor(values), "isolation-forest"))) == 0


def test_stored_trees_give_scikit_learns_probabilities_and_training_repeats():
    model = train.train(8)
    row = features.extract(*train.simulate("seasonal", np.random.default_rng(9))).values
    np.testing.assert_allclose(
        forest.probabilities(row, train.to_arrays(model)), model.predict_proba([row])[0], atol=1e-6
    )
    same(train.to_arrays(train.train(8))["threshold"], train.to_arrays(model)["threshold"])


def test_the_comparison_has_the_papers_baselines():
    table = compare(paper_case(0, 400)[0], {}, Job()).table
    assert {"Plain VMD", "EMD", "EEMD"} <= {row[0] for row in table}
    assert all(0.95 < float(row[4]) <= 1 for row in table[1:])


@pytest.mark.parametrize(
    "wrong", [{"method": "x"}, {"mu": 2}, {"colour": 1}, {"fit_until": "soon"}, {"loads": {"wind": None}}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(damqc.DamQCError):
        damqc.analyse(sensor(noise(50)), **wrong)


@pytest.mark.parametrize("method", ["ovmd-kde", "3-sigma", "k-medoids", "isolation-forest", "historical-extremes"])
def test_as_published_every_outlier_is_eliminated(method):
    values = noise(600)
    values[[350, 500]] += (9, -9)
    flags = damqc.analyse(sensor(values), method, preset="published").flags
    assert flags[[350, 500]].tolist() == [4, 4]
    assert 3 not in flags


def test_the_pattern_figure_has_the_true_readings_and_the_daily_cycle(real_data):
    lower = damqc.read_sensors(real_data / "crack/zion_crackmeters_toa5.dat", columns="Disp_Lower")[0]
    figure = explain(lower, {}, "preclassified", Job())
    assert figure.facts["period_days"] == pytest.approx(1)
    np.testing.assert_allclose(figure.panels[0].traces[0].y, lower.values[figure.facts["rows"]], atol=1e-9)


def test_compare_says_why_a_method_flags_nothing():
    figure = compare(sensor(np.sin(np.arange(300) / 20) + noise(300, size=0.05)), {}, Job(), ("auto", "ovmd-kde"))
    assert "OVMD-KDE flags nothing itself: no reading is over" in figure.caption


def test_as_published_a_cycle_that_is_read_seldom_is_kept():
    """Its sample entropy is high, but it follows the record."""
    values = np.sin(np.arange(500) / 4) + noise(500, size=0.05)
    assert damqc.analyse(sensor(values), "ovmd-kde", preset="published").denoised.std() > 0.6


def test_as_published_outliers_are_eliminated_though_other_sensors_share_them(write, out):
    spikes = 30 * np.isin(np.arange(300), [90, 200])
    source = write(sheet(300, A=noise(300) + spikes, B=noise(300, 1) + spikes))
    command("check", source, "--preset", "published", "--method", "3-sigma", "--no-pdf", "--out", out)
    assert pd.read_csv(out / "readings.csv").cleaned.isna().sum() == 4
