from itertools import product

import numpy as np
import pandas as pd
import pytest

from damqc_desktop import DamQCError, rate_cracks, read_sensors
from damqc_desktop.analysis.cracks.crack import Crack
from damqc_desktop.model.crack_settings import CrackSettings
from damqc_desktop.model.crack_trends import NO_DATA, TRENDS, trend_of
from tests.helpers import damqc, table
from tests.simulated import PAPER_JUMPS, crack_table, paper_crack


@pytest.fixture
def rate(write):
    return lambda rows, **settings: rate_cracks(read_sensors(write(rows)), **settings)


def test_all_27_trends_are_the_papers(real_data):
    for first, second, third, category, trend in pd.read_csv(real_data.parent / "papers/risk_trends.csv").itertuples(
        index=False
    ):
        assert (trend_of([first, second, third]), TRENDS[trend][0]) == (trend, category)


def test_ao_ranks_as_ap_and_no_data_never_looks_normal():
    for statuses in product(("Ao", "Ap", "Ac", "X", NO_DATA), repeat=3):
        trend = trend_of(list(statuses))
        assert trend == trend_of([status.replace("Ao", "Ap") for status in statuses])
        assert NO_DATA not in statuses or TRENDS[trend][0] not in ("Stable", "Mitigation")


def test_the_three_measures():
    times = np.array(["2024-01-01T22", "2024-01-01T23", "2024-01-02T00", "2024-01-02T01"], "M8[us]")
    crack = Crack(np.arange(4), times, np.array([77.0, 77.1, 77.3, 77.2]), 0.01, CrackSettings())
    np.testing.assert_allclose(
        crack.measures().T, [[0, 0.1, 0.3, 0.2], [0, 0.1, 0.2, -0.1], [0, 0.1, 0.2, 0.1]], atol=1e-9
    )


def test_the_papers_four_jumps_are_found(rate):
    jumps = {int(np.datetime64(time, "us").astype(int)) for time in PAPER_JUMPS}
    # Its first 17 days open by 0.04 mm, which is just enough to be a detection too.
    later = [
        {each[0] for each in rate(paper_crack(seed), seed=seed)[0].detections if each[0] >= min(jumps)}
        for seed in range(20)
    ]
    assert later.count(jumps) >= 19


def test_healthy_cracks_are_left_alone_unlike_as_published(rate):
    assert sum(each.category == "Escalation" or bool(each.growing) for each in rate(crack_table(100, 548))) <= 2
    assert sum(each.statuses[-1] != "X" for each in rate(crack_table(6, 90, step="h"), preset="published")) >= 4


def test_slow_growth_is_found_with_an_honest_interval_and_a_limit_date(rate):
    ratings = rate(
        crack_table(40, 548, movement=lambda years, number: 0.08 * years), gauge_reads="width", allowable_width=0.8
    )
    assert np.mean([each.growing for each in ratings]) >= 0.95
    assert np.mean([abs(each.growth - 0.08) < each.growth_margin for each in ratings]) >= 0.85
    assert all("2028" < each.limit_date < "2033" for each in ratings)


@pytest.mark.parametrize(("days", "step"), [(90, "h"), (548, "3h"), (200, "D")])
def test_a_lasting_small_jump_in_the_last_cycle_escalates(rate, days, step):
    ratings = rate(
        crack_table(20, days, step=step, movement=lambda years, number: 0.07 * (years > (days - 12) / 365.25))
    )
    assert sum(each.category == "Escalation" for each in ratings) >= 19
    assert not any(each.growing for each in ratings)


def test_an_opening_alarms_and_nothing_is_deleted_but_a_reading_that_returns_does_not(write, tmp_path):
    rows = crack_table(
        2, 90, movement=lambda years, number: 0.6 * ((years > 0.2) if number else (np.arange(720) == 600))
    )
    assert damqc("cracks", write(rows), "--out", tmp_path, "--no-pdf") == 0
    trends, readings = pd.read_csv(tmp_path / "crack_trends.csv"), pd.read_csv(tmp_path / "readings.csv")
    assert trends[["crack", "status_3", "trend"]].to_numpy().tolist() == [
        ["C1", "Ao", "Rapid Escalation"],
        ["C0", "X", "Normal Sustained"],
    ]
    assert readings[readings.sensor == "C1"].cleaned.count() == 720
    assert pd.read_csv(tmp_path / "events.csv").reason.str.contains(r"\(major\)").sum() == 1


def test_a_position_is_not_a_width(rate):
    rows = crack_table(1, 90, movement=lambda years, number: 77)
    assert rate(rows)[0].trend == "Normal Sustained"
    assert rate(rows, initial_width=0.45)[0].last_three == ["Ao"] * 3


def test_counts_are_converted(rate):
    counts = table(100, crack=np.where(np.arange(100) < 80, 400, 425))
    assert rate(counts, gauge_reads="adc")[0].widths[-1] > 0.25 * 25 * 25 / 1023
    assert rate(counts, gauge_reads="adc", adc_bits=16)[0].trend == "Normal Sustained"


def test_a_silent_crack_and_other_cycles(rate):
    rows = crack_table(2, 120)
    ratings = rate(rows[(rows.crack == "C0") | (rows.time < "2023-03-20")], cycle="10 days")
    assert [(each.crack, each.trend, len(each.cycles)) for each in ratings] == [
        ("C1", NO_DATA, 12),
        ("C0", "Normal Sustained", 12),
    ]
    with pytest.raises(DamQCError, match="not a length"):
        rate(rows, cycle="0 days")


def test_a_history_full_of_such_jumps_lowers_the_score(write, tmp_path):
    own = write(crack_table(1, 90, movement=lambda years, number: 0.07 * (years > 0.22)))
    lively = write(crack_table(8, 90, 1, movement=lambda years, number: 0.4 * (np.arange(720) // 9 % 2)), "history.csv")
    scores = [rate_cracks(read_sensors(own), history)[0].detections[0][3] for history in ([], read_sensors(lively))]
    assert scores[1] < scores[0]
    assert damqc("cracks", own, "--history", lively, "--out", tmp_path / "out", "--no-pdf") == 0
    assert len(pd.read_csv(tmp_path / "out/crack_trends.csv")) == 1


def test_the_papers_table_13_needs_no_options(write):
    heading = (
        "No\tSite\tID\tReceived Date\tLong-Term Variation\tInstantaneous Variation\tShort-Term "
        "Variation\tTemperature\tHumidity\n"
    )
    rows = "".join(
        f"437\tEast\t21F-1\t22 June 2023 {hour}:59:35\t−0.01\t\t\t2{hour % 9}.2\t67\n" for hour in range(16, 22)
    )
    sensors = read_sensors(write(heading + rows))
    assert [(each.name, each.kind, each.site) for each in sensors] == [
        ("21F-1", "crack", "East"),
        ("Temperature", "temperature", "East"),
        ("Humidity", "humidity", "East"),
    ]
    assert (sensors[0].values[0], rate_cracks(sensors)[0].crack) == (-0.01, "21F-1")


def test_zions_thermal_cycle_is_no_flood(real_data, tmp_path):
    assert damqc("cracks", real_data / "crack/zion_crackmeters_toa5.dat", "--out", tmp_path, "--no-pdf") == 0
    events = pd.read_csv(tmp_path / "events.csv")
    assert set(pd.read_csv(tmp_path / "crack_trends.csv").crack) == {"Disp_Lower", "Disp_Upper", "Disp_CTRL"}
    assert (
        events[events.sensor.isin(["Disp_Lower", "Disp_Upper"]) & (events.kind != "spike")]
        .groupby("sensor")
        .size()
        .max()
        < 20
    )
